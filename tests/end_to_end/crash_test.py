"""Kills the service during ingest, evaluation and delivery, and checks it against a shadow record.

HEARTH_CRASH_ROUNDS sets how often, and HEARTH_CRASH_SEED at which moments.
"""
import csv
import http.client
import os
import random
import threading
import time
import unittest
from collections import Counter, defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

from harness import ApiError, Server, ago, hearth, scratch_folder, wait_for
from receivers import Webhook, new_resident, open_door

ROUNDS = int(os.environ.get("HEARTH_CRASH_ROUNDS", 8))
SEED = int(os.environ.get("HEARTH_CRASH_SEED", 1))
# It is about noon there, so a resident is evaluated once, as soon as monitoring starts.
ZONE = f"Etc/GMT{datetime.now(timezone.utc).hour - 12:+d}"
BATCH = 150
PHASES = ["ingest", "evaluation", "delivery", "safety check"]


def changed_history():
    """Five simulated weeks that end in restless nights, with one event a room in ten minutes."""
    rows = csv.DictReader(hearth(
        "simulate", "--residents", 1, "--days", 35, "--no-heartbeats", "--timezone", ZONE,
        "--until", ago(minutes=20), "--change", "night-bathroom").stdout.splitlines())
    return list({(row["sensor"], row["time"][:15]): {"sensor": row["sensor"], "time": row["time"]}
                 for row in rows if row["value"] == "active" and "Motion" in row["sensor"]
                 }.values())


def key_of(event):
    at = datetime.fromisoformat(event["time"]).isoformat(timespec="milliseconds")
    return event["sensor"], at, event.get("value", "EVENT_VALUE_ACTIVE")


def identity_of(alert):
    return alert.get("resident"), alert["kind"], alert["raisedAt"]


