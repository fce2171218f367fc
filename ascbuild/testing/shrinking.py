"""Finds a small shape at which a failure still shows."""

import math
from collections.abc import Callable, Iterator

from ascbuild.backends.call import Shape

_MAX_TRIALS = 60


def shrink(shape: Shape, fails: Callable[[Shape], bool]) -> Shape:
    """The smallest failing shape found within a bounded number of trials; `shape` itself if there is none."""
    tried = {shape}
    while True:
        for candidate in sorted(set(_smaller(shape)) - tried, key=lambda sizes: (math.prod(sizes), len(sizes), sizes)):
            if len(tried) > _MAX_TRIALS:
                return shape
            tried.add(candidate)
            if fails(candidate):
                shape = candidate
                break
        else:
            return shape


def _smaller(shape: Shape) -> Iterator[Shape]:
    if len(shape) > 1:
        yield (math.prod(shape),)
    for axis, size in enumerate(shape):
        # Faults gather just past powers of two, and many depend on the remainder, which the other sizes keep.
        steps = [1 << bit for bit in range(size.bit_length())]
        sizes = {1, *(step + 1 for step in steps[::3]), *(size - step for step in steps), size // 2}
        yield from ((*shape[:axis], new, *shape[axis + 1 :]) for new in sizes if 0 < new < size)
