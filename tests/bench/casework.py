"""Times a page of triage in a large fleet, and how soon a safety finding or an alarm leaves."""
import statistics
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "end_to_end"))
from harness import use_debian_python  # noqa: E402

use_debian_python()
from harness import Server, ago, scratch_folder, wait_for  # noqa: E402
from receivers import Webhook, new_resident, open_door  # noqa: E402

RESIDENTS = 10_000


def report(what: str, seconds: list[float]) -> None:
    print(f"{what}: median {statistics.median(seconds) * 1000:.1f} ms, "
          f"worst {max(seconds) * 1000:.1f} ms, of {len(seconds)}")


def time_findings(server: Server, hook: Webhook, residents: list[str]) -> None:
    """Opens these homes' doors in one batch."""
    events = [{**event, "resident": each} for each in residents for event in open_door()]
    hook.posts.clear()
    server.call("IngestEvents", {"events": events})
    stored = time.time()
    wait_for(lambda: len(hook.posts) >= len(residents), 120)
    report(f"{len(residents)} at once, finding to webhook", [
        post.time - datetime.fromisoformat(post.json["data"]["raisedAt"]).timestamp()
        for post in hook.posts])
    report(f"{len(residents)} at once, events stored to webhook",
           [post.time - stored for post in hook.posts])


def time_alarms(server: Server, hook: Webhook, residents: list[str]) -> list[float]:
    """Presses one pendant after another. The time runs from before the request is sent."""
    seconds = []
    for resident in residents:
        hook.posts.clear()
        start = time.time()
        server.call("IngestEvents",
                    {"resident": resident, "events": [{"sensor": "Pendant", "time": ago()}]})
        [post] = wait_for(lambda: [post for post in hook.posts
                                   if post.json["data"]["kind"] == "CALL_BUTTON_PRESSED"])
        seconds.append(post.time - start)
    return seconds


def time_triage(server: Server, request: dict[str, str]) -> None:
    seconds = []
    for _ in range(30):
        start = time.perf_counter()
        server.call("ListCaseload", request)
        seconds.append(time.perf_counter() - start)
    report(f"triage of {RESIDENTS} over HTTP, {request}", seconds)


def main(cleanups: unittest.TestCase) -> None:
    hook = Webhook(cleanups).start()
    config = scratch_folder(cleanups) / "hearth.toml"
    config.write_text(hook.config("hook") + 'routes.all.to = "hook"')
    server = Server(cleanups, "--config", config)
    residents = [f"simulated-{number}" for number in range(RESIDENTS)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(partial(server.call, "CreateResident"),
                      [new_resident(each, monitoring="MONITORING_ON") for each in residents]))
    server.call("IngestEvents", {"events": [
        {"resident": each, "sensor": "Kitchen", "time": ago(minutes=15)} for each in residents]})
    time.sleep(5)  # Every home is checked once, after its first events.
    time_findings(server, hook, residents[:1])
    time_findings(server, hook, residents[1:501])
    requests: list[dict[str, str]] = [{}, {"query": "ted-99"}, {"pageToken": "9900"}]
    for request in requests:
        time_triage(server, request)
    report("pendant to webhook", time_alarms(server, hook, residents[1000:1100]))
    server.stop()
    server.start()
    report("pendant to webhook, just after a start",
           time_alarms(server, hook, residents[2000:2100]))


if __name__ == "__main__":
    case = unittest.TestCase()
    try:
        main(case)
    finally:
        case.doCleanups()
