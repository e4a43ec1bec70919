"""Writes each kind of change in changes.py into real homes, and counts what Hearth makes of it.

    score.py [--seed N] [--only KIND] HEARTH FILE ...

Each file is a CSV of one home with a header, whose `location` or `location_name` column names a
room or a door and whose `date-time`, `time` or `date` column is in UTC. Give homes that took no
part in tuning. A change is found if it brings a new behaviour alert within 14 days.
"""
import argparse
import csv
import json
import subprocess
import tempfile
from collections import Counter
from datetime import datetime, timezone
from pathlib import Path
from random import Random

from changes import DAY, KINDS, Record, write_in

DEADLINE_DAYS = 14


def unix_seconds(text: str) -> int:
    return int(datetime.fromisoformat(text).replace(tzinfo=timezone.utc).timestamp())


def read_record(path: Path) -> Record:
    with path.open() as file:
        return sorted((unix_seconds(row.get("date-time") or row.get("time") or row["date"]),
                       (row.get("location") or row["location_name"]).replace("-", " ").title())
                      for row in csv.DictReader(file))


def alerts_of(hearth: Path, record: Record) -> list[tuple[int, str]]:
    """The time of each alert, and "behaviour" or its kind."""
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write("time,location\n")
        file.writelines(f"{datetime.fromtimestamp(time, timezone.utc).isoformat()},{place}\n"
                        for time, place in record)
        file.flush()
        output = subprocess.run([hearth, "analyze", file.name, "--timezone", "UTC", "--json"],
                                check=True, capture_output=True).stdout
    return [(unix_seconds(alert["raisedAt"]),
             "behaviour" if alert["category"].endswith("BEHAVIOUR") else alert["kind"])
            for alert in json.loads(output).get("alerts", [])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--only", action="append", metavar="KIND")
    parser.add_argument("hearth", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    kinds = [kind for kind in KINDS if not options.only or kind.write.__name__ in options.only]
    counts: dict[str, Counter[str]] = {kind.write.__name__: Counter() for kind in kinds}
    for path in options.files:
        record = read_record(path)
        anyway = alerts_of(options.hearth, record)
        for kind in kinds:
            name = kind.write.__name__
            dice = Random(f"{options.seed} {path.stem} {name}")
            if written := write_in(record, kind, DEADLINE_DAYS, dice):
                changed, onset = written
                counts[name].update({"cases"} | {
                    what for time, what in alerts_of(options.hearth, changed)
                    if onset < time <= onset + DEADLINE_DAYS * DAY
                    and not any(what == same and abs(time - then) <= DAY for then, same in anyway)})
    print(f"{'':22}{'Cases':>6}{'Behaviour':>11}{'Sensor':>8}{'Guest':>7}")
    for kind in kinds:
        seen = counts[kind.write.__name__]
        notes = ["held out"] * kind.held_out + ["no change in the resident"] * (not kind.real)
        print(f"{kind.write.__name__:22}{seen['cases']:6}{seen['behaviour']:11}"
              f"{seen['SENSOR_CHANGED']:8}{seen['POSSIBLE_GUEST']:7}  {', '.join(notes)}")


if __name__ == "__main__":
    main()
