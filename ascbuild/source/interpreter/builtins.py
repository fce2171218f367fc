"""The compiler's built-in functions, and the few of the C library that have no body to interpret."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ascbuild.source.interpreter.containers import CONTAINERS
from ascbuild.source.interpreter.linking import Declared, Native, plain
from ascbuild.source.interpreter.machine import Machine, Routine
from ascbuild.source.interpreter.masks import running
from ascbuild.source.interpreter.numbers import Many, as_many, one_or_many
from ascbuild.source.interpreter.stops import FaultError, RefusedError
from ascbuild.source.interpreter.values import Address, Representation, null_access, text_at

_SPECIFIER = re.compile(rb"%([-+ #0]*\d*(?:\.\d+)?)[hlzjtL]*([a-zA-Z%])")


def _rounded_away(x: Any) -> Any:
    whole = np.trunc(x)
    return np.copysign(whole + np.copysign(np.abs(x - whole) >= 0.5, x).astype(x.dtype), x)


def _remainder(x: Any, y: Any) -> Any:
    size = np.abs(y)
    rest = np.fmod(np.abs(x), 2 * size)
    rest = np.where(rest > size / 2, np.where(rest - size >= size / 2, rest - 2 * size, rest - size), rest)
    return np.where(np.signbit(x), -rest, rest)


def _fused_multiply_add(a: Any, b: Any, c: Any) -> Any:
    """`a * b + c` with one rounding, for factors that are exact in float32."""
    is_double = a.dtype == np.float64
    a, b, c = (value.astype(np.float64) for value in (a, b, c))
    if any(((value.astype(np.float32) != value) & ~np.isnan(value)).any() for value in (a, b)):
        raise RefusedError("a fused multiply-add in float64")
    product = a * b
    total = product + c
    if is_double:
        return total
    rest = total - product
    error = (product - (total - rest)) + (c - rest)
    # Rounding to odd here makes the caller's rounding to float32 the only one that counts.
    is_inexact = np.isfinite(total) & (error != 0) & (total.view(np.int64) & 1 == 0)
    return np.where(is_inexact, np.nextafter(total, np.copysign(np.inf, error)), total)


def _in_double(function: Callable[..., Any]) -> Callable[..., Any]:
    """NumPy's float32 versions are off by up to four last places, and the C library's by under one."""
    return lambda *values: function(*(value.astype(np.float64) for value in values))


_EXACT: dict[str, Callable[..., Any]] = {
    "ceil": np.ceil,
    "copysign": np.copysign,
    "fabs": np.abs,
    "fdim": lambda x, y: np.where(x <= y, 0, x - y),
    "floor": np.floor,
    "fma": _fused_multiply_add,
    "fmax": np.fmax,
    "fmin": np.fmin,
    "fmod": np.fmod,
    "ldexp": np.ldexp,
    "nearbyint": np.rint,
    "nextafter": np.nextafter,
    "remainder": _in_double(_remainder),
    "rint": np.rint,
    "round": _rounded_away,
    "scalbn": np.ldexp,
    "sqrt": np.sqrt,
    "trunc": np.trunc,
}
_APPROXIMATE: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("cbrt", "exp", "exp2", "expm1", "hypot", "log", "log10", "log1p", "log2")},
    **{name + h: getattr(np, name + h) for name in ("sin", "cos", "tan") for h in ("", "h")},
    **{f"a{name}{h}": getattr(np, f"arc{name}{h}") for name in ("sin", "cos", "tan") for h in ("", "h")},
    "atan2": np.arctan2,
    **{name: np.frompyfunc(getattr(math, name), 1, 1) for name in ("erf", "erfc")},
    "pow": np.power,
}


def elementwise(function: Callable[..., Any]) -> Native:
    def make(declared: Declared) -> Routine:
        types, result = declared.parameters, declared.result

        def routine(_: Machine, _this: Any, args: list[Any]) -> Any:
            # A classifier such as isnan declares no parameters, and takes any float.
            dtypes = [of.dtype for of in types] or [args[0].dtype]
            values = function(*(as_many(arg, dtype) for arg, dtype in zip(args, dtypes, strict=True)))
            return one_or_many(values.astype(result.dtype, copy=False))

        return routine

    return make


def _bit_length(values: Any) -> Any:
    high = (values.astype(np.uint64) >> np.uint64(32)).astype(np.float64)
    return np.where(high != 0, 32 + np.frexp(high)[1], np.frexp(values.astype(np.uint32).astype(np.float64))[1])


def _set_bits(values: Any) -> Any:
    return np.unpackbits(values[:, :, None].view(np.uint8), axis=2).sum(axis=2)


_BITS: dict[str, Callable[..., Any]] = {
    "clz": lambda values: 8 * values.itemsize - _bit_length(values),
    "ctz": lambda values: _bit_length(values & -values) - 1,
    "ffs": lambda values: _bit_length((values & -values).view(f"u{values.itemsize}")),
    "popcount": _set_bits,
}


def copy_bytes(machine: Machine, target: Any, source: Any, count: Any) -> None:
    size = machine.uniform(count, "the length of a copy")
    if size == 0:
        return
    if type(target) is not Address or type(source) is not Address:
        raise null_access()
    held = [side.memory.of for side in (target, source) if type(side.memory) is Representation]
    if len(held) == 2 and held[0].is_like(held[1]) and not held[0].is_plain:
        # Pointers have no bytes here, so whole objects are copied.
        to, of = target.memory, held[0]
        assert type(to) is Representation and type(source.memory) is Representation
        for start in range(0, size, of.size):
            value = machine.load(of, source.memory.item((source.offset + start) // of.size))
            of.store(to.item((target.offset + start) // of.size), value, machine.mask)
    else:
        target.memory.write_rows(
            target.offset, source.memory.read_rows(source.offset, size, machine.mask), machine.mask
        )


def _copy(machine: Machine, _: Any, args: list[Any]) -> Any:
    copy_bytes(machine, *args)
    return args[0]


def _fill(machine: Machine, _: Any, args: list[Any]) -> Any:
    target, byte, size = args[0], *(machine.uniform(arg, "a fill") for arg in args[1:])
    if size:
        if type(target) is not Address:
            raise null_access()
        target.memory.check(0, size)
        target.memory.write_rows(target.offset, np.full((1, 1, size), byte & 0xFF, np.uint8), machine.mask)
    return target


def formatted(machine: Machine, args: list[Any]) -> bytes:
    """What printf makes of a format and its values; of the first running lane's, where there are many."""
    values = iter(args[1:])

    def replace(match: re.Match[bytes]) -> bytes:
        flags, letter = match[1], match[2]
        value = None if letter == b"%" else next(values, None)
        if type(value) is Many:
            value = running(value, machine.mask).flat[0]
        if letter == b"s" and type(value) is Address:
            return (b"%" + flags + letter) % text_at(value)
        if letter in b"diuxXc" and isinstance(value, int | np.integer):
            return (b"%" + flags + letter) % int(value)
        if letter in b"feEgG" and isinstance(value, np.floating):
            return (b"%" + flags + letter) % float(value)
        return b"%" if letter == b"%" else b"?"

    return _SPECIFIER.sub(replace, text_at(args[0]))


