"""A large fleet with 28 weeks of history: its first start, two restarts, and a morning.

At the first start nothing is summarised, as after an upgrade or an import. A restart is shortly
before 06:00, when every home's evaluation falls due at once, and under 5,000 events a second that
come one at a time. While the evaluations run, call buttons are pressed, four a second. The metrics
are scraped every 15 s. The load comes from this machine too. The store takes about 1 MB a home,
in TMPDIR.
"""
import argparse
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
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone
from pathlib import Path
from queue import SimpleQueue
from threading import Event
from typing import Any, Callable

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "end_to_end"))
from harness import use_debian_python  # noqa: E402

use_debian_python()
from harness import LOCAL, wait_for  # noqa: E402
from receivers import Webhook  # noqa: E402

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("build", type=Path)
parser.add_argument("homes", type=int, nargs="?", default=1000)
parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the store, to use it again")
parser.add_argument("--made", type=int, metavar="HOMES",
                    help="have only so many, a multiple of 500, at the first start, and copy them")
options = parser.parse_args()
TOOL = options.build.resolve() / "tests/bench_service"
HOMES: int = options.homes
MADE: int = options.made or HOMES
KEPT: Path | None = options.keep and options.keep.resolve()
RATE = 5000
# Seconds from the restart to 06:00.
LEAD = 20 + HOMES // 1000


