"""Cohorts and centroid distance on real homes."""
import random
import unittest
from datetime import date, datetime, timedelta

from harness import DATA, Server, hearth_json, needs_data, scratch_folder

OTHER_DETECTORS = ("night", "room-use", "activity", "day-timing", "time-out", "slow-decline",
                   "weekday", "blobs")


@needs_data
class CentroidDistanceTest(unittest.TestCase):
    CHANGE = datetime(2012, 11, 5)
    END = CHANGE + timedelta(days=14)

    def alerts_since_the_change(self, added, without=OTHER_DETECTORS):
        header, *rows = (DATA / "long/hh101.csv").read_text().splitlines()
        rows = [row for row in rows if row.split(",")[1] < str(self.END)]
        rows += [f"hh101,{time},{room}" for time, room in added]
        path = scratch_folder(self) / "hh101.csv"
        path.write_text("\n".join([header, *sorted(rows)]) + "\n")
        analysis = hearth_json("analyze", path, "--timezone", "UTC",
                               *(f"--without={name}" for name in without))
        return [alert for alert in analysis.get("alerts", [])
                if alert["category"].endswith("BEHAVIOUR")
                and alert["raisedAt"] >= self.CHANGE.isoformat()]

    def night_visits(self, count, rooms):
        draw = random.Random(1)
        starts = [self.CHANGE + timedelta(days=night, minutes=draw.randrange(330))
                  for night in range(14) for _ in range(count)]
        return [(start + timedelta(seconds=40 * (5 * turn + step)), room)
                for start in starts for turn, room in enumerate(rooms) for step in range(5)]

    def test_nights_spent_going_round_the_home_are_alerted(self):
        (alert,) = self.alerts_since_the_change(
            self.night_visits(4, ["Bathroom", "Kitchen", "Lounge"]))
        self.assertEqual(alert["kind"], "NIGHT_PATTERN")
        self.assertLessEqual({"Bathroom", "Kitchen"}, set(alert["rooms"]))
        self.assertEqual({item["detector"] for item in alert["evidence"]}, {"night-centroid"})

    def test_six_more_bathroom_visits_need_no_centroid_and_few_nights(self):
        alert = min(self.alerts_since_the_change(self.night_visits(6, ["Bathroom"]),
                                                 without=["night-centroid"]),
                    key=lambda alert: alert["raisedAt"])
        self.assertEqual(alert["kind"], "NIGHT_BATHROOM")
        self.assertLess(alert["raisedAt"], (self.CHANGE + timedelta(days=4)).isoformat())

    def test_the_same_nights_unchanged_are_not(self):
        self.assertEqual(self.alerts_since_the_change([]), [])


@needs_data
class FleetTest(unittest.TestCase):
    def test_every_command_and_steady_names(self):
        files = [*sorted((DATA / "tihm").glob("*.csv")), "--timezone", "Europe/London"]
        server = Server(self)
        server.run("import", *files)
        served = server.json("cohorts", "list")
        self.assertEqual(hearth_json("cohorts", "list", "--file", *files), served)
        self.assertGreater(served["models"][0]["silhouette"], 0.3)

        def names(models):
            return [[cohort["name"] for cohort in model["cohorts"]] for model in models["models"]]

        for back in (1, 2, 3, 4, 7, 14, 21, 28):
            earlier = {"date": str(date(2019, 6, 30) - timedelta(days=back))}
            self.assertEqual(names(server.call("ListCohortModels", earlier)), names(served),
                             earlier)

        members = server.json("cohorts", "members")["members"]
        first = members[0]["resident"]
        groups = server.folder / "groups.csv"
        groups.write_text("Resident;Group\r\n" + "".join(
            f"{member['resident']};{member['cohort'].upper()}\r\n" for member in members))
        for command, expected in [
            (["list"], "restless nights"), (["show"], "Bathroom activity, night"),
            (["members"], first), (["map"], "Sammon's map"), (["matrix"], first),
            (["similar", first], f"Most like {first}"), (["activity"], "sedentary"),
            (["validate", groups], "night, k-means: accuracy 1.00"), (["learning"], "40 days"),
        ]:
            self.assertIn(expected, server.run("cohorts", *command).stdout)


class GroupsFileTest(unittest.TestCase):
    def test_errors_name_their_cause_and_line(self):
        server = Server(self)
        for resident in "abc":
            server.call("CreateResident", {"resident": {"id": resident, "timezone": "UTC"}})
        groups = server.folder / "groups.csv"
        for rows, error in [
            ("a,Calm\nz,Busy\n", 'groups.csv:3: unknown resident "z"'),
            ("a,Calm\na,Busy\n", 'groups.csv:3: resident "a" is already in the group "Calm"'),
            ("a,Calm\n,Busy\n", "groups.csv:3: a group without a resident"),
            ("a,\n", "no row gives a group"),
            ("a,Calm\nb,calm.\nc,\uff23alm\n", "2 to 8 groups, not 1"),
        ]:
            groups.write_text("resident,group\n" + rows, encoding="utf-8")
            self.assertIn(error, server.run("cohorts", "validate", groups, check=False).stderr)


if __name__ == "__main__":
    unittest.main()
