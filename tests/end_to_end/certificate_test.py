"""TLS on each port, and a certificate that is renewed while Hearth runs."""
import http.client
import json
import os
import re
import socket
import ssl
import subprocess
import time
import unittest

from harness import Server, hearth, scratch_folder, wait_for


def shown_at(address):
    """The certificate that a new connection gets, as PEM."""
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.set_alpn_protocols(["h2", "http/1.1"])
    host, port = address.split(":")
    with context.wrap_socket(socket.create_connection((host, int(port)), 30)) as connection:
        return ssl.DER_cert_to_PEM_cert(connection.getpeercert(True))


class Tls(unittest.TestCase):
    def setUp(self):
        self.folder = scratch_folder(self)
        self.certificate, self.key = self.make("first", 2)

    def make(self, name, days, kind=("ec", "-pkeyopt", "ec_paramgen_curve:P-256")):
        certificate, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        subprocess.run(["openssl", "req", "-x509", "-newkey", *kind, "-nodes", "-days", str(days),
                        "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1",
                        "-keyout", key, "-out", certificate], check=True, capture_output=True)
        return certificate, key

    def serve(self, *more):
        return Server(self, "--tls-certificate", self.certificate, "--tls-key", self.key, *more)

    def ask(self, address, trusted, *request):
        connection = http.client.HTTPSConnection(
            address, context=ssl.create_default_context(cadata=trusted))
        self.addCleanup(connection.close)
        connection.request(*request)
        return connection.getresponse()

    def test_commands_and_browsers_use_it_and_metrics_only_if_asked(self):
        server = self.serve()
        listing = ["tokens", "list", "--token-file", server.token_file, "--server"]
        trusting = {**os.environ, "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": str(self.certificate),
                    "no_proxy": "127.0.0.1"}
        self.assertIn("admin", hearth(*listing, "https://" + server.grpc, env=trusting).stdout)
        self.assertEqual(hearth(*listing, server.grpc, check=False).returncode, 1)
        answer = self.ask(server.http, self.certificate.read_text(), "POST", "/session",
                          json.dumps({"token": server.token}), {"X-Hearth-Request": "1"})
        self.assertIn("; Secure", answer.getheader("Set-Cookie"))
        self.assertIn("hearth_certificate_last_reload_successful 1\n", server.scrape())

    def test_a_renewal_reaches_every_port_and_a_faulty_one_none(self):
        server = self.serve("--tls-metrics")
        old = self.certificate.read_text()
        new, new_key = (path.read_text() for path in self.make("second", 90, ["rsa:2048"]))

        def assert_in_force(certificate, days, is_current):
            for address in (server.grpc, server.http, server.metrics):
                self.assertEqual(shown_at(address), certificate)

            def metric(name):
                page = self.ask(server.metrics, certificate, "GET", "/metrics").read().decode()
                return float(re.search(rf"^hearth_certificate_{name} (\S+)", page, re.M)[1])
            wait_for(lambda: metric("last_reload_successful") == is_current)
            self.assertAlmostEqual(metric("expiry_timestamp_seconds") - time.time(), days * 86400,
                                   delta=600)

        self.certificate.write_text(new)
        wait_for(lambda: "not that of the certificate; the old one stays" in server.log())
        assert_in_force(old, 2, False)
        self.certificate.write_text(new + old[:200])
        self.key.write_text(new_key)
        wait_for(lambda: "cut short; the old one stays" in server.log())
        assert_in_force(old, 2, False)
        self.certificate.write_text(new)
        wait_for(lambda: shown_at(server.http) == new)
        assert_in_force(new, 90, True)

    def test_a_faulty_pair_is_refused_at_the_start(self):
        _, other_key = self.make("other", 2)
        done = hearth("serve", "--data-dir", self.folder / "data", "--tls-certificate",
                      self.certificate, "--tls-key", other_key, check=False,
                      *[f"--{name}-listen=127.0.0.1:0" for name in ("grpc", "http", "metrics")])
        self.assertIn("not that of the certificate", done.stderr)


if __name__ == "__main__":
    unittest.main()
