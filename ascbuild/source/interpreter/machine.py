"""The state of one run of interpreted code."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ascbuild.source.interpreter.masks import Mask, uniform
from ascbuild.source.interpreter.stops import FaultError
from ascbuild.source.interpreter.values import UNSET, Ref, Type

Routine = Callable[["Machine", Any, list[Any]], Any]
"""A function: it takes the machine, `this` and the arguments."""


class Machine:
    def __init__(self, deadline: float) -> None:
        self.deadline = deadline
        self.mask: Mask = True
        self.in_threads = False
        """Whether the second axis of values is in use, for threads or for the lanes of a register."""
        self.statics: dict[object, list[Any]] = {}
        self.printed: list[bytes] = []

    def check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise FaultError("timeout", "it did not return")

    def uniform(self, value: Any, what: str) -> Any:
        return uniform(value, self.mask, what)

    def made(self, of: Type, *, zeroed: bool) -> Any:
        """A default-constructed object."""
        cell = [of.blank(zeroed=zeroed, per_thread=self.in_threads)]
        self.set_up(of, Ref(cell, 0))
        return cell[0]

    def set_up(self, of: Type, place: Ref) -> None:
        if of.setup:
            of.setup(self, place, [])
        elif of.category == "array" and type(items := place.get()) is list:
            for index in range(len(items)):
                self.set_up(of.element, Ref(items, index))

    def load(self, of: Type, place: Any) -> Any:
        return of.load(place, self.mask, per_thread=self.in_threads)

    @contextmanager
    def threads(self) -> Iterator[None]:
        mask, self.in_threads = self.mask, True
        try:
            yield
        finally:
            self.mask, self.in_threads = mask, False

    def run_tiles(self, starts: Any, ends: Any, step: Any, run: Callable[[Any, Any], None]) -> None:
        """Calls `run(starts, ends)` for batches of tiles that cover each core's range."""
        raise NotImplementedError

    def run_jobs(self, starts: Any, ends: Any, run: Callable[[Any], None]) -> None:
        """Calls `run(jobs)` for batches of the numbers in each core's range."""
        raise NotImplementedError


class Frame:
    __slots__ = ("broken", "continued", "machine", "result", "this", "variables")

    def __init__(self, machine: Machine, this: Any, variables: dict[int, list[Any]]) -> None:
        self.machine, self.this, self.variables = machine, this, variables
        self.result = UNSET
        # The lanes that have left the innermost loop, and its current turn.
        self.broken: Mask = False
        self.continued: Mask = False
