"""Working an alert, life events and triage, on the command line."""
import unittest
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from harness import Server, hearth, wait_for
from receivers import new_resident, open_door

ZONE = ZoneInfo("Asia/Tokyo")


class Casework(unittest.TestCase):
    def setUp(self):
        self.server = Server(self)
        self.server.call("CreateResident", new_resident("a", timezone=ZONE.key, team="north"))

    def refusal(self, *arguments):
        done = self.server.run(*arguments, check=False)
        self.assertEqual(done.returncode, 1, done.stdout)
        return done.stderr

    def life(self, *arguments):
        return self.server.json("life", *arguments)["lifeEvents"][-1]

    def snoozed_until(self, text):
        return datetime.fromisoformat(self.server.json("alerts", "snooze", 1, text)["snoozedUntil"])

    def test_two_people_work_an_alert(self):
        server = self.server
        server.call("IngestEvents", {"resident": "a", "events": open_door()})
        wait_for(lambda: server.json("alerts", "list", "--active").get("alerts"))
        server.run("alerts", "ack", 1)
        self.assertRegex(server.run("triage", "--team", "north").stdout,
                         r"a +needs attention .* Hallway +1 +admin +The outside door")
        self.assertIn("the teams are: north",
                      server.run("triage", "--team", "nrth", check=False).stderr)
        etag = server.json("alerts", "assign", 1, "late shift")["etag"]

        token_file = server.folder / "other.token"
        token_file.write_text(server.call("CreateToken", {"token": {
            "name": "other", "role": "ROLE_COORDINATOR", "teams": ["north"]}})["secret"])
        take = ["alerts", "assign", 1, "other", "--server", server.grpc, "--token-file", token_file]
        self.assertIn("admin has assigned this alert", hearth(*take, check=False).stderr)
        hearth(*take, "--etag", etag)
        self.assertIn("has changed", self.refusal("alerts", "close", 1, "real", "--etag", etag))

        soon = (datetime.now(ZONE) + timedelta(hours=11)).replace(second=0, microsecond=0)
        self.assertEqual(self.snoozed_until(f"{soon:%H:%M}"), soon)
        self.assertEqual(self.snoozed_until(f"{soon:%Y-%m-%d %H:%M}"), soon)
        self.assertAlmostEqual(self.snoozed_until("4h") - datetime.now(timezone.utc),
                               timedelta(hours=4), delta=timedelta(minutes=5))
        self.assertRegex(server.run("alerts", "show", 1).stdout,
                         f"snoozed +admin +until {soon:%Y-%m-%d %H:%M}")
        self.assertEqual(server.json("alerts", "wake", 1)["state"], "ALERT_STATE_OPEN")
        self.assertIn("a person accepted", self.refusal("alerts", "unaccept", 1))
        self.assertTrue(server.json("tokens", "teams", "other", "--all-teams")["allTeams"])
        self.assertIn("next 12 hours", self.refusal("alerts", "snooze", 1, "2d"))
        self.assertIn("write 45m", self.refusal("alerts", "snooze", 1, "30"))
        self.assertIn("only a behaviour alert", self.refusal("alerts", "accept", 1))

        self.assertRegex(server.run("alerts", "note", 1, "Rang").stdout, "note +admin +Rang")
        shown = server.run("alerts", "close", 1, "expected", "--note", "Airing the hall").stdout
        self.assertRegex(shown, "note +admin +Airing the hall")
        self.assertRegex(server.run("alerts", "precision").stdout,
                         "door_left_open +1 +0 +1 +0 +1.00")
        self.assertIn('precision_ratio{detector="door_left_open"} 1', server.scrape())

    def test_a_stay_is_backdated_in_the_homes_time_and_ended(self):
        self.server.run("residents", "set", "a", "--monitoring", "on")
        stay = self.life("add", "a", "hospital", "--from", "2026-01-10 09:00",
                         "--back", "2099-01-05")
        self.assertEqual((stay["startTime"], stay["expectedReturnTime"]),
                         ("2026-01-10T00:00:00Z", "2099-01-05T14:59:00Z"))
        self.assertIn("In hospital, expected back Mon 05 Jan",
                      self.server.run("triage", "--state", "away").stdout)
        self.assertEqual(self.life("set", "a", stay["id"], "--note", "Ward 4"),
                         {**stay, "note": "Ward 4"})
        ended = self.life("end", "a", stay["id"], "--until", "2026-01-20")
        self.assertEqual(ended["endTime"], "2026-01-19T15:00:00Z")
        self.assertIn("ended already", self.refusal("life", "end", "a", stay["id"]))
        self.assertIn("cannot see", self.server.run("triage").stdout)
        self.assertFalse(self.server.json("life", "remove", "a", stay["id"]).get("lifeEvents"))

    def test_visits_mean_what_was_typed_or_are_refused(self):
        call = ["add", "a", "care-call", "--daily", "08:30 - 09:00", "--weekdays"]
        for text, weekdays in {"Mon-Fri": [1, 2, 3, 4, 5], "sat-mon, Thurs": [1, 4, 6, 7]}.items():
            self.assertEqual(self.life(*call, text)["weekdays"], weekdays)
        self.assertIn("not a weekday", self.refusal("life", *call, "mon/wed"))
        visit = self.life("add", "a", "visitors", "--from", "2026-01-03", "--until", "2026-01-03")
        self.assertEqual(visit["endTime"], "2026-01-03T14:59:00Z")
        self.assertIn("need an end", self.refusal("life", "add", "a", "visitors"))
        self.assertIn("only a care call",
                      self.refusal("life", "add", "a", "away", "--weekdays", "tue"))
        self.assertIn("only a stay",
                      self.refusal("life", "add", "a", "pet", "--back", "2099-01-01"))


if __name__ == "__main__":
    unittest.main()
