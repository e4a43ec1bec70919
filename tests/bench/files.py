"""Times the reading of each format of event file beside pandas: same file, one thread, warm.

    files.py BUILD_FOLDER [ROWS]

Hearth's time is that of the whole command `hearth import --dry-run`, which starts, recognises the
format, checks every row and places it in the home's zone. pandas is already loaded, is told the
format, and only reads the rows and turns their times into instants. Each time is the fastest of a
few runs. The files are made up: 2 million rows by default.

A second table shows how the time grows with the rows, for an import into a new service and for the
export of what it stored. 42,000 rows are 12 weeks of a usual home.
"""
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

REPEATS = 3
SIZES = (420, 42_000, 420_000)
ZONE = "Europe/London"
ROOMS = np.array(["Kitchen", "Bathroom", "Bedroom", "Lounge", "Hallway", "FrontDoor"])


def write_files(folder: Path, rows: int) -> None:
    """Summer rows, so that pandas meets no repeated hour."""
    random = np.random.default_rng(1)
    steps = np.sort(random.integers(0, 180 * 86_400, rows)).astype("timedelta64[s]")
    times = np.datetime_as_string(np.datetime64("2023-04-01T00:00:00") + steps).tolist()
    events = list(zip(random.integers(0, 20, rows).tolist(), times,
                      random.choice(ROOMS, rows).tolist(),
                      random.choice(["on", "off"], rows).tolist()))
    layouts: dict[str, tuple[str, Callable[[int, str, str, str], str]]] = {
        "plain.csv": ("resident,time,location,value\n",
                      lambda home, t, room, value: f"r{home},{t[:10]} {t[11:]},{room},{value}\n"),
        "day-first.csv": ("Date;Time;Room\n", lambda home, t, room, value:
                          f"{t[8:10]}/{t[5:7]}/{t[:4]};{t[11:]};{room}\n"),
        "quoted.csv": ('"resident","time","location"\n',
                       lambda home, t, room, value: f'"r{home}","{t[:10]} {t[11:]}","{room}"\n'),
        "casas.txt": ("", lambda home, t, room, value:
                      f"{t[:10]} {t[11:]}.209589 M{home:03} {value.upper()}\n"),
        "history.csv": ("entity_id,state,last_changed\n", lambda home, t, room, value:
                        f"binary_sensor.{room.lower()}_motion,{value},{t}.125Z\n"),
        "spans.csv": ("start,end,name\n", lambda home, t, room, value:
                      f"{t[:10]} {t[11:]},{t[:10]} {t[11:17]}59,{room}\n"),
        "events.jsonl": ("", lambda home, t, room, value:
                         f'{{"time": "{t}Z", "sensor": "{room}", "value": "{value}"}}\n'),
    }
    for name, (header, line) in layouts.items():
        (folder / name).write_text(header + "".join(line(*event) for event in events))
    (folder / "plain.csv.gz").write_bytes(gzip.compress((folder / "plain.csv").read_bytes(), 1))


def local(column: pd.Series, spelling: str = "ISO8601") -> pd.Series:
    return pd.to_datetime(column, format=spelling).dt.tz_localize(ZONE)


def peer_plain(path: Path) -> pd.Series:
    return local(pd.read_csv(path)["time"])


def peer_day_first(path: Path) -> pd.Series:
    table = pd.read_csv(path, sep=";")
    return local(table["Date"] + " " + table["Time"], "%d/%m/%Y %H:%M:%S")


def peer_casas(path: Path) -> pd.Series:
    table = pd.read_csv(path, sep=" ", header=None)
    return local(table[0] + " " + table[1])


def peer_history(path: Path) -> pd.Series:
    return pd.to_datetime(pd.read_csv(path)["last_changed"], format="ISO8601")


def peer_spans(path: Path) -> pd.Series:
    table = pd.read_csv(path)
    return pd.concat([local(table["start"]), local(table["end"])])


