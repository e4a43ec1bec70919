"""`cmake --install` gives a program that works away from the checkout."""
import subprocess
import unittest
from pathlib import Path
from unittest import mock

import harness
from harness import HEARTH, Server, hearth, hearth_json, scratch_folder


class InstallTest(unittest.TestCase):
    def test_the_installed_program_serves_analyses_and_completes(self):
        prefix = scratch_folder(self)
        subprocess.run(["cmake", "--install", Path(HEARTH).parent, "--prefix", prefix],
                       check=True, stdout=subprocess.DEVNULL)
        self.enterContext(mock.patch.object(harness, "HEARTH", str(prefix / "bin/hearth")))

        server = Server(self, "--config", prefix / "share/hearth/hearth.toml")
        with server.open("/") as page:
            self.assertIn(b"<script", page.read())

        events = prefix / "events.csv"
        events.write_text(hearth("simulate", "--residents", 1, "--days", 2).stdout)
        [resident] = hearth_json("analyze", events, "--timezone", "Europe/London")["residents"]
        self.assertEqual(int(resident["activations"]), events.read_text().count(",active,"))

        completed = subprocess.check_output(
            ["bash", "-c", "source share/bash-completion/completions/hearth; "
             "COMP_WORDS=(hearth bri); COMP_CWORD=1; _hearth; echo $COMPREPLY"], cwd=prefix)
        self.assertEqual(completed, b"bridge\n")
        self.assertTrue((prefix / "include/hearth/v1/event.proto").is_file())
        for unit in ["hearth.service", "hearth-bridge@.service"]:
            text = (prefix / "lib/systemd/system" / unit).read_text()
            self.assertIn("ProtectSystem=strict", text)


if __name__ == "__main__":
    unittest.main()
