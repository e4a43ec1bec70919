"""The limits of docs/operations.md, met and passed, under a cap on memory and CPU time.

HEARTH_LONG_TESTS adds the largest uploads.
"""
import gzip
import json
import os
import re
import resource
import socket
import threading
import unittest
from pathlib import Path

import grpc

from harness import ApiError, Server, ago, field

LONG = "HEARTH_LONG_TESTS" in os.environ
SANITIZED = "ASAN_OPTIONS" in os.environ  # Its memory and speed are not the product's.
# Well above what the tests take, so that only work that grows out of hand meets them.
MOST_MEGABYTES, MOST_CPU_SECONDS = 500, 60
THREAD_MEGABYTES = 8  # Reserved, and hardly touched.
MIDNIGHT = 19_700 * 86_400_000
FULL = 31 << 20
INTERVENTION = b"\x10\x08"  # A life event's kind.


class Capped(unittest.TestCase):
    def setUp(self):
        self.server = Server(self)
        self.call = self.server.call
        self.call("CreateResident", {"resident": {"id": "a", "timezone": "UTC"}})
        self.channel = grpc.insecure_channel(self.server.grpc, [("grpc.enable_http_proxy", 0)])
        self.addCleanup(self.channel.close)
        self.reserved = self.megabytes("VmData")
        self.cap()

    def megabytes(self, name):
        status = Path(f"/proc/{self.server.process.pid}/status").read_text()
        return int(re.search(rf"{name}:\s*(\d+)", status)[1]) >> 10

    def cap(self, memory=MOST_MEGABYTES, seconds=MOST_CPU_SECONDS, threads=40):
        self.most = memory
        # The allocator reserves up to twice what is touched, by how its threads happen to meet.
        reserved = self.reserved + 3 * memory + threads * THREAD_MEGABYTES
        for kind, most in [(resource.RLIMIT_DATA, reserved << 20), (resource.RLIMIT_CPU, seconds)]:
            if not SANITIZED:
                resource.prlimit(self.server.process.pid, kind, (most, resource.RLIM_INFINITY))

    def tearDown(self):
        self.assertEqual(self.call("GetResident", {"resident": "a"})["id"], "a")
        if not SANITIZED:
            self.assertLess(self.megabytes("VmHWM"), self.most)

    def refused(self, cause, *call, **options):
        self.assertRaisesRegex(ApiError, f"^4.*{cause}", self.call, *call, **options)

    def token(self, role, name=None):
        scope = {"resident": "a"} if role == "DEVICE" else {"allTeams": True}
        token = {"name": name or role, "role": f"ROLE_{role}", **scope}
        return self.call("CreateToken", {"token": token})["secret"]

    def grpc_call(self, method, body, token=None, kind="unary_unary"):
        return getattr(self.channel, kind)(f"/hearth.v1.{method}")(
            body, metadata=[("authorization", f"Bearer {token or self.server.token}")],
            timeout=300)

    def connect(self):
        host, port = self.server.http.split(":")
        connection = socket.create_connection((host, int(port)), timeout=30)
        self.addCleanup(connection.close)
        return connection


