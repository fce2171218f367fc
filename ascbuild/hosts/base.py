"""The one interface to a machine. Paths on a host are strings; a `Path` is always on this machine."""

from __future__ import annotations

import errno
import shlex
import signal
import threading
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar, cast

from ascbuild.errors import AscbuildError, OperatorError, RequestError, UnavailableError
from ascbuild.hosts.runner import calls, processes, workers

_ERRORS = {error.exit_status: error for error in (OperatorError, RequestError, UnavailableError)}
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_P = ParamSpec("_P")
_R = TypeVar("_R")


def status_text(status: int) -> str:
    return str(signal.strsignal(-status)) if status < 0 else f"exit status {status}"


class HostLostError(UnavailableError):
    """The connection is gone, or the host was closed, so nothing more can be done on this host."""


class WorkerLostError(UnavailableError):
    """A worker died, or did not answer in time and was killed. Start another to go on."""

    def __init__(self, message: str, timed_out: bool, status: int | None, printed: str) -> None:
        super().__init__(message)
        self.timed_out, self.status, self.printed = timed_out, status, printed


@dataclass(frozen=True)
class Reply(Generic[_R]):
    value: _R
    printed: str
    """What the worker wrote to its standard output and error since the last reply."""


class Host(AbstractContextManager["Host"]):
    """Safe to use from several threads. Closing it ends its programs and removes its scratch."""

    name: str
    """As messages give it: "this machine", or what the user passed to --remote."""
    is_local: bool
    command = ""
    """What a remote host is asked to run. It starts the runner, which does the rest."""
    python: str | None = None
    """The interpreter that the user named for it."""
    arguments: Sequence[str] = ()
    """The command-line options that choose this host."""
    private_names: Sequence[str] = ()
    """What the user calls this host, which a report for strangers must leave out."""

    def __init__(self) -> None:
        self.children = processes.Group()
        """The processes on this machine that work for this host."""

    def __exit__(self, *exception: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _answer(self, call: list[Any]) -> dict[str, Any]:
        """The result of `runner.calls.answer(*call)` on the host."""

    @abstractmethod
    def upload_all(self, files: Sequence[Path]) -> list[str]:
        """Where each file can be read until the host is closed. Names and execute bits are kept; folders are not."""

    @abstractmethod
    def scratch(self) -> str:
        """A new, empty folder that only this user can enter."""

    def call(self, function: Callable[_P, _R], /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        """Call a function of `hosts/runner/`, with no time limit.

        Arguments and result are JSON values, among which may be the runner's dataclasses and contiguous byte buffers;
        those travel at bulk speed and arrive as some bytes-like object. `runner.calls.Failure` and OSError come back
        as ascbuild errors.
        """
        return cast(_R, self._value(self._answer([calls.name_of(function), args, kwargs])))

    def upload(self, file: Path) -> str:
        return self.upload_all([file])[0]

    def start_worker(
        self, environment: dict[str, str] | None = None, folder: str | None = None, python: str | None = None
    ) -> Worker:
        """Start a process that keeps the runner loaded. `python` defaults to the runner's own interpreter."""
        return Worker(self, self.call(workers.start, environment, folder, python))

    def no_room(self, cause: str) -> UnavailableError:
        clean = shlex.join(["ascbuild", "clean", *self.arguments])
        remedy = "" if self.is_local else f" (`{clean}` removes ascbuild's uploads)"
        return UnavailableError(f"there is no room on {self.name}: {cause}. Free some disk space{remedy}")

    def _value(self, answer: dict[str, Any]) -> Any:
        if "value" in answer:
            return answer["value"]
        place = "" if self.is_local else f"on {self.name}: "
        if "failure" in answer:
            raise _ERRORS[answer["status"]](place + answer["failure"])
        if "os_error" in answer:
            if answer["errno"] in _NO_ROOM:
                raise self.no_room(answer["os_error"])
            raise UnavailableError(place + answer["os_error"])
        raise RuntimeError(f"the runner failed on {self.name}:\n{answer['traceback']}")


class Worker:
    """A child process on a host. Requests from several threads take turns, all on the child's main thread."""

    def __init__(self, host: Host, number: int) -> None:
        self._host, self._number = host, number
        self._turn = threading.Lock()

    def request(self, function: Callable[_P, _R], timeout: float, /, *args: _P.args, **kwargs: _P.kwargs) -> Reply[_R]:
        """As `Host.call`. Raises WorkerLostError when the child has died, or was killed after `timeout` seconds."""
        with self._turn:
            reply = self._host.call(workers.request, self._number, [calls.name_of(function), args, kwargs], timeout)
        if "answer" in reply:
            return Reply(self._host._value(reply["answer"]), reply["printed"])
        status = reply["status"]
        if reply["timed_out"] or status is None:
            ending = f"did not answer within {timeout:g} s"
        else:
            ending = f"ended early: {status_text(status)}"
        raise WorkerLostError(f"the worker on {self._host.name} {ending}", reply["timed_out"], status, reply["printed"])

    def kill(self) -> None:
        """End the child and everything that it started. A request in progress raises WorkerLostError."""
        with suppress(AscbuildError):
            self._host.call(workers.stop, self._number)
