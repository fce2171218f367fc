"""The machine that a kernel runs on. The first axis of a value is for cores, and within a scheduler for tiles."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ascbuild.source.interpreter.builtins import formatted
from ascbuild.source.interpreter.machine import Machine
from ascbuild.source.interpreter.memory import Rope, Tensor
from ascbuild.source.interpreter.numbers import one_or_many
from ascbuild.source.interpreter.stops import DivergedError, FaultError, RefusedError
from ascbuild.source.interpreter.values import Ref, text_at

# A functor must work on a tile of any length. One of two registers shows a mistake in its loop over them, and leaves
# nearly all of a large tensor's work to the axis of tiles.
_TILE_BYTES = 512
# A register load may reach past the end of UB.
_UB_SLACK = 4096
_FEWEST_ELEMENTS, _MOST_ELEMENTS = 1 << 16, 1 << 20
_BATCHES = 16
_MOST_SPLITS = 16


class Cores(Machine):
    _index: Ref

    def __init__(
        self, deadline: float, indices: range, ub_bytes: int, tensors: Sequence[Tensor], elements: int
    ) -> None:
        """`elements` is the largest tensor's."""
        super().__init__(deadline)
        self._indices, self._tensors = np.array(indices, np.uint32)[:, None], tensors
        self._batch = min(max(elements // _BATCHES, _FEWEST_ELEMENTS), _MOST_ELEMENTS)
        narrowest = min((tensor.size // elements for tensor in tensors if tensor.size >= elements), default=1)
        self._tile = _TILE_BYTES if self._batch == _FEWEST_ELEMENTS else _TILE_BYTES >> min(narrowest // 2, 2)
        self.ub = Rope(ub_bytes + _UB_SLACK, "UB")
        self._in_batch = False

    def keep_index(self, place: Ref) -> None:
        self._index = place
        place.set(one_or_many(self._indices))

    def run_tiles(self, starts: Any, ends: Any, step: Any, run: Callable[[Any, Any], None]) -> None:
        length = min(self.uniform(step, "the length of a tile"), self._tile)
        cores, starts, ends = self._ranges(starts, ends)
        with self._batching() as attempt:
            for owners, firsts in _spread(starts, ends, length, self._batch // length):
                lengths = np.minimum(ends[owners] - firsts, length)
                for size in np.unique(lengths):
                    kept = lengths == size
                    attempt(cores[owners[kept]], firsts[kept], lambda at, size=size: run(at, at + size))

    def run_jobs(self, starts: Any, ends: Any, run: Callable[[Any], None]) -> None:
        cores, starts, ends = self._ranges(starts, ends)
        total = max(int((ends - starts).sum()), 1)
        # A job holds one tile at a time, which is at most its share of the input and at most a few thousand elements.
        share = max(tensor.size for tensor in self._tensors) // total
        with self._batching() as attempt:
            for owners, jobs in _spread(starts, ends, 1, self._batch // min(max(share, 256), 4096)):
                attempt(cores[owners], jobs, run)

    def _ranges(self, starts: Any, ends: Any) -> tuple[Any, Any, Any]:
        """The running cores that have work, and where the work of each starts and ends."""
        if self._in_batch or self.in_threads:
            raise RefusedError("a scheduler that runs inside a functor or a thread")
        cores, starts, ends, mask = np.broadcast_arrays(self._indices, starts, ends, self.mask)
        kept = mask & (starts < ends)
        return cores[kept], starts[kept].astype(np.int64), ends[kept].astype(np.int64)

    @contextmanager
    def _batching(self) -> Iterator[Callable[[Any, Any, Any], None]]:
        mask, index, ub = self.mask, self._index.get(), self.ub.copy()

        def attempt(cores: Any, numbers: Any, run: Callable[[Any], None]) -> None:
            self.mask, self.in_threads = True, False
            self._index.set(one_or_many(cores[:, None]))
            self.ub.become(ub)
            writes = [tensor.writes for tensor in self._tensors]
            try:
                run(numbers[:, None])
            except DivergedError as error:
                groups = np.unique(error.values) if error.values.shape == (len(numbers), 1) else ()
                if not 1 < len(groups) <= _MOST_SPLITS or writes != [tensor.writes for tensor in self._tensors]:
                    raise
                for group in groups:
                    kept = error.values[:, 0] == group
                    attempt(cores[kept], numbers[kept], run)

        self._in_batch = True
        yield attempt
        self.mask, self._in_batch = mask, False
        self._index.set(index)
        self.ub.become(ub)


def _spread(starts: Any, ends: Any, step: int, most: int) -> Iterator[tuple[Any, Any]]:
    """Every `step`th number of each range, at most `most` at a time, with the position of the range that it is in."""
    counts = -((starts - ends) // step)
    bounds = np.cumsum(counts)
    total, most = int(counts.sum()), max(most, 1)
    for first in range(0, total, most):
        numbers = np.arange(first, min(first + most, total))
        owners = np.searchsorted(bounds, numbers, side="right")
        yield owners, starts[owners] + (numbers - (bounds - counts)[owners]) * step


def stop(machine: Machine, _: Any, args: list[Any]) -> None:
    kind, message = text_at(args[0]).decode(), formatted(machine, args[3:]).decode(errors="replace")
    raise RefusedError(message) if kind == "unsupported" else FaultError(kind, message)


def run_threads(machine: Machine, _: Any, args: list[Any]) -> None:
    count, body, context = args
    if machine.in_threads:
        raise RefusedError("threads that start threads")
    threads = np.arange(machine.uniform(count, "a number of threads"), dtype=np.uint32)[None, :]
    with machine.threads():
        body(machine, None, [one_or_many(threads), context])
