"""Which lanes run: True for all, False for none, or a two-axis array of bools that is neither."""

from typing import Any

import numpy as np

from ascbuild.source.interpreter.numbers import Many, is_integer
from ascbuild.source.interpreter.stops import DivergedError

Mask = Any


def settled(lanes: Any) -> Mask:
    count = np.count_nonzero(lanes)
    return False if count == 0 else True if count == lanes.size else lanes


def split(mask: Mask, condition: Any) -> tuple[Mask, Mask]:
    """The running lanes in which the condition holds, and those in which it does not."""
    holds = settled(condition) if type(condition) is Many else bool(condition)
    if type(holds) is bool:
        return (mask, False) if holds else (False, mask)
    if mask is True:
        return holds, ~holds
    return settled(mask & holds), settled(mask & ~holds)


def union(first: Mask, second: Mask) -> Mask:
    if first is False or second is True:
        return second
    return first if second is False or first is True else settled(first | second)


def running(values: Any, mask: Mask) -> Any:
    """The values of the lanes that run."""
    if mask is True:
        return values
    values, mask = np.broadcast_arrays(values, mask)
    return values[mask]


def uniform(value: Any, mask: Mask, what: str) -> Any:
    """The one value that every running lane has."""
    if type(value) is not Many:
        return value
    values = running(value, mask)
    first = values.flat[0]
    if not (values == first).all():
        raise DivergedError(what, value)
    return int(first) if is_integer(value.dtype) else first
