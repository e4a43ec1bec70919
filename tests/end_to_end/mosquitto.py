"""A real MQTT broker on loopback, stopped when the test ends."""
import getpass
import subprocess

from harness import free_port, scratch_folder, wait_for


def make_certificate(folder, name):
    """A self-signed certificate for localhost, and its key."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
         "-nodes", "-subj", f"/CN={name}", "-addext", "subjectAltName=DNS:localhost",
         "-out", certificate, "-keyout", key], check=True, capture_output=True)
    return certificate, key


class Mosquitto:
    """`settings` apply to `port`. The hub publishes on a second, open port."""

    def __init__(self, test, *settings):
        self.folder = scratch_folder(test)
        self.port, self.hub_port = free_port(), free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        (self.folder / "config").write_text("\n".join([
            "per_listener_settings true", f"user {getpass.getuser()}",
            f"listener {self.hub_port} 127.0.0.1", "allow_anonymous true",
            f"listener {self.port} 127.0.0.1", *(settings or ["allow_anonymous true"]), ""]))
        test.addCleanup(self.stop)
        self.start()

    def start(self):
        log_file = self.folder / "log"
        with open(log_file, "w") as log:
            self.process = subprocess.Popen(["/usr/sbin/mosquitto", "-c", self.folder / "config"],
                                            stderr=log)
        wait_for(lambda: " running" in log_file.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, log_file.read_text()

    def stop(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def publish(self, topic, *payloads):
        subprocess.run(
            ["mosquitto_pub", "-h", "127.0.0.1", "-p", str(self.hub_port), "-t", topic, "-l"],
            input="\n".join(payloads) + "\n", text=True, check=True, timeout=30)

    def move(self, sensor):
        self.publish(f"zigbee2mqtt/{sensor}", '{"occupancy": true}')
