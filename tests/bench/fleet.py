"""A large fleet's restart and morning, under 5,000 events a second that come one at a time.

    fleet.py BUILD [HOMES [FOLDER]]

The service starts a few minutes before 06:00, when every home's evaluation falls due at once. While
they run, call buttons are pressed, four a second. The load comes from this machine too. The store
takes about 400 kB a home, in TMPDIR or in FOLDER, where it is kept for the next run.
"""
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone
from pathlib import Path
from threading import Event
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "end_to_end"))
from harness import use_debian_python  # noqa: E402

use_debian_python()
from harness import LOCAL, wait_for  # noqa: E402
from receivers import Webhook  # noqa: E402

TOOL = Path(sys.argv[1]).resolve() / "tests/bench_service"
HOMES = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
KEPT = Path(sys.argv[3]).resolve() if len(sys.argv) > 3 else None
RATE = 5000
# Seconds before 06:00. The first round of safety checks is due 65 seconds after the start, and a
# large fleet has time to finish it.
LEAD = 65 if HOMES <= 10_000 else 185


def start(*arguments: object) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [TOOL, *map(str, arguments)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def measure(folder: Path, hook: Webhook) -> None:
    config = folder.with_name("hearth.toml")
    config.write_text(hook.config("hook") + 'routes.all.to = "hook"')
    began = time.time()
    server = start("serve", folder, LEAD, config)
    assert server.stdout
    ready = next(line for line in server.stdout if not line.startswith("["))  # Not of its log.
    grpc, http, metrics, offset, morning = ready.split()
    print(f"Ready after {time.time() - began:.1f} s")
    token = folder / "admin.token"

    def since_morning() -> float:
        return time.time() + int(offset) / 1000 - int(morning)

    def call(method: str, request: dict[str, Any]) -> Any:
        with LOCAL.open(urllib.request.Request(
            f"http://{http}/api/v1/{method}", json.dumps(request).encode(),
            {"Authorization": "Bearer " + token.read_text().strip()},
        )) as answer:
            return json.load(answer)

    def press_buttons(until: Event) -> list[float]:
        """The seconds from before each request to its webhook."""
        time.sleep(max(0, -since_morning()))
        pressed: dict[str, float] = {}
        while not until.wait(0.25):
            home, now = f"simulated-{len(pressed):06}", time.time()
            at = datetime.fromtimestamp(now + int(offset) / 1000, timezone.utc).isoformat()
            call("IngestEvents", {"resident": home, "events": [{"sensor": "Pendant", "time": at}]})
            pressed[home] = now

        def alarms() -> list[Any]:
            return [post for post in hook.posts
                    if post.json["data"]["kind"] == "CALL_BUTTON_PRESSED"]

        wait_for(lambda: len(alarms()) == len(pressed))
        return sorted(post.time - pressed[post.json["data"]["resident"]] for post in alarms())

    def gauge(name: str) -> float:
        with LOCAL.open(f"http://{metrics}/metrics") as page:
            return float(re.findall(rf"^hearth_{name} (\S+)", page.read().decode(), re.M)[0])

    def wait_until(condition: Callable[[], bool]) -> None:
        while not condition():
            time.sleep(3)

    feed = start("feed", grpc, token, HOMES, offset, RATE)
    evaluated = Event()
    presses = ThreadPoolExecutor().submit(press_buttons, evaluated)
    wait_until(lambda: gauge("last_check_timestamp_seconds") > 0 or since_morning() > -2)
    if since_morning() < -2:
        print(f"Every home checked {time.time() - began:.0f} s after the start", flush=True)
    wait_until(lambda: gauge("last_check_timestamp_seconds") >= int(morning))
    print(f"The safety round of 06:00 ended after {since_morning():.0f} s", flush=True)
    wait_until(lambda: gauge("next_evaluation_timestamp_seconds") > int(morning))
    print(f"Everyone evaluated after {since_morning():.0f} s")
    seconds = since_morning()
    evaluated.set()
    delays = presses.result()
    print(f"{len(delays)} call buttons meanwhile, to their webhook: median "
          f"{delays[len(delays) // 2] * 1000:.0f} ms, worst {delays[-1] * 1000:.0f} ms")
    before, during = feed.communicate()[0].splitlines()
    print(f"From the start to 06:00, {before}\nIn the {seconds:.0f} s since, {during}")

    began = time.time()
    counts = {c["state"]: c["residents"] for c in call("ListCaseload", {})["counts"]
              if c["residents"]}
    print(f"A page of the caseload in {(time.time() - began) * 1000:.0f} ms: {counts}")
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]
    print(
        f"Peak memory {int(peak) / 1000:.0f} MB; store {gauge('store_size_bytes') / 1e6:.0f} MB; "
        f"{gauge('evaluation_failures_total'):.0f} failed evaluations"
    )
    server.communicate()


def copy(source: str, target: str) -> None:
    if source.endswith(".sst"):
        os.link(source, target)
    else:
        shutil.copy(source, target)


with tempfile.TemporaryDirectory(prefix="hearth-bench-", dir=KEPT and KEPT.parent) as scratch:
    loaded = KEPT or Path(scratch) / "loaded"
    if not loaded.exists():
        subprocess.run([TOOL, "load", loaded, str(HOMES)], check=True)
    owner = unittest.TestCase()
    measure(shutil.copytree(loaded, Path(scratch) / "run", copy_function=copy),
            Webhook(owner).start())
    owner.doCleanups()
