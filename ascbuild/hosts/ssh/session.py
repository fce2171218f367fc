"""One runner on the host, and the calls to it that share one SSH channel. The other end is `runner/server.py`."""

from __future__ import annotations

import itertools
import threading
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import paramiko

from ascbuild.errors import UnavailableError
from ascbuild.hosts.base import HostLostError
from ascbuild.hosts.runner import loader, wire
from ascbuild.hosts.ssh.connection import NETWORK_ERRORS
from ascbuild.hosts.ssh.transfers import Meter
from ascbuild.progress import Progress

_BEATS = 5
_READ_BYTES = 1 << 20
_KEPT_BYTES = 2000
_GOODBYE_SECONDS = 5


class Session:
    def __init__(
        self, name: str, channel: paramiko.Channel, deadline: float, progress: Progress, disconnect: Callable[[], None]
    ) -> None:
        self._name, self._channel, self._deadline = name, channel, deadline
        self._progress, self._disconnect = progress, disconnect
        self._numbers = itertools.count()
        self._pending: dict[int, Future[dict[str, Any]]] = {}
        self._sending, self._bookkeeping = threading.Lock(), threading.Lock()
        self._lost: str | None = None
        self._ended = threading.Event()
        self._printed = b""
        self._unread = memoryview(b"")
        self._receiving: Meter | None = None
        self._stderr_reader = threading.Thread(target=self._drain_stderr, daemon=True)
        channel.settimeout(deadline / _BEATS)

    def start(self, command: str, settings: dict[str, Any]) -> None:
        token = uuid.uuid4().hex
        payload = loader.payload("server", {"token": token, "deadline": self._deadline, **settings})
        # paramiko waits for the answer to a command with no limit.
        watchdog = threading.Timer(self._deadline, self._fail, [TimeoutError()])
        try:
            watchdog.start()
            self._channel.exec_command(command)
            watchdog.cancel()
            self._stderr_reader.start()
            # A login script may fill the window of stdout before anything reads our payload.
            threading.Thread(target=self._send, args=[[payload]], daemon=True).start()
            self._skip_to(token.encode())
        except TimeoutError as error:
            self._fail(error)
            raise HostLostError(self._lost) from None
        except NETWORK_ERRORS:
            raise self._start_failure() from None
        finally:
            watchdog.cancel()
        for task in (self._listen, self._beat):
            threading.Thread(target=task, daemon=True).start()

    def answer(self, call: list[Any]) -> dict[str, Any]:
        number, future = next(self._numbers), Future[dict[str, Any]]()
        pieces = wire.encode([number, call])
        with self._bookkeeping:
            if self._lost:
                raise HostLostError(self._lost)
            self._pending[number] = future
        self._send(pieces)
        return future.result()

    def close(self) -> None:
        """The end of its input makes the runner end everything that it started. Wait briefly until it has."""
        if self._end(f"the connection to {self._name} was closed"):

            def goodbye() -> None:
                with suppress(*NETWORK_ERRORS):
                    self._channel.shutdown_write()

            threading.Thread(target=goodbye, daemon=True).start()
            self._channel.status_event.wait(min(self._deadline, _GOODBYE_SECONDS))

    def _send(self, pieces: Sequence[bytes | memoryview]) -> None:
        with self._sending:
            meter = Meter(self._progress, f"sending to {self._name}", sum(map(len, pieces)))
            for piece in pieces:
                rest = memoryview(piece)
                while rest and not self._lost:
                    try:
                        count = self._channel.send(bytes(rest[: self._channel.out_max_packet_size]))
                    except TimeoutError:
                        continue
                    except NETWORK_ERRORS:
                        return  # The reader sees the same end, and explains it.
                    if not count:
                        return
                    rest = rest[count:]
                    meter.advance(count)

    def _receive(self) -> bytes:
        """Counts silent intervals instead of reading a clock, so that a laptop that slept blames nobody."""
        for _ in range(_BEATS):
            with suppress(TimeoutError):
                data: bytes = self._channel.recv(_READ_BYTES)
                if not data:
                    raise EOFError
                return data
        raise TimeoutError

    def _skip_to(self, token: bytes) -> None:
        seen = b""
        while token not in seen:
            seen = seen[-len(token) :] + (data := self._receive())
            self._keep(data)
        self._unread, self._printed = memoryview(seen.partition(token)[2]), b""

    def _read_into(self, view: memoryview) -> int:
        self._unread = self._unread or memoryview(self._receive())
        count = min(len(view), len(self._unread))
        view[:count], self._unread = self._unread[:count], self._unread[count:]
        if count < len(view):
            self._receiving = self._receiving or Meter(self._progress, f"receiving from {self._name}", len(view))
            self._receiving.advance(count)
        else:
            self._receiving = None
        return count

    def _listen(self) -> None:
        try:
            while True:
                if message := wire.decode(self._read_into):
                    with self._bookkeeping:
                        if future := self._pending.pop(message[0], None):
                            future.set_result(message[1])
        except Exception as error:
            self._fail(error)

    def _beat(self) -> None:
        while not self._ended.wait(self._deadline / _BEATS):
            self._send(wire.encode(None))

    def _drain_stderr(self) -> None:
        """Unread, it would use up the window that it shares with stdout."""
        with suppress(*NETWORK_ERRORS):
            while True:
                with suppress(TimeoutError):
                    if not (data := self._channel.recv_stderr(_READ_BYTES)):
                        return
                    self._keep(data)

    def _keep(self, data: bytes) -> None:
        self._printed = (self._printed + data[-_KEPT_BYTES:])[-_KEPT_BYTES:]

    def _fail(self, error: Exception) -> None:
        if isinstance(error, TimeoutError):
            reason = f"{self._name} stopped answering: nothing came from it for {self._deadline:g} s"
        elif isinstance(error, MemoryError):
            reason = f"this machine has too little memory for what {self._name} sent"
        elif isinstance(error, ValueError):
            reason = f"something on {self._name}, such as a job that a login script starts, wrote into the connection"
        elif self._exit_status() >= 0:
            reason = f"ascbuild's runner on {self._name} ended with status {self._exit_status()}{self._last_words()}"
        else:
            reason = f"the connection to {self._name} was lost"
        if self._end(f"{reason}; check the host and the network, then run the command again"):
            self._disconnect()

    def _end(self, reason: str) -> bool:
        """False if the session had ended already."""
        with self._bookkeeping:
            if self._lost:
                return False
            self._lost = reason
            while self._pending:
                self._pending.popitem()[1].set_exception(HostLostError(reason))
        self._ended.set()
        return True

    def _exit_status(self) -> int:
        self._channel.status_event.wait(1)
        return int(self._channel.exit_status)

    def _last_words(self) -> str:
        if self._stderr_reader.is_alive():
            self._stderr_reader.join(1)
        lines = self._printed.decode(errors="replace").strip().splitlines()[-5:]
        return ":" + "".join(f"\n  {line}" for line in lines) + "\n" if lines else ""

    def _start_failure(self) -> UnavailableError:
        status = self._exit_status()
        if self._lost or status < 0:
            self._fail(EOFError())
            return HostLostError(self._lost)
        self._end("the runner did not start")
        if status == loader.NO_PYTHON:
            return UnavailableError(
                f"{self._name} has no Python 3.7 or newer on the PATH of `ssh HOST COMMAND`; "
                'give its path as python = "..." under [hosts.NAME] in ascbuild.toml'
            )
        return UnavailableError(
            f"cannot start bash and Python on {self._name} (exit status {status}){self._last_words() or '. '}"
            "Check its login scripts, and any prefix in ascbuild.toml, which must pass standard input on"
        )
