"""Turns each lowered expression into a Python function of the frame."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from ascbuild.source.interpreter import operators
from ascbuild.source.interpreter.machine import Frame, Machine, Routine
from ascbuild.source.interpreter.masks import split
from ascbuild.source.interpreter.memory import UNWRITTEN, Rope
from ascbuild.source.interpreter.numbers import WRAPPING, Many, is_integer, negated, wrapper
from ascbuild.source.interpreter.stops import FaultError, RefusedError
from ascbuild.source.interpreter.values import (
    OVERRIDES,
    UNSET,
    Address,
    Closure,
    Ref,
    Type,
    address_of_text,
    first_of,
    moved,
    null_access,
    objects,
    raw,
    reinterpreted,
)
from ascbuild.source.program import NONE, Op

Code = Callable[[Frame], Any]
_PLACES = ("local", "static", "deref", "member", "assign", "update", "text")
_TOO_WIDE = Op("refuse", value="a number of more than 64 bits")


class Expressions(ABC):
    types: list[Type]
    texts: dict[bytes, Address]
    """Equal literals of a unit have one address, as compilers give them."""

    @abstractmethod
    def routine(self, number: int) -> Routine: ...

    @abstractmethod
    def static(self, machine: Machine, number: int) -> list[Any]:
        """The cell that holds it."""

    def is_place(self, op: Op) -> bool:
        if op.kind in ("choose", "sequence"):
            return all(map(self.is_place, op.args[1:]))
        return op.kind in _PLACES

    def value(self, op: Op) -> Code:
        if op.kind not in _PLACES:
            return getattr(self, f"_{op.kind}")(op)  # type: ignore[no-any-return]
        if op.kind == "local" and (op.type < 0 or self.types[op.type].category in ("number", "pointer")):
            return _local_value(op.value)
        place, of = self.place(op), self.types[op.type]
        return lambda frame: frame.machine.load(of, place(frame))

    def place(self, op: Op) -> Code:
        """Where the expression's value is; a temporary, if it has no place of its own."""
        if self.is_place(op):
            return getattr(self, f"_{op.kind}_place")(op)  # type: ignore[no-any-return]
        value = self.value(op)
        return lambda frame: Ref([value(frame)], 0)

    def effect(self, op: Op) -> Code:
        return self.place(op) if self.is_place(op) else self.value(op)

    def _local_place(self, op: Op) -> Code:
        number = op.value
        return lambda frame: Ref(frame.variables[number], 0)

    def _static_place(self, op: Op) -> Code:
        return lambda frame: Ref(self.static(frame.machine, op.value), 0)

    def _deref_place(self, op: Op) -> Code:
        return self.value(op.args[0])

    def _text_place(self, op: Op) -> Code:
        text = bytes.fromhex(op.value).ljust(self.types[op.type].size - 1, b"\0")
        address = self.texts.setdefault(text, address_of_text(text))
        return lambda _: address

    def _member_place(self, op: Op) -> Code:
        owner, (key, offset, number) = self.value(op.args[0]), op.value
        parent = self.types[number]
        if parent.is_raw or parent.is_number:
            convert = raw if parent.is_raw else lambda place: reinterpreted(place, parent, self.types[op.type])
            return lambda frame: moved(convert(owner(frame)), offset, 1, True)

        def member(frame: Frame) -> Any:
            place = owner(frame)
            if type(place) is Ref:
                fields = place.get()
                if key not in fields:
                    _add_hidden_base(frame.machine, place, parent)
                return Ref(fields, key)
            if place is None:
                raise null_access()
            if not parent.is_plain:
                raise RefusedError(f"a {parent.name} that is made from bytes")
            return Address(place.memory, place.offset + offset)

        return member

    def _assign_place(self, op: Op) -> Code:
        target, source, of = self.place(op.args[0]), self.value(op.args[1]), self.types[op.type]

        def assign(frame: Frame) -> Any:
            value = source(frame)
            place = target(frame)
            of.store(place, value, frame.machine.mask)
            return place

        return assign

    def _update_place(self, op: Op, *, gives_old_value: bool = False) -> Code:
        of, target, source = self.types[op.type], self.place(op.args[0]), self.value(op.args[1])
        apply = operators.compound(op.value, of, self.types[op.args[1].type])

        def update(frame: Frame) -> Any:
            machine, operand, place = frame.machine, source(frame), target(frame)
            old = machine.load(of, place)
            of.store(place, apply(machine, old, operand), machine.mask)
            return old if gives_old_value else place

        return update

    def _poststep(self, op: Op) -> Code:
        return self._update_place(op, gives_old_value=True)

    def _choose(self, op: Op) -> Code:
        of, chosen = self.types[op.type], _chooser(self.value(op.args[0]), *map(self.value, op.args[1:]))
        return lambda frame: _collapsed(chosen(frame, of.merged))

    def _choose_place(self, op: Op) -> Code:
        of, chosen = self.types[op.type], _chooser(self.value(op.args[0]), *map(self.place, op.args[1:]))

        def choose(frame: Frame) -> Any:
            def merge(mask: Any, first: Any, second: Any) -> Any:
                machine = frame.machine
                yes, no = split(machine.mask, mask)
                # A tuple, because a store to it would reach neither of the two.
                return Ref((of.merged(mask, of.load(first, yes), of.load(second, no)),), 0)

            return chosen(frame, merge)

        return choose

    def _sequence(self, op: Op) -> Code:
        first, second = self.effect(op.args[0]), self.value(op.args[1])
        return lambda frame: (first(frame), second(frame))[1]

    def _sequence_place(self, op: Op) -> Code:
        first, second = self.effect(op.args[0]), self.place(op.args[1])
        return lambda frame: (first(frame), second(frame))[1]

    def _logical(self, op: Op) -> Code:
        left, right = map(self.value, op.args)
        if op.value == "&&":
            both = _chooser(left, right, lambda _: 0)
            return lambda frame: both(frame, lambda mask, rest, _: mask & (rest if type(rest) is Many else bool(rest)))
        either = _chooser(left, lambda _: 1, right)
        return lambda frame: either(frame, lambda mask, _, rest: mask | (rest if type(rest) is Many else bool(rest)))

    def _constant(self, op: Op) -> Code:
        if not self.types[op.type].is_number:
            return self._refuse(_TOO_WIDE)
        value = self.types[op.type].dtype.type(float.fromhex(op.value)) if type(op.value) is str else op.value
        return lambda _: value

    def _one(self, op: Op) -> Code:
        is_float = op.type != NONE and self.types[op.type].name.startswith("float")
        one = self.types[op.type].dtype.type(1) if is_float else 1
        return lambda _: one

    def _null(self, _: Op) -> Code:
        return lambda _: None

    def _this(self, _: Op) -> Code:
        return lambda frame: frame.this

    def _refuse(self, op: Op) -> Code:
        def refuse(_: Frame) -> Any:
            raise RefusedError(op.value)

        return refuse

    def _fail(self, op: Op) -> Code:
        def fail(_: Frame) -> Any:
            raise FaultError("error", *op.value)

        return fail

    def _address(self, op: Op) -> Code:
        return self.place(op.args[0])

    def _copy(self, op: Op) -> Code:
        return self.value(op.args[0])

    def _decay(self, op: Op) -> Code:
        array = self.value(op.args[0])
        return lambda frame: first_of(array(frame))

    def _element(self, op: Op) -> Code:
        start, width = self.value(op.args[0]), self.types[op.type].size
        return lambda frame: moved(start(frame), op.value, width, True)

    def _move(self, op: Op) -> Code:
        pointer, steps = map(self.value, op.args)
        apply = operators.compound("+" if op.value > 0 else "-", self.types[op.type], self.types[op.args[1].type])
        return lambda frame: apply(frame.machine, pointer(frame), steps(frame))

    def _reinterpret(self, op: Op) -> Code:
        pointer, (source, target) = self.value(op.args[0]), (self.types[number] for number in op.value)
        return lambda frame: reinterpreted(pointer(frame), source, target)

    def _convert(self, op: Op) -> Code:
        (source,) = op.args
        if self.types[op.type].category == "other":
            return self._refuse(_TOO_WIDE)
        value = self.value(source)
        convert = operators.conversion(self.types[source.type] if source.type >= 0 else None, self.types[op.type])
        return lambda frame: convert(value(frame))

    def _bits(self, op: Op) -> Code:
        value, source, target = self.value(op.args[0]), self.types[op.args[0].type], self.types[op.type]
        if source.category == target.category == "record" and source.name == target.name and not source.is_plain:
            # Two instances of one template, such as LocalTensor, with the same fields.
            return value
        return lambda frame: target.from_bytes(source.to_bytes(value(frame)), frame.machine.in_threads)

    def _unary(self, op: Op) -> Code:
        operand, apply = self.value(op.args[0]), negated(op.value, self.types[op.type].dtype)
        return lambda frame: apply(operand(frame))

    def _binary(self, op: Op) -> Code:
        left, right = map(self.value, op.args)
        apply = operators.binary(op.value, self.types[op.args[0].type])
        return lambda frame: apply(frame.machine, left(frame), right(frame))

    def _overflows(self, op: Op) -> Code:
        of, (*operands, target) = self.types[op.type], map(self.value, op.args)

        def overflows(frame: Frame) -> int:
            machine = frame.machine
            exact = WRAPPING[op.value](*(machine.uniform(operand(frame), "an overflow check") for operand in operands))
            kept = wrapper(of.dtype)(exact)
            of.store(target(frame), kept, machine.mask)
            return int(kept != exact)

        return overflows

    def _function(self, op: Op) -> Code:
        routine = self.routine(op.value)
        return lambda _: routine

    def _virtual(self, op: Op) -> Code:
        def dispatch(machine: Machine, this: Any, arguments: list[Any]) -> Any:
            if this is None:
                raise null_access()
            return this.get()[OVERRIDES][op.value](machine, this, arguments)

        return lambda _: dispatch

    def _call(self, op: Op) -> Code:
        callee, this, *arguments = map(self.value, op.args)

        def call(frame: Frame) -> Any:
            routine, owner = callee(frame), this(frame)
            if routine is None:
                raise FaultError("crash", "a null function pointer is called")
            return routine(frame.machine, owner, [argument(frame) for argument in arguments])

        return call

    def _construct(self, op: Op) -> Code:
        into = self.constructor(op)
        of = self.types[op.type]

        def construct(frame: Frame) -> Any:
            cell = [of.blank(zeroed=False, per_thread=frame.machine.in_threads)]
            into(frame, Ref(cell, 0))
            return cell[0]

        return construct

    def constructor(self, op: Op) -> Callable[[Frame, Any], None]:
        of, (number, is_inherited) = self.types[op.type], op.value
        routine, arguments = self.routine(number), list(map(self.value, op.args))

        def construct(frame: Frame, this: Any) -> None:
            if is_inherited and any(member.setup for _, member, _ in of.members):
                raise RefusedError(f"the members of {of.name}, under a constructor that it inherits")
            routine(frame.machine, this, [argument(frame) for argument in arguments])

        return construct

    def _default(self, op: Op) -> Code:
        of = self.types[op.type]
        if of.category == "other":
            return self._refuse(Op("refuse", value="an object with bit fields, or a union that holds a pointer"))
        return lambda frame: frame.machine.made(of, zeroed=op.value)

    def _allocate(self, op: Op) -> Code:
        of, length = self.types[op.type].element, self.value(op.args[0])

        def allocate(frame: Frame) -> Any:
            count = frame.machine.uniform(length(frame), "a length")
            if of.is_number:
                return Address(Rope(count * of.size, "a new array", 0 if op.value else UNWRITTEN), 0)
            return Ref(objects(count, lambda: frame.machine.made(of, zeroed=op.value)), 0)

        return allocate

    def _items(self, op: Op) -> Code:
        of, items = self.types[op.type], list(map(self.value, op.args))

        def listed(frame: Frame) -> Any:
            machine, values = frame.machine, [item(frame) for item in items]
            if not of.is_raw:
                return values + [machine.made(of.element, zeroed=True) for _ in range(of.length - len(values))]
            rope = of.blank(zeroed=True, per_thread=machine.in_threads)
            for index, value in enumerate(values):
                rope.write(index * of.element.size, of.element.to_bytes(value))
            return rope

        return listed

    def _sorted(self, op: Op) -> Code:
        pairs = self.value(op.args[0])

        def by_key(frame: Frame) -> Any:
            first_with = {pair["pair.first"]: pair for pair in reversed(pairs(frame))}
            return [first_with[key] for key in sorted(first_with)]

        return by_key

    def _aggregate(self, op: Op) -> Code:
        of = self.types[op.type]
        # A field's default is evaluated inside the new object, and may use the fields before it.
        parts = [
            (key, self.value(part.args[0] if part.kind == "inside" else part), part.kind == "inside")
            for key, part in zip(op.value, op.args, strict=True)
        ]
        members = {key: (member, offset) for key, member, offset in of.members}

        def aggregate(frame: Frame) -> Any:
            made: Any = of.blank(zeroed=True, per_thread=frame.machine.in_threads) if of.is_raw else {}
            for key, part, is_inside in parts:
                value = part(Frame(frame.machine, Ref([made], 0), {}) if is_inside else frame)
                if of.is_raw:
                    made.write(members[key][1], members[key][0].to_bytes(value))
                else:
                    made |= {key: value} if key else value
            return made

        return aggregate

    def _closure(self, op: Op) -> Code:
        own = dict(zip(op.value, map(self.value, op.args), strict=True))

        def closure(frame: Frame) -> Any:
            return Closure(frame.variables | {number: [value(frame)] for number, value in own.items()}, frame.this)

        return closure


