"""Runs the built program as a user does. HEARTH names it, and HEARTH_DATA the real homes.

With HEARTH_ENGINE=postgresql, each server keeps its record in a database of its own.
"""
import atexit
import functools
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import unittest
import urllib.error
import urllib.request
from datetime import datetime, timedelta, timezone
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
HEARTH = os.environ.get("HEARTH", str(SOURCE / "build/hearth"))
DATA = Path(os.environ.get("HEARTH_DATA", SOURCE.parent / "shared/data"))
needs_data = unittest.skipUnless((DATA / "tihm").is_dir(), "the real homes are not here")
ON_POSTGRESQL = {"rocksdb": False, "postgresql": True}[os.environ.get("HEARTH_ENGINE", "rocksdb")]
about_rocksdb_files = unittest.skipIf(ON_POSTGRESQL, "it is about RocksDB's files")
LOCAL = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def use_debian_python():
    """Starts the script again in the Python that has the gRPC and mail modules."""
    if sys.executable != "/usr/bin/python3":
        os.execv("/usr/bin/python3", ["/usr/bin/python3", "-B", *sys.argv])


def hearth(*arguments, check=True, **options):
    """Runs a command, and returns its CompletedProcess."""
    done = subprocess.run([HEARTH, *map(str, arguments)], capture_output=True, text=True,
                          timeout=300, **options)
    if check and done.returncode != 0:
        raise AssertionError(f"hearth {arguments[0]} exited with {done.returncode}: {done.stderr}")
    return done


def hearth_json(*arguments):
    return json.loads(hearth(*arguments, "--json").stdout)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=30, pause=0.05):
    """Returns the first true result of `condition`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"nothing happened in {seconds} s")
        time.sleep(pause)
    return result


def ago(**length):
    return (datetime.now(timezone.utc) - timedelta(**length)).isoformat()


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, content):
    """A length-delimited protobuf field."""
    return varint(number << 3 | 2) + varint(len(content)) + content


def scratch_folder(test):
    folder = tempfile.TemporaryDirectory(prefix="hearth-test-")
    test.addCleanup(folder.cleanup)
    return Path(folder.name)


@functools.cache
def postgres():
    """The one that all tests of the script share."""
    from postgres import Postgres
    server = Postgres()
    atexit.register(server.close)
    return server


def new_database():
    return postgres().new_database() if ON_POSTGRESQL else ""


class ApiError(Exception):
    def __init__(self, status, body):
        super().__init__(f"{status} {body}")
        self.status, self.code, self.message = status, body["code"], body["message"]


class Server:
    """`hearth serve` on loopback, stopped when the test ends. It keeps its ports on a restart.

    `database` is in place of the engine that the environment names, and "" is for none. A node
    that `stands_by_for` another is given that one's token.
    """

    def __init__(self, test, *options, database=None, stands_by_for=None):
        self.folder = scratch_folder(test)
        self.data_dir = self.folder / "data"
        self.token_file = self.data_dir / "admin.token"
        self.log_file = self.folder / "log"
        self.options = options
        self.database = new_database() if database is None else database
        self.last_line = "/metrics" if stands_by_for else "admin.token"
        if stands_by_for:
            self.data_dir.mkdir()
            shutil.copy(stands_by_for.token_file, self.token_file)
        self.grpc = self.http = self.metrics = "127.0.0.1:0"
        self.process = None
        test.addCleanup(self.kill)
        self.start()

    def start(self):
        with open(self.log_file, "w") as log:
            self.process = subprocess.Popen(
                [HEARTH, "serve", "--data-dir", self.data_dir, "--grpc-listen", self.grpc,
                 "--http-listen", self.http, "--metrics-listen", self.metrics, *self.options,
                 *self.database_flags],
                stdout=log, stderr=log)
        wait_for(lambda: self.last_line in self.log() or self.process.poll() is not None,
                 pause=0.005)
        found = re.search(r"gRPC\D+(\S+)\s+Dashboard\D+([\d.:]+)/\s+Metrics\D+([\d.:]+)",
                          self.log())
        if not found:
            raise AssertionError(f"the server did not start: {self.log()}")
        self.grpc, self.http, self.metrics = found.groups()
        self.token = self.token_file.read_text().strip()

    def stop(self):
        """Stops it gracefully, and returns its exit status."""
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def log(self):
        return self.log_file.read_text()

    def lose_store(self):
        """Leaves a stopped server with no data folder, and with an unused database."""
        shutil.rmtree(self.data_dir)
        self.database = new_database()

    def restore(self, backup, **options):
        return hearth("backup", "restore", backup, "--data-dir", self.data_dir,
                      *self.database_flags, **options)

    @property
    def database_flags(self):
        return ["--database", self.database] if self.database else []

    @property
    def flags(self):
        return ["--server", self.grpc, "--token-file", str(self.token_file)]

    def run(self, *arguments, **options):
        return hearth(*arguments, *self.flags, **options)

    def json(self, *arguments):
        return hearth_json(*arguments, *self.flags)

    def open(self, path, body=None, token=None):
        request = urllib.request.Request(f"http://{self.http}{path}", body, {
            "Authorization": f"Bearer {self.token if token is None else token}"})
        try:
            return LOCAL.open(request, timeout=60)
        except urllib.error.HTTPError as error:
            with error:
                raise ApiError(error.code, json.load(error)) from None

    def call(self, method, request=None, token=None):
        """Calls the API over HTTP."""
        with self.open(f"/api/v1/{method}", json.dumps(request or {}).encode(), token) as response:
            return json.load(response)

    def scrape(self):
        with LOCAL.open(f"http://{self.metrics}/metrics", timeout=60) as response:
            return response.read().decode()
