"""A network that holds nothing but loopback, for a real BOINC client and the project that it talks to."""

import socket
import subprocess
import sys

UNSHARE = ["unshare", "--net", "--map-root-user"]

# Runs in the new namespace: switches loopback on, then hands out sockets of that namespace on request.
KEEPER = """
import fcntl, socket, struct
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
parent = socket.socket(fileno=0)
parent.send(b".")
while parent.recv(1):
    with socket.socket() as fresh:
        socket.send_fds(parent, [b"."], [fresh.fileno()])
"""


class Loopback:
    """A network namespace. Where the system allows none, only the client's settings keep it to loopback."""

    def __init__(self):
        self.line, theirs = socket.socketpair()
        with theirs:
            self.keeper = subprocess.Popen([*UNSHARE, sys.executable, "-c", KEEPER], stdin=theirs)
        self.isolated = self.line.recv(1) == b"."

    def socket(self):
        """A TCP socket in this network."""
        if not self.isolated:
            return socket.socket()
        self.line.send(b".")
        return socket.socket(fileno=socket.recv_fds(self.line, 1, 1)[1][0])

    def command(self, *words):
        """A command line that runs `words` in this network."""
        if not self.isolated:
            return list(words)
        return ["nsenter", f"--target={self.keeper.pid}", "--user", "--net", "--preserve-credentials", *words]

    def close(self):
        self.line.close()
        self.keeper.wait()
