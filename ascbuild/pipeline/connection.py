"""The host that an operation works on: a new one each time, or one login that several operations share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ascbuild import signals
from ascbuild.errors import RequestError
from ascbuild.hosts.base import Host, HostLostError
from ascbuild.hosts.local import LocalHost
from ascbuild.progress import Progress
from ascbuild.settings import HostSettings, ProjectSettings


def open_host(settings: ProjectSettings, progress: Progress, remote: str | None, ssh_config: Path | None) -> Host:
    if remote is None:
        if ssh_config:
            raise RequestError("--ssh-config has no use without --remote HOST")
        return LocalHost()
    from ascbuild.hosts.ssh.host import SshHost

    return SshHost(remote, settings.hosts.get(remote, HostSettings()), ssh_config, progress)


class Connection:
    """`root` holds the ascbuild.toml that may name the host."""

    def __init__(self, root: Path, progress: Progress, ssh_config: Path | None) -> None:
        self._root, self._progress, self.ssh_config = root, progress, ssh_config
        self._lock = threading.Lock()
        self._holders = 0
        self._kept: dict[str, Host] = {}
        self._in_use: set[Host] = set()

    def hold(self) -> None:
        """Until `release`, a remote host stays open between operations. That also ends those still running."""
        with self._lock:
            self._holders += 1

    def release(self) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                for host in {*self._kept.values(), *self._in_use}:
                    host.close()
                self._kept.clear()

    @contextmanager
    def host(self, remote: str | None) -> Iterator[Host]:
        with self._lock:
            host = self._kept.get(remote) if remote else None
            host = host or open_host(ProjectSettings(self._root), self._progress, remote, self.ssh_config)
            if is_kept := bool(remote and self._holders):
                self._kept[host.name] = host
            if self._holders:
                self._in_use.add(host)
        try:
            with signals.heeded(), host.children.collecting():
                yield host
        except (HostLostError, KeyboardInterrupt):
            # Closing ends what still runs there, and the next operation logs in again.
            is_kept = False
            with self._lock:
                if self._kept.get(host.name) is host:
                    del self._kept[host.name]
            raise
        finally:
            self._in_use.discard(host)
            if not is_kept:
                host.close()
