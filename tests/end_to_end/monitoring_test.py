"""The files in ops/prometheus and ops/grafana, against the real service and Prometheus."""
import json
import re
import subprocess
import unittest
from urllib.parse import quote

from harness import SOURCE, Server, postgres, wait_for
from receivers import Alertmanager, Program

CONFIG = SOURCE / "ops/prometheus/prometheus.yml"
RULES = SOURCE / "ops/prometheus/hearth.rules.yml"
GRAFANA = SOURCE / "ops/grafana/hearth.json"


def metrics_in(text):
    return {re.sub("_(bucket|count|sum)$", "", name) for name in re.findall(r"hearth_\w+", text)}


class Monitoring(unittest.TestCase):
    def promtool(self, *arguments, **options):
        done = subprocess.run(["promtool", *arguments], capture_output=True, text=True, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_config_and_the_rules(self):
        self.promtool("check", "config", CONFIG)
        self.promtool("test", "rules", SOURCE / "tests/end_to_end/hearth.rules.test.yml")

    def test_the_metrics_are_well_formed_and_are_those_used_and_documented(self):
        page = Server(self, database=postgres().new_database()).scrape()  # A node has them all.
        self.promtool("check", "metrics", input=page)
        served = metrics_in(" ".join(re.findall(r"^hearth_\w+", page, re.MULTILINE)))
        self.assertEqual(metrics_in(RULES.read_text() + GRAFANA.read_text()) - served, set())
        self.assertEqual(metrics_in((SOURCE / "docs/monitoring.md").read_text()), served)

    def test_prometheus_answers_the_dashboard_and_reports_a_dead_hearth(self):
        server, alertmanager, prometheus = Server(self), Alertmanager(self), Program(self)
        alertmanager.start()
        # The shipped files, on these ports and without the waits.
        (prometheus.folder / CONFIG.name).write_text(
            CONFIG.read_text().replace("127.0.0.1:7422", server.metrics)
            .replace("127.0.0.1:9093", alertmanager.address).replace("15s", "200ms"))
        (prometheus.folder / RULES.name).write_text(re.sub("for: .*", "for: 0s", RULES.read_text()))
        prometheus.run("prometheus", f"--config.file={CONFIG.name}", "--storage.tsdb.path=data",
                       "--rules.alert.resend-delay=200ms")
        wait_for(lambda: alertmanager.firing("HearthAlertsUnrouted"), 60)
        wait_for(lambda: not alertmanager.firing("HearthDown"))

        server.call("ListAlerts")
        for panel in json.loads(GRAFANA.read_text())["panels"]:
            for target in panel.get("targets", []):
                query = target["expr"].replace("$instance", ".*").replace("$__rate_interval", "1m")
                path = f"/api/v1/query?query={quote(query)}"
                with self.subTest(query):
                    wait_for(lambda: json.loads(prometheus.get(path))["data"]["result"])

        server.kill()
        wait_for(lambda: alertmanager.firing("HearthDown"))


if __name__ == "__main__":
    unittest.main()
