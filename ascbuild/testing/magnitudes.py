"""Cases with the large values of real activations, which look for overflow and not for the last bits."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ascbuild.backends.call import Array, Call
from ascbuild.dtypes import is_coarse
from ascbuild.errors import AscbuildError
from ascbuild.testing.cases import Case, TensorSpec
from ascbuild.testing.data import USUAL_RANGE, float_info, nudged
from ascbuild.testing.differences import mean_magnitude, widened

LARGE = 500
_HOLD_IT = ("float16", "bfloat16", "float32", "float64")
_LEAST_SHARE = 2**-8
_NUDGES = 2
_SLACK = 4
_HEADROOM = 16


def enlarged(case: Case, allowed: Collection[str]) -> dict[str, TensorSpec]:
    """The largest float inputs grow, with their sign kept if it matters. A weight or a rate stays as it is."""
    whole = max((spec.shape for spec in case.drawn.values()), key=np.prod, default=())
    inputs = {}
    for name, spec in case.drawn.items():
        low, high = spec.value_range or USUAL_RANGE
        if spec.dtype in _HOLD_IT and spec.shape == whole and high == USUAL_RANGE[1] and name in allowed:
            grown = (-LARGE if low == USUAL_RANGE[0] else low, LARGE)
            inputs[name] = replace(spec, value_range=grown, order=spec.order or "any")
    has_floats = any("float" in dtype for dtype in case.output_dtypes.values()) or not case.output_dtypes
    return inputs if has_floats else {}


def where_it_counts(actual: Array, expected: Array, call: Call, compute: Callable[[Call], Array]) -> Array:
    """The golden, with the kernel's own value wherever a difference shows no fault.

    That is within what rounding large inputs explains, near the dtype's limit, and where the golden itself overflows.
    """
    if "float" not in actual.dtype.name or is_coarse(actual.dtype.name) or actual.size != expected.size:
        return expected if actual.size != expected.size else actual
    found, wanted, info = widened(actual).reshape(expected.shape), widened(expected), float_info(actual.dtype.name)
    given = (array.dtype.name for array in call.inputs if array is not None)
    narrowest = (float_info(name).eps for name in given if "float" in name and not is_coarse(name))
    share = max(_LEAST_SHARE, *(_SLACK * float(eps) for eps in (info.eps, *narrowest)))
    with np.errstate(all="ignore"):
        counts = np.abs(wanted) < float(info.max) / _HEADROOM
        allowed = share * (np.abs(wanted) + mean_magnitude(wanted[counts])) + float(info.tiny)
        counts &= ~(np.abs(found - wanted) <= allowed)
        random = np.random.default_rng(0)
        with suppress(AscbuildError, ValueError):
            for _ in range(_NUDGES * bool(counts.any())):
                shift = np.abs(compute(_mapped(call, lambda a: nudged(random, a, share / _SLACK))) - wanted)
                counts &= ~(np.abs(found - wanted) <= allowed + _SLACK * shift)
        with suppress(AscbuildError, ValueError):
            if counts.any():
                exact = compute(_mapped(call, lambda a: a.astype(float) if "float" in a.dtype.name else a))
                counts &= (np.abs(exact - wanted) <= _SLACK * allowed) & ~(np.abs(found - exact) <= allowed)
    return np.where(counts, wanted, found)


def _mapped(call: Call, change: Callable[[Array], Array]) -> Call:
    lists = {name: tuple(map(change, members)) for name, members in call.lists.items()}
    return replace(call, inputs=tuple(None if array is None else change(array) for array in call.inputs), lists=lists)
