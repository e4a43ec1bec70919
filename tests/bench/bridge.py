"""Times a burst of Zigbee2MQTT messages from the broker to the server's disk.

Beside it, mosquitto_sub takes the same burst and stores nothing.
"""
import json
import socket
import subprocess
import sys
import time
import unittest
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "end_to_end"))
from bridge_test import Bridge  # noqa: E402
from harness import Server, scratch_folder, wait_for  # noqa: E402
from mosquitto import Mosquitto  # noqa: E402

SENSORS = 200
CONNECT = b"\x10\x0c\x00\x04MQTT\x04\x02\x00\x00\x00\x00"


def publish_packet(topic: str, payload: str) -> bytes:
    """mosquitto_pub takes one topic a run, and would itself be the slowest part."""
    body = len(topic).to_bytes(2, "big") + topic.encode() + payload.encode()
    assert len(body) < 128
    return bytes([0x30, len(body)]) + body


def seconds_until(done: Callable[[], bool], broker: Mosquitto, messages: int) -> float:
    burst = b"".join(
        publish_packet(f"zigbee2mqtt/room{i % SENSORS}", json.dumps(
            {"battery": 97, "linkquality": 87, "occupancy": i // SENSORS % 2 == 0}))
        for i in range(messages))
    with socket.create_connection(("127.0.0.1", broker.hub_port)) as hub:
        start = time.monotonic()
        hub.sendall(CONNECT + burst)
        wait_for(done, 60)
        return time.monotonic() - start


def measure(messages: int) -> None:
    case = unittest.TestCase()
    try:
        broker = Mosquitto(case, "allow_anonymous true", "max_queued_messages 0")
        peer = subprocess.Popen(["mosquitto_sub", "-h", "127.0.0.1", "-p", str(broker.port), "-t",
                                 "zigbee2mqtt/#", "-C", str(messages)], stdout=subprocess.DEVNULL)
        case.addCleanup(peer.kill)
        wait_for(lambda: "New client connected" in (broker.folder / "log").read_text())
        time.sleep(0.2)
        receiving = seconds_until(lambda: peer.poll() == 0, broker, messages)

        server = Server(case)
        server.run("residents", "add", "home", "--timezone", "UTC")
        bridge = Bridge(case, scratch_folder(case), "--broker", broker.url, *server.flags)
        bridge.await_log("Connected to the broker")
        # Every message is an event, and the hub's heartbeat is one more.
        stored = f"hearth_events_stored_total {messages + 1}\n"
        storing = seconds_until(lambda: stored in server.scrape(), broker, messages)
        print(f"{messages:>7} messages: stored in {storing:.2f} s; "
              f"mosquitto_sub received them in {receiving:.2f} s")
    finally:
        case.doCleanups()


if __name__ == "__main__":
    for size in [1, 1000, 100_000]:
        measure(size)
