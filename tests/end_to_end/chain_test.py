"""A pendant's press goes to the staff by call, text, push and email, and one of them takes it."""
import json
import os
import re
import subprocess
import threading
import unittest
import urllib.error
import xml.etree.ElementTree as ElementTree

from harness import use_debian_python

use_debian_python()
from harness import LOCAL, Server, ago, free_port, scratch_folder, wait_for  # noqa: E402
from pretend_twilio import (PUBLIC_URL, SPECIFICATION, ACCOUNT, Twilio,  # noqa: E402
                            faults_by_specification, fetch)
from receivers import HttpReceiver, MailServer, make_certificate  # noqa: E402

NAME = 'Zoë </Say><Dial>1</Dial> & "co" (simulated)'
FIRST, SECOND = "+447700900101", "+447700900102"


class ChainTest(unittest.TestCase):
    def serve(self, more_config="", **first_ways):
        """The first carer is always on duty, and the second is their backup."""
        self.twilio = Twilio(self)
        config = self.folder / "hearth.toml"
        config.write_text(self.twilio.config() + more_config)
        self.server = server = Server(self, "--config", config)
        server.call("SetTeam", {"team": {"name": "north", "timezone": "UTC"}})
        server.call("CreateResident", {"resident": {
            "id": "flat-1", "displayName": NAME, "team": "north", "timezone": "UTC"}})
        server.call("SetWayIn", {"resident": "flat-1", "wayIn": "Key-safe by the bins"})
        staff = {"first": first_ways or {"mobile": FIRST}, "second": {"mobile": SECOND}}
        for name, ways in staff.items():
            server.call("SetStaffMember", {"member": {"name": name, "teams": ["north"], **ways}})
        server.call("SetTeam", {"team": {
            "name": "north", "backups": ["second"],
            "shifts": [{"staff": "first", "start": "00:00", "end": "00:00"}]}})

    def setUp(self):
        self.folder = scratch_folder(self)

    def press_pendant(self):
        self.server.call("IngestEvents", {"resident": "flat-1",
                                          "events": [{"sensor": "Pendant", "time": ago()}]})

    def alert(self):
        return self.server.call("GetAlert", {"alert": "1"})

    def states(self, channel):
        return [each["state"].removeprefix("DELIVERY_STATE_")
                for each in self.alert()["deliveries"] if each["channel"] == channel]

    def assert_taken_once_by(self, name):
        history = self.alert()["history"]
        self.assertEqual([(entry["kind"], entry["author"]) for entry in history[1:]],
                         [("ALERT_ENTRY_KIND_ACKNOWLEDGED", name)])

    def test_only_a_signed_keypress_takes_the_alert(self):
        self.serve()
        server, twilio = self.server, self.twilio
        self.press_pendant()
        wait_for(lambda: twilio.calls and twilio.texts)
        script = ElementTree.fromstring(twilio.calls[0]["Twiml"])
        self.assertEqual({each.tag for each in script.iter()}, {"Response", "Gather", "Say"})
        self.assertIn(NAME, script.find("Gather/Say").text)

        # With both the call and the text lost, the backup is rung without the usual wait.
        for _ in range(2):
            twilio.call_back(server, twilio.calls[0]["StatusCallback"], {"CallStatus": "busy"})
        twilio.call_back(server, twilio.texts[0]["StatusCallback"],
                         {"MessageStatus": "undelivered"})
        wait_for(lambda: self.states("voice") == ["NOT_REACHED", "DELIVERED"])
        self.assertEqual([call["To"] for call in twilio.calls], [FIRST, SECOND])
        [missed] = [each for each in self.alert()["deliveries"]
                    if (each["channel"], each["step"]) == ("voice", 1)]
        self.assertEqual([each["error"] for each in missed["attempts"] if each["error"]],
                         ["the line was busy"])

        url, one = twilio.key_url(twilio.calls[1]), twilio.with_usual_fields({"Digits": "1"})
        for forged in ["", "AAAA", twilio.sign(url, one, "another token"),
                       twilio.sign(url, {**one, "Digits": "2"}),
                       twilio.sign(twilio.key_url(twilio.calls[0]), one)]:
            self.assertEqual(twilio.call_back(server, url, one, forged)[0], 403)
        self.assertEqual(fetch(server, url + "?Digits=1")[0], 403)
        self.assertIn("<Gather", twilio.call_back(server, url, {"Digits": "9"})[1])
        self.assertEqual(self.alert()["state"], "ALERT_STATE_OPEN")

        with_port = twilio.sign(url.replace(PUBLIC_URL, PUBLIC_URL + ":443"), one)
        self.assertIn("This is yours now", twilio.call_back(server, url, one, with_port)[1])
        self.assertIn("taken already", twilio.call_back(server, url, one)[1])
        twilio.call_back(server, twilio.calls[1]["StatusCallback"], {"CallStatus": "completed"})
        self.assertEqual(self.states("voice"), ["NOT_REACHED", "DELIVERED"])
        self.assert_taken_once_by("second")
        [entry] = server.call("ListAuditEntries", {"caller": "second"})["entries"]
        self.assertEqual((entry["method"], entry["residents"]), ("TakeAlert", ["flat-1"]))

        server.run("alerts", "attempt", "1", "no-answer")
        self.assertIn("Rang the resident: no answer.", server.run("handover").stdout)
        server.run("alerts", "close", "1", "false-alarm")
        wait_for(lambda: len(twilio.calls) == 3 and len(twilio.texts) == 3)
        self.assertEqual((twilio.calls[2]["To"], twilio.texts[2]["To"]), (FIRST, SECOND))
        self.assertIn("closed it as a false alarm", twilio.texts[2]["Body"])
        self.assertNotIn("Key-safe", json.dumps(twilio.calls + twilio.texts))
        self.assertNotRegex(server.log(), "4477009|auth token|Zoë")

    def test_a_call_is_placed_again_only_if_twilio_turned_it_down(self):
        self.serve()
        answers = iter([429, None])
        self.twilio.answer = lambda form: next(answers) if "Twiml" in form else 201
        self.press_pendant()
        wait_for(lambda: self.states("voice") == ["UNCERTAIN"])
        self.assertEqual(len(self.twilio.calls), 2)

    def test_a_call_that_was_being_placed_at_a_crash_is_not_placed_again(self):
        self.serve()
        killed = threading.Event()
        self.twilio.answer = lambda form: killed.wait(30) and 201
        self.press_pendant()
        wait_for(lambda: self.twilio.calls)
        self.server.kill()
        killed.set()
        self.server.start()
        wait_for(lambda: self.states("sms") == ["DELIVERED"])
        self.assertEqual((self.states("voice"), len(self.twilio.calls)), (["UNCERTAIN"], 1))
        self.twilio.call_back(self.server, self.twilio.key_url(self.twilio.calls[0]),
                              {"Digits": "1"})
        self.assert_taken_once_by("first")

    def test_a_link_shows_a_page_and_only_its_button_takes_the_alert(self):
        smtp, ntfy = MailServer(self), HttpReceiver(self).start()
        smtp.start(starttls=make_certificate(self.folder))
        self.serve(f"""
            ntfy.url = "{ntfy.url}"
            smtp = {{url = "smtp://127.0.0.1:{smtp.port}", ca_file = "tls.pem", \
                     from = "h@example.org", username = "h", password = "{smtp.PASSWORD}"}}
        """, mobile=FIRST, email="first@example.org", ntfyTopic="first-topic")
        self.press_pendant()
        wait_for(lambda: smtp.mail and ntfy.posts and self.twilio.texts)
        self.assertTrue(smtp.was_encrypted)  # It takes no mail without a sign-in.
        self.assertNotIn("Zo", ntfy.posts[0].body.decode())
        mailed, texted = (re.search(r"Take this: (\S+)", text)[1] for text in
                          (smtp.to("first")[0].get_content(), self.twilio.texts[0]["Body"]))
        pushed = ntfy.posts[0].json["actions"][0]["url"]

        for link in mailed, texted, pushed:
            self.assertEqual(fetch(self.server, link, "HEAD"), (200, ""))
            self.assertIn('<form method="post">', fetch(self.server, link)[1])
            self.assertEqual(fetch(self.server, link[:-1] + "_-"[link[-1] == "_"], "POST")[0], 404)
            as_token = {"Authorization": "Bearer " + link.rpartition("/")[2]}
            self.assertEqual(
                fetch(self.server, PUBLIC_URL + "/api/v1/ListAlerts", "POST", b"{}", as_token)[0],
                401)
        self.assertEqual(self.alert()["state"], "ALERT_STATE_OPEN")
        self.assertIn("This is yours now", fetch(self.server, mailed, "POST")[1])
        for link in mailed, texted, pushed:
            self.assertIn("taken already", fetch(self.server, link, "POST")[1])
        self.assert_taken_once_by("first")

    def test_a_member_of_staff_can_be_tried(self):
        self.serve()
        shown = self.server.run("routes", "test", "--staff", "second").stdout
        self.assertEqual(shown.count("sent"), 2)
        [call], [text] = self.twilio.calls, self.twilio.texts
        self.assertEqual((call["To"], text["To"]), (SECOND, SECOND))
        self.assertIn("This is a test, to check", call["Twiml"])

    @unittest.skipUnless(SPECIFICATION.exists(), "Twilio's specification is not here")
    def test_the_specification_finds_faults(self):
        self.assertEqual(
            faults_by_specification(f"/2010-04-01/Accounts/{ACCOUNT}/Calls.json",
                                    {"To": FIRST, "TwiML": "", "Timeout": "40s"}),
            ["no From", "TwiML=", "Timeout=40s"])

    @unittest.skipUnless("HEARTH_NTFY" in os.environ, "a long check: HEARTH_NTFY names ntfy")
    def test_the_real_ntfy_passes_on_the_button(self):
        address = f"127.0.0.1:{free_port()}"
        (self.folder / "ntfy.yml").write_text(f"listen-http: '{address}'\n")
        ntfy = subprocess.Popen([os.environ["HEARTH_NTFY"], "serve", "--config", "ntfy.yml"],
                                cwd=self.folder, stderr=subprocess.DEVNULL)
        self.addCleanup(ntfy.wait)
        self.addCleanup(ntfy.kill)

        def pushes():
            try:
                with LOCAL.open(f"http://{address}/first-topic/json?poll=1", timeout=60) as answer:
                    return [json.loads(line) for line in answer]
            except urllib.error.URLError:
                return None

        wait_for(lambda: pushes() is not None)
        self.serve(f'ntfy.url = "http://{address}"', ntfyTopic="first-topic")
        self.press_pendant()
        [push] = wait_for(pushes)
        [button] = push["actions"]
        self.assertEqual((push["priority"], button["action"], button["label"], button["clear"]),
                         (5, "http", "Take this", True))
        self.assertEqual(fetch(self.server, button["url"], button.get("method", "POST"))[0], 200)
        self.assert_taken_once_by("first")
        self.server.run("alerts", "close", "1", "real")
        over = wait_for(lambda: pushes()[1:])[0]
        self.assertEqual((over["title"], over.get("actions")),
                         ("Ended: call button pressed (alert 1)", None))


if __name__ == "__main__":
    unittest.main()
