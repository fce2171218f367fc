"""Every conversion against rational arithmetic."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from ascbuild.dtypes import DTYPES

SOURCE = """#include "kernel_operator.h"
template <class To, class From> void convert(From* x, To* y, int32_t* p) {
    for (int i = 0; i < p[0]; ++i) y[i] = ascbuild::convert<To>(x[i], ascbuild::Rounding(p[1]), p[2]);
}
static_assert(half(0.1f).bits == 0x2E66 && bfloat16_t(3).bits == 0x4040 && float(half(1.5) * 2) == 3.0f);
"""
MODES = {
    "even": round,
    "away": lambda q: math.floor(abs(q) + Fraction(1, 2)) * (1 if q > 0 else -1),
    "floor": math.floor,
    "ceil": math.ceil,
    "truncate": math.trunc,
    "odd": lambda q: int(q) if q.denominator == 1 else (math.floor(abs(q)) | 1) * (1 if q > 0 else -1),
}
PAIRS = [
    ("float16", "float32"),
    ("bfloat16", "float32"),
    ("float16", "bfloat16"),
    ("bfloat16", "float16"),
    ("float32", "float16"),
    ("float32", "float64"),
    ("bfloat16", "float64"),
    ("float32", "int64"),
    ("float16", "int32"),
    ("int32", "float32"),
    ("int64", "float32"),
    ("uint8", "float16"),
    ("int8", "int32"),
]


def entry(to, source):
    return f"convert<{DTYPES[to].c_type}, {DTYPES[source].c_type}>"


@pytest.fixture(scope="module")
def convert(build_kernel):
    library = build_kernel(SOURCE, [entry(*pair) for pair in PAIRS])

    def run(x, to, mode="even", saturate=False):
        parameters = np.array([x.size, list(MODES).index(mode), saturate], np.int32)
        return library.run(entry(to, x.dtype.name), x, np.zeros(x.size, DTYPES[to].numpy()), parameters)[1]

    return run


def samples(dtype):
    """Finite values with few significant bits, so that ties are common, at every scale."""
    random = np.random.default_rng(7)
    digits = random.integers(-(2 ** random.integers(1, 28, 900)), 2 ** random.integers(1, 28, 900))
    if not DTYPES[dtype].is_float:
        return (digits << random.integers(0, DTYPES[dtype].bits - 28, 900)).astype(dtype)
    with np.errstate(over="ignore"):
        values = np.ldexp(digits.astype(float), random.integers(-40, 40, 900)).astype(DTYPES[dtype].numpy())
    return values[np.isfinite(values)]


def expected(value, to, mode):
    exact = Fraction(value)
    if not DTYPES[to].is_float:
        return min(max(MODES[mode](exact), int(np.iinfo(to).min)), int(np.iinfo(to).max))
    info = ml_dtypes.finfo(DTYPES[to].numpy())
    leading = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
    step = Fraction(2) ** (max(leading, info.minexp) - info.nmant)
    return min(max(float(MODES[mode](exact / step) * step), -float(info.max)), float(info.max))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("to", "source"), PAIRS)
def test_saturating_conversion_is_exact(convert, to, source, mode):
    x = samples(source)
    assert convert(x, to, mode, saturate=True).tolist() == [expected(value, to, mode) for value in x.tolist()]


@pytest.mark.parametrize("to", ["float16", "bfloat16"])
def test_nearest_even_matches_numpy_around_every_16_bit_value(convert, to):
    dropped = 13 if to == "float16" else 16
    kept = np.arange(2 ** (32 - dropped), dtype=np.uint32) << dropped
    tie = 1 << (dropped - 1)
    x = (kept[:, None] + np.array([0, 1, tie - 1, tie, tie + 1], np.uint32)).ravel().view(np.float32)
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(
            convert(x, to).astype(np.float32), x.astype(DTYPES[to].numpy()).astype(np.float32)
        )


def test_every_half_widens_exactly(convert):
    x = np.arange(65536, dtype=np.uint16).view(np.float16)
    np.testing.assert_array_equal(convert(x, "float32"), x.astype(np.float32))


def test_special_values(convert):
    x = np.array([np.nan, np.inf, -np.inf, 1e9, -1e9], np.float32)
    assert convert(x, "float16", saturate=True).tolist() == [0, 65504, -65504, 65504, -65504]
    np.testing.assert_array_equal(convert(x, "float16", "ceil"), [np.nan, np.inf, -np.inf, np.inf, -65504])
    assert convert(x, "int32", saturate=True).tolist() == [0, 2**31 - 1, -(2**31), 10**9, -(10**9)]
    assert convert(np.array([300, -129], np.int32), "int8").tolist() == [44, 127]
