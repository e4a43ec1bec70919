"""/hooks/events, as hubs that can only call a URL use it."""
import base64
import gzip
import json
import re
import unittest
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path

from harness import LOCAL, ApiError, Server


class HookTest(unittest.TestCase):
    def setUp(self):
        self.server = Server(self)
        for resident in ["home", "other"]:
            self.server.run("residents", "add", resident, "--timezone", "UTC")
        self.token = self.server.call("CreateToken", {
            "token": {"name": "hub", "role": "ROLE_DEVICE", "resident": "home"}})["secret"]

    def send(self, query="", body=None, token=None):
        if not isinstance(body, (bytes, type(None))):
            body = json.dumps(body).encode()
        token = self.token if token is None else token
        with self.server.open("/hooks/events?" + query, body, token) as response:
            return json.load(response)["stored"]

    def events(self):
        return self.server.call("ListEvents", {"resident": "home"})["events"]

    def story(self):
        return [(event["sensor"], event["value"].removeprefix("EVENT_VALUE_"))
                for event in self.events()]

    def test_a_url_alone_is_an_event_and_starts_monitoring(self):
        self.assertEqual(self.send(f"sensor=K%C3%BCche+Motion&token={self.token}", token=""), 1)
        self.assertEqual(self.story(), [("Küche Motion", "ACTIVE")])
        resident = self.server.call("GetResident", {"resident": "home"})
        self.assertEqual(resident["monitoring"], "MONITORING_ON")

    def test_a_hub_can_describe_a_sensor_and_send_a_number(self):
        self.send("sensor=7&class=temperature&room=Wohnzimmer&number=68&unit=F")
        self.assertEqual((self.story(), self.events()[0]["number"]), ([("7", "READING")], 20))
        [sensor] = self.server.call("GetResident", {"resident": "home"})["sensors"]
        self.assertEqual((sensor["detail"], sensor["room"]),
                         ("SENSOR_DETAIL_TEMPERATURE", "Lounge"))

    def test_takes_hubitats_own_events(self):
        for name, value, unit in [
                ("motion", "active", None), ("temperature", "68", "°F"), ("smoke", "tested", None),
                ("smoke", "detected", None), ("illuminance", "40", "lux"), ("pushed", "1", None),
                ("motion", "inactive", None), ("battery", "80", "%")]:
            self.send(body={"content": {
                "name": name, "value": value, "displayName": "Kitchen Sensor", "deviceId": "12",
                "descriptionText": None, "unit": unit, "type": None, "data": None}})
        self.assertCountEqual(self.story(), [
            ("Kitchen Sensor", "ACTIVE"), ("Kitchen Sensor temperature", "READING"),
            ("Kitchen Sensor smoke", "ACTIVE"), ("Kitchen Sensor button", "ACTIVE"),
            ("Kitchen Sensor", "INACTIVE"), ("Kitchen Sensor", "HEARTBEAT")])
        self.assertEqual(self.events()[1]["number"], 20)
        sensors = self.server.call("GetResident", {"resident": "home"})["sensors"]
        self.assertEqual({sensor["name"]: sensor["kind"] for sensor in sensors}, {
            "Kitchen Sensor": "SENSOR_KIND_MOTION", "Kitchen Sensor smoke": "SENSOR_KIND_HAZARD",
            "Kitchen Sensor temperature": "SENSOR_KIND_READING",
            "Kitchen Sensor button": "SENSOR_KIND_UNSPECIFIED"})

    def test_takes_shellys_own_reports_and_notifications(self):
        self.send("hum=55&temp=17.50&id=shellyht-AB12")
        self.send("sensor=Bath&temp=17.62&flood=1&batV=2.98")
        self.send("sensor=Back+Door&state=close&lux=40&tilt=0&vibration=0&id=shellydw2-CD34")
        self.send("sensor=Kettle", {"src": "shellyplugsg3-1", "method": "NotifyStatus", "params": {
            "ts": 1.5, "switch:0": {"id": 0, "apower": 1900}}})
        self.send("sensor=Pendant", {"src": "shellyi4g3-2", "method": "NotifyEvent", "params": {
            "events": [{"component": "input:0", "event": "btn_down"},
                       {"component": "input:0", "event": "single_push"}]}})
        self.assertCountEqual(self.story(), [
            ("shellyht-AB12 humidity", "READING"), ("shellyht-AB12 temperature", "READING"),
            ("Bath temperature", "READING"), ("Bath leak", "ACTIVE"), ("Back Door", "INACTIVE"),
            ("Kettle power", "READING"), ("Pendant", "ACTIVE")])
        for query in ["temp=20", "sensor=Bath&flood=maybe"]:
            with self.subTest(query), self.assertRaises(ApiError) as refusal:
                self.send(query)
            self.assertEqual(refusal.exception.status, 400)

    def test_a_list_keeps_its_order_and_a_battery_report_is_no_movement(self):
        self.send("sensor=Door", [{"State": "open"}, {"value": False}, {"battery": "80"},
                                  {"sensor": "", "value": "heartbeat"}])
        self.assertEqual(self.story(), [("Door", "ACTIVE"), ("Door", "INACTIVE"),
                                        ("Door", "HEARTBEAT"), ("", "HEARTBEAT")])
        self.assertEqual(self.events()[2]["batteryPercent"], 80)

    def test_spaces_and_an_unknown_level_or_time_do_no_harm(self):
        self.send(body=[{"sensor": " Door ", "value": "open ", "battery": None, "time": None},
                        {"sensor": "Door", "battery": None}])
        self.assertEqual(self.story(), [("Door", "ACTIVE"), ("Door", "HEARTBEAT")])

    def test_every_spelling_of_a_time_is_the_same_event(self):
        times = [1561881900, "1561881900000", "2019-06-30T08:05:00Z", "2019-06-30 09:05:00+01:00"]
        body = {"resident": "home", "events": [{"sensor": "Hall", "time": t} for t in times]}
        self.assertEqual(self.send(body=body, token=self.server.token), 1)
        self.assertEqual(self.events()[0]["time"], "2019-06-30T08:05:00Z")

    def test_basic_authentication_serves_and_head_is_no_movement(self):
        def request(method):
            return urllib.request.Request(
                f"http://{self.server.http}/hooks/events?sensor={method}", method=method, headers={
                    "Authorization": b"Basic " + base64.b64encode(f"hub:{self.token}".encode())})
        LOCAL.open(request("GET")).close()
        with self.assertRaises(urllib.error.HTTPError) as refused:
            LOCAL.open(request("HEAD"))
        refused.exception.close()
        self.assertEqual(self.story(), [("GET", "ACTIVE")])

    def peak_megabytes(self):
        status = Path(f"/proc/{self.server.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) >> 10

    def test_a_small_request_takes_little_memory(self):
        self.send("sensor=Hall")
        before = self.peak_megabytes()
        for cause, body in [("200 bytes", {"sensor": "x" * 40_000, "events": [{}] * 13_000}),
                            ("too many", b"[" * 500_000 + b"]" * 500_000),
                            ("too many", b"[" + b"{}," * 300_000 + b"{}]")]:
            self.assertRaisesRegex(ApiError, cause, self.send, "", body)
        self.assertEqual(self.send(body={"sensor": "x" * 200, "events": [{}] * 50_000}), 50_000)
        packed = gzip.compress(b" " * (200 << 20))
        for path in "/hooks/events", "/upload", "/nowhere":
            # The server may hang up before all is sent.
            with suppress(urllib.error.URLError, ConnectionError):
                LOCAL.open(urllib.request.Request(f"http://{self.server.http}{path}", packed, {
                    "Authorization": f"Bearer {self.token}", "Content-Encoding": "gzip"})).close()
        self.assertLess(self.peak_megabytes() - before, 100)

    def test_nor_does_a_sign_in_or_an_upload(self):
        before = self.peak_megabytes()
        with self.assertRaises(urllib.error.HTTPError) as refused:
            LOCAL.open(urllib.request.Request(
                f"http://{self.server.http}/session", b'{"a": [' + b"0," * 500_000 + b"0]}",
                {"X-Hearth-Request": "1"}))
        refused.exception.close()
        self.assertEqual(refused.exception.code, 400)
        rows = [{"entity_id": "binary_sensor.hall_motion", "state": ["off", "on"][i % 2],
                 "last_changed": f"2024-01-01T{i // 60:02}:{i % 60:02}:00Z"} for i in range(400)]
        for i in range(30):
            rows[i]["attributes"] = {f"a{i}": "x" * 60_000}
        self.server.open("/upload?name=a.json&timezone=UTC", json.dumps([rows]).encode()).close()
        self.assertLess(self.peak_megabytes() - before, 100)

    def test_bad_input_names_its_cause_and_stores_nothing(self):
        for status, cause, query, body, token in [
                (401, "token", "sensor=Hall", None, "wrong"),
                (403, "another home", "sensor=Hall&resident=other", None, None),
                (403, "device's token", f"sensor=Hall&token={self.server.token}", None, ""),
                (400, "names no sensor", "", None, None),
                (400, '"valeu"', "sensor=Hall&valeu=off", None, None),
                (400, '"value"', "sensor=Hall&value=", None, None),
                (400, '"value"', "sensor=Hall", {"value": "unavailable"}, None),
                (400, "event 2", "sensor=Hall", [{}, {"value": None}], None),
                (400, "offset", "sensor=Hall", {"time": "2019-06-30 08:05:00"}, None),
                (400, "impossible", "sensor=Hall&time=0", None, None),
                (400, "0 to 100", "sensor=Hall&battery=255", None, None),
                (400, "UTF-8", "sensor=K%FCche", None, None),
                (400, "line 2", "", b'{"sensor":\n Hall}', None),
                (400, "JSON object", "", b"[" * 100_000 + b"]" * 100_000, None),
                (400, "1 MB", "", b" " * (2 << 20), None)]:
            with self.subTest(cause, query=query):
                with self.assertRaises(ApiError) as refused:
                    self.send(query, body, token)
                self.assertEqual(refused.exception.status, status)
                self.assertIn(cause, refused.exception.message)
        self.assertEqual(self.events(), [])


if __name__ == "__main__":
    unittest.main()
