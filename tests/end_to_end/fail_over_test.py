"""Clients and the proxy find the active Hearth. tests/cluster has the long check."""
import json
import os
import re
import signal
import subprocess
import threading
import unittest
import urllib.parse
from concurrent.futures import ThreadPoolExecutor

from harness import use_debian_python

use_debian_python()
import grpc  # noqa: E402

from guides_test import CPP_EXAMPLE  # noqa: E402
from harness import HEARTH, SOURCE, hearth, scratch_folder, wait_for  # noqa: E402
from mosquitto import Mosquitto  # noqa: E402
from postgres import Postgres  # noqa: E402
from pretend_twilio import PUBLIC_URL, Twilio  # noqa: E402
from proxied import LOST, Caller, Trial, loopback_plan  # noqa: E402

FROM_OWN_PAGE = {"X-Hearth-Request": "1"}


class TakeoverTest(unittest.TestCase):
    """Two Hearths with TLS, on one PostgreSQL, behind the shipped proxy."""

    def setUp(self):
        self.database = self.enterContext(Postgres()).new_database()
        self.twilio, self.broker = Twilio(self), Mosquitto(self)
        self.trial = trial = self.enterContext(Trial(loopback_plan(), HEARTH, self.twilio.config()))
        self.first, self.second = trial.plan.hearths[:2]
        trial.start_hearth(self.first, "--database", self.database)
        trial.start_proxy()
        trial.await_service()
        self.stand_by(self.second)
        self.call("SetTeam", {"team": {"name": "north", "timezone": "UTC"}})
        self.call("CreateResident", {"resident": {"id": "home", "team": "north",
                                                  "timezone": "UTC"}})
        self.call("SetStaffMember", {"member": {"name": "carer", "teams": ["north"],
                                                "mobile": "+447700900101"}})
        self.call("SetTeam", {"team": {"name": "north", "shifts": [
            {"staff": "carer", "start": "00:00", "end": "00:00"}]}})

    def stand_by(self, node):
        if ("hearth", node) not in self.trial.processes:
            self.trial.start_hearth(node, "--database", self.database)
        self.trial.wait_for("a standby",
                            lambda: self.trial.metrics(node)["hearth_node_standing_by"])

    def caller(self, headers=None, **options):
        caller = Caller(self.trial, **options)
        self.addCleanup(caller.connection.close)
        caller.headers = headers or caller.headers
        return caller

    def call(self, method, request=None, headers=None):
        return self.caller(headers).call(method, request)

    def post(self, path, body, headers=None, **options):
        caller = self.caller(headers, **options)
        caller.connection.request("POST", path, body, caller.headers)
        return caller.connection.getresponse()

    def leave_running(self, name, *command, **variables):
        """Returns a function that gives its output so far."""
        self.trial.run(name, self.first, list(map(str, command)),
                       {**self.trial.client_variables, **variables})
        return self.trial.log_file(name, self.first).read_text

    def start_watchers(self):
        arguments = [self.trial.client_variables["HEARTH_SERVER"], self.trial.token_file]
        modules = scratch_folder(self)
        subprocess.run(["protoc", "-I.", f"--python_out={modules}", f"--grpc_python_out={modules}",
                        "--plugin=protoc-gen-grpc_python=/usr/bin/grpc_python_plugin",
                        *(f"hearth/v1/{name}" for name in os.listdir(SOURCE / "proto/hearth/v1"))],
                       cwd=SOURCE / "proto", check=True)
        return [self.leave_running("watch", HEARTH, "alerts", "watch", "--cursor", 0),
                self.leave_running("cpp", CPP_EXAMPLE, *arguments),
                self.leave_running("python", "python3", SOURCE / "clients/examples/example.py",
                                   *arguments, PYTHONPATH=str(modules))]

    def press(self, pendant):
        response = self.post(f"/hooks/events?resident=home&sensor=Pendant+{pendant}", "")
        self.assertEqual(response.status, 200, response.read())

    def await_watchers(self, watchers, pendant):
        self.trial.wait_for(f"pendant {pendant}", lambda: all(
            f"Pendant {pendant}" in output() for output in watchers), 30)

    def await_bridge(self, sensor):
        wait_for(lambda: sensor in str(self.call("ListEvents", {"resident": "home"})))

    def test_a_frozen_node_and_an_upgrade_leave_no_gap(self):
        trial, twilio = self.trial, self.twilio
        token = json.dumps({"token": trial.token_file.read_text().strip()})
        cookie = self.post("/session", token, FROM_OWN_PAGE).headers["Set-Cookie"]
        self.assertIn("; Secure", cookie)
        browser = {**FROM_OWN_PAGE, "Cookie": cookie.split(";")[0]}
        watchers = self.start_watchers()
        bridge = self.leave_running("bridge", HEARTH, "bridge", "zigbee2mqtt", "--resident", "home",
                                    "--broker", self.broker.url, "--state-dir", "bridge")
        wait_for(lambda: "Connected to the broker" in bridge())
        self.broker.move("hall")
        self.await_bridge("hall")
        self.press("one")
        self.await_watchers(watchers, "one")
        wait_for(lambda: twilio.calls)
        live = self.post("/api/v1/WatchAlerts", "{}", browser)
        cursor = json.loads(live.readline())["cursor"]

        frozen = trial.processes["hearth", self.first]
        frozen.send_signal(signal.SIGSTOP)
        os.waitpid(frozen.pid, os.WUNTRACED)
        self.broker.move("lounge")
        # The hook waits in the proxy, and the command by itself.
        with ThreadPoolExecutor() as pool:
            pressed = pool.submit(self.press, "two")
            hearth("alerts", "note", 1, "On my way", env=trial.client_variables)
            pressed.result()
        with self.assertRaises(LOST) as ended:
            live.read()
        self.assertNotIsInstance(ended.exception, TimeoutError)
        self.assertEqual(wait_for(lambda: trial.active(but=self.first)), self.second)
        live = self.post("/api/v1/WatchAlerts", json.dumps({"cursor": cursor}), browser)
        self.assertEqual({json.loads(live.readline())["alert"]["id"] for _ in range(2)}, {"1", "2"})
        self.await_watchers(watchers, "two")
        self.await_bridge("lounge")

        # The call that the first node placed is answered to the second.
        url, form = twilio.key_url(twilio.calls[0]), twilio.with_usual_fields({"Digits": "1"})
        reply = self.post(url.removeprefix(PUBLIC_URL), urllib.parse.urlencode(form),
                          {"X-Twilio-Signature": twilio.sign(url, form)})
        self.assertIn(b"This is yours now", reply.read())

        frozen.send_signal(signal.SIGCONT)
        self.stand_by(self.first)
        upgraded = trial.processes.pop(("hearth", self.second))
        upgraded.terminate()
        self.assertEqual(upgraded.wait(30), 0)
        self.press("three")
        self.stand_by(self.second)
        self.assertEqual(wait_for(trial.active), self.first)
        self.await_watchers(watchers, "three")

        history = self.call("GetAlert", {"alert": "1"}, browser)["history"]
        self.assertEqual([entry["kind"].removeprefix("ALERT_ENTRY_KIND_") for entry in history],
                         ["RAISED", "NOTE", "ACKNOWLEDGED"])
        # Each went on from its cursor, and not from the start.
        for output in watchers:
            self.assertEqual(output().count("Pendant two"), 1, output())
        self.assertEqual(len(re.findall("alert 1 .* raised", watchers[0]())), 1)
        self.check_limit_on_sign_ins(token)

    def check_limit_on_sign_ins(self, token):
        guesser = self.trial.plan.hearths[2]
        statuses = [self.post("/session", "?", {**FROM_OWN_PAGE, "X-Forwarded-For": f"10.0.0.{n}"},
                              source=guesser).status for n in range(61)]
        self.assertEqual(statuses, [400] * 60 + [429])
        self.assertEqual(self.post("/session", token, FROM_OWN_PAGE).status, 200)


