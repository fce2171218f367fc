"""The sequences and strings that `toolchains/reader/ascbuild/reader/std/containers.h` declares."""

from collections.abc import Callable
from typing import Any

from ascbuild.source.values import Place, Pointer, RefusedError, copied

SEQUENCES = ("vector", "array", "initializer_list")
_MAX_LENGTH = 1_000_000

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "strcmp": lambda left, right: (left > right) - (left < right),
    "to_string": str,
    "operator+": lambda left, right: left + right,
    "operator==": lambda left, right: left == right,
    "operator!=": lambda left, right: left != right,
    "operator<": lambda left, right: left < right,
}


def repeated(count: int, item: Any) -> list[Any]:
    if count > _MAX_LENGTH:
        raise RefusedError(f"this makes a sequence of {count} elements")
    return [copied(item) for _ in range(count)]


def items_from(args: list[Any], zero: Callable[[], Any]) -> list[Any]:
    """The elements that a list, a pair of iterators, or a count and an optional value stand for."""
    match args:
        case []:
            return []
        case [list(items)]:
            return list(map(copied, items))
        case [Pointer(first), Pointer(last)] if first.holder is last.holder:
            return [copied(Place(first.holder, index).get()) for index in range(first.key, last.key)]
        case [int(count)]:
            return repeated(count, zero())
        case [int(count), item]:
            return repeated(count, item)
    raise RefusedError("these arguments do not describe a sequence")


def call_sequence(items: list[Any], method: str, args: list[Any], zero: Callable[[], Any]) -> Any:
    match method:
        case "size":
            return len(items)
        case "empty":
            return not items
        case "begin" | "cbegin" | "data":
            return Pointer(Place(items, 0))
        case "end" | "cend":
            return Pointer(Place(items, len(items)))
        case "operator[]" | "at":
            return Place(items, args[0])
        case "front":
            return Place(items, 0)
        case "back":
            return Place(items, len(items) - 1)
        case "push_back" | "emplace_back":
            items.append(copied(args[0]))
        case "pop_back":
            items.pop()
        case "clear" | "assign":
            items[:] = items_from(args, zero)
        case "fill":
            items[:] = repeated(len(items), args[0])
        case "resize":
            items[:] = items[: args[0]] + items_from(args, zero)[len(items) :]
        case "insert":
            position = args[0].target.key
            is_one = len(args) == 2 and not (isinstance(args[1], list) and not isinstance(zero(), list))
            items[position:position] = [copied(args[1])] if is_one else items_from(args[1:], zero)
        case "reserve":
            pass
        case _:
            raise RefusedError(f"'{method}' cannot be evaluated")
    return None


def call_string(string: Place, method: str, args: list[Any]) -> Any:
    match method:
        case "c_str" | "data":
            return string.get()
        case "size" | "length":
            return len(string.get().encode())
        case "empty":
            return not string.get()
        case "operator+=":
            string.set(string.get() + args[0])
            return string
    raise RefusedError(f"'{method}' cannot be evaluated")
