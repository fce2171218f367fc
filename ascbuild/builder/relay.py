"""Lets SCons's worker, a child process, have a step run by its parent, which holds the connection to the host."""

import socket
import socketserver
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import msgspec


@dataclass(frozen=True)
class Relay:
    address: str
    steps: frozenset[int]
    """The positions of those that the parent runs."""


@dataclass(frozen=True)
class Order:
    index: int
    commands: list[list[str]]
    environment: dict[str, str]
    outputs: list[str]
    timeout: float | None


@dataclass(frozen=True)
class Result:
    program: str
    """The last that was started."""
    status: int
    log: str
    timed_out: bool = False


def ask(address: str, order: Order) -> Result:
    with socket.socket(socket.AF_UNIX) as parent:
        parent.connect(address)
        parent.sendall(msgspec.json.encode(order) + b"\n")
        with parent.makefile("rb") as stream:
            return msgspec.json.decode(stream.read(), type=Result)


@contextmanager
def relaying(perform: Callable[[Order], Result]) -> Iterator[str]:
    """The address for `ask`. The first exception in `perform` fails all later orders, and is raised at the end."""
    failures: list[Exception] = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            result = Result("", 1, "not run")
            try:
                order = msgspec.json.decode(self.rfile.readline(), type=Order)
                result = result if failures else perform(order)
            except Exception as error:
                failures.append(error)
            with suppress(OSError):
                self.wfile.write(msgspec.json.encode(result))

    class Server(socketserver.ThreadingUnixStreamServer):
        daemon_threads = True
        request_queue_size = socket.SOMAXCONN

    # A socket's path must be short, which $TMPDIR may not be.
    with (
        tempfile.TemporaryDirectory(prefix="ascbuild-", dir="/tmp") as folder,
        Server(f"{folder}/s", Handler) as server,
    ):
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"{folder}/s"
        finally:
            server.shutdown()
    if failures:
        raise failures[0]
