"""Makes sure that Ctrl-C, or another signal whose handler raises, ends the operation that it interrupts.

Python alone can miss one in two ways. Handlers run in the main thread, which sleeps on in its wait if another thread
took the signal. And their exception is dropped if they run within a `__del__` or a callback from C, as libclang's are.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType
from typing import Any

_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# Borrowed meanwhile. It is ignored by default, so one that arrives late does no harm.
_NUDGE = signal.SIGURG
_NUDGE_SECONDS = 0.005


class _Watch:
    """The program keeps its own handlers, hook and wake-up descriptor: each is passed what it would have had."""

    current: "_Watch | None" = None

    def __init__(self, undo: ExitStack) -> None:
        self.raised: list[BaseException] = []
        self.dropped: list[BaseException] = []
        self._is_awake = True
        self._handlers: dict[int, Any] = {number: signal.getsignal(number) for number in (*_ENDING, _NUDGE)}
        self._hook = sys.unraisablehook
        arrivals, self._writer = os.pipe()
        os.set_blocking(self._writer, False)
        undo.callback(os.close, self._writer)
        self._their_writer = signal.set_wakeup_fd(self._writer)
        undo.callback(signal.set_wakeup_fd, self._their_writer)
        for number, handler in self._handlers.items():
            if callable(handler) or (number == _NUDGE and handler is not None):
                undo.callback(signal.signal, number, signal.signal(number, self._handle))
        undo.callback(setattr, sys, "unraisablehook", self._hook)
        undo.callback(setattr, _Watch, "current", None)
        sys.unraisablehook, _Watch.current = self._unraisable, self
        threading.Thread(target=self._relay, args=[arrivals], daemon=True).start()

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if number != _NUDGE:
            try:
                self._handlers[number](number, frame)
            except BaseException as error:
                self.raised.append(error)
                raise
        elif not (frame and frame.f_code is self._unraisable.__code__):
            self._is_awake = True
            raise_dropped()

    def _unraisable(self, report: "sys.UnraisableHookArgs") -> None:
        if report.exc_value and report.exc_value in self.raised:
            self.dropped.append(report.exc_value)
            os.write(self._writer, b"\0")
        else:
            self._hook(report)

    def _relay(self, arrivals: int) -> None:
        with open(arrivals, "rb", buffering=0) as numbers:
            while number := numbers.read(1):
                if number[0] not in (0, _NUDGE):
                    with suppress(OSError):
                        os.write(self._their_writer, number)
                self._is_awake = number[0] == _NUDGE
                # A nudge may land just before the wait that it should end.
                while not self._is_awake and _Watch.current is self:
                    signal.pthread_kill(threading.main_thread().ident or 0, _NUDGE)
                    time.sleep(_NUDGE_SECONDS)


def raise_dropped() -> None:
    """Call it before keeping a result: the callback that dropped the exception has left its work half done."""
    if (watch := _Watch.current) and watch.dropped and threading.current_thread() is threading.main_thread():
        raise watch.dropped.pop()


@contextmanager
def heeded() -> Iterator[None]:
    """Also a decorator. Only the outermost on the main thread does anything."""
    if _Watch.current or threading.current_thread() is not threading.main_thread():
        yield
        return
    with ExitStack() as undo:
        watch = _Watch(undo)
        try:
            yield
        except Exception:
            if not watch.raised:
                raise
    # Something caught it, or made an error of it.
    if watch.raised:
        raise watch.raised[0] from None
