#!/usr/bin/env python3
"""Writes the configuration of three machines that each run etcd, Patroni, Hearth and HAProxy.

Each gets ADDRESS.tar in the current folder, with new passwords and certificates, to unpack in /.
"""
import argparse
import io
import ipaddress
import os
import secrets
import subprocess
import sys
import tarfile
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

HERE = Path(__file__).resolve().parent
OWN = "etc/hearth-cluster"
CERTIFICATE_DAYS = 3650


@dataclass
class File:
    path: str
    text: str
    # Who alone may read it. With none, everyone may.
    owner: str = ""


def new_certificate(subject: str, *options: str) -> str:
    """Its key, and then the certificate."""
    return subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
         "-nodes", "-keyout", "-", "-days", str(CERTIFICATE_DAYS), "-subj", f"/CN={subject}",
         *options], check=True, capture_output=True, text=True).stdout


def new_passwords() -> dict[str, str]:
    return {f"{role}_PASSWORD": secrets.token_hex(24)
            for role in ("SUPERUSER", "REPLICATION", "HEARTH")}


@dataclass
class Plan:
    """The addresses at which each part runs, and the secrets that they share."""
    databases: list[str]
    hearths: list[str]
    proxies: list[str]
    proxy_port: int = 443
    proxy_user: str = "haproxy"
    # Where the machines' connections come from, if not from their own addresses.
    sources: list[str] = field(default_factory=list)
    passwords: dict[str, str] = field(default_factory=new_passwords)
    authority: str = field(default_factory=lambda: new_certificate("Hearth cluster"))

    @property
    def addresses(self) -> list[str]:
        return sorted({*self.databases, *self.hearths, *self.proxies})

    def certificate(self, address: str) -> str:
        # HAProxy can check a name but not an address, and gRPC's own balancing expects the same
        # address of every node.
        names = ["DNS:hearth", *(f"IP:{each}" for each in [*self.addresses, *self.sources])]
        with tempfile.NamedTemporaryFile("w") as authority:
            print(self.authority, file=authority, flush=True)
            return new_certificate(address, "-CA", authority.name,
                                   "-addext", "basicConstraints=CA:FALSE",
                                   "-addext", "subjectAltName=" + ",".join(names))

    def files(self, address: str, root: str = "") -> list[File]:
        """One machine's. `root` goes before each path that they name."""
        blanks = {"THIS": address, "ROOT": root, "PROXY_PORT": str(self.proxy_port),
                  "PROXY_USER": self.proxy_user, **self.passwords,
                  **{f"DATABASE{n}": each for n, each in enumerate(self.databases, 1)},
                  **{f"HEARTH{n}": each for n, each in enumerate(self.hearths, 1)}}

        def filled(name: str) -> str:
            return Template((HERE / name).read_text()).substitute(blanks)

        certificate = self.certificate(address)
        files = [File(f"{OWN}/ca.pem", self.authority[self.authority.index("-----BEGIN CERT"):])]
        if address in self.databases:
            files += [File("etc/default/etcd", filled("etcd.env")),
                      File(f"{OWN}/etcd.pem", certificate, "etcd"),
                      File("etc/patroni/config.yml", filled("patroni.yml"), "postgres"),
                      File(f"{OWN}/database.sql", filled("database.sql"), "postgres"),
                      File(f"{OWN}/postgres.pem", certificate, "postgres")]
        if address in self.hearths:
            password = f"*:*:hearth:hearth:{self.passwords['HEARTH_PASSWORD']}\n"
            files += [File("etc/systemd/system/hearth.service.d/cluster.conf",
                           filled("hearth.conf")),
                      File(f"{OWN}/hearth.pgpass", password, "hearth"),
                      File(f"{OWN}/hearth.pem", certificate, "hearth")]
        if address in self.proxies:
            files += [File("etc/haproxy/haproxy.cfg", filled("haproxy.cfg")),
                      File(f"{OWN}/public.pem", certificate, "root")]
        return files


def write_archive(path: Path, files: list[File]) -> None:
    with tarfile.open(path, "x") as archive:
        for file in files:
            content = file.text.encode()
            entry = tarfile.TarInfo(file.path)
            entry.size, entry.mtime = len(content), int(time.time())
            entry.uname, entry.mode = file.owner or "root", 0o600 if file.owner else 0o644
            archive.addfile(entry, io.BytesIO(content))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("addresses", nargs=3, metavar="ADDRESS", type=ipaddress.IPv4Address,
                        help="a machine's IPv4 address")
    addresses = [str(address) for address in parser.parse_args().addresses]
    if len(set(addresses)) < len(addresses):
        parser.error("the three addresses must differ")
    archives = {address: Path(f"{address}.tar") for address in addresses}
    if any(archive.exists() for archive in archives.values()):
        sys.exit("An archive is here already, and new passwords would not match its own.")
    os.umask(0o077)
    plan = Plan(addresses, addresses, addresses)
    for address, archive in archives.items():
        write_archive(archive, plan.files(address))
        print(archive)


if __name__ == "__main__":
    main()
