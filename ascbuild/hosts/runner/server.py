"""The runner at the far end of an SSH channel. It answers calls until its input ends or the client falls silent.

It is two processes, so that whichever way the server ends, a guardian is left to end all that it started.
"""

from __future__ import annotations

import os
import select
import signal
import tempfile
import threading
import time
from contextlib import suppress
from typing import Any

from . import calls, processes, store, wire

_BEATS = 5
# The client gives up first, so that it can say why.
_PATIENCE = 2
_PR_SET_CHILD_SUBREAPER = 36
_ENDING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)


def main(token: str, deadline: float, folder: str | None, limit: int) -> None:
    requests, replies = processes.take_input(), os.dup(1)
    os.dup2(2, 1)
    store.configure(folder, limit)
    _adopt_orphans()
    server = os.fork()
    status = 1
    try:
        status = _guard(server) if server else _serve(requests, replies, token, deadline)
    except Exception as error:
        os.write(2, f"{type(error).__name__}: {error}\n".encode())
    finally:
        processes.kill_tree(os.getpid())
        store.release()
        os._exit(status)


def _adopt_orphans() -> None:
    with suppress(ImportError):
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _guard(server: int) -> int:
    for number in _ENDING_SIGNALS:
        signal.signal(number, lambda *_: os.kill(server, signal.SIGKILL))
    while True:
        pid, status = os.wait()
        if pid == server:
            return 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def _serve(requests: int, replies: int, token: str, deadline: float) -> int:
    sending = threading.Lock()

    def send(pieces: list[bytes | memoryview]) -> None:
        with sending, suppress(OSError):
            for piece in pieces:
                rest = memoryview(piece)
                while rest:
                    rest = rest[os.write(replies, rest) :]

    def read_into(view: memoryview) -> int:
        heard = select.select([requests], [], [], deadline * _PATIENCE)[0]
        return os.readv(requests, [view]) if heard else 0

    def beat() -> None:
        while True:
            time.sleep(deadline / _BEATS)
            send(wire.encode(None))

    def respond(number: int, call: list[Any]) -> None:
        try:
            pieces = wire.encode([number, calls.answer(*call)])
        except BaseException as error:
            pieces = wire.encode([number, {"traceback": repr(error)}])
        send(pieces)

    # A full disk must not keep the runner from starting, since `clean` is the remedy.
    with suppress(OSError, calls.Failure):
        tempfile.tempdir = str(store.run_folder())
    send([token.encode()])
    threading.Thread(target=beat, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            message = wire.decode(read_into)
            if message:
                threading.Thread(target=respond, args=message, daemon=True).start()
            del message
    return 0
