"""C++ arithmetic on one number or on many.

One integer or bool is a Python `int`, and one float a NumPy scalar. Many are a two-axis array of the C++ type: the
first axis is for cores or tiles, the second for threads or lanes, and either may have length 1.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

DType = np.dtype[Any]
Many = np.ndarray
Binary = Callable[[Any, Any], Any]

COMPARISONS: dict[str, Binary] = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
WRAPPING: dict[str, Binary] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
_QUIET_NAN = {"float16": 0x7E00, "bfloat16": 0x7FC0}


def is_integer(dtype: DType) -> bool:
    return dtype.kind in "biu"


def typed(value: Any, dtype: DType) -> Any:
    return value if type(value) is Many else dtype.type(value)


def as_many(value: Any, dtype: DType) -> Any:
    return value if type(value) is Many else np.full((1, 1), value, dtype)


def one_or_many(values: Any) -> Any:
    if values.size != 1:
        return values
    return int(values[0, 0]) if is_integer(values.dtype) else values[0, 0]


@cache
def wrapper(dtype: DType) -> Callable[[int], int]:
    """What is left of a Python integer in a C++ one."""
    if dtype.kind == "b":
        return lambda value: 1 if value else 0
    ones = (1 << 8 * dtype.itemsize) - 1
    half = 0 if dtype.kind == "u" else ones // 2 + 1
    return lambda value: ((value + half) & ones) - half


@cache
def converter(source: DType, target: DType) -> Callable[[Any], Any]:
    if source == target:
        return lambda value: value
    if target.kind == "b":
        return lambda value: value != 0 if type(value) is Many else int(value != 0)
    if is_integer(source) and is_integer(target):
        wrap = wrapper(target)
        return lambda value: value.astype(target) if type(value) is Many else wrap(value)

    def convert(value: Any) -> Any:
        values = as_many(value, source)
        if target.name in _QUIET_NAN:
            return one_or_many(_narrowed(values.astype(np.float32, copy=False), target))
        if is_integer(target) and target.itemsize < 8 and target != np.int32:
            # A processor converts to a wider integer, whose low bits are then kept.
            values = values.astype(np.int64 if target == np.uint32 else np.int32)
        return one_or_many(values.astype(target))

    return convert


def _narrowed(values: Any, target: DType) -> Any:
    result = values.astype(target)
    is_nan = np.isnan(values)
    if is_nan.any():
        sign = values[is_nan].view(np.uint32) >> 16 & 0x8000
        result.view(np.uint16)[is_nan] = sign | _QUIET_NAN[target.name]
    return result


def arithmetic(symbol: str, dtype: DType) -> Binary:
    """The operator on operands of this type. A shift's count may be of another."""
    if symbol in COMPARISONS:
        compare = COMPARISONS[symbol]

        def compared(left: Any, right: Any) -> Any:
            if type(left) is Many or type(right) is Many:
                return compare(typed(left, dtype), typed(right, dtype))
            return 1 if compare(left, right) else 0

        return compared
    if not is_integer(dtype):
        return operator.truediv if symbol == "/" else WRAPPING[symbol]
    wrap = wrapper(dtype)
    if symbol in ("<<", ">>"):
        shift, last = operator.lshift if symbol == "<<" else operator.rshift, 8 * dtype.itemsize - 1

        def shifted(left: Any, right: Any) -> Any:
            if type(left) is not Many and type(right) is not Many:
                return wrap(shift(left, right & last))
            return shift(
                typed(left, dtype), (right & last).astype(dtype) if type(right) is Many else dtype.type(right & last)
            )

        return shifted
    one, many = (WRAPPING[symbol],) * 2 if symbol in WRAPPING else _DIVISIONS[symbol]

    def calculated(left: Any, right: Any) -> Any:
        if type(left) is Many or type(right) is Many:
            return many(typed(left, dtype), typed(right, dtype))
        return wrap(one(left, right))

    return calculated


def _quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _quotients(left: Any, right: Any) -> Any:
    return left // right if left.dtype.kind == "u" else (left - np.fmod(left, right)) // right


_DIVISIONS: dict[str, tuple[Binary, Binary]] = {
    "/": (_quotient, _quotients),
    "%": (lambda left, right: left - _quotient(left, right) * right, np.fmod),
}


def negated(symbol: str, dtype: DType) -> Callable[[Any], Any]:
    if symbol == "!":
        return lambda value: ~value if type(value) is Many else 0 if value else 1
    apply: Callable[[Any], Any] = operator.neg if symbol == "-" else operator.invert
    if not is_integer(dtype):
        return apply
    wrap = wrapper(dtype)
    return lambda value: apply(value) if type(value) is Many else wrap(apply(value))
