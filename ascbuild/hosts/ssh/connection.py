"""An authenticated transport to a destination, through whatever jump hosts or proxy command it is configured with."""

from __future__ import annotations

import logging
import os
import socket
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

import paramiko

from ascbuild.errors import RequestError, UnavailableError
from ascbuild.hosts.runner import processes
from ascbuild.hosts.ssh.config import Endpoint
from ascbuild.hosts.ssh.host_keys import KnownHost
from ascbuild.hosts.ssh.login import Login
from ascbuild.hosts.ssh.transport import Transport
from ascbuild.progress import Progress

NETWORK_ERRORS = (OSError, EOFError, paramiko.SSHException)
_MAX_JUMPS = 10

# Without a handler, logging would print paramiko's tracebacks beside our own messages.
logging.getLogger("paramiko").addHandler(logging.NullHandler())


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
        transport = None
        try:
            known = KnownHost(endpoint)
            stream = self._stream(endpoint, through)
            is_direct = not (through or endpoint.proxy_command)
            address = stream.getpeername()[0] if is_direct else None
            transport = Transport(stream, endpoint, known)
            self._closers.append(transport.close)
            transport.start_client(timeout=endpoint.connect_seconds)
            if not transport.initial_kex_done:
                raise TimeoutError
            known.check(transport.get_remote_server_key(), address, self._progress)
            Login(transport, endpoint).perform()
        except NETWORK_ERRORS as error:
            route = " through its jump host" if through else ""
            reason = (transport and transport.disagreement()) or self._reason(error, endpoint)
            raise UnavailableError(f"cannot connect to {endpoint}{route}: {reason}") from None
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
            if endpoint.enabled("proxyusefdpass", False):
                raise UnavailableError(f"ascbuild does not implement ProxyUseFdpass; turn it off for {endpoint.alias}")
            return self._start_proxy(command)
        if endpoint.option("bindinterface") and not endpoint.option("bindaddress"):
            raise UnavailableError(f"ascbuild does not implement BindInterface; set BindAddress for {endpoint.alias}")
        stream = socket.create_connection(address, endpoint.connect_seconds, endpoint.source_address)
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return stream

    def _start_proxy(self, command: str) -> socket.socket:
        """paramiko's ProxyCommand uses no shell, and spins for ever when the command ends."""
        ours, theirs = socket.socketpair()
        self._closers.append((opened := ExitStack()).close)
        self._proxy_log = opened.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with theirs:
            argv = [os.environ.get("SHELL") or "/bin/sh", "-c", f"exec {command}"]
            opened.enter_context(processes.started(argv, theirs, stdout=theirs, stderr=self._proxy_log))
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
