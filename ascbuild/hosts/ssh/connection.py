"""An authenticated transport to a destination, through whatever jump hosts or proxy command it is configured with."""

from __future__ import annotations

import logging
import os
import socket
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import paramiko

from ascbuild.errors import RequestError, UnavailableError
from ascbuild.hosts.ssh.config import Endpoint
from ascbuild.hosts.ssh.host_keys import KnownHost
from ascbuild.hosts.ssh.login import Login
from ascbuild.progress import Progress

NETWORK_ERRORS = (OSError, EOFError, paramiko.SSHException)
_MAX_JUMPS = 10
_WINDOW_BYTES = 16 << 20
_PACKET_BYTES = 128 << 10

# Without a handler, logging would print paramiko's tracebacks beside our own messages.
logging.getLogger("paramiko").addHandler(logging.NullHandler())


class _Transport(paramiko.Transport):  # type: ignore[misc]
    """paramiko has no setting that puts certificates before plain keys."""

    def __init__(self, stream: Any, known: KnownHost) -> None:
        super().__init__(stream, default_window_size=_WINDOW_BYTES, default_max_packet_size=_PACKET_BYTES)
        self._known = known
        options = self.get_security_options()
        # GCM needs no separate MAC, which makes it the fastest for tensors.
        options.ciphers = sorted(options.ciphers, key=lambda name: "gcm" not in name)

    @property
    def preferred_keys(self) -> tuple[str, ...]:
        return self._known.preferred(super().preferred_keys)


class Connection:
    def __init__(self, config_file: Path | None, progress: Progress) -> None:
        self._config_file, self._progress = config_file, progress
        self._closers: list[Callable[[], object]] = []
        self._proxy_log: IO[bytes] | None = None

    def open(self, endpoint: Endpoint, through: paramiko.Transport | None = None, depth: int = 0) -> paramiko.Transport:
        if depth > _MAX_JUMPS:
            raise RequestError(f"ProxyJump goes round in a circle at {endpoint.alias}; set ProxyJump none for it")
        if through is None:
            for jump in endpoint.jumps:
                through = self.open(Endpoint(jump, self._config_file), through, depth + 1)
        try:
            known = KnownHost(endpoint)
            transport = _Transport(self._stream(endpoint, through), known)
            self._closers.append(transport.close)
            transport.auth_timeout = endpoint.connect_seconds
            transport.banner_timeout = transport.handshake_timeout = 2 * endpoint.connect_seconds
            transport.start_client(timeout=endpoint.connect_seconds)
            if not transport.initial_kex_done:
                raise TimeoutError
            known.check(transport.get_remote_server_key(), self._progress)
            Login(transport, endpoint).perform()
        except NETWORK_ERRORS as error:
            route = " through its jump host" if through else ""
            raise UnavailableError(f"cannot connect to {endpoint}{route}: {self._reason(error, endpoint)}") from None
        return transport

    def close(self) -> None:
        """The nearest hop goes first: closing a farther one writes through it, which blocks if it is frozen."""
        closers, self._closers = self._closers, []
        for close in closers:
            with suppress(*NETWORK_ERRORS):
                close()

    def _stream(self, endpoint: Endpoint, through: paramiko.Transport | None) -> Any:
        address = endpoint.hostname, endpoint.port
        if through:
            return through.open_channel("direct-tcpip", address, ("127.0.0.1", 0), timeout=endpoint.connect_seconds)
        if command := endpoint.proxy_command:
            return self._start_proxy(command)
        stream = socket.create_connection(address, endpoint.connect_seconds)
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return stream

    def _start_proxy(self, command: str) -> socket.socket:
        """paramiko's ProxyCommand uses no shell, and spins for ever when the command ends."""
        ours, theirs = socket.socketpair()
        self._proxy_log = log = tempfile.TemporaryFile()  # noqa: SIM115  (closed with the connection)
        with theirs:
            argv = [os.environ.get("SHELL") or "/bin/sh", "-c", f"exec {command}"]
            proxy = subprocess.Popen(argv, stdin=theirs.fileno(), stdout=theirs.fileno(), stderr=log)
        self._closers += [proxy.kill, proxy.wait, log.close]
        return ours

    def _reason(self, error: Exception, endpoint: Endpoint) -> str:
        if isinstance(error, TimeoutError):
            return f"no answer within {endpoint.connect_seconds:g} s. Check the network, or raise ConnectTimeout"
        if isinstance(error, socket.gaierror):
            return f"{error.strerror}. Check the name, and your SSH configuration"
        if isinstance(error, paramiko.ChannelException):
            return f"{error.text}. Check that the jump host can reach it and allows TCP forwarding"
        if self._proxy_log and (said := os.pread(self._proxy_log.fileno(), 2000, 0).strip()):
            return f"its ProxyCommand said: {said.decode(errors='replace')}"
        if isinstance(error, OSError) and error.filename:
            return f"{error.filename}: {error.strerror}"
        reason = getattr(error, "strerror", None) or str(error) or "it closed the connection"
        return f"{reason}. Check that sshd runs there, on that port"
