"""`hearth import`, `export` and `home`, against a real server."""
import bz2
import gzip
import json
import lzma
import unittest
import zipfile

from harness import DATA, Server, hearth, hearth_json, needs_data, scratch_folder

LONDON = ["--timezone", "Europe/London"]


def rows(first_day, last_day):
    return "resident,time,location\n" + "".join(
        f"ann,2024-03-{day:02} {hour:02}:00:00,{room}\n" for day in range(first_day, last_day + 1)
        for hour, room in ((8, "Kitchen"), (22, "Bedroom")))


class FilesTest(unittest.TestCase):
    def setUp(self):
        self.folder = scratch_folder(self)

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def assert_stores(self, server, path, stored, repeated, *options):
        report = server.json("import", path, *options)
        self.assertEqual((int(report["stored"]), int(report["repeated"])), (stored, repeated), path)

    def test_overlapping_imports_add_nothing_twice_however_they_come(self):
        server = Server(self)
        self.assert_stores(server, self.write("a.csv", rows(1, 10)), 20, 0, *LONDON)
        for day, (ending, packing) in enumerate((("gz", gzip), ("bz2", bz2), ("xz", lzma)), 11):
            path = self.write(f"b.csv.{ending}", packing.compress(rows(day - 2, day).encode()))
            self.assert_stores(server, path, 2, 4)
        with zipfile.ZipFile(self.folder / "c.zip", "w") as archive:
            archive.writestr("README", "Not events.")
            archive.writestr("excel.txt", rows(13, 14).replace(",", "\t").encode("utf-16"))
        self.assert_stores(server, self.folder / "c.zip", 2, 2)
        with open(self.write("d.gz", gzip.compress(rows(1, 15).encode())), "rb") as piped:
            done = server.run("import", "-", stdin=piped)
        self.assertIn("Stored 2 new events, and passed over 28 repeats", done.stdout)
        self.assertIn("Europe/London (as stored)", done.stderr)
        self.assertEqual(len(server.run("export", "ann").stdout.splitlines()), 1 + 30)

    def test_a_file_in_the_wrong_zone_is_warned_of_and_can_be_undone(self):
        def busy(name, days, offset):
            return self.write(name, "resident,time,location\n" + "".join(
                f"ann,2024-03-{day:02}T{hour:02}:{hour * 2:02}:00{offset},Kitchen\n"
                for day in days for hour in range(7, 23)))

        server = Server(self)

        def stored():
            return (server.run("export", "ann").stdout,
                    server.call("ListDaySummaries", {"resident": "ann"}))

        server.run("import", busy("right.csv", range(1, 6), "Z"), *LONDON)
        overlap = server.json("import", busy("more.csv", range(4, 8), "Z"))
        self.assertEqual(overlap["residents"][0]["clashingDates"], [])
        before = stored()

        wrong = busy("wrong.csv", range(6, 10), "+02:00")
        preview = server.json("import", wrong, "--dry-run")
        self.assertEqual(preview["residents"][0]["clashingDates"], ["2024-03-06", "2024-03-07"])
        done = server.run("import", wrong)
        self.assertIn("already has other events for the same hours on 2 days", done.stderr)
        self.assertNotEqual(stored()[1], before[1])

        imports = {entry["name"]: entry for entry in server.json("imports", "list")["imports"]}
        self.assertEqual({name: int(entry["stored"]) for name, entry in imports.items()},
                         {"right.csv": 80, "more.csv": 32, "wrong.csv": 64})
        self.assertIn("Removed 64 events from ann",
                      server.run("imports", "undo", imports["wrong.csv"]["id"]).stdout)
        self.assertEqual(stored(), before)
        self.assertNotIn("wrong.csv", server.run("imports", "list").stdout)

    def test_an_export_imports_back_to_the_same_events(self):
        first, second = Server(self), Server(self)
        door = {"name": '=Küche, "left"', "room": "Snug; east", "kind": "SENSOR_KIND_OUTSIDE_DOOR"}
        first.call("CreateResident",
                   {"resident": {"id": "ann", "timezone": "Asia/Kolkata", "sensors": [door]}})
        first.call("IngestEvents", {"resident": "ann", "history": True, "events": [
            {"sensor": '=Küche, "left"', "time": "2024-03-01T08:00:00.001Z", "batteryPercent": 0},
            {"sensor": "M003", "time": "2024-03-01T08:00:00.001Z", "value": "EVENT_VALUE_INACTIVE"},
            {"sensor": "Hall temperature", "time": "2024-03-01T09:00:00Z", "number": -1},
            {"sensor": "Kettle", "time": "2024-03-01T09:01:00Z", "number": 0},
            {"sensor": "Smoke", "time": "2024-03-02T08:00:00Z"},
            {"time": "2024-03-03T00:00:00Z", "value": "EVENT_VALUE_HEARTBEAT"}]})
        exported = first.run("export", "ann").stdout
        self.assertIn("'=Küche", exported)
        second.run("import", "-", input=exported)
        request = {"resident": "ann"}
        self.assertCountEqual(second.call("ListEvents", request)["events"],
                              first.call("ListEvents", request)["events"])
        self.assertCountEqual(second.run("export", "ann").stdout.split("\n"), exported.split("\n"))
        as_json = self.write("a.jsonl", first.run("export", "ann", "--json").stdout)
        self.assert_stores(first, as_json, 0, 6)
        self.assertEqual(list(map(json.loads, as_json.read_text().splitlines())),
                         [{**event, "resident": "ann"}
                          for event in first.call("ListEvents", request)["events"]])

    def test_many_batches_of_interleaved_homes_come_back_whole(self):
        server = Server(self)
        times = range(1_700_000_000, 1_700_120_000)
        text = "".join(f"{'bo' if time % 100 == 0 else 'ann'},{time},Hall\n" for time in times)
        path = self.write("a.csv", "resident,time,room\n" + text)
        self.assert_stores(server, path, len(times), 0, *LONDON)
        lines = server.run("export", "ann").stdout.splitlines()[1:]
        self.assertEqual((len(lines), len(set(lines))), (118_800, 118_800))
        self.assertEqual(lines[-1], "ann,2023-11-16T07:33:19.000Z,Hallway,active,Hall,motion,,"
                                    "Europe/London")

    def test_a_file_goes_into_a_chosen_resident_and_a_room_can_be_emptied(self):
        server = Server(self)
        server.run("residents", "add", "ann", *LONDON)
        rows = self.write("hub.csv", "resident,time,sensor\nhub-7,2024-03-01 08:00,Kitchen\n")
        server.run("import", rows, "--into", "ann")
        server.run("residents", "sensor", "ann", "Kitchen", "--room", "")
        [resident] = server.call("ListResidents", {})["residents"]
        self.assertEqual([(each["name"], each["room"]) for each in resident["sensors"]],
                         [("Kitchen", "")])

    def test_naming_a_sensor_recomputes_the_history(self):
        server = Server(self)
        log = self.write("ann.txt", "".join(f"2024-03-0{day} 08:00 M003 ON\n" for day in "12345"))
        self.assertIn("Kept 1 sensor with no room: M003", server.run("import", log, *LONDON).stderr)

        def rooms():
            [day] = server.call("ListDaySummaries", {
                "resident": "ann", "startDate": "2024-03-02", "endDate": "2024-03-02"})["days"]
            self.assertEqual(day["activations"], 1)
            return [room["room"] for room in day["rooms"]]

        self.assertEqual(rooms(), [])
        draft = hearth("home", "draft", log).stdout.replace('room = ""', 'room = "kitchen"')
        server.run("import", "--home", self.write("home.toml", draft))
        self.assertEqual(rooms(), ["Kitchen"])
        self.assertIn('"M003" = { room = "Kitchen"', server.run("home", "show", "ann").stdout)

    def test_bad_input_names_the_cause_and_stores_nothing(self):
        server = Server(self)
        good = self.write("good.csv", rows(1, 20))
        for arguments, cause in (
                ([good], "time zone of new resident"),
                ([good, "--timezone", "Europe/Lundon"], "unknown time zone"),
                ([good, self.folder / "absent.csv", *LONDON], "absent.csv: No such file"),
                ([good, self.folder, *LONDON], "Is a directory"),
                ([good, self.write("cut.gz", gzip.compress(good.read_bytes())[:-30]), *LONDON],
                 "cut.gz: it is damaged or cut short"),
                ([good, self.write("bad.csv", rows(30, 32)), *LONDON], "bad.csv: line 6"),
                ([self.write("order.csv", "time,room\n01/03/2024 08:00,Hall\n"), *LONDON],
                 "--date-order")):
            done = server.run("import", *arguments, check=False)
            self.assertEqual(done.returncode, 1, cause)
            self.assertIn(cause, done.stderr)
        server.run("import", good, "--dry-run", *LONDON)
        self.assertEqual(server.call("ListResidents")["residents"], [])
        done = server.run("export", "ann", check=False)
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("ann", done.stderr)

    def test_a_few_unreadable_rows_are_listed_and_the_rest_is_stored(self):
        path = self.write("a.csv", rows(1, 20) + "ann,2999-01-01 08:00,Kitchen\n")
        done = Server(self).run("import", path, "--json", *LONDON, check=False)
        self.assertEqual((done.returncode, json.loads(done.stdout)["stored"]), (1, "40"))
        self.assertIn("a.csv: line 42: 2999-01-01 08:00 GMT is in the future", done.stderr)

    @needs_data
    def test_real_files_give_their_published_counts(self):
        for pattern, activations in (("tihm/*.csv", 501_476), ("labelled/events.txt", 127_436),
                                     ("formats/kasteren-a.txt", 1319),
                                     ("formats/ordonez-b.csv", 2333)):
            report = hearth_json("import", *DATA.glob(pattern), "--dry-run", *LONDON)
            self.assertEqual(sum(int(home["activations"]) for home in report["residents"]),
                             activations, pattern)


if __name__ == "__main__":
    unittest.main()
