"""Long-lived children that answer calls. Their standard output is collected, never parsed."""

from __future__ import annotations

import fcntl
import itertools
import os
import queue
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from typing import Any

from . import calls, loader, processes, wire

_PRINTED_LIMIT = 1 << 20
_EXIT_SECONDS = 10


class _Child:
    def __init__(self, environment: dict[str, str] | None, folder: str | None, python: str | None) -> None:
        self.output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115  (lives as long as the child)
        fcntl.fcntl(self.output, fcntl.F_SETFL, os.O_APPEND)
        self.socket, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [python or sys.executable, "-X", "utf8", "-u", "-c", loader.BOOTSTRAP],
                env=environment,
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=self.output,
                stderr=self.output,
                pass_fds=[theirs.fileno()],
            )
            assert self.process.stdin
            with suppress(BrokenPipeError), self.process.stdin as stream:
                stream.write(loader.payload("workers", {"descriptor": theirs.fileno()}))

    def exchange(self, message: Any, timeout: float) -> Any:
        deadline = time.monotonic() + timeout

        def in_time() -> socket.socket:
            self.socket.settimeout(max(deadline - time.monotonic(), 1e-3))
            return self.socket

        for piece in wire.encode(message):
            in_time().sendall(piece)
        return wire.decode(lambda view: in_time().recv_into(view))

    def take_printed(self) -> str:
        printed = os.pread(self.output.fileno(), _PRINTED_LIMIT, 0)
        self.output.truncate(0)
        return processes.text(printed)

    def end(self, grace: float = 0) -> int | None:
        """The exit status, or None for a process that is stuck in a driver and outlives SIGKILL."""
        with suppress(subprocess.TimeoutExpired):
            return self.process.wait(grace)
        processes.kill(self.process)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_EXIT_SECONDS)
        return self.process.returncode


_children: dict[int, _Child] = {}
_numbers = itertools.count()


def start(environment: dict[str, str] | None, folder: str | None, python: str | None) -> int:
    number = next(_numbers)
    _children[number] = _Child(environment, folder, python)
    return number


def request(worker: int, call: list[Any], timeout: float) -> dict[str, Any]:
    child = _children.get(worker)
    if child is None:
        return {"timed_out": False, "status": -signal.SIGKILL, "printed": ""}
    try:
        return {"answer": child.exchange(call, timeout), "printed": child.take_printed()}
    except (EOFError, OSError) as error:
        timed_out = isinstance(error, socket.timeout)
        status = child.end(grace=0 if timed_out else 1)
        return {"timed_out": timed_out, "status": status, "printed": child.take_printed()}


def stop(worker: int) -> None:
    child = _children.pop(worker, None)
    if child:
        child.end()


def main(descriptor: int) -> None:
    """The child. Calls run on its main thread, one at a time, while another thread watches for the parent's end."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.set_inheritable(descriptor, False)
    parent = socket.socket(fileno=descriptor)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    requests.put(wire.decode(parent.recv_into))
        finally:
            processes.kill_descendants(os.getpid())
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        for piece in wire.encode(calls.answer(*requests.get())):
            parent.sendall(piece)
