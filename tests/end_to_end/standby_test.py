"""Nodes that share one PostgreSQL: the lease, standing by, and moving a store in and out."""
import json
import os
import shutil
import signal
import subprocess
import threading
import unittest
import urllib.error
import urllib.request

from harness import use_debian_python

use_debian_python()
import grpc  # noqa: E402
from harness import (HEARTH, LOCAL, ApiError, Server, ago, hearth, postgres,  # noqa: E402
                     scratch_folder, wait_for)
from postgres import Postgres  # noqa: E402
from receivers import Webhook, new_resident  # noqa: E402

SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"
ANY_PORTS = [f"--{name}-listen=127.0.0.1:0" for name in ("grpc", "http", "metrics")]


def health(node):
    """By gRPC and by HTTP. Nothing while its ports are closed."""
    try:
        with grpc.insecure_channel(node.grpc, [("grpc.enable_http_proxy", 0)]) as channel:
            by_grpc = channel.unary_unary("/grpc.health.v1.Health/Check")(b"", timeout=10)
        with LOCAL.open(f"http://{node.metrics}/healthz", timeout=10) as response:
            return by_grpc, response.status
    except urllib.error.HTTPError as error:
        with error:
            return by_grpc, error.code
    except (grpc.RpcError, OSError):
        return None


def becomes_active(node):
    wait_for(lambda: "is ready" in node.log().rpartition("stands by.")[2])


def becomes_warm(node):
    wait_for(lambda: all(line in node.scrape().splitlines() for line in [
        "hearth_node_active 0", "hearth_node_standing_by 1", "hearth_standby_cold_homes 0"]))


def press(node, resident):
    events = [{"sensor": "Pendant", "time": ago()}]
    node.call("IngestEvents", {"resident": resident, "events": events})


def from_page(node, path, body, cookie=""):
    """As from a browser, through a proxy."""
    headers = {"Host": "hearth.example.org", "X-Hearth-Request": "1", "Cookie": cookie}
    url = f"http://{node.http}{path}"
    return LOCAL.open(urllib.request.Request(url, json.dumps(body).encode(), headers), timeout=60)


def sign_in(node):
    with from_page(node, "/session", {"token": node.token}) as answer:
        return answer.headers["Set-Cookie"].split(";")[0]


def files_with(text, folder):
    def holds(path):
        try:
            return text in path.read_bytes()
        except OSError:  # A folder, or gone.
            return False
    return list(filter(holds, folder.rglob("*")))


