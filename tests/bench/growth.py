"""The CPU time of a replay of one simulated home, as its sensors, rooms or alerts multiply.

    growth.py BUILD

Each copy of a sensor fires with it, so the events multiply too. The alerts are those of call
buttons, which nobody closes in a replay.
"""
import csv
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

HEARTH = Path(sys.argv[1]).resolve() / "hearth"
SIZES = (1, 10, 100)
HEADING, *ROWS = csv.reader(subprocess.run(
    [HEARTH, "simulate", "--residents=1", "--days=60", "--timezone=UTC", "--change=none",
     "--until=2026-03-01 00:00"], capture_output=True, text=True, check=True).stdout.splitlines())


def sensors(times: int, own_rooms: bool = False) -> Iterator[list[str]]:
    for resident, time, room, value, sensor, battery in ROWS:
        yield [resident, time, room, value, sensor, battery]
        for copy in range(1, times if sensor else 0):
            place = f"Room {room[:2]}{copy}" if own_rooms and room else room
            yield [resident, time, place, value, f"{sensor} {copy}", battery]


def alerts(times: int) -> Iterator[list[str]]:
    yield from ROWS
    for resident, time, *_ in ROWS[::len(ROWS) // 100]:
        for button in range(times):
            yield [resident, time, "", "active", f"Pendant {button}", ""]


def cpu_seconds(rows: Iterator[list[str]]) -> float:
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        csv.writer(file).writerows([HEADING, *rows])
        file.flush()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([HEARTH, "analyze", file.name, "--timezone=UTC", "--json"],
                       capture_output=True, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


WAYS: dict[str, Callable[[int], Iterator[list[str]]]] = {
    "Sensors": sensors, "Rooms": lambda times: sensors(times, own_rooms=True), "Alerts": alerts}
print(f"{'':10}", *(f"{size:>8}x" for size in SIZES), " Last tenfold")
for name, way in WAYS.items():
    seconds = [cpu_seconds(way(size)) for size in SIZES]
    print(f"{name:10}", *(f"{each:7.2f} s" for each in seconds),
          f"{seconds[-1] / seconds[-2]:8.1f}x", flush=True)
