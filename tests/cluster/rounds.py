"""Kills, freezes and cuts off the active Hearth and the database's primary, under load.

    rounds.py [ROUNDS [SEED]]

Afterwards the record is checked against a shadow of what was acknowledged. Then each kind of harm
is done on purpose, to show that its check can fail. A failed run leaves its logs in TMPDIR.
"""
import contextlib
import random
import shutil
import signal
import statistics
import sys
import tempfile
import time
import unittest
from collections import defaultdict
from datetime import datetime, timezone
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "end_to_end"))
from harness import HEARTH, ApiError, ago  # noqa: E402
from load import Load  # noqa: E402
from network import OUTSIDE, Network, leave_the_hosts_network  # noqa: E402
from proxied import LOST, Caller, Trial, send_signal, start_command, trial_plan  # noqa: E402
from receivers import Webhook, new_resident, open_door  # noqa: E402
from shadow import CHECKS, STALE_SENSOR, Shadow  # noqa: E402

DATABASES = [f"192.0.2.{number}" for number in (11, 12, 13)]
HEARTHS = [f"192.0.2.{number}" for number in (21, 22, 23)]
HOMES = [f"simulated-hub-{number}" for number in range(20)]
# It is about noon there, so no morning's evaluation comes during the rounds.
ZONE = f"Etc/GMT{datetime.now(timezone.utc).hour - 12:+d}"
FAULTS = [("Hearth", "killed"), ("Hearth", "frozen"), ("Hearth", "cut off"),
          ("Hearth", "cut off from the database"),
          ("primary", "killed"), ("primary", "frozen"), ("primary", "cut off")]
# Seconds for which a stale node is left to do harm, once it is back.
AFTERMATH = 2


def stale_request():
    return {"resident": HOMES[0], "events": [{"sensor": STALE_SENSOR, "time": ago()}]}


