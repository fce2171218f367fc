import numpy as np
import pytest

SOURCE = """#include "kernel_operator.h"
using namespace AscendC;
// settings: the rounding mode, CTRL[48] and CTRL[59].
template <class To, class From>
void cast(To* out, From* in, int32_t* settings) {
    GlobalTensor<To> y; GlobalTensor<From> x;
    y.SetGlobalBuffer(out); x.SetGlobalBuffer(in);
    LocalTensor<To> to(TPosition::VECCALC, 0, 256); LocalTensor<From> from(TPosition::VECCALC, 4096, 256);
    SetCtrlSpr<48, 48>(settings[1]); SetCtrlSpr<59, 59>(settings[2]); SetDeqScale(half(0.25f));
    DataCopy(from, x, 256);
    Cast(to, from, static_cast<RoundMode>(settings[0]), 128);
    constexpr int lanes = 256 / (sizeof(To) > sizeof(From) ? sizeof(To) : sizeof(From));
    Cast(to[128], from[128], static_cast<RoundMode>(settings[0]), lanes, 128 / lanes,
         {1, 1, lanes * sizeof(To) / 32, lanes * sizeof(From) / 32});
    DataCopy(y, to, 256);
}
"""
NAMES = {
    "f2": "half",
    "f4": "float",
    "i1": "int8_t",
    "u1": "uint8_t",
    "i2": "int16_t",
    "i4": "int32_t",
    "i8": "int64_t",
}
TO_INTEGER = [("i4", "f4"), ("i2", "f4"), ("i1", "f2"), ("u1", "f2"), ("i8", "f4")]
PAIRS = [*TO_INTEGER, ("f4", "f4"), ("f2", "f4"), ("i2", "i4"), ("f2", "i4")]
NONE, RINT, FLOOR, CEIL, ROUND, TRUNC, ODD = range(7)
WHOLE = {
    RINT: np.rint,
    FLOOR: np.floor,
    CEIL: np.ceil,
    ROUND: lambda x: np.copysign(np.floor(np.abs(x) + 0.5), x),
    TRUNC: np.trunc,
}
EDGES = np.array([127.5, 128.5, 255.5, 1000, 33000, 40000, 60000, 0.01])
VALUES = np.r_[np.arange(-120, 120) / 4, EDGES, -EDGES]


def entry(to, source):
    return f"cast<{NAMES[to]}, {NAMES[source]}>"


@pytest.fixture(scope="module")
def library(build_kernel):
    return build_kernel(SOURCE, [entry(*pair) for pair in PAIRS], flags=["-O1"])


def cast(library, to, values, mode, *, floats_overflow=1, wraps=0):
    values = np.resize(values, 256)
    settings = np.int32([mode, floats_overflow, wraps])
    return library.run(entry(to, values.dtype.str[1:]), np.zeros(256, to), values, settings)[0]


@pytest.mark.parametrize(("to", "source"), [*TO_INTEGER, ("f4", "f4")])
def test_rounds_to_whole_numbers_and_saturates(library, to, source):
    values = VALUES.astype(source)
    limits = np.finfo(to) if to == "f4" else np.iinfo(to)
    for mode, whole in WHOLE.items():
        expected = np.clip(whole(values.astype(np.float64)), limits.min, limits.max)
        np.testing.assert_array_equal(cast(library, to, values, mode), expected, err_msg=f"mode {mode}")


def test_float32_to_float16_in_every_mode(library):
    # Between 2048 and 4096 float16 holds the even numbers.
    values = np.float32([2049, 2051, -2049, 2048.5])
    expected = {
        NONE: [2048, 2052, -2048, 2048],
        RINT: [2048, 2052, -2048, 2048],
        FLOOR: [2048, 2050, -2050, 2048],
        CEIL: [2050, 2052, -2048, 2050],
        ROUND: [2050, 2052, -2050, 2048],
        TRUNC: [2048, 2050, -2048, 2048],
        ODD: [2050, 2050, -2050, 2050],
    }
    assert {mode: cast(library, "f2", values, mode)[-4:].tolist() for mode in expected} == expected


def test_the_control_register_decides_overflow(library):
    large = np.float32([1e6, -np.inf, np.nan])
    np.testing.assert_array_equal(cast(library, "f2", large, NONE)[:3], [np.inf, -np.inf, np.nan])
    assert cast(library, "f2", large, NONE, floats_overflow=0)[:3].tolist() == [65504, -65504, 0]
    assert cast(library, "i2", np.int32([65537]), NONE)[0] == 32767
    assert cast(library, "i2", np.int32([65537]), NONE, wraps=1)[0] == 1


def test_int32_to_float16_is_scaled(library):
    assert cast(library, "f2", np.int32([100000]), NONE)[0] == np.float16(25000)


def test_a_mode_that_the_pair_lacks_is_a_finding(library):
    finding = library.finding(entry("i4", "f4"), np.zeros(256, "i4"), np.zeros(256, "f4"), np.int32([ODD, 1, 0]))
    assert (finding.kind, finding.line) == ("bad-argument", 11)
    assert "CAST_ODD" in finding.message
