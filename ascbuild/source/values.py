"""C++ values as the evaluator holds them. Numbers are numbers, strings are `str`, and every sequence is a list."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ascbuild.source.facts import Call, Part, Recording
from ascbuild.source.nodes import Node, Type


class RefusedError(Exception):
    """The evaluator cannot be sure what this code does."""

    def __init__(self, reason: str, where: str | None = None) -> None:
        super().__init__(reason)
        self.where = where


UNSET = object()


@dataclass(slots=True)
class Place:
    """Where a value lives: an lvalue, and equally a pointer or an iterator to it."""

    holder: Any
    key: Any

    def get(self) -> Any:
        self._check()
        value = self.holder[self.key]
        if value is UNSET:
            raise RefusedError("this reads a variable that has no value yet")
        return value

    def set(self, value: Any) -> None:
        self._check()
        current = self.holder[self.key]
        if isinstance(current, list):
            current[:] = value
        else:
            self.holder[self.key] = value

    def _check(self) -> None:
        if isinstance(self.holder, list) and not 0 <= self.key < len(self.holder):
            raise RefusedError(f"this uses element {self.key} of a sequence of {len(self.holder)}")


@dataclass(frozen=True, slots=True)
class Pointer:
    target: Place

    def moved(self, steps: int) -> Pointer:
        return Pointer(Place(self.target.holder, self.target.key + steps))


@dataclass(slots=True)
class Braces:
    """A braced list whose type clang leaves to the context."""

    items: list[Any]
    node: Node


@dataclass(slots=True)
class Frame:
    variables: dict[Node, Place]
    this: Any = None


@dataclass(slots=True)
class Closure:
    captured: Frame


@dataclass(slots=True)
class Object:
    """An instance of a class. Calls to methods that the reader's headers only declare are recorded on it."""

    fields: dict[str, Any] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)
    parts: dict[tuple[str, str], Object] = field(default_factory=dict)

    def record(self, method: str, args: list[Any]) -> None:
        objects = [arg.recording() for arg in args if isinstance(arg, Object)]
        self.calls.append(Call(method, [_plain(arg) for arg in args if not isinstance(arg, Object)], objects))

    def recording(self) -> Recording:
        parts = [Part(*key, part.recording()) for key, part in self.parts.items()]
        return Recording(list(self.calls), parts, _plain(self))


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [item if type(item) is int else _plain(item) for item in value]
    if isinstance(value, Object):
        return {name: _plain(item) for name, item in value.fields.items() if isinstance(item, int | float | str)}
    if value is UNSET:
        raise RefusedError("this passes a list with an element that has no value yet")
    if isinstance(value, float):
        return repr(value)  # JSON has no infinity
    return value if isinstance(value, int | str) else None


def load(value: Any) -> Any:
    return value.get() if type(value) is Place else value


def as_place(value: Any) -> Place:
    return value if type(value) is Place else Place([value], 0)


def copied(value: Any) -> Any:
    if isinstance(value, list):
        return [item if type(item) is int else copied(item) for item in value]
    if isinstance(value, Object):
        fields = {name: copied(item) for name, item in value.fields.items()}
        return Object(fields, list(value.calls), {key: copied(part) for key, part in value.parts.items()})
    return value


def convert_scalar(value: Any, target: Type) -> Any:
    if target.category == "bool":
        return value is not None and value != 0
    if target.category == "integer":
        wrapped = int(value) & ((1 << target.bits) - 1)
        return wrapped if target.is_unsigned or not wrapped >> (target.bits - 1) else wrapped - (1 << target.bits)
    if target.category == "float":
        return ctypes.c_float(value).value if target.bits == 32 else float(value)
    if target.category == "pointer" and isinstance(value, list):
        return Pointer(Place(value, 0))
    return None if target.category == "pointer" and value == 0 else value


def _divide(left: Any, right: Any) -> Any:
    if isinstance(left, float) or isinstance(right, float):
        return left / right
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": lambda left, right: left - _divide(left, right) * right,
    "<<": lambda left, right: left << range(64)[right],
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def apply_operator(symbol: str, left: Any, right: Any) -> Any:
    if isinstance(left, Pointer) and isinstance(right, Pointer):
        if left.target.holder is not right.target.holder:
            return {"==": False, "!=": True}[symbol]
        left, right = left.target.key, right.target.key
    elif isinstance(left, Pointer) and symbol in ("+", "-"):
        return left.moved(right if symbol == "+" else -right)
    elif isinstance(left, str) and right is not None:
        raise RefusedError("this works on the address of a string; compare strings with strcmp or std::string")
    return _OPERATORS[symbol](left, right)