def _local_value(number: int) -> Code:
    def local(frame: Frame) -> Any:
        value = frame.variables[number][0]
        if value is UNSET:
            raise RefusedError("the use of a variable that has no value yet")
        return value

    return local


def _add_hidden_base(machine: Machine, place: Ref, base: Type) -> None:
    """libclang does not show a base that depends on a template argument, so one is constructed when first used."""
    fields = place.get()
    if type(fields) is not dict:
        raise RefusedError(f"using another object as a {base.name}")
    fields |= machine.made(base, zeroed=False) | fields


def _chooser(test: Code, first: Code, second: Code) -> Callable[[Frame, Callable[[Any, Any, Any], Any]], Any]:
    """Evaluates each of two expressions only in the lanes that take it."""

    def choose(frame: Frame, merge: Callable[[Any, Any, Any], Any]) -> Any:
        condition = test(frame)
        if type(condition) is not Many:
            return first(frame) if condition else second(frame)
        machine = frame.machine
        outer = machine.mask
        yes, no = split(outer, condition)
        if yes is False or no is False:
            return second(frame) if yes is False else first(frame)
        machine.mask = yes
        chosen = first(frame)
        machine.mask = no
        other = second(frame)
        machine.mask = outer
        return merge(condition, chosen, other)

    return choose


def _collapsed(value: Any) -> Any:
    """Tiles mostly agree on a length, and one number is far cheaper than many."""
    if type(value) is Many and value.shape[1] == 1 and is_integer(value.dtype) and np.all(value == value[0, 0]):
        return int(value[0, 0])
    return value
