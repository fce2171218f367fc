"""8-bit floats, storage-only and complex types, and the small calls that many kernels lean on."""

import ml_dtypes
import numpy as np
import pytest

from tests.support.slots import Statements

PREAMBLE = """
void atomics(uint32_t* x) {
    const uint32_t old[] = {AtomicAdd(x, 2u), AtomicMax(x + 1, 9u), AtomicMin(x + 2, 9u), AtomicExch(x + 3, 1u),
                            AtomicCas(x + 4, 5u, 8u), AtomicCas(x + 5, 4u, 8u)};
    for (uint32_t value : old) x[6] += value;
}
static_assert(Std::is_same_v<TypeFromId<DT_FLOAT8_E4M3FN>::type, fp8_e4m3fn_t> && sizeof(complex32) == 4);
static_assert(Std::is_same_v<TypeFromId<DT_COMPLEX64>::type, complex64> && !Std::is_same_v<hifloat8_t, fp8_e8m0_t>);
static_assert(!std::is_convertible_v<hifloat8_t, float>);
static_assert(std::is_trivially_copyable_v<half>);
// g++ 12 mishandles a template's own constant as a reference argument, in a call that depends on nothing else.
template <class Unrelated> struct Configured {
    static constexpr SqrtConfig exact{SqrtAlgo::PRECISION_0ULP_FTZ_FALSE};
    static constexpr SortConfig down{SortType::RADIX_SORT, true};
    static constexpr Reg::CastTrait up{
        Reg::RegLayout::UNKNOWN, Reg::SatMode::SAT, Reg::MaskMergeMode::ZEROING, RoundMode::CAST_CEIL};
    static void run() {
        Sqrt<float, exact>(F(0), F(3), 3);
        Sort<float, false, down>(F(1), F(3), LocalTensor<uint8_t>(TPosition::VECCALC, 8192, 8192), 3);
        Reg::RegTensor<float> in; Reg::RegTensor<int32_t> out; uint32_t count = 3;
        Reg::MaskReg mask = Reg::UpdateMask<float>(count);
        Reg::LoadAlign(in, (float*)F(3).GetPhyAddr()); Reg::Cast<int32_t, float, up>(out, in, mask);
        Reg::StoreAlign((int32_t*)I(2).GetPhyAddr(), out, mask);
    }
};
constexpr auto pair = Std::make_tuple(1, 2.5f);
static_assert(Std::get<1>(pair) == 2.5f && Std::tuple_size_v<decltype(pair)> == 2);
"""
FLOAT8 = {"fp8_e5m2_t": ml_dtypes.float8_e5m2, "fp8_e4m3fn_t": ml_dtypes.float8_e4m3fn}
BODIES = {
    **{f"from_{name}": f"Cast(F(0), slot<{name}>(1), RoundMode::CAST_NONE, 256)" for name in FLOAT8},
    **{
        f"to_{name}": f"""Cast(slot<{name}>(0), F(2), RoundMode::CAST_RINT, 256);
        SetCtrlSpr<48, 48>(0); Cast(slot<{name}>(1), F(2), RoundMode::CAST_RINT, 256)"""
        for name in FLOAT8
    },
    "moves": "Duplicate(slot<hifloat8_t>(0), 0, 2); Duplicate(slot<complex64>(1), complex64(1, -2), 2)",
    "stored_scalar": "slot<hifloat8_t>(0).SetValue(0, 1.5f)",
    "half_bytes": "Duplicate(slot<int4b_t>(0), 0, 8)",
    "scalars": """int a; float b; Std::tie(a, b) = pair; uint32_t sizes[] = {3, 5};
        float values[] = {a + b, sqrt(6.25f), float(block_num - block_idx), float(GetShapeSize(ShapeInfo(2, sizes)))};
        for (int i = 0; i < 4; ++i) F(0).SetValue(i, values[i])""",
    "reset": """SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(3); SetAtomicAdd<float>(); InitSocState();
        Adds<float, false>(F(0), F(0), 1.0f, MASK_PLACEHOLDER, 1, {})""",
    "mutex": """auto first = AllocMutexID(), second = AllocMutexID(); ReleaseMutexID(first);
        Mutex::Lock<PIPE_V>(second); Duplicate(I(0), second * 10 + AllocMutexID(), 1); Mutex::Unlock<PIPE_V>(second);
        Mutex::Lock<PIPE_S>(second); I(0).SetValue(1, I(0).GetValue(0)); Mutex::Unlock<PIPE_S>(second)""",
    "locked_twice": "Mutex::Lock<PIPE_V>(0); Mutex::Lock<PIPE_MTE2>(0)",
    "fused": """AddReluCast(slot<int8_t>(0), H(4), H(5), 4); SubReluCast(slot<int8_t>(1), H(4), H(5), 4, 1, {});
        MulCast(slot<uint8_t>(2), H(4), H(5), 4); ExpSub(F(3), H(4), H(5), 4)""",
    "scaled": "SetDeqScale(half(0.5f)); AddDeqRelu(H(0), I(2), I(2), 2); MulsCast(H(1), 3.0f, F(3), 2)",
    "scaled_repeats": "SetDeqScale(half(0.5f)); AddDeqRelu<true>(H(0), I(2), I(2), 1, 2, {1, 1, 1, 1, 1, 0})",
    "configured": "Configured<char>::run()",
    "operators": """auto a = F(3), b = F(4), difference = F(0); difference = a - b; slot<uint8_t>(1) = a >= b;
        NumericLimits<float>::Infinity(F(2), 2)""",
    "volatiles": """half values[3] = {1.5f}; volatile half* shared = values;
        shared[1] = shared[0]; values[2] = shared[1]; shared[0] = 2.0f; half first = shared[0];
        F(0).SetValue(0, first); F(0).SetValue(1, static_cast<float>(shared[2]))""",
    "dump": "uint32_t sizes[] = {2, 2}; DumpTensor(H(0), 7, 4, ShapeInfo(2, sizes))",
    "control": "set_ctrl(sbitset0(get_ctrl(), 60)); I(0).SetValue(0, GetCtrlSpr<48, 60>())",
    "reset_control": "ResetCtrlSpr<48, 48>(); I(0).SetValue(0, GetCtrlSpr<48, 48>())",
    "whole_product": "Mull(I(0), I(1), I(2), I(3), 3); Mull(U(4), U(5), U(2), U(3), 3)",
    "dump_register": "Reg::RegTensor<float> r; Reg::Duplicate(r, 3.0f); asc_dump<float>(r, 5, 2)",
    "raw_mask": """uint64_t kept; GatherMask(F(1), F(0), 1, true, 10, {1, 1, 8, 8}, kept);
        set_mask_count(); set_vector_mask(0, AscendCUtils::GetRsvdCnt());
        Adds<float, false>(F(0), F(0), 1.0f, MASK_PLACEHOLDER, 1, {}); set_mask_norm(); AscendCUtils::SetMask<float>(2);
        Adds<float, false>(F(0), F(0), 1.0f, MASK_PLACEHOLDER, 1, {})""",
    "interleave": "Interleave(I(0), I(1), I(2), I(3), 6)",
    "deinterleave": "DeInterleave(I(0), I(1), I(2), I(3), 6); DeInterleave(I(4), I(5), I(2), 6)",
}


