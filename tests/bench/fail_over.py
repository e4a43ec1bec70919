"""How soon a fleet is watched again after losing a Hearth or the primary, and its rate of events.

    fail_over.py BUILD [HOMES [WEEKS]]

Three PostgreSQLs under Patroni, two Hearths, the proxy and the load all share this machine. A fleet
is watched again when the active Hearth has checked every home, and a call button that was pressed
after the loss has reached its webhook. Any other alert from the first loss on is a false one.
"""
import itertools
import subprocess
import sys
import threading
import time
import unittest
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "end_to_end"))
from harness import use_debian_python  # noqa: E402

use_debian_python()
from harness import ago  # noqa: E402
from proxied import Caller, Trial, loopback_plan  # noqa: E402
from receivers import Webhook  # noqa: E402

BUILD = Path(sys.argv[1]).resolve()
HOMES = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
WEEKS = int(sys.argv[3]) if len(sys.argv) > 3 else 1
RATE, RATE_SECONDS = 5000, 20
HEARTBEAT_EVERY = 60
START = time.time()


def say(text: str) -> None:
    print(f"[{time.time() - START:3.0f} s] {text}", flush=True)


def home(number: int) -> str:
    return f"simulated-{number:06}"


def start_tool(trial: Trial, mode: str, *arguments: object) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [BUILD / "tests/bench_service", mode, f"https://{trial.active()}:7420", trial.token_file,
         *map(str, arguments)], env=trial.client_variables, stdin=subprocess.PIPE,
        stdout=subprocess.PIPE, text=True)


def ingest(trial: Trial, caller: Caller, request: dict[str, object]) -> None:
    trial.wait_for("events to be taken", lambda: caller.attempt("IngestEvents", request))


def beat(trial: Trial, stopping: threading.Event) -> None:
    """Each home's hub says once a minute that it is there."""
    caller = Caller(trial)
    for second in itertools.cycle(range(HEARTBEAT_EVERY)):
        if stopping.wait(1):
            return
        ingest(trial, caller, {"resident": home(0), "events": [
            {"resident": home(number), "time": ago(), "value": "EVENT_VALUE_HEARTBEAT"}
            for number in range(second, HOMES, HEARTBEAT_EVERY)]})


def wait_slowly(trial: Trial, what: str, condition: Callable[[], object]) -> None:
    def after_a_pause() -> object:
        time.sleep(1)
        return condition()
    trial.wait_for(what, after_a_pause, 600)


def await_warm_standby(trial: Trial) -> None:
    def is_warm(metrics: dict[str, float]) -> object:
        return metrics["hearth_node_standing_by"] and not metrics["hearth_standby_cold_homes"]
    wait_slowly(trial, "a warm standby", lambda: any(
        is_warm(trial.metrics(node)) for node in trial.plan.hearths[:2]))


def time_recovery(trial: Trial, hook: Webhook, lost: str, pressed: str) -> None:
    start = time.time()
    ingest(trial, Caller(trial), {"resident": pressed,
                                  "events": [{"sensor": "Pendant", "time": ago()}]})
    taken = time.time() - start
    trial.wait_for("the alarm", lambda: any(
        (post.json["data"].get("resident"), post.json["data"]["kind"])
        == (pressed, "CALL_BUTTON_PRESSED") for post in hook.posts))
    told = time.time() - start
    trial.wait_for("every home to be checked", lambda: (node := trial.active())
                   and trial.metrics(node)["hearth_last_check_timestamp_seconds"])
    say(f"{lost} killed: events taken after {taken:.1f} s, a call button told after {told:.1f} s, "
        f"every home watched again after {time.time() - start:.1f} s")


def kinds_of_alerts(trial: Trial) -> Counter[str]:
    return Counter(alert["kind"] for alert in Caller(trial).list_all("ListAlerts", "alerts"))


def lose_each(trial: Trial, hook: Webhook) -> None:
    wait_slowly(trial, "the first round of checks",
                lambda: trial.metrics(trial.active())["hearth_last_check_timestamp_seconds"])
    await_warm_standby(trial)
    before = kinds_of_alerts(trial)
    say(f"The standby is warm. Alerts so far: {dict(before)}")

    trial.kill("hearth", node := trial.active())
    time_recovery(trial, hook, "The active Hearth", home(0))
    trial.start_hearth(node)
    await_warm_standby(trial)

    trial.kill_database(primary := trial.database("primary"))
    time_recovery(trial, hook, "The primary", home(1))
    trial.start_database(primary)
    trial.wait_for("the old primary to follow", lambda: trial.database("async"))
    time.sleep(65 - time.time() % 60)  # The next round of checks, which comes on the minute.
    false = kinds_of_alerts(trial) - before - Counter(CALL_BUTTON_PRESSED=2)
    say(f"False alerts: {dict(false) or 'none'}")


def measure(trial: Trial, hook: Webhook) -> None:
    trial.start(hearths=2)
    if start_tool(trial, "fill", HOMES, WEEKS).wait() != 0:
        sys.exit("The homes could not be loaded.")
    say(f"{HOMES} homes loaded, with {WEEKS * 7} days each")
    stopping = threading.Event()
    hubs = ThreadPoolExecutor().submit(beat, trial, stopping)
    try:
        lose_each(trial, hook)
    finally:
        stopping.set()
    hubs.result()

    feed = start_tool(trial, "feed", HOMES, 0, RATE)
    time.sleep(RATE_SECONDS)
    say(f"At {RATE} single events a second, {feed.communicate()[0].strip()}")
    sys.exit(feed.returncode)


webhook = Webhook(unittest.TestCase()).start()
with Trial(loopback_plan(), str(BUILD / "hearth"),
           webhook.config("hook") + 'routes.all.to = "hook"') as running:
    measure(running, webhook)
