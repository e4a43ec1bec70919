"""Signing in, and TLS."""
import http.client
import json
import os
import ssl
import subprocess
import unittest

from harness import ApiError, Server, hearth, scratch_folder

PASSWORD = "twelve or more letters"
OWN_PAGE = {"X-Hearth-Request": "1"}


def post(server, path, body, headers):
    """Returns the status and the Set-Cookie header."""
    connection = http.client.HTTPConnection(server.http, timeout=60)
    connection.request("POST", path, json.dumps(body), headers)
    with connection.getresponse() as response:
        connection.close()
        return response.status, response.getheader("Set-Cookie")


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


class Tls(unittest.TestCase):
    def test_both_ports_speak_it(self):
        folder = scratch_folder(self)
        certificate, key = folder / "certificate", folder / "key"
        subprocess.run(
            [
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "ec",
                "-pkeyopt",
                "ec_paramgen_curve:P-256",
                "-nodes",
                "-subj",
                "/CN=test",
                "-addext",
                "subjectAltName=IP:127.0.0.1",
                "-keyout",
                key,
                "-out",
                certificate,
            ],
            check=True,
            capture_output=True,
        )
        server = Server(self, "--tls-certificate", certificate, "--tls-key", key)
        listing = ["tokens", "list", "--token-file", server.token_file, "--server"]
        trusting = {
            **os.environ,
            "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": str(certificate),
            "no_proxy": "127.0.0.1",
        }
        self.assertIn("admin", hearth(*listing, "https://" + server.grpc, env=trusting).stdout)
        self.assertEqual(hearth(*listing, server.grpc, check=False).returncode, 1)
        connection = http.client.HTTPSConnection(
            server.http, context=ssl.create_default_context(cafile=certificate)
        )
        self.addCleanup(connection.close)
        connection.request("POST", "/session", json.dumps({"token": server.token}), OWN_PAGE)
        self.assertIn("; Secure", connection.getresponse().getheader("Set-Cookie"))


if __name__ == "__main__":
    unittest.main()
