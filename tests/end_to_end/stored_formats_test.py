"""Opens the store and the backup that each format version wrote, and finds all that was put in.

`stored_formats_test.py --make` writes the fixtures of the present version, with a simulated home.
"""
import json
import shutil
import sys
import tarfile
import unittest
import urllib.request

from harness import LOCAL, SOURCE, Server, ago, hearth, scratch_folder, wait_for
from receivers import Webhook, new_resident, open_door

FIXTURES = SOURCE / "tests/fixtures"
RESIDENT = "simulated-1-001"
PASSWORD = "of the simulated desk"
RECORDS = ["resident", "token", "alert", "auditEntry", "event"]


def records_of(server):
    lines = list(map(json.loads, server.run("privacy", "export", RESIDENT).stdout.splitlines()))
    pages = [line["events"]["events"] for line in lines if "events" in line]
    return [line for line in lines if next(iter(line)) in RECORDS] + [
        {"event": event} for page in pages for event in page]


def holds(now, then):
    """A later version may add fields."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def make_fixture(test):
    config = scratch_folder(test) / "hearth.toml"
    config.write_text(Webhook(test).start().config("hook") + 'routes.all.to = "hook"')
    server = Server(test, "--config", config, database="")
    server.run("simulate", "--residents", 1, "--days", 2, "--until", ago(days=1))
    server.call("UpdateResident", new_resident(RESIDENT))
    server.call("IngestEvents", {"resident": RESIDENT, "events": open_door()})
    alert = wait_for(lambda: server.call("ListAlerts")["alerts"])[0]["id"]
    wait_for(
        lambda: any(d["attempts"] for d in server.call("GetAlert", {"alert": alert})["deliveries"])
    )
    server.run("alerts", "note", alert, "A simulated note.")
    server.run("import", "-", "--as-resident", RESIDENT,
               input=f"time,sensor,value\n{ago(days=2)},Hall temperature,19.5\n")
    server.run("life", "add", RESIDENT, "pet")
    server.run("privacy", "consent", RESIDENT, "given")
    server.run("residents", "set", RESIDENT, "--monitoring", "ended")
    server.run("tokens", "add", "hub", "--role", "device", "--resident", RESIDENT)
    server.run("tokens", "add", "desk", "--role", "viewer", "--all-teams")
    server.run("tokens", "password", "desk", input=PASSWORD)
    server.stop()
    server.start()  # Some of it is now in table files, and the rest will be in the log.
    server.call(
        "IngestEvents",
        {
            "resident": RESIDENT,
            "events": [{"time": ago(seconds=0), "value": "EVENT_VALUE_HEARTBEAT"}],
        },
    )
    (server.folder / "records.json").write_text(json.dumps(records_of(server)))
    server.kill()
    store = server.data_dir / "store"
    version = (store / "HEARTH_FORMAT").read_text().strip()
    FIXTURES.mkdir(exist_ok=True)
    with tarfile.open(FIXTURES / f"store-{version}.tar.gz", "w:gz") as archive:
        archive.add(store, "store")
        archive.add(server.folder / "records.json", "records.json")
    server.start()
    backup = FIXTURES / f"store-{version}.backup"
    backup.unlink(missing_ok=True)
    server.run("backup", "make", backup)


class StoredFormats(unittest.TestCase):
    def setUp(self):
        self.server = Server(self)
        self.version = int(next(self.server.data_dir.glob("*/HEARTH_FORMAT")).read_text())

    def expect_whole(self, version):
        """Both the store of that version and its backup."""
        server, unpacked = self.server, scratch_folder(self)
        shutil.unpack_archive(FIXTURES / f"store-{version}.tar.gz", unpacked)
        then = json.loads((unpacked / "records.json").read_text())

        def unpack():
            shutil.copytree(unpacked, server.data_dir)
            if server.database:
                hearth("store", "move", "--data-dir", server.data_dir, *server.database_flags,
                       "--to", "database")

        for make in unpack, lambda: server.restore(FIXTURES / f"store-{version}.backup"):
            server.kill()
            server.lose_store()
            make()
            server.start()
            now = records_of(server)
            origins = {sensor["kindOrigin"] for record in now
                       for sensor in record.get("resident", {}).get("sensors", [])}
            self.assertIn("ORIGIN_NAME", origins)  # Format 1 has none until it is migrated.
            for kind in RECORDS:
                expected, found = ([r for r in records if kind in r] for records in (then, now))
                self.assertTrue(expected, kind)
                if kind == "auditEntry":  # Newest first, and more have been added since.
                    found = found[-len(expected):]
                self.assertTrue(holds(found, expected), kind)
            LOCAL.open(
                urllib.request.Request(
                    f"http://{server.http}/session",
                    json.dumps({"name": "desk", "password": PASSWORD}).encode(),
                    {"X-Hearth-Request": "1"},
                )
            ).close()

    def test_every_earlier_version_opens_whole(self):
        for version in range(1, self.version):
            self.expect_whole(version)

    def test_the_present_version_opens_whole(self):
        if not (FIXTURES / f"store-{self.version}.tar.gz").exists():
            self.skipTest("this format has no fixture until it is released")
        self.expect_whole(self.version)


if __name__ == "__main__":
    if sys.argv[1:] == ["--make"]:
        owner = unittest.TestCase()
        try:
            make_fixture(owner)
        finally:
            owner.doCleanups()
    else:
        unittest.main()
