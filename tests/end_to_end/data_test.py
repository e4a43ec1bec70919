"""Daily measures and alerts as CSV, read by pandas with no options."""
import io
import unittest
from datetime import date, datetime, timedelta, timezone

from harness import DATA, Server, ago, hearth, needs_data, use_debian_python, wait_for

use_debian_python()
import pandas as pd  # noqa: E402
from receivers import new_resident, open_door  # noqa: E402

ROOMS = ["Kitchen", "Lounge", "Bathroom", "Bedroom"]


def table(done):
    return pd.read_csv(io.StringIO(done.stdout))


def events_on(days):
    """Movement every ten minutes from 07:00 to 22:00, on these days after 31 December 2023."""
    start = datetime(2023, 12, 31, tzinfo=timezone.utc)
    return [{"sensor": ROOMS[step // 2 % 4],
             "time": (start + timedelta(days=day, minutes=420 + 10 * step + day % 7)).isoformat()}
            for day in days for step in range(90)]


class Data(unittest.TestCase):
    def setUp(self):
        self.server = Server(self)

    def add(self, resident, days=(), **fields):
        self.server.call("CreateResident", new_resident(resident, **fields))
        self.server.call("IngestEvents",
                         {"resident": resident, "events": events_on(days), "history": True})

    def run_as(self, team, *arguments):
        token_file = self.server.folder / f"{team}.token"
        if not token_file.exists():
            token_file.write_text(self.server.call("CreateToken", {"token": {
                "name": team, "role": "ROLE_VIEWER", "teams": [team]}})["secret"])
        return hearth(*arguments, "--server", self.server.grpc, "--token-file", token_file,
                      check=False)

    def test_every_day_has_a_row_and_what_was_not_seen_is_empty(self):
        # The silence is long enough to be skipped, and the whole is read in several pieces.
        self.add("a", [*range(1, 15), *range(19, 25), *range(400, 410)])
        days = table(self.server.run("data", "measures", "--from", "2023-12-30")).set_index("date")
        self.assertEqual(list(days.index),
                         [str(date(2023, 12, 30) + timedelta(n)) for n in range(411)])
        measures = days.drop(columns=["resident", "team", "hours_seen", "hours_counted"])
        self.assertEqual(set(measures.dtypes.astype(str)), {"float64"})
        for unseen in ("2023-12-30", "2024-01-16", "2024-08-01"):
            self.assertEqual(days.hours_seen[unseen], 0)
            self.assertTrue(measures.loc[unseen].isna().all(), unseen)
        self.assertEqual(days.hours_seen["2024-01-10"], 24)
        self.assertEqual(days.night_bathroom_visits["2024-01-10"], 0)
        self.assertTrue(days.outings.isna().all(), "the home has no outside door")

        listed = self.server.json("history", "measures", "a", "--days", 500)["measures"]
        self.assertGreater(len(listed), 10)
        for measure in listed:
            column = measure["id"] + {"minutes": "_minutes", "clock": "_hour"}.get(
                measure["unit"], "")
            self.assertEqual(days[column].dropna().round(2).to_dict(),
                             {day["date"]: round(round(day["value"], 3), 2)
                              for day in measure["days"]}, column)

    def test_a_monitored_home_that_is_silent_has_rows_up_to_today(self):
        self.add("a", [1, 2])
        self.assertEqual(len(table(self.server.run("data", "measures"))), 2)
        self.server.call("UpdateResident", {"resident": {"id": "a", "monitoring": "MONITORING_ON"}})
        for options in ([], ["--to", "2199-01-01"]):
            days = table(self.server.run("data", "measures", *options))
            self.assertIn(days.date.iloc[-1], {ago(days=0)[:10], ago(minutes=5)[:10]})

    def test_ids_come_back_as_they_went_in(self):
        ids = ["007", "NA", "12e34", "null", "True", "inf", "1.50", "=1+1", "'x", 'a,"b"', "Zoë"]
        for resident in [*ids, "12"]:
            self.add(resident, [1])
        for resident in ids:
            [read] = table(self.server.run("data", "measures", "--resident", resident)).resident
            self.assertEqual(read.removeprefix("'"), resident)
            self.assertNotIn(read[0], "=+-@")
        self.assertEqual(
            list(table(self.server.run("data", "measures", "--resident", "12")).resident), [12])

    def test_a_caller_gets_their_own_teams_and_is_audited(self):
        for resident, team in (("a", "north"), ("b", "north"), ("c", "south")):
            self.add(resident, [1], team=team)
            self.server.call("IngestEvents", {"resident": resident, "events": open_door()})
        wait_for(lambda: len(self.server.call("ListAlerts")["alerts"]) >= 3)
        for what in ("measures", "alerts"):
            self.assertEqual(set(table(self.run_as("north", "data", what)).resident), {"a", "b"})
            self.assertEqual(set(table(self.server.run("data", what, "--team", "South")).resident),
                             {"c"})
            for options in (["--resident", "a", "c"], ["--team", "south"], ["--from", "June"],
                            ["--from", "2024-02-01", "--to", "2024-01-01"], ["--json"]):
                refused = self.run_as("north", "data", what, *options)
                self.assertEqual((refused.returncode, refused.stdout), (1, ""), options)
        self.assertEqual(self.run_as("north", "data", "fhir", "c").returncode, 1)
        entries = self.server.json("privacy", "audit", "--resident", "b")["entries"]
        self.assertLessEqual({("north", "ExportMeasures"), ("north", "ExportAlerts")},
                             {(entry["caller"], entry["method"]) for entry in entries})

    def test_an_alert_has_its_times_outcome_and_reason(self):
        for resident in ("a", "b"):
            self.add(resident, timezone="Asia/Tokyo", team="north")
            self.server.call("IngestEvents", {"resident": resident, "events": open_door()})
            wait_for(lambda: self.server.call("ListAlerts", {"resident": resident})["alerts"])
        self.server.run("alerts", "ack", 1)
        alert = self.server.call("WorkAlert", {"alert": "1", "close": "ALERT_OUTCOME_FALSE_ALARM",
                                               "reason": "OUTCOME_REASON_WAS_OUT"})
        rows = table(self.server.run("data", "alerts"))
        self.assertEqual(list(rows.resident), ["a", "b"])
        closed, waiting = rows.iloc[0], rows.iloc[1]
        self.assertEqual(
            [closed.team, closed.kind, closed.outcome, closed.reason, closed.summary],
            ["north", "DOOR_LEFT_OPEN", "false alarm", "was out", alert["summary"]])
        self.assertEqual([closed.raised_utc, closed.acknowledged_utc, closed.closed_utc],
                         [entry["time"][:19].replace("T", " ") for entry in alert["history"]])
        self.assertEqual(pd.Timestamp(closed.raised_local) - pd.Timestamp(closed.raised_utc),
                         timedelta(hours=9))
        self.assertTrue(waiting[["acknowledged_utc", "closed_utc", "outcome"]].isna().all())
        day_before = date.fromisoformat(closed.date) - timedelta(1)
        none = table(self.server.run("data", "alerts", "--to", day_before))
        self.assertEqual((len(none), list(none)), (0, list(rows)))

    @needs_data
    def test_real_homes_share_their_columns(self):
        files = sorted((DATA / "tihm").glob("*.csv"))[:4]
        days = table(hearth("data", "measures", "--file", *files, "--timezone", "Europe/London",
                            "--from", "2019-04-01", "--to", "2019-06-30"))
        self.assertEqual(list(days.groupby("resident").size()), [91] * 4)
        self.assertTrue(300 < days.sleep_minutes.median() < 600)


if __name__ == "__main__":
    unittest.main()
