"""Events go in, and a message comes out on every channel."""
import gzip
import threading
import time
import unittest

from harness import Server, hearth, scratch_folder, wait_for
from receivers import (Alertmanager, HttpReceiver, MailServer, SlowClockInFront, Webhook,
                       make_certificate, new_resident, open_door)

NAME = 'Simulated Zoë <b>"&amp;" =?utf-8?q?x?= {}'


class Delivery(unittest.TestCase):
    def setUp(self):
        self.folder = scratch_folder(self)
        self.config = self.folder / "hearth.toml"
        self.tls = make_certificate(self.folder)
        self.smtp, self.hook = MailServer(self), Webhook(self)
        self.ntfy, self.alertmanager = HttpReceiver(self), Alertmanager(self)

    def by_mail(self, scheme="smtp", ca='ca_file = "tls.pem",', password=MailServer.PASSWORD):
        return f"""
            smtp = {{url = "{scheme}://127.0.0.1:{self.smtp.port}", {ca} from = "h@example.org", \
                     username = "hearth", password = "{password}"}}
            recipients.carer.email = "carer@example.org"
        """

    def serve(self, config):
        self.config.write_text(config)
        return Server(self, "--config", self.config)

    def serve_every_channel(self):
        return self.serve(self.by_mail() + self.hook.config("hook") + f"""
            recipients.son = {{email = "son@example.org", audience = "relative"}}
            recipients.phone = {{ntfy = "{self.ntfy.url}/secret-topic", token = "tk_1"}}
            recipients.am.alertmanager = "http://{self.alertmanager.address}"
            routes.north = {{teams = "north", to = ["carer", "hook", "phone", "am"]}}
            routes.family = {{residents = "flat-1", to = "son", quiet_hours = "00:00-23:59"}}
        """)

    def start_every_receiver(self):
        self.smtp.start(starttls=self.tls)
        for receiver in self.hook, self.ntfy, self.alertmanager:
            receiver.start()

    def raise_alert(self, server):
        server.call("CreateResident", new_resident("flat-1", displayName=NAME, team="north"))
        server.call("IngestEvents", {"resident": "flat-1", "events": open_door()})
        wait_for(lambda: server.call("ListAlerts").get("alerts"))

    def wait_for_deliveries(self, server, *states):
        def in_those_states():
            deliveries = server.call("GetAlert", {"alert": "1"})["deliveries"]
            found = [each["state"].removeprefix("DELIVERY_STATE_") for each in deliveries]
            return found == list(states) and {each["recipient"]: each for each in deliveries}
        return wait_for(in_those_states, 60)

    def check_every_channel(self, deliveries):
        [mail], [gentle] = self.smtp.to("carer"), self.smtp.to("son")
        self.assertEqual(mail["Subject"], f"Warning: an outside door left open ({NAME})")
        self.assertIn(deliveries["carer"]["id"], mail["Message-ID"])
        self.assertEqual(mail.get_content_type(), "text/plain")
        self.assertIn("has been open for", mail.get_content())
        self.assertEqual(gentle["Subject"], f"Could you check on {NAME}?")

        [post] = self.hook.posts
        self.assertTrue(self.hook.is_signed(post))
        self.assertEqual(post.headers["webhook-id"], deliveries["hook"]["id"])
        self.assertEqual(post.json["type"], "alert.raised")
        self.assertEqual(post.json["data"]["homes"], [{"id": "flat-1", "name": NAME}])

        [push] = self.ntfy.posts
        self.assertEqual((push.path, push.headers["Authorization"]), ("/", "Bearer tk_1"))
        self.assertEqual((push.json["topic"], push.json["priority"]), ("secret-topic", 4))
        self.assertNotRegex(push.body.decode(), "Simulated|flat-1")

        [alert] = self.alertmanager.firing("DOOR_LEFT_OPEN")
        self.assertEqual(alert["labels"]["resident"], "flat-1")

    def test_every_channel_gets_the_alert_and_its_end(self):
        self.start_every_receiver()
        server = self.serve_every_channel()
        self.raise_alert(server)
        self.check_every_channel(self.wait_for_deliveries(server, *["DELIVERED"] * 5))

        server.run("alerts", "note", "1", "Rang.\r\n.\r\nBcc: other@example.org")
        server.run("residents", "check", "flat-1", "door-left-open", "off")
        self.wait_for_deliveries(server, *["DELIVERED"] * 10)
        ended = self.smtp.to("carer")[1]
        self.assertIsNone(ended["Bcc"])
        self.assertRegex(ended.get_content(), r"Rang\. +\. +Bcc: other@example.org")
        self.assertEqual(self.hook.posts[1].json["type"], "alert.ended")
        self.assertEqual(self.alertmanager.firing("DOOR_LEFT_OPEN"), [])

        self.assertEqual(server.run("routes", "test").stdout.count("sent"), 5)
        self.assertEqual([len(self.smtp.mail), len(self.hook.posts), len(self.ntfy.posts),
                          len(self.alertmanager.firing("HearthTest"))], [6, 3, 3, 1])

    def test_receivers_are_down_at_first_and_hearth_is_killed_in_between(self):
        server = self.serve_every_channel()
        self.raise_alert(server)
        before = self.wait_for_deliveries(server, *["RETRYING"] * 5)
        self.assertIn('hearth_delivery_failing_recipients{channel="email"} 2', server.scrape())
        shown = server.run("routes", "list").stdout + server.run("alerts", "show", "1").stdout
        self.assertIn('Messages are not reaching "phone"', shown)
        self.assertIn("Failed to connect", shown)
        self.assertNotRegex(server.log() + server.scrape(), "secret-topic|tk_1|horse|Simulated")

        server.kill()
        self.start_every_receiver()
        server.start()
        after = self.wait_for_deliveries(server, *["DELIVERED"] * 5)
        self.check_every_channel(before)
        self.assertIn("error", after["hook"]["attempts"][0])

    def test_a_refusal_is_retried_and_a_destination_that_hangs_delays_no_other(self):
        released = threading.Event()
        hung = Webhook(self, lambda: released.wait() and 200).start()
        self.addCleanup(released.set)
        self.hook.answer = iter([302, 200]).__next__
        self.hook.start()
        server = self.serve(hung.config("a") + self.hook.config("b") + 'routes.r.to = ["a", "b"]')
        self.raise_alert(server)
        deliveries = self.wait_for_deliveries(server, "WAITING", "DELIVERED")
        self.assertEqual([post.headers["webhook-id"] for post in self.hook.posts],
                         [deliveries["b"]["id"]] * 2)
        self.assertEqual(len(hung.posts), 1)
        self.assertEqual(server.stop(), 0)

    def test_erasure_drops_unsent_messages_and_resolves_the_alert(self):
        self.alertmanager.start()
        server = self.serve_every_channel()
        self.raise_alert(server)
        self.wait_for_deliveries(server, "DELIVERED", *["RETRYING"] * 4)
        server.call("EraseResident", {"resident": "flat-1"})
        wait_for(lambda: not self.alertmanager.firing("DOOR_LEFT_OPEN"))
        wait_for(lambda: server.call("GetDeliveryHealth")["retrying"] == 0)
        server.kill()
        server.start()
        health = server.call("GetDeliveryHealth")
        self.assertEqual((health["waiting"], health["retrying"]), (0, 0))

    def test_final_refusals_show_their_reasons_and_the_second_contact_is_told(self):
        self.smtp.unknown = ["carer@example.org"]
        self.smtp.start(starttls=self.tls)
        self.hook.answer, self.hook.text = lambda: 410, b"Gone:\n/T0123456789" + b"!" * 100_000
        self.hook.start().url += "/T0123456789"
        server = self.serve(self.by_mail() + self.hook.config("hook") + """
            recipients.night.email = "night@example.org"
            routes.r = {to = ["carer", "hook"], escalate_to = "night"}
        """)
        self.raise_alert(server)
        deliveries = self.wait_for_deliveries(server, "REFUSED", "REFUSED", "DELIVERED")
        [mail], [post] = deliveries["carer"]["attempts"], deliveries["hook"]["attempts"]
        self.assertEqual(mail["error"], "the server answered SMTP 550: 550 5.1.1 No such user")
        self.assertRegex(post["error"], r"^the server answered HTTP 410: Gone: /\*+!{1,200}\.+$")
        self.assertIn("No such user", server.run("routes", "list").stdout)
        self.assertNotIn("No such user", server.log())

    def test_a_slow_mail_server_gets_one_copy(self):
        self.smtp.start(starttls=self.tls)
        self.smtp.greets_after, self.smtp.answers_after = 12, 12
        server = self.serve(self.by_mail() + 'routes.r.to = "carer"')
        self.raise_alert(server)
        deliveries = self.wait_for_deliveries(server, "DELIVERED")
        self.assertEqual((len(deliveries["carer"]["attempts"]), len(self.smtp.mail)), (1, 1))

    def test_a_slow_webhook_gets_a_burst_of_alerts_many_at_a_time(self):
        self.hook.answer = lambda: time.sleep(1) or 200
        server = self.serve(self.hook.config("hook") + 'routes.r.to = "hook"')
        homes = [f"flat-{number}" for number in range(500)]
        for home in homes:
            server.call("CreateResident", new_resident(home))
        server.call("IngestEvents", {"events": [
            {"resident": home, **event} for home in homes for event in open_door()]})
        wait_for(lambda: len(server.call("ListAlerts", {"pageSize": 500})["alerts"]) == 500, 90, 1)
        server.stop()
        self.hook.start()
        server.start()
        wait_for(lambda: len(self.hook.posts) >= 500, 90)
        times = [post.time for post in self.hook.posts]
        self.assertGreater(max(sum(0 <= b - a < 1 for b in times) for a in times), 50)
        self.assertEqual(len({post.headers["webhook-id"] for post in self.hook.posts}), 500)

    def test_an_alertmanager_with_a_slow_clock_gets_the_resolve(self):
        self.alertmanager.start()
        for lag in 2, 3600:
            slow = SlowClockInFront(self, self.alertmanager, lag).start()
            server = self.serve(f'recipients.am.alertmanager = "{slow.url}"\nroutes.r.to = "am"')
            self.raise_alert(server)
            self.wait_for_deliveries(server, "DELIVERED")
            self.assertTrue(self.alertmanager.firing("DOOR_LEFT_OPEN"))
            server.run("residents", "check", "flat-1", "door-left-open", "off")
            self.wait_for_deliveries(server, "DELIVERED", "DELIVERED")
            self.assertEqual(self.alertmanager.firing("DOOR_LEFT_OPEN"), [])

    def test_a_relatives_route_does_not_pass_to_a_new_tenant_even_through_a_backup(self):
        self.start_every_receiver()
        server = self.serve_every_channel()
        server.call("CreateResident", new_resident("flat-1", team="north"))
        server.run("privacy", "erase", "flat-1", "--yes")
        self.assertIn('do not exist: resident flat-1 (route "family"), team north (route "north")',
                      server.run("routes", "list").stdout)
        backup = self.folder / "backup"
        server.run("backup", "make", backup)
        self.assertNotIn(b"flat-1", gzip.decompress(backup.read_bytes()))
        server.stop()
        server.lose_store()
        server.restore(backup)
        server.start()
        self.assertNotIn("flat-1", server.log())

        self.raise_alert(server)
        self.assertNotIn("son", self.wait_for_deliveries(server, *["DELIVERED"] * 4))
        self.assertIn("`hearth routes confirm family flat-1`", server.run("routes", "list").stdout)
        self.assertIn("now go to son", server.run("routes", "confirm", "family", "flat-1").stdout)
        wait_for(lambda: self.smtp.to("son"))
        self.assertIn("recipients[son].told: false → true", server.run("privacy", "audit").stdout)

    def try_mail(self, **settings):
        server = self.serve(self.by_mail(**settings) + 'routes.r.to = "carer"')
        done = server.run("routes", "test", check=False)
        self.assertEqual(done.returncode == 0, bool(self.smtp.mail))
        return done.stdout

    def test_mail_needs_a_trusted_certificate_and_the_password(self):
        self.smtp.start(tls=self.tls)
        self.assertRegex(self.try_mail(scheme="smtps", ca=""), "FAILED.*certificate")
        self.assertRegex(self.try_mail(scheme="smtps", password="wrong"), "FAILED.*535")
        self.assertIn("sent", self.try_mail(scheme="smtps"))

    def test_mail_is_not_sent_in_plain_text(self):
        self.smtp.start()
        self.assertRegex(self.try_mail(), "FAILED.*STARTTLS")

    def test_allowing_plain_text_still_uses_starttls_when_it_is_offered(self):
        for starttls in None, self.tls:
            self.smtp = MailServer(self)
            self.smtp.start(starttls=starttls)
            self.assertIn("sent", self.try_mail(ca='ca_file = "tls.pem", allow_plaintext = true,'))
            self.assertEqual(self.smtp.was_encrypted, bool(starttls))

    def test_a_config_mistake_stops_the_start_with_its_line(self):
        self.config.write_text(self.hook.config("hook") + '[routes.r]\nto = "hook"\nteem = "x"\n')
        done = hearth("serve", "--data-dir", self.folder / "data", "--config", self.config,
                      *(f"--{each}-listen=127.0.0.1:0" for each in ("grpc", "http", "metrics")),
                      check=False)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn('hearth.toml:4: unknown key "teem"', done.stderr)

    def test_it_says_so_when_there_is_no_route(self):
        server = Server(self)
        for text in (server.log(), server.run("routes", "list").stdout,
                     server.run("routes", "test", check=False).stderr):
            self.assertIn("No route is set up", text)


if __name__ == "__main__":
    unittest.main()
