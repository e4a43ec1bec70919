"""Adds a resident, sends an event, reads it back, and prints alerts as they change.

    python3 example.py 127.0.0.1:7420 TOKEN_FILE

For fail-over, give each node's IP address, with commas between. For TLS, start with https://.
docs/api.md shows how to generate the modules that it imports.
"""

import pathlib
import sys
import time

import grpc
from hearth.v1 import alert_pb2, event_pb2, resident_pb2
from hearth.v1.alert_pb2_grpc import AlertServiceStub
from hearth.v1.event_pb2_grpc import EventServiceStub
from hearth.v1.resident_pb2_grpc import ResidentServiceStub

# Only the active node is healthy, so every call goes there, and waits out a takeover. Only what is
# safe to repeat is sent again.
SERVICE_CONFIG = """{
  "loadBalancingConfig": [{"round_robin": {}}],
  "healthCheckConfig": {"serviceName": ""},
  "methodConfig": [
    {"name": [{}], "waitForReady": true, "timeout": "60s"},
    {"name": [{"service": "hearth.v1.AlertService", "method": "WatchAlerts"}],
     "waitForReady": true},
    {"name": [{"service": "hearth.v1.EventService"}], "waitForReady": true, "timeout": "60s",
     "retryPolicy": {"maxAttempts": 5, "initialBackoff": "1s", "maxBackoff": "2s",
                     "backoffMultiplier": 2, "retryableStatusCodes": ["UNAVAILABLE"]}}]}"""


def connect(addresses: str) -> grpc.Channel:
    nodes = addresses.replace("https://", "")
    target = "ipv4:" + nodes if "," in nodes else nodes
    options = [
        ("grpc.service_config", SERVICE_CONFIG),
        ("grpc.default_authority", nodes.split(",")[0]),  # Every node's certificate names it.
        ("grpc.max_reconnect_backoff_ms", 1500),
        # A frozen node closes no connection. Hearth allows a ping every five seconds.
        ("grpc.keepalive_time_ms", 6000),
        ("grpc.keepalive_timeout_ms", 3000),
        ("grpc.http2.max_pings_without_data", 0),
    ]
    if addresses.startswith("https://"):
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(), options)
    return grpc.insecure_channel(target, options)


def main(addresses: str, token_file: str) -> None:
    channel = connect(addresses)
    auth = [("authorization", "Bearer " + pathlib.Path(token_file).read_text().strip())]

    resident = resident_pb2.Resident(id="example", timezone="Europe/London")
    try:
        ResidentServiceStub(channel).CreateResident(
            resident_pb2.CreateResidentRequest(resident=resident), metadata=auth)
    except grpc.RpcError as error:
        if error.code() != grpc.StatusCode.ALREADY_EXISTS:
            raise

    events = EventServiceStub(channel)
    # Leave `history` out for a real home, so that monitoring starts.
    batch = event_pb2.IngestEventsRequest(resident="example", history=True)
    batch.events.add(sensor="Kitchen Motion").time.GetCurrentTime()
    print("stored", events.IngestEvents(batch, metadata=auth).stored, flush=True)

    query = event_pb2.ListEventsRequest(resident="example")
    while True:
        page = events.ListEvents(query, metadata=auth)
        for event in page.events:
            print("event", event.time.ToJsonString(), event.sensor, flush=True)
        query.page_token = page.next_page_token
        if not query.page_token:
            break

    # With the last cursor, a watch resumes without a gap after a restart or a takeover.
    watch = alert_pb2.WatchAlertsRequest()
    while True:
        try:
            for change in AlertServiceStub(channel).WatchAlerts(watch, metadata=auth):
                watch.cursor = change.cursor
                if change.HasField("alert"):
                    print(f"alert {change.alert.resident}: {change.alert.summary}", flush=True)
        except grpc.RpcError as error:
            if error.code().name not in ("UNAVAILABLE", "CANCELLED", "UNKNOWN"):
                raise
        time.sleep(1)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: example.py HOST:PORT[,...] TOKEN_FILE")
    main(sys.argv[1], sys.argv[2])
