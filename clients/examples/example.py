"""Adds a resident, sends an event, reads it back, and prints alerts as they change.

    python3 example.py 127.0.0.1:7420 TOKEN_FILE

docs/api.md shows how to generate the modules that it imports.
"""

import pathlib
import sys

import grpc
from hearth.v1 import alert_pb2, event_pb2, resident_pb2
from hearth.v1.alert_pb2_grpc import AlertServiceStub
from hearth.v1.event_pb2_grpc import EventServiceStub
from hearth.v1.resident_pb2_grpc import ResidentServiceStub


def main(address: str, token_file: str) -> None:
    channel = grpc.insecure_channel(address)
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

    # To resume without a gap, keep the last cursor and put it in the request.
    watch = alert_pb2.WatchAlertsRequest()
    for change in AlertServiceStub(channel).WatchAlerts(watch, metadata=auth):
        if change.HasField("alert"):
            print(f"alert {change.alert.resident}: {change.alert.summary}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: example.py HOST:PORT TOKEN_FILE")
    main(sys.argv[1], sys.argv[2])
