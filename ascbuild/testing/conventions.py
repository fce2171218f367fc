"""Values for the arguments of generated cases that nobody has set, going by what their names usually mean."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product
from typing import Any

from ascbuild.backends.call import Shape
from ascbuild.operators.model import AttrDef, TensorDef

Argument = TensorDef | AttrDef
"""A required attribute, or an input whose values host code reads."""

_MAX_GUESSES = 16


def _longest_axis(shape: Shape) -> int:
    return max(range(len(shape)), key=lambda axis: (shape[axis], axis), default=0)


def _margins(shape: Shape) -> Iterator[Any]:
    """Operators differ in whether they take pairs or a flat list, for every axis or for the last ones."""
    for width in (1, 0):
        pairs = [[0, 0]] * (len(shape) - 2) + [[width, width]] * min(len(shape), 2)
        # The longest first, so that host code which checks nothing is not given too few.
        for kept in (pairs, pairs[-2:], pairs[-1:]):
            yield from (kept, [margin for pair in kept for margin in pair])


def _two_parts(shape: Shape) -> list[Any]:
    size = max(shape, default=1)
    return [[size // 3, size - size // 3]]


_CONVENTIONS: dict[str, Callable[[Shape], Sequence[Any] | Iterator[Any]]] = {
    "(concat_|split_)?(axis|axes|dim|dimension)": lambda shape: [[_longest_axis(shape)], _longest_axis(shape)],
    "perm": lambda shape: [list(reversed(range(len(shape))))],
    "paddings|crops": _margins,
    "shape|dims|end": lambda shape: [list(shape)],
    "size": lambda shape: [[(size + 1) // 2 for size in shape]],
    "begin|offsets": lambda shape: [[size // 4 for size in shape]],
    "strides?": lambda shape: [[1] * len(shape)],
    "multiples": lambda shape: [[2] * len(shape)],
    "size_splits": _two_parts,
    "range": lambda shape: [[-1, 1]],
    "k": lambda shape: [[min((3, *shape[-1:]))]],
    "(.+_)?offset": lambda shape: [[0], 0],
    "block_size|nbins|sample_num|seed|shifts|steps|alpha|beta|.+_len": lambda shape: [[2], 2, [1], 1],
}


def has_convention(argument: Argument) -> bool:
    return _is_float(argument) or bool(_values(argument, (4,)))


def guesses(arguments: Sequence[Argument], shape: Shape) -> list[dict[str, Any]]:
    """Sets of values for inputs of this shape, the likeliest first. All the arguments must have a convention."""
    floats = [argument for argument in arguments if _is_float(argument)]
    # Rising and between 0 and 1, they suit a rate, a probability, and a minimum before its maximum.
    choices = [
        [(floats.index(argument) + 1) / (len(floats) + 1)] if argument in floats else _values(argument, shape)
        for argument in arguments
    ]
    names = [argument.name for argument in arguments]
    return [dict(zip(names, values, strict=True)) for values in islice(product(*choices), _MAX_GUESSES)]


def _is_float(argument: Argument) -> bool:
    return isinstance(argument, AttrDef) and argument.type == "float"


def _values(argument: Argument, shape: Shape) -> list[Any]:
    usual = next((rule for names, rule in _CONVENTIONS.items() if re.fullmatch(names, argument.name)), None)
    values = list(usual(shape)) if usual else []
    if isinstance(argument, AttrDef):
        lists = [value for value in values if isinstance(value, list)]
        flat = [value for value in lists if not any(isinstance(item, list) for item in value)]
        by_type = {
            "int": [(0, *value)[-1] for value in flat],
            "list_int": flat,
            "list_list_int": [value for value in lists if value not in flat or not value],
        }
        values = by_type.get(argument.type, [])
    return [value for position, value in enumerate(values) if value not in values[:position]]
