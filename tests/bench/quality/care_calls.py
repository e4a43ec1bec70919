"""Scores the verdicts on care calls against the truth.

    care_calls.py [--seed N] [--simulated N] HEARTH [FILE ...]

Simulated residents have known calls, some missed and some short. Each FILE is a real home, as for
score.py, over which three daily calls are laid: half are made up, and the rest are only planned.
A real visitor at such a time counts as a wrong "came". Give seeds and homes that took no part in
tuning.
"""
import argparse
import csv
import json
import subprocess
import tempfile
from collections import Counter, defaultdict
from datetime import datetime, timezone
from pathlib import Path
from random import Random
from typing import Any

from changes import DAY, Record
from score import read_record

# The simulator's, in minutes after midnight. Each call is planned to last MINUTES.
WINDOWS = [(480, 510), (750, 780), (1050, 1140)]
MINUTES = 30
DOOR = "Front Door"
ANSWERS = ["came", "short", "missed", "cannot tell"]

# By planned start, the arrival and the length in seconds. None if nobody came.
Truth = dict[int, tuple[float, float] | None]
Scores = dict[str, Counter[str]]


def seconds_of(text: str) -> float:
    return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()


def score(hearth: Path, events: Path, resident: str, zone: str, truth: Truth,
          scores: Scores) -> None:
    home = events.with_suffix(".toml")
    home.write_text("".join(
        f'[[calls]]\nstart = "{start // 60:02}:{start % 60:02}"\n'
        f'end = "{end // 60:02}:{end % 60:02}"\nminutes = {MINUTES}\n' for start, end in WINDOWS))
    output = subprocess.run([hearth, "calls", resident, "--days", "92", "--file", events, "--home",
                             home, "--timezone", zone, "--json"], check=True, capture_output=True)
    calls: dict[float, Any] = {seconds_of(call["plannedStartTime"]): call
                               for call in json.loads(output.stdout)["calls"]}
    for planned, visit in truth.items():
        call = calls.get(planned, {"verdict": "none", "isShort": False})
        row = scores["nobody" if not visit else "short" if visit[1] < 40 * MINUTES else "full"]
        answers = {"VERDICT_MET": "short" if call["isShort"] else "came",
                   "VERDICT_MISSED": "missed"}
        row.update(["all", answers.get(call["verdict"], "cannot tell")])
        if visit and call["verdict"] == "VERDICT_MET":
            row["timed"] += (abs(seconds_of(call["arrivalTime"]) - visit[0]) <= 300
                             and abs(float(call["length"][:-1]) - visit[1]) <= 300)


def score_simulated(hearth: Path, seed: int, heartbeats: bool, folder: Path,
                    scores: Scores) -> None:
    """The seed also picks one of the three types of resident."""
    events, known, count = folder / "events.csv", folder / "calls.csv", seed % 3 + 1
    rows = subprocess.run(
        [hearth, "simulate", "--seed", str(seed), "--residents", str(count), "--days", "56",
         "--until", "2026-04-20", "--change-time", "2026-01-01", "--true-calls", known,
         "--change", *["none"] * (count - 1), "patchy-calls",
         *["--no-heartbeats"] * (not heartbeats)],
        check=True, capture_output=True, text=True).stdout.splitlines(keepends=True)
    resident = f"simulated-{seed}-{count:03}"
    events.write_text(rows[0] + "".join(row for row in rows if row.startswith(resident)))
    with known.open() as file:
        truth: Truth = {
            int(seconds_of(row["planned"])):
            (seconds_of(row["arrival"]), 60 * float(row["minutes"])) if row["arrival"] else None
            for row in csv.DictReader(file)}
    score(hearth, events, resident, "Europe/London", truth, scores)


def carer(arrival: float, length: float, rooms: list[str], dice: Random) -> Record:
    """Goes from room to room, and is noticed every minute or two."""
    events, pace, now = [(arrival, DOOR), (arrival + length, DOOR)], dice.uniform(20, 120), arrival
    while now < arrival + length:
        room, leaves = dice.choice(rooms), now + 30 + dice.expovariate(1 / 240)
        now += 10
        while now < min(leaves, arrival + length):
            events.append((now, room))
            now += 30 + dice.expovariate(1 / pace)
    return [(int(time), place) for time, place in events]


def score_real(hearth: Path, path: Path, dice: Random, folder: Path, scores: Scores) -> None:
    record = read_record(path)
    places = {place for _, place in record}
    rooms = sorted(place for place in places if "Door" not in place)
    truth: Truth = {}
    last = record[-1][0] // DAY
    for day in range(max(record[0][0] // DAY + 1, last - 90), last):
        for start, end in WINDOWS:
            planned = day * DAY + 60 * start
            truth[planned] = None
            if dice.random() < 0.5:
                continue
            arrival = planned + 60 * (dice.uniform(0, end - start - MINUTES) + dice.gauss(5, 15))
            length = 60 * dice.choice([MINUTES] * 3 + [11]) * dice.uniform(0.8, 1.2)
            truth[planned] = arrival, length
            record += [event for event in carer(arrival, length, rooms, dice) if event[1] in places]
    events = folder / "events.csv"
    events.write_text("resident,time,location\n" + "".join(
        f"home,{datetime.fromtimestamp(time, timezone.utc).isoformat()},{place}\n"
        for time, place in sorted(record)))
    score(hearth, events, "home", "UTC", truth, scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=101)
    parser.add_argument("--simulated", type=int, default=12)
    parser.add_argument("hearth", type=Path)
    parser.add_argument("files", type=Path, nargs="*")
    options = parser.parse_args()
    groups: dict[str, Scores] = defaultdict(lambda: defaultdict(Counter))
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(options.seed, options.seed + options.simulated):
            score_simulated(options.hearth, seed, seed % 2 == 0, Path(folder), groups["simulated"])
        for path in options.files:
            dice = Random(f"{options.seed} {path.stem}")
            score_real(options.hearth, path, dice, Path(folder), groups["real"])
    print(f"{'':18}{'calls':>7}" + "".join(f"{answer:>13}" for answer in ANSWERS)
          + "  times within 5 minutes")
    for group, scores in groups.items():
        for kind, row in sorted(scores.items()):
            print(f"{group + ', ' + kind:18}{row['all']:7}"
                  + "".join(f"{row[answer] / row['all']:13.1%}" for answer in [*ANSWERS, "timed"]))


if __name__ == "__main__":
    main()