class Requests(Capped):
    def test_bytes(self):
        with self.assertRaises(grpc.RpcError) as caught:
            self.grpc_call("EventService/IngestEvents", bytes(33 << 20))
        self.assertEqual(caught.exception.code(), grpc.StatusCode.RESOURCE_EXHAUSTED)
        for path, megabytes, token, answer in [
            ("/api/v1/IngestEvents", 33, self.server.token, b" 400 "),
            ("/upload", 257, self.server.token, b" 400 "),
            ("/api/v1/IngestEvents", 10 ** 6, "wrong", b" 401 "),
        ]:
            connection = self.connect()
            connection.sendall(f"POST {path} HTTP/1.1\r\nAuthorization: Bearer {token}\r\n"
                               f"Content-Length: {megabytes << 20}\r\n\r\n".encode())
            self.assertIn(answer, connection.recv(100))

    def test_values(self):
        for method, body in [
            ("EventService/IngestEvents", field(2, b"") * (FULL // 2)),
            ("EventService/IngestEvents", field(4, b"") * (FULL // 2)),
            ("EventService/IngestEvents", field(4, field(3, bytes(FULL)))),
            ("ResidentService/CreateResident", field(1, field(4, b"") * (FULL // 2))),
            ("ResidentService/GetResident", field(15, b"") * (FULL // 2)),
        ]:
            with self.assertRaisesRegex(grpc.RpcError, "over 1000000 values"):
                self.grpc_call(method, body)
        self.assertRaisesRegex(ApiError, "over 1000000 values", self.server.open,
                               "/api/v1/IngestEvents", b'{"events":[' + b"{}," * (FULL // 3))

    def test_nesting(self):
        for body in (b'{"events":' + b"[" * FULL, b'{"events":' * (FULL // 10)):
            self.assertRaisesRegex(ApiError, "^400", self.server.open, "/api/v1/IngestEvents", body)
        self.assertRaisesRegex(ApiError, "^400", self.server.open, "/hooks/events", b"[" * 10 ** 6)

    @unittest.skipUnless(LONG, "it takes a minute")
    def test_uploads(self):
        self.cap(memory=1000, seconds=120)
        head, row = b"time,sensor\n", b"2024-01-01 08:00:00,Kitchen Motion Sensor By The Window\n"
        path = "/upload?name=a.csv&timezone=UTC"
        self.server.open(path, head + row * ((255 << 20) // len(row))).close()
        packed = gzip.compress(head) + gzip.compress(row * 200_000) * 100
        self.assertRaisesRegex(ApiError, "^400.*1 GB|^400.*1024 MB", self.server.open, path, packed)


class Events(Capped):
    def packed(self, count, first=0, sensor="Hall"):
        return {"resident": "a", "history": True, "packed": [{
            "sensors": [sensor], "sensorIndexes": [0] * count,
            "steps": [MIDNIGHT + first] + [1] * (count - 1)}]}

    def test_a_batch_with_the_longest_names(self):
        home = "h" * 128
        self.call("CreateResident", {"resident": {"id": home, "timezone": "UTC"}})
        events = [{"resident": home, "sensor": "s" * 200, "time": ago(seconds=i),
                   "value": "EVENT_VALUE_INACTIVE", "batteryPercent": 50} for i in range(50_001)]
        self.refused("the limit is 50000", "IngestEvents", {"events": events})
        self.assertEqual(self.call("IngestEvents", {"events": events[1:]})["stored"], 50_000)

    def test_a_day(self):
        self.cap(memory=800)
        for sensor in range(10):
            for first in range(0, 200_000, 50_000):
                self.call("IngestEvents", self.packed(50_000, first, f"Hall {sensor}"))
            if sensor == 0:
                self.refused("sensor would have over 200000", "IngestEvents",
                             self.packed(1, 200_000, "Hall 0"))
        self.refused("home would have over 2000000", "IngestEvents", self.packed(1))
        days = self.call("ListDaySummaries", {"resident": "a"})["days"]
        self.assertEqual(sum(day["activations"] for day in days), 2_000_000)

    def test_times(self):
        def at(time):
            return {"resident": "a", "history": True, "events": [{"sensor": "Hall", "time": time}]}

        for time in ("1989-12-31T23:59:59Z", ago(minutes=-11)):
            self.refused("from 1990 to 10 minutes", "IngestEvents", at(time))
        for time in ("1990-01-01T00:00:00Z", ago(minutes=-9), ago(minutes=1)):
            self.assertEqual(self.call("IngestEvents", at(time))["stored"], 1)
        for view in ("ListDailyMeasures", "GetActivityMap"):
            self.assertTrue(self.call(view, {"resident": "a", "days": 3660}))
            self.refused("3660", view, {"resident": "a", "days": 3661})

    def test_sensors(self):
        events = [{"sensor": f"Room {i} Motion", "time": ago(minutes=i)} for i in range(1001)]
        self.refused("at most 1000 sensors", "IngestEvents", {"resident": "a", "events": events})
        self.call("IngestEvents", {"resident": "a", "events": events[1:]})
        self.refused("at most 1000", "IngestEvents", {"resident": "a", "events": events[:1]})
        self.assertEqual(len(self.call("ListSensorHealth", {"resident": "a"})["sensors"]), 1000)


class Records(Capped):
    def test_names(self):
        for key, most in [("id", 128), ("displayName", 200), ("team", 200)]:
            def named(size):
                return {"resident": {"id": key, "timezone": "UTC", key: "x" * size}}

            for size in (most + 1, FULL):
                self.refused(f"the limit is {most}", "CreateResident", named(size))
            self.assertEqual(len(self.call("CreateResident", named(most))[key]), most)

    def test_one_sensor_given_again_and_again(self):
        def home(count):
            return {"resident": {"id": "b", "timezone": "UTC",
                                 "sensors": [{"name": "Hall"}] * count}}

        self.refused("at most 1000 sensors", "CreateResident", home(1001))
        self.assertEqual(len(self.call("CreateResident", home(1000))["sensors"]), 1)

    def test_notes_life_events_and_consents(self):
        def visit(size):
            return {"kind": "LIFE_EVENT_KIND_INTERVENTION", "startTime": ago(days=1),
                    "note": "x" * size}

        consent = {"resident": "a", "consent": {"state": "CONSENT_STATE_GIVEN"}}
        for _ in range(200):
            self.call("RecordConsent", consent)
        self.refused("at most 200", "RecordConsent", consent)
        self.refused("limit is 2000", "SetLifeEvent", {"resident": "a", "lifeEvent": visit(2001)})
        longest = {"resident": "a", "lifeEvent": visit(2000)}
        for _ in range(1000):  # Over gRPC, since each answer holds them all.
            self.grpc_call("ResidentService/SetLifeEvent",
                           field(1, b"a") + field(2, INTERVENTION + field(6, b"x" * 2000)))
        self.refused("at most 1000", "SetLifeEvent", longest)


class Callers(Capped):
    def open_streams(self, token, count):
        finished = threading.Event()
        self.addCleanup(finished.set)

        def one_batch_and_silence():
            yield b""
            finished.wait()

        return [self.grpc_call("EventService/StreamEvents", one_batch_and_silence(), token,
                               "stream_stream") for _ in range(count)]

    def test_rate(self):
        for role, rate in [("DEVICE", 200), ("COORDINATOR", 500)]:
            replies = self.grpc_call("EventService/StreamEvents", iter([b""] * 100 * rate),
                                     self.token(role), "stream_stream")
            answered = 0
            with self.assertRaisesRegex(grpc.RpcError, f"{rate} requests a second"):
                for _ in replies:
                    answered += 1
            self.assertGreaterEqual(answered, 10 * rate - 1)

    def test_open_streams(self):
        for token, most in [(self.token("DEVICE"), 8), (self.token("COORDINATOR"), 64)]:
            streams = self.open_streams(token, most)
            for stream in streams:
                next(stream)
            self.assertIn(f"{most} calls and streams", self.open_streams(token, 1)[0].details())
        self.assertIn("UTC", self.server.run("residents", "list").stdout)

    def test_open_streams_in_all(self):
        self.cap(memory=1000, threads=4200)
        tokens = [self.token("VIEWER", f"viewer {i}") for i in range(65)]
        watches = []
        for token in tokens[1:]:
            watches += [self.grpc_call("AlertService/WatchAlerts", b"", token, "unary_stream")
                        for _ in range(64)]
            for watch in watches[-64:]:
                next(watch)
        self.refused("the server has 4096", "GetCaller", token=tokens[0])

    def test_stalled_connections_hold_up_nobody(self):
        self.cap(threads=1000)
        for _ in range(900):
            self.connect().sendall(b"POST /api/v1/ListCaseload HTTP/1.1\r\n")
        self.assertEqual(len(self.call("ListCaseload")["cases"]), 1)
        self.assertEqual(len(json.loads(self.server.run("triage", "--json").stdout)["cases"]), 1)


if __name__ == "__main__":
    unittest.main()
