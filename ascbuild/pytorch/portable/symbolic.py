"""Output shapes as formulas of symbolic input sizes, from shape inference that can only be run on numbers.

It is asked at many sizes, and a formula is taken if it gives every answer. Where none does, the sizes that matter are
fixed at their present values, so PyTorch compiles again when they change.
"""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import torch

from .calls import Question, Shapes

Point = dict[str, int]
"""A value for each symbolic size."""
Infer = Callable[[Sequence[Question]], list[Shapes | Exception]]

# PyTorch never leaves 0 or 1 symbolic. Blocks and alignments show at the powers of two.
_SWEEP = (*range(2, 19), 24, 48, 96, 100, 768, 1000, *(2**n + step for n in range(5, 13) for step in (-1, 0, 1)), 2**20)
_FEWEST_ACCEPTED = 3
_JOINT_POINTS, _LARGEST_JOINT = 24, 129
_UNKNOWN_SIZE = 64
_COMBINATIONS: tuple[Callable[[Any, Any], Any], ...] = (
    lambda a, b: a * b,
    lambda a, b: a + b,
    torch.sym_max,
    torch.sym_min,
)


def shapes_for(question: Question, infer: Infer) -> Shapes | Exception:
    """For the present values, if inference fails."""
    sizes = (size for members in question.inputs for member in members for size in member.shape)
    survey = _Survey(question, infer, {str(size): size for size in sizes if isinstance(size, torch.SymInt)})
    (present,) = infer([survey.at(survey.hints)])
    return present if isinstance(present, Exception) or not survey.sizes else survey.generalized(present)


def with_present_sizes(question: Question) -> Question:
    """It puts no guard on them."""
    return _resized(question, _hint)


def _hint(size: torch.SymInt) -> int:
    return _UNKNOWN_SIZE if size.node.hint is None else int(size.node.hint)


def _resized(question: Question, value: Callable[[torch.SymInt], int]) -> Question:
    def plain(shape: Iterable[Any]) -> tuple[int, ...]:
        return tuple(value(size) if isinstance(size, torch.SymInt) else size for size in shape)

    inputs = tuple(tuple(one._replace(shape=plain(one.shape)) for one in members) for members in question.inputs)
    return question._replace(inputs=inputs)


def _flat(shapes: Shapes) -> list[int]:
    return [size for members in shapes for shape in members for size in shape]


def _ranks(shapes: Shapes) -> list[int]:
    return [len(shape) for members in shapes for shape in members]


class _Survey:
    def __init__(self, question: Question, infer: Infer, sizes: dict[str, torch.SymInt]) -> None:
        self._question, self._infer, self.sizes = question, infer, sizes
        self.hints = {name: _hint(size) for name, size in sizes.items()}

    def at(self, point: Point) -> Question:
        return _resized(self._question, lambda size: point[str(size)])

    def generalized(self, present: Shapes) -> Shapes:
        sweeps = self._sweeps(present)
        rng = random.Random(0)
        small = {
            group: [p[group[0]] for p, _ in found if p[group[0]] <= _LARGEST_JOINT] for group, found in sweeps.items()
        }
        joint = [
            self.hints
            | {name: value for group in small if small[group] for value in [rng.choice(small[group])] for name in group}
            for _ in range(_JOINT_POINTS * (len(sweeps) > 1))
        ]
        answers = [(self.hints, present), *(one for found in sweeps.values() for one in found), *self._accepted(joint)]
        if any(_ranks(shapes) != _ranks(present) for _, shapes in answers):
            self._fix(self.sizes)
            return present
        formulas = []
        for index, value in enumerate(_flat(present)):
            names = [group[0] for group, found in sweeps.items() if any(_flat(one)[index] != value for _, one in found)]
            formulas.append(self._formula(names, [(point, _flat(shapes)[index]) for point, shapes in answers]))
        sizes = iter(formulas)
        return tuple(tuple(tuple(next(sizes) for _ in shape) for shape in members) for members in present)

    def _accepted(self, points: list[Point]) -> list[tuple[Point, Shapes]]:
        answers = zip(points, self._infer(list(map(self.at, points))), strict=True)
        return [(point, shapes) for point, shapes in answers if not isinstance(shapes, Exception)]

    def _sweeps(self, present: Shapes) -> dict[tuple[str, ...], list[tuple[Point, Shapes]]]:
        """The answers as each size varies: alone, or else with those that equal it. Any other size is fixed."""
        sweeps, alike = {}, dict[int, list[str]]()

        def varies(*group: str) -> bool:
            hint = self.hints[group[0]]
            values = sorted({*_SWEEP, hint - 1, hint + 1, 2 * hint, 3 * hint, 4 * hint} - {1, hint})
            found = self._accepted([self.hints | dict.fromkeys(group, value) for value in values])
            if len(found) >= _FEWEST_ACCEPTED and all(_ranks(shapes) == _ranks(present) for _, shapes in found):
                sweeps[group] = found
            return group in sweeps

        for name, size in self.sizes.items():
            # The comparison is a guard, for a size such as `n - 1`.
            if size.node.hint is not None and size < 2:
                self._fix([name])
            elif not varies(name):
                alike.setdefault(self.hints[name], []).append(name)
        for first, *others in alike.values():
            if not (others and varies(first, *others)):
                self._fix([first])
            for name in others:
                torch._check(self.sizes[name] == self.sizes[first])
        return sweeps

    def _fix(self, names: Iterable[str]) -> None:
        for name in names:
            int(self.sizes[name])

    def _formula(self, names: list[str], samples: list[tuple[Point, int]]) -> Any:
        """For one size of an output. The first sample is the present one, and `names` are seen to matter alone."""
        if len({value for _, value in samples}) == 1:
            return samples[0][1]
        for combine in _COMBINATIONS[: len(_COMBINATIONS) if len(names) > 1 else len(names)]:
            pairs = [(reduce(combine, (point[name] for name in names)), value) for point, value in samples]
            if (line := _stepped_line(pairs)) is not None:
                return line(reduce(combine, (self.sizes[name] for name in names)))
        others_matter = any(
            value != samples[0][1] and all(point[name] == self.hints[name] for name in names)
            for point, value in samples
        )
        self._fix(self.sizes if others_matter else names)
        return samples[0][1]


def _stepped_line(pairs: list[tuple[int, int]]) -> Callable[[Any], Any] | None:
    """`unit * ((a * x + b) // d)`, which covers copies, sums, windows, splits and rounding up."""
    (x0, y0), (x1, y1) = min(pairs), max(pairs)
    for unit in dict.fromkeys((1, math.gcd(*(y for _, y in pairs)))) if x0 != x1 else ():
        for largest in (1, 16, 512):
            a, d = Fraction(y1 - y0, unit * (x1 - x0)).limit_denominator(largest).as_integer_ratio()
            offsets = [d * (y // unit) - a * x for x, y in pairs]
            if max(offsets) < min(offsets) + d:
                return _line(unit, a, max(offsets), min(offsets) + d - 1, d)
    return None


def _line(unit: int, a: int, least: int, most: int, d: int) -> Callable[[Any], Any]:
    def value(x: Any) -> Any:
        if least != most:
            # The answers fit any offset between these, so the formula holds only where that makes no difference.
            torch._check((a * x + least) // d == (a * x + most) // d)
        return unit * ((a * x + least) // d)

    return value