def start(*arguments: object) -> "subprocess.Popen[str]":
    return subprocess.Popen(
        [TOOL, *map(str, arguments)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def wait_until(condition: Callable[[], bool], pause: float = 1) -> None:
    while not condition():
        time.sleep(pause)


class Service:
    def __init__(self, folder: Path, lead: int, config: str) -> None:
        file = folder.with_name("hearth.toml")
        file.write_text(config)
        self.began = time.time()
        self.process = start("serve", folder, lead, file)
        self.answers: SimpleQueue[str] = SimpleQueue()
        ThreadPoolExecutor().submit(self.read_answers)
        self.grpc, self.http, self.metrics, offset, morning = self.answers.get().split()
        self.offset, self.morning = int(offset), int(morning)
        self.token = folder / "admin.token"
        self.stopping = Event()
        self.scrapes = ThreadPoolExecutor().submit(self.scrape_until_stop)

    def read_answers(self) -> None:
        for line in self.process.stdout or ():
            if not line.startswith("["):  # Its log.
                self.answers.put(line)
        self.answers.put("")

    def now(self) -> float:
        return time.time() + self.offset / 1000

    def age(self) -> float:
        return time.time() - self.began

    def call(self, method: str, request: dict[str, Any]) -> Any:
        with LOCAL.open(urllib.request.Request(
            f"http://{self.http}/api/v1/{method}", json.dumps(request).encode(),
            {"Authorization": "Bearer " + self.token.read_text().strip()},
        )) as answer:
            return json.load(answer)

    def scrape(self) -> str:
        with LOCAL.open(f"http://{self.metrics}/metrics") as page:
            return str(page.read().decode())

    def scrape_until_stop(self) -> None:
        self.scrape()
        while not self.stopping.wait(15):
            self.scrape()

    def gauge(self, name: str) -> float:
        """Without a scrape, which looks at every home and would slow what is measured."""
        print(f"hearth_{name}", file=self.process.stdin, flush=True)
        return float(self.answers.get())

    def await_first_round(self) -> None:
        wait_until(lambda: self.gauge("last_check_timestamp_seconds") > 0, 0.2)
        print(f"Every home is watched {self.age():.1f} s after the start", flush=True)

    def stop(self) -> None:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1000
        self.stopping.set()
        self.scrapes.result()
        metrics = dict(re.findall(r"^hearth_(\w+) (\S+)", self.scrape(), re.M))
        store = float(metrics["store_size_bytes"]) / 1e6
        print(f"Peak memory {peak:.0f} MB; store {store:.0f} MB; "
              f"{metrics['evaluation_failures_total']} failed evaluations", flush=True)
        assert self.process.stdin
        self.process.stdin.close()
        self.process.wait()


def first_start(folder: Path, config: str) -> None:
    service = Service(folder, 24 * 3600 - 60, config)
    service.await_first_round()
    learned, oldest_round = 0.0, 0.0
    while not learned or service.gauge("next_evaluation_timestamp_seconds") < service.morning:
        time.sleep(2)
        last_round = service.gauge("last_check_timestamp_seconds")
        oldest_round = max(oldest_round, service.now() - last_round)
        if not learned and service.gauge("homes_to_learn") == 0:
            learned = service.age()
    print(f"Everyone is summarised and learned after {learned:.0f} s, and evaluated after "
          f"{service.age():.0f} s. The last full round was at most {oldest_round:.0f} s old")
    service.stop()


def press_buttons(service: Service, hook: Any, until: Event) -> list[float]:
    """The seconds from before each request to its webhook."""
    time.sleep(max(0, service.morning - service.now()))
    pressed: dict[str, float] = {}
    while not until.wait(0.25):
        home, now = f"simulated-{len(pressed):06}", time.time()
        at = datetime.fromtimestamp(service.now(), timezone.utc).isoformat()
        press = {"sensor": "Pendant", "time": at}
        service.call("IngestEvents", {"resident": home, "events": [press]})
        pressed[home] = now

    def alarms() -> list[Any]:
        return [post for post in hook.posts if post.json["data"]["kind"] == "CALL_BUTTON_PRESSED"]

    wait_for(lambda: len(alarms()) == len(pressed))
    return sorted(post.time - pressed[post.json["data"]["resident"]] for post in alarms())


def restart(folder: Path, config: str) -> "tuple[Service, subprocess.Popen[str]]":
    service = Service(folder, LEAD, config)
    print(f"Ready {service.age():.1f} s after a restart")
    return service, start("feed", service.grpc, service.token, HOMES, service.offset, RATE)


def restart_cold(folder: Path, config: str) -> None:
    print("With none of the store in the page cache, as after a reboot:")
    for table in folder.rglob("*.sst"):
        with table.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    service, feed = restart(folder, config)
    service.await_first_round()
    print("Meanwhile,", feed.communicate()[0].splitlines()[0])
    service.stop()


def restart_and_morning(folder: Path, config: str, hook: Any) -> None:
    print("With what that has read still there:")
    service, feed = restart(folder, config)
    evaluated = Event()
    presses = ThreadPoolExecutor().submit(press_buttons, service, hook, evaluated)
    service.await_first_round()
    wait_until(lambda: service.gauge("last_check_timestamp_seconds") >= service.morning)
    print(f"The round of 06:00 ended after {service.now() - service.morning:.0f} s", flush=True)
    wait_until(lambda: service.gauge("next_evaluation_timestamp_seconds") > service.morning)
    print(f"Everyone is evaluated after {service.now() - service.morning:.0f} s")
    evaluated.set()
    delays = [1000 * delay for delay in presses.result()]
    print(f"{len(delays)} call buttons meanwhile, to their webhook: median "
          f"{delays[len(delays) // 2]:.0f} ms, p99 {delays[len(delays) * 99 // 100]:.0f} ms, "
          f"worst {delays[-1]:.0f} ms")
    before, during = feed.communicate()[0].splitlines()
    print(f"From the start to 06:00, {before}\nSince then, {during}")

    began = time.time()
    counts = {c["state"]: c["residents"] for c in service.call("ListCaseload", {})["counts"]
              if c["residents"]}
    print(f"A page of the caseload in {(time.time() - began) * 1000:.0f} ms: {counts}")
    service.stop()


def copy(source: str, target: str) -> None:
    if source.endswith(".sst"):
        os.link(source, target)
    else:
        shutil.copy(source, target)


def main() -> None:
    owner = unittest.TestCase()
    hook = Webhook(owner).start()
    config = hook.config("hook") + 'routes.all.to = "hook"'
    with tempfile.TemporaryDirectory(prefix="hearth-bench-", dir=KEPT and KEPT.parent) as scratch:
        loaded = KEPT or Path(scratch) / "loaded"
        if not loaded.exists():
            subprocess.run([TOOL, "load", loaded, str(MADE)], check=True)
            first_start(loaded, config)
            subprocess.run([TOOL, "copy", loaded, str(MADE), str(HOMES)], check=True)
            subprocess.run([TOOL, "last-day", loaded, str(HOMES)], check=True)
            subprocess.run([TOOL, "settle", loaded], check=True)
        cold, warm = (shutil.copytree(loaded, Path(scratch) / name, copy_function=copy)
                      for name in ("cold", "warm"))
        restart_cold(cold, config)
        restart_and_morning(warm, config, hook)
    owner.doCleanups()


main()
