"""The commands in the guides work as pasted, and the example programs run."""
import contextlib
import http.server
import os
import re
import shutil
import signal
import subprocess
import threading
import unittest
from pathlib import Path

from harness import HEARTH, SOURCE, Server, ago, free_port, scratch_folder, wait_for
from mosquitto import Mosquitto

CPP_EXAMPLE = Path(HEARTH).resolve().parent / "clients/examples/hearth_example"


def commands(page, heading):
    """The shell blocks in one section of a page."""
    section = (SOURCE / "docs" / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"```sh\n(.*?)```", section, re.DOTALL)


class Terminal:
    """Runs blocks in one folder. Only addresses and paths are replaced."""

    def __init__(self, test, folder, replacements, **variables):
        self.test, self.folder, self.replacements = test, folder, replacements
        path = f"{Path(HEARTH).resolve().parent}:/usr/bin:{os.environ['PATH']}"
        self.variables = {"PATH": path, "HOME": str(folder), **variables}

    def start(self, block):
        """Returns the process, and a function that gives its output so far."""
        for old, new in self.replacements.items():
            block = block.replace(old, new)
        log_file = scratch_folder(self.test) / "log"
        with open(log_file, "w") as log:
            process = subprocess.Popen(["bash", "-ec", block], cwd=self.folder, env=self.variables,
                                       stdout=log, stderr=log, start_new_session=True)

        def stop():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        self.test.addCleanup(stop)
        return process, log_file.read_text

    def run(self, block):
        process, output = self.start(block)
        self.test.assertEqual(process.wait(60), 0, output())
        return output()

    def leave_running(self, block, until):
        process, output = self.start(block)
        wait_for(lambda: until in output() or process.poll() is not None)
        self.test.assertIn(until, output())
        return output


class HubsGuideTest(unittest.TestCase):
    def start_ntfy(self, messages):
        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                messages.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
                self.send_response_only(200)
                self.end_headers()
        ntfy = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=ntfy.serve_forever, args=[0.05], daemon=True).start()
        self.addCleanup(ntfy.server_close)
        self.addCleanup(ntfy.shutdown)
        return f"http://127.0.0.1:{ntfy.server_port}"

    def walk(self, hub, topic, payload, sensor):
        messages, broker = [], Mosquitto(self)
        grpc, web = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
        terminal = Terminal(self, scratch_folder(self), {
            "https://ntfy.example.org": self.start_ntfy(messages),
            "hearth serve": f"hearth serve --grpc-listen {grpc} --http-listen {web}"
                            " --metrics-listen 127.0.0.1:0",
            "bridge zigbee2mqtt": f"bridge {hub}", "mqtt://127.0.0.1": broker.url,
            '"Kitchen Motion" --room': f'"{sensor}" --room', "127.0.0.1:7421": web,
        }, HEARTH_SERVER=grpc)
        config, serve, add, bridge, rooms, alert = commands(
            "connecting.md", "From a hub to a first test alert")
        terminal.run(config)
        terminal.leave_running(serve, "Hearth is ready")
        terminal.run(add)
        said = terminal.leave_running(bridge, "Connected to the broker")
        broker.publish(topic, payload)
        wait_for(lambda: "Events are reaching the server" in said())
        self.assertRegex(terminal.run(rooms), f"{sensor} +Kitchen")
        terminal.run(alert)
        self.assertEqual(len(messages), 1)
        self.assertIn("test", messages[0].lower())
        return terminal

    def test_from_zigbee2mqtt_and_then_the_hook(self):
        terminal = self.walk("zigbee2mqtt", "zigbee2mqtt/Kitchen Motion", '{"occupancy":true}',
                             "Kitchen Motion")
        output = terminal.run(*commands("hubs.md", "Hubs that call a URL"))
        self.assertEqual(re.findall(r'"stored":(\d)', output), ["1", "2"])

    def test_from_home_assistant(self):
        self.walk("home-assistant", "homeassistant/binary_sensor/kitchen_motion/state", "on",
                  "binary_sensor.kitchen_motion")


class ApiGuideTest(unittest.TestCase):
    def setUp(self):
        self.server = Server(self)
        self.terminal = Terminal(self, self.server.folder, {
            "127.0.0.1:7420": self.server.grpc, "127.0.0.1:7421": self.server.http,
            "/usr/include": str(SOURCE / "proto"),
            "/usr/share/doc/hearth/examples": str(SOURCE / "clients/examples")})

    def check_calls(self, heading):
        calls, watch = commands("api.md", heading)
        output = self.terminal.run(calls)
        self.assertRegex(output, r'"stored": ?2')
        self.assertRegex(output, r'"sensor": ?"Kitchen Motion"')
        self.assertRegex(output, r'"date": ?"2024-05-06"')
        self.assertNotIn('"code"', output)
        self.terminal.leave_running(calls.splitlines()[0] + "\n" + watch, '"cursor"')

    def test_curl(self):
        self.check_calls("With curl")

    @unittest.skipUnless(shutil.which("grpcurl"), "grpcurl is not installed")
    def test_grpcurl(self):
        self.check_calls("With grpcurl")

    def check_example(self, block):
        """It stores an event, lists it, and then prints an alert that is raised while it waits."""
        output = self.terminal.leave_running(block, "Kitchen Motion")
        self.assertIn("stored 1", output())
        self.server.run("residents", "add", "flat-12", "--timezone", "UTC")
        self.server.call("IngestEvents", {"resident": "flat-12", "events": [
            {"sensor": "Hall Motion", "time": ago(minutes=minutes), "batteryPercent": 3}
            for minutes in [600, 300, 1]]})
        wait_for(lambda: re.search("alert flat-12: .*battery", output()))

    def test_python_example(self):
        self.check_example(commands("api.md", "From a program")[0])

    def test_cpp_example(self):
        self.check_example(f"{CPP_EXAMPLE} 127.0.0.1:7420 data/admin.token")


if __name__ == "__main__":
    unittest.main()