class Crashes(unittest.TestCase):
    def setUp(self):
        self.history = changed_history()
        self.gone_live, self.posted = threading.Event(), threading.Event()
        self.hook = Webhook(self, self.answer_slowly).start()
        config = scratch_folder(self) / "hearth.toml"
        config.write_text(self.hook.config("hook") + 'routes.all.to = "hook"')
        self.server = Server(self, "--config", config)

        # The shadow record: what the service has answered for.
        self.events = defaultdict(set)
        self.alerts = {}
        self.acknowledged = set()
        # As a hub does, a request is made again until it is answered.
        self.unanswered = deque()
        self.residents = []

    def answer_slowly(self):
        self.posted.set()
        time.sleep(0.02)
        return 200

    def list_all(self, method, field, **request):
        while True:
            page = self.server.call(method, {"pageSize": 1000, **request})
            yield from page.get(field, [])
            request["pageToken"] = page.get("nextPageToken")
            if not request["pageToken"]:
                return

    def queue_events(self, resident, events, history=False):
        self.unanswered.append(
            ("IngestEvents", {"resident": resident, "events": events, "history": history}))

    def queue_resident(self):
        resident = f"simulated-{len(self.residents)}"
        self.residents.append(resident)
        self.unanswered.append(("CreateResident", new_resident(resident, timezone=ZONE)))
        for start in range(0, len(self.history), BATCH):
            self.queue_events(resident, self.history[start:start + BATCH], history=True)
        self.queue_events(resident, open_door())

    def queue_nudges(self):
        """After a start, a home is checked when it is next heard from, or in a minute or two."""
        checked = {resident for resident, kind, _ in self.alerts.values()
                   if kind == "DOOR_LEFT_OPEN"}
        for resident in sorted(set(self.residents) - checked):
            self.queue_events(resident, [{"sensor": "Hallway", "time": ago(seconds=1)}])

    def send_requests(self):
        while self.unanswered:
            method, request = self.unanswered[0]
            try:
                self.server.call(method, request)
            except ApiError as error:
                self.assertEqual((method, error.status), ("CreateResident", 409))
            self.unanswered.popleft()
            if method == "IngestEvents":
                self.events[request["resident"]].update(map(key_of, request["events"]))
        self.gone_live.set()

    def check_alerts(self):
        """Checks that none is lost, changed or there twice, and notes the new ones."""
        alerts = {alert["id"]: alert for alert in self.list_all("ListAlerts", "alerts")}
        found = {number: identity_of(alert) for number, alert in alerts.items()}
        self.assertEqual(self.alerts.items() - found.items(), set())
        self.alerts = found
        episodes = Counter((alert.get("resident"), alert["kind"], alert.get("subject"))
                           for alert in alerts.values())
        self.assertEqual([episode for episode, count in episodes.items() if count > 1], [])
        for number in self.acknowledged:
            kinds = [entry["kind"] for entry in alerts[number]["history"]]
            self.assertEqual(kinds.count("ALERT_ENTRY_KIND_ACKNOWLEDGED"), 1)
        return alerts

    def check_events(self, resident):
        """Beyond what was answered for, the batch that was cut off may be there: all or none."""
        if resident not in self.events:
            return
        stored = [key_of(each) for each in self.list_all("ListEvents", "events", resident=resident,
                                                         pageSize=10000)]
        self.assertEqual(len(stored), len(set(stored)))
        self.assertEqual(self.events[resident] - set(stored), set())
        if extra := set(stored) - self.events[resident]:
            self.assertEqual(extra, set(map(key_of, self.unanswered[0][1]["events"])))

    def work_until_killed(self):
        try:
            self.send_requests()
            while True:
                for number, alert in self.check_alerts().items():
                    if alert["state"] == "ALERT_STATE_OPEN" and alert["kind"] == "DOOR_LEFT_OPEN":
                        self.server.call("WorkAlert", {"alert": number, "acknowledge": True})
                        self.acknowledged.add(number)
                time.sleep(0.03)
        except (OSError, http.client.HTTPException):
            self.server.process.wait(30)

    def crash_once(self, phase, chance):
        self.queue_nudges()
        self.queue_resident()
        self.gone_live.clear()
        with ThreadPoolExecutor() as pool:
            waiting = len(self.unanswered)
            work = pool.submit(self.work_until_killed)
            try:
                if phase == "ingest":
                    left = waiting * chance.random()
                    while len(self.unanswered) > max(left, 1) and not work.done():
                        time.sleep(0.001)
                    time.sleep(chance.uniform(0, 0.005))
                else:
                    wait_for(lambda: self.gone_live.wait(1) or work.done(), 120)
                # The monitor looks for work four times a second, and lets a backlog rest for two.
                if phase == "evaluation":
                    time.sleep(chance.uniform(0, 0.3))
                elif phase == "safety check":
                    time.sleep(chance.uniform(2, 2.5))
                elif phase == "delivery":
                    self.posted.clear()
                    self.posted.wait(5)
                    time.sleep(chance.uniform(0, 0.03))
                self.assertIsNone(self.server.process.poll(), self.server.log())
            finally:
                self.server.kill()
            work.result()

    def settle(self):
        """Lets the service finish, and returns the kinds of each resident's alerts."""
        self.queue_nudges()
        self.send_requests()

        def all_raised():
            kinds = {resident: defaultdict(set) for resident in self.residents}
            for alert in self.check_alerts().values():
                if "resident" in alert:
                    kinds[alert["resident"]][alert["category"]].add(alert["kind"])
            return all(each["ALERT_CATEGORY_BEHAVIOUR"] and
                       "DOOR_LEFT_OPEN" in each["ALERT_CATEGORY_SAFETY"]
                       for each in kinds.values()) and kinds
        return wait_for(all_raised, 60)

    def check_messages(self):
        def raised():
            ids = defaultdict(set)
            for post in list(self.hook.posts):
                if post.json["type"] == "alert.raised":
                    ids[post.json["data"]["alert"]].add(post.headers["webhook-id"])
            return ids.keys() >= self.alerts.keys() and ids
        for number, ids in wait_for(raised, 60).items():
            stored = self.server.call("GetAlert", {"alert": number})["deliveries"][0]
            self.assertEqual(ids, {stored["id"]})

    def test_nothing_is_lost_or_stored_twice(self):
        self.queue_resident()
        [undisturbed] = self.settle().values()
        chance = random.Random(SEED)
        for number in range(ROUNDS):
            self.crash_once(PHASES[number % len(PHASES)], chance)
            self.server.start()
            for resident in self.residents[-2:]:
                self.check_events(resident)
            self.check_alerts()

        for resident, kinds in self.settle().items():
            for category, expected in undisturbed.items():
                self.assertLessEqual(expected, kinds[category], resident)
            self.check_events(resident)
        self.check_messages()
        ids = {post.headers["webhook-id"] for post in self.hook.posts}
        print(f"{ROUNDS} kills, seed {SEED}: {sum(map(len, self.events.values()))} events, "
              f"{len(self.alerts)} alerts, {len(ids)} messages, "
              f"{len(self.hook.posts) - len(ids)} repeats")


if __name__ == "__main__":
    unittest.main()