class Lease(unittest.TestCase):
    def setUp(self):
        self.database = postgres().new_database()

    def node(self, hook=None, like=None):
        config = scratch_folder(self) / "hearth.toml"
        config.write_text(hook.config("hook") + 'routes.all.to = "hook"' if hook else "")
        return Server(self, "--config", config, database=self.database, stands_by_for=like)

    def test_a_standby_says_so_and_takes_over_from_a_node_that_is_stopped(self):
        first = self.node()
        first.run("simulate", "--residents", 1, "--days", 3)
        events = first.run("export", "simulated-1-001").stdout
        second = self.node(like=first)
        kept, ended = sign_in(first), sign_in(first)
        from_page(first, "/session/end", {}, ended).close()
        becomes_warm(second)
        self.assertIn("hearth_certificate_expiry_timestamp_seconds", second.scrape())
        self.assertEqual((health(first), health(second)), ((SERVING, 200), (NOT_SERVING, 503)))
        self.assertRaisesRegex(ApiError, "503.*stands by", second.call, "ListAlerts")
        self.assertRaisesRegex(ApiError, "503.*stands by", second.open, "/")
        with grpc.insecure_channel(second.grpc, [("grpc.enable_http_proxy", 0)]) as channel:
            self.assertRaisesRegex(grpc.RpcError, "(?s)UNAVAILABLE.*stands by", channel.unary_unary(
                "/hearth.v1.EventService/IngestEvents"), b"")

        second.process.send_signal(signal.SIGSTOP)
        self.assertEqual(first.stop(), 0)
        self.assertEqual(postgres().sql("SELECT holder FROM hearth.lease", self.database), "")
        second.process.send_signal(signal.SIGCONT)
        becomes_active(second)
        self.assertEqual(health(second), (SERVING, 200))
        self.assertEqual(second.call("GetCaller")["name"], "admin")
        self.assertEqual(second.run("export", "simulated-1-001").stdout, events)
        from_page(second, "/api/v1/ListAlerts", {}, kept).close()
        with self.assertRaisesRegex(urllib.error.HTTPError, "401"):
            from_page(second, "/api/v1/ListAlerts", {}, ended)

    def test_a_node_that_was_frozen_writes_and_sends_nothing(self):
        thawed = threading.Event()
        # Each node has its own receiver. The first keeps its sender waiting, and then refuses.
        stale, fresh = Webhook(self, lambda: thawed.wait() and 503).start(), Webhook(self).start()
        self.addCleanup(thawed.set)
        first = self.node(stale)
        second = self.node(fresh, like=first)
        first.call("CreateResident", new_resident("a"))
        press(first, "a")
        wait_for(lambda: stale.posts)
        first.process.send_signal(signal.SIGSTOP)
        becomes_active(second)
        wait_for(lambda: fresh.posts)
        self.assertEqual(fresh.posts[0].headers["webhook-id"], stale.posts[0].headers["webhook-id"])

        threading.Timer(0.2, first.process.send_signal, [signal.SIGCONT]).start()
        thawed.set()
        with self.assertRaises((ApiError, OSError)):
            first.call("CreateResident", new_resident("b"))
        wait_for(lambda: "stands by." in first.log())
        becomes_warm(first)
        self.assertEqual(len(stale.posts), 1)
        second.stop()
        becomes_active(first)
        self.assertEqual([each["id"] for each in first.call("ListResidents")["residents"]], ["a"])
        [alert] = first.call("ListAlerts")["alerts"]
        [delivery] = first.call("GetAlert", {"alert": alert["id"]})["deliveries"]
        self.assertEqual(delivery["state"], "DELIVERY_STATE_DELIVERED")

    def test_an_erasure_reaches_the_standby_and_the_databases_tables(self):
        first = self.node()
        first.run("simulate", "--residents", 2, "--days", 3)
        gone, stays = b"simulated-1-001", b"simulated-1-002"
        second = self.node(like=first)
        becomes_warm(second)
        oid = postgres().sql("SELECT oid FROM pg_database WHERE datname = current_database()",
                             self.database)
        folders = [second.data_dir, postgres().folder / "data/base" / oid]
        postgres().sql("ANALYZE", self.database)
        postgres().sql("CHECKPOINT")
        for folder in folders:
            self.assertTrue(files_with(gone, folder))
        first.run("privacy", "erase", gone.decode(), "--yes")
        postgres().sql("CHECKPOINT")
        for folder in [first.data_dir, *folders]:
            wait_for(lambda: not files_with(gone, folder))
        self.assertTrue(files_with(stays, folders[1]))

    def test_a_node_waits_for_a_database_that_is_down(self):
        with Postgres() as own:
            self.database = own.new_database()
            node = self.node()
            node.call("CreateResident", new_resident("a"))
            own.crash()
            wait_for(lambda: health(node) == (NOT_SERVING, 503))
            wait_for(lambda: "stands by." in node.log())
            wait_for(lambda: "hearth_record_reachable 0" in node.scrape())
            own.start()
            becomes_active(node)
            press(node, "a")
            own.crash()
            self.assertEqual(node.stop(), 0)


