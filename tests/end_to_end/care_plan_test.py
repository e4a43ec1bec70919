"""Care calls and expectations, from the command line."""
import unittest

from harness import DATA, Server, hearth, hearth_json, needs_data, scratch_folder

PLAN = """
[[calls]]
start = "08:00"
end = "08:30"
[[calls]]
start = "12:30"
end = "13:00"
weekdays = "mon-sun"
[[calls]]
start = "17:30"
end = "19:00"
minutes = 30
from = 2026-01-01
"""
LUNCH = """
[[expectations]]
name = "Lunch"
room = "kitchen"
start = "11:30"
end = "14:30"
"""
HOME = "simulated-1-001"


class CarePlan(unittest.TestCase):
    def setUp(self):
        self.folder = scratch_folder(self)
        self.events, self.home = self.folder / "events.csv", self.folder / "home.toml"

    def simulate(self, change, plan, days=18):
        made = hearth("simulate", "--residents", 1, "--days", days, "--no-heartbeats",
                      "--change", change, "--until", "2026-03-20 22:00")
        self.events.write_text(made.stdout)
        self.home.write_text(plan)
        return [self.events, "--home", self.home, "--timezone", "Europe/London"]

    def alerts(self, change, plan):
        return hearth_json("analyze", *self.simulate(change, plan))["alerts"]

    def test_calls_that_stop_are_missed_calls_and_no_dead_sensors(self):
        self.assertIn("SENSOR_DEAD", {alert["kind"] for alert in self.alerts("calls-stop", LUNCH)})
        alerts = self.alerts("calls-stop", PLAN + LUNCH)
        self.assertEqual([(alert["kind"], alert["raisedAt"][:16]) for alert in alerts],
                         [("CARE_CALL_MISSED", "2026-03-11T13:30"),
                          ("EXPECTATION_MISSED", "2026-03-11T14:30")])
        self.assertIn("29 calls in a row", alerts[0]["latestSummary"])

    def test_calls_that_have_grown_short_are_alerted_once(self):
        [alert] = [alert for alert in self.alerts("short-calls", PLAN) if "CALL" in alert["kind"]]
        self.assertEqual(alert["kind"], "CARE_CALLS_SHORT")
        self.assertLess("2026-03-13", alert["raisedAt"])
        self.assertLess(alert["raisedAt"], "2026-03-16")
        self.assertRegex(alert["latestSummary"], "(call has lately lasted about 1. min.*){3}")

    def test_a_home_file_can_be_imported_again_and_its_plan_changed(self):
        server = Server(self)
        files = self.simulate("patchy-calls", PLAN + LUNCH, days=5)
        server.run("import", *files)
        self.home.write_text(server.run("home", "show", HOME).stdout)
        server.run("import", *files)
        resident = server.json("residents", "show", HOME)
        self.assertEqual(len(resident["lifeEvents"]), 3)
        [lunch] = resident["expectations"]
        self.assertRegex(server.run("calls", HOME).stdout, r"2026-03-19  17:30-19:00 .*Front Door")

        server.run("expect", "set", HOME, lunch["id"], "--not-used", "01:00-02:00")
        server.run("expect", "add", HOME, "--sensor", "Front Door", "--used", "07:00-20:00")
        self.assertRegex(server.run("expect", "list", HOME).stdout, "Lunch +Kitchen +not be in use")
        self.assertEqual(len(server.json("expect", "preview", HOME, lunch["id"])["days"]), 5)
        [left] = server.json("expect", "remove", HOME, lunch["id"])["expectations"]
        self.assertEqual(left["sensor"], "Front Door")

    def test_a_mistake_in_a_home_file_names_its_line(self):
        files = self.simulate("none", LUNCH, days=1)
        for plan, error in [('[[calls]]\nstart = "8 am"', "line 2"),
                            ('[[calls]]\nstart = "08:00"', "needs a start and an end"),
                            (PLAN + 'until = "soon"', "line 14: write a date"),
                            (LUNCH + "should = false", "line 7: an expectation has"),
                            (LUNCH.replace("kitchen", "attic"), "use Bathroom, Bedroom")]:
            self.home.write_text(plan)
            self.assertIn(error, hearth("analyze", *files, check=False).stderr)

    @needs_data
    def test_a_real_homes_preview_agrees_with_its_rows(self):
        path = DATA / "tihm/c55f8.csv"
        rows = [line.split(",") for line in path.read_text().splitlines()]
        opened = {row[2][:10] for row in rows if row[1] == "front-door" and row[2][11:13] >= "21"}
        days = hearth_json("expect", "preview", path.stem, "--sensor", "front-door", "--not-used",
                           "21:00-00:00", "--file", path, "--timezone", "UTC")["days"]
        missed = {day["date"] for day in days if day["verdict"] == "VERDICT_MISSED"}
        self.assertEqual(missed, opened & {day["date"] for day in days})
        self.assertTrue(missed)


if __name__ == "__main__":
    unittest.main()
