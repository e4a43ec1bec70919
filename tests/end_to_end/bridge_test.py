"""`hearth bridge` between a real Mosquitto and a real server."""
import json
import shutil
import subprocess
import unittest

from harness import HEARTH, Server, hearth, scratch_folder, wait_for
from mosquitto import Mosquitto, make_certificate


class Bridge:
    def __init__(self, test, folder, *options):
        self.log_file = folder / "bridge.log"
        with open(self.log_file, "w") as log:
            self.process = subprocess.Popen(
                [HEARTH, "bridge", "zigbee2mqtt", "--resident", "home",
                 "--state-dir", folder / "state", *options], stderr=log)
        test.addCleanup(self.kill)

    def await_log(self, text, times=1):
        try:
            wait_for(lambda: self.log_file.read_text().count(text) >= times)
        except AssertionError:
            raise AssertionError(f"no {text!r} in {self.log_file.read_text()!r}") from None

    def kill(self):
        self.process.kill()
        self.process.wait()


class BridgeTest(unittest.TestCase):
    def setUp(self):
        self.folder = scratch_folder(self)
        self.server = Server(self)
        self.server.run("residents", "add", "home", "--timezone", "UTC")
        self.token = self.folder / "token"
        self.server.run("tokens", "add", "hub", "--role", "device", "--resident", "home",
                        "--output", self.token)

    def bridge(self, url, *options):
        return Bridge(self, self.folder, "--broker", url, "--server", self.server.grpc,
                      "--token-file", self.token, *options)

    def movements(self):
        events = self.server.call("ListEvents", {"resident": "home", "pageSize": 10000})["events"]
        return [event["sensor"] for event in events if event["value"] == "EVENT_VALUE_ACTIVE"]

    def held(self):
        return b"".join(file.read_bytes() for file in self.folder.glob("state/held/*.pb"))

    def secure_broker(self, *settings):
        """Speaks only TLS, as localhost, and wants a password."""
        self.certificate, self.key = make_certificate(self.folder, "broker")
        subprocess.run(["mosquitto_passwd", "-c", "-b", self.folder / "users", "ann", "pass word"],
                       check=True)
        self.password = self.folder / "password"
        self.password.write_text("pass word\r\n")
        return Mosquitto(self, f"certfile {self.certificate}", f"keyfile {self.key}",
                         "allow_anonymous false", f"password_file {self.folder / 'users'}",
                         *settings)

    def test_tls_with_a_password_and_a_client_certificate(self):
        certificate, key = make_certificate(self.folder, "client")
        broker = self.secure_broker(f"cafile {certificate}", "require_certificate true")
        bridge = self.bridge(
            f"mqtts://localhost:{broker.port}", "--broker-ca", self.certificate, "--broker-cert",
            certificate, "--broker-key", key, "--username", "ann", "--password-file", self.password)
        for connection, sensor in enumerate(["hall", "lounge"], 1):
            bridge.await_log("Connected to the broker", connection)
            broker.move(sensor)
            wait_for(lambda: sensor in self.movements())
            broker.restart()
        self.assertEqual(self.movements(), ["hall", "lounge"])

    def test_says_why_the_broker_is_not_trusted_or_refuses(self):
        broker = self.secure_broker()
        trust = ["--broker-ca", self.certificate]
        for host, options, cause in [
                ("localhost", [], "certificate verify failed"),
                ("127.0.0.1", trust, "host name verification failed"),
                ("localhost", [*trust, "--username", "bob"], "not authorised")]:
            with self.subTest(cause):
                options = options if "bob" in options else [*options, "--username", "ann"]
                bridge = self.bridge(f"mqtts://{host}:{broker.port}", *options,
                                     "--password-file", self.password)
                try:
                    bridge.await_log(cause)
                finally:
                    bridge.kill()
                self.assertNotIn("Connected", bridge.log_file.read_text())

    def test_holds_events_while_the_server_is_away_and_across_a_kill(self):
        broker = Mosquitto(self)
        broker.stop()
        self.server.kill()
        bridge = self.bridge(broker.url)
        bridge.await_log("No connection to the broker")
        broker.start()
        bridge.await_log("Connected to the broker")
        broker.move("hall")
        wait_for(lambda: b"hall" in self.held())
        bridge.kill()

        bridge = self.bridge(broker.url)
        bridge.await_log("Connected to the broker")
        broker.move("lounge")
        bridge.await_log("Events are not reaching the server")
        wait_for(lambda: b"lounge" in self.held())
        self.server.start()
        wait_for(lambda: not any(self.folder.glob("state/held/*.pb")))
        self.assertEqual(self.movements(), ["hall", "lounge"])
        self.assertEqual((self.folder / "state").stat().st_mode & 0o077, 0)

    def test_picks_up_a_replaced_token(self):
        broker = Mosquitto(self)
        self.server.run("tokens", "revoke", "hub")
        bridge = self.bridge(broker.url)
        bridge.await_log("Connected to the broker")
        broker.move("hall")
        bridge.await_log("Events are not reaching the server")
        shutil.copy(self.server.token_file, self.token)
        wait_for(lambda: self.movements() == ["hall"])

    def test_loses_nothing_of_a_burst(self):
        broker = Mosquitto(self)
        self.bridge(broker.url).await_log("Connected to the broker")
        sensors = [f"room{number}" for number in range(10)]
        for sensor in sensors:
            broker.publish(f"zigbee2mqtt/{sensor}",
                           *(json.dumps({"occupancy": i % 2 == 0}) for i in range(400)))
        wait_for(lambda: sorted(self.movements()) == sorted(sensors * 200))

    def test_says_what_it_cannot_read_and_does_not_claim_to_follow_it(self):
        broker = Mosquitto(self)
        bridge = self.bridge(broker.url)
        bridge.await_log("Connected to the broker")
        broker.publish("zigbee2mqtt/lounge/occupancy", "true")
        bridge.await_log("advanced.output")
        broker.publish("zigbee2mqtt/study", '{"occupancy": "maybe"}')
        bridge.await_log('Cannot read occupancy of study: "maybe"')
        broker.move("hall")
        bridge.await_log("Following hall")
        self.assertEqual(bridge.log_file.read_text().count("Following"), 1)

    def test_bad_options_are_refused_at_once(self):
        for options, cause in [
                (["--broker", "mqtt://ann:secret@localhost"], "with no name or password"),
                (["--broker", "mqtt://localhost:99999"], "mqtt://HOST[:PORT]"),
                (["--broker-ca", self.token], "mqtts://"),
                (["--password-file", self.token], "needs a username"),
                (["--username", "ann", "--password-file", "missing"], "cannot read missing"),
                (["--topic", "zigbee2mqtt/#"], "base topic")]:
            with self.subTest(cause):
                if "--broker" not in options:
                    options = [*options, "--broker", Mosquitto(self).url]
                done = hearth("bridge", "zigbee2mqtt", "--resident", "home", "--state-dir",
                              self.folder / "state", *self.server.flags, *options, check=False)
                self.assertEqual(done.returncode, 1)
                self.assertIn(cause, done.stderr)
                self.assertNotIn("secret", done.stderr)


if __name__ == "__main__":
    unittest.main()
