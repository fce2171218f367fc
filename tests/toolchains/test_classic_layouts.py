"""The calls that rearrange or pack data, buffers that a kernel places itself, and handovers between cores."""

import numpy as np
import pytest

from tests.support.twins import Twins, X

BAD, OUTSIDE = "bad-argument", "ub-out-of-bounds"
LOAD, STORE = "DataCopy(ub, x, 256); sync(); ", "; sync(); DataCopy(y, %s, %d)"
HELPERS = """
template <class T> LocalTensor<T> as(LocalTensor<Int> tensor) { return tensor.ReinterpretCast<T>(); }
struct Backwards {
    template <class Queue> void InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
        const TBufHandle first = GetBufHandle(GetCurBufSize());
        queue.InitStartBufHandle(first, count, bytes);
        for (int i = 0; i < count; ++i)
            queue.InitBufHandle(this, i, first, GetCurAddr() + (count - 1 - i) * bytes, bytes);
        SetCurAddr(GetCurAddr() + count * bytes); SetCurBufSize(GetCurBufSize() + count);
    }
    EXTERN_IMPL_BUFPOOL(Backwards, TPosition::VECCALC, 3);
};
template <class Queue> void place(Queue& queue, Int* out, LocalTensor<Int> origin) {
    auto first = queue.template AllocTensor<Int>(), second = queue.template AllocTensor<Int>();
    out[0] = first.GetPhyAddr() - origin.GetPhyAddr(); out[1] = second.GetPhyAddr() - origin.GetPhyAddr();
    out[2] = second.GetSize(); queue.FreeTensor(first); queue.FreeTensor(second);
}
static_assert(Std::is_same_v<Std::add_pointer_t<const int&>, const int*> && Std::is_array_v<int[]>);
static_assert(Std::is_same_v<Std::add_lvalue_reference_t<void>, void> && Std::is_convertible_v<int, float>);
static_assert(!Std::is_convertible_v<int, int*>);
static_assert(Std::is_same_v<Std::make_index_sequence<2>, Std::index_sequence<0, 1>>);
"""
# The values -128 to 127, as int16_t or as quarters in half.
SHORTS = LOAD + "Adds(ub, ub, -228, 256); Cast(as<int16_t>(ub), ub, RoundMode::CAST_NONE, 256); "
SHORT = X - 228
QUARTERS = (
    SHORTS + "auto h = as<half>(ub); Cast(h, as<int16_t>(ub), RoundMode::CAST_NONE, 256); Muls(h, h, half(0.25), 256); "
)
WEIGHED = np.float16(SHORT / 4).reshape(16, 16)[np.arange(32) * 5 % 16] * np.float16(np.arange(32) / 4)[:, None]
SCALES = "VdeqInfo info; for (int i = 0; i < 16; ++i) info.vdeqScale[i] = i, info.vdeqOffset[i] = -i; "


def quantized(products, offsets, dtype):
    limits = np.iinfo(dtype)
    return np.clip(np.clip(np.rint(products), -256, 255) + offsets, limits.min, limits.max).astype(dtype)


def channels(kind, shape):
    return LOAD + f"Transpose(fresh, ub, as<uint8_t>(spare), {{{shape}, TransposeType::TRANSPOSE_{kind}}})"