class PretendNode(grpc.GenericRpcHandler):
    """With a successor, it hangs on the first call that it gets, and is replaced."""

    def __init__(self, test, successor=None):
        self.calls, self.successor, self.is_active = [], successor, successor is not None
        self.ended = threading.Event()
        self.server = grpc.server(ThreadPoolExecutor(16), [self])
        self.address = f"127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"
        self.server.start()
        test.addCleanup(self.server.stop, 0)
        test.addCleanup(self.ended.set)

    def service(self, details):
        return grpc.unary_unary_rpc_method_handler(
            lambda request, context: self.answer(details.method.rpartition("/")[2]))

    def answer(self, method):
        if method != "Check":
            self.calls.append(method)
        if self.successor and self.calls:
            self.successor.is_active = True
            self.ended.wait()
        return bytes([8, 1 if self.is_active else 2]) if method == "Check" else b""


class AddressesTest(unittest.TestCase):
    def run_command(self, addresses, *arguments):
        token = scratch_folder(self) / "token"
        token.write_text("simulated")
        return hearth(*arguments, "--json", "--server", addresses, "--token-file", token,
                      check=False)

    def run_through_takeover(self, *arguments):
        second = PretendNode(self)
        first = PretendNode(self, second)
        done = self.run_command(f"{second.address}, {first.address}", *arguments)
        return done, first.calls, second.calls

    def test_a_read_is_made_again(self):
        done, *calls = self.run_through_takeover("alerts", "list")
        self.assertEqual((done.returncode, calls), (0, [["ListAlerts"], ["ListAlerts"]]))

    def test_an_action_is_not(self):
        done, *calls = self.run_through_takeover("alerts", "note", 1, "Rang her")
        self.assertEqual((done.returncode, calls), (1, [["WorkAlert"], []]))
        self.assertIn("another has taken over; this may have been done", done.stderr)

    def test_a_faulty_list_is_refused(self):
        node = PretendNode(self).address
        for addresses, words in [(f"{node},", "is empty"), (f"https://{node},{node}", "every")]:
            self.assertIn(words, self.run_command(addresses, "triage").stderr)


if __name__ == "__main__":
    unittest.main()
