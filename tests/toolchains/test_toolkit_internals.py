"""Names that the toolkit or its compiler declares without documenting them, and that operators use."""

import numpy as np
import pytest

from tests.support.slots import Statements

PREAMBLE = """
template <class T> T* at(int index) { return reinterpret_cast<T*>(slot<T>(index).GetPhyAddr()); }
constexpr TQueConfig oneBuffer{false, false, false, 0, 1};
static_assert(sizeof(TQue<TPosition::VECIN, 1, &oneBuffer>) == sizeof(TQue<TPosition::VECIN, 1>));
static_assert(IsSameType<__bf16, bfloat16_t>::value && TWO * EIGHT == SIXTEEN && INFINITY > 3e38f);
"""
BODIES = {
    "masks": """Reg::RegTensor<float> x, sum; uint32_t left = 70; PRELOAD(4); ENABLE_PRINTF();
        vector_bool whole = plt_b32(left, POST_UPDATE), rest = plt_b32(left, POST_UPDATE);
        vector_bool first = pset_b32(PAT_VL1), lower = pset_b8(PAT_H); LoadAlign(x, at<float>(3));
        Reduce<Reg::ReduceType::SUM>(sum, x, rest); StoreAlign(at<float>(0), sum, first); mem_bar(VST_VLD);
        Move<float, Reg::MaskMergeMode::MERGING>(sum, x, lower); StoreAlign(at<float>(1), sum, whole);
        Reg::RegTensor<int32_t> rounded; Reg::Cast<int32_t, float, layoutZSatSMrgZRndR>(rounded, x, whole);
        StoreAlign(at<int32_t>(2), rounded, whole)""",
    "fill": """Reg::RegTensor<float> x; vdup(x, 7, pset_b32(PAT_H), MODE_ZEROING);
        vdup(x, 2.5f, pset_b32(PAT_VL2), MODE_MERGING); vector_bool whole = pset_b32(PAT_ALL);
        StoreAlign(at<float>(0), x, whole)""",
    "transpose": """half* to[16]; half* from[16];
        for (int i = 0; i < 16; ++i) { to[i] = at<half>(0) + 16 * i; from[i] = at<half>(1) + 16 * i; }
        TransDataTo5HDImpl(to, from, TransDataTo5HDParams(false, false, 1, 0, 0))""",
    "copy": """DataCopyPadGm2UBImpl(at<float>(0), reinterpret_cast<float*>(ascbuild::running->arguments[0]) + 256,
        {1, 12, 0, 0, 0}, {true, 0, 5, 9.0f})""",
    "sum_bits": "ReduceSum(F(1), F(1), F(2), 3); U(0).SetValue(0, GetAccVal())",
    "assertion": 'ASSERT_MSG(AscendCUtils::GetC0Count(4) != AscendCUtils::GetBitSize(1), "both are %d", 8)',
}


@pytest.fixture(scope="module")
def run(build_kernel):
    return Statements(build_kernel, BODIES, preamble=PREAMBLE)


def test_the_compilers_masks_work_with_register_calls_that_name_no_namespace(run):
    x = np.arange(64, dtype="f4") + 0.5
    total, moved, rounded, _ = run("masks", *np.ones((2, 64), "f4"), np.ones(64, "i4"), x)
    assert list(total[:2]) == [x[:6].sum(), 1]
    assert list(moved) == [*x[:32], *[0] * 32]
    assert list(rounded) == list(np.rint(x))


def test_the_compilers_fill_zeroes_or_keeps_the_lanes_that_are_off(run):
    assert list(run("fill", np.ones(64, "f4"))[0]) == [2.5, 2.5, *[7] * 30, *[0] * 32]


def test_calls_on_raw_addresses(run):
    x = np.arange(256, dtype="f2").reshape(16, 16)
    np.testing.assert_array_equal(run("transpose", np.zeros_like(x), x)[0], x.T)
    assert list(run("copy", np.zeros(8, "f4"), np.float32([1, 2, 3, 4]))[0]) == [1, 2, 3, 9, 9, 9, 9, 9]


def test_an_assertion_with_a_message(run):
    assert "both are 8" in str(run.finding("assertion"))


def test_the_last_sum_as_bits(run):
    assert run("sum_bits", np.float32([0]), np.float32([1, 2, 4]))[0] == 7