SPARE = "TBuf<> buffer; bench.pipe.InitBuffer(buffer, %s); auto spare = buffer.Get<Int>(); "
# A body, and what y starts with after it.
RESULTS = {
    "SliceInfo from[] = {{3, 21, 3, 1, 32}, {1, 3, 1, 1, 4}, {0, 1, 0, 1, 2}}, to[] = {{0, 15, 0, 1, 16}, "
    "{0, 1, 0, 1, 2}, {0, 1, 0, 1, 2}}; DataCopy(ub, x, to, from, 3)" + STORE % ("ub", 64):
        X.reshape(2, 4, 32)[:, 1::2][:, :, np.r_[3:11, 14:22]],
    LOAD + "uint32_t wide[] = {10, 2}, narrow[] = {8, 2}; y.SetShapeInfo({2, wide}); ub.SetShapeInfo({2, narrow}); "
    "SliceInfo to[] = {{2, 9, 0, 1}, {0, 1, 0, 1}}, from[] = {{0, 7, 0, 1}, {0, 1, 0, 1}}; "
    "DataCopy(y, ub, to, from, 2)": np.pad(X[:16].reshape(2, 8), [(0, 0), (2, 0)]),
    LOAD + "DataCopy(y, ub, Nz2NdParamsFull(1, 4, 48, 1, 5, 48, 1))":
        X[:240].reshape(3, 5, 16)[:, :4].transpose(1, 0, 2),
    SPARE % 2560 + channels("NCHW2NHWC", "2, 3, 2, 4") + STORE % ("fresh", 48):
        X[:48].reshape(2, 3, 8).transpose(0, 2, 1),
    SPARE % 3584 + channels("NHWC2NCHW", "2, 3, 2, 4") + STORE % ("fresh", 48):
        X[:48].reshape(2, 8, 3).transpose(0, 2, 1),
    LOAD + "auto at = as<uint32_t>(fresh[512]); for (int i = 0; i < 16; ++i) at.SetValue(i, i * 7 % 32 * 32); "
    "Gatherb(as<uint32_t>(fresh), as<uint32_t>(ub), at, 2, {})" + STORE % ("fresh", 128):
        X.reshape(32, 8)[np.arange(16) * 7 % 32],
    QUARTERS + "auto packed = as<int4b_t>(fresh)[64]; Cast(packed, h, RoundMode::CAST_FLOOR, 256); "
    "Cast(h, packed, RoundMode::CAST_NONE, 256)" + STORE % ("ub", 128): np.clip(SHORT // 4, -8, 7).astype("f2"),
    QUARTERS + "Duplicate(fresh, 0, 8); uint64_t mask[] = {0xC3, 0}; "
    "Cast(as<int4b_t>(fresh), h[128], RoundMode::CAST_CEIL, mask, 1, {1, 1, 2, 8})" + STORE % ("fresh", 8):
        np.uint8([0x10, 0, 0, 0x22]),
    SHORTS + "SetDeqScale(2.5f, -20, true); Duplicate(fresh, 0, 128); "
    "CastDequant<int8_t, int16_t, false, true>(as<int8_t>(fresh), as<int16_t>(ub), 256)" + STORE % ("fresh", 128):
        np.pad(quantized(SHORT * 2.5, -20, "i1").reshape(16, 16), [(0, 0), (16, 0)]),
    SHORTS + SCALES + "SetDeqScale(as<uint64_t>(fresh[512]), info); Duplicate(fresh, 0, 64); CastDequant<uint8_t, "
    "int16_t, true, true, false>(as<uint8_t>(fresh), as<int16_t>(ub)[128], 128, 1, {})" + STORE % ("fresh", 64):
        np.pad(quantized(SHORT[128:].reshape(8, 16) * np.arange(16), -np.arange(16), "u1"), [(0, 0), (0, 16)]),
    QUARTERS + "auto at = as<uint32_t>(fresh[128]); for (int i = 0; i < 32; ++i) at.SetValue(i, i * 5 % 16 * 32); "
    "BilinearInterpolation(as<half>(fresh), h, at, h[128], 128, 2, true, 1, 128, 2, as<uint8_t>(fresh[256]))"
    + STORE % ("fresh", 128): np.add(*WEIGHED.reshape(2, 2, 128).swapaxes(0, 1)),
    QUARTERS + "h.SetValue(133, 99); WholeReduceMax(as<half>(fresh), h, 128, 2, 1, 1, 8); half* got = (half*)out; "
    "GetReduceRepeatMaxMinSpr(got[0], got[1])": np.uint16([np.float16(99).view("u2"), 133]),
    # On this SoC the product is rounded before it is added.
    LOAD + "auto f = as<float>(ub); Cast(f, ub, RoundMode::CAST_NONE, 256); Axpy(f, f, -0.9f, 256)"
    + STORE % ("ub", 256): np.float32(X) * np.float32(-0.9) + np.float32(X),
    "Backwards pool; pool.Init(); bench.pipe.InitBufPool(pool, 256); TBuf<> first; TQue<TPosition::VECIN, 1> queue; "
    "pool.InitBuffer(first, 1, 64); pool.InitBuffer(queue, 2, 96); place(queue, out, first.Get<Int>())":
        np.int32([160, 64, 24]),
    "TQue<TPosition::VECIN, 1> queue; "
    "bench.pipe.InitBuffer(queue, Std::make_tuple(8192, 64), Std::make_tuple(6144, 32)); place(queue, out, ub)":
        np.int32([8192, 6144, 8]),
    "LocalTensor<TensorTrait<int16_t>> later; later.SetAddrWithOffset(ub, 8); uint32_t sizes[] = {3, 5}; "
    "fresh.SetShapeInfo({2, sizes}); out[0] = later.GetPhyAddr() - ub.GetPhyAddr(); "
    "out[1] = GetShapeSize(fresh[8].GetShapeInfo()); out[2] = ub.GetShapeInfo().shapeDim + 1": np.int32([32, 15, 1]),
}  # fmt: skip

SLICES = "SliceInfo from[] = {%s}, to[] = {%s}; DataCopy(ub, x, to, from)"
# A body, the kind of its finding, and words of the message.
VIOLATIONS = {
    SLICES % ("{0, EITHER(16u, 15u), 0, 1, 32}", "{0, 15, 0, 1, 16}"): (BAD, "no whole number of pieces"),
    SLICES % ("{0, 15, 0, 1, 32}", "{0, EITHER(7u, 15u), 0, 1, 16}"): (BAD, "1 rows of 2 pieces"),
    SLICES % ("{0, 15, 0, 1, 32}", "{0, EITHER(19u, 23u), EITHER(4u, 8u), 1, 32}"): ("ub-misaligned", "48 bytes apart"),
    "DataCopy(y, ub, Nz2NdParamsFull(1, 2, EITHER(8, 16), 1, 2, 16, 1))": (BAD, "multiple of 16"),
    SPARE % "EITHER(2528, 2560)" + channels("NCHW2NHWC", "2, 3, 2, 4"): ("ub-exhausted", "needs 2560 bytes"),
    SPARE % 4096 + channels("NCHW2NHWC", "2, 3, 2, EITHER(3, 4)"): (BAD, "no multiple of 32 bytes"),
    "Duplicate(fresh, EITHER(16, 32), 8); "
    "Gatherb(as<uint32_t>(fresh[64]), as<uint32_t>(ub), as<uint32_t>(fresh), 1, {})": ("ub-misaligned", "offset 16"),
    "Duplicate(fresh, EITHER(0, 256), 8); Gatherb(as<uint32_t>(ub), as<uint32_t>(ub), as<uint32_t>(fresh), 1, {})":
        ("operand-overlap", "its own result"),
    "Cast(as<int4b_t>(fresh), as<half>(ub), RoundMode::CAST_RINT, EITHER(7, 8))": (BAD, "make the count even"),
    "Cast(as<half>(fresh), as<int4b_t>(ub[248]), RoundMode::CAST_NONE, EITHER(66, 64))": (OUTSIDE, "1024-byte"),
    "SetDeqScale(1, 0, EITHER(false, true)); "
    "CastDequant<int8_t, int16_t, false>(as<int8_t>(fresh), as<int16_t>(ub), 8)": (BAD, "signMode"),
    "bench.pipe.Destroy(); LocalMemAllocator<> own; auto a = own.Alloc<Int, 8>(), b = own.Alloc<Int, 8>(); "
    "DataCopy(a, x, EITHER(16, 8))": (OUTSIDE, "32-byte buffer"),
    "bench.pipe.Destroy(); LocalMemAllocator<> own; own.Alloc<Int>(EITHER(3, 8)); DataCopy(own.Alloc<Int>(8), x, 8)":
        ("ub-misaligned", "offset 12"),
    "IBSet(y, fresh, 0, 1); IBWait(y, fresh, 0, EITHER(2, 1))": ("deadlock", "no IBSet"),
    "IBSet(y, fresh, 0, 1); IBSet(y, fresh, 0, EITHER(1, 2))": ("deadlock", "it stays 1"),
    "if (!*isWrong) InitDetermineComputeWorkspace(y, fresh); WaitPreBlock(y, fresh)": (BAD, "not set up"),
    "GroupBarrier<PipeMode::MTE3_MODE> group((uint8_t*)out, 1, 1); if (!*isWrong) group.Arrive(0); group.Wait(0)":
        ("deadlock", "they stop at 0"),
}  # fmt: skip

# Each core appends its number to the digits in y[248], when its turn has come.
APPEND = (
    "DataCopy(ub, y[248], 8); sync(); Muls(ub, ub, 10, 8); Adds(ub, ub, own + 1, 8); sync(); DataCopy(y[248], ub, 8); "
)
OWN = "const Int own = GetBlockIdx(); "
# A body for two cores whose wrong twin signals too early, and the digits.
HANDOVERS = {
    OWN + "if (own == 0) IBWait(y, fresh, 1, 0); if (own == 1 && *isWrong) IBSet(y, fresh, 1, 0); " + APPEND
    + "if (own == 1 && !*isWrong) IBSet(y, fresh, 1, 0)": 21,
    OWN + "InitDetermineComputeWorkspace(y, fresh); for (int i = 0; i < 2; ++i) { WaitPreBlock(y, fresh); "
    "if (*isWrong) NotifyNextBlock(y, fresh); " + APPEND + "if (!*isWrong) NotifyNextBlock(y, fresh); }": 1212,
    OWN + "GroupBarrier<PipeMode::MTE3_MODE> group((uint8_t*)out, 1, 1); if (own == 0) group.Wait(0); "
    "if (own == 1 && *isWrong) group.Arrive(0); " + APPEND + "if (own == 1 && !*isWrong) group.Arrive(0)": 21,
}  # fmt: skip
COUNTER = "const int64_t start = GetSystemCycle(); out[0] = clock() > start"

# Scores in a scrambled order, with their positions as labels, in sorted runs of sixteen that are then merged.
PROPOSALS = (
    "auto f = as<float>(ub), runs = as<float>(fresh), merged = runs[512]; "
    "for (int i = 0; i < 48; ++i) f.SetValue(i, i * 29 % 23), f.SetValue(64 + i, i); "
    "ProposalConcat(runs, f, 3, 4); ProposalConcat(runs, f[64], 3, EITHER(6, 5)); RpSort16(runs, runs, 3); "
    "uint16_t lengths[] = {16, 16, 16, 0}; "
    "MrgSort4(merged, {runs, runs[128], runs[256], runs}, {lengths, false, 7, 1}); "
    "ProposalExtract(f, merged, 3, 5)" + STORE % ("ub", 48)
)


@pytest.fixture(scope="module")
def twins(build_kernel):
    return Twins.build(build_kernel, [*RESULTS, *VIOLATIONS, *HANDOVERS, COUNTER], "ascend910b", HELPERS)


def numbered(bodies):
    return pytest.mark.parametrize("body", bodies, ids=range(len(bodies)))


@numbered(RESULTS)
def test_results_agree_with_numpy(twins, body):
    launched, expected = twins.launch(body, False), RESULTS[body].ravel()
    assert launched.findings == ()
    np.testing.assert_array_equal(launched.buffers[1].view(expected.dtype)[: expected.size], expected)


@numbered(VIOLATIONS)
def test_a_violation_is_found_at_its_line_and_its_twin_is_clean(twins, body):
    kind, words = VIOLATIONS[body]
    (finding,) = twins.launch(body, True).findings
    assert (finding.kind, finding.line) == (kind, twins.line(body))
    assert words in finding.message
    assert twins.launch(body, False).findings == ()


@numbered(HANDOVERS)
def test_a_handover_orders_only_what_comes_before_it(twins, body):
    launched = twins.launch(body, False, cores=2)
    assert (launched.findings, launched.buffers[1].view("i4")[248]) == ((), HANDOVERS[body])
    assert "core-race" in [finding.kind for finding in twins.launch(body, True, cores=2).findings]


def test_the_cycle_counter_advances_and_says_that_it_times_nothing(twins):
    launched = twins.launch(COUNTER, False)
    assert ([warning.kind for warning in launched.warnings], launched.buffers[1][0]) == (["not-timed"], 1)


def test_region_proposals_sort_stably(build_kernel):
    twins = Twins.build(build_kernel, [PROPOSALS], "ascend310p", HELPERS)
    launched = twins.launch(PROPOSALS, False)
    assert launched.findings == ()
    order = np.argsort(-(np.arange(48) * 29 % 23), kind="stable")
    np.testing.assert_array_equal(launched.buffers[1].view("f4")[:48], order)
    assert "modeNumber is 6" in twins.launch(PROPOSALS, True).findings[0].message
