"""Passwords, second factors and sessions."""
import http.client
import itertools
import json
import re
import subprocess
import time
import unittest

from harness import HEARTH, ApiError, Server, hearth, wait_for

PASSWORD = "twelve or more letters"
OWN_PAGE = {"X-Hearth-Request": "1"}


def post(server, path, body, headers):
    """Returns the status and the Set-Cookie header."""
    connection = http.client.HTTPConnection(server.http, timeout=60)
    connection.request("POST", path, json.dumps(body), headers)
    with connection.getresponse() as response:
        connection.close()
        return response.status, response.getheader("Set-Cookie")


def code_of(key, ahead=0):
    when = f"@{int(time.time()) + ahead}"
    return subprocess.check_output(["oathtool", "--totp", "-b", "-N", when, key], text=True).strip()


class SigningIn(unittest.TestCase):
    def setUp(self):
        self.server = Server(self)
        self.secret = self.server.run(
            "tokens", "add", "desk", "--role", "coordinator", "--team", "north"
        ).stdout.strip()
        self.server.run("tokens", "password", "desk", input=PASSWORD + "\n")

    def sign_in(self, **form):
        return post(
            self.server, "/session", form or {"name": "desk", "password": PASSWORD}, OWN_PAGE
        )

    def status_with(self, cookie, headers=OWN_PAGE):
        cookies = {"Cookie": "other=1; " + cookie.split(";")[0]}
        return post(self.server, "/api/v1/ListCaseload", {}, {**cookies, **headers})[0]

    def test_a_cookie_works_only_from_our_own_page(self):
        _, cookie = self.sign_in()
        self.assertIn("HttpOnly; SameSite=Strict", cookie)
        self.assertEqual(self.status_with(cookie), 200)
        self.assertEqual(self.status_with(cookie, {}), 401)
        self.assertEqual(post(self.server, "/session", {"token": self.secret}, {}), (403, None))
        with self.server.open("/") as page:
            self.assertNotIn("unsafe", page.headers["Content-Security-Policy"])

    def test_signing_out_a_new_password_and_revoking_each_end_a_session(self):
        for end in [
            lambda: post(
                self.server, "/session/end", {}, {"Cookie": cookie.split(";")[0], **OWN_PAGE}
            ),
            lambda: self.server.call(
                "SetPassword",
                {"password": PASSWORD + "!", "currentPassword": PASSWORD},
                self.secret,
            ),
            lambda: self.server.run("tokens", "revoke", "desk"),
        ]:
            _, cookie = self.sign_in(token=self.secret)
            self.assertEqual(self.status_with(cookie), 200)
            end()
            self.assertEqual(self.status_with(cookie), 401)

    def test_a_password_is_changed_only_by_someone_who_knows_it(self):
        for request, error in [
            ({"password": PASSWORD}, "403"),
            ({"name": "admin", "password": PASSWORD}, "403"),
            ({"password": "short", "currentPassword": PASSWORD}, "at least 12"),
        ]:
            self.assertRaisesRegex(
                ApiError, error, self.server.call, "SetPassword", request, self.secret
            )
        for path in self.server.data_dir.glob("*/*"):
            self.assertNotIn(PASSWORD.encode(), path.read_bytes())

    def test_a_secret_is_neither_overwritten_nor_left_without_a_holder(self):
        add = ["tokens", "add", "second", "--role", "administrator", "--output"]
        for path, cause in [(self.server.token_file, "exists"), (self.server.folder / "a/b", "No")]:
            self.assertIn(cause, self.server.run(*add, path, check=False).stderr)
        self.assertNotIn("second", self.server.run("tokens", "list").stdout)

    def test_a_team_without_residents_is_pointed_out(self):
        self.server.run("residents", "add", "flat-1", "--timezone", "UTC", "--team", "north")
        teams = ["--team", "north", "--team", "suoth"]
        added = self.server.run("tokens", "add", "both", "--role", "viewer", *teams)
        self.assertIn('"suoth"', added.stderr)
        self.assertNotIn("north", added.stderr)

    def test_guessing_is_stopped_whether_or_not_the_name_exists(self):
        for name in ("desk", "nobody"):
            statuses = [self.sign_in(name=name, password="wrong")[0] for _ in range(11)]
            self.assertEqual(statuses, [401] * 10 + [429])
        self.assertEqual(self.sign_in()[0], 429)
        self.assertEqual(self.sign_in(token=self.secret)[0], 200)
        self.assertEqual(self.server.run("privacy", "audit").stdout.count("UNAUTHENTICATED"), 10)

    def test_a_session_outlasts_a_crash_and_other_ports_but_not_a_restore(self):
        proxied = {"Host": "hearth.example.org", **OWN_PAGE}
        kept, ended = (post(self.server, "/session", {"token": self.secret}, proxied)[1]
                       for _ in range(2))
        self.server.run("backup", "make", self.server.folder / "backup")
        post(self.server, "/session/end", {}, {"Cookie": ended.split(";")[0], **proxied})
        self.server.kill()
        self.server.http = "127.0.0.1:0"
        self.server.start()
        self.assertEqual([self.status_with(each, proxied) for each in (kept, ended)], [200, 401])
        self.assertIn("SignOut", self.server.run("privacy", "audit").stdout)

        self.server.stop()
        self.server.lose_store()
        self.server.restore(self.server.folder / "backup")
        self.server.start()
        self.assertEqual([self.status_with(each, proxied) for each in (kept, ended)], [401, 401])
        self.assertEqual(self.sign_in()[0], 200)

    def test_a_request_that_is_held_back_does_not_outlast_a_revocation(self):
        body = json.dumps({"resident": {"timezone": "UTC", "team": "north"}}).encode()

        def slowly():
            wait_for(lambda: self.server.json("tokens", "list")["tokens"][1].get("lastUseTime"))
            self.server.run("tokens", "revoke", "desk")
            time.sleep(1.1)  # The server trusts an admission for a second, by the real clock.
            yield body

        connection = http.client.HTTPConnection(self.server.http, timeout=60)
        self.addCleanup(connection.close)
        connection.request("POST", "/api/v1/CreateResident", slowly(), {
            "Authorization": f"Bearer {self.secret}", "Content-Length": len(body)})
        self.assertEqual(connection.getresponse().status, 401)
        self.assertEqual(self.server.call("ListResidents")["residents"], [])

    def test_a_second_factor_from_the_command_line_guards_every_door(self):
        own, session = self.server.folder / "own.token", self.server.folder / "session"
        own.write_text(self.secret)
        flags = ["--server", self.server.grpc, "--token-file", str(own)]
        _, before = self.sign_in()
        with subprocess.Popen([HEARTH, "second-factor", "enrol", *flags], text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as enrol:
            print(PASSWORD, file=enrol.stdin, flush=True)
            shown = "".join(itertools.takewhile(lambda line: "Once" not in line, enrol.stdout))
            key = re.search(r"type in (\w+)", shown)[1]
            self.assertIn(f"otpauth://totp/Hearth:desk?secret={key}&", self.scan(shown))
            print(code_of(key), file=enrol.stdin, flush=True)
        self.assertEqual(enrol.returncode, 0)

        self.assertEqual(self.status_with(before), 401)
        for first in ({"name": "desk", "password": PASSWORD}, {"token": self.secret}):
            self.assertEqual(self.sign_in(**first), (400, None))
            self.assertEqual(self.sign_in(**first, code=code_of(key, -3600)), (403, None))
        self.assertEqual(self.sign_in(session=self.secret), (401, None))
        for path in ("/api/v1/ListAlerts", "/upload?name=a.csv", "/hooks/events?sensor=Hall"):
            self.assertRaisesRegex(ApiError, "401", self.server.open, path, b"{}", self.secret)
        self.assertIn("second factor", hearth("alerts", "list", *flags, check=False).stderr)

        sign_in = ["second-factor", "sign-in", *flags, "--output"]
        self.assertIn("other than a session", hearth(*sign_in, own, check=False).stderr)
        hearth(*sign_in, session, input=code_of(key, 30))
        hearth("alerts", "list", *flags[:-1], session)
        self.server.run("second-factor", "reset", "desk")
        self.assertEqual(hearth("alerts", "list", *flags[:-1], session, check=False).returncode, 1)
        self.assertEqual(self.sign_in()[0], 200)

    def scan(self, shown):
        """What a camera makes of the QR code in a terminal."""
        rows = [[int(block in dark) for block in line for _ in range(4)]
                for line in re.findall("107m(.*)\x1b", shown)
                for dark in ("▀█", "▄█") for _ in range(4)]
        picture = self.server.folder / "code.pbm"
        picture.write_text(f"P1 {len(rows[0])} {len(rows)}\n"
                           + "\n".join(" ".join(map(str, row)) for row in rows) + "\n")
        return subprocess.check_output(["zbarimg", "--quiet", "--nodbus", picture], text=True)

    def test_an_expiry_is_listed_and_is_a_metric(self):
        self.server.run("tokens", "add", "gateway", "--role", "administrator", "--program",
                        "--expires", "2100-01-01")
        self.assertRegex(self.server.run("tokens", "list").stdout, "gateway.*2100-01-01 00:00")
        metric = r"\nhearth_next_token_expiry_timestamp_seconds (\S+)"
        self.assertEqual(float(re.search(metric, self.server.scrape())[1]), 4102444800)
        self.server.run("tokens", "expiry", "gateway", "never")
        self.assertEqual(re.search(metric, self.server.scrape())[1], "+Inf")


if __name__ == "__main__":
    unittest.main()
