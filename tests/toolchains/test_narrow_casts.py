"""Conversions and copies of 4-bit numbers, hifloat8_t and fp8_e8m0_t, in tensors and in registers."""

import ml_dtypes
import numpy as np
import pytest

from tests.support.slots import Statements, blank

PREAMBLE = """
using namespace Reg;
template <class To, class From, RegLayout layout, RoundMode mode, SatMode saturation = SatMode::UNKNOWN>
void convert(int slotOfResult, uint32_t activeBytes = 256) {
    static constexpr CastTrait trait{layout, saturation, MaskMergeMode::ZEROING, mode};
    RegTensor<From> in; RegTensor<To> out;
    MaskReg mask = UpdateMask<uint8_t>(activeBytes), all = CreateMask<uint8_t>();
    LoadAlign((RegTensor<uint8_t>&)in, (uint8_t*)slot<uint8_t>(0).GetPhyAddr());
    Reg::Cast<To, From, trait>(out, in, mask);
    StoreAlign((uint8_t*)slot<uint8_t>(slotOfResult).GetPhyAddr(), (RegTensor<uint8_t>&)out, all);
}
void copies(uint8_t* x, uint8_t* y) {
    GlobalTensor<fp4x2_e2m1_t> in, out;
    in.SetGlobalBuffer((fp4x2_e2m1_t*)x); out.SetGlobalBuffer((fp4x2_e2m1_t*)y);
    const auto local = slot<fp4x2_e2m1_t>(0);
    DataCopy(local, in[2], 64);
    DataCopyPad(local[64], in[66], DataCopyExtParams{1, 3, 0, 0, 0}, DataCopyPadExtParams<fp4x2_e2m1_t>{});
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(out[4], local, DataCopyExtParams{1, 35, 0, 0, 0});
}
"""
MAGNITUDES = {"e2m1": np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6]), "e1m2": np.arange(8) / 4}
BF16 = ml_dtypes.bfloat16
BODIES = {
    **{
        name: f"""Cast(slot<fp4x2_{name}_t>(1), slot<bfloat16_t>(0), RoundMode::CAST_RINT, 32);
        Cast(slot<fp4x2_{name}_t>(2), slot<bfloat16_t>(0), RoundMode::CAST_FLOOR, 32); PipeBarrier<PIPE_V>();
        Cast(slot<bfloat16_t>(3), slot<fp4x2_{name}_t>(1), RoundMode::CAST_NONE, 32);
        convert<fp4x2_{name}_t, bfloat16_t, RegLayout::TWO, RoundMode::CAST_RINT>(4, 60)"""
        for name in MAGNITUDES
    },
    "widened": """convert<bfloat16_t, fp4x2_e2m1_t, RegLayout::ONE, RoundMode::UNKNOWN>(1);
        convert<half, int4x2_t, RegLayout::THREE, RoundMode::UNKNOWN>(2);
        convert<bfloat16_t, fp8_e8m0_t, RegLayout::ONE, RoundMode::UNKNOWN>(3)""",
    "int4": """SetCtrlSpr<60, 60>(0); convert<int4x2_t, half, RegLayout::ZERO, RoundMode::CAST_RINT, SatMode::SAT>(1);
        convert<int4x2_t, half, RegLayout::ZERO, RoundMode::CAST_RINT, SatMode::NO_SAT>(2)""",
    "exponent": "convert<fp8_e8m0_t, bfloat16_t, RegLayout::ZERO, RoundMode::UNKNOWN>(1)",
    "hifloat8": """Cast(slot<hifloat8_t>(1), F(0), RoundMode::CAST_ROUND, 6); PipeBarrier<PIPE_V>();
        Cast(H(2), slot<hifloat8_t>(1), RoundMode::CAST_NONE, 6); SetCtrlSpr<60, 60>(0);
        convert<hifloat8_t, float, RegLayout::ZERO, RoundMode::CAST_ROUND, SatMode::SAT>(3)""",
    "no_pair": "Cast(slot<fp4x2_e2m1_t>(1), F(0), RoundMode::CAST_RINT, 32)",
    "no_mode": "Cast(slot<hifloat8_t>(1), F(0), RoundMode::CAST_RINT, 32)",
    "odd_count": "Cast(slot<fp4x2_e2m1_t>(1), slot<bfloat16_t>(0), RoundMode::CAST_RINT, 31)",
    "no_register_pair": "convert<fp4x2_e2m1_t, half, RegLayout::ZERO, RoundMode::CAST_RINT>(1)",
    "no_register_mode": "convert<hifloat8_t, half, RegLayout::ZERO, RoundMode::CAST_RINT>(1)",
}


