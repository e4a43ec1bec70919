"""Temporal clusters, routine maps and blob alerts, through the command line and the API."""
import csv
import random
import unittest
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from harness import DATA, ApiError, Server, hearth, hearth_json, needs_data, scratch_folder

MONDAY = date(2024, 1, 1)
MEALS = {8: 2, 12: 4, 18: 25}  # Minutes in the kitchen, by the hour.
TOLERANCE = timedelta(minutes=5)
OTHER_DETECTORS = ["night", "room-use", "activity", "day-timing", "time-out", "slow-decline",
                   "weekday", "night-centroid", "cohort-move"]


def visit(day, hour, minutes):
    """The activations of a simulated visit. They thicken towards its middle, so it has one peak."""
    dice = random.Random(24 * day + hour)
    middle = datetime.combine(MONDAY, time(hour)) + timedelta(day, minutes=dice.uniform(0, 20))
    reach = 30 * minutes * dice.uniform(0.8, 1.2)
    return [middle + timedelta(seconds=round(reach * step * abs(step) / 144))
            for step in range(-12, 13)]


def write_home(test, days, meals_on):
    """A simulated home whose resident passes through the lounge every waking hour."""
    rows = [(moment, "Kitchen") for day in range(days) for hour, minutes in meals_on(day).items()
            for moment in visit(day, hour, minutes)]
    rows += [(datetime.combine(MONDAY, time(hour, 45)) + timedelta(day), "Lounge")
             for day in range(days) for hour in range(6, 23)]
    path = scratch_folder(test) / "simulated.csv"
    path.write_text("time,location\n" + "".join(f"{at},{room}\n" for at, room in sorted(rows)))
    return path


def dinner_stops(day):
    return MEALS if day < 84 else {8: 2, 12: 4}


def changes(routine_map):
    """The hour of each blob that changed over all days of the last period, and how."""
    panel = [panel for panel in routine_map["profile"]["panels"] if not panel.get("weekday")][-1]
    return {(round(blob["startMinute"] / 60), use["change"].removeprefix("BLOB_CHANGE_"))
            for blob, use in zip(routine_map["blobs"], panel["blobs"]) if use.get("summary")}


class ServiceTest(unittest.TestCase):
    def setUp(self):
        self.file = write_home(self, 99, dinner_stops)
        self.server = Server(self)
        self.server.run("import", self.file, "--timezone", "UTC")

    def ingest(self, moments):
        events = [{"sensor": "Kitchen", "time": f"{moment.isoformat()}Z"} for moment in moments]
        self.server.call("IngestEvents", {"resident": "simulated", "events": events})

    def test_a_map_shows_the_missing_meal_from_a_server_and_from_the_file(self):
        served = self.server.json("routines", "map", "simulated", "--tsne")
        self.assertEqual(changes(served), {(18, "VANISHED")})
        self.assertGreater(min(served["umapTrustworthiness"], served["tsneTrustworthiness"]), 0.95)
        self.assertEqual(served, hearth_json("routines", "map", "simulated", "--tsne",
                                             "--file", self.file, "--timezone", "UTC"))
        text = self.server.run("routines", "map", "simulated").stdout
        self.assertRegex(text, r"around 18:00 +vanished +On 0 of 14 days")

    def test_late_events_replace_a_stored_map(self):
        self.assertTrue(changes(self.server.json("routines", "map", "simulated")))
        self.ingest(moment for day in range(84, 98) for moment in visit(day, 18, 25))
        self.assertFalse(changes(self.server.json("routines", "map", "simulated")))

    def test_the_clusters_of_the_latest_day_follow_its_events(self):
        def hours():
            (room,) = self.server.json("routines", "clusters", "simulated")["rooms"]
            return {round(int(cluster["startMinute"]) / 60) for cluster in room["clusters"]}

        self.assertEqual(hours(), {8, 12})
        self.ingest(visit(98, 15, 6))
        self.assertEqual(hours(), {8, 12, 15})

    def test_pages_of_clusters_hold_each_day_once(self):
        request = {"resident": "simulated", "room": "kitchen", "startDate": "2023-12-01",
                   "pageSize": 20}
        dates = []
        while request.get("pageToken") != "":
            page = self.server.call("ListTemporalClusters", request)
            dates += [room["date"] for room in page.get("rooms", [])]
            request["pageToken"] = page.get("nextPageToken", "")
        self.assertEqual(dates, [str(MONDAY + timedelta(day)) for day in range(99)])

    def test_a_series_shares_one_frame_and_its_counts_with_the_profile(self):
        series = ["simulated", "--step", 1, "--count", 3]
        profile = self.server.json("routines", "profile", *series)
        self.assertEqual([period["endDate"] for period in profile["periods"]],
                         ["2024-03-24", "2024-03-31", "2024-04-07"])
        mondays = self.server.json("routines", "compare", *series, "--weekday", "monday")
        self.assertEqual({point["weekday"] for point in mondays["points"]}, {1})
        counts = [panel["clusters"] for panel in profile["panels"] if panel.get("weekday") == 1]
        self.assertEqual(counts, [sum(use.get("clusters", 0) for use in panel["blobs"])
                                  for panel in mondays["profile"]["panels"]])
        evenings = [panel["radar"][5]["mean"] for panel in profile["panels"]
                    if not panel.get("weekday")]
        self.assertGreater(evenings[0], evenings[2])

    def test_days_without_events_are_not_called_steady(self):
        text = self.server.run("routines", "map", "simulated", "--date", "2020-01-01").stdout
        self.assertIn("Kitchen, all days", text)
        self.assertIn("not observed on any of these days", text)

    def test_bad_requests_name_the_cause(self):
        for arguments, cause in (
                (["map", "nobody"], 'unknown resident "nobody"'),
                (["map", "simulated", "--room", "garage"], "it has Kitchen, Lounge"),
                (["map", "simulated", "--recent-days", 0], "must be from 7 to 84"),
                (["compare", "simulated", "--period", "2024-03-01..2024-02-01"], "ends before"),
                (["compare", "simulated", "--period", "2024-03-01", "--step", 1], "either periods"),
                (["profile", "simulated", "--count", 161], "from 1 to 160"),
                (["clusters", "simulated", "--from", "2001-01-01"], "is over 3660 days")):
            done = self.server.run("routines", *arguments, check=False)
            self.assertEqual(done.returncode, 1, arguments)
            self.assertIn(cause, done.stderr)
        with self.assertRaisesRegex(ApiError, "weekday must be from 1 to 7"):
            self.server.call("GetRoutineMap", {"resident": "simulated", "weekday": 8})


