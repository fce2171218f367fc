"""Turns each lowered statement into a Python function of the frame.

It returns True if every running lane has jumped away. Otherwise the machine's mask holds the lanes that go on.
"""

from typing import Any

import numpy as np

from ascbuild.source.interpreter.expressions import Code, Expressions
from ascbuild.source.interpreter.machine import Frame
from ascbuild.source.interpreter.masks import Mask, split, union
from ascbuild.source.interpreter.numbers import Many
from ascbuild.source.interpreter.stops import blaming
from ascbuild.source.interpreter.values import OVERRIDES, UNSET, Ref, first_of, moved
from ascbuild.source.program import Op

# Below these numbers of turns, a loop is cheaper as it is, or leaves the lanes to a longer loop inside it.
_FEWEST_LANES = {"lanes": 3, "rows": 24}


class Statements(Expressions):
    def statement(self, op: Op) -> Code:
        code: Code = getattr(self, f"_{op.kind}_statement", self._expression_statement)(op)
        return (lambda frame: blaming(op.where, code, frame)) if op.where else code

    def _block_statement(self, op: Op) -> Code:
        statements = [self.statement(part) for part in op.args]

        def block(frame: Frame) -> bool:
            for statement in statements:  # noqa: SIM110  (a generator here would cost a tenth of the run)
                if statement(frame):
                    return True
            return False

        return block

    def _expression_statement(self, op: Op) -> Code:
        effect = self.effect(op)

        def evaluate(frame: Frame) -> None:
            effect(frame)

        return evaluate

    def _declare_statement(self, op: Op) -> Code:
        value, number = self.value(op.args[0]), op.value

        def declare(frame: Frame) -> None:
            frame.variables[number] = [value(frame)]

        return declare

    def _initialize_statement(self, op: Op) -> Code:
        target, value, of = self.place(op.args[0]), self.value(op.args[1]), self.types[op.args[0].type]

        def initialize(frame: Frame) -> None:
            made, place = value(frame), target(frame)
            if type(place) is Ref:
                place.holder[place.key] = made
            else:
                of.store(place, made, True)

        return initialize

    def _setup_statement(self, op: Op) -> Code:
        of, place = self.types[op.type], self.value(op.args[0])

        def set_up(frame: Frame) -> None:
            if type(target := place(frame)) is Ref or of.setup:
                frame.machine.set_up(of, target)

        return set_up

    def _base_statement(self, op: Op) -> Code:
        (made,) = op.args
        of = self.types[made.type]
        into = self.constructor(made) if made.kind == "construct" else None
        value = self.value(made)

        def construct(frame: Frame) -> None:
            if of.is_number and into:
                return into(frame, frame.this)
            fields = frame.this.get()
            if into is None and type(fields) is list:
                fields[:] = value(frame)
                return None
            if into is None:
                fields |= of.as_base(value(frame))
                return None
            if type(fields) is dict:
                fields |= of.as_base(of.blank(zeroed=False, per_thread=frame.machine.in_threads)) | fields
            return into(frame, frame.this)

        return construct

    def _override_statement(self, op: Op) -> Code:
        table = {signature: self.routine(number) for signature, number in op.value.items()}

        def override(frame: Frame) -> None:
            fields = frame.this.get()
            fields[OVERRIDES] = fields.get(OVERRIDES, {}) | table

        return override

    def _return_statement(self, op: Op) -> Code:
        value = self.value(op.args[0]) if op.args else lambda _: None

        def leave(frame: Frame) -> bool:
            returned = value(frame)
            if frame.result is not UNSET and self.types[op.type].category != "void":
                returned = self.types[op.type].merged(frame.machine.mask, returned, frame.result)
            frame.result = returned
            return True

        return leave

    def _break_statement(self, _op: Op) -> Code:
        def leave(frame: Frame) -> bool:
            frame.broken = union(frame.broken, frame.machine.mask)
            return True

        return leave

    def _continue_statement(self, _op: Op) -> Code:
        def leave(frame: Frame) -> bool:
            frame.continued = union(frame.continued, frame.machine.mask)
            return True

        return leave

    def _if_statement(self, op: Op) -> Code:
        test, branches = self.value(op.args[0]), [self.statement(part) for part in op.args[1:]]
        first, second = branches

        def branch(frame: Frame) -> Any:
            condition = test(frame)
            if type(condition) is not Many:
                return first(frame) if condition else second(frame)
            going_on: Mask = False
            for mask, code in zip(split(frame.machine.mask, condition), branches, strict=True):
                going_on = union(going_on, _run_under(mask, code, frame))
            return _go_on(frame, going_on)

        return branch

    def _switch_statement(self, op: Op) -> Code:
        chosen, statements = self.value(op.args[0]), [self.statement(part) for part in op.args[1:]]
        starts = dict(op.value)
        default = starts.pop(None, len(statements))

        def switch(frame: Frame) -> Any:
            value, rest = chosen(frame), frame.machine.mask
            entering: dict[int, Mask] = {}
            for label, start in starts.items():
                if rest is not False:
                    taken, rest = split(rest, value == label)
                    entering[start] = union(entering.get(start, False), taken)
            entering[default] = union(entering.get(default, False), rest)
            outer, frame.broken, mask = frame.broken, False, False
            for index, statement in enumerate(statements):
                mask = _run_under(union(mask, entering.get(index, False)), statement, frame)
            mask = union(union(mask, frame.broken), entering.get(len(statements), False))
            frame.broken = outer
            return _go_on(frame, mask)

        return switch

    def _loop_statement(self, op: Op) -> Code:
        test, body, advance = self.value(op.args[0]), *(self.statement(part) for part in op.args[1:3])
        return _loop(test, body, advance, tests_first=op.value is not False)

    def _each_statement(self, op: Op) -> Code:
        of, whole, body = self.types[op.type], self.value(op.args[0]), self.statement(op.args[1])

        def each(frame: Frame) -> Any:
            first = first_of(whole(frame))
            indices = iter(range(of.length if of.category == "array" else len(first.holder)))

            def has_next(frame: Frame) -> bool:
                index = next(indices, None)
                if index is not None:
                    frame.variables[op.value] = [moved(first, index, of.element.size, True)]
                return index is not None

            return _loop(has_next, body, lambda _: None, tests_first=True)(frame)

        return each

    def _lanes_statement(self, op: Op) -> Code:
        """A loop of ours whose turns are independent: they run at once, as lanes."""
        plain, end, body = self._loop_statement(op), self.value(op.args[3]), self.statement(op.args[1])
        dtype, fewest = self.types[op.type].dtype, _FEWEST_LANES[op.kind]

        def lanes(frame: Frame) -> Any:
            machine, counter = frame.machine, frame.variables[op.value]
            if machine.in_threads:
                return plain(frame)
            first, last = machine.uniform(counter[0], "a length"), machine.uniform(end(frame), "a length")
            if last - first < fewest:
                return plain(frame)
            counter[0] = np.arange(first, last, dtype=dtype)[None, :]
            with machine.threads():
                body(frame)
            return None

        return lanes

    _rows_statement = _lanes_statement

    def _tiles_statement(self, op: Op) -> Code:
        """A scheduler's walk over its core's elements. Each tile learns its length from the loop's end."""
        end, step, body = self.place(op.args[3]), self.value(op.args[4]), self.statement(op.args[1])
        of = self.types[op.type]

        def tiles(frame: Frame) -> None:
            counter, limit = frame.variables[op.value], end(frame)

            def run(starts: Any, ends: Any) -> None:
                counter[0], limit.holder[limit.key] = starts.astype(of.dtype), ends.astype(of.dtype)
                body(frame)

            frame.machine.run_tiles(counter[0], limit.get(), step(frame), run)

        return tiles

    def _jobs_statement(self, op: Op) -> Code:
        end, body, of = self.value(op.args[3]), self.statement(op.args[1]), self.types[op.type]

        def jobs(frame: Frame) -> None:
            counter = frame.variables[op.value]

            def run(numbers: Any) -> None:
                counter[0] = numbers.astype(of.dtype) if numbers.size > 1 else int(numbers[0, 0])
                body(frame)

            frame.machine.run_jobs(counter[0], end(frame), run)

        return jobs


def _run_under(mask: Mask, statement: Code, frame: Frame) -> Mask:
    """The lanes that go on."""
    if mask is False:
        return False
    frame.machine.mask = mask
    return False if statement(frame) else frame.machine.mask


def _go_on(frame: Frame, mask: Mask) -> bool:
    if mask is not False:
        frame.machine.mask = mask
    return mask is False


def _loop(test: Code, body: Code, advance: Code, *, tests_first: bool) -> Code:
    def loop(frame: Frame) -> bool:
        machine, outer = frame.machine, (frame.broken, frame.continued)
        mask, tests, frame.broken = machine.mask, tests_first, False
        while True:
            machine.check_time()
            if tests:
                mask, done = split(machine.mask, test(frame))
                frame.broken = union(frame.broken, done)
            tests, frame.continued = True, False
            mask = union(_run_under(mask, body, frame), frame.continued)
            if _run_under(mask, advance, frame) is False:
                break
        mask, (frame.broken, frame.continued) = frame.broken, outer
        return _go_on(frame, mask)

    return loop
