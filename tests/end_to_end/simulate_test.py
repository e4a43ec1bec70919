"""`hearth simulate`, to a file and to a server."""
import csv
import unittest
from datetime import datetime

from harness import Server, hearth

FLEET = ["simulate", "--residents", 3, "--days", 70, "--until", "2024-05-06 12:00"]


class SimulateTest(unittest.TestCase):
    def test_a_server_gets_the_events_of_the_file_and_only_once(self):
        server = Server(self)
        server.run(*FLEET)
        written = [(datetime.fromisoformat(row["time"]), row["sensor"], row["value"],
                    row["battery"])
                   for row in csv.DictReader(hearth(*FLEET).stdout.splitlines())
                   if row["resident"] == "simulated-1-002"]
        stored, request = [], {"resident": "simulated-1-002", "pageSize": 10000}
        while request.get("pageToken") != "":
            page = server.call("ListEvents", request)
            request["pageToken"] = page["nextPageToken"]
            stored += [(datetime.fromisoformat(event["time"]), event["sensor"],
                        event["value"].removeprefix("EVENT_VALUE_").lower(),
                        str(event.get("batteryPercent", ""))) for event in page["events"]]
        self.assertGreater(len(stored), 10000)
        self.assertTrue(sorted(stored) == sorted(written))
        self.assertIn("exists already", server.run(*FLEET, check=False).stderr)


if __name__ == "__main__":
    unittest.main()
