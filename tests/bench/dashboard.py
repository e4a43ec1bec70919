"""Lets ops/bench run dashboard.js, which times the dashboard's pages in Chromium."""
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
subprocess.run([HERE.parents[1] / "clients/dashboard/install-modules"], check=True)
SIZES: list[list[str]] = [["--residents=100", "--years=0.3"], []]
for size in SIZES:
    subprocess.run(["node", HERE / "dashboard.js", *size], check=True)
