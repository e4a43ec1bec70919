"""Starting, stopping and watching the service, and the real homes from file to answer."""
import gzip
import os
import resource
import stat
import subprocess
import unittest

import grpc

from harness import (DATA, ApiError, Server, about_rocksdb_files, ago, hearth, hearth_json,
                     needs_data, wait_for)

SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"


def grpc_health(server, service=b""):
    with grpc.insecure_channel(server.grpc, [("grpc.enable_http_proxy", 0)]) as channel:
        return channel.unary_unary("/grpc.health.v1.Health/Check")(
            bytes([10, len(service)]) + service, timeout=10)


def send(server, count, first=0):
    events = [{"sensor": "Hall", "time": ago(seconds=first + i)} for i in range(count)]
    return server.call("IngestEvents", {"resident": "a", "events": events})


def stored(server):
    return len(server.run("export", "a").stdout.splitlines()) - 1


class Starting(unittest.TestCase):
    def test_the_data_is_private_and_no_secret_is_logged(self):
        server = Server(self)
        server.run("residents", "add", "a", "--timezone", "UTC")
        for path in [server.data_dir, *server.data_dir.rglob("*")]:
            self.assertEqual(stat.S_IMODE(path.stat().st_mode) & 0o077, 0, path)
            if path.is_file() and path != server.token_file:
                self.assertNotIn(server.token.encode(), path.read_bytes())
        self.assertEqual(server.stop(), 0)
        self.assertNotIn(server.token, server.log())

    def test_health_knows_the_services(self):
        server = Server(self)
        self.assertEqual(grpc_health(server, b"hearth.v1.EventService"), SERVING)
        self.assertRaisesRegex(grpc.RpcError, "NOT_FOUND", grpc_health, server, b"other")

    def test_a_second_server_is_told_what_is_in_its_way(self):
        server = Server(self)
        free = {f"--{name}-listen": "127.0.0.1:0" for name in ("grpc", "http", "metrics")}
        for options, cause in [
            ({"--data-dir": server.data_dir}, "is locked"),
            ({"--grpc-listen": server.grpc}, "already in use"),
            ({"--http-listen": server.http}, "already in use"),
            ({"--metrics-listen": server.metrics}, "already in use"),
            ({"--grpc-listen": "0.0.0.0:0"}, "--tls-by-proxy"),
            ({"--http-listen": "0.0.0.0:0"}, "--tls-by-proxy"),
            ({"--keep-days": "7"}, "at least 120 days"),
        ]:
            options = {"--data-dir": server.folder / "other", **free, **options}
            done = hearth(
                "serve", *[word for pair in options.items() for word in pair],
                *server.database_flags, check=False
            )
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, done.stderr)

    def test_health_needs_no_token_and_reflection_does(self):
        server = Server(self)
        self.assertEqual(grpc_health(server), SERVING)
        with grpc.insecure_channel(server.grpc, [("grpc.enable_http_proxy", 0)]) as channel:
            ask = channel.stream_stream(
                "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
            )
            list_services = b"\x3a\x00"
            signed = [("authorization", f"Bearer {server.token}")]
            self.assertIn(
                b"hearth.v1.EventService", next(ask(iter([list_services]), metadata=signed))
            )
            refused = ask(iter([list_services]))
            self.assertNotIn(b"hearth.v1", next(refused))
            self.assertEqual(refused.code(), grpc.StatusCode.UNAUTHENTICATED)

    def test_metrics_pass_promtool_and_name_nobody(self):
        server = Server(self)
        server.run("residents", "add", "a", "--timezone", "UTC", "--name", "Simulated Name")
        send(server, 3)
        server.run("residents", "show", "Simulated Stranger", check=False)
        packed = server.call("ListEvents", {"resident": "a", "packed": True})["packed"]
        self.assertEqual(packed["sensorIndexes"], [0, 0, 0])
        page = server.scrape()
        subprocess.run(["promtool", "check", "metrics"], input=page, text=True, check=True)
        self.assertIn("hearth_events_stored_total 3\n", page)
        self.assertNotIn("Simulated", page + server.log())


class Mistakes(unittest.TestCase):
    def test_each_is_named_and_harms_nothing(self):
        server = Server(self)
        events, rows = server.folder / "events.csv", "resident,time,location\n"
        rows += "a,2026-01-05 09:00,Hall\n" * 2 + "b,2026-01-05 09:00,Hall\n"
        events.write_text(rows)
        done = hearth("analyze", events, "--report", events, check=False)
        self.assertRegex(done.stderr, "(?s)Passed over 1 repeat.*left alone")
        self.assertEqual(events.read_text(), rows)

        server.run("residents", "add", "b", "--timezone", "UTC")
        importing = ["import", events, "--timezone", "UTC"]
        self.assertIn("is not one", server.run(*importing, "--as-resident=c", check=False).stderr)
        server.run("privacy", "consent", "b", "withdrawn")
        for command, cause in [
            (importing, "withdrawn consent"),
            (["residents", "add", "b ", "--timezone", "UTC"], "space"),
            (["residents", "sensor", "b", "M03", "--retired", "yes"], "no sensor"),
            (["life", "add", "b", "away", "--from=2026-01-05", "--until=2026-01-05"], "as it"),
            (["history", "days", "b", "--from", "2026-01-05", "--to", "2026-01-01"], "after"),
        ]:
            self.assertIn(cause, server.run(*command, check=False).stderr)
        self.assertEqual([r["id"] for r in server.call("ListResidents")["residents"]], ["b"])


