"""Times the RPCs, over gRPC and HTTP, and the commands, on services of three sizes.

    calls.py BUILD [SIZE...]

The usual service has 60 simulated residents with 18 weeks of history, as many more with an open
alert, and one of 18 weeks whom the calls are about. The tenfold one has ten times the residents,
and that one has ten times the days. "First" is the first call, which may summarise days or fit a
model. The others are medians in milliseconds. Growth is the tenfold time over the usual one.
"""
import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import time
import unittest
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

os.environ["HEARTH"] = str(Path(sys.argv[1]).resolve() / "hearth")
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "end_to_end"))
from harness import use_debian_python  # noqa: E402

use_debian_python()
import grpc  # noqa: E402
from google.protobuf import descriptor_pb2, json_format, message_factory  # noqa: E402
from harness import HEARTH, SOURCE, Server, ago, hearth, scratch_folder, wait_for  # noqa: E402
from receivers import Webhook, new_resident, open_door  # noqa: E402

Work = Callable[[], object]
# By row and size, the milliseconds of each run.
Figures = dict[str, dict[str, list[float]]]

SIZES = {"small": (6, 28), "usual": (60, 126), "tenfold": (600, 1260)}
REPEATS, PATIENCE_SECONDS = 5, 1
ONE = "subject"
LUNCH = {"room": "Kitchen", "dailyStart": "12:00", "dailyEnd": "14:00"}
TRIP = {"plan": {"kind": "PLAN_KIND_TRIP", "startTime": ago(days=-1), "endTime": ago(days=-2)}}
PASSWORD = "twelve or more letters"
# These never end by themselves, or need a log that is not here. bridge.py times the bridge.
UNTIMED = {"serve", "demo", "bridge", "alerts watch", "routines experiment", "store move"}
# These need an OpenID provider, or a code from a phone at the keyboard.
UNTIMED |= {"ReadmitPerson", "tokens readmit", "second-factor enrol", "second-factor sign-in"}
# These need an hour's silence, and an erasure under a family's route.
UNTIMED |= {"AnswerQuestion", "ConfirmRoute", "routes confirm"}


def read_api(folder: Path) -> dict[str, tuple[str, Any, Any]]:
    """Each method's path, request class and description, by name."""
    protos = sorted((SOURCE / "proto/hearth/v1").glob("*.proto"))
    subprocess.run(["protoc", "-I", SOURCE / "proto", "--include_imports", "-o", folder / "api",
                    *protos], check=True)
    files = descriptor_pb2.FileDescriptorSet.FromString((folder / "api").read_bytes()).file
    classes = message_factory.GetMessages(files)
    return {method.name: (f"/hearth.v1.{service.name}/{method.name}",
                          classes[method.input_type[1:]], method)
            for file in files for service in file.service for method in service.method}


def every_command(*words: str) -> list[str]:
    listing = hearth(*words, "--help").stdout.partition("Subcommands:")[2]
    names = re.findall(r"^  (\S+)", listing, re.M)
    return [found for name in names for found in every_command(*words, name)] or [" ".join(words)]