@pytest.fixture(scope="module")
def run(build_kernel):
    return Statements(build_kernel, BODIES, preamble=PREAMBLE, entries=["atomics"])


@pytest.mark.parametrize("name", FLOAT8)
def test_every_float8_widens_exactly(run, name):
    values = np.arange(256, dtype=np.uint8).view(FLOAT8[name])
    np.testing.assert_array_equal(run(f"from_{name}", np.zeros(256, "f4"), values)[0], values.astype("f4"))


@pytest.mark.parametrize("name", FLOAT8)
def test_float8_rounds_ties_to_even_and_saturates_on_request(run, name):
    dtype = FLOAT8[name]
    steps = np.arange(123, dtype=np.uint8).view(dtype).astype("f4")
    ties = (steps[1:] + steps[:-1]) / 2
    values = np.float32(np.r_[ties, -np.nextafter(ties, np.inf), 448, 464, 465, 6e4, 61440, -1e9, np.inf, np.nan])
    plain, saturated, _ = run(f"to_{name}", *np.zeros((2, len(values)), dtype), values)
    np.testing.assert_array_equal(plain.astype("f4"), values.astype(dtype).astype("f4"))
    limit = float(ml_dtypes.finfo(dtype).max)
    clipped = np.clip(np.nan_to_num(values), -limit, limit)
    np.testing.assert_array_equal(saturated.astype("f4"), clipped.astype(dtype).astype("f4"))


def test_storage_only_and_complex_values_move(run):
    stored, numbers = run("moves", np.uint8([7, 7, 7]), np.zeros(3, np.complex64))
    assert (list(stored), list(numbers)) == ([0, 0, 7], [1 - 2j, 1 - 2j, 0])


@pytest.mark.parametrize(("name", "dtype"), [("stored_scalar", "hifloat8_t"), ("half_bytes", "int4b_t")])
def test_storage_only_values_do_not_convert(run, name, dtype):
    finding = run.finding(name)
    assert finding.kind == "unsupported"
    assert dtype in finding.message


