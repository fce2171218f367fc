"""C++ objects as the interpreter holds them, and what each type does with them.

A class is a dict, an array or vector a list, and a string is bytes, unless its layout says that it is raw: then it is a
`Rope`. A pointer, like a reference, is a `Ref`, an `Address`, a function or None.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ascbuild.dtypes import DTYPES
from ascbuild.source.interpreter.masks import Mask, uniform
from ascbuild.source.interpreter.memory import UNWRITTEN, Block, Memory, Rope, bytes_of, gather, number_in, scatter
from ascbuild.source.interpreter.numbers import DType, Many, as_many, is_integer, typed
from ascbuild.source.interpreter.stops import FaultError, RefusedError
from ascbuild.source.program import Layout

_MOST_OBJECTS = 1 << 20
UNSET: Any = object()
OVERRIDES = "virtual"
"""The key under which an object keeps its virtual methods."""


class Ref:
    """An item of a list or dict."""

    __slots__ = ("holder", "key")

    def __init__(self, holder: Any, key: Any) -> None:
        self.holder, self.key = holder, key

    def get(self) -> Any:
        try:
            if type(self.key) is str or self.key >= 0:
                return self.holder[self.key]
        except IndexError:
            pass
        raise FaultError("out-of-bounds", f"element {self.key} is used, of {len(self.holder)}")

    def set(self, value: Any) -> None:
        self.holder[self.key] = value


class Address:
    __slots__ = ("memory", "offset")

    def __init__(self, memory: Memory, offset: Any) -> None:
        self.memory, self.offset = memory, offset


class Closure:
    __slots__ = ("this", "variables")

    def __init__(self, variables: dict[int, list[Any]], this: Any) -> None:
        self.variables, self.this = variables, this


class Type:
    element: Type
    members: list[tuple[str, Type, int]]
    bases: list[Type]
    setup: Any = None

    def __init__(self, layout: Layout) -> None:
        self.category, self.name, self.size, self.length = layout.category, layout.name, layout.size, layout.length
        self.is_plain, self.is_raw, self.is_number = layout.is_plain, layout.is_raw, layout.category == "number"
        self.has_hidden_base = layout.has_hidden_base

    @cached_property
    def dtype(self) -> DType:
        return DTYPES[self.name].numpy()

    def is_like(self, other: Type) -> bool:
        """Each unit has its own objects for the types that it shares with others."""
        return (self.category, self.name, self.size) == (other.category, other.name, other.size)

    def is_related(self, other: Type) -> bool:
        """A base and the class derived from it are one dict."""
        return self._may_derive_from(other) or other._may_derive_from(self)

    def _may_derive_from(self, other: Type) -> bool:
        if self.is_like(other) or (self.has_hidden_base and other.category == "record"):
            return True
        return any(base._may_derive_from(other) for base in self.bases)

    def blank(self, *, zeroed: bool, per_thread: bool) -> Any:
        """An object before any constructor has run."""
        if self.is_raw:
            return Rope(self.size, self.name or "an array", 0 if zeroed else UNWRITTEN, per_thread=per_thread)
        match self.category:
            case "number":
                return UNSET if not zeroed else 0 if is_integer(self.dtype) else self.dtype.type(0)
            case "pointer":
                return None if zeroed else UNSET
            case "record":
                made = {key: of.blank(zeroed=zeroed, per_thread=per_thread) for key, of, _ in self.members}
                for base in self.bases:
                    made |= base.as_base(base.blank(zeroed=zeroed, per_thread=per_thread))
                return made
            case "array":
                return objects(self.length, lambda: self.element.blank(zeroed=zeroed, per_thread=per_thread))
            case "list":
                return []
            case "string":
                return b""
        return UNSET

    def as_base(self, value: Any) -> Any:
        if self.is_raw or self.category in ("list", "string"):
            raise RefusedError(f"a class that adds fields to a {self.name or self.category}")
        return value

    def load(self, place: Any, mask: Mask, *, per_thread: bool = False) -> Any:
        if type(place) is Ref:
            value = place.get()
            if value is UNSET:
                raise RefusedError("the use of a variable that has no value yet")
            return value if self.is_number else copied(value, per_thread)
        if type(place) is not Address:
            raise null_access()
        memory, offset = place.memory, place.offset
        if not self.is_number:
            return self.from_bytes(memory.read_rows(offset, self.size, mask), per_thread)
        if type(offset) is Many:
            return gather(memory, offset, self.dtype, mask)
        return number_in(memory.read(offset, self.size), self.dtype)

    def store(self, place: Any, value: Any, mask: Mask) -> None:
        if type(place) is Ref:
            place.holder[place.key] = self._overwritten(place.get(), value, mask)
        elif type(place) is not Address:
            raise null_access()
        elif self.is_number and not place.memory.per_thread and _has_lanes(place.offset, value, mask):
            scatter(place.memory, as_many(place.offset, np.dtype(np.int64)), as_many(value, self.dtype), mask)
        elif self.is_number and type(place.offset) is Many:
            scatter(place.memory, place.offset, as_many(value, self.dtype), mask)
        else:
            place.memory.write_rows(place.offset, self.to_bytes(value), mask)

    def _overwritten(self, old: Any, new: Any, mask: Mask) -> Any:
        """Containers are changed in place, since something may point into them."""
        if mask is not True:
            new = self.merged(mask, new, old)
        if type(old) is Rope:
            old.become(new)
        elif type(old) is dict:
            self._overwrite_members(old, new)
            # Those of a base that libclang does not show.
            old |= {key: value for key, value in new.items() if key not in old and key != OVERRIDES}
        elif type(old) is list and self.category == "array":
            old[:] = (self.element._overwritten(*pair, True) for pair in zip(old, new, strict=True))
        elif type(old) is list:
            old[:] = new
        else:
            return new
        return old

    def _overwrite_members(self, old: dict[str, Any], new: dict[str, Any]) -> None:
        for base in self.bases:
            base._overwrite_members(old, new)
        for key, of, _ in self.members:
            old[key] = of._overwritten(old.get(key), new.get(key, UNSET), True)

    def merged(self, mask: Any, chosen: Any, other: Any) -> Any:
        """`chosen` in the lanes of the mask, and `other` in the rest."""
        if other is UNSET or chosen is UNSET or chosen is other:
            return other if chosen is UNSET else chosen
        if type(chosen) is Address and type(other) is Address and chosen.memory is other.memory:
            return Address(chosen.memory, np.where(mask, chosen.offset, other.offset).astype(np.int64, copy=False))
        if self.is_number and type(chosen) is not Address and type(other) is not Address:
            if type(chosen) is int and type(other) is int and chosen == other:
                return chosen
            return np.where(mask, typed(chosen, self.dtype), typed(other, self.dtype))
        if self.is_raw:
            both = np.where(mask[:, :, None], chosen.read(0, self.size), other.read(0, self.size))
            return self.from_bytes(both, chosen.per_thread)
        if self.category == "record":
            result = other | chosen
            for base in self.bases:
                result |= {key: value for key, value in base.merged(mask, chosen, other).items() if base._has(key)}
            return result | {key: of.merged(mask, chosen[key], other[key]) for key, of, _ in self.members}
        if self.category == "array":
            return [self.element.merged(mask, *pair) for pair in zip(chosen, other, strict=True)]
        if type(chosen) is Ref and type(other) is Ref and chosen.holder is other.holder and chosen.key == other.key:
            return chosen
        if type(chosen) is Ref and type(other) is Ref and self.element.is_number:
            # What `std::min` returns. Lanes can read it, but it is neither of the two variables.
            return Ref((self.element.merged(mask, chosen.get(), other.get()),), 0)
        raise RefusedError("a pointer or object that differs between threads, tiles or cores")

    def _has(self, key: str) -> bool:
        return any(key == own for own, _, _ in self.members) or any(base._has(key) for base in self.bases)

    def to_bytes(self, value: Any) -> Block:
        if value is UNSET:
            return np.full((1, 1, self.size), UNWRITTEN, np.uint8)
        if not self.is_plain or type(value) in (Address, Ref):
            raise RefusedError(f"using the bytes of a {self.name or self.category}")
        if self.is_number:
            return bytes_of(value, self.dtype)
        if self.is_raw:
            return value.read(0, self.size)
        rope = Rope(self.size, self.name, 0)
        for base in self.bases:
            rope.write(0, base.to_bytes(value))
        for key, of, offset in self._parts():
            rope.write(offset, of.to_bytes(value[key]))
        return rope.read(0, self.size)

    def from_bytes(self, block: Block, per_thread: bool = False) -> Any:
        if not self.is_plain:
            raise RefusedError(f"making a {self.name or self.category} from bytes")
        if self.is_number:
            return number_in(block, self.dtype)
        if self.is_raw:
            rope = Rope(self.size, self.name or "an array", per_thread=per_thread)
            rope.write(0, block)
            return rope
        parts = {key: of.from_bytes(block[:, :, at : at + of.size], per_thread) for key, of, at in self._parts()}
        for base in self.bases:
            parts |= base.as_base(base.from_bytes(block, per_thread))
        return list(parts.values()) if self.category == "array" else parts

    def _parts(self) -> list[tuple[Any, Type, int]]:
        if self.category == "array":
            return [(index, self.element, index * self.element.size) for index in range(self.length)]
        return self.members


def _has_lanes(*values: Any) -> bool:
    return any(type(value) is Many and value.shape[1] > 1 for value in values)


def null_access() -> FaultError:
    return FaultError("crash", "a null pointer is followed")


def objects(count: int, make: Callable[[], Any]) -> list[Any]:
    if count > _MOST_OBJECTS:
        raise RefusedError(f"a sequence of {count} objects")
    return [make() for _ in range(count)]


def copied(value: Any, per_thread: bool = False) -> Any:
    kind = type(value)
    if kind is dict:
        return {key: copied(item, per_thread) for key, item in value.items()}
    if kind is list:
        return [copied(item, per_thread) for item in value]
    return value.copy(per_thread=per_thread) if kind is Rope else value


class Representation(Memory):
    """The bytes of an object that is not kept as bytes, and of its neighbours if it is in an array."""

    __slots__ = ("first", "of", "place")

    def __init__(self, place: Ref, of: Type) -> None:
        self.place, self.of, self.name, self.per_thread = place, of, f"a {of.name or of.category}", True
        self.first = place.key if type(place.holder) is list else 0
        self.size = of.size * (len(place.holder) if type(place.holder) is list else 1)

    def item(self, index: int) -> Ref:
        return Ref(self.place.holder, index) if type(self.place.holder) is list else self.place

    def read(self, offset: int, size: int) -> Block:
        return self._covering(offset, size)[0].read(offset, size)

    def write(self, offset: int, block: Block) -> None:
        rope, indices = self._covering(offset, block.shape[2])
        rope.write(offset, block)
        for index in indices:
            self.of.store(self.item(index), self.of.from_bytes(rope.read(index * self.of.size, self.of.size)), True)

    def _covering(self, offset: int, size: int) -> tuple[Rope, range]:
        self.check(offset, size)
        rope, indices = Rope(self.size, self.name), range(offset // self.of.size, -(-(offset + size) // self.of.size))
        for index in indices:
            rope.write(index * self.of.size, self.of.to_bytes(self.item(index).get()))
        return rope, indices


def raw(place: Any) -> Address:
    """The address of an object whose type is raw."""
    if type(place) is Ref:
        return Address(place.get(), 0)
    if place is None:
        raise null_access()
    return place  # type: ignore[no-any-return]


def reinterpreted(pointer: Any, source: Type, target: Type) -> Any:
    """A pointer to `source` as one to `target`."""
    if type(pointer) is Ref:
        if source.is_related(target):
            return pointer
        if source.is_raw:
            return raw(pointer)
        memory = Representation(pointer, source)
        pointer = Address(memory, memory.first * source.size)
    if type(pointer) is Address and type(pointer.memory) is Representation and type(pointer.offset) is int:
        held, (index, rest) = pointer.memory.of, divmod(pointer.offset, pointer.memory.of.size or 1)
        if not rest and held.is_related(target):
            return pointer.memory.item(index)
    return pointer


def first_of(array: Any) -> Any:
    """A pointer to the first element of an array or a vector."""
    if type(array) is not Ref:
        return array
    items = array.get()
    return Ref(items, 0) if type(items) is list else Address(items, 0)


def moved(pointer: Any, steps: Any, width: int, mask: Mask) -> Any:
    if type(pointer) is Address:
        if type(steps) is Many:
            steps = steps.astype(np.int64, copy=False)
        elif steps >= 1 << 63:
            steps -= 1 << 64
        return Address(pointer.memory, pointer.offset + steps * width)
    steps = uniform(steps, mask, "an index into an array of objects")
    if steps == 0:
        return pointer
    if type(pointer) is not Ref or type(pointer.holder) is not list:
        raise RefusedError("arithmetic on a pointer to a single object")
    return Ref(pointer.holder, pointer.key + steps)


def position(pointer: Any) -> tuple[Any, Any]:
    """What a pointer points into, and where, so that two can be compared."""
    if type(pointer) is Address:
        return pointer.memory, pointer.offset
    if type(pointer) is not Ref:
        return pointer, 0
    return (pointer.holder, pointer.key)


def text_at(pointer: Any) -> bytes:
    """A C string."""
    if type(pointer) is not Address:
        raise null_access()
    size = min(pointer.memory.size - pointer.offset, 1 << 16)
    return bytes(pointer.memory.read(pointer.offset, size)[0, 0].tobytes().partition(b"\0")[0])


def address_of_text(text: bytes) -> Address:
    rope = Rope(len(text) + 1, "a string")
    rope.write(0, np.frombuffer(text + b"\0", np.uint8)[None, None, :])
    return Address(rope, 0)
