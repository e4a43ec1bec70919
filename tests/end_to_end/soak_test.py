"""Everything at once: ingest, views, alerts, delivery, backups and erasures.

Memory must stay flat. The default run finds a leak of a megabyte or two a second, and a longer one,
by HEARTH_SOAK_SECONDS, a slower leak.
"""
import itertools
import json
import os
import re
import statistics
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc

from harness import Server, ago, field, scratch_folder, varint, wait_for
from receivers import Webhook, new_resident, open_door

SECONDS = int(os.environ.get("HEARTH_SOAK_SECONDS", 12))
VIEWS = [
    "GetBaseline",
    "ListDailyMeasures",
    "GetActivityMap",
    "ListTemporalClusters",
    "ListEvents",
    "ListSensorHealth",
    "ListAlerts",
    "ListCaseload",
    "ListAuditEntries",
]


class Soak(unittest.TestCase):
    def setUp(self):
        self.hook = Webhook(self).start()
        config = scratch_folder(self) / "hearth.toml"
        config.write_text(self.hook.config("hook") + 'routes.all.to = "hook"')
        self.server = Server(self, "--config", config)
        self.server.run("simulate", "--residents", 8, "--days", 21)
        self.homes = [r["id"] for r in self.server.call("ListResidents")["residents"]]

    def ingest(self, turn):
        # One event in 20 is days late, which drops derived data.
        at = ago(days=3) if turn % 20 == 0 else ago(seconds=0)
        answer = self.server.call(
            "IngestEvents",
            {"resident": self.homes[turn % 8], "events": [{"sensor": "Lounge Motion", "time": at}]},
        )
        self.assertEqual(answer["stored"], 1)
        time.sleep(0.02)

    def stream(self, turn):
        """Every hub connects, sends a few events and leaves, all at once."""
        def batches(home):
            for second in range(3):
                event = field(1, b"Kitchen Motion") + field(2, b"\x08" + varint(now - second))
                yield field(1, field(1, home.encode()) + field(2, event))

        now = int(time.time())
        with grpc.insecure_channel(self.server.grpc, [("grpc.enable_http_proxy", 0)]) as channel:
            send = channel.stream_stream("/hearth.v1.EventService/StreamEvents")
            token = [("authorization", f"Bearer {self.server.token}")]
            for replies in [send(batches(home), metadata=token, timeout=60) for home in self.homes]:
                self.assertEqual(len(list(replies)), 3)
        time.sleep(0.2)

    def view(self, turn):
        self.server.call(VIEWS[turn % len(VIEWS)], {"resident": self.homes[turn % 8]})
        if turn % 50 == 0:
            self.server.scrape()
            self.server.call("ListCohortModels")
        time.sleep(0.03)

    def come_and_go(self, turn):
        """A resident is added, raises an alert that is worked, and is erased."""
        call, name = self.server.call, f"passing-{turn}"
        with self.server.open("/api/v1/WatchAlerts", b"{}") as watch:
            call("CreateResident", new_resident(name))
            call("IngestEvents", {"resident": name, "events": open_door()})
            alert = next(
                a
                for line in watch
                if (a := json.loads(line).get("alert", {})).get("resident") == name
            )
        call("WorkAlert", {"alert": alert["id"], "acknowledge": True})
        wait_for(
            lambda: any(
                d["state"].endswith("DELIVERED")
                for d in call("GetAlert", {"alert": alert["id"]})["deliveries"]
            )
        )
        backup = self.server.folder / "backup"
        self.server.run("backup", "make", backup)
        backup.unlink()
        self.assertGreaterEqual(call("EraseResident", {"resident": name})["alerts"], 1)

    def note_memory(self, _):
        status = Path(f"/proc/{self.server.process.pid}/status").read_text()
        self.megabytes.append(int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1000)
        time.sleep(0.5)

    def test_nothing_fails_and_memory_stays_flat(self):
        self.megabytes = []
        end = time.monotonic() + SECONDS

        def repeat(work):
            for turn in itertools.count():
                work(turn)
                if time.monotonic() > end:
                    return turn + 1

        works = [self.ingest, self.stream, self.view, self.come_and_go, self.note_memory]
        with ThreadPoolExecutor(len(works)) as threads:
            counts = list(threads.map(repeat, works))
        self.assertEqual(self.server.stop(), 0, self.server.log())
        self.assertNotIn("[error]", self.server.log())
        size = len(self.megabytes) // 4
        quarters = [statistics.median(self.megabytes[i * size:(i + 1) * size]) for i in range(4)]
        print("{} events, {} rounds of streams, {} views, {} erasures".format(*counts))
        print("MB by quarter:", quarters)
        # The sanitizers hold on to what is freed, and look for leaks themselves.
        if "ASAN_OPTIONS" not in os.environ:
            self.assertLess(quarters[3], quarters[1] * 1.1)


if __name__ == "__main__":
    unittest.main()
