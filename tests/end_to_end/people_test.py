"""Contacts, staff and rotas from the command line, a spreadsheet of them, and a config's reload."""
import csv
import shutil
import signal
import unittest

from harness import ApiError, Server, hearth, scratch_folder, wait_for

SHEET = """\
Residents (simulated),,,,,,,,,,
ID,Name,Team,Address,Postcode,Tel. no,Key safe,Hub token,Next of kin,NOK phone,Key holder,GP
flat-1,Resident One,North,"1 Example Street
Simulated Town",ZZ1 1ZZ,7700900001,zebra 1,yes,Relative A,07700 900002; 07700 900003,no,x
,,,,,,,,Neighbour B,+44 7700 900004,Y,
flat-2,Resident Two,north,2 Example Street,,n/a,,no,,,,
"""


class People(unittest.TestCase):
    def setUp(self):
        self.server = Server(self)
        self.sheet = self.server.folder / "residents.csv"
        self.secrets = self.server.folder / "hubs.csv"

    def take(self, text, *options, **more):
        self.sheet.write_text(text)
        return self.server.run("residents", "import", self.sheet, "--timezone", "Europe/London",
                               *options, **more)

    def contacts(self, resident):
        return [(each["name"], each["phones"], each["holdsKey"])
                for each in self.server.json("contacts", "show", resident)["contacts"]]

    def test_a_spreadsheet_is_previewed_stored_and_taken_again_without_doubling(self):
        server = self.server
        preview = self.take(SHEET, "--dry-run").stdout
        for said in ("North (new)", "+447700900001", "Columns not used: GP", "Nothing was stored"):
            self.assertIn(said, preview)
        self.assertIn("--output", self.take(SHEET, check=False).stderr)
        self.assertEqual(server.json("residents", "list")["residents"], [])

        stored = self.take(SHEET, "--output", self.secrets, "--json").stdout
        [hub] = csv.DictReader(self.secrets.read_text().splitlines())
        self.assertEqual(self.secrets.stat().st_mode & 0o777, 0o600)
        server.call("IngestEvents", {"resident": hub["resident"]}, hub["token"])
        self.assertEqual([t["name"] for t in server.json("teams", "list")["teams"]], ["North"])
        self.assertEqual(server.json("contacts", "show", "flat-1")["address"],
                         "1 Example Street\nSimulated Town\nZZ1 1ZZ")
        self.assertEqual(self.contacts("flat-1"),
                         [("Relative A", ["+447700900002", "+447700900003"], False),
                          ("Neighbour B", ["+447700900004"], True)])
        self.assertEqual(server.run("contacts", "way-in", "flat-1").stdout, "zebra 1\n")
        audit = server.run("privacy", "audit", "--json").stdout
        for text in (preview, stored, server.log(), audit):
            self.assertNotIn("zebra", text)
            self.assertNotIn(hub["token"], text)

        before = server.json("contacts", "show", "flat-1")
        self.assertIn("0 new, 0 changed, 2 the same", self.take(SHEET).stdout)
        self.assertEqual(server.json("contacts", "show", "flat-1"), before)
        self.assertEqual(len(server.json("tokens", "list")["tokens"]), 2)

        self.take("id;contact 1;contact 1 phone;contact 2\nflat-1;neighbour b;07700 900005;C\n")
        self.assertEqual(self.contacts("flat-1")[1:],
                         [("Neighbour B", ["+447700900005"], True), ("C", [], False)])

    def test_an_upload_is_refused_unread_to_whoever_may_not_send_what_it_holds(self):
        for role, path in ("COORDINATOR", "/upload-residents"), ("VIEWER", "/upload?name=a.csv"):
            token = {"name": role, "role": f"ROLE_{role}", "allTeams": True}
            secret = self.server.call("CreateToken", {"token": token})["secret"]
            with self.subTest(path), self.assertRaisesRegex(ApiError, "PERMISSION_DENIED"):
                self.server.open(path, b"not a file of any kind", secret)

    def test_a_row_that_reads_like_a_header_is_a_resident(self):
        self.take("id,team\nresident-1,Team 2\nteam,id\nTEAM 2,resident-2\n")
        self.assertEqual([(each["resident"], each["team"])
                          for each in self.server.json("triage", "--team", "team 2")["cases"]],
                         [("resident-1", "Team 2"), ("resident-2", "Team 2")])

    def test_every_fault_of_a_spreadsheet_is_named_and_nothing_is_stored(self):
        refused = self.take(
            "id,name,phone,key holder,contact\na,A,07700 900001,,\nb,B,4.477E+11,,\n"
            ",C,,,\na,Another,,,\nd,D,,maybe,E\ne,Example, E,,,E\n", check=False)
        self.assertEqual(refused.returncode, 1)
        for line in range(3, 8):
            self.assertRegex(refused.stderr, f"line {line}[:,]")
        self.assertEqual(self.server.json("residents", "list")["residents"], [])

    def test_a_night_is_staffed_and_outlasts_a_backup_and_a_salvage(self):
        server = self.server
        server.run("residents", "add", "a", "--timezone", "Europe/London", "--team", "North")
        server.run("contacts", "home", "a", "--address", "1 Example Street")
        server.run("contacts", "add", "a", "Relative", "--phone", "07700 900002", "--key", "yes")
        server.run("contacts", "add", "a", "Neighbour", "--order", 1)
        server.run("contacts", "agreement", "a", "given", "--family-view", "relative")
        server.run("contacts", "way-in", "a", "--set", input="zebra\n")
        server.run("staff", "add", "Day", "--team", "north", "--mobile", "07700 900010")
        server.run("staff", "add", "Night", "--team", "north", "--ntfy", input="a-topic\n")
        self.assertIn("NOBODY", server.run("rota", "add", "north", "day", "08:00-20:00").stdout)
        self.assertIn("hearth_rotas_with_gaps 1\n", server.scrape())
        self.assertIn("no gap", server.run("rota", "add", "north", "night", "20:00-08:00").stdout)
        self.assertIn("hearth_next_rota_gap_timestamp_seconds +Inf\n", server.scrape())
        server.run("teams", "set", "north", "--backup", "night", "--manager", "day")
        server.run("rota", "except", "north", "--off", "night", "--from", "2100-07-01",
                   "--until", "2100-07-01")

        def held():
            return (server.json("contacts", "show", "a"), server.json("staff", "list"),
                    server.json("rota", "show", "north")["team"],
                    server.json("contacts", "way-in", "a"))

        before = held()
        self.assertEqual(before[2]["exceptions"][0]["endTime"], "2100-07-01T23:00:00Z")
        self.assertEqual([len(each["familyView"]) for each in before[0]["contacts"]], [0, 1])
        backup, old = server.folder / "backup", server.folder / "old"
        server.run("backup", "make", backup)
        server.stop()
        shutil.copytree(server.data_dir, old)
        server.lose_store()
        server.restore(backup)
        server.start()
        self.assertEqual(held(), before)
        if not server.database:  # A salvage is about RocksDB's files.
            server.stop()
            server.lose_store()
            hearth("store", "salvage", "--data-dir", old, "--to", server.data_dir)
            server.start()
            self.assertEqual(held(), before)


