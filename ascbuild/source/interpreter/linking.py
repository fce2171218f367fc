"""Lowered units, joined into something that runs. A function becomes Python when it is first called."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ascbuild.source.interpreter.expressions import Code
from ascbuild.source.interpreter.machine import Frame, Machine, Routine
from ascbuild.source.interpreter.statements import Statements
from ascbuild.source.interpreter.stops import RefusedError, blaming
from ascbuild.source.interpreter.values import UNSET, Type
from ascbuild.source.program import NONE, Function, Program

_ELSEWHERE = ", which another file would have to define"


@dataclass(frozen=True)
class Declared:
    parameters: list[Type]
    """Of a library method, its class comes first."""
    result: Type
    template_values: list[int]


Native = Callable[[Declared], Routine]


def plain(routine: Routine) -> Native:
    return lambda _: routine


class Linked:
    def __init__(self, programs: Sequence[Program], natives: Mapping[str, Native]) -> None:
        self.natives = natives
        self.functions: dict[str, tuple[_Unit, int]] = {}
        self.statics: dict[str, tuple[_Unit, int]] = {}
        self.units = [_Unit(program, self) for program in programs]

    def enter(self, machine: Machine, *arguments: Any) -> Any:
        """Initializes the variables at namespace scope, and calls the entry."""
        for unit in self.units:
            for number in unit.program.startup:
                blaming("", unit.static, machine, number)
        unit = next(unit for unit in self.units if unit.program.entry != NONE)
        return blaming("", unit.routine(unit.program.entry), machine, None, list(arguments))


class _Unit(Statements):
    def __init__(self, program: Program, linked: Linked) -> None:
        self.program, self._linked = program, linked
        self._routines = list(map(self._lazily, program.functions))
        self.texts = {}
        self._initials: dict[int, Code] = {}
        self.types = [Type(layout) for layout in program.types]
        for of, layout in zip(self.types, program.types, strict=True):
            of.members = [(member.key, self.types[member.type], member.offset) for member in layout.members]
            of.bases = [self.types[base] for base in layout.bases]
            if layout.element != NONE:
                of.element = self.types[layout.element]
            if layout.setup != NONE:
                of.setup = self.routine(layout.setup)
        for number, function in enumerate(program.functions):
            if function.symbol and function.body:
                linked.functions.setdefault(function.symbol, (self, number))
        for number, static in enumerate(program.statics):
            if static.symbol and static.initial:
                linked.statics.setdefault(static.symbol, (self, number))

    def routine(self, number: int) -> Routine:
        return self._routines[number]

    def static(self, machine: Machine, number: int) -> list[Any]:
        static = self.program.statics[number]
        unit, number = self._linked.statics.get(static.symbol, (self, number))
        if (unit, number) not in machine.statics:
            initial = unit.program.statics[number].initial
            if initial is None:
                raise RefusedError(f"'{static.name}'{_ELSEWHERE}")
            if number not in unit._initials:
                unit._initials[number] = unit.value(initial)
            state, machine.mask, machine.in_threads = (machine.mask, machine.in_threads), True, False
            value = blaming(initial.where, unit._initials[number], Frame(machine, None, {}))
            machine.statics[unit, number] = [value]
            machine.mask, machine.in_threads = state
        return machine.statics[unit, number]

    def _lazily(self, function: Function) -> Routine:
        resolved = None

        def routine(machine: Machine, this: Any, arguments: list[Any]) -> Any:
            nonlocal resolved
            resolved = resolved or self._resolved(function)
            return resolved(machine, this, arguments)

        return routine

    def _resolved(self, function: Function) -> Routine:
        if function.body:
            return self._interpreted(function)
        if native := self._linked.natives.get(function.name):
            parameters = [self.types[number] for number in function.parameter_types]
            return native(Declared(parameters, self.types[function.result], function.template_values))
        if function.symbol in self._linked.functions:
            unit, number = self._linked.functions[function.symbol]
            return unit.routine(number)
        raise RefusedError(f"a call of {function.name}{_ELSEWHERE if function.symbol else ''}")

    def _interpreted(self, function: Function) -> Routine:
        assert function.body
        body, parameters, is_lambda = self.statement(function.body), function.parameters, function.is_lambda
        returns_value = function.result != NONE and self.types[function.result].category != "void"

        def interpreted(machine: Machine, this: Any, arguments: list[Any]) -> Any:
            machine.check_time()
            variables = {number: [value] for number, value in zip(parameters, arguments, strict=False)}
            if is_lambda:
                closure = this.get()
                this = closure.this
                variables = closure.variables | variables
            frame, mask = Frame(machine, this, variables), machine.mask
            has_returned = body(frame)
            machine.mask = mask
            if returns_value and not has_returned:
                raise RefusedError(f"the result of {function.name}, which ends without returning one")
            return None if frame.result is UNSET else frame.result

        return interpreted
