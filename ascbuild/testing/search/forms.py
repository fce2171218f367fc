"""A family of cases: shapes with symbols, such as x[B, H] and gamma[H], and what each input may hold."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from ascbuild.backends.call import UNKNOWN_RANK, Shape
from ascbuild.dtypes import is_packed
from ascbuild.testing.cases import Case
from ascbuild.testing.data import Order
from ascbuild.testing.notation import Term

Sizes = Mapping[str, int]


class Slot(NamedTuple):
    """A number in a case: the size of an axis, or an element of a constant input or of an attribute."""

    kind: Literal["input", "output", "constant", "attr"]
    name: str
    position: int


@dataclass(frozen=True)
class Axis:
    """The sizes that a symbol can have."""

    usual: int
    step: int = 1
    least: int = 1
    most: int | None = None

    def nearest(self, size: int) -> int:
        """Rounded up, as far as the limit allows."""
        allowed = max(-(-size // self.step) * self.step, self.least)
        return min(allowed, self.most or allowed)

    @property
    def even(self) -> "Axis":
        step = math.lcm(self.step, 2)
        usual, least = (-(-size // step) * step for size in (self.usual, self.least))
        return Axis(usual, step, least, self.most and max(self.most // step * step, least))


@dataclass(frozen=True)
class Content:
    low: Term
    highs: tuple[Term, ...]
    """The least of them counts."""
    order: Order = "any"


@dataclass(frozen=True)
class Form:
    seed: Case
    """The case at the usual sizes."""
    terms: dict[Slot, Term] = field(default_factory=dict)
    axes: dict[str, Axis] = field(default_factory=dict)
    """By symbol. Those of the largest input come first, in its order."""
    contents: dict[str, Content] = field(default_factory=dict)
    """An input that has none holds the usual data."""
    tag: str = ""
    """What sets it apart, for the names of its cases."""

    @property
    def usual(self) -> dict[str, int]:
        return {symbol: axis.usual for symbol, axis in self.axes.items()}

    @property
    def inner(self) -> str | None:
        """The symbol of the largest input's last axis that has one."""
        lead = lead_of(self.seed)
        own = [(slot.position, term.symbol) for slot, term in self.terms.items() if slot[:2] == ("input", lead)]
        return max(own)[1] if own else next(iter(self.axes), None)

    def term(self, slot: Slot) -> Term:
        return self.terms.get(slot) or Term(plus=numbers(self.seed)[slot])

    def at(self, wanted: Sizes) -> Case:
        sizes = self.usual | dict(wanted)
        case = with_numbers(self.seed, {slot: term.value(sizes) for slot, term in self.terms.items()})
        inputs = dict(case.inputs)
        for name, content in self.contents.items():
            low, high = content.low.value(sizes), min(term.value(sizes) for term in content.highs)
            inputs[name] = replace(inputs[name], value_range=(low, max(low, high)), order=content.order)
        return replace(case, inputs=inputs)

    def sizes_in(self, shapes: Mapping[str, Shape]) -> dict[str, int]:
        """Of the symbols in some inputs. Where they disagree, the first counts."""
        slots = (
            slot
            for slot in reversed(self.terms)
            if slot.kind == "input" and slot.position < len(shapes.get(slot.name, ()))
        )
        pairs = ((self.terms[slot], shapes[slot.name][slot.position]) for slot in slots)
        return {term.symbol: max(size - term.plus, 0) // term.times for term, size in pairs}

    def rebased(self, sizes: Sizes) -> "Form":
        axes = {symbol: replace(axis, usual=sizes.get(symbol, axis.usual)) for symbol, axis in self.axes.items()}
        return replace(self, seed=self.at(sizes), axes=axes)

    def in_whole_bytes(self) -> "Form":
        """With rows of even length, for a case that has 4-bit tensors."""
        inputs = self.seed.inputs.items()
        ends = (Slot("input", name, len(spec.shape) - 1) for name, spec in inputs if is_packed(spec.dtype))
        symbols = {self.inner, *(self.terms[slot].symbol for slot in ends if slot in self.terms)}
        form = replace(self, axes={s: axis.even if s in symbols else axis for s, axis in self.axes.items()})
        return form.rebased(form.usual)

    def like(self, seed: Case, tag: str = "") -> "Form":
        """The form of a case whose axes have this one's usual sizes, in the same places or in others."""
        before, after = numbers(self.seed), numbers(seed)
        by_size = {before[slot]: term for slot, term in reversed(self.terms.items())}
        terms = {}
        for slot, size in after.items():
            if before.get(slot) == size and (slot in self.terms or size not in by_size or slot.kind != "input"):
                terms[slot] = self.terms.get(slot)
            elif slot.kind in ("input", "output"):
                terms[slot] = by_size.get(size)
        tied = {slot: term for slot, term in terms.items() if term}
        used = {term.symbol for term in tied.values()}
        return Form(seed, tied, {symbol: axis for symbol, axis in self.axes.items() if symbol in used}, tag=tag)


def lead_of(case: Case) -> str | None:
    """The first of the largest inputs that hold data."""
    return max(case.drawn, key=lambda name: math.prod(case.inputs[name].shape), default=None)


def numbers(case: Case) -> dict[Slot, int]:
    """The largest input's first."""
    lead = lead_of(case)

    def each() -> Iterator[tuple[Slot, Any]]:
        for name in sorted(case.drawn, key=lambda name: name != lead):
            yield from ((Slot("input", name, axis), size) for axis, size in enumerate(case.inputs[name].shape))
        for name, shape in case.output_shapes.items():
            if shape != UNKNOWN_RANK:
                yield from ((Slot("output", name, axis), size) for axis, size in enumerate(shape))
        for name, spec in case.inputs.items():
            yield from ((Slot("constant", name, at), value) for at, value in enumerate(_listed(spec.constant)))
        for name, given in case.attrs.items():
            yield from ((Slot("attr", name, at), value) for at, value in enumerate(_listed(given)))

    return {slot: value for slot, value in each() if type(value) is int}


def with_numbers(case: Case, changes: Mapping[Slot, Any]) -> Case:
    inputs, outputs, attrs = dict(case.inputs), dict(case.output_shapes), dict(case.attrs)
    for (kind, name, position), number in changes.items():
        if kind == "input":
            inputs[name] = replace(inputs[name], shape=tuple(_with(inputs[name].shape, position, number)))
        elif kind == "output":
            outputs[name] = tuple(_with(outputs[name], position, number))
        elif kind == "constant":
            inputs[name] = replace(inputs[name], constant=_with(inputs[name].constant, position, number))
        else:
            attrs[name] = _with(attrs[name], position, number)
    return replace(case, inputs=inputs, output_shapes=outputs, attrs=attrs)


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _with(value: Any, position: int, number: int) -> Any:
    return [*value[:position], number, *value[position + 1 :]] if isinstance(value, list | tuple) else number
