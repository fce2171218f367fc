"""Interprets the constructor of each operator that a unit registers with `OP_ADD`, and records the calls it makes."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ascbuild.source.bindings import Kind
from ascbuild.source.facts import Call, Part, Recording, Recordings
from ascbuild.source.interpreter.builtins import LIBRARY
from ascbuild.source.interpreter.linking import Declared, Linked
from ascbuild.source.interpreter.machine import Machine, Routine
from ascbuild.source.interpreter.stops import FaultError, RefusedError, StopError, blaming
from ascbuild.source.interpreter.values import Ref, Type, text_at
from ascbuild.source.lowering.definition import DefinitionLowering
from ascbuild.source.nodes import Node
from ascbuild.source.program import Program
from ascbuild.source.unit import Unit

_PREFIX = "ascbuild_operator_"
_LOG = "log"
"""The field of each class in `op_def.h` that holds its calls, and its parts as [method, name, object]."""
_MOST_STEPS = 300_000


class _Counting(Machine):
    """A result is cached, so it must not depend on the clock."""

    steps = 0

    def check_time(self) -> None:
        self.steps += 1
        if self.steps > _MOST_STEPS:
            raise FaultError("timeout", f"still running after {_MOST_STEPS} calls and turns of loops")


def record_definitions(unit: Unit) -> Recordings:
    recordings = Recordings({}, {}, str(unit.errors[0]) if unit.errors else None)
    for variable in unit.declarations:
        if variable.kind != Kind.VARIABLE or not variable.name.startswith(_PREFIX):
            continue
        op_type, lowering = variable.name.removeprefix(_PREFIX), DefinitionLowering(unit)
        try:
            program = blaming("", lowering.lower, variable)
            if respelled := _with_classes_named(unit, lowering.untyped_lists):
                return record_definitions(respelled)
            recordings.read[op_type] = _run(program)
        except StopError as error:
            reason = f"cannot evaluate {error}" if isinstance(error, RefusedError) else error
            missing = f" (includes not found: {', '.join(unit.missing_includes)})" if unit.missing_includes else ""
            recordings.refused[op_type] = f"{error.where or variable.where}: {reason}{missing}"
    return recordings


def _with_classes_named(unit: Unit, lists: dict[Node, str]) -> Unit | None:
    """The unit with `Class{...}` for each `{...}` that no macro wrote. Only then does libclang show the constructor."""
    files, is_changed = unit.files() if lists else {}, False
    names = {(node.file, node.cursor.extent.start.offset): name for node, name in lists.items()}
    for file, offset in sorted(names, reverse=True):
        name = names[file, offset].replace("(anonymous namespace)::", "").encode()
        before, after = files[file][:offset], files[file][offset:]
        if after.startswith(b"{") and not before.endswith(name):
            files[file], is_changed = before + name + after, True
    return unit.with_files(files) if is_changed else None


def _run(program: Program) -> Recording:
    declared = (function.name for function in program.functions if not function.body and not function.symbol)
    recorders = {name: partial(_recorder, name.rpartition("::")[2]) for name in declared if name.startswith("ops::")}
    with np.errstate(all="ignore"):
        return _recording(Linked([program], LIBRARY | recorders).enter(_Counting(math.inf)).get())


def _recorder(method: str, declared: Declared) -> Routine:
    owner, *parameters = declared.parameters

    def record(_: Machine, this: Ref, arguments: list[Any]) -> Ref:
        log, values = this.get()[_LOG], list(map(_plain, parameters, arguments))
        if declared.result.element is owner:
            objects = [value for value in values if isinstance(value, Recording)]
            log.append(Call(method, [value for value in values if not isinstance(value, Recording)], objects))
            return this
        key = [method, "".join(values)]
        part = next((entry for entry in log if type(entry) is list and entry[:2] == key), None)
        if part is None:
            log.append(part := [*key, {_LOG: []}])
        return Ref(part, 2)

    return record


def _recording(made: dict[str, Any], members: Sequence[tuple[str, Type, int]] = ()) -> Recording:
    log = made.get(_LOG, [])
    parts = [Part(entry[0], entry[1], _recording(entry[2])) for entry in log if type(entry) is list]
    fields = {key.partition(".")[2]: _plain(of, made[key]) for key, of, _ in members if key != _LOG}
    return Recording([entry for entry in log if type(entry) is Call], parts, fields)


def _plain(of: Type, value: Any) -> Any:
    """An argument as JSON holds it, or the recording of an object."""
    if of.category == "pointer" and value is not None:
        is_text = of.element.is_number
        return text_at(value).decode(errors="replace") if is_text else _plain(of.element, value.get())
    if of.category == "list":
        items = (_plain(of.element, of.element.load(Ref(value, index), True)) for index in range(len(value)))
        return [item.fields if isinstance(item, Recording) else item for item in items]
    if type(value) is dict:
        return _recording(value, of.members) if value else 0
    if isinstance(value, np.floating):
        return repr(float(value))  # JSON has no infinity
    return bool(value) if of.name == "bool" else value
