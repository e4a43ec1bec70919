"""Runs the configuration of configure.py on this one machine, under a folder of its own."""
import contextlib
import os
import pwd
import random
import shlex
import shutil
import signal
import ssl
import subprocess
import tempfile
import time
import urllib.request
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from configure import OWN, Plan

Found = TypeVar("Found")
PATH = f"/usr/lib/postgresql/15/bin:/usr/sbin:/usr/bin:{os.environ['PATH']}"
USER = pwd.getpwuid(os.geteuid()).pw_name


def trial_plan(databases: list[str], hearths: list[str], proxy: str) -> Plan:
    return Plan(databases, hearths, [proxy], proxy_port=7443, proxy_user=USER,
                sources=["127.0.0.1"])


def loopback_plan() -> Plan:
    """Three loopback addresses that nothing else is likely to use stand for three machines."""
    network = f"127.{random.randint(1, 254)}.{random.randint(1, 254)}"
    machines = [f"{network}.{number}" for number in (1, 2, 3)]
    return trial_plan(machines, machines, machines[0])


def children_of(parent: int) -> list[int]:
    children = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(status.read_text().rpartition(")")[2].split()[1]) == parent:
                children.append(int(status.parent.name))
    return children


def send_signal(processes: list[int], number: int) -> None:
    for process in processes:
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, number)