def peer_json(path: Path) -> pd.Series:
    table = pd.read_json(path, lines=True, convert_dates=False)
    return pd.to_datetime(table["time"], format="ISO8601")


FORMATS = [("Plain CSV", "plain.csv", peer_plain),
           ("Plain CSV, gzip", "plain.csv.gz", peer_plain),
           ("CSV, every cell quoted", "quoted.csv", peer_plain),
           ("CSV, day-first date and time", "day-first.csv", peer_day_first),
           ("CASAS log", "casas.txt", peer_casas),
           ("Home Assistant history", "history.csv", peer_history),
           ("Start-and-end table", "spans.csv", peer_spans),
           ("JSON Lines", "events.jsonl", peer_json)]


def fastest(work: Callable[[Any], Any], path: object) -> tuple[float, Any]:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        result = work(path)
        times.append(time.perf_counter() - start)
    return min(times), result


def time_in_service(harness: ModuleType, path: Path) -> list[float]:
    """The fastest import into an empty store, then the fastest export as CSV and as JSON Lines."""
    imports = []
    owner = unittest.TestCase()
    try:
        for _ in range(REPEATS):
            owner.doCleanups()
            server = harness.Server(owner)
            start = time.perf_counter()
            server.run("import", path, "--timezone", ZONE, "--as-resident", "home",
                       "--columns", "resident=" if path.suffix != ".txt" else "")
            imports.append(time.perf_counter() - start)

        def export(options: list[str]) -> None:
            subprocess.run([harness.HEARTH, "export", "home", *options, *server.flags],
                           stdout=subprocess.DEVNULL, check=True)

        is_first = path.name == FORMATS[0][1]
        return [min(imports)] + [fastest(export, options)[0]
                                 for options in ([], ["--json"]) if is_first]
    finally:
        owner.doCleanups()


def report_growth(build: str) -> None:
    os.environ["HEARTH"] = str(Path(build).resolve() / "hearth")
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
    from end_to_end import harness

    times: dict[str, list[float]] = {}
    for rows in SIZES:
        with tempfile.TemporaryDirectory(prefix="hearth-bench-") as folder:
            write_files(Path(folder), rows)
            for label, name, _ in FORMATS:
                works = (f"Import: {label}", "Export: CSV", "Export: JSON Lines")
                for work, seconds in zip(works, time_in_service(harness, Path(folder) / name)):
                    times.setdefault(work, []).append(seconds)
    print(f"\n{'With a service, ms':38}{''.join(f'{rows:>10,}' for rows in SIZES)}  Last step")
    for work, found in sorted(times.items()):
        print(f"{work:38}{''.join(f'{seconds * 1000:10.0f}' for seconds in found)}"
              f"{found[-1] / found[-2]:10.1f}x")


def main(build: str, rows: int | str = 2_000_000) -> None:
    def hearth(path: Path) -> Any:
        command = [f"{build}/hearth", "import", str(path), "--timezone", ZONE, "--dry-run"]
        return json.loads(subprocess.check_output([*command, "--json"]))

    rows = int(rows)
    print(f"{f'{rows:,} rows':32}{'Hearth, ms':>11}{'pandas, ms':>12}{'Ratio':>8}")
    with tempfile.TemporaryDirectory(prefix="hearth-bench-") as folder:
        write_files(Path(folder), rows)
        for label, name, peer in FORMATS:
            ours, report = fastest(hearth, Path(folder) / name)
            theirs, instants = fastest(peer, Path(folder) / name)
            [file] = report["files"]
            read = int(file["events"]) + sum(int(skipped["count"]) for skipped in file["skipped"])
            if read != len(instants):
                sys.exit(f"{label}: Hearth read {read} times, and pandas {len(instants)}")
            print(f"{label:32}{ours * 1000:11.0f}{theirs * 1000:12.0f}{theirs / ours:7.1f}x",
                  flush=True)
    report_growth(build)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
