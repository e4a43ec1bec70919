#!/usr/bin/python3
"""Counts the service's figures again from its exports, with pandas, and fails if any differs.

    recount.py FOLDER NOW

FOLDER holds alerts.csv, measures.csv, and the answers of GetFigures as MONTH.json. NOW is the time
in UTC. Every home is monitored on all the days that it has rows for.
"""
import json
import sys
from pathlib import Path

import pandas as pd

FOLDER, NOW = Path(sys.argv[1]), pd.Timestamp(sys.argv[2])
TIMES = ["raised_local", "raised_utc", "acknowledged_utc", "closed_utc", "ended_utc"]
ALERTS = pd.read_csv(FOLDER / "alerts.csv", parse_dates=TIMES, dtype={"resident": str})
ALERTS[["outcome", "reason"]] = ALERTS[["outcome", "reason"]].fillna("unspecified")
DAYS = pd.read_csv(FOLDER / "measures.csv", parse_dates=["date"], dtype={"resident": str})
compared = []


def same(what, given, counted, within=0):
    compared.append(what)
    if given != counted and not (within and None not in (given, counted)
                                 and abs(given - counted) <= within):
        sys.exit(f"{what}: Hearth gives {given}, and the export {counted}")


def word(constant, prefix):
    return constant.removeprefix(prefix).lower().replace("_", " ")


def by_hour(alerts):
    return alerts.raised_local.dt.hour.value_counts().reindex(range(24), fill_value=0).tolist()


def check_waits(what, given, alerts, column):
    done = alerts[column].notna() & ~(alerts[column] > alerts.ended_utc)
    until = alerts[column].where(done, alerts.ended_utc).fillna(NOW)
    seconds = (until - alerts.raised_utc).dt.total_seconds()
    same(f"{what} counts", [given["done"], given["endedFirst"], given["waiting"]],
         [done.sum(), (~done & alerts.ended_utc.notna()).sum(),
          (~done & alerts.ended_utc.isna()).sum()])
    steps = done.groupby(seconds).agg(["sum", "size"])
    not_done = (1 - steps["sum"] / steps["size"][::-1].cumsum()).sort_index().cumprod()
    for name, left in ("median", 0.5), ("ninthDecile", 0.1):
        reached = not_done.index[not_done <= left + 1e-9]
        same(f"{what} {name}", float(given[name][:-1]) if name in given else None,
             reached[0] if len(reached) else None, within=1)
    same(f"{what} longest", float(given["longest"][:-1]), seconds.max(), within=1)


def check_row(what, given, alerts, days):
    months = (1 / days.date.dt.days_in_month).sum()
    same(f"{what} residents", given["residents"], days.resident.nunique())
    same(f"{what} rate", given["alertsPerResident"], len(alerts) / months, within=1e-3)
    same(f"{what} hours", given["alertsByHour"], by_hour(alerts))
    same(f"{what} kinds", {kind["kind"]: kind["alertsByHour"] for kind in given["kinds"]},
         {kind: by_hour(some) for kind, some in alerts.groupby("kind")})
    same(f"{what} outcomes",
         {(word(row["outcome"], "ALERT_OUTCOME_"), word(row["reason"], "OUTCOME_REASON_")):
          row["alerts"] for row in given["outcomes"]},
         alerts.groupby(["outcome", "reason"]).size().to_dict())
    same(f"{what} monitored", given["monitoredHours"], 24 * len(days))
    # The export rounds each day's hours, which are whole sixths.
    same(f"{what} seen", round(6 * given["seenHours"]), (6 * days.hours_seen).round().sum())
    same(f"{what} severities", len(given["responseTimes"]), 1 + alerts.severity.nunique())
    for times in given["responseTimes"] if len(alerts) else []:
        severity = word(times["severity"], "ALERT_SEVERITY_")
        some = alerts if severity == "unspecified" else alerts[alerts.severity == severity]
        check_waits(f"{what} {severity} acknowledged", times["toAcknowledge"], some,
                    "acknowledged_utc")
        check_waits(f"{what} {severity} closed", times["toClose"], some, "closed_utc")


def ten_most(amounts):
    return list(amounts[amounts > 0].sort_values(ascending=False, kind="stable").head(10).items())


def check_month(figures):
    month = figures["month"]
    raised = ALERTS[ALERTS.date.str.startswith(month)]
    alerts, days = raised[raised.resident.notna()], DAYS[DAYS.date.dt.strftime("%Y-%m") == month]
    check_row(month, figures["total"], alerts, days)
    same(f"{month} fleet", figures["total"]["fleetAlerts"], raised.resident.isna().sum())
    same(f"{month} teams", [row["team"] for row in figures["teams"]], sorted(set(days.team)))
    for row in figures["teams"]:
        team = row["team"]
        check_row(f"{month} {team}", row, alerts[alerts.team == team], days[days.team == team])
    same(f"{month} noisiest", [(home["resident"], home["alerts"])
                               for home in figures["noisiestHomes"]],
         ten_most(alerts.groupby("resident").size()))
    same(f"{month} least seen",
         [(home["resident"], round(6 * (home["monitoredHours"] - home["seenHours"])))
          for home in figures["leastSeenHomes"]],
         ten_most((6 * (24 - days.hours_seen)).round().groupby(days.resident).sum()))


for file in sorted(FOLDER.glob("*.json")):
    check_month(json.loads(file.read_text()))
if not compared or ALERTS.reason.nunique() < 3:
    sys.exit("there was too little to compare")
print(f"{len(compared)} figures agree, of {len(ALERTS)} alerts and {len(DAYS)} days")
