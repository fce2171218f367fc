"""What the high-level calls require of their callers. Each misuse is one line, which its twin mends."""

import numpy as np
import pytest

from tests.support.kernels import CompileError
from tests.support.slots import HARNESS, Statements

PREAMBLE = """
using Pattern::Reduce::AR; using Pattern::Reduce::RA;
// Takes the slots, or all of UB but `left` bytes.
struct Taken : TPipe {
    TBuf<> all;
    explicit Taken(uint32_t left = TOTAL_UB_SIZE - 7 * 1024) { InitBuffer(all, TOTAL_UB_SIZE - left); }
};
LocalTensor<uint8_t> bytes(int index, uint32_t count) { return {TPosition::VECCALC, index * 1024u, count}; }
// Tells the twins apart, since the last slot holds a flag.
#define BAD (slot<int32_t>(5).GetValue(255) != 0)
#define SYNC PipeBarrier<PIPE_ALL>()
// What a call has spoiled matters only if it is used, so this clears all but the first slot.
void tidy() { SYNC; Duplicate(F(1), 0.0f, 5 * 256); }
constexpr uint32_t wide[] = {2, 128}, tall[] = {4, 8}, row[] = {1, 8}, column[] = {4, 1}, ragged[] = {4, 5};
#if __NPU_ARCH__ == 3510
constexpr DequantizeConfig grouped{DequantizePolicy::PER_GROUP};
#endif
"""
LOST = "uninitialized-read", "overwrites its scratch"
GIVEN_UP = "uninitialized-read", "may overwrite its source"
OVERLAP = "bad-argument", "may not overlap a source"

ON_910 = {
    "small_scratch": ("Sin(F(0), F(1), bytes(2, BAD ? 512 : 768), 64)", "ub-exhausted", "needs 768 bytes"),
    "no_stack": ("pipe.Destroy(); Taken rest(BAD ? 224 : 256); Sigmoid(F(0), F(1), 256)", "ub-exhausted", "has 224"),
    "live_scratch": ("Tanh(F(0), F(1), bytes(BAD ? 2 : 3, 1024), 64); Add(F(0), F(0), F(2), 64)", *LOST),
    "live_at_the_end": ("Erf(F(0), F(1), bytes(2, 3072), 8); Add(F(0), F(0), F(BAD ? 4 : 5), 8)", *LOST),
    "live_stack": (
        "LocalTensor<float> kept = F(2); if (BAD) PopStackBuffer<float, TPosition::LCM>(kept); "
        "Duplicate(kept, 1.0f, 8); Sigmoid(F(0), F(1), 8); Add(F(0), F(0), kept, 8)",
        *LOST,
    ),
    "scratch_on_source": ("Cosh(F(0), F(1), bytes(BAD ? 1 : 2, 1024), 64)", "bad-argument", "scratch overlaps"),
    "in_place": ("Silu(F(0), F(BAD ? 0 : 1), 64)", *OVERLAP),
    "shifted": ("Tanh(F(0), F(0)[BAD ? 8 : 0], 64)", "bad-argument", "partly overlaps"),
    "reused": ("BAD ? Cos<float, true>(F(0), F(1), 8) : Cos(F(0), F(1), 8); Add(F(0), F(0), F(1), 8)", *GIVEN_UP),
    "folded": ("ReduceSum<float, AR, true>(F(0), F(1), wide, true); Add(F(0), F(0), F(BAD ? 1 : 2), 2)", *GIVEN_UP),
    "fold_scratch": ("ReduceMax<float, RA>(F(0), F(1), bytes(2, BAD ? 32 : 64), tall, true)", "ub-exhausted", "64"),
    "unpadded": ("ReduceSum<float, AR>(F(0), F(1), tall, !BAD)", "bad-argument", "srcInnerPad"),
    "wrong_axis": ("Broadcast<float, 2, 1>(F(0), F(1), tall, BAD ? row : column)", "bad-argument", "other axis"),
    "ragged_rows": (
        "uint32_t one[] = {1, BAD ? 5u : 8u}; Broadcast<float, 2, 0>(F(0), F(1), BAD ? ragged : tall, one)",
        "bad-argument",
        "rows of 5 elements",
    ),
    "two_sizes": (
        "auto b = slot<int16_t>(2); b.SetSize(BAD ? 16 : 512); Xor(slot<int16_t>(0), slot<int16_t>(1), b)",
        "bad-argument",
        "512 and 16",
    ),
    "basic_block": (
        "SoftMax<float, false, true>(F(0), F(0), SoftMaxTiling{}, {BAD ? 2u : 8u, 64, 2, 64})",
        "bad-argument",
        "isBasicBlock",
    ),
    "no_shape": (
        "SoftMax(F(0), F(0), SoftMaxTiling{}, BAD ? SoftMaxShapeInfo{} : SoftMaxShapeInfo{2, 8, 2, 8})",
        "bad-argument",
        "has no shape",
    ),
    "no_tiling": (
        "RmsNorm(F(0), F(1), F(2), 1.0f, {1, 2, BAD ? 0u : 8u, 8, 0.125f})",
        "bad-argument",
        "tiling is empty",
    ),
    "short_pad": ("Pad(F(0), F(1), {0, uint16_t(BAD ? 2 : 3), 0}, {8, 5, 5})", "bad-argument", "takes it to 8"),
    "closed_mask": (
        "auto mask = slot<uint8_t>(2); DropOut(F(0), F(1), mask, 0.5f, {2, 16, BAD ? 32u : 16u}); "
        "Cast(H(0), mask, RoundMode::CAST_NONE, 32)",
        "uninitialized-read",
        "closes up",
    ),
    "topk_small_finish": (
        "if (BAD) TopK<float, false, true, false, TopKMode::TOPK_NSMALL>(F(0), I(1), F(2), {}, {}, 4, {}, {1, 32, 32})",
        "bad-argument",
        "no finishLocal",
    ),
    "topk_scratch": (
        "TopK(F(0), I(1), F(2), {}, {}, bytes(3, BAD ? 512 : 640), 4, {0, 0, 0, 1}, {1, 32, 32})",
        "ub-exhausted",
        "needs 640",
    ),
    "ragged_scales": ("AscendQuant(slot<int8_t>(0), F(1), F(2), 0.0f, 32, BAD ? 48 : 64)", "bad-argument", "of its 32"),
}
ON_950 = {
    "registers": ("Silu(F(0), F(0)[BAD ? 8 : 0], 64); Sigmoid(F(0), F(0), bytes(0, 0), 64)", *OVERLAP),
    "far_angle": (
        "Duplicate(F(1), 1.0f, 16); SYNC; F(1).SetValue(9, 1e6f); SYNC; Sin(F(2), F(1), 16); "
        "Adds(F(0), F(2), 0.0f, BAD ? 16 : 9)",
        "uninitialized-read",
        "beyond 65504",
    ),
    "not_logical": (
        "Duplicate(F(1), BAD ? 2.0f : 1.0f, 32); ReduceAny<float, RA>(F(0), F(1), tall, true)",
        "uninitialized-read",
        "0 or 1",
    ),
    "sort_scratch": ("Sort(F(0), F(1), bytes(2, BAD ? 832 : 864), 32)", "ub-exhausted", "needs 864"),
    "sorted_source": (
        "BAD ? Sort<float, true>(F(0), F(1), 32) : Sort(F(0), F(1), 32); Add(F(0), F(0), F(1), 32)",
        *GIVEN_UP,
    ),
    "full_sort": ("Sort<float, true>(F(0), F(1), U(2), F(3)[BAD ? 136 : 128], 2)", "ub-exhausted", "needs 512"),
    "merge_in_place": (
        "uint16_t n[] = {8, 8, 0, 0}; MrgSort(F(BAD ? 1 : 0), {F(1), F(2), F(3), F(4)}, {n, false, 3, 1})",
        *OVERLAP,
    ),
    "merge_repeats": (
        "uint16_t n[] = {4, 4, 4, 4}; MrgSort(F(0), {F(1), F(1)[8], F(1)[16], F(1)[BAD ? 32 : 24]}, {n, false, 15, 2})",
        "bad-argument",
        "follow each other",
    ),
    "merge_result": (
        "uint16_t n[] = {8, 8, 0, 0}; MrgSort(F(0), {F(1), F(2), F(3), F(4)}, {n, !BAD, 3, 1}); "
        "GetMrgSortResult(n[0], n[1], n[2], n[3])",
        "bad-argument",
        "ifExhaustedSuspension",
    ),
    "wide_count": ("PhiloxRandom(U(0), {0, 0}, {0, 0, 0, 0}, BAD ? 65540 : 4)", "bad-argument", "16-bit"),
    "downwards": ("Arange(F(0), 0.0f, BAD ? -1.0f : 1.0f, 8)", "bad-argument", "step"),
    "small_group": (
        "Dequantize<grouped>(F(0), I(1), F(2), 0, {1, 32, BAD ? 16u : 32u})",
        "bad-argument",
        "groupSize is 16",
    ),
    "ragged_sum": ("Sum(F(0), F(1), {2, BAD ? 5u : 8u, 5})", "bad-argument", "inner is 5"),
}
MISUSES = {"ascend910b": ON_910, "ascend950": ON_950}


