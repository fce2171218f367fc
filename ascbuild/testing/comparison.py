"""Judges an output against its golden: by our own strict rule, or by one of the vendor's methods."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ascbuild.backends.call import Array
from ascbuild.dtypes import ALIASES, is_coarse, is_packed
from ascbuild.errors import OperatorError, RequestError, unknown_name
from ascbuild.packing import unpacked_rows
from ascbuild.testing.differences import Differences, mean_magnitude, usual_magnitude
from ascbuild.testing.results import Errors


class _Limits(NamedTuple):
    """The figures for one dtype. All but the last are the vendor's."""

    rtol: float
    atol: float
    cap: float
    mean_relative: float
    close: float
    least: float = 2**-126
    """The smallest atol: the dtype's smallest step, or the smallest normal float32, below which a chip may flush."""


_ATOL_IN_RTOLS = 4
_LARGEST_SHARE = 0.25
# Of the usual size of a sum. In float32, 65,536 terms drift by a fifth of this, and 16 of them weigh 200 times it.
_DRIFT_OF_SUMS = 2**-14
_FLOAT32 = _Limits(2**-10, 2**-16, 0.01, 2**-13, 1e-4)
_NARROW_FLOATS = {
    "float16": _Limits(2**-9, 2**-9, 0.1, 2**-10, 1e-3, 2**-24),
    "bfloat16": _Limits(2**-6, 2**-6, 1, 2**-7, 1e-3),
    "float8_e4m3fn": _Limits(2**-2, 2**-4, 4, 2**-3, 1e-4, 2**-9),
    "float8_e5m2": _Limits(2**-1, 2**-3, 8, 2**-2, 1e-4, 2**-16),
}


@dataclass(frozen=True)
class Standard:
    """A method, with what the golden's `tolerance` and the case file's columns ask of it."""

    method: str = "strict"
    requests: Mapping[str, Any] | None = None
    closeness: tuple[float | None, ...] = (None, None, None)
    probe: Callable[[float], float] = lambda rtol: 0
    """Gives the output's scale from other calls of the golden. Asked only where that can change the verdict."""
    has_long_sums: bool = False


class _Objection(NamedTuple):
    rule: str
    excess: Array
    """For each differing element, how far over its limit it is; 0 where it is within."""


def _over(differences: Differences, rtol: float, atol: float) -> Array:
    allowed = atol + rtol * differences.wanted
    beyond = (differences.distance > allowed) & (differences.ulps > 0)
    return np.where(beyond, differences.distance / allowed if rtol or atol else differences.distance, 0)


def _binary_equal(differences: Differences, *_: Any) -> _Objection | None:
    return _Objection("must be equal", np.maximum(differences.distance, np.finfo(float).tiny))


def _equal(differences: Differences, *_: Any) -> _Objection | None:
    """The two zeros are one value."""
    return _Objection("must be equal", differences.ulps)


def _strict(differences: Differences, limits: _Limits, standard: Standard) -> _Objection | None:
    """Every element must agree: an allowance for a few would hide tail bugs. A golden may only tighten the limits."""
    dtype = differences.actual.dtype.name
    request = {ALIASES.get(name, name): entry for name, entry in (standard.requests or {}).items()}.get(dtype, {})
    try:
        if request.get("standard") == "binary_equal":
            return _binary_equal(differences)
        if is_coarse(dtype):
            # hifloat8 has from three bits of fraction to none, so no one rtol suits it.
            return (_one_apart(0) if dtype == "hifloat8" else _equal)(differences)
        rtol, atol = (min(getattr(limits, key), float(request.get(key, 1))) for key in ("rtol", "atol"))
        most_drift = float(request.get("atol", np.inf))
    except (AttributeError, TypeError, ValueError):
        example = "{'rtol': 1e-5, 'atol': 0}"
        raise OperatorError(f"the golden's tolerance for {dtype} must be like {example}, not {request!r}") from None
    if _over(differences, rtol, 0).any() and not _over(differences, rtol, atol).any():
        # The vendor's atol suits values near 1. Under it, a smaller output would pass as all zeros.
        share = min(_ATOL_IN_RTOLS * limits.rtol, _LARGEST_SHARE)
        scaled = max(share * mean_magnitude(differences.golden), limits.least)
        if _over(differences, rtol, scaled).any():
            scaled = max(scaled, share * standard.probe(limits.rtol))
        atol = min(atol, scaled)
    if standard.has_long_sums:
        atol = max(atol, min(_DRIFT_OF_SUMS * usual_magnitude(differences.golden), most_drift))
    return _Objection(f"rtol {rtol:.3g}, atol {atol:.3g}", _over(differences, rtol, atol))


def _mixed(differences: Differences, limits: _Limits, standard: Standard) -> _Objection | None:
    if differences.actual.dtype.kind == "c":
        return _close(differences, limits, standard)
    if (capped := _over(differences, 0, limits.cap)).any():
        return _Objection(f"no error may pass {limits.cap:g}", capped)
    return _allowing(differences, limits.rtol, limits.atol, 0.01)


def _close(differences: Differences, limits: _Limits, standard: Standard) -> _Objection | None:
    defaults = (limits.close, limits.close, 1e-8)
    rtol, share, atol = (
        usual if given is None else given for given, usual in zip(standard.closeness, defaults, strict=True)
    )
    return _allowing(differences, rtol, atol, share)


def _allowing(differences: Differences, rtol: float, atol: float, share: float) -> _Objection | None:
    excess = _over(differences, rtol, atol)
    if np.count_nonzero(excess) <= share * differences.actual.size:
        return None
    return _Objection(f"rtol {rtol:.3g}, atol {atol:.3g}, which {share * 100:g}% may miss", excess)


