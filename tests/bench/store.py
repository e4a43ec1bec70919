"""Ingest, reading and disk beside VictoriaMetrics, and single writes beside PostgreSQL.

Both get the same simulated events from the same thin client. Requests are built beforehand, and a
read ends with its last byte. The peers run with their default settings, which for VictoriaMetrics
means no sync and for PostgreSQL means synchronous commit. An ingest lasts under a second, so its
figure is the median of several, each into new stores.
"""
import http.client
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
import unittest
from collections import defaultdict
from collections.abc import Callable, ItemsView
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Any

BUILD = Path(sys.argv[1]).resolve()
os.environ["HEARTH"] = str(BUILD / "hearth")
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "end_to_end"))
from harness import use_debian_python  # noqa: E402

use_debian_python()
import grpc  # noqa: E402
from harness import SOURCE, Server, free_port, hearth, scratch_folder, wait_for  # noqa: E402

Event = tuple[str, int, str, float]

BATCH, CLIENTS, SECONDS, INGESTS = 5000, 256, 8, 5
VALUES = {"active": 1, "inactive": 2, "heartbeat": 3}
owner = unittest.TestCase()
folder = scratch_folder(owner)
subprocess.run(["protoc", "-I", SOURCE / "proto", "--python_out", folder,
                *(SOURCE / "proto/hearth/v1").glob("*.proto")], check=True)
sys.path.insert(0, str(folder))
from hearth.v1 import event_pb2  # noqa: E402


def simulated(residents: int, days: int) -> list[Event]:
    """(resident, milliseconds, sensor, value), a home at a time. A reading's value is a float."""
    rows = hearth("simulate", "--residents", residents, "--days", days, "--seed", 9).stdout
    return [
        (resident, round(datetime.fromisoformat(at).timestamp() * 1000), sensor,
         VALUES.get(value) or float(value))
        for resident, at, _, value, sensor, _ in (r.split(",") for r in rows.splitlines()[1:])
    ]


def is_reading(value: float) -> bool:
    return isinstance(value, float)


def grouped(events: list[Event], key: Callable[[Event], Any]) -> ItemsView[Any, list[Event]]:
    groups = defaultdict(list)
    for event in events:
        groups[key(event)].append(event)
    return groups.items()


