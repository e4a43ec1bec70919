"""Machines as network namespaces on one bridge, in a namespace that reaches nothing else."""
import os
import subprocess
import sys

from harness import wait_for

# The check itself, with its proxy, clients and webhooks.
OUTSIDE = "192.0.2.1"
NOBODY = "02:00:00:00:00:00"


def leave_the_hosts_network():
    """Starts the script again in a namespace of its own."""
    if os.geteuid() != 0:
        sys.exit("This check makes network namespaces, which takes root.")
    if not os.environ.get("HEARTH_OWN_NETWORK"):
        os.execvpe("unshare", ["unshare", "--net", sys.executable, "-Bu", *sys.argv],
                   {**os.environ, "HEARTH_OWN_NETWORK": "1"})


class Network:
    def __init__(self, addresses):
        self.addresses, self.holders, self.cuts = [OUTSIDE, *addresses], {}, []
        self.ip(OUTSIDE, "link add name wire type bridge", f"link set wire address {NOBODY[:-1]}1")
        for number, address in enumerate(addresses):
            # It keeps the namespace until this process ends.
            holder = subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE,
                                      start_new_session=True)
            self.holders[address] = holder
            wait_for(lambda: os.readlink(f"/proc/{holder.pid}/ns/net")
                     != os.readlink("/proc/self/ns/net"))
            self.ip(OUTSIDE,
                    f"link add name port{number} type veth peer name wire netns {holder.pid}",
                    f"link set port{number} master wire up")
        for address in self.addresses:
            self.ip(address, "link set lo up", f"address add {address}/24 dev wire",
                    "link set wire up")

    def inside(self, address):
        holder = self.holders.get(address)
        return ["nsenter", "--net", "--target", str(holder.pid)] if holder else []

    def ip(self, address, *commands):
        subprocess.run([*self.inside(address), "ip", "-batch", "-"], input="\n".join(commands),
                       text=True, check=True)

    def cut(self, address, others):
        """Packets between it and the others go astray, both ways, and neither end is told."""
        others = [other for other in others if other != address]
        self.cuts = [(address, others), *((other, [address]) for other in others)]
        for machine, peers in self.cuts:
            self.ip(machine, *(f"neighbour replace {peer} lladdr {NOBODY} dev wire nud permanent"
                               for peer in peers))

    def mend(self):
        for machine, peers in self.cuts:
            self.ip(machine, *(f"neighbour delete {peer} dev wire" for peer in peers))
        self.cuts = []
