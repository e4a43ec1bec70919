"""A short form of each scorer that is kept beside the real homes: one round, on every fourth home.

So few cases measure nothing, and docs/alert-quality.md has the figures. Each limit is two or three
cases worse than today's result, so that a detector which has stopped working fails.
"""
import json
import subprocess
import sys
import unittest

from harness import DATA, HEARTH, needs_data, scratch_folder

TOOLS = DATA.parent / "tools"


@needs_data
@unittest.skipUnless(TOOLS.is_dir(), "the scorers are not here")
class Scores(unittest.TestCase):
    def score(self, scorer, *options):
        homes = scratch_folder(self) / "tihm"
        homes.mkdir()
        for path in sorted(DATA.glob("tihm/*.csv"))[1::4]:
            (homes / path.name).symlink_to(path.resolve())
        output = subprocess.check_output(
            [sys.executable, "-B", TOOLS / scorer, "--data", homes.parent, "--rounds", "1",
             "--json", *options, HEARTH], text=True)
        print(scorer, output)
        return json.loads(output)

    def test_emergencies_are_found_with_few_urgent_alerts(self):
        scores = self.score("score_urgent")
        self.assertLess(scores["urgent_per_year"], 52)
        self.assertEqual(scores["share_of_those_alerted"], 1)
        for emergency, hours in ("collapse", 6), ("long_lie", 9), ("masked", 7), ("night_exit", 2):
            with self.subTest(emergency):
                self.assertLess(scores[f"{emergency}_hours"]["mean"], hours)
                self.assertEqual(scores[f"{emergency}_hours"]["missed_in_a_day"], 0)

    def test_random_changes_are_found_and_disturbances_are_not(self):
        scores = self.score("score_changes")
        self.assertGreater(scores["found"], 0.5)
        self.assertLess(scores["disturbances_read_as_behaviour"], 0.35)
        self.assertLess(scores["behaviour_per_year"], 7.5)

    def test_named_changes_are_found_without_looking_ahead(self):
        scores = self.score("score_alerts", "--only", "night-bathroom,no-evening-meal,dead-sensor")
        self.assertGreater(scores["behaviour_recall"], 0.6)
        self.assertGreaterEqual(scores["scenarios"]["dead-sensor"]["recall"], 0.5)
        self.assertLess(scores["dead_sensor_read_as_behaviour"], 0.35)
        self.assertEqual(scores["scenarios_that_looked_ahead"], [])


if __name__ == "__main__":
    unittest.main()