@pytest.fixture(scope="module")
def run(build_kernel):
    return Statements(build_kernel, BODIES, preamble=PREAMBLE, entries=["copies"])


def halves(packed):
    return np.stack([packed & 15, packed >> 4], -1).ravel()


@pytest.mark.parametrize("name", MAGNITUDES)
def test_4_bit_floats_round_to_even_and_saturate(run, name):
    sizes = MAGNITUDES[name]
    ties, table = (sizes[1:] + sizes[:-1]) / 2, np.r_[sizes, -sizes]
    values = np.r_[table, ties, -ties[:4], 100, -100, np.inf, -np.inf, np.nan].astype(BF16)
    _, nearest, floor, back, register = run(name, values, *blank(2, 16, dtype="u1"), values, blank(64, dtype="u1"))
    even = np.arange(1, 8) // 2 * 2
    assert list(halves(nearest)) == [*range(16), *even, *(8 + even[:4]), 7, 15, 7, 15, 0]
    assert list(halves(floor)[16:27]) == [*range(7), 9, 10, 11, 12]
    assert list(back.astype("f4")) == list(table[halves(nearest)])
    # The mask leaves the last pair out.
    assert register.reshape(16, 4).tolist() == [[0, 0, byte, 0] for byte in (*nearest[:15], 0)]


def test_registers_widen_the_bytes_that_the_layout_picks(run):
    data = np.random.default_rng(0).permutation(256).astype("u1")
    data[[1, 3]] = 255, 254
    _, floats, integers, scales = run(
        "widened", data, blank(128, dtype=BF16), blank(128, dtype="f2"), blank(128, dtype=BF16)
    )
    assert list(floats.astype("f4")) == list(halves(data[1::4]).view(ml_dtypes.float4_e2m1fn).astype("f4"))
    assert list(integers) == list(halves(data[3::4]).view(ml_dtypes.int4).astype("i1"))
    powers = data[1::2].view(ml_dtypes.float8_e8m0fnu).astype("f4")
    np.testing.assert_array_equal(scales.astype("f4"), np.where(data[1::2], powers, 0))


def test_int4_saturates_or_wraps_as_the_trait_says(run):
    _, saturated, wrapped = run("int4", np.float16([2.5, -3.5, 9, -10]), *blank(2, 8, dtype="u1"))
    assert list(halves(saturated[::4]).view(ml_dtypes.int4)) == [2, -4, 7, -8]
    assert list(halves(wrapped[::4]).view(ml_dtypes.int4)) == [2, -4, -7, 6]


def test_e8m0_keeps_the_exponent(run):
    _, codes = run("exponent", np.array([1, -1.99, 2.0**-20, np.nan], BF16), blank(8, dtype="u1"))
    assert list(codes[::2]) == [127, 127, 107, 255]


def test_hifloat8_rounds_ties_away_and_overflows_unless_it_saturates(run):
    values = np.float32([1.0625, -18, 300, 2.0**-22, 1e6, np.nan])
    _, codes, back, saturated = run(
        "hifloat8", values, blank(6, dtype="u1"), blank(6, dtype="f2"), blank(24, dtype="u1")
    )
    np.testing.assert_array_equal(back, [1.125, -20, 256, 2.0**-22, np.inf, np.nan])
    assert list(saturated[::4]) == [*codes[:4], 0x6E, 0]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("no_pair", "no conversion between"),
        ("no_mode", "CAST_RINT"),
        ("odd_count", "make the count even"),
        ("no_register_pair", "no instruction converts"),
        ("no_register_mode", "no such RoundMode"),
    ],
)
def test_conversions_that_the_chip_lacks_are_findings(run, name, words):
    assert words in run.finding(name).message


def test_copies_count_4_bit_floats_in_elements_and_their_lengths_in_bytes(run):
    data = np.arange(1, 41, dtype="u1")
    _, copied = run.library.run("copies", data, blank(40, dtype="u1"))
    assert list(copied) == [0, 0, *data[1:36], 0, 0, 0]