def _print(skipped: int) -> Native:
    def routine(machine: Machine, _: Any, args: list[Any]) -> int:
        machine.printed.append(formatted(machine, args[skipped:]))
        return len(machine.printed[-1])

    return plain(routine)


def _print_into(machine: Machine, _: Any, args: list[Any]) -> int:
    text = formatted(machine, args[2:])
    if args[1]:
        args[0].memory.write(args[0].offset, np.frombuffer(text[: args[1] - 1] + b"\0", np.uint8)[None, None, :])
    return len(text)


def _compare_text(_: Machine, _this: Any, args: list[Any]) -> int:
    left, right = map(text_at, args)
    return (left > right) - (left < right)


def _compare_bytes(_: Machine, _this: Any, args: list[Any]) -> int:
    left, right = (side.memory.read(side.offset, args[2]).tobytes() for side in args[:2])
    return int(left > right) - int(left < right)


def _abort(_machine: Machine, _this: Any, _args: list[Any]) -> None:
    raise FaultError("crash", "it aborted")


LIBRARY: dict[str, Native] = {
    **CONTAINERS,
    **{f"__builtin_{name}{f}": elementwise(exact) for name, exact in _EXACT.items() for f in ("", "f")},
    **{f"__builtin_{name}{f}": elementwise(_in_double(near)) for name, near in _APPROXIMATE.items() for f in ("", "f")},
    # The one that large tensors spend their time in. It is off by at most three last places.
    "__builtin_expf": elementwise(np.exp),
    **{f"__builtin_{name}": elementwise(getattr(np, name)) for name in ("isnan", "isinf", "isfinite", "signbit")},
    **{f"__builtin_{size}abs": elementwise(np.abs) for size in ("", "l", "ll")},
    **{f"__builtin_{name}{size}": elementwise(count) for name, count in _BITS.items() for size in ("", "l", "ll")},
    "__builtin_expect": plain(lambda _machine, _this, args: args[0]),
    "__builtin_memcpy": plain(_copy),
    "__builtin_memmove": plain(_copy),
    "__builtin_memset": plain(_fill),
    "abort": plain(_abort),
    "memcmp": plain(_compare_bytes),
    "printf": _print(0),
    "fprintf": _print(1),
    "snprintf": plain(_print_into),
    "strcmp": plain(_compare_text),
    "strlen": plain(lambda _machine, _this, args: len(text_at(args[0]))),
    "strnlen": plain(lambda _machine, _this, args: len(text_at(args[0])[: args[1]])),
}
