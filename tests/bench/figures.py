"""Times a month's figures of a simulated fleet, the first time after a restart and again.

    figures.py BUILD [HOMES]
"""
import subprocess
import sys
import tempfile
from pathlib import Path

TOOL = Path(sys.argv[1]).resolve() / "tests/bench_service"
HOMES = sys.argv[2] if len(sys.argv) > 2 else "1000"

with tempfile.TemporaryDirectory(prefix="hearth-bench-") as scratch:
    subprocess.run([TOOL, "figures", Path(scratch) / "data", HOMES], check=True)