class Reload(unittest.TestCase):
    def test_a_faulty_config_leaves_the_old_in_force(self):
        config = scratch_folder(self) / "hearth.toml"

        def route(name):
            return (f'[recipients.desk]\nntfy = "http://127.0.0.1:1/topic"\n'
                    f'[routes.{name}]\nto = ["desk"]\nteams = ["North"]\n')

        def routes():
            return [each["name"] for each in server.call("ListRoutes")["routes"]]

        def reload(text, works):
            config.write_text(text)
            check = hearth("config", "check", config, check=False)
            self.assertEqual(check.returncode, 1 - works, check.stderr)
            server.process.send_signal(signal.SIGHUP)
            wait_for(lambda: f"hearth_config_last_reload_successful {works}\n" in server.scrape())

        config.write_text(route("first"))
        server = Server(self, "--config", config)
        reload(route("second") + "colour = 1\n", works=0)
        self.assertEqual(routes(), ["first"])
        wait_for(lambda: "hearth.toml:6" in server.log())
        reload(route("second"), works=1)
        self.assertEqual(routes(), ["second"])

        server.run("residents", "add", "a", "--timezone", "UTC", "--team", "North")
        refused = server.run("teams", "merge", "North", "Coast", "--yes", check=False)
        self.assertIn('route "second" would lose', refused.stderr)
        self.assertEqual(server.stop(), 0)


if __name__ == "__main__":
    unittest.main()