class Hearth:
    def __init__(self, events: list[Event], packed: bool = True) -> None:
        self.server, self.packed = Server(owner), packed
        for resident in {event[0] for event in events}:
            self.server.call("CreateResident", {"resident": {"id": resident, "timezone": "UTC"}})
        self.channel = grpc.insecure_channel(self.server.grpc, [("grpc.enable_http_proxy", 0)])

    def call(self, method: str, body: bytes) -> Any:
        return self.channel.unary_unary(f"/hearth.v1.EventService/{method}")(
            body, metadata=[("authorization", f"Bearer {self.server.token}")]
        )

    def encode(self, events: list[Event]) -> Any:
        request = event_pb2.IngestEventsRequest(history=True)
        for resident, own in grouped(events, lambda event: event[0]):
            if not self.packed:
                for _, at, sensor, value in own:
                    request.events.add(
                        resident=resident,
                        sensor=sensor,
                        **{"number" if is_reading(value) else "value": value},
                        time={"seconds": at // 1000, "nanos": at % 1000 * 10**6},
                    )
                continue
            _, times, sensors, values = zip(*own)
            names = sorted(set(sensors))
            request.packed.add(
                resident=resident,
                sensors=names,
                values=[event_pb2.EVENT_VALUE_READING if is_reading(v) else v for v in values],
                numbers=filter(is_reading, values),
                sensor_indexes=map(names.index, sensors),
                steps=[b - a for a, b in zip((0, *times), times)],
            )
        return request.SerializeToString()

    def send(self, body: bytes) -> None:
        self.call("IngestEvents", body)

    def reader(self, resident: str, count: int) -> Callable[[], object]:
        request = event_pb2.ListEventsRequest(resident=resident, packed=True)
        requests: list[bytes] = []
        while not requests or request.page_token:
            requests.append(request.SerializeToString())
            page = event_pb2.ListEventsResponse.FromString(self.call("ListEvents", requests[-1]))
            request.page_token, count = page.next_page_token, count - len(page.packed.steps)
        assert count == 0
        return lambda: [self.call("ListEvents", body) for body in requests]

    def bytes_on_disk(self) -> int:
        self.server.stop()
        self.server.start()  # Turns the log into table files.
        return sum(file.stat().st_size for file in self.server.data_dir.rglob("*.sst"))

    def close(self) -> None:
        self.server.kill()


class Victoria:
    def __init__(self) -> None:
        self.address, self.data = f"127.0.0.1:{free_port()}", scratch_folder(owner)
        self.process = subprocess.Popen(
            [
                "victoria-metrics",
                "-storageDataPath",
                self.data,
                "-httpListenAddr",
                self.address,
                "-retentionPeriod=10y",
            ],
            stderr=subprocess.DEVNULL,
        )
        owner.addCleanup(self.close)
        wait_for(self.is_up)

    def is_up(self) -> bytes | bool:
        try:
            return self.call("/health")
        except ConnectionError:
            return False

    def call(self, path: str, body: bytes | None = None) -> bytes:
        connection = http.client.HTTPConnection(self.address)
        connection.request("POST" if body else "GET", path, body)
        with connection.getresponse() as response:
            assert response.status < 300, response.read()
            return response.read()

    def encode(self, events: list[Event]) -> bytes:
        """As columns, its fastest format that a client can write."""
        return "\n".join(
            json.dumps(
                {
                    "metric": {"__name__": "event", "resident": resident, "sensor": sensor},
                    "values": [e[3] for e in own],
                    "timestamps": [e[1] for e in own],
                },
                separators=(",", ":"),
            )
            for (resident, sensor), own in grouped(events, lambda e: (e[0], e[2]))
        ).encode()

    def send(self, body: bytes) -> None:
        self.call("/api/v1/import", body)

    def settle(self) -> None:
        for path in ("/internal/force_flush", "/internal/force_merge"):
            time.sleep(1.5)
            self.call(path)
        time.sleep(2)

    def reader(self, resident: str, count: int) -> Callable[[], object]:
        self.settle()
        path = f"/api/v1/export?start=1&match[]=event%7Bresident=%22{resident}%22%7D"
        assert (
            sum(len(json.loads(line)["values"]) for line in self.call(path).splitlines()) == count
        )
        return lambda: self.call(path)

    def bytes_on_disk(self) -> int:
        self.settle()
        sizes = re.findall(
            r'^vm_data_size_bytes\{type="storage/\w+"\} (\d+)', self.call("/metrics").decode(), re.M
        )
        return sum(map(int, sizes))

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


def batches_for(target: Hearth | Victoria, events: list[Event]) -> list[list[bytes]]:
    """Of two gateways, each with half of the homes."""
    half = set(sorted({event[0] for event in events})[::2])
    return [[target.encode(own[i:i + BATCH]) for i in range(0, len(own), BATCH)]
            for _, own in grouped(events, lambda event: event[0] in half)]


def ingest_rate(target: Hearth | Victoria, gateways: list[list[bytes]], events: int) -> float:
    warm_up = min(map(len, gateways)) // 4  # Both register each new sensor or series once.
    with ThreadPoolExecutor(2) as clients:
        for part in (slice(warm_up), slice(warm_up, None)):
            start = time.perf_counter()
            list(clients.map(lambda bodies: list(map(target.send, bodies[part])), gateways))
    return (events - len(gateways) * warm_up * BATCH) / (time.perf_counter() - start) / 1e6


def median_milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(21):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def show(work: str, figures: list[float], unit: str, more_is_better: bool) -> None:
    ours, peer = figures
    ratio = ours / peer if more_is_better else peer / ours
    print(f"{work:<52} {ours:9.2f} {peer:9.2f} {unit:<12} {ratio:5.1f}x", flush=True)


def beside_victoria() -> None:
    by_home = simulated(30, 84)
    by_time = sorted(simulated(600, 4), key=lambda event: event[1])
    for work, events, packed in [
        ("a home at a time", by_home, True),
        ("300 homes in each batch", by_time, True),
        ("a home at a time, unpacked", by_home, False),
    ]:
        batches: list[list[list[bytes]]] = []
        rates = []
        for turn in range(INGESTS):
            targets: list[Hearth | Victoria] = [Hearth(events, packed), Victoria()]
            batches = batches or [batches_for(target, events) for target in targets]
            rates.append([ingest_rate(t, own, len(events)) for t, own in zip(targets, batches)])
            if turn == 0 and events is by_home and packed:
                sizes = [target.bytes_on_disk() / len(events) for target in targets]
                show("Disk", sizes, "bytes/event", False)
            for target in targets:
                target.close()
        show(f"Ingest, {work}", list(map(statistics.median, zip(*rates))), "M events/s", True)

    # The busy home has the sensors of eight.
    ids = sorted({event[0] for event in by_home})
    homes = {
        "usual": [("usual", *e[1:]) for e in by_home if e[0] == ids[0]],
        "busy": sorted(
            ("busy", at, sensor and f"{sensor} {resident}", value)
            for resident, at, sensor, value in by_home
            if resident in ids[1:9] and sensor
        ),
    }
    events = homes["usual"] + homes["busy"]
    targets = [Hearth(events), Victoria()]
    for target in targets:
        ingest_rate(target, batches_for(target, events), len(events))
    for name, own in homes.items():
        show(
            f"Read 12 weeks, {len(own):,} events",
            [median_milliseconds(t.reader(name, len(own))) for t in targets],
            "ms",
            False,
        )
    for target in targets:
        target.close()


def postgres_rate() -> float:
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    data, user = scratch_folder(owner), "postgres" if os.geteuid() == 0 else None
    if user:
        shutil.chown(data, user)
    port = str(free_port())

    def run(program: str, *arguments: str, **options: Any) -> Any:
        return subprocess.run(
            [programs / program, *arguments],
            user=user,
            cwd=data,
            check=True,
            capture_output=True,
            text=True,
            **options,
        ).stdout

    run("initdb", "--auth=trust", "--no-sync", "db")
    run(
        "pg_ctl",
        "-D",
        "db",
        "-l",
        "log",
        "-o",
        f"-h 127.0.0.1 -p {port} -k {data} -N {CLIENTS + 10}",
        "start",
    )
    try:
        to = ["-h", "127.0.0.1", "-p", port, "postgres"]
        run(
            "psql",
            "-c",
            "create table event (resident int, time timestamptz, sensor smallint,"
            " value smallint, primary key (resident, time, sensor, value))",
            *to,
        )
        report = run(
            "pgbench",
            "-n",
            "-M",
            "prepared",
            "-c",
            str(CLIENTS),
            "-T",
            str(SECONDS),
            "-f",
            "-",
            *to,
            input="insert into event values"
            " (:client_id, clock_timestamp(), 1, 1) on conflict do nothing",
        )
        return float(re.findall(r"tps = ([\d.]+)", report)[0])
    finally:
        run("pg_ctl", "-D", "db", "-m", "immediate", "stop")


def beside_postgres() -> None:
    peer = postgres_rate()
    for form in ("streams", "calls"):
        server = Server(owner)
        rate = subprocess.run(
            [
                BUILD / "tests/bench_service",
                form,
                server.grpc,
                server.token_file,
                str(CLIENTS),
                str(SECONDS),
            ],
            check=True,
            stdout=subprocess.PIPE,
        ).stdout
        show(
            f"Single synced writes, {CLIENTS} clients, {form}",
            [float(rate) / 1000, peer / 1000],
            "k events/s",
            True,
        )
        server.kill()


try:
    print(f"{'':<52} {'Hearth':>9} {'Peer':>9}")
    for part in sys.argv[2:] or ["victoria", "postgres"]:
        {"victoria": beside_victoria, "postgres": beside_postgres}[part]()
finally:
    owner.doCleanups()