class Service:
    def __init__(self, owner: unittest.TestCase, residents: int, days: int) -> None:
        self.folder = scratch_folder(owner)
        config = self.folder / "hearth.toml"
        config.write_text(Webhook(owner).start().config("hook") + 'routes.all.to = "hook"')
        self.server = server = Server(owner, "--config", config)
        self.channel = grpc.insecure_channel(server.grpc, [
            ("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)])
        self.days, self.numbers = days, itertools.count()
        server.run("simulate", "--residents", residents, "--days", min(days, 126))
        self.ids = [r["id"] for r in server.json("residents", "list")["residents"]]
        self.file = self.folder / "events.csv"
        rows = hearth("simulate", "--residents", 1, "--days", days, "--seed", 77).stdout
        self.file.write_text(re.sub(r"\n[^,]+", "\n" + ONE, rows))
        server.run("import", self.file, "--timezone", "Europe/London")
        self.groups = [{"resident": r, "group": str(i % 3)} for i, r in enumerate(self.ids)]
        (self.folder / "groups.csv").write_text(
            "resident,group\n" + "".join("{resident},{group}\n".format(**g) for g in self.groups))
        for _ in range(residents):
            self.add_home()
        wait_for(lambda: len(self.alerts()) >= residents, 120)
        self.alert = self.alerts()[0]
        self.team = self.new_team()
        server.run("staff", "add", "carer", "--team", self.team, "--email", "carer@example.org")
        server.run("contacts", "way-in", ONE, "--set", input="By the side door.")
        (self.folder / "residents.csv").write_text(
            "id,phone\n" + "".join(f"{r},+447700900001\n" for r in self.ids))
        server.run("backup", "make", self.folder / "backup")
        self.wait_until_idle()

    def wait_until_idle(self) -> None:
        def ticks() -> int:
            figures = Path(f"/proc/{self.server.process.pid}/stat").read_text().split()
            return int(figures[13]) + int(figures[14])

        before = -100
        while ticks() - before > 5:
            before = ticks()
            time.sleep(1)

    def name(self) -> str:
        return f"extra-{next(self.numbers)}"

    def add_home(self) -> str:
        name = self.name()
        self.server.call("CreateResident", new_resident(name))
        self.server.call("IngestEvents", {"resident": name, "events": open_door()})
        return name

    def alerts(self) -> list[str]:
        found = self.server.json("alerts", "list", "--active")["alerts"]
        return [alert["id"] for alert in found if alert["kind"] == "DOOR_LEFT_OPEN"]

    def new_alert(self, behaviour: bool = False) -> Any:
        if behaviour:
            found = self.server.json("alerts", "list", "--active", "--category", "behaviour")
            return found["alerts"][0]["id"] if found["alerts"] else None
        asked = {"resident": self.add_home()}
        return wait_for(lambda: self.server.call("ListAlerts", asked)["alerts"])[0]["id"]

    def new_token(self) -> Any:
        token = {"name": self.name(), "role": "ROLE_VIEWER", "allTeams": True}
        return self.server.call("CreateToken", {"token": token})["token"]["name"]

    def become_person(self) -> dict[str, str]:
        """The next request is made with a new token."""
        token = {"name": self.name(), "role": "ROLE_VIEWER", "allTeams": True}
        self.secret = self.server.call("CreateToken", {"token": token})["secret"]
        return {}

    def code_of_person(self, enrolled: bool = False) -> dict[str, str]:
        key = self.server.call("BeginEnrolment", self.become_person(), self.secret)["secret"]
        first, second = subprocess.check_output(
            ["oathtool", "--totp", "--base32", "--window=1", key], text=True).split()
        if enrolled:
            self.server.call("FinishEnrolment", {"code": first}, self.secret)
        return {"code": second}

    def new_team(self) -> Any:
        team = {"name": self.name(), "timezone": "UTC"}
        return self.server.call("SetTeam", {"team": team})["name"]

    def new_member(self) -> Any:
        return self.server.call("SetStaffMember", {"member": {"name": self.name()}})["name"]

    def with_shift(self) -> Any:
        self.server.run("rota", "add", self.team, "carer", "08:00-20:00")
        return self.team

    def with_contact(self) -> Any:
        self.server.call("UpdateDetails", {"details": {
            "resident": self.ids[0], "contacts": [{"name": "relative"}]}})
        return self.ids[0]

    def with_relative(self) -> dict[str, str]:
        """A contact of a new home, who may be invited."""
        home = self.add_home()
        self.server.run("contacts", "add", home, "relative")
        self.server.run("contacts", "agreement", home, "given", "--family-view", "relative")
        contact, = self.server.call("GetDetails", {"resident": home})["contacts"]
        self.invited = {"resident": home, "contact": contact["id"]}
        return self.invited

    def become_relative(self, accepted: bool = True) -> dict[str, str]:
        """The next request is made with a new relative's key, or their invitation."""
        self.secret = self.server.call("InviteRelative", self.with_relative())["invitation"]
        if accepted:
            self.secret = self.server.call("AcceptInvitation", {}, self.secret)["key"]
        return {}

    def new_plan(self) -> dict[str, str]:
        self.become_relative()
        self.relatives_key, self.secret = self.secret, self.server.token
        self.server.call("TellOfPlan", TRIP, self.relatives_key)
        home = {"resident": self.invited["resident"]}
        return {**home, "plan": self.server.call("ListPlans", home)["plans"][0]["plan"]["id"]}

    def own_plan(self) -> dict[str, str]:
        """The next request is made by the relative who told of it."""
        plan = self.new_plan()["plan"]
        self.secret = self.relatives_key
        return {"plan": plan}

    def new_import(self) -> dict[str, str]:
        home, label = {"resident": self.add_home()}, {"id": self.name()}
        self.server.call("IngestEvents", {**home, "history": True, "importLabel": label,
                                          "events": [{"sensor": "Hall", "time": ago(days=2)}]})
        return {**home, **label}

    def snoozed_alert(self) -> Any:
        alert = self.new_alert()
        self.server.run("alerts", "snooze", alert, "1h")
        return alert

    def accepted_alert(self) -> Any:
        """Every active one may have been accepted by now."""
        if alert := self.new_alert(behaviour=True):
            self.server.run("alerts", "accept", alert)
            return alert
        found = self.server.json("alerts", "list", "--category", "behaviour")["alerts"]
        return found[0]["id"] if found else None

    def stopped_store(self) -> Path:
        folder: Path = self.folder / "stopped"
        if not folder.exists():
            hearth("backup", "restore", self.folder / "backup", "--data-dir", folder)
        return folder

    def new_life_event(self) -> Any:
        request = {"resident": self.ids[0], "lifeEvent": {
            "kind": "LIFE_EVENT_KIND_INTERVENTION", "startTime": ago(days=9)}}
        return self.server.call("SetLifeEvent", request)["lifeEvents"][-1]["id"]

    def new_expectation(self) -> Any:
        """Of the few that a resident may have, this is the only one."""
        asked = {"resident": self.ids[0]}
        for old in self.server.call("GetResident", asked)["expectations"]:
            self.server.call("DeleteExpectation", {**asked, "expectation": old["id"]})
        saved = self.server.call("SetExpectation", {**asked, "expectation": LUNCH})
        return saved["expectations"][0]["id"]

    def request(self, method: str, kind: Any) -> Any:
        """By default a request is about the one resident, or has no fields."""
        self.secret = self.server.token
        event = {"resident": self.ids[1], "events": [{"sensor": "Hall", "time": ago(seconds=0)}]}
        requests: dict[str, Callable[[], object]] = {
            "CreateToken": lambda: {"token": {"name": self.name(), "role": "ROLE_ADMINISTRATOR"}},
            "SetTokenTeams": lambda: {"name": self.new_token(), "allTeams": True},
            "RevokeToken": lambda: {"name": self.new_token()},
            "SetPassword": lambda: {"name": self.new_token(), "password": PASSWORD},
            "BeginEnrolment": self.become_person, "FinishEnrolment": self.code_of_person,
            "StartSession": lambda: self.code_of_person(enrolled=True),
            "ResetSecondFactor": lambda: {"name": self.new_token()},
            "SetSignInPolicy": lambda: {"policy": {}},
            "SetTokenExpiry": lambda: {"name": self.new_token(), "expireTime": ago(days=-99)},
            "SetTokenHolder": lambda: {"name": self.new_token(), "isProgram": True},
            "GetAlert": lambda: {"alert": self.alert},
            "WorkAlert": lambda: {"alert": self.alert, "note": "Called."},
            "ListAlerts": dict, "WatchAlerts": dict, "ListCaseload": dict,
            "GetSimilarityMatrix": lambda: {"residents": self.ids[:60]},
            "CompareCohortsWithGroups": lambda: {"members": self.groups},
            "GetLearningStudy": dict,
            "InviteRelative": self.with_relative,
            "AcceptInvitation": lambda: self.become_relative(accepted=False),
            "GetFamilyPage": self.become_relative, "LeaveFamilyPage": self.become_relative,
            "SetMorningMessage": self.become_relative,
            "TellOfPlan": lambda: self.become_relative() or TRIP,
            "DecidePlan": self.new_plan, "CancelPlan": self.own_plan,
            "UndoImport": self.new_import,
            "RemoveRelative": lambda: {"resident": self.new_plan()["resident"],
                                       "contact": self.invited["contact"]},
            "LogAttempt": lambda: {"alert": self.alert, "result": "ATTEMPT_RESULT_SPOKE"},
            "TestRoute": lambda: {"route": "all"},
            "IngestEvents": lambda: event,
            "StreamEvents": lambda: {"batch": event},
            "SetConclusions": lambda: {"resident": ONE, "startDate": ago(days=28)[:10],
                                       "endDate": ago(days=1)[:10], "text": self.name()},
            "ListDailyMeasures": lambda: {"resident": ONE, "days": self.days},
            "GetActivityMap": lambda: {"resident": ONE, "days": self.days},
            "CompareIntervention": lambda: {"resident": ONE, "date": ago(days=14)[:10]},
            "EraseResident": lambda: {"resident": self.add_home()},
            "CreateResident": lambda: new_resident(self.name()),
            "UpdateResident": lambda: {"resident": {"id": self.ids[0], "displayName": self.name()},
                                       "updateMask": "displayName"},
            "SetLifeEvent": lambda: {"resident": self.ids[0], "lifeEvent": {
                "kind": "LIFE_EVENT_KIND_INTERVENTION", "startTime": ago(days=9)}},
            "DeleteLifeEvent": lambda: {"resident": self.ids[0],
                                        "lifeEvent": self.new_life_event()},
            "PreviewExpectation": lambda: {"resident": ONE, "expectation": LUNCH},
            "SetExpectation": lambda: {"resident": self.ids[0],
                                       "expectation": {**LUNCH, "id": self.new_expectation()}},
            "DeleteExpectation": lambda: {"resident": self.ids[0],
                                          "expectation": self.new_expectation()},
            "UpdateDetails": lambda: {"details": {"resident": ONE, "note": self.name()}},
            "RecordAgreement": lambda: {"resident": self.ids[0], "askFirst": True,
                                        "consent": {"state": "CONSENT_STATE_GIVEN"}},
            "SetWayIn": lambda: {"resident": ONE, "wayIn": self.name()},
            "SetStaffMember": lambda: {"member": {"name": self.name()}},
            "DeleteStaffMember": lambda: {"name": self.new_member()},
            "GetRota": lambda: {"team": self.with_shift()},
            "SetTeam": lambda: {"team": {"name": self.name(), "timezone": "UTC"}},
            "DeleteTeam": lambda: {"name": self.new_team()},
            "RecordConsent": lambda: {"resident": self.ids[0],
                                      "consent": {"state": "CONSENT_STATE_GIVEN"}},
        }
        default = {"resident": ONE} if "resident" in kind.DESCRIPTOR.fields_by_name else {}
        return requests.get(method, lambda: default)()

    def over_grpc(self, name: str, path: str, kind: Any, method: Any) -> Work:
        body = json_format.ParseDict(self.request(name, kind), kind()).SerializeToString()

        def stream() -> None:
            replies = self.channel.stream_stream(path)(iter([body]), metadata=metadata)
            next(replies) if name == "WatchAlerts" else list(replies)
            replies.cancel()

        metadata = [("authorization", f"Bearer {self.secret}")]
        if method.server_streaming:
            return stream
        return lambda: self.channel.unary_unary(path)(body, metadata=metadata)

    def over_http(self, name: str, path: str, kind: Any, method: Any) -> Work:
        body = json.dumps(self.request(name, kind)).encode()

        def call() -> None:
            with self.server.open(f"/api/v1/{name}", body, self.secret) as reply:
                reply.readline() if name == "WatchAlerts" else reply.read()

        return call

    def command(self, name: str) -> Work | None:
        folder, home = self.folder, self.ids[0]
        words: dict[str, Callable[[], list[object]]] = {
            "analyze": lambda: [self.file],
            "import": lambda: [self.file],
            "home draft": lambda: [self.file],
            "simulate": lambda: ["--residents", 1, "--days", self.days],
            "completion": lambda: ["bash"],
            "report": lambda: [ONE, "--output", folder / self.name()],
            "alerts show": lambda: [self.alert],
            "alerts ack": lambda: [self.new_alert()],
            "alerts assign": lambda: [self.alert, "admin"],
            "alerts note": lambda: [self.alert, "Called."],
            "alerts snooze": lambda: [self.alert, "1h"],
            "alerts close": lambda: [self.new_alert(), "real"],
            "alerts accept": lambda: [self.new_alert(behaviour=True)],
            "alerts unaccept": lambda: [self.accepted_alert()],
            "alerts wake": lambda: [self.snoozed_alert()],
            "alerts attempt": lambda: [self.alert, "no-answer"],
            "imports undo": lambda: [self.new_import()["id"]],
            "family dismiss": lambda: [*self.new_plan().values()],
            "tokens teams": lambda: [self.new_token(), "--team", self.team],
            "store verify": lambda: ["--data-dir", self.stopped_store()],
            "store salvage": lambda: ["--data-dir", self.stopped_store(),
                                      "--to", folder / self.name()],
            "residents add": lambda: [self.name(), "--timezone", "UTC"],
            "residents set": lambda: [home, "--name", self.name()],
            "residents sensor": lambda: [home, self.name(), "--room", "Kitchen"],
            "residents check": lambda: [home, "DOOR_LEFT_OPEN", "30m"],
            "residents import": lambda: [folder / "residents.csv"],
            "config check": lambda: [folder / "hearth.toml"],
            "family invite": lambda: [self.with_relative()["resident"], "relative"],
            "family remove": lambda: [self.new_plan()["resident"], "relative"],
            "family confirm": lambda: [*self.new_plan().values()],
            "contacts add": lambda: [home, self.name()],
            "contacts set": lambda: [self.with_contact(), "relative", "--key", "yes"],
            "contacts remove": lambda: [self.with_contact(), "relative"],
            "contacts agreement": lambda: [home, "given", "--ask-first"],
            "staff add": lambda: [self.name()],
            "staff set": lambda: [self.new_member(), "--mobile", "+447700900001"],
            "staff remove": lambda: [self.new_member()],
            "teams add": lambda: [self.name(), "--timezone", "UTC"],
            "teams set": lambda: [self.team, "--manager", "carer"],
            "teams merge": lambda: [self.new_team(), self.team, "--yes"],
            "teams remove": lambda: [self.new_team()],
            "rota show": lambda: [self.team],
            "rota add": lambda: [self.team, "carer", "20:00-08:00"],
            "rota except": lambda: [self.team, "--off", "carer", "--from", ago(days=1)[:10],
                                    "--until", ago(days=-1)[:10]],
            "rota remove": lambda: [self.with_shift(), 1],
            "life add": lambda: [home, "intervention"],
            "life set": lambda: [home, self.new_life_event(), "--note", "New tablets."],
            "life end": lambda: [home, self.new_life_event()],
            "life remove": lambda: [home, self.new_life_event()],
            "expect preview": lambda: [ONE, "--room", "Kitchen", "--used", "12:00-14:00"],
            "expect add": lambda: [home, "--room", "Kitchen", "--used", "12:00-14:00"],
            "expect set": lambda: [home, self.new_expectation(), "--name", self.name()],
            "expect remove": lambda: [home, self.new_expectation()],
            "assessment conclude": lambda: [ONE, self.name(), "--replace"],
            "history compare": lambda: [ONE, ago(days=14)[:10]],
            "cohorts matrix": lambda: ["--only", *self.ids[:60]],
            "cohorts validate": lambda: [folder / "groups.csv"],
            "tokens add": lambda: [self.name(), "--role", "administrator"],
            "tokens password": lambda: [self.new_token()],
            "tokens expiry": lambda: [self.new_token(), "2100-01-01"],
            "tokens holder": lambda: [self.new_token(), "program"],
            "second-factor reset": lambda: [self.new_token()],
            "tokens revoke": lambda: [self.new_token()],
            "privacy consent": lambda: [home, "given"],
            "privacy erase": lambda: [self.add_home(), "--yes"],
            "backup make": lambda: [folder / self.name()],
            "backup verify": lambda: [folder / "backup"],
            "backup restore": lambda: [folder / "backup", "--data-dir", folder / self.name()],
        }
        usage = hearth(*name.split(), "--help").stdout
        flags = self.server.flags if "--server" in usage and name != "simulate" else []
        arguments = words[name]() if name in words else [ONE] if "] RESIDENT" in usage else []
        line = [HEARTH, *name.split(), *arguments, *flags]
        if None in line:
            return None

        def run() -> None:
            done = subprocess.run(list(map(str, line)), input=PASSWORD.encode(),
                                  stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            if done.returncode != 0:
                raise RuntimeError(done.stderr.decode())

        return run


def milliseconds(prepare: Callable[[], Work | None]) -> list[float]:
    """Of each run. `prepare` returns the work, or None if there is nothing to work on."""
    times: list[float] = []
    end = time.monotonic() + PATIENCE_SECONDS
    while len(times) < 2 or (len(times) <= REPEATS and time.monotonic() < end):
        if not (work := prepare()):
            break
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1000)
    return times


def measure(size: str, figures: Figures, refused: dict[str, str]) -> None:
    owner = unittest.TestCase()
    try:
        service = Service(owner, *SIZES[size])
        ways: list[tuple[str, Callable[[], Work | None]]] = []
        for name, parts in read_api(service.folder).items():
            if name in UNTIMED:
                continue
            ways += [(f"{name}, gRPC", partial(service.over_grpc, name, *parts)),
                     (f"{name}, HTTP", partial(service.over_http, name, *parts))]
        ways += [(f"hearth {name}", partial(service.command, name))
                 for name in every_command() if name not in UNTIMED]
        for row, prepare in ways:
            try:
                figures[row][size] = milliseconds(prepare)
            except Exception as error:
                if size != "small":  # Some studies need more homes or days than it has.
                    refused[row] = " ".join(str(error).split())[:160]
    finally:
        owner.doCleanups()


def main() -> None:
    sizes = sys.argv[2:] or list(SIZES)
    figures: Figures = defaultdict(dict)
    refused: dict[str, str] = {}
    for size in sizes:
        measure(size, figures, refused)
    print(f"{'':34}", *(f"{size:>9}{'first':>8}" for size in sizes), " Growth")
    for row, times in figures.items():
        usual = {size: statistics.median(runs[1:] or runs) for size, runs in times.items() if runs}
        cells = [f"{usual[s]:9.1f}{times[s][0]:8.0f}" if s in usual else " " * 17 for s in sizes]
        both = {"usual", "tenfold"} <= usual.keys()
        print(f"{row:34}", *cells, f"{usual['tenfold'] / usual['usual']:6.1f}x" if both else "")
    if refused:
        sys.exit("\n".join(f"Not timed: {row}: {why}" for row, why in refused.items()))


if __name__ == "__main__":
    main()
