"""Functions that NumPy lacks."""

import math
from typing import Any

import numpy as np

from ascbuild.backends.numpy.stops import RefusedError

_SERIES_LIMIT = 2.0
_SERIES_TERMS = 40
_FRACTION_DEPTH = 60


def fused_multiply_add(a: Any, b: Any, c: Any) -> Any:
    """`a * b + c` with one rounding, for factors that are exact in float32."""
    is_double = a.dtype == np.float64
    a, b, c = (value.astype(np.float64) for value in (a, b, c))
    if any(((value.astype(np.float32) != value) & ~np.isnan(value)).any() for value in (a, b)):
        raise RefusedError("a fused multiply-add in float64")
    product = a * b
    total = product + c
    if is_double:
        return total
    rest = total - product
    error = (product - (total - rest)) + (c - rest)
    # Rounding to odd here makes the caller's rounding to float32 the only one that counts.
    is_inexact = np.isfinite(total) & (error != 0) & (total.view(np.int64) & 1 == 0)
    return np.where(is_inexact, np.nextafter(total, np.copysign(np.inf, error)), total)


def high_product(a: Any, b: Any) -> Any:
    """The upper half of the product of two integers of one type."""
    if a.itemsize < 8:
        wide = f"{a.dtype.kind}8"
        return (a.astype(wide) * b.astype(wide) >> np.array(8 * a.itemsize, wide)).astype(a.dtype)
    half, low = np.uint64(32), np.uint64(0xFFFFFFFF)
    x, y = a.astype(np.uint64), b.astype(np.uint64)
    first = (x >> half) * (y & low) + ((x & low) * (y & low) >> half)
    second = (x & low) * (y >> half) + (first & low)
    high = ((x >> half) * (y >> half) + (first >> half) + (second >> half)).astype(a.dtype)
    # A negative factor was read as 2^64 more than it is.
    return high - b * (a < 0) - a * (b < 0)


def erf(x: Any) -> Any:
    size = np.abs(x)
    return np.copysign(np.where(size < _SERIES_LIMIT, _series(size), 1 - _tail(size)), x)


def erfc(x: Any) -> Any:
    return np.where(x >= _SERIES_LIMIT, _tail(x), 1 - erf(x))


def _series(x: Any) -> Any:
    """erf, from its series whose terms are all positive."""
    doubled_square, total = 2 * x * x, np.ones_like(x)
    for term in range(_SERIES_TERMS, 0, -1):
        total = 1 + total * doubled_square / (2 * term + 1)
    return 2 / math.sqrt(math.pi) * x * np.exp(-x * x) * total


def _tail(x: Any) -> Any:
    """erfc, from its continued fraction."""
    fraction = x
    for depth in range(_FRACTION_DEPTH, 0, -1):
        fraction = x + depth / 2 / fraction
    return np.exp(-x * x) / math.sqrt(math.pi) / fraction
