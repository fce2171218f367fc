"""The calls that quantise and their inverses, against NumPy."""

import ml_dtypes
import numpy as np
import pytest

from tests.support.slots import Statements

COMMON = """
struct Slots : TPipe { TBuf<> all; Slots() { InitBuffer(all, 7 * 1024); } };
#define Q(index) slot<int8_t>(index)
template <class T>
LocalTensor<T> sized(int index, uint32_t count) { return {TPosition::VECCALC, index * 1024u, count}; }
"""
ON_910 = {
    "quant": """AscendQuant(Q(0), sized<float>(1, 128), 30.0f, 0.5f);
        AscendQuant(Q(0)[128], F(1), F(2), F(3), 64, 64, 128);
        AscendQuant(Q(0)[256], F(1), SCRATCH, F(2), 1.0f, 64, 128)""",
    "dequant": """AscendDequant(H(0), I(2), slot<uint64_t>(3), {3, 8, 5});
        AscendDequant(F(1), I(2), F(4), {1, 16, 8}); AscendDequant(F(1)[16], I(2), 0.5f, SCRATCH, {2, 8, 8});
        AscendDequant(F(1)[32], I(2), sized<float>(4, 8), 11)""",
    "antiquant": """AscendAntiQuant<int8_t, half, false>(H(0), sized<int8_t>(1, 128), H(3), H(2), 2);
        AscendAntiQuant<int8_t, half, true>(H(0)[128], sized<int8_t>(1, 128), H(2), SCRATCH, 64, {2, 2, 2, 2});
        AscendAntiQuant<int4b_t, half, false>(H(0)[256], sized<int4b_t>(1, 128), half(1), half(0.5), 2)""",
}
SETTINGS = """
constexpr QuantizeConfig tokens{QuantizePolicy::PER_TOKEN, true, RoundMode::CAST_FLOOR};
constexpr QuantizeConfig whole{QuantizePolicy::PER_TENSOR, false};
constexpr AscendQuantConfig along{false, 1};
constexpr DequantizeConfig down{DequantizePolicy::PER_GROUP, false, 0};
constexpr AscendDeQuantConfig plain{false};
constexpr AntiQuantizeConfig channels{AntiQuantizePolicy::PER_CHANNEL, true};
constexpr AscendAntiQuantConfig turned{true, true};
constexpr QuantizeConfig nibbles{QuantizePolicy::PER_GROUP, false};
constexpr AscendQuantConfig floored{true, 1, RoundMode::CAST_FLOOR};
constexpr AntiQuantizeConfig groups{AntiQuantizePolicy::PER_GROUP, false};
constexpr AntiQuantizeConfig unscaled{AntiQuantizePolicy::PER_TENSOR, false};
"""
ON_950 = {
    "quantize": """Quantize<tokens>(Q(0), F(1), F(2), F(3), {2, 64});
        AscendQuant<int8_t, float, float, false, along, AscendQuantPolicy::PER_GROUP>(
            Q(0)[128], F(1), F(2), 0.0f, {2, 64, 128, 32});
        Quantize<whole>(slot<fp8_e4m3fn_t>(4), F(1), SCRATCH, 200.0f, 0.0f, {2, 64});
        AscendQuant(slot<fp8_e4m3fn_t>(4)[128], F(1), 200.0f, 0.0f, 128);
        AscendQuant(Q(0)[256], F(1), 2.0f, 0.0f, 128)""",
    "dequantize": """Dequantize<down>(F(0), I(2), F(3), 0, {2, 64, 32});
        AscendDequant<float, int32_t, float, plain, AscendDeQuantPolicy::PER_TOKEN>(
            F(1), I(2), F(3), {}, {2, 64, 128})""",
    "antiquantize": """AntiQuantize<channels>(H(0), Q(1), H(2), H(3), {2, 64});
        AscendAntiQuant<half, int8_t, half, turned, AscendAntiQuantPolicy::PER_TOKEN>(
            H(0)[128], Q(1), H(2), H(3), {2, 64, 128})""",
    "to_four_bits": """Quantize<nibbles>(slot<fp4x2_e2m1_t>(0), F(1), F(2), 0.0f, {2, 64, 32});
        AscendQuant<fp4x2_e1m2_t, float, float, false, floored, AscendQuantPolicy::PER_GROUP>(
            slot<fp4x2_e1m2_t>(0)[128], F(1), F(2), 5.0f, {2, 64, 128, 32})""",
    "from_four_bits": """auto powers = slot<fp8_e8m0_t>(2);
        AscendAntiQuant<fp4x2_e2m1_t, half, true>(H(0), sized<fp4x2_e2m1_t>(1, 128), powers, 64);
        AntiQuantize<groups>(H(0)[128], slot<fp4x2_e1m2_t>(1), powers, powers, {2, 64, 32})""",
    "hifloat8": """AscendQuant(slot<hifloat8_t>(2), F(1), 2.0f, 0.0f, 8);
        AntiQuantize<unscaled>(F(0), slot<hifloat8_t>(2), 1.0f, 0.0f, {1, 8})""",
}
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(0, 2, (2, 64)).astype("f4")
SCALE, OFFSET = RANDOM.uniform(1, 30, (2, 64)).astype("f4")
WHOLE = RANDOM.integers(-128, 128, (2, 64), "i4")


