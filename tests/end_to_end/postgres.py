"""One PostgreSQL on loopback, as Debian ships it.

Run as a program, it prints where it listens, and lasts until nobody reads its output.
"""
import itertools
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import free_port, wait_for

BIN = Path("/usr/lib/postgresql/15/bin")
# It refuses to run as root, and must not outlive a test that is killed.
SETPRIV = ["setpriv", "--pdeathsig=QUIT"] + (
    ["--reuid=nobody", "--regid=nogroup", "--clear-groups"] if os.geteuid() == 0 else [])


class Postgres:
    def __init__(self, *settings):
        self.folder = Path(tempfile.mkdtemp(prefix="hearth-test-postgres-"))
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
        self.port, self.settings, self.names = free_port(), settings, itertools.count()
        self.host = f"host=127.0.0.1 port={self.port}"
        subprocess.run([*SETPRIV, BIN / "initdb", "--no-sync", "--no-locale", "--encoding=UTF8",
                        "--auth=trust", "--username=postgres", "data"],
                       cwd=self.folder, check=True, capture_output=True)
        self.start()
        self.sql("CREATE ROLE hearth LOGIN")

    def start(self):
        settings = [f"port={self.port}", "listen_addresses=127.0.0.1", "unix_socket_directories=",
                    *self.settings]
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(
                [*SETPRIV, BIN / "postgres", "-D", "data", *[f"--{each}" for each in settings]],
                cwd=self.folder, stdout=log, stderr=log)
        wait_for(lambda: subprocess.run([BIN / "pg_isready", "-qd", self.host]).returncode == 0)

    def crash(self):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def close(self):
        self.crash()
        shutil.rmtree(self.folder)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def sql(self, statement, database="dbname=postgres"):
        """Runs it as the superuser, and returns what it gives."""
        return subprocess.run([BIN / "psql", "-XAtq", "-c", statement,
                               f"{self.host} {database} user=postgres"],
                              check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    def new_database(self):
        """An empty one that a plain role owns, as a value for --database."""
        name = f"hearth{next(self.names)}"
        self.sql(f"CREATE DATABASE {name} OWNER hearth")
        return f"{self.host} user=hearth dbname={name}"


if __name__ == "__main__":
    with Postgres() as server:
        print(server.host, flush=True)
        reader = select.poll()
        reader.register(sys.stdout, select.POLLERR)
        reader.poll()
