"""The daily measures of a real flat, against its publishers' labels."""
import csv
import statistics
import unittest
from datetime import date, datetime, time, timedelta

from harness import DATA, Server, needs_data

MEALS = {"breakfast": (5, 11), "lunch": (11, 16), "evening_meal": (16, 21)}
MINUTES_OF_A_MEAL = 5


def labelled(label):
    with (DATA / "labelled/activities.csv").open() as file:
        return sorted({(datetime.fromisoformat(row["start"]), datetime.fromisoformat(row["end"]))
                       for row in csv.DictReader(file) if row["label"] == label})


def hours_into(day, moment):
    return (moment - datetime.combine(day, time())) / timedelta(hours=1)


def starting(spells, day, first_hour, end_hour):
    return [spell for spell in spells if first_hour <= hours_into(day, spell[0]) < end_hour]


@needs_data
class LabelledFlatTest(unittest.TestCase):
    def agreement(self, what, matches, least):
        share = statistics.mean(matches)
        print(f"{what}: {sum(matches)} of {len(matches)} ({share:.2f})")
        with self.subTest(what):
            self.assertGreater(len(matches), 30)
            self.assertGreaterEqual(share, least)

    def test_the_measures_agree_with_the_labels(self):
        server = Server(self)
        flat = DATA / "labelled"
        server.run("import", flat / "events.txt", "--home", flat / "home.toml")
        answer = server.call("ListDailyMeasures", {"resident": "flat", "days": 200})
        measures = {series["id"]: {date.fromisoformat(day["date"]): day.get("value", 0)
                                   for day in series.get("days", [])}
                    for series in answer["measures"]}

        cooking = labelled("Meal_Preparation")
        for meal, hours in MEALS.items():
            self.agreement(meal, [
                (minutes >= MINUTES_OF_A_MEAL) == bool(starting(cooking, day, *hours))
                for day, minutes in measures[meal].items()], 0.7)

        in_bed = labelled("Sleeping_in_Bed")
        self.agreement("bed time within 30 minutes", [
            abs(hour - hours_into(day, night[0][0])) <= 0.5
            for day, hour in measures["bed_time"].items()
            if (night := starting(in_bed, day, 18, 30))], 0.7)
        nights = {day: night for day in measures["sleep"]
                  if (night := starting(in_bed, day, -6, 8))}
        self.agreement("rising time within 30 minutes", [
            abs(measures["rising_time"][day] - hours_into(day, night[-1][1])) <= 0.5
            for day, night in nights.items()], 0.7)
        self.agreement("sleep within an hour", [
            abs(measures["sleep"][day] - sum((b - a).seconds / 60 for a, b in night)) <= 60
            for day, night in nights.items()], 0.7)
        self.agreement("breaks within one", [
            abs(measures["sleep_breaks"][day] - (len(night) - 1)) <= 1
            for day, night in nights.items()], 0.8)

        baths = labelled("Bathing")
        self.agreement("washing", [(minutes >= 15) == bool(starting(baths, day, 6, 23))
                                   for day, minutes in measures["washing"].items()], 0.9)
        leavings = labelled("Leave_Home")
        self.agreement("outings within one", [abs(count - len(starting(leavings, day, 6, 23))) <= 1
                                              for day, count in measures["outings"].items()], 0.8)


if __name__ == "__main__":
    unittest.main()
