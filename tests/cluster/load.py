"""Hubs and a coordinator who go on through every fault, and note in the shadow what is answered."""
import itertools
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from harness import ago
from proxied import Caller, start_command
from shadow import key_of

HUBS = 2
BATCH_EVERY, EVENTS_IN_BATCH, PRESS_EVERY = 0.1, 4, 0.4


class Load:
    def __init__(self, trial, shadow):
        self.trial, self.shadow = trial, shadow
        self.stopping, self.pressing = threading.Event(), threading.Event()
        # When the latest batch that has been acknowledged was sent.
        self.last_taken = 0
        pool = ThreadPoolExecutor(HUBS + 2)
        self.workers = [pool.submit(self.press_pendants), pool.submit(self.work_alerts),
                        *(pool.submit(self.beat, shadow.homes[hub::HUBS]) for hub in range(HUBS))]

    def check_running(self):
        for worker in self.workers:
            if worker.done():
                worker.result()

    def await_press(self):
        self.pressing.clear()
        self.pressing.wait(60)

    def stop(self):
        self.stopping.set()
        for worker in self.workers:
            worker.result(120)

    def ingest(self, caller, home, events):
        """As a hub does, it sends the batch until it is answered."""
        while True:
            sent = time.time()
            if caller.attempt("IngestEvents", {"resident": home, "events": events}):
                break
            if not self.trial.folder.exists():
                raise RuntimeError("the cluster is gone")
            time.sleep(0.2)
        self.shadow.events[home].update(map(key_of, events))
        self.last_taken = max(self.last_taken, sent)

    def beat(self, homes):
        caller = Caller(self.trial)
        for home in itertools.cycle(homes):
            if self.stopping.wait(BATCH_EVERY):
                return
            self.ingest(caller, home, [
                {"sensor": f"Motion {n}", "time": ago(), "value": "EVENT_VALUE_HEARTBEAT"}
                for n in range(EVENTS_IN_BATCH)])

    def press_pendants(self):
        caller = Caller(self.trial)
        for number, home in enumerate(itertools.cycle(self.shadow.homes)):
            if self.stopping.wait(PRESS_EVERY):
                return
            self.pressing.set()
            self.ingest(caller, home, [{"sensor": f"Pendant {number}", "time": ago()}])
            self.shadow.presses.add((home, f"Pendant {number}"))

    def work_alerts(self):
        """Closes each alert that it is told of, and first adds a note to some, by the command."""
        caller, told = Caller(self.trial), set()
        while not self.stopping.wait(0.2):
            news = {post.json["data"]["alert"] for post in self.shadow.raised_posts()} - told
            told |= news
            for alert in news:
                if int(alert) % 3 == 0:
                    command = start_command(self.trial, "alerts", "note", alert, "By command",
                                            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
                    self.shadow.notes[alert, "By command"] = command.wait() == 0
                closed = caller.attempt("WorkAlert", {"alert": alert, "note": "By proxy",
                                                      "close": "ALERT_OUTCOME_REAL"})
                self.shadow.notes[alert, "By proxy"] = closed
                if closed:
                    self.shadow.closed.add(alert)
