"""Operators and conversions, on numbers and pointers alike. A pointer that is cast to an integer stays a pointer."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascbuild.source.interpreter.machine import Machine
from ascbuild.source.interpreter.masks import running
from ascbuild.source.interpreter.memory import Rope
from ascbuild.source.interpreter.numbers import COMPARISONS, DType, Many, arithmetic, converter, is_integer
from ascbuild.source.interpreter.stops import FaultError, RefusedError
from ascbuild.source.interpreter.values import Address, Ref, Type, moved, position, raw, reinterpreted, text_at

Operator = Callable[[Machine, Any, Any], Any]
_OFFSET = np.dtype(np.int64)


def binary(symbol: str, of: Type) -> Operator:
    """`of` is the type of the left operand."""
    if not of.is_number:
        return lambda _, left, right: _between_pointers(symbol, left, right, of)
    apply = _checked(symbol, of.dtype)
    if of.name not in ("uint64", "int64"):
        return apply

    def calculate(machine: Machine, left: Any, right: Any) -> Any:
        if type(left) is Address or type(right) is Address:
            return _on_address(machine, symbol, left, right)
        return apply(machine, left, right)

    return calculate


def compound(symbol: str, of: Type, operand: Type) -> Operator:
    """What `left OP= right` stores."""
    if not of.is_number:
        width = of.element.size
        if symbol == "+":
            return lambda machine, pointer, steps: moved(pointer, steps, width, machine.mask)
        return lambda machine, pointer, steps: moved(pointer, -_signed(steps), width, machine.mask)
    # Clang has already converted the right operand to the type that the operation works in, unless it is a shift.
    common = of if symbol in ("<<", ">>") else operand
    if of.name == common.name and (of.size >= 4 or symbol in "+-"):
        return binary(symbol, of)
    wide = common.dtype if common.size >= 4 else np.dtype(np.int32)
    apply, widen, narrow = _checked(symbol, wide), converter(of.dtype, wide), converter(wide, of.dtype)
    return lambda machine, left, right: narrow(apply(machine, widen(left), right))


def conversion(source: Type | None, target: Type) -> Callable[[Any], Any]:
    if target.category == "string":
        return text_at
    if source and source.is_number and target.is_number:
        convert = converter(source.dtype, target.dtype)
        if source.size < 8:
            return convert
        return lambda value: _address_as(value, target) if type(value) is Address else convert(value)
    if target.name == "bool":
        return lambda pointer: int(pointer is not None)
    if target.is_number:
        return lambda pointer: 0 if pointer is None else _address_as(_as_address(pointer, source), target)
    if source and source.is_number:
        return _pointer_from
    if source is None or source.category != "pointer" or not hasattr(source, "element"):
        return lambda pointer: pointer
    if not hasattr(target, "element"):
        return lambda pointer: pointer
    return lambda pointer: reinterpreted(pointer, source.element, target.element)


def _checked(symbol: str, dtype: DType) -> Operator:
    apply = arithmetic(symbol, dtype)
    if symbol not in "/%" or not is_integer(dtype):
        return lambda _, left, right: apply(left, right)

    def divide(machine: Machine, left: Any, right: Any) -> Any:
        if not (running(right, machine.mask).all() if type(right) is Many else right):
            raise FaultError("crash", "integer division by zero")
        return apply(left, right)

    return divide


def _signed(steps: Any) -> Any:
    return steps.astype(_OFFSET) if type(steps) is Many else steps - (steps >> 63 > 0) * (1 << 64)


def _as_address(pointer: Any, of: Type | None) -> Address:
    if type(pointer) is Ref and of and of.element.is_raw:
        return raw(pointer)
    if type(pointer) is not Address:
        raise RefusedError("the address of an object as a number")
    return pointer


def _address_as(address: Address, target: Type) -> Any:
    if target.name == "bool":
        return 1
    if target.name not in ("uint64", "int64"):
        raise RefusedError(f"an address as a {target.name}")
    return address


def _pointer_from(number: Any) -> Any:
    if type(number) is Address:
        return number
    if type(number) is int and number == 0:
        return None
    raise RefusedError("a number as an address")


def _on_address(machine: Machine, symbol: str, left: Any, right: Any) -> Any:
    if type(left) is type(right) or (symbol in ("==", "!=") and type(right) is int and right == 0):
        return _between_pointers(symbol, left, right or None, None)
    if symbol == "+":
        address, steps = (left, right) if type(left) is Address else (right, left)
        return moved(address, steps, 1, machine.mask)
    if symbol == "-" and type(left) is Address:
        return moved(left, -_signed(right), 1, machine.mask)
    # Every memory starts on a 256-byte boundary, so only the bits below that are known.
    if type(right) is int and ((symbol == "%" and right and 256 % right == 0) or (symbol == "&" and right < 256)):
        low = left.offset % right if symbol == "%" else left.offset & right
        return low.astype(np.uint64) if type(low) is Many else low
    raise RefusedError(f"the operator {symbol} on an address")


def _between_pointers(symbol: str, left: Any, right: Any, of: Type | None) -> Any:
    (first, at), (second, other_at) = position(left), position(right)
    if first is not second or type(at) is str:
        if symbol not in ("==", "!="):
            raise RefusedError(f"the operator {symbol} on pointers to different objects")
        is_same = (first is second and at == other_at) or _is_one_object(left, right)
        return int(is_same == (symbol == "=="))
    if symbol in COMPARISONS:
        return arithmetic(symbol, _OFFSET)(at, other_at)
    if symbol != "-":
        raise RefusedError(f"the operator {symbol} on two addresses")
    return (at - other_at) // (of.element.size if of and type(left) is Address else 1)


def _is_one_object(left: Any, right: Any) -> bool:
    """`this` and the variable that was constructed through it are different places that hold one object."""
    held = _object_at(left)
    return held is not None and held is _object_at(right)


def _object_at(pointer: Any) -> Any:
    if type(pointer) is Address:
        return pointer.memory if type(pointer.offset) is int and pointer.offset == 0 else None
    if type(pointer) is not Ref or (type(pointer.key) is int and not 0 <= pointer.key < len(pointer.holder)):
        return None
    return pointer.get() if type(pointer.get()) in (dict, Rope) else None