def _stat_rel_err(differences: Differences, limits: _Limits, _: Standard) -> _Objection | None:
    relative = differences.distance / (differences.wanted + 1e-7)
    mean, limit = relative.sum() / max(differences.actual.size, 1), limits.mean_relative
    if mean < limit and relative.max(initial=0) < 10 * limit:
        return None
    rule = f"mean relative error {mean:.3g}; it must be under {limit:.3g}, and each under ten times that"
    return _Objection(rule, np.where(relative >= limit, relative, 0))


def _cosine(differences: Differences, *_: Any) -> _Objection | None:
    actual, golden = differences.actual.astype(complex), differences.golden.astype(complex)
    finite = np.isfinite(actual) & np.isfinite(golden)
    actual, golden = actual[finite], golden[finite]
    similarity = np.vdot(actual, golden).real / (np.linalg.norm(actual) * np.linalg.norm(golden))
    if similarity >= 0.99 and np.isfinite(differences.distance).all():
        return None
    return _Objection(f"cosine similarity {similarity:.4f}; it must reach 0.99", differences.distance)


def _one_apart(share: float) -> Callable[..., _Objection | None]:
    def method(differences: Differences, *_: Any) -> _Objection | None:
        excess = np.where(differences.ulps > 1, differences.ulps, 0)
        allowed = np.count_nonzero(excess) <= share * differences.actual.size
        return None if allowed else _Objection(f"codes at most 1 apart, which {share * 100:g}% may miss", excess)

    return method


METHODS: dict[str, Callable[[Differences, _Limits, Standard], _Objection | None]] = {
    "strict": _strict,
    "mixed": _mixed,
    "stat_rel_err": _stat_rel_err,
    "close": _close,
    "cosine": _cosine,
    "binary_equal": _binary_equal,
    "requant": _one_apart(0.001),
    "quant": _one_apart(0),
}
_ALIASES = {"mix_tolerance": "mixed", "isclose": "close", "binary": "binary_equal", "bin": "binary_equal"}
_FOR_INTEGERS = {"requant", "quant"}


def find_method(name: str) -> str:
    method = _ALIASES.get(name, name)
    if method not in METHODS:
        raise RequestError(unknown_name("comparison method", name, METHODS))
    return method


class Comparison(NamedTuple):
    objection: str | None
    errors: Errors | None = None
    """If the shapes allow measuring them."""
    wrong: Array | None = None
    """With an objection to elements: flags for them, in the output's shape."""


def _method_for(differences: Differences, asked: str) -> str:
    """The vendor's methods for floats give way to others where the dtype is coarse."""
    dtype = differences.actual.dtype.name
    if asked in _FOR_INTEGERS:
        return asked
    if differences.is_integer:
        return "binary_equal"
    if is_coarse(dtype) and asked not in ("strict", "binary_equal"):
        return "requant" if dtype == "hifloat8" else "binary_equal"
    return asked


def decoded(golden: Array, actual: Array) -> Array:
    """For a coarse output, a golden may give the bytes of global memory in place of values."""
    dtype = actual.dtype
    if is_packed(dtype.name) and golden.itemsize == 1 and 0 < 2 * golden.size == actual.size:
        return unpacked_rows(golden, dtype)
    is_codes = is_coarse(dtype.name) and "float" in dtype.name and golden.dtype == np.uint8
    return golden.view(dtype) if is_codes else golden


def compare(name: str, actual: Array, golden: Array, standard: Standard, inputs: Mapping[str, Array]) -> Comparison:
    # The vendor's methods look at the values alone.
    fits = actual.size == golden.size and (standard.method != "strict" or max(actual.ndim, golden.ndim) <= 1)
    if actual.shape != golden.shape and not fits:
        return Comparison(f"output '{name}' has shape {list(actual.shape)}, but the golden's is {list(golden.shape)}")
    differences = Differences(actual.reshape(-1), golden.reshape(-1))
    method = METHODS[_method_for(differences, standard.method)]
    with np.errstate(all="ignore"):
        objection = method(differences, _NARROW_FLOATS.get(actual.dtype.name, _FLOAT32), standard)
        errors = differences.summary()
    if objection is None or not objection.excess.any():
        return Comparison(None, errors)
    wrong, worst = differences.places[objection.excess > 0], differences.places[np.argmax(objection.excess)]
    index = np.unravel_index(worst, actual.shape)
    place = f"[{', '.join(map(str, index))}]" if index else ""
    found = _number(differences.actual[worst])
    if actual.dtype == bool and (byte := differences.actual.view(np.uint8)[worst]) > 1:
        found = f"the byte {byte}, which is no bool"
    lines = [
        f"{wrong.size} of {actual.size} elements of '{name}' are wrong ({objection.rule}); the first is at {wrong[0]}",
        f"worst: {name}{place} = {found}, expected {_number(differences.golden[worst])}",
    ]
    described = [_describe_input(label, array, actual.shape, index) for label, array in inputs.items()]
    flags = np.zeros(actual.size, bool)
    flags[wrong] = True
    lines += [f"inputs: {', '.join(described)}"] * bool(described)
    return Comparison("\n".join(lines), errors, flags.reshape(actual.shape))


def _describe_input(name: str, array: Array, shape: tuple[int, ...], index: tuple[Any, ...]) -> str:
    if array.shape == shape:
        return f"{name} = {_number(array[index])}"
    if array.size <= 8:
        return f"{name} = [{', '.join(map(_number, array.ravel()))}]"
    return f"{name} is {array.dtype.name}{list(array.shape)}"


def _number(value: Any) -> str:
    return str(value) if value.dtype.kind in "biuc" else f"{float(value):.9g}"