class SetUp(unittest.TestCase):
    def refusal(self, folder, *options):
        done = hearth("serve", "--data-dir", folder, *ANY_PORTS, *options, check=False)
        self.assertEqual(done.returncode, 1)
        return done.stderr

    def test_what_would_lose_writes_or_show_a_password_is_refused_or_warned_of(self):
        folder = scratch_folder(self)
        said = self.refusal(folder, "--database", "postgresql://hearth:hunter2@127.0.0.1:1/hearth")
        self.assertIn("passfile", said)
        self.assertNotIn("hunter2", said)
        with Postgres("fsync=off") as careless:
            said = self.refusal(folder, "--database", careless.new_database())
        self.assertIn("fsync = off", said)
        several = postgres().new_database().replace("127.0.0.1", "127.0.0.1,127.0.0.1")
        node = Server(self, database=several)
        self.assertIn("UNSAFE: the database waits for no replica", node.log())
        self.assertIn("hearth_database_safe 0", node.scrape())

    def test_a_store_moves_in_and_out_and_overwrites_nothing(self):
        server, database = Server(self, database=""), postgres().new_database()
        folder = server.data_dir

        def move(to, data_dir=folder):
            return hearth("store", "move", "--data-dir", data_dir, "--database", database,
                          "--to", to, check=False)

        def held():
            return [server.run(*command).stdout for command in [
                ["export", "simulated-1-001"], ["residents", "show", "simulated-1-002"],
                ["history", "days", "simulated-1-002"]]]

        server.run("simulate", "--residents", 2, "--days", 9, "--until", ago(days=2))
        before = held()
        self.assertIn("another Hearth", move("database").stderr)
        server.stop()
        self.assertIn("store move", self.refusal(folder, "--database", database))
        self.assertIn("no store in the database", move("folder", server.folder / "other").stderr)
        self.assertIn("Copied and checked", move("database").stdout)
        self.assertIn("give --database", self.refusal(folder))
        shutil.copytree(folder / "store.moved", server.folder / "other/store")
        self.assertIn("in the database already", move("database", server.folder / "other").stderr)
        self.assertIn("there is a store", move("folder", server.folder / "other").stderr)

        server.database = database
        server.start()
        self.assertEqual(held(), before)
        server.call("CreateResident", new_resident("newcomer"))
        self.assertIn("stop every node", move("folder").stderr)
        server.stop()
        self.assertIn("Copied and checked", move("folder").stdout)
        self.assertIn("moved out", self.refusal(server.folder / "node", "--database", database))
        server.database = ""
        server.start()
        self.assertEqual(held(), before)
        server.run("residents", "show", "newcomer")

    def test_a_backup_passes_through_age_from_either_engine_to_the_other(self):
        server = Server(self, database="")
        server.run("simulate", "--residents", 1, "--days", 3)
        events, token = server.run("export", "simulated-1-001").stdout, server.token

        def shell(command):
            return subprocess.run(
                ["bash", "-o", "pipefail", "-c", command], cwd=server.folder, text=True,
                capture_output=True, env={
                    **os.environ, "hearth": HEARTH, "database": server.database,
                    "HEARTH_SERVER": server.grpc, "HEARTH_TOKEN_FILE": str(server.token_file)})

        self.assertEqual(shell("age-keygen -o key && age-keygen -y key > public").returncode, 0)
        restore = ('age -d -i key | "$hearth" backup restore - --data-dir data '
                   '${database:+--database "$database"}')
        for database in postgres().new_database(), "":
            made = shell('"$hearth" backup make - | age -R public > backup.age')
            self.assertEqual(made.returncode, 0, made.stderr)
            self.assertIn("No space left", shell('"$hearth" backup make - > /dev/full').stderr)
            self.assertIn("whole: 1 residents",
                          shell('age -d -i key backup.age | "$hearth" backup verify -').stdout)
            server.stop()
            shutil.rmtree(server.data_dir)
            server.database = database
            self.assertIn("cut short", shell(f"head -c -9 backup.age | {restore}").stderr)
            self.assertIn("Restored 1 residents", shell(f"<backup.age {restore}").stdout)
            self.assertIn("already", shell(f"<backup.age {restore}").stderr)
            server.start()
            self.assertEqual(server.run("export", "simulated-1-001").stdout, events)
            self.assertEqual(server.call("GetCaller", token=token)["name"], "admin")


if __name__ == "__main__":
    unittest.main()
