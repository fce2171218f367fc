"""Goldens run in child processes, so that one which exits, crashes or hangs is the result of a case."""

import pickle
import queue
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar, cast

from ascbuild.errors import OperatorError
from ascbuild.hosts.base import Worker, WorkerLostError, status_text
from ascbuild.hosts.local import LocalHost
from ascbuild.hosts.runner import calls
from ascbuild.testing import user_code
from ascbuild.testing.user_code import UserFile

_P = ParamSpec("_P")
_R = TypeVar("_R")
# Another child imports the golden's libraries again, which pays only where goldens are slow.
_PATIENCE_SECONDS = 0.5
# The child keeps the time itself, and names the line. Only a call into a library can outlast that.
_GRACE_SECONDS = 5


class GoldenProcesses:
    """Safe to use from several threads. A child is started when one is needed."""

    def __init__(self) -> None:
        self._host = LocalHost()
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        self._workers: list[Worker] = []
        self._starting = threading.Lock()

    def call(self, file: UserFile, function: Callable[_P, _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
        """`function` is ours, and calls into the file."""
        worker, limit = self._take(), 2 * file.seconds + _GRACE_SECONDS
        message = user_code.packed((function, args, kwargs))
        try:
            reply = worker.request(calls.outside, limit, sys.path, user_code.__name__, "answer", message)
        except WorkerLostError as lost:
            self._workers.remove(worker)
            sys.stderr.write(lost.printed)
            if lost.timed_out or lost.status is None:
                raise file.out_of_time(file.label, "it") from None
            raise OperatorError(
                f"{file.label} ended its process ({status_text(lost.status)}); it must return"
            ) from None
        self._idle.put(worker)
        sys.stderr.write(reply.printed)
        value: Any = pickle.loads(reply.value[0], buffers=reply.value[1:])
        if isinstance(value, BaseException):
            raise value
        return cast(_R, value)

    def close(self) -> None:
        for worker in list(self._workers):
            worker.kill()
        self._host.close()

    def _take(self) -> Worker:
        with self._starting:
            with suppress(queue.Empty):
                return self._idle.get(timeout=_PATIENCE_SECONDS if self._workers else 0)
            self._workers.append(worker := self._host.start_worker())
            return worker