class Durability(unittest.TestCase):
    def setUp(self):
        self.server = Server(self)
        self.server.run("residents", "add", "a", "--timezone", "UTC")
        send(self.server, 100)

    @about_rocksdb_files
    def test_a_failing_disk_turns_health_red_until_it_works_again(self):
        server, unlimited = self.server, resource.RLIM_INFINITY
        channel = grpc.insecure_channel(server.grpc, [("grpc.enable_http_proxy", 0)])
        self.addCleanup(channel.close)
        watch = channel.unary_stream("/grpc.health.v1.Health/Watch")(b"", timeout=60)
        self.assertEqual(next(watch), SERVING)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1000, unlimited))
        with self.assertRaisesRegex(ApiError, "503.*File too large"):
            send(server, 100, first=1000)
        self.assertEqual(next(watch), NOT_SERVING)
        self.assertEqual(grpc_health(server), NOT_SERVING)
        self.assertRaisesRegex(ApiError, "503", server.open, "/healthz")
        self.assertIn("hearth_store_healthy 0", server.scrape())
        self.assertEqual(stored(server), 100)

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        wait_for(lambda: "works again" in server.log())
        self.assertEqual(grpc_health(server), SERVING)
        send(server, 50, first=2000)
        server.kill()
        server.start()
        self.assertEqual(stored(server), 150)

    @about_rocksdb_files
    def test_a_full_disk_loses_nothing_and_recovers_once_there_is_room(self):
        server = self.server
        server.stop()
        mount = ["mount", "-t", "tmpfs", "-o", "size=20m", "tmpfs", server.data_dir]
        if subprocess.run(mount, capture_output=True).returncode != 0:
            self.skipTest("a small disk cannot be mounted")
        self.addCleanup(subprocess.run, ["umount", "--lazy", server.data_dir])
        ballast = server.data_dir / "ballast"
        ballast.write_bytes(bytes((20 << 20) - 200_000))
        server.start()
        server.run("residents", "add", "a", "--timezone", "UTC")
        acknowledged = 0
        with self.assertRaisesRegex(ApiError, "503.*No space left"):
            while acknowledged < 10 ** 6:
                acknowledged += send(server, 10_000, first=acknowledged)["stored"]
        wait_for(lambda: grpc_health(server) == NOT_SERVING)
        self.assertEqual(stored(server), acknowledged)

        ballast.unlink()
        wait_for(lambda: "works again" in server.log())
        self.assertEqual(grpc_health(server), SERVING)
        send(server, 50, first=10 ** 7)
        server.kill()
        server.start()
        self.assertIn(stored(server) - acknowledged, (50, 10_050))

    def test_a_backup_restores_whole_or_not_at_all(self):
        server, backup = self.server, self.server.folder / "backup"
        server.run("backup", "make", backup)
        events = server.run("export", "a").stdout
        send(server, 10, first=1000)
        self.assertEqual(stat.S_IMODE(backup.stat().st_mode), 0o600)
        self.assertIn("exists already", server.run("backup", "make", backup, check=False).stderr)
        self.assertIn("1 residents, 100 events", hearth("backup", "verify", backup).stdout)
        self.assertIn("there is a store", server.restore(backup, check=False).stderr)

        whole, damaged = backup.read_bytes(), server.folder / "damaged"
        server.stop()
        server.lose_store()
        for content in [
            b"",
            b"text",
            whole[:-20],
            whole[: len(whole) // 2],
            gzip.compress(gzip.decompress(whole).replace(b"Hall", b"Hell")),
        ]:
            damaged.write_bytes(content)
            self.assertIn("damaged or cut short", server.restore(damaged, check=False).stderr)
            self.assertEqual(os.listdir(server.data_dir), [])
        server.restore(backup)
        earlier_token = server.token
        server.start()
        self.assertEqual(server.run("export", "a").stdout, events)
        self.assertEqual(server.call("GetCaller", token=earlier_token)["name"], "admin")


@needs_data
class RealHomes(unittest.TestCase):
    def test_a_service_gives_what_the_files_do_before_and_after_a_restart(self):
        files = [*sorted((DATA / "tihm").glob("*.csv")), "--timezone", "Europe/London"]
        analysis = hearth_json("analyze", *files, "--include", "clusters")
        self.assertEqual(len(analysis["residents"]), 28)
        self.assertEqual(sum(int(r["activations"]) for r in analysis["residents"]), 501476)
        self.assertTrue(analysis["alerts"])

        server = Server(self)
        server.run("import", *files)

        def answers():
            days = {
                r["id"]: server.call(
                    "ListDaySummaries",
                    {"resident": r["id"], "endDate": "2019-06-30", "pageSize": 366},
                )["days"]
                for r in analysis["residents"]
            }
            return days, server.call("ListCohortModels", {"date": "2019-06-30"})["models"]

        days, models = answers()
        self.assertEqual(models, analysis["cohortModels"])
        for resident in analysis["residents"]:
            own = days[resident["id"]]
            self.assertEqual(
                sum(int(day["activations"]) for day in own), int(resident["activations"])
            )
            self.assertEqual(
                [
                    {**cluster, "room": room["room"]}
                    for day in own
                    for room in day["rooms"]
                    for cluster in room["clusters"]
                ],
                resident["temporalClusters"],
            )
        self.assertEqual(server.call("ListAlerts")["alerts"], [])
        server.kill()
        server.start()
        self.assertTrue(answers() == (days, models))


if __name__ == "__main__":
    unittest.main()
