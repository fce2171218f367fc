"""Cases for a dtype that an operator's case files leave out, made from the rows that they have."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ascbuild.backends.call import list_name
from ascbuild.backends.signatures import Signature, signatures
from ascbuild.errors import RequestError
from ascbuild.operators.model import Target
from ascbuild.testing.cases import Case, TensorSpec, leading_dtype
from ascbuild.testing.data import USUAL_INTEGERS, USUAL_RANGE, bounds, collapses

MOST_CASES = 24


def retyped(rows: Sequence[Case], target: Target, dtype: str) -> list[Case]:
    """One for each set of shapes and arguments, up to a number that are spread from the smallest to the largest."""
    offered = [signature for signature in signatures(target) if leading_dtype(target, signature) == dtype]
    # Values that suit one kind of number, such as a scalar of 0.5, may not suit the other.
    alike = [row for row in rows if ("int" in (row.dtype_in(target) or "")) == ("int" in dtype)]
    distinct: dict[str, Case] = {}
    for row in alike or rows:
        shapes = {name: (spec.shape, spec.constant) for name, spec in row.inputs.items()}
        if (key := repr((shapes, row.attrs))) not in distinct:
            with suppress(RequestError):
                distinct[key] = _retyped(row, target, dtype, offered)
    cases = sorted((case for case in distinct.values() if not case.splits_bytes()), key=lambda case: case.elements)
    count = min(len(cases), MOST_CASES)
    return [cases[step * (len(cases) - 1) // max(count - 1, 1)] for step in range(count)]


def _retyped(row: Case, target: Target, dtype: str, offered: Sequence[Signature]) -> Case:
    old = row.signature(target)
    replaced = leading_dtype(target, old)

    def likeness(new: Signature) -> int:
        pairs = zip((*old.inputs, *old.outputs), (*new.inputs, *new.outputs), strict=True)
        return sum(after == (dtype if before == replaced else before) for before, after in pairs)

    chosen = max(offered, key=likeness)
    dtypes = dict(zip((tensor.name for tensor in target.inputs), chosen.inputs, strict=True))
    first = next(iter(row.inputs), None)
    return replace(
        row,
        name=f"{row.name}-as-{dtype}",
        inputs={name: _in_dtype(spec, dtypes[list_name(name)], name != first) for name, spec in row.inputs.items()},
        output_dtypes=dict(zip((tensor.name for tensor in target.outputs), chosen.outputs, strict=True)),
        origin="retyped",
    )


def _in_dtype(spec: TensorSpec, dtype: str, may_divide: bool) -> TensorSpec:
    """A range that does not suit the new dtype keeps only its sign, which often keeps an argument valid."""
    if dtype == spec.dtype:
        return spec
    low, high = bounds(spec.value_range)
    is_integer = "int" in dtype
    reach = (USUAL_INTEGERS if is_integer else USUAL_RANGE)[1]
    # Among a few hundred integers a zero is sure to come up, and a kernel is not to blame for dividing by it.
    shuns_zero = is_integer and may_divide
    if is_integer == ("int" in spec.dtype) and not shuns_zero and not collapses(spec.value_range, dtype):
        return replace(spec, dtype=dtype)
    if high is not None and high < 0 and not dtype.startswith("uint"):
        return replace(spec, dtype=dtype, value_range=(-reach, -1))
    least = 1 if shuns_zero or (low is not None and low > 0) else 0 if low == 0 else -reach
    return replace(spec, dtype=dtype, value_range=(least, reach))