class Trial:
    """Leaving its `with` block ends every process and deletes the folder.

    `inside` gives the words that run a command on the machine with an address.
    """

    def __init__(self, plan: Plan, program: str, config: str = "",
                 inside: Callable[[str], list[str]] = lambda address: []) -> None:
        self.plan, self.program, self.inside = plan, program, inside
        self.folder = Path(tempfile.mkdtemp(prefix="hearth-cluster-"))
        self.processes: dict[tuple[str, str], subprocess.Popen[bytes]] = {}
        # PostgreSQL will not run as root.
        self.database_user = pwd.getpwnam("postgres" if os.geteuid() == 0 else USER)
        self.folder.chmod(0o711)
        for address in plan.addresses:
            self.unpack(address, config)
        self.authority = self.folder / plan.addresses[0] / OWN / "ca.pem"
        self.tls = ssl.create_default_context(cafile=self.authority)
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}),
                                                  urllib.request.HTTPSHandler(context=self.tls))
        self.url = f"https://{plan.proxies[0]}:{plan.proxy_port}"
        self.token_file = self.folder / "admin.token"

    def __enter__(self) -> "Trial":
        return self

    def __exit__(self, *_: object) -> None:
        for part, address in list(self.processes):
            self.kill(part, address)
        for address in self.plan.databases:
            postgres = self.postgres_processes(address)
            # Unlike SIGKILL, this lets it give back its shared memory.
            send_signal(postgres[:1], signal.SIGQUIT)
            send_signal(postgres, signal.SIGCONT)
            self.wait_for("PostgreSQL to stop", lambda: not self.postgres_processes(address))
        shutil.rmtree(self.folder)

    def unpack(self, address: str, config: str) -> None:
        root = self.folder / address
        umask = os.umask(0o022)
        for folder in ("etc/hearth", "var/lib/etcd", "var/lib/postgresql"):
            (root / folder).mkdir(parents=True)
        (root / "etc/hearth/hearth.toml").write_text(config)
        os.chown(root / "var/lib/postgresql", self.database_user.pw_uid, -1)
        for file in self.plan.files(address, str(root)):
            path = root / file.path
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600 if file.owner else 0o644)
            path.write_text(file.text)
            if file.owner == "postgres":
                os.chown(path, self.database_user.pw_uid, -1)
        os.umask(umask)

    def log_file(self, part: str, address: str) -> Path:
        return self.folder / address / f"{part}.log"

    def run(self, part: str, address: str, command: list[str],
            variables: dict[str, str] | None = None, user: str | None = None) -> None:
        if user not in (None, USER):
            command = ["setpriv", f"--reuid={user}", f"--regid={user}", "--init-groups", *command]
        with open(self.log_file(part, address), "a") as log:
            self.processes[part, address] = subprocess.Popen(
                [*self.inside(address), *command], cwd=self.folder / address,
                env={"PATH": PATH, **(variables or {})}, stdin=subprocess.DEVNULL, stdout=log,
                stderr=log, start_new_session=True)

    def start_database(self, address: str) -> None:
        root = self.folder / address
        settings = shlex.split((root / "etc/default/etcd").read_text(), comments=True)
        self.run("etcd", address, ["env", *settings, "etcd"])
        self.run("patroni", address, ["patroni", str(root / "etc/patroni/config.yml")],
                 user=self.database_user.pw_name)

    def start_hearth(self, address: str, *options: str) -> None:
        """`options` are pairs of a name and a value, to use in place of the service's own."""
        unit = self.folder / address / "etc/systemd/system/hearth.service.d/cluster.conf"
        words = shlex.split(unit.read_text().rpartition("ExecStart=")[2].replace("\\\n", " "))
        for name, value in zip(options[::2], options[1::2]):
            words[words.index(name) + 1] = value
        self.run("hearth", address, [self.program, *words[1:]])

    def start_proxy(self) -> None:
        address = self.plan.proxies[0]
        self.run("proxy", address, ["haproxy", "-db", "-f", "etc/haproxy/haproxy.cfg"])

    def start(self, hearths: int = 3) -> None:
        """Returns when the proxy leads to an active Hearth."""
        for address in self.plan.databases:
            self.start_database(address)
        self.wait_for("a primary with a synchronous standby", lambda: self.database("sync"))
        for address in self.plan.hearths[:hearths]:
            self.start_hearth(address)
        self.start_proxy()
        self.await_service()

    def await_service(self) -> None:
        active = self.wait_for("an active Hearth", self.active)
        shutil.copy(self.folder / active / "var/lib/hearth/admin.token", self.token_file)
        self.wait_for("the proxy", lambda: self.get(f"{self.url}/healthz"))

    def postgres_processes(self, address: str) -> list[int]:
        """The postmaster, and then its children. Patroni leaves them running when it dies."""
        data = self.folder / address / "var/lib/postgresql/hearth"
        with contextlib.suppress(OSError, IndexError):
            postmaster = abs(int((data / "postmaster.pid").read_text().split()[0]))
            # The file outlives a killed postmaster, and the number may be another's by now.
            if str(data).encode() in Path(f"/proc/{postmaster}/cmdline").read_bytes():
                return [postmaster, *children_of(postmaster)]
        return []

    def database_processes(self, address: str) -> list[int]:
        return [self.processes["patroni", address].pid, self.processes["etcd", address].pid,
                *self.postgres_processes(address)]

    def kill(self, part: str, address: str) -> None:
        if (process := self.processes.pop((part, address), None)) and process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def kill_database(self, address: str) -> None:
        # First, so that none of them has time to tell the others.
        send_signal(self.database_processes(address), signal.SIGSTOP)
        send_signal(self.postgres_processes(address), signal.SIGKILL)
        self.kill("patroni", address)
        self.kill("etcd", address)

    def get(self, url: str, seconds: float = 1) -> str:
        """The page, or nothing if it is an error."""
        try:
            with self.opener.open(url, timeout=seconds) as response:
                return str(response.read().decode())
        except OSError:
            return ""

    def first_with(self, url: str, part: str, but: str) -> str:
        return next((address for each, address in list(self.processes)
                     if each == part and address != but and self.get(url.format(address))), "")

    def active(self, but: str = "") -> str:
        """The active Hearth's address, or nothing."""
        return self.first_with("http://{}:7422/healthz", "hearth", but)

    def database(self, role: str, but: str = "") -> str:
        """The address of the "primary", or the "sync" or "async" standby, or nothing."""
        return self.first_with(f"https://{{}}:8008/{role}", "patroni", but)

    def metrics(self, address: str) -> dict[str, float]:
        """Zero for any that the Hearth does not give."""
        lines = self.get(f"http://{address}:7422/metrics", 5).splitlines()
        pairs = (line.rpartition(" ") for line in lines if not line.startswith("#"))
        return defaultdict(float, {name: float(value) for name, _, value in pairs})

    @property
    def client_variables(self) -> dict[str, str]:
        """What a command needs in its environment."""
        return {"HEARTH_SERVER": ",".join(f"https://{each}:7420" for each in self.plan.hearths),
                "HEARTH_TOKEN_FILE": str(self.token_file),
                "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": str(self.authority)}

    def simulate(self, *options: object) -> None:
        """Returns when the residents' history is in. Their events go on."""
        address, variables = self.plan.proxies[0], self.client_variables
        self.run("simulator", address, [self.program, "simulate", "--live", "--server",
                                        variables["HEARTH_SERVER"], *map(str, options)], variables)
        self.wait_for("the simulated residents", lambda: "Sending live" in self.log_file(
            "simulator", address).read_text())

    def wait_for(self, what: str, condition: Callable[[], Found], seconds: float = 120) -> Found:
        """Returns the first true result of `condition`. It fails at once if a part has died."""
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            for (part, address), process in list(self.processes.items()):
                if process.poll() is not None:
                    last_words = self.log_file(part, address).read_text()[-2000:]
                    raise RuntimeError(f"{part} at {address} has stopped:\n{last_words}")
            if time.monotonic() > deadline:
                raise RuntimeError(f"waited {seconds} s for {what}")
            time.sleep(0.2)
        return found