@pytest.fixture(scope="module")
def libraries(build_kernel):
    def bodies(misuses):
        return {name: f"Taken pipe; {body}; tidy()" for name, (body, _, _) in misuses.items()}

    return {soc: Statements(build_kernel, bodies(misuses), soc, PREAMBLE) for soc, misuses in MISUSES.items()}


def slots(*, is_bad):
    image = np.full((6, 256), 0.5, "f4")
    image[5, 255] = is_bad
    return image


@pytest.mark.parametrize(("soc", "name"), [(soc, name) for soc, misuses in MISUSES.items() for name in misuses])
def test_a_misuse_is_blamed_on_its_line_and_its_twin_passes(libraries, soc, name):
    _, kind, words = MISUSES[soc][name]
    libraries[soc](name, *slots(is_bad=False))
    finding = libraries[soc].finding(name, *slots(is_bad=True))
    assert finding.kind == kind
    assert words in finding.message
    assert finding.line == (HARNESS + PREAMBLE).count("\n") + 1 + list(MISUSES[soc]).index(name)


def test_template_arguments_that_the_device_refuses(build_kernel):
    refused = {
        "Atan<half, false, polynomial>(H(0), H(1))": "POLYNOMIAL_APPROXIMATION takes only float",
        "Power(slot<bfloat16_t>(0), slot<bfloat16_t>(1), slot<bfloat16_t>(2))": "only it takes bfloat16_t",
        "IsNan(H(0), F(1), 8)": "it gives bool, or the dtype of the source",
        "Sort<int32_t, false, merging>(I(0), I(1), 32)": "MERGE_SORT takes half or float",
        "Mean<float, half>(F(0), F(1), {1, 8, 8})": "it accumulates in",
    }
    settings = """constexpr AtanConfig polynomial{AtanAlgo::POLYNOMIAL_APPROXIMATION};
        constexpr SortConfig merging{SortType::MERGE_SORT};"""
    with pytest.raises(CompileError) as error:
        build_kernel(
            f"{HARNESS}{settings} void entry() {{ {'; '.join(refused)}; }}", ["entry"], flags=["-fsyntax-only"]
        )
    assert [words for words in refused.values() if words not in str(error.value)] == []
