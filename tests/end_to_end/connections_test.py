"""What callers meet below the API: dropped connections, headers, and a killed command's files."""
import gzip
import http.client
import os
import socket
import subprocess
import threading
import time
import unittest
import urllib.error
import urllib.request

import grpc

from bridge_test import Bridge
from harness import HEARTH, LOCAL, SOURCE, Server, field, scratch_folder, wait_for
from mosquitto import Mosquitto
from receivers import new_resident, open_door


class Router:
    """Passes connections on to a server, and can forget them without telling either end."""

    def __init__(self, test, server):
        self.test, self.target = test, ("127.0.0.1", int(server.grpc.split(":")[1]))
        self.listener = socket.create_server(("127.0.0.1", 0))
        test.addCleanup(self.listener.close)
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.connections, self.forgotten, self.closed_by_server = 0, 0, 0
        threading.Thread(target=self.accept, daemon=True).start()

    def forget(self):
        self.forgotten = self.connections

    def accept(self):
        while True:
            client = self.listener.accept()[0]
            server = socket.create_connection(self.target)
            self.connections += 1
            for ends in [(client, server, False), (server, client, True)]:
                self.test.addCleanup(ends[0].close)
                threading.Thread(target=self.relay, args=(self.connections, *ends),
                                 daemon=True).start()

    def relay(self, number, source, sink, is_server):
        try:
            while data := source.recv(65536):
                if number > self.forgotten:
                    sink.sendall(data)
        except OSError:
            pass
        self.closed_by_server += is_server


class Connections(unittest.TestCase):
    def watch(self, server, router):
        output = scratch_folder(self) / "output"
        with open(output, "w") as file:
            process = subprocess.Popen(
                [HEARTH, "alerts", "watch", "--server", router.address, "--token-file",
                 server.token_file], stdout=file, stderr=file)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return output

    @unittest.skipUnless("HEARTH_LONG_TESTS" in os.environ, "it takes two minutes")
    def test_both_ends_notice_a_dropped_connection_and_keep_a_sound_one(self):
        server, broker = Server(self), Mosquitto(self)
        server.run("residents", "add", "home", "--timezone", "UTC")
        to_watch, to_bridge, sound = (Router(self, server) for _ in range(3))
        dropped, kept = self.watch(server, to_watch), self.watch(server, sound)
        bridge = Bridge(self, scratch_folder(self), "--broker", broker.url, "--server",
                        to_bridge.address, "--token-file", server.token_file)
        bridge.await_log("Connected to the broker")

        def has(sensor):
            return sensor in str(server.call("ListEvents", {"resident": "home"}))

        def raise_alert(resident):
            server.call("CreateResident", new_resident(resident))
            server.call("IngestEvents", {"resident": resident, "events": open_door()})

        broker.move("hall")
        wait_for(lambda: has("hall"))
        raise_alert("first")
        wait_for(lambda: "first" in dropped.read_text())

        to_watch.forget()
        to_bridge.forget()
        start = time.monotonic()
        broker.move("lounge")
        raise_alert("second")
        wait_for(lambda: has("lounge") and "second" in dropped.read_text()
                 and to_watch.closed_by_server, seconds=75, pause=0.5)
        self.assertIn("The connection is lost", dropped.read_text())

        time.sleep(start + 125 - time.monotonic())  # Enough pings to be cut off for, if too many.
        self.assertIn("second", kept.read_text())
        self.assertEqual((sound.connections, sound.closed_by_server), (1, 0))

    def test_grpc_lists_every_service_and_knows_no_other_method(self):
        server = Server(self)
        signed = [("authorization", f"Bearer {server.token}")]
        with grpc.insecure_channel(server.grpc, [("grpc.enable_http_proxy", 0)]) as channel:
            ask = channel.stream_stream(
                "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo")
            listed = next(ask(iter([field(7, b"")]), metadata=signed, timeout=30))
            with self.assertRaisesRegex(grpc.RpcError, "UNIMPLEMENTED"):
                channel.unary_unary("/hearth.v1.EventService/Other")(b"", 30, signed)
        services = [line.split()[1] for file in SOURCE.glob("proto/hearth/v1/*.proto")
                    for line in file.read_bytes().splitlines() if line.startswith(b"service ")]
        self.assertIn(b"EventService", services)
        for service in services:
            self.assertIn(b"hearth.v1." + service, listed)

    def test_a_401_asks_for_a_token_and_for_no_sign_in_box(self):
        server = Server(self)
        for path in ("/api/v1/GetCaller", "/api/v1/WatchAlerts", "/hooks/events"):
            with self.assertRaises(urllib.error.HTTPError) as caught:
                LOCAL.open(f"http://{server.http}{path}", b"{}", timeout=30)
            with caught.exception as error:
                self.assertEqual(error.code, 401)
                self.assertEqual(error.headers.get_all("WWW-Authenticate"),
                                 ['Bearer realm="Hearth"'])

    def test_nothing_is_compressed_on_demand(self):
        server = Server(self)
        headers = {"Authorization": f"Bearer {server.token}", "Accept-Encoding": "br, gzip"}
        for path, body, word in [("/api/v1/GetCaller", b"{}", b"ADMIN"), ("/", None, b"<html")]:
            request = urllib.request.Request(f"http://{server.http}{path}", body, headers)
            with LOCAL.open(request, timeout=30) as response:
                is_prepared = path == "/" and response.headers["Content-Encoding"] == "gzip"
                self.assertIn(word, (gzip.decompress if is_prepared else bytes)(response.read()))

    def test_a_range_never_cuts_an_answer(self):
        server = Server(self)

        def get(path, **headers):
            connection = http.client.HTTPConnection(server.http, timeout=30)
            self.addCleanup(connection.close)
            connection.request("GET", path, headers={"Accept-Encoding": coding, **headers})
            response = connection.getresponse()
            return response.status, response.headers["Content-Range"], response.read()

        for coding in ("identity", "br, gzip"):
            for path in ("/", "/api/v1/Nothing"):
                for span in ("0-9", "5-99999999", "99999999-", "-0"):
                    self.assertEqual(get(path, Range=f"bytes={span}"), get(path))
                self.assertEqual(get(path, Range="bytes=0-1,99999999-"), (416, None, b""))

    def test_a_killed_command_leaves_no_store_behind(self):
        folder = scratch_folder(self)
        process = subprocess.Popen(
            [HEARTH, "demo", "--grpc-listen=127.0.0.1:0", "--http-listen=127.0.0.1:0",
             "--metrics-listen=127.0.0.1:0"], env={**os.environ, "TMPDIR": str(folder)},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)
        try:
            wait_for(lambda: any(folder.glob("*/store/CURRENT")))
        finally:
            os.killpg(process.pid, 9)
            process.wait()
        wait_for(lambda: not any(folder.iterdir()))


if __name__ == "__main__":
    unittest.main()
