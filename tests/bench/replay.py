"""The CPU time that a replay takes for a resident-day, as the history grows.

    replay.py BUILD

Each figure is the difference between two runs of `hearth analyze` on the same file of simulated
residents, stopped at the two ends of a span. Each run is the faster of two.
"""
import os
import resource
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

HEARTH = Path(sys.argv[1]).resolve() / "hearth"
FIRST = date(2020, 1, 1)
RESIDENTS = 8
SPANS = {"Month four": (91, 122), "Month eight": (213, 244),
         "Year two": (365, 730), "Year five": (1461, 1826)}


def cpu_seconds(*arguments: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([HEARTH, *map(str, arguments)], capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
for name, (start, end) in SPANS.items():
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        subprocess.run([HEARTH, "simulate", "--residents", str(RESIDENTS), "--days", str(end),
                        "--until", f"{FIRST + timedelta(end)} 00:00", "--timezone", "UTC",
                        *["--change", "none"] * RESIDENTS],
                       stdout=file, stderr=subprocess.DEVNULL, check=True)
        shorter, longer = (
            min(cpu_seconds("analyze", file.name, "--until", f"{FIRST + timedelta(day)} 00:00")
                for _ in range(2)) for day in (start, end))
    each = (longer - shorter) / RESIDENTS / (end - start)
    print(f"{name:12}{each * 1000:6.2f} ms", flush=True)
