"""A pendant's press on its way to a webhook, through a crash."""
import unittest

from harness import use_debian_python

use_debian_python()
from harness import Server, ago, scratch_folder, wait_for  # noqa: E402
from receivers import Webhook, new_resident  # noqa: E402


class AlarmTest(unittest.TestCase):
    def test_a_press_is_told_once_through_a_crash_and_an_import_never(self):
        hook = Webhook(self).start()
        config = scratch_folder(self) / "hearth.toml"
        config.write_text(hook.config("hook") + 'routes.all.to = "hook"')
        server = Server(self, "--config", config)
        server.call("CreateResident", new_resident("simulated-a"))
        server.call("IngestEvents", {"resident": "simulated-a", "history": True,
                                     "events": [{"sensor": "Smoke alarm", "time": ago()}]})
        press = {"resident": "simulated-a", "events": [{"sensor": "Pendant", "time": ago()}]}
        server.call("IngestEvents", press)
        server.kill()
        server.start()
        server.call("IngestEvents", press)

        [alert] = server.call("ListAlerts")["alerts"]
        self.assertEqual(len(alert["history"]), 1)
        wait_for(lambda: hook.posts)
        server.call("WorkAlert", {"alert": alert["id"], "close": "ALERT_OUTCOME_REAL"})
        wait_for(lambda: any(post.json["type"] == "alert.ended" for post in hook.posts))
        self.assertEqual({post.json["data"]["kind"] for post in hook.posts},
                         {"CALL_BUTTON_PRESSED"})
        self.assertIn("not a certified alarm", hook.posts[0].json["data"]["text"])


if __name__ == "__main__":
    unittest.main()