class ExperimentTest(unittest.TestCase):
    def test_it_scores_the_labels_of_the_test_days(self):
        rows = []
        for day in range(82):
            # Breakfast is labelled, dinner is not, and the dishes are labelled in another room.
            for hour, sensor, label in ((8, "M018", "Meal_Preparation"), (18, "M015", None),
                                        (21, "M003", "Wash_Dishes")):
                lines = [f"{moment} {sensor} ON" for moment in visit(day, hour, 3)]
                if label:
                    lines[0] += f" {label} begin"
                    lines[-1] += f"\t{label} end"
                rows += lines
        log = scratch_folder(self) / "data"
        log.write_text("\n".join(rows) + "\n")
        self.assertEqual(
            hearth_json("routines", "experiment", log, "--sensor", "M015", "--sensor", "M018"),
            {"period": {"startDate": "2024-02-22", "endDate": "2024-03-20"}, "clusters": 56,
             "unlabelledClusters": 28, "activities": 56, "activitiesFound": 28,
             "activitiesMatched": 28})
        self.assertIn("no sensor M016", hearth("routines", "experiment", log, check=False).stderr)


@needs_data
class RealHomesTest(unittest.TestCase):
    def test_kitchen_clusters_find_the_labelled_meals(self):
        flat = DATA / "labelled"
        (resident,) = hearth_json("analyze", flat / "events.txt", "--home", flat / "home.toml",
                                  "--include", "clusters")["residents"]
        clusters = [[datetime.fromisoformat(cluster[end]) for end in ("startTime", "endTime")]
                    for cluster in resident["temporalClusters"] if cluster["room"] == "Kitchen"]
        zone = ZoneInfo(resident["timezone"])
        meals = [[datetime.fromisoformat(row[end]).replace(tzinfo=zone) for end in ("start", "end")]
                 for row in csv.DictReader((flat / "activities.csv").read_text().splitlines())
                 if row["label"] == "Meal_Preparation"]
        found = sum(any(start <= last + TOLERANCE and first <= end + TOLERANCE
                        for start, end in clusters) for first, last in meals)
        print(f"{found} of {len(meals)} meals; {len(clusters)} kitchen clusters")
        self.assertEqual(len(meals), 243)
        self.assertGreaterEqual(found, 241)
        # SciPy's count, from the density on a grid of 1 s.
        self.assertAlmostEqual(len(clusters), 1091, delta=0.03 * 1091)

    def test_a_missed_breakfast_is_less_use_and_a_short_one_is_for_blob_analysis(self):
        header, *rows = (DATA / "long/hh101.csv").read_text().splitlines()
        rows = [row for row in rows if "2012-10-01" <= row.split(",")[1] < "2013-02-01"]

        def is_breakfast(row):
            _, moment, room = row.split(",")
            return room == "Kitchen" and moment >= "2013-01-10" and "06" <= moment[11:] < "12"

        def alerts(rows, without=OTHER_DETECTORS):
            path = scratch_folder(self) / "home.csv"
            path.write_text("\n".join([header, *rows]) + "\n")
            analysis = hearth_json("analyze", path, "--timezone", "America/Los_Angeles",
                                   "--without", *without)
            return [alert for alert in analysis.get("alerts", [])
                    if alert["category"].endswith("BEHAVIOUR")]

        def cut_short(rows):
            began = last = datetime.min
            for row in rows:
                if is_breakfast(row):
                    moment = datetime.fromisoformat(row.split(",")[1])
                    began, last = moment if moment - last >= TOLERANCE else began, moment
                    if moment - began > timedelta(minutes=1):
                        continue
                yield row

        missed = alerts((row for row in rows if not is_breakfast(row)), without=["blobs"])
        self.assertIn(("LESS_ROOM_USE", "Kitchen"),
                      [(alert["kind"], alert["rooms"][0]) for alert in missed
                       if "2013-01-11" < alert["raisedAt"] < "2013-01-25"])
        self.assertEqual(alerts(rows), [])
        (alert,) = alerts(cut_short(rows))
        self.assertEqual(alert["rooms"], ["Kitchen"])
        self.assertEqual({evidence["detector"] for evidence in alert["evidence"]}, {"blobs"})
        self.assertTrue("2013-01-11" < alert["raisedAt"] < "2013-01-25", alert["raisedAt"])
        self.assertRegex(alert["summary"], r"^Length of a visit to the kitchen.* down from ")


if __name__ == "__main__":
    unittest.main()