def test_scalar_helpers(run):
    assert list(run("scalars", np.zeros(4, "f4"))[0]) == [3.5, 2.5, 1, 15]


def test_init_soc_state_resets_the_mask_and_atomic_copies(run):
    assert list(run("reset", np.ones(65, "f4"))[0]) == [2] * 64 + [1]


def test_mutexes(run):
    assert list(run("mutex", np.zeros(2, "i4"))[0]) == [10, 10]
    assert run.finding("locked_twice").kind == "deadlock"


def test_calls_that_cast_their_result(run):
    a, b = np.float16([1.5, -4, 100, 2]), np.float16([1, 2, 90, 1.75])
    added, subtracted, product, power, *_ = run(
        "fused", *np.zeros((2, 4), "i1"), np.zeros(4, "u1"), a.astype("f4"), a, b
    )
    assert [list(added), list(subtracted), list(product)] == [[2, 0, 127, 4], [0, 0, 10, 0], [2, 0, 255, 4]]
    np.testing.assert_allclose(power, np.exp(np.float64(a - b)), rtol=2e-7)
    dequantised, scaled, *_ = run("scaled", *np.zeros((2, 2), "f2"), np.int32([7, -7]), np.float32([683, -0.5]))
    assert [list(dequantised), list(scaled)] == [[7, 0], [2050, -1.5]]
    strided, *_ = run("scaled_repeats", *np.zeros((2, 32), "f2"), np.arange(3, 19, dtype="i4"))
    assert {place: strided[place] for place in strided.nonzero()[0]} == {0: 3, 16: 7}


def test_interleaving(run):
    a, b = np.arange(12, dtype="i4").reshape(2, 6)
    np.testing.assert_array_equal(np.r_[tuple(run("interleave", a, a, a, b)[:2])], np.c_[a, b].ravel())
    even, odd, _, _, short_even, short_odd = run("deinterleave", a, a, a, b, a[:3], a[:3])
    assert [list(even), list(odd)] == [[0, 2, 4, 6, 8, 10], [1, 3, 5, 7, 9, 11]]
    assert [list(short_even), list(short_odd)] == [[0, 2, 4], [1, 3, 5]]


def test_settings_that_belong_to_a_template(run):
    x = np.float32([2.25, 2.0**-140, 9])
    roots, ordered, ceilings, _ = run("configured", x, x, np.zeros(3, "i4"), x)
    np.testing.assert_array_equal([roots, ordered, ceilings], [np.sqrt(x), np.sort(x)[::-1], np.ceil(x)])


def test_operators_on_whole_tensors(run):
    a, b = np.random.default_rng(0).integers(0, 4, (2, 256)).astype("f4")
    difference, bits, filled, *_ = run("operators", a, np.zeros(32, "u1"), np.zeros(3, "f4"), a, b)
    np.testing.assert_array_equal([difference, np.unpackbits(bits, bitorder="little")], [a - b, a >= b])
    assert list(filled) == [np.inf, np.inf, 0]


def test_volatile_halves(run):
    assert list(run("volatiles", np.zeros(2, "f4"))[0]) == [2, 1.5]


def test_the_control_register_as_a_whole(run):
    assert run("control", np.zeros(1, "i4"))[0] == 1


def test_the_mask_register_through_intrinsics(run):
    assert list(run("raw_mask", np.zeros(6, "f4"))[0]) == [2, 2, 1, 1, 1, 0]


def test_scalar_atomics(run):
    assert list(run.library.run("atomics", np.uint32([5] * 6 + [0]))[0]) == [7, 9, 5, 1, 8, 5, 30]


def test_dump_tensor(run):
    printed = run.printed("dump", np.float16([1, 2.5, -3, 4]))
    assert printed.endswith("dump_size=4, core=0\n[[1.000000,2.500000],\n[-3.000000,4.000000]]\n")


def test_a_register_is_dumped(run):
    assert run.printed("dump_register").endswith("position=REG, dump_size=2, core=0\n[3.000000, 3.000000]\n")


def test_resetting_the_overflow_mode_saturates(run):
    assert list(run("reset_control", np.int32([7]))[0]) == [0]


def test_mull_gives_both_halves_of_a_product(run):
    a, b, zeros = np.int32([-7, 2**30, -(2**31)]), np.int32([3, 2**20 + 1, -5]), np.zeros(3, "u4")
    low, high, _, _, unsigned_low, unsigned_high = run("whole_product", zeros, zeros, a, b, zeros, zeros)
    np.testing.assert_array_equal(np.c_[low, high].view("i8")[:, 0], a.astype("i8") * b)
    whole = a.view("u4").astype("u8") * b.view("u4")
    np.testing.assert_array_equal(np.c_[unsigned_low, unsigned_high].view("u8")[:, 0], whole)
