"""What `toolchains/reader/ascbuild/reader/std/containers.h` only declares of vectors, arrays and strings."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ascbuild.source.interpreter.linking import Declared, Native, plain
from ascbuild.source.interpreter.machine import Machine, Routine
from ascbuild.source.interpreter.operators import binary, conversion
from ascbuild.source.interpreter.stops import FaultError, RefusedError
from ascbuild.source.interpreter.values import (
    Address,
    Ref,
    Type,
    address_of_text,
    copied,
    first_of,
    moved,
    null_access,
    objects,
    text_at,
)

_NOT_FOUND = (1 << 64) - 1


def _items_from(machine: Machine, element: Type, types: list[Type], args: list[Any]) -> list[Any]:
    """The elements that a list, a pair of pointers, or a count and an optional value stand for."""
    if not args or types[0].category == "list":
        return copied(args[0], machine.in_threads) if args else []
    if types[0].is_number:
        return objects(
            args[0], lambda: machine.load(element, args[1]) if args[1:] else machine.made(element, zeroed=True)
        )
    source = types[0].element
    if not source.is_like(element) and not (source.is_number and element.is_number):
        raise RefusedError("filling a vector from elements of another class")
    convert = conversion(source, element) if source.is_number else lambda value: value
    places = iter(range(count := binary("-", types[0])(machine, args[1], args[0])))
    return objects(count, lambda: convert(machine.load(source, moved(args[0], next(places), source.size, True))))


def _sequence_method(name: str) -> Native:
    def make(declared: Declared) -> Routine:
        owner, *parameters = declared.parameters
        of = owner.members[0][1] if owner.category == "record" else owner
        element = of.element

        def method(machine: Machine, this: Any, args: list[Any]) -> Any:
            if this is None:
                raise null_access()
            whole = Ref(this.get(), owner.members[0][0]) if owner.category == "record" and not owner.is_raw else this
            first = first_of(whole)
            length = of.length if of.category == "array" else len(first.holder)
            if name in ("size", "empty"):
                return length if name == "size" else int(length == 0)
            if name in ("operator[]", "at", "front", "back"):
                index = args[0] if args else 0 if name == "front" else length - 1
                if type(index) is int and not 0 <= index < length:
                    raise FaultError("out-of-bounds", f"element {index} is used, of {length}")
                return moved(first, index, element.size, machine.mask)
            if name in ("begin", "cbegin", "data", "end", "cend"):
                return moved(first, length * name.endswith("end"), element.size, True)
            if name == "fill":
                for index in range(length):
                    element.store(moved(first, index, element.size, True), machine.load(element, args[0]), machine.mask)
                return None
            if machine.mask is not True:
                raise RefusedError("changing a vector in some threads only")
            return _change(machine, name, first.holder, element, parameters, args)

        return method

    return make


def _change(machine: Machine, name: str, items: list[Any], element: Type, types: list[Type], args: list[Any]) -> Any:
    match name:
        case "vector" | "assign" | "clear":
            items[:] = _items_from(machine, element, types, args)
        case "push_back" | "emplace_back":
            items.append(machine.load(element, args[0]))
            return Ref(items, len(items) - 1)
        case "pop_back":
            items.pop()
        case "resize":
            items[:] = items[: args[0]] + _items_from(machine, element, types, args)[len(items) :]
        case "insert":
            is_one = len(args) == 2 and types[1].category == "pointer"
            added = [machine.load(element, args[1])] if is_one else _items_from(machine, element, types[1:], args[1:])
            items[args[0].key : args[0].key] = added
        case "erase":
            del items[args[0].key : args[1].key if args[1:] else args[0].key + 1]
            return args[0]
    return None


def _construct_string(_: Machine, this: Any, args: list[Any]) -> None:
    if len(args) < 2:
        text = text_at(args[0]) if args else b""
    elif type(args[0]) is Address:
        text = args[0].memory.read(args[0].offset, args[1]).tobytes()
    else:
        text = bytes([args[1] & 0xFF]) * args[0]
    this.set(text)


def _append(_: Machine, this: Ref, args: list[Any]) -> Ref:
    this.holder[this.key] += args[0].get()
    return this


def _on_strings(function: Callable[..., Any]) -> Native:
    """`function` gets the text of `this`, if there is one, and of each string argument."""

    def routine(_: Machine, this: Any, args: list[Any]) -> Any:
        result = function(*(arg.get() if type(arg) is Ref else arg for arg in ([this] if this else []) + args))
        return int(result) if type(result) is bool else result

    return plain(routine)


def _substring(text: bytes, start: int, count: int) -> bytes:
    if start > len(text):
        raise FaultError("out-of-bounds", f"a substring starts at {start}, of {len(text)} characters")
    return text[start : start + count]


def _parsed(held: range, text: bytes) -> int:
    if not text.strip().lstrip(b"+-").isdigit() or int(text) not in held:
        raise RefusedError(f"reading {text.decode(errors='replace')!r} as a number")
    return int(text)


_STRING_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "string::c_str": address_of_text,
    "string::data": address_of_text,
    "string::size": len,
    "string::length": len,
    "string::empty": lambda text: not text,
    "string::substr": _substring,
    "string::find": lambda text, part, start: text.find(part, start) & _NOT_FOUND,
    "operator+": lambda left, right: left + right,
    "operator==": lambda left, right: left == right,
    "operator!=": lambda left, right: left != right,
    "operator<": lambda left, right: left < right,
    "to_string": lambda number: b"%d" % number if type(number) is int else b"%f" % number,
    "stoull": partial(_parsed, range(1 << 64)),
    "stoll": partial(_parsed, range(-1 << 63, 1 << 63)),
    "stoi": partial(_parsed, range(-1 << 31, 1 << 31)),
}
_READERS = ("size", "empty", "operator[]", "at", "front", "back", "begin", "cbegin", "data", "end", "cend", "fill")
_CHANGERS = (
    "vector",
    "assign",
    "clear",
    "push_back",
    "emplace_back",
    "pop_back",
    "resize",
    "reserve",
    "insert",
    "erase",
)

CONTAINERS: dict[str, Native] = {
    **{f"std::{owner}::{name}": _sequence_method(name) for owner in ("vector", "array") for name in _READERS},
    **{f"std::initializer_list::{name}": _sequence_method(name) for name in ("size", "begin", "end")},
    **{f"std::vector::{name}": _sequence_method(name) for name in _CHANGERS},
    **{f"std::{name}": _on_strings(function) for name, function in _STRING_FUNCTIONS.items()},
    "std::string::string": plain(_construct_string),
    "std::string::operator+=": plain(_append),
}
