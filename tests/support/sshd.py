"""A real OpenSSH server on loopback, with keys and configuration made for the test, and a network that can fail."""

import getpass
import os
import select
import socket
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from ascbuild.hosts.runner import folders
from tests.support.programs import need

LOOPBACK = "127.0.0.1"
USER = getpass.getuser()


def keygen(*arguments):
    subprocess.run([need("ssh-keygen"), "-q", *arguments], check=True)


def make_key(path, kind="ed25519", passphrase=""):
    keygen("-t", kind, "-N", passphrase, "-a", "1", "-C", "", "-f", path)
    return Path(path)


def public(key):
    return Path(f"{key}.pub").read_text().strip()


def free_port():
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    """Polls for something that is bound to happen; the limit only turns a hang into a failure."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def write_on(host, path, data):
    host.call(folders.write, path=path, data=data)


def read_on(host, path):
    return host.call(folders.read, path=path)


class Sshd:
    """Sessions get `home` as their HOME, so the real one's login scripts and caches stay out of it."""

    def __init__(self, folder, *lines):
        program = need("sshd", "ssh")
        if os.getuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        self.folder, self.home = folder, folder / "home"
        self.home.mkdir(parents=True)
        self.cache = self.home / ".cache/ascbuild/remote"
        self.host_key, self.key = make_key(folder / "host_key"), make_key(folder / "user_key")
        self.authorized_keys, self.log = folder / "authorized_keys", folder / "sshd.log"
        self.authorized_keys.write_text(public(self.key) + "\n")
        self.log.touch()
        # Another worker may take the port between our look and sshd's bind.
        for _ in range(5):
            if self._start(program, lines):
                break
        else:
            pytest.fail(f"sshd did not start:\n{self.log.read_text()}")
        self.known_hosts = folder / "known_hosts"
        self.known_hosts.write_text(f"[{LOOPBACK}]:* {public(self.host_key)}\n")

    def _start(self, program, lines):
        self.port = free_port()
        settings = [
            *lines,
            f"ListenAddress {LOOPBACK}:{self.port}",
            f'HostKey "{self.host_key}"',
            f'AuthorizedKeysFile "{self.authorized_keys}"',
            f'SetEnv "HOME={self.home}"',
            *("PidFile none", "StrictModes no", "UsePAM no", "PermitUserRC no", "Subsystem sftp internal-sftp"),
            *("PasswordAuthentication no", "KbdInteractiveAuthentication no", f"PermitOpen {LOOPBACK}:*"),
        ]
        # Newer servers shut out an address that fails to log in, which tests do on purpose.
        if b"persourcepenalties" in Path(program).read_bytes():
            settings.append("PerSourcePenalties no")
        (self.folder / "sshd_config").write_text("\n".join(settings) + "\n")
        self.process = subprocess.Popen([program, "-D", "-f", self.folder / "sshd_config", "-E", self.log])
        wait_until(lambda: "Server listening" in self.log.read_text() or self.process.poll() is not None)
        return self.process.poll() is None

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        self.process.wait()

    def block(self, alias="box", **options):
        """A Host block that names every file which ssh would otherwise take from ~/.ssh."""
        defaults = {
            "HostName": LOOPBACK,
            "Port": self.port,
            "User": USER,
            "IdentityFile": self.key,
            "IdentityAgent": "none",
            "UserKnownHostsFile": self.known_hosts,
            "GlobalKnownHostsFile": "/dev/null",
        }
        chosen = {name: f'"{v}"' if isinstance(v, Path) else v for name, v in (defaults | options).items() if v}
        return f"Host {alias}\n" + "".join(f"  {name} {value}\n" for name, value in chosen.items())

    def config(self, folder, **options):
        """A client configuration in which this server is `box`."""
        file = folder / "ssh_config"
        file.write_text(self.block(**options))
        return file

    @property
    def logins(self):
        return self.log.read_text().count("Accepted ")

    def processes(self):
        """The command lines of all that sessions started and that still runs, by process id."""
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if os.fsencode(f"HOME={self.home}") in (entry / "environ").read_bytes().split(b"\0"):
                    found[int(entry.name)] = os.fsdecode((entry / "cmdline").read_bytes()).replace("\0", " ")
        return found

    def runs(self, program):
        return any(program in line.split()[0] for line in self.processes().values() if line.strip())

    def wait_until_idle(self):
        wait_until(lambda: not self.processes())
        assert list(self.cache.glob("runs/*")) == []


class Network:
    """A TCP proxy to a port on loopback. It can cut or freeze its connections, at once or after so many bytes up."""

    def __init__(self, port):
        self._target = port
        self._listener = socket.create_server((LOOPBACK, 0))
        self.port = self._listener.getsockname()[1]
        self.state, self.cut_after, self.sent = "open", None, 0
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.state = "cut"
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=[self._listener.accept()[0]], daemon=True).start()

    def _relay(self, client):
        with suppress(OSError), client, socket.create_connection((LOOPBACK, self._target)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while self.state != "cut":
                for source in select.select([client, server] * (self.state == "open"), [], [], 0.05)[0]:
                    data = source.recv(1 << 16)
                    self.sent += len(data) * (source is client)
                    if not data or (self.cut_after and self.sent > self.cut_after):
                        return
                    (server if source is client else client).sendall(data)
