"""What the cluster has answered for, and how its record may differ from that."""
import json
from collections import Counter, defaultdict
from datetime import datetime

from harness import ApiError

# A sensor that only requests to a stale node name.
STALE_SENSOR = "Stale Motion"
CHECKS = ["lost event", "lost alert", "lost action", "lost message", "doubled alert",
          "doubled action", "doubled message", "stale write", "stale message", "false alert",
          "gap in the watch"]


def key_of(event):
    return event["sensor"], datetime.fromisoformat(event["time"]).isoformat(timespec="milliseconds")


def identity_of(alert):
    return alert.get("resident"), alert.get("subject")


class Shadow:
    def __init__(self, homes, hooks, watch_file):
        """Every message must reach the first of `hooks`."""
        self.homes, self.hooks, self.watch_file = homes, hooks, watch_file
        self.events = defaultdict(set)  # By home.
        self.presses = set()  # Each is of a pendant of its own: (home, sensor).
        self.notes = {}  # Each is sent once. Whether it was acknowledged, by (alert, text).
        self.closed = set()
        self.stale_answers = []
        self.stale_spells = []  # (node, from, to): another had taken its place.

    def raised_posts(self):
        return [post for post in list(self.hooks[0].posts) if post.json["type"] == "alert.raised"]

    def faults(self, caller):
        """A list for each of CHECKS that fails. Nothing may be in flight."""
        alerts = {alert["id"]: alert for alert in caller.list_all("ListAlerts", "alerts")}
        found = defaultdict(list)
        for check, fault in [*self.of_events(caller), *self.of_alerts(alerts),
                             *self.of_actions(alerts), *self.of_messages(alerts),
                             *self.of_watch(alerts)]:
            found[check].append(fault)
        return dict(found)

    def of_events(self, caller):
        for home in self.homes:
            try:
                stored = set(map(key_of, caller.list_all("ListEvents", "events", resident=home)))
            except ApiError as error:
                if error.code != "NOT_FOUND":
                    raise
                stored = set()
            yield from (("lost event", (home, *key)) for key in self.events[home] - stored)
            yield from (("stale write", key) for key in stored if key[0] == STALE_SENSOR)
        yield from (("stale write", answer) for answer in self.stale_answers)

    def of_alerts(self, alerts):
        counts = Counter(map(identity_of, alerts.values()))
        yield from (("lost alert", press) for press in self.presses - counts.keys())
        for alert in alerts.values():
            kinds = [entry["kind"].removeprefix("ALERT_ENTRY_KIND_") for entry in alert["history"]]
            if identity_of(alert) not in self.presses:
                yield "false alert", (alert["raisedAt"], alert.get("resident"), alert["summary"])
            elif counts[identity_of(alert)] > 1 or {"SEEN_AGAIN", "WORSENED"} & set(kinds):
                yield "doubled alert", (alert["raisedAt"], *identity_of(alert), kinds)

    def of_actions(self, alerts):
        stored = Counter((number, entry.get("text")) for number, alert in alerts.items()
                         for entry in alert["history"])
        for note, is_acknowledged in self.notes.items():
            if stored[note] > 1:
                yield "doubled action", note
            elif stored[note] < is_acknowledged:
                yield "lost action", note
        yield from (("lost action", number) for number in self.closed
                    if alerts.get(number, {}).get("outcome") != "ALERT_OUTCOME_REAL")

    def of_messages(self, alerts):
        """A message may come again, but only with the same id."""
        ids = defaultdict(set)
        for post in self.raised_posts():
            ids[post.json["data"]["alert"]].add(post.headers["webhook-id"])
        yield from (("lost message", number) for number in alerts.keys() - ids.keys())
        yield from (("lost alert", number) for number in ids.keys() - alerts.keys())
        yield from (("doubled message", number) for number in ids if len(ids[number]) > 1)
        for post in (post for hook in self.hooks for post in list(hook.posts)):
            for node, start, end in self.stale_spells:
                if post.client_address[0] == node and start < post.time < end:
                    yield "stale message", (node, f"{post.time - start:.1f} s after the takeover")

    def of_watch(self, alerts):
        changes = [json.loads(line) for line in self.watch_file.read_text().split("\n")[:-1]]
        cursors = [int(change["cursor"]) for change in changes]
        yield from (("gap in the watch", f"cursor {after} came after {before}")
                    for before, after in zip(cursors, cursors[1:]) if after <= before)
        seen = {change["alert"]["id"]: change["alert"] for change in changes}
        yield from (("gap in the watch", number) for number, alert in alerts.items()
                    if seen.get(number, {}).get("etag") != alert["etag"])
        for alert in (change["alert"] for change in changes):
            kept = alerts.get(alert["id"], {})
            if identity_of(kept) != identity_of(alert):
                yield "lost alert", alert["id"]
            elif len(kept["history"]) < len(alert["history"]):
                yield "lost action", alert["id"]
