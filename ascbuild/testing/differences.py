"""How far an output is from its golden, whatever method judges it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ascbuild.backends.call import Array
from ascbuild.dtypes import converted, is_coarse, is_packed
from ascbuild.testing.results import ULP_BUCKETS, Errors

_PROFILE_BINS = 48


@dataclass(frozen=True)
class Differences:
    """Two flat arrays of one length. Only the elements whose bits differ are looked at closely."""

    actual: Array
    golden: Array

    @cached_property
    def rounded(self) -> Array:
        """The golden in the output's dtype. A wider golden may hold what that dtype cannot."""
        return converted(self.golden, self.actual.dtype)

    @cached_property
    def places(self) -> Array:
        """Where the output is not the rounded golden, bit for bit. Any two NaNs are the same."""
        width = self.actual.itemsize
        bits = f"u{width}" if width <= 8 else f"V{width}"
        differs = self.actual.view(bits) != self.rounded.view(bits)
        # The other half of a 4-bit element's byte is no part of it.
        if is_packed(self.actual.dtype.name):
            differs = (self.actual.view(bits) ^ self.rounded.view(bits)) & 15 != 0
        if self.is_integer and (self.golden.dtype.kind not in "biu" or is_packed(self.actual.dtype.name)):
            differs |= widened(self.rounded) != widened(self.golden)
        places = np.flatnonzero(differs)
        return places[~(np.isnan(self._wide(self.actual[places])) & np.isnan(self._wide(self.golden[places])))]

    @property
    def is_integer(self) -> bool:
        return is_whole(self.actual)

    @cached_property
    def wanted(self) -> Array:
        """The golden's magnitude at `places`."""
        return np.asarray(np.nan_to_num(np.abs(self._wide(self.golden[self.places])), nan=0, posinf=0))

    @cached_property
    def distance(self) -> Array:
        """The absolute error at `places`; infinite where only one side is NaN or infinite."""
        error = np.abs(self._wide(self.actual[self.places]) - self._wide(self.golden[self.places]))
        return np.asarray(np.nan_to_num(error, nan=np.inf, posinf=np.inf))

    @cached_property
    def ulps(self) -> Array:
        """How many values of the output's dtype lie between it and the rounded golden, at `places`."""
        actual, rounded = self.actual[self.places], self.rounded[self.places]
        if self.is_integer:
            return np.asarray(np.maximum(self.distance, 1))
        if actual.dtype.kind == "c":
            steps = np.maximum(_steps(actual.real, rounded.real), _steps(actual.imag, rounded.imag))
        else:
            steps = _steps(actual, rounded)
        return np.where(np.isfinite(self.distance), steps, np.inf)

    def summary(self) -> Errors:
        buckets = np.bincount(np.searchsorted(ULP_BUCKETS, self.ulps), minlength=len(ULP_BUCKETS))
        buckets[0] += self.actual.size - self.places.size
        profile = np.zeros(min(_PROFILE_BINS, self.actual.size))
        np.maximum.at(profile, self.places * profile.size // max(self.actual.size, 1), self.ulps)
        relative = np.divide(self.distance, self.wanted, out=np.zeros(self.places.size), where=self.wanted > 0)
        largest = (float(values.max(initial=0)) for values in (self.distance, relative, self.ulps))
        return Errors(next(largest), next(largest), next(largest), tuple(buckets.tolist()), tuple(profile.tolist()))

    def _wide(self, values: Array) -> Array:
        return values.astype(complex) if "c" in (self.actual.dtype.kind, self.golden.dtype.kind) else widened(values)


def is_whole(values: Array) -> bool:
    return values.dtype.kind in "biu" or "int" in values.dtype.name


def widened(values: Array) -> Array:
    return values.astype(complex if values.dtype.kind == "c" else float)


def _magnitudes(values: Array) -> Array:
    sizes = np.abs(widened(values))
    return np.asarray(sizes[np.isfinite(sizes) & (sizes > 0)])


def mean_magnitude(values: Array) -> float:
    """Of those that are finite and not zero."""
    return float(sizes.mean()) if (sizes := _magnitudes(values)).size else 0.0


def usual_magnitude(values: Array) -> float:
    """Their upper quartile, which neither a few huge ones nor the half that an activation shrinks can move far."""
    return float(np.quantile(sizes, 0.75)) if (sizes := _magnitudes(values)).size else 0.0


def _steps(first: Array, second: Array) -> Array:
    def rank(values: Array) -> Array:
        if is_coarse(values.dtype.name):
            ladder = np.unique(widened(np.arange(256, dtype=np.uint8).view(values.dtype)))
            return np.searchsorted(ladder, widened(values)).astype(np.int64)
        signed = np.ascontiguousarray(values).view(f"i{values.itemsize}")
        magnitude = (signed & np.iinfo(signed.dtype).max).astype(np.int64)
        return np.asarray(np.where(signed < 0, -magnitude, magnitude))

    low, high = np.minimum(rank(first), rank(second)), np.maximum(rank(first), rank(second))
    return np.asarray((high - low).view(np.uint64), float)