def statements(build_kernel, bodies, soc, preamble):
    return Statements(build_kernel, {name: f"Slots pipe; {body}" for name, body in bodies.items()}, soc, preamble)


@pytest.fixture(scope="module")
def on_910(build_kernel):
    return statements(build_kernel, ON_910, "ascend910b", COMMON)


@pytest.fixture(scope="module")
def on_950(build_kernel):
    return statements(build_kernel, ON_950, "ascend950", COMMON + SETTINGS)


def int8(values):
    return np.rint(values).clip(-128, 127)


def test_ascend_quant_works_in_half_and_saturates(on_910):
    results, *_ = on_910("quant", np.zeros((3, 2, 64), "i1"), X, SCALE, OFFSET)
    x, scale, offset = map(np.float16, (X, SCALE, OFFSET))
    assert (results == int8([x * 30 + np.float16(0.5), x * scale + offset, x * scale + 1])).all()


def test_ascend_dequant_pads_its_rows_and_folds_a_single_one(on_910):
    wide = SCALE[:8].view("u4").astype("u8") | np.uint64(7 << 40)
    halves, floats, *_ = on_910("dequant", np.zeros((3, 16), "f2"), np.zeros((6, 8), "f4"), WHOLE, wide, SCALE)
    rows = np.float32(WHOLE).reshape(-1, 8)
    assert (halves[:, :5] == np.float16(rows[:3, :5] * SCALE[:5])).all()
    assert (floats[:4] == [*rows[:2] * SCALE[:8], *rows[:2] / 2]).all()
    assert floats[4:].ravel().tolist() == [*floats[:2].ravel()[:11], *[0] * 5]


def test_ascend_antiquant(on_910):
    x, scale, offset = np.int8(WHOLE), np.float16(SCALE), np.float16(OFFSET)
    (channels, groups, nibbles), *_ = on_910("antiquant", np.zeros((3, 2, 64), "f2"), x, scale, offset)
    assert (channels == (x + offset) * scale).all()
    assert (groups == x * scale[:4].repeat(32).reshape(2, 64)).all()
    assert (nibbles.reshape(64, 2) == (np.stack([x[0] << 4 >> 4, x[0] >> 4], 1) + 1) / 2).all()


def test_quantize_by_policy(on_950):
    fp8 = np.zeros((2, 2, 64), ml_dtypes.float8_e4m3fn)
    (tokens, groups, whole), _, _, _, fp8 = on_950("quantize", np.zeros((3, 2, 64), "i1"), X, SCALE, OFFSET, fp8)
    assert (tokens == int8(np.floor(X * SCALE[:2, None] + OFFSET[:2, None]))).all()
    assert (groups == int8(X * SCALE[:4].repeat(32).reshape(2, 64))).all()
    assert (whole == int8(np.float16(X) * 2)).all()
    assert (fp8 == (X * 200).clip(-448, 448).astype(fp8.dtype)).all()


def test_dequantize_by_policy(on_950):
    groups, tokens, *_ = on_950("dequantize", X, X, WHOLE, SCALE)
    assert (groups == np.float32(WHOLE) * SCALE).all()
    assert (tokens == np.float32(WHOLE) * SCALE[:2, None]).all()


def test_antiquantize_by_policy(on_950):
    x, scale, offset = np.int8(WHOLE), np.float16(SCALE), np.float16(OFFSET)
    (in_float, in_half), *_ = on_950("antiquantize", np.zeros((2, 2, 64), "f2"), x, scale, offset)
    assert (in_float == np.float16((x + np.float32(offset)) * scale)).all()
    assert (in_half == (x + offset) * scale).all()


def four_bits(packed):
    """The values of these bytes as E2M1, and as E1M2."""
    codes = np.stack([packed & 15, packed >> 4], -1).reshape(*packed.shape[:-1], -1)
    return np.float32(codes.view(ml_dtypes.float4_e2m1fn)), np.where(codes & 8, -0.25, 0.25) * (codes & 7)


def test_floats_of_four_bits_are_rounded_from_bfloat16_and_take_no_offset(on_950):
    scale = np.float32([0.5, 1, 2, 3])
    packed, *_ = on_950("to_four_bits", np.zeros((2, 2, 32), "u1"), X, scale)
    scaled = np.float32((X * scale.repeat(32).reshape(2, 64)).astype(ml_dtypes.bfloat16))
    assert (four_bits(packed[0])[0] == np.float32(scaled.clip(-6, 6).astype(ml_dtypes.float4_e2m1fn))).all()
    assert (four_bits(packed[1])[1] == (np.floor(scaled * 4) / 4).clip(-1.75, 1.75)).all()


def test_floats_of_four_bits_are_scaled_by_powers_of_two(on_950):
    packed, powers = WHOLE[:, :32].astype("u1"), np.uint8([127, 120, 130, 128])
    results, *_ = on_950("from_four_bits", np.zeros((2, 2, 64), "f2"), packed, powers)
    assert (results == np.array(four_bits(packed)) * (2.0 ** (powers - 127.0)).repeat(32).reshape(2, 64)).all()


def test_hifloat8_rounds_ties_away_and_saturates(on_950):
    x = np.float32([0, 0.5, 0.53125, -0.53125, 9, 144, 2**-21, 30000])
    results, *_ = on_950("hifloat8", np.zeros(8, "f4"), x)
    assert results.tolist() == [0, 1, 1.125, -1.125, 20, 256, 2**-20, 32768]