class Rounds:
    def __init__(self, trial, network, shadow, chance):
        self.trial, self.network, self.shadow, self.chance = trial, network, shadow, chance
        caller = Caller(trial)
        for home in HOMES:
            caller.call("CreateResident", new_resident(home, timezone=ZONE))
        trial.simulate("--residents", 4, "--days", 14, "--change", "none", "--timezone", ZONE)
        with open(shadow.watch_file, "w") as out, trial.log_file("watch", OUTSIDE).open("w") as log:
            trial.processes["watch", OUTSIDE] = start_command(
                trial, "alerts", "watch", "--cursor", 0, "--json", stdout=out, stderr=log,
                start_new_session=True)
        self.load = Load(trial, shadow)

    def wait_for(self, what, condition):
        return self.trial.wait_for(what, lambda: self.load.check_running() or condition())

    def await_calm(self, part):
        trial = self.trial
        self.wait_for("a synchronous standby", lambda: trial.database("sync"))
        if part == "primary":
            self.wait_for("the third database", lambda: trial.database("async"))
        self.wait_for("two Hearths to stand by", lambda: sum(
            trial.metrics(node)["hearth_node_standing_by"] for node in HEARTHS) == 2)

    @contextlib.contextmanager
    def fault(self, part, harm, victim):
        """Lasts for a `with` block, which is given the time at which it began."""
        trial = self.trial
        # So it often falls within the commit of an alert, or the sending of its messages.
        self.load.await_press()
        time.sleep(self.chance.uniform(0, 0.04))
        start = time.time()
        if harm == "killed":
            trial.kill("hearth", victim) if part == "Hearth" else trial.kill_database(victim)
            yield start
            trial.start_hearth(victim) if part == "Hearth" else trial.start_database(victim)
        elif harm == "frozen":
            processes = ([trial.processes["hearth", victim].pid] if part == "Hearth"
                         else trial.database_processes(victim))
            send_signal(processes, signal.SIGSTOP)
            yield start
            send_signal(processes, signal.SIGCONT)
        else:
            self.network.cut(victim, self.network.addresses if harm == "cut off" else DATABASES)
            yield start
            self.network.mend()

    def await_recovery(self, start, but):
        """The seconds until events are taken again, and until every home has been checked too."""
        self.wait_for("events to be taken", lambda: self.load.last_taken > start + 0.5)
        taken = time.time() - start
        self.wait_for("every home to be checked", lambda: (node := self.trial.active(but))
                      and self.trial.metrics(node)["hearth_last_check_timestamp_seconds"])
        return taken, time.time() - start

    def lose_primary(self, harm):
        victim = self.wait_for("a primary", lambda: self.trial.database("primary"))
        with self.fault("primary", harm, victim) as start:
            self.wait_for("another primary", lambda: self.trial.database("primary", but=victim))
            times = self.await_recovery(start, but="")
        time.sleep(AFTERMATH)
        return victim, times

    def lose_hearth(self, harm):
        victim = self.wait_for("an active Hearth", self.trial.active)
        # A request on an open connection is the first thing that a thawed node meets.
        early = Caller(self.trial, victim, seconds=1)
        early.connection.connect()
        with self.fault("Hearth", harm, victim) as start:
            self.wait_for("a takeover", lambda: self.trial.active(but=victim))
            replaced = time.time()
            times = self.await_recovery(start, but=victim)
            if harm == "cut off from the database":
                self.ask_stale(victim)
            with contextlib.suppress(*LOST):
                early.send("IngestEvents", stale_request())
        with contextlib.suppress(*LOST, ApiError):
            self.shadow.stale_answers.append((victim, early.answer()))
        self.ask_stale(victim)
        time.sleep(AFTERMATH)
        self.shadow.stale_spells.append((victim, replaced, time.time()))
        return victim, times

    def ask_stale(self, node):
        if Caller(self.trial, node, seconds=1).attempt("IngestEvents", stale_request()):
            self.shadow.stale_answers.append((node, "acknowledged"))

    def run(self, count):
        order = [fault for _ in range(count // len(FAULTS) + 1)
                 for fault in self.chance.sample(FAULTS, len(FAULTS))]
        recoveries = defaultdict(list)
        for number, (part, harm) in enumerate(order[:count], 1):
            self.await_calm(part)
            time.sleep(self.chance.uniform(0.5, 2))
            began = time.strftime("%T")
            victim, (taken, checked) = (self.lose_hearth if part == "Hearth"
                                        else self.lose_primary)(harm)
            recoveries[part, harm].append(checked)
            print(f"{number:3} {began} {part} {victim} {harm}: events taken after {taken:.1f} s, "
                  f"every home checked after {checked:.1f} s")
        for (part, harm), times in sorted(recoveries.items()):
            print(f"{part} {harm}, {len(times)} times: median {statistics.median(times):.1f} s, "
                  f"worst {max(times):.1f} s")

    def settled_faults(self, is_settled):
        """Messages and the watch may take a while to catch up."""
        deadline = time.monotonic() + 60
        while True:
            faults = self.shadow.faults(Caller(self.trial))
            if is_settled(faults) or time.monotonic() > deadline:
                return faults
            time.sleep(2)

    def do_every_harm(self):
        caller, shadow, active = Caller(self.trial), self.shadow, self.trial.active()
        self.trial.kill("watch", OUTSIDE)
        shadow.stale_spells.append((active, time.time(), float("inf")))
        self.ask_stale(active)
        closed = [caller.call("GetAlert", {"alert": number}) for number in
                  sorted(shadow.closed, key=int)[:2]]
        caller.call("IngestEvents", {"resident": closed[0]["resident"], "events": [
            {"sensor": closed[0]["subject"], "time": ago()}]})
        caller.call("WorkAlert", {"alert": closed[0]["id"], "note": "By proxy"})
        caller.call("CreateResident", new_resident("simulated-door"))
        caller.call("IngestEvents", {"resident": "simulated-door", "events": open_door()})
        caller.call("EraseResident", {"resident": closed[1]["resident"]})
        # Hearth cannot be made to lose or double a message, so the receiver's record is changed.
        for post in shadow.raised_posts():
            if post.json["data"]["alert"] == closed[0]["id"]:
                post.json["data"]["alert"] = closed[1]["id"]


def check(trial, network, hooks, count, seed):
    """Returns whether all is well."""
    trial.start()
    shadow = Shadow(HOMES, hooks, trial.folder / "watch.jsonl")
    rounds = Rounds(trial, network, shadow, random.Random(seed))
    try:
        rounds.run(count)
    finally:
        rounds.load.stopping.set()
    rounds.load.stop()
    faults = rounds.settled_faults(lambda faults: not faults)
    posts = shadow.raised_posts()
    print(f"{count} rounds, seed {seed}. Acknowledged: {sum(map(len, shadow.events.values()))} "
          f"events, {len(shadow.presses)} alerts, {sum(shadow.notes.values())} of "
          f"{len(shadow.notes)} actions. Messages that came again with the same id: "
          f"{len(posts) - len({post.headers['webhook-id'] for post in posts})}.")
    for name in CHECKS:
        print(f"  {name}: {len(faults.get(name, []))}", *faults.get(name, [])[:5])
    if faults:
        return False
    rounds.do_every_harm()
    shown = rounds.settled_faults(lambda faults: faults.keys() >= set(CHECKS))
    print("With each harm done on purpose:",
          ", ".join(f"{name} {len(shown.get(name, []))}" for name in CHECKS))
    return shown.keys() >= set(CHECKS)


def main(count=50, seed=1):
    leave_the_hosts_network()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    network, owner = Network(DATABASES + HEARTHS), unittest.TestCase()
    # The second turns down every other message, so that a stale node always has some to send.
    hooks = [Webhook(owner, host=OUTSIDE).start(),
             Webhook(owner, lambda: 503 if len(hooks[1].posts) % 2 else 200, OUTSIDE).start()]
    config = (hooks[0].config("steady") + hooks[1].config("fickle")).replace(
        "}", ", allow_plaintext = true}") + 'routes.all.to = ["steady", "fickle"]'
    is_well = False
    with Trial(trial_plan(DATABASES, HEARTHS, OUTSIDE), HEARTH, config, network.inside) as trial:
        try:
            is_well = check(trial, network, hooks, int(count), int(seed))
        finally:
            if not is_well:
                logs = Path(tempfile.mkdtemp(prefix="hearth-rounds-"))
                for log in trial.folder.glob("*/*.log"):
                    shutil.copy(log, logs / f"{log.parent.name}-{log.name}")
                print(f"FAILED. The logs are in {logs}.")
    sys.exit(not is_well)


if __name__ == "__main__":
    main(*sys.argv[1:])
