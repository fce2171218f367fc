"""What the wrong elements hold, where all of them have that in common."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from ascbuild.backends.call import Array
from ascbuild.backends.cpu.replays import UNWRITTEN_OUTPUT
from ascbuild.dtypes import is_coarse
from ascbuild.testing.differences import is_whole, widened

_SAMPLE = 64
_CHUNK = 1 << 18
# Fewer different values would fit a factor, an offset or a shift by chance.
_LEAST_DISTINCT = 4
_LONGEST_SHIFT = 1 << 17
# How much of each element's error a rule may leave unexplained, beside rounding.
_RESIDUE = 0.02

Test = Callable[[Array], Array]
"""Whether a claim holds, at each of some flat places."""


def wrong_values(actual: Array, golden: Array, wrong: Array, inputs: Mapping[str, Array]) -> str:
    """The first three are flat. Empty if nothing is telling."""
    places = np.flatnonzero(wrong)
    sample = places[np.linspace(0, places.size - 1, min(places.size, _SAMPLE)).astype(int)]
    parts = [sample, *(places[start : start + _CHUNK] for start in range(0, places.size, _CHUNK))]
    with np.errstate(all="ignore"):
        claims = _claims(actual, golden, sample, inputs)
        return next((words for words, test in claims if all(test(part).all() for part in parts)), "")


def _claims(actual: Array, golden: Array, sample: Array, inputs: Mapping[str, Array]) -> Iterator[tuple[str, Test]]:
    def got(places: Array) -> Array:
        return widened(actual[places])

    if sample.size * actual.itemsize >= 4:
        yield "the filler of unwritten memory", lambda at: actual[at].view(np.uint8) == UNWRITTEN_OUTPUT
    yield "NaN", lambda at: np.isnan(got(at))
    yield "infinite", lambda at: np.isinf(got(at))
    yield "NaN or infinite", lambda at: ~np.isfinite(got(at))
    yield "zero", lambda at: got(at) == 0
    if sample.size < _LEAST_DISTINCT or actual.dtype == bool:
        return
    yield f"{actual[sample[0]]}", lambda at: actual[at] == actual[sample[0]]
    for name, array in inputs.items():
        if array.size == actual.size:
            yield f"input '{name}', unchanged", _equal_to(got, array.reshape(-1))
    wanted = widened(golden[sample])
    if np.unique(wanted[np.isfinite(wanted)]).size < _LEAST_DISTINCT or np.iscomplexobj(got(sample) + wanted):
        return
    is_exact = is_whole(actual) or is_coarse(actual.dtype.name)
    rounding = 0.0 if is_exact else float(np.nextafter(one := actual.dtype.type(1), one + one)) - 1

    def follows(factor: float = 1, offset: float = 0, shift: int = 0) -> Test:
        def test(at: Array) -> Array:
            inside = (at + shift >= 0) & (at + shift < golden.size)
            value, error = got(at[inside]), got(at[inside]) - widened(golden[at[inside]])
            residue = np.abs(value - (factor * widened(golden[at[inside] + shift]) + offset))
            return np.asarray(np.isfinite(error) & (residue <= _RESIDUE * np.abs(error) + rounding * np.abs(value)))

        return test

    factor = _rounded(np.sort(got(sample)[wanted != 0] / wanted[wanted != 0]), 1)
    yield f"about {factor:g} times the golden", follows(factor=factor)
    offset = _rounded(np.sort(got(sample) - wanted), 0)
    yield f"about the golden {'plus' if offset > 0 else 'minus'} {abs(offset):g}", follows(offset=offset)
    if shift := _likely_shift(got(sample), golden, sample, 4 * rounding):
        moved = f"{abs(shift)} element{'s' * (abs(shift) > 1)}"
        yield f"the golden shifted by {moved}, from [i {'+' if shift > 0 else '-'} {abs(shift)}]", follows(shift=shift)


def _equal_to(got: Callable[[Array], Array], other: Array) -> Test:
    return lambda at: got(at) == widened(other[at])


def _rounded(ordered: Array, neutral: float) -> float:
    """The median, with one or three digits of its distance from the value that would mean no error."""
    distance = float(ordered[ordered.size // 2]) - neutral
    rough, fine = (float(f"{distance:.{digits}g}") for digits in (1, 3))
    return float(f"{neutral + (rough if abs(rough - fine) < abs(fine) * _RESIDUE / 4 else fine):g}")


def _likely_shift(values: Array, golden: Array, sample: Array, tolerance: float) -> int:
    """The shortest at which most of the sample has a source, and matches it. Zero for none."""
    middle = sample.size // 2
    shifts = np.arange(max(-sample[middle], -_LONGEST_SHIFT), min(golden.size - sample[middle], _LONGEST_SHIFT))
    matches = np.zeros(shifts.size, int)
    for place, value in zip(np.roll(sample, -middle), np.roll(values, -middle), strict=True):
        inside = (place + shifts >= 0) & (place + shifts < golden.size)
        is_near = np.abs(widened(golden.take(place + shifts, mode="clip")) - value) <= tolerance * abs(value)
        shifts, matches = shifts[is_near | ~inside], (matches + inside)[is_near | ~inside]
    shifts = shifts[matches >= max(_LEAST_DISTINCT, sample.size // 2)]
    return int(shifts[np.abs(shifts).argmin()]) if shifts.size else 0
