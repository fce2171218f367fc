"""Compares an output with its golden. Every element must agree: an allowance for a few would hide tail bugs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascbuild.backends.call import Array
from ascbuild.errors import OperatorError


@dataclass(frozen=True)
class Tolerance:
    rtol: float
    atol: float
    bitwise: bool = False

    def __str__(self) -> str:
        return "must be equal" if self.rtol == self.atol == 0 else f"rtol {self.rtol:.3g}, atol {self.atol:.3g}"


EXACT = Tolerance(0, 0, bitwise=True)
# The rtol and atol of the vendor's `mixed` method.
_FLOAT32 = Tolerance(2**-10, 2**-16)
_NARROW_FLOATS = {
    "float16": Tolerance(2**-9, 2**-9),
    "bfloat16": Tolerance(2**-6, 2**-6),
    "float8_e4m3fn": Tolerance(2**-2, 2**-4),
    "float8_e5m2": Tolerance(2**-1, 2**-3),
}


def tolerance_for(dtype: np.dtype[Any], requests: Mapping[str, Any]) -> Tolerance:
    """The default, tightened by what the golden's `tolerance` asks for. A golden cannot loosen it."""
    request = requests.get(dtype.name, {})
    try:
        if dtype.kind in "biu" or request.get("standard") == "binary_equal":
            return EXACT
        default = _NARROW_FLOATS.get(dtype.name, _FLOAT32)
        return Tolerance(
            min(default.rtol, float(request.get("rtol", 1))), min(default.atol, float(request.get("atol", 1)))
        )
    except (AttributeError, TypeError, ValueError):
        raise OperatorError(
            f"the golden's tolerance for {dtype.name} must be like {{'rtol': 1e-5, 'atol': 0}}, not {request!r}"
        ) from None


def compare(name: str, actual: Array, golden: Array, tolerance: Tolerance, inputs: Mapping[str, Array]) -> str | None:
    """What is wrong with the output, or None."""
    if actual.shape != golden.shape and not {actual.shape, golden.shape} <= {(), (1,)}:
        return f"output '{name}' has shape {list(actual.shape)}, but the golden's is {list(golden.shape)}"
    flat_actual, flat_golden = actual.reshape(-1), golden.reshape(-1)
    with np.errstate(all="ignore"):
        wrong, excess = _differences(flat_actual, flat_golden, tolerance)
    if not wrong.size:
        return None
    worst = wrong[np.argmax(excess)]
    index = np.unravel_index(worst, actual.shape)
    place = f"[{', '.join(map(str, index))}]" if index else ""
    lines = [
        f"{wrong.size} of {actual.size} elements of '{name}' are wrong ({tolerance}); the first is number {wrong[0]}",
        f"worst: {name}{place} = {_number(flat_actual[worst])}, expected {_number(flat_golden[worst])}",
    ]
    described = [_describe_input(label, array, actual.shape, index) for label, array in inputs.items()]
    return "\n".join([*lines, f"inputs: {', '.join(described)}"] if described else lines)


def _differences(actual: Array, golden: Array, tolerance: Tolerance) -> tuple[Array, Array]:
    """The positions that disagree, and how badly each does."""
    rounded = golden.astype(actual.dtype)
    same_bits = actual.view(f"V{actual.itemsize}") == rounded.view(f"V{actual.itemsize}")
    # A wider golden may hold what the output's dtype cannot, so its correctly rounded value always agrees.
    if actual.dtype.kind in "biu" and golden.dtype.kind not in "biu":
        same_bits &= rounded == golden
    suspects = np.flatnonzero(~same_bits)
    wide = complex if "c" in (actual.dtype.kind, golden.dtype.kind) else float
    got, wanted = actual[suspects].astype(wide), golden[suspects].astype(wide)
    error, allowed = np.abs(got - wanted), tolerance.atol + tolerance.rtol * np.abs(wanted)
    agrees = np.isnan(got) & np.isnan(wanted)
    if not tolerance.bitwise:
        agrees |= (got == rounded[suspects].astype(wide)) | (np.isfinite(wanted) & (error <= allowed))
    excess = np.nan_to_num(error / allowed if tolerance.rtol or tolerance.atol else error, nan=np.inf)
    return suspects[~agrees], excess[~agrees]


def _describe_input(name: str, array: Array, shape: tuple[int, ...], index: tuple[Any, ...]) -> str:
    if array.shape == shape:
        return f"{name} = {_number(array[index])}"
    if array.size <= 8:
        return f"{name} = [{', '.join(map(_number, array.ravel()))}]"
    return f"{name} is {array.dtype.name}{list(array.shape)}"


def _number(value: Any) -> str:
    return str(value) if value.dtype.kind in "biuc" else f"{float(value):.9g}"
