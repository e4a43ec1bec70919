"""Damages the store of a service, and follows the operations page from there."""
import shutil
import unittest

from harness import ApiError, Server, about_rocksdb_files, ago, hearth, scratch_folder, wait_for
from receivers import Webhook

RESIDENTS = ["flat-1", "flat-2", "flat-3"]


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def flip(path, place):
    content = bytearray(path.read_bytes())
    content[place] ^= 4
    path.write_bytes(content)


@about_rocksdb_files
class Damage(unittest.TestCase):
    def setUp(self):
        self.hook = Webhook(self).start()
        config = scratch_folder(self) / "hearth.toml"
        config.write_text(self.hook.config("hook") + 'routes.all.to = "hook"')
        self.server = Server(self, "--config", config)
        self.store = self.server.data_dir / "store"
        for resident in RESIDENTS:
            self.server.call("CreateResident", {"resident": {"id": resident, "timezone": "UTC"}})
            self.send(resident)
        role = "ROLE_ADMINISTRATOR"
        self.kept, self.revoked = (
            self.server.call("CreateToken", {"token": {"name": name, "role": role}})["secret"]
            for name in ("kept", "revoked"))
        self.server.call("RevokeToken", {"name": "revoked"})

    def send(self, resident):
        events = [{"sensor": "Hall", "time": ago(minutes=m), "value": "EVENT_VALUE_ACTIVE"}
                  for m in range(30, 0, -1)]
        self.server.call("IngestEvents", {"resident": resident, "events": events})

    def works(self, token):
        try:
            return bool(self.server.call("ListResidents", token=token))
        except ApiError:
            return False

    def verify(self):
        return hearth("store", "verify", "--data-dir", self.server.data_dir, check=False)

    def salvage(self):
        """Starts the service on what is left, and returns what the command said."""
        old, new = self.server.data_dir, scratch_folder(self) / "new"
        before = files_of(old)
        said = hearth("store", "salvage", "--data-dir", old, "--to", new).stdout
        self.assertEqual(files_of(old), before)
        shutil.rmtree(old)
        shutil.move(new, old)
        self.assertIn("whole", self.verify().stdout)
        self.server.start()
        self.server.open("/healthz").close()
        self.assertFalse(self.works(self.revoked))
        return said

    def expect_refusal(self):
        before = files_of(self.server.data_dir)
        for _ in range(2):
            self.assertRaisesRegex(AssertionError, "hearth store salvage", self.server.start)
        self.assertEqual(files_of(self.server.data_dir), before)

    def damage_block_of(self, loss):
        """Flips a bit in a table file such that this is all that is lost."""
        self.server.stop()
        table = max(self.store.glob("*.sst"))
        for place in range(10, table.stat().st_size, 45):
            flip(table, place)
            losses = [line for line in self.verify().stdout.splitlines() if line.startswith("  ")]
            if len(losses) == 1 and loss in losses[0]:
                return
            flip(table, place)
        self.fail(f"no bit costs just {loss}")

    def expect_only_one_unseen(self, resident):
        self.server.start()
        cases = {case["resident"]: case for case in self.server.call("ListCaseload")["cases"]}
        self.assertEqual(sorted(cases), RESIDENTS)
        for each, case in cases.items():
            self.assertEqual("damaged" in case["reason"], each == resident, case)
            self.assertEqual(case["state"] == "CASE_STATE_CANNOT_SEE", each == resident, case)
            if each != resident:
                self.send(each)
        wait_for(lambda: "NOT_CHECKED" in str([post.json for post in self.hook.posts]))
        self.assertRaisesRegex(ApiError, "damaged", self.server.open, "/healthz")
        exported = self.server.run("data", "measures", check=False)
        self.assertIn(f'"{resident}" are damaged', exported.stderr)
        self.assertIn("hearth_store_damaged 1", self.server.scrape())
        self.assertIn("hearth store salvage", self.server.log())
        self.assertNotIn("flat-", self.server.log())
        self.assertNotIn("works again", self.server.log())
        self.server.stop()

    def test_a_log_that_lost_a_revocation_is_refused_and_salvage_revokes_all(self):
        self.server.kill()
        log = max(self.store.glob("*.log"))
        log.write_bytes(log.read_bytes()[:-150])
        self.expect_refusal()
        self.assertNotEqual(self.verify().returncode, 0)
        self.assertIn("every token is revoked", self.salvage())
        self.assertFalse(self.works(self.kept))
        self.assertEqual(len(self.server.call("ListResidents")["residents"]), len(RESIDENTS))

    def test_without_current_nothing_is_deleted_or_lost(self):
        self.server.stop()
        (self.store / "CURRENT").unlink()
        self.expect_refusal()
        self.assertIn("No record is lost", self.salvage())
        self.assertTrue(self.works(self.kept))

    def test_damaged_events_touch_one_resident(self):
        self.damage_block_of("flat-2: events")
        self.expect_only_one_unseen("flat-2")
        self.assertIn("flat-2: events from 20", self.salvage())
        self.assertTrue(self.works(self.kept))
        self.send("flat-2")

    def test_a_damaged_record_touches_one_resident(self):
        self.damage_block_of("flat-2: the record")
        self.expect_only_one_unseen("flat-2")
        self.assertIn("flat-2: has a new record", self.salvage())
        self.send("flat-2")


if __name__ == "__main__":
    unittest.main()
