"""Twilio on loopback. It takes texts and calls, and makes callbacks that Twilio's library signs."""
import base64
import json
import re
import subprocess
import threading
import urllib.error
import urllib.parse
import urllib.request
import xml.etree.ElementTree as ElementTree
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import DATA, LOCAL, SOURCE

SPECIFICATION = DATA.parent / "specs/twilio.json"
PUBLIC_URL = "https://hearth.example.org"
ACCOUNT, AUTH_TOKEN = "AC" + "0123456789abcdef" * 2, "a simulated auth token"
SIGNER = """
const { getExpectedTwilioSignature } = require("twilio");
require("readline").createInterface(process.stdin)
  .on("line", (line) => console.log(getExpectedTwilioSignature(...JSON.parse(line))));
"""


def faults_by_specification(path, form):
    """What Twilio's OpenAPI file has against a POST."""
    paths = json.loads(SPECIFICATION.read_text())["paths"]
    operation = paths[path.replace(ACCOUNT, "{AccountSid}")]["post"]
    schema = operation["requestBody"]["content"]["application/x-www-form-urlencoded"]["schema"]
    faults = [f"no {name}" for name in schema["required"] if name not in form]
    for name, value in form.items():
        rule = schema["properties"].get(name)
        shape = {"integer": r"\d+", "uri": r"https?://\S+", "phone-number": r"\+\d{7,15}"}
        if rule is None or value not in rule.get("enum", [value]) or not all(
                re.fullmatch(shape[kind], value)
                for kind in (rule.get("type"), rule.get("format")) if kind in shape):
            faults.append(f"{name}={value}")
    return faults


def fetch(server, url, method="GET", body=None, headers={}):
    """Asks for a public URL as a proxy in front would, and returns the status and the text."""
    assert url.startswith(PUBLIC_URL + "/"), url
    request = urllib.request.Request(f"http://{server.http}{url.removeprefix(PUBLIC_URL)}", body,
                                     headers, method=method)
    try:
        response = LOCAL.open(request, timeout=60)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode()


class Twilio:
    """`answer` gives the status for a request, or None to hang up on it."""

    def __init__(self, test):
        self.texts, self.calls, self.faults = [], [], []
        self.answer = lambda form: 201
        twilio = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"])).decode()
                form = dict(urllib.parse.parse_qsl(body, strict_parsing=True))
                twilio.check(self, form)
                (twilio.calls if "Twiml" in form else twilio.texts).append(form)
                if status := twilio.answer(form):
                    self.send_response(status)
                    self.end_headers()

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *_: None  # A killed sender resets its connections.
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        self.signer = test.enterContext(subprocess.Popen(
            ["node", "--input-type=commonjs", "-e", SIGNER], cwd=SOURCE, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        test.addCleanup(lambda: test.assertEqual(self.faults, []))
        test.addCleanup(self.server.server_close)
        test.addCleanup(self.server.shutdown)

    def config(self):
        return f"""
            public_url = "{PUBLIC_URL}"
            twilio.url = "http://127.0.0.1:{self.server.server_port}"
            twilio.account_sid = "{ACCOUNT}"
            twilio.auth_token = "{AUTH_TOKEN}"
            twilio.from = "+447700900000"
        """

    def check(self, request, form):
        sign_in = base64.b64encode(f"{ACCOUNT}:{AUTH_TOKEN}".encode()).decode()
        resource = "Calls" if "Twiml" in form else "Messages"
        if (request.path != f"/2010-04-01/Accounts/{ACCOUNT}/{resource}.json"
                or request.headers["Authorization"] != f"Basic {sign_in}"
                or request.headers["Content-Type"] != "application/x-www-form-urlencoded"
                or len(form.get("Twiml", "")) > 4000 or len(form.get("Body", "")) > 1600):
            self.faults.append((request.path, dict(request.headers), form))
        elif SPECIFICATION.exists():
            self.faults += faults_by_specification(request.path, form)

    def sign(self, url, form, auth_token=AUTH_TOKEN):
        print(json.dumps([auth_token, url, form]), file=self.signer.stdin, flush=True)
        signature = self.signer.stdout.readline().strip()
        assert signature, "the npm package twilio is missing: run clients/dashboard/install-modules"
        return signature

    def call_back(self, server, url, form, signature=None):
        form = self.with_usual_fields(form)
        headers = {"X-Twilio-Signature": self.sign(url, form) if signature is None else signature}
        return fetch(server, url, "POST", urllib.parse.urlencode(form).encode(), headers)

    @staticmethod
    def with_usual_fields(form):
        return {"AccountSid": ACCOUNT, "From": "+447700900000", "FromCity": "", "Called": "+44 1",
                "CallerName": "Zoë & Co = 100%", "CallSid": "CA" + "0" * 32, **form}

    @staticmethod
    def key_url(call):
        return ElementTree.fromstring(call["Twiml"]).find("Gather").get("action")
