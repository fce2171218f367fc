"""Cases for a dtype that an operator's case files leave out, made from the rows that they have."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ascbuild.backends.call import list_name
from ascbuild.backends.signatures import Signature, signatures
from ascbuild.errors import RequestError
from ascbuild.operators.model import Target
from ascbuild.testing.cases import Case, TensorSpec, leading_dtype
from ascbuild.testing.data import USUAL_INTEGERS, ValueRange, collapses

MOST_CASES = 24


def retyped(rows: Sequence[Case], target: Target, dtype: str) -> list[Case]:
    """One for each set of shapes and arguments, up to a number that are spread from the smallest to the largest."""
    offered = [signature for signature in signatures(target) if leading_dtype(target, signature) == dtype]
    # Values that suit one kind of number, such as a scalar of 0.5, may not suit the other.
    alike = [row for row in rows if ("int" in (row.dtype_in(target) or "")) == ("int" in dtype)]
    distinct: dict[str, Case] = {}
    for row in alike or rows:
        with suppress(RequestError):
            shapes = {name: (spec.shape, spec.constant) for name, spec in row.inputs.items()}
            distinct.setdefault(repr((shapes, row.attrs)), _retyped(row, target, dtype, offered))
    cases = sorted(distinct.values(), key=lambda case: case.elements)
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
    return replace(
        row,
        name=f"{row.name}-as-{dtype}",
        inputs={name: _in_dtype(spec, dtypes[list_name(name)]) for name, spec in row.inputs.items()},
        output_dtypes=dict(zip((tensor.name for tensor in target.outputs), chosen.outputs, strict=True)),
        origin="retyped",
    )


def _in_dtype(spec: TensorSpec, dtype: str) -> TensorSpec:
    if dtype == spec.dtype:
        return spec
    changes_kind = ("int" in dtype) != ("int" in spec.dtype)
    fits = not changes_kind and not collapses(spec.value_range, dtype)
    return replace(spec, dtype=dtype, value_range=spec.value_range if fits else _of_same_sign(spec.value_range, dtype))


def _of_same_sign(value_range: ValueRange, dtype: str) -> ValueRange:
    """A row's range often keeps a divisor from zero, or the argument of a root above it."""
    low, high = (*value_range, None, None)[:2]
    reach = USUAL_INTEGERS[1] if "int" in dtype else 2
    if low is not None and low >= 0:
        return (int(low > 0), reach)
    return (-reach, -1) if high is not None and high < 0 else (-reach, reach)
