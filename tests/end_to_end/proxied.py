"""The trial cluster of ops/cluster, and calls through its proxy."""
import http.client
import json
import subprocess
import sys

from harness import SOURCE, ApiError

sys.path.insert(0, str(SOURCE / "ops/cluster"))
from trial import Trial, loopback_plan, send_signal, trial_plan  # noqa: E402

__all__ = ["LOST", "Caller", "Trial", "loopback_plan", "send_signal", "start_command", "trial_plan"]
# What a caller meets when its answer does not come.
LOST = (OSError, http.client.HTTPException)


def start_command(trial, *arguments, **options):
    """Starts a command that is given every node's address."""
    return subprocess.Popen([trial.program, *map(str, arguments)], env=trial.client_variables,
                            text=True, **options)


class Caller:
    """One connection to the proxy, or to the Hearth at `node`."""

    def __init__(self, trial, node=None, seconds=60, source=None):
        address = f"{node}:7421" if node else trial.url.removeprefix("https://")
        self.connection = http.client.HTTPSConnection(address, context=trial.tls, timeout=seconds,
                                                      source_address=source and (source, 0))
        self.headers = {"Authorization": "Bearer " + trial.token_file.read_text().strip()}

    def send(self, method, request=None):
        self.connection.request("POST", f"/api/v1/{method}", json.dumps(request or {}),
                                self.headers)

    def answer(self):
        response = self.connection.getresponse()
        body = json.load(response)
        if response.status != 200:
            raise ApiError(response.status, body)
        return body

    def call(self, method, request=None):
        try:
            self.send(method, request)
            return self.answer()
        except LOST:
            self.connection.close()
            raise

    def attempt(self, method, request=None):
        """Returns whether the call was acknowledged. Only an outage may keep it from that."""
        try:
            self.call(method, request)
            return True
        except LOST:
            return False
        except ApiError as error:
            if error.code != "UNAVAILABLE":
                raise
            return False

    def list_all(self, method, field, **request):
        while True:
            page = self.call(method, {"pageSize": 1000, **request})
            yield from page.get(field, [])
            request["pageToken"] = page.get("nextPageToken")
            if not request["pageToken"]:
                return
