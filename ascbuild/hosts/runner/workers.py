"""Long-lived children that answer calls. Their standard output is collected, never parsed."""

from __future__ import annotations

import fcntl
import itertools
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from typing import Any

from . import calls, loader, processes, wire

_PRINTED_LIMIT = 1 << 20


class _Child:
    def __init__(self, environment: dict[str, str] | None, folder: str | None, python: str | None) -> None:
        self.opened = ExitStack()
        self.output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115  (a request in progress reads it after `stop`)
        fcntl.fcntl(self.output, fcntl.F_SETFL, os.O_APPEND)
        self.socket, theirs = socket.socketpair()
        with theirs:
            argv = [python or sys.executable, "-X", "utf8", "-u", "-c", loader.BOOTSTRAP]
            streams = {"stdout": self.output, "stderr": self.output, "pass_fds": [theirs.fileno()]}
            self.process = self.opened.enter_context(processes.helper(argv, env=environment, cwd=folder, **streams))
            assert self.process.stdin
            with suppress(BrokenPipeError):
                self.process.stdin.write(loader.payload("workers", {"descriptor": theirs.fileno()}))
                self.process.stdin.flush()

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
        status = processes.end(child.process, grace=0 if timed_out else 1)
        return {"timed_out": timed_out, "status": status, "printed": child.take_printed()}


def stop(worker: int) -> None:
    child = _children.pop(worker, None)
    if child:
        child.opened.close()


def main(descriptor: int) -> None:
    """The child. Calls run on its main thread, one at a time."""
    processes.end_with_parent()
    os.set_inheritable(descriptor, False)
    parent = socket.socket(fileno=descriptor)
    with suppress(EOFError, OSError):
        while True:
            for piece in wire.encode(calls.answer(*wire.decode(parent.recv_into))):
                parent.sendall(piece)
    # The parent has gone. An ordinary exit would run the exit handlers of a runtime that may be stuck.
    threading.Event().wait()
