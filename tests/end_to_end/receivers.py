"""Destinations on loopback. Each keeps its port, and can be down at first."""
import asyncio
import base64
import email
import email.policy
import hmac
import json
import logging
import ssl
import subprocess
import threading
import time
import urllib.error
import urllib.request
import warnings
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, AuthResult

from harness import LOCAL, ago, free_port, scratch_folder, wait_for

logging.getLogger("mail.log").disabled = True


def make_certificate(folder):
    """Writes tls.pem and tls.key, for 127.0.0.1."""
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-days", "2",
                    "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1",
                    "-keyout", "tls.key", "-out", "tls.pem"],
                   cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "tls.pem", folder / "tls.key")
    return context


class MailServer:
    PASSWORD = "correct horse"

    def __init__(self, test):
        self.test, self.port, self.mail = test, free_port(), []
        self.unknown, self.greets_after, self.answers_after = [], 0, 0
        self.was_encrypted = None

    def start(self, starttls=None, tls=None):
        warnings.filterwarnings("ignore", module="aiosmtpd")
        receiver = self

        class SlowToGreet(SMTP):
            async def push(self, status):
                if status[:8] == "220 test":
                    await asyncio.sleep(receiver.greets_after)
                await super().push(status)

        controller = Controller(
            self, hostname="127.0.0.1", port=self.port, server_hostname="test", ready_timeout=30,
            tls_context=starttls, ssl_context=tls, auth_require_tls=False,
            authenticator=self.check_password)
        controller.factory = lambda: SlowToGreet(self, **controller.SMTP_kwargs)
        controller.start()
        self.test.addCleanup(controller.stop)

    def check_password(self, server, session, envelope, mechanism, given):
        return AuthResult(success=given.password.decode() == self.PASSWORD, handled=False)

    async def handle_DATA(self, server, session, envelope):
        if not session.authenticated:
            return "530 Sign in first"
        if envelope.rcpt_tos[0] in self.unknown:
            return "550 5.1.1 No such user"
        self.was_encrypted = session.ssl is not None
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.mail.append((envelope.rcpt_tos, message))
        await asyncio.sleep(self.answers_after)
        return "250 OK"

    def to(self, name):
        return [message for to, message in self.mail if to == [f"{name}@example.org"]]


class HttpReceiver:
    """Records each POST, then gives the status that `answer` returns, and `text`."""
    text = b""
    clock_lag = 0

    def __init__(self, test, answer=lambda: 200, host="127.0.0.1"):
        self.test, self.port, self.answer, self.posts = test, free_port(), answer, []
        self.host, self.url = host, f"http://{host}:{self.port}"

    def start(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                length = int(self.headers["Content-Length"])
                self.body, self.time = self.rfile.read(length), time.time()
                if len(self.body) < length:
                    return
                self.json = json.loads(self.body)
                receiver.posts.append(self)
                self.send_response(receiver.answer())
                self.end_headers()
                self.wfile.write(receiver.text)

            def date_time_string(self, timestamp=None):
                return super().date_time_string(time.time() - receiver.clock_lag)

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer((self.host, self.port), Handler)
        server.socket.listen(128)
        server.handle_error = lambda *_: None  # A killed sender resets its connections.
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        self.test.addCleanup(server.server_close)
        self.test.addCleanup(server.shutdown)
        return self


class Webhook(HttpReceiver):
    KEY = b"a key of thirty-two bytes, no 1."

    def config(self, name):
        secret = base64.b64encode(self.KEY).decode()
        return f'recipients.{name} = {{webhook = "{self.url}", secret = "whsec_{secret}"}}\n'

    def is_signed(self, post):
        signed = f"{post.headers['webhook-id']}.{post.headers['webhook-timestamp']}.".encode()
        digest = hmac.digest(self.KEY, signed + post.body, "sha256")
        return post.headers["webhook-signature"] == "v1," + base64.b64encode(digest).decode()


class Program:
    """Alertmanager or Prometheus, as Debian ships it."""

    def __init__(self, test):
        self.test, self.folder = test, scratch_folder(test)
        self.address = f"127.0.0.1:{free_port()}"

    def run(self, *command):
        process = subprocess.Popen([*command, f"--web.listen-address={self.address}"],
                                   cwd=self.folder, stderr=subprocess.DEVNULL)
        self.test.addCleanup(process.wait)
        self.test.addCleanup(process.kill)
        wait_for(lambda: self.get("/-/ready"), 60)

    def get(self, path):
        try:
            with LOCAL.open(f"http://{self.address}{path}", timeout=60) as response:
                return response.read()
        except urllib.error.URLError:
            return None


class Alertmanager(Program):
    def start(self):
        (self.folder / "config.yml").write_text("{route: {receiver: x}, receivers: [{name: x}]}")
        self.run("prometheus-alertmanager", "--config.file=config.yml", "--storage.path=.",
                 "--cluster.listen-address=")

    def firing(self, name):
        alerts = json.loads(self.get("/api/v2/alerts"))
        return [alert for alert in alerts if alert["labels"]["alertname"] == name]


class SlowClockInFront(HttpReceiver):
    """Makes an Alertmanager's clock slow: every time that is sent to it lies further ahead."""

    def __init__(self, test, alertmanager, seconds):
        super().__init__(test, self.pass_on)
        self.alertmanager, self.clock_lag = alertmanager, seconds

    def pass_on(self):
        alerts = self.posts[-1].json
        for alert in alerts:
            for key in "startsAt", "endsAt":
                alert[key] = (datetime.fromisoformat(alert[key])
                              + timedelta(seconds=self.clock_lag)).isoformat()
        request = urllib.request.Request(
            f"http://{self.alertmanager.address}/api/v2/alerts", json.dumps(alerts).encode(),
            {"Content-Type": "application/json"})
        with LOCAL.open(request, timeout=60) as response:
            return response.status


def new_resident(resident, **fields):
    """A request to add a simulated resident whose door may stand open for five minutes."""
    return {"resident": {
        "id": resident, "timezone": "UTC", **fields,
        "alertSettings": {"safety": [{"kind": "DOOR_LEFT_OPEN", "limit": "300s"}]}}}


def open_door():
    """Events that raise DOOR_LEFT_OPEN as soon as they arrive."""
    return [{"sensor": sensor, "time": ago(minutes=minutes), "value": f"EVENT_VALUE_{value}"}
            for sensor, minutes, value in [("Front Door", 12, "ACTIVE"),
                                           ("Front Door", 11, "INACTIVE"),
                                           ("Front Door", 10, "ACTIVE"), ("Hallway", 9, "ACTIVE")]]
