"""A resident is rung and answers, and a relative gets a morning message, all on loopback."""
import unittest
from datetime import datetime, timezone

from harness import Server, ago, hearth, hearth_json, scratch_folder, wait_for
from harness import use_debian_python

use_debian_python()
from pretend_twilio import Twilio  # noqa: E402
from receivers import Webhook  # noqa: E402

RESIDENT, DAUGHTER = "+441632960001", "+447700900002"
CONTACT = "Simulated daughter"


class ReachingTest(unittest.TestCase):
    def setUp(self):
        self.twilio, self.speaker = Twilio(self), Webhook(self).start()
        config = scratch_folder(self) / "hearth.toml"
        config.write_text(
            self.twilio.config() + self.speaker.config("speaker").replace(
                "}", ', audience = "resident"}')
            + 'routes.home = {residents = "flat-1", to = "speaker"}\n')
        self.server = Server(self, "--config", config)
        # Where it is just past 11:00. The sign of such a zone is the reverse of its offset's.
        zone = f"Etc/GMT{datetime.now(timezone.utc).hour - 11:+}"
        self.server.call("CreateResident", {"resident": {
            "id": "flat-1", "displayName": "Simulated resident", "timezone": zone,
            "alertSettings": {"safety": [{"kind": "INACTIVITY", "limit": "3600s"}]}}})
        self.server.call("UpdateDetails", {"details": {
            "resident": "flat-1", "phones": [RESIDENT],
            "contacts": [{"name": CONTACT, "phones": [DAUGHTER]}]}})

    def walk(self, *minutes_ago):
        self.server.call("IngestEvents", {"resident": "flat-1", "events": [
            {"sensor": f"{room} motion", "time": ago(minutes=minutes, seconds=-10 * step)}
            for minutes in minutes_ago for step, room in enumerate(["Hall", "Kitchen", "Lounge"])]})

    def fall_silent(self):
        self.server.run("contacts", "agreement", "flat-1", "given", "--ask-first")
        self.walk(70, 53)
        call, = wait_for(lambda: self.twilio.calls)
        self.assertEqual(call["To"], RESIDENT)
        self.assertIn("Press 1 if you are all right, or 2 if you need help", call["Twiml"])
        return call

    def question(self):
        question, = self.server.json("safety", "questions", "flat-1")["questions"]
        return question

    def test_only_a_signed_key_is_an_answer_and_help_is_an_alert(self):
        call = self.fall_silent()
        url = self.twilio.key_url(call)
        self.assertEqual(self.twilio.call_back(self.server, url, {"Digits": "1"}, "forged")[0], 403)
        self.assertIn("Press 1", self.twilio.call_back(self.server, url, {"Digits": "7"})[1])
        self.assertEqual(self.question()["answer"], "ANSWER_UNSPECIFIED")
        self.assertIn("urgent alert", self.twilio.call_back(self.server, url, {"Digits": "2"})[1])
        self.twilio.call_back(self.server, url, {"Digits": "2"})
        self.assertEqual([alert["kind"] for alert in self.server.call("ListAlerts")["alerts"]],
                         ["HELP_REQUESTED"])

    def test_a_key_counts_after_a_crash(self):
        call = self.fall_silent()
        self.server.kill()
        self.server.start()
        _, said = self.twilio.call_back(self.server, self.twilio.key_url(call), {"Digits": "1"})
        self.assertIn("Thank you", said)
        self.assertRegex(self.question()["summary"], "they said that they were all right")
        self.assertEqual(len(self.twilio.calls), 1)

    def test_voicemail_is_no_answer_but_the_speaker_gives_one(self):
        call = self.fall_silent()
        self.twilio.call_back(self.server, call["StatusCallback"], {"CallStatus": "completed"})
        self.assertRegex(self.question()["summary"], "rang them at .* had no answer")
        post, = wait_for(lambda: self.speaker.posts)
        self.assertTrue(self.speaker.is_signed(post))
        self.assertEqual(post.json["type"], "resident.asked")
        hub = self.server.json("tokens", "add", "hub", "--role", "device", "--resident", "flat-1")
        self.server.call("AnswerQuestion", {"question": post.json["data"]["key"],
                                            "answer": "ANSWER_ALL_RIGHT"}, hub["secret"])
        self.assertEqual(self.question()["answer"], "ANSWER_ALL_RIGHT")

    def test_a_relative_is_invited_and_gets_the_morning_by_text(self):
        self.walk(540, *(1 + 12 * step + step * step % 7 for step in range(15)))
        refused = self.server.run("family", "invite", "flat-1", CONTACT, check=False)
        self.assertIn("first record the resident's consent", refused.stderr)
        self.server.run("contacts", "agreement", "flat-1", "given", "--family-view", CONTACT)
        link = self.server.run("family", "invite", "flat-1", CONTACT).stdout.strip()
        key = self.server.call("AcceptInvitation", token=link.split("#invitation=")[1])["key"]
        wait_for(lambda: "Up and about" in self.server.run("family", "view", "flat-1").stdout)
        self.server.call("SetMorningMessage",
                         {"morningMessage": {"way": "MORNING_WAY_TEXT", "time": "09:30"}}, key)
        text, = wait_for(lambda: self.twilio.texts)
        self.assertEqual(text["To"], DAUGHTER)
        self.assertRegex(text["Body"], r"^Simulated resident, as of .*: Up and about since 0[789]:")
        self.assertIn("text at 09:30", self.server.run("family", "list", "flat-1").stdout)

        self.server.call("TellOfPlan", {"plan": {
            "kind": "PLAN_KIND_TRIP", "startTime": ago(hours=1), "endTime": ago(days=-1)}}, key)
        listed, = self.server.json("family", "plans")["plans"]
        self.server.run("family", "confirm", "flat-1", listed["plan"]["id"])
        page = self.server.call("GetFamilyPage", token=key)
        self.assertEqual(page["view"]["whereabouts"], "Away")
        self.assertIn("No relative", self.server.run("family", "remove", "flat-1", CONTACT).stdout)


class ReplayTest(unittest.TestCase):
    def test_an_answer_spares_an_alert_and_no_answer_changes_nothing(self):
        """Ten days of walks, and on the last a silence that ends just after its alert is due."""
        file = scratch_folder(self) / "events.csv"

        def last_days_alerts(silent_until, *options):
            file.write_text("resident,time,location\n" + "".join(
                f"simulated,2026-01-{day:02} {minute // 60:02}:{minute % 60:02}:{step}0,{room}\n"
                for day in range(1, 11) for quarter in range(7 * 4, 22 * 4)
                for minute in [15 * quarter + (quarter + day) ** 2 % 7]
                for step, room in enumerate(["Bedroom", "Kitchen", "Lounge"])
                if day < 10 or not 10 * 60 < minute < silent_until))
            alerts = hearth_json("analyze", file, "--timezone", "UTC", *options)["alerts"]
            return [each["raisedAt"] for each in alerts if each["raisedAt"] > "2026-01-10T10"]

        due, = last_days_alerts(21 * 60)
        back = int(due[11:13]) * 60 + int(due[14:16]) + 1
        self.assertEqual(last_days_alerts(back, "--ask-first", "0"), [due])
        self.assertEqual(last_days_alerts(back, "--ask-first", "100"), [])
        refused = hearth("analyze", file, "--ask-first", "101", check=False)
        self.assertIn("percentage", refused.stderr)


if __name__ == "__main__":
    unittest.main()
