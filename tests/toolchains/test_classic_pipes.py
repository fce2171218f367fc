import numpy as np
import pytest

PRELUDE = """#include <cstdio>
#include "kernel_operator.h"
using namespace AscendC;
#define KERNEL(name, ...) void name(int32_t* out, int32_t* in) { \\
    GlobalTensor<int32_t> y, x; y.SetGlobalBuffer(out); x.SetGlobalBuffer(in); \\
    TPipe pipe; TQue<TPosition::VECIN, 1> queue; TBuf<> scratch; \\
    pipe.InitBuffer(scratch, 1000); pipe.InitBuffer(queue, 2, 100); \\
    LocalTensor<int32_t> ub = scratch.Get<int32_t>(); Duplicate(ub, -1, 256); \\
    using Int = int32_t; __VA_ARGS__; }
static_assert(CeilDivision(7, 2) == 4 && CeilDivision(7, 0) == 0 && AlignUp(33, 32) == 64);
static_assert(NumericLimits<half>::Max() == 65504 && NumericLimits<float>::Lowest() == -FLT_MAX);
static_assert(NumericLimits<int8_t>::Min() == -128 && NumericLimits<uint32_t>::Lowest() == 0);
static_assert(NumericLimits<int32_t>::Lowest() == INT32_MIN && NumericLimits<float>::Min() == FLT_MIN);
static_assert(SupportType<half, float, half>() && !IsSameType<half, bfloat16_t>::value && Std::min(2, 1) == 1);
"""
X = np.arange(100, 356, dtype=np.int32)
SHOW = "; DataCopy(y, ub, 64)"

# The body of a kernel, and how y starts afterwards. It was all ones before, and UB all minus ones.
RESULTS = {
    "DataCopy(ub, x[1], 15)" + SHOW: [*X[1:9], -1],
    "DataCopy(ub, x, 16); DataCopy(y, ub, 15)": [*X[:8], 1],
    "DataCopy(ub, x, {2, 1, 2, 1})" + SHOW: [*X[:8], *[-1] * 8, *X[24:32], -1],
    "DataCopy(ub, x, 64); DataCopy(y, ub, {2, 1, 2, 1})": [*X[:8], *[1] * 8, *X[24:32], 1],
    "DataCopy(ub[64], x, 64); DataCopy(ub, ub[64], {2, 1, 1, 0})" + SHOW: [*X[:8], *X[16:24], -1],
    "DataCopy(ub[64], x, 64); DataCopy<Int, Int>(ub, ub[64], {1, 1, 0, 0})" + SHOW: [*X[:8], -1],
    "DataCopyPad(ub, x, {2, 12, 4, 0, 0}, {})" + SHOW: [*X[:3], *[100] * 5, *X[4:7], *[104] * 5, -1],
    "DataCopyPad(ub, x, {1, 12, 0, 0, 0}, {true, 0, 0, 9})" + SHOW: [*X[:3], *[9] * 5, -1],
    "DataCopyPad(ub, x, {2, 12, 0, 1, 0}, {true, 1, 2, 9})" + SHOW: [9, *X[:3], 9, 9, 9, 9, *[-1] * 8, 9, *X[3:6], 9],
    "SetPadValue(7); DataCopyPad(ub, x, DataCopyParams{1, 8, 0, 0}, {false, 0, 1, 0})" + SHOW: [100, 101, *[7] * 6, -1],
    "DataCopy(ub, x, 64); DataCopyPad(y, ub, {2, 12, 1, 8, 0})": [*X[:3], 1, 1, *X[16:19], 1],
    "DataCopyPad<Int, PaddingMode::Compact>(ub, x, {3, 8, 4, 0, 0}, {true, 0, 0, 9})" + SHOW: [
        *X[[0, 1, 3, 4, 6, 7]], 9, 9, -1
    ],
    "DataCopy(ub, x, 8); DataCopyPad<Int, PaddingMode::Compact>(y, ub, {2, 8, 0, 4, 0})": [100, 101, 1, 102, 103, 1],
    "SetLoopModePara({2, 2, 4, 32, 400, 64}, DataCopyMVType::OUT_TO_UB); DataCopy(ub, x, 8);"
    "ResetLoopModePara(DataCopyMVType::OUT_TO_UB); DataCopy(ub[40], x, 8)" + SHOW: [
        *X[:8], *X[1:9], *X[100:108], *X[101:109], *[-1] * 8, *X[:8], -1
    ],
    "DataCopy(ub, x, NdDmaParams<Int, 2>{{{3, 1}, {1, 2}, {2, 3}}})" + SHOW: [100, 103, 101, 104, 102, 105, -1],
    "DataCopy(ub, x, NdDmaParams<Int, 2>{{{1, 0}, {1, 3}, {2, 2}, {1, 0}, {0, 1}}, 9})" + SHOW: [
        9, 100, 101, 9, 100, 101, 9, 9, 9, -1
    ],
    "DataCopy(ub, x, 8); SetAtomicAdd<Int>(); DataCopy(y, ub, 8); SetAtomicNone(); DataCopy(y[8], ub, 8)": [
        *X[:8] + 1, *X[:8]
    ],
    "ub.SetValue(1, 5); SetAtomicMax<Int>(); DataCopyPad(y, ub, {1, 8, 0, 0, 0})": [1, 5, 1],
    "SetCtrlSpr<6, 8>(4); DataCopy(y, ub, 8)": [*[0] * 8, 1],
    "InitGlobalMemory(y, 3, 0)": [0, 0, 0, 1],
    "auto a = queue.AllocTensor<Int>(); auto b = queue.AllocTensor<Int>(); queue.FreeTensor(a);"
    "out[0] = b.GetPhyAddr() - ub.GetPhyAddr(); out[1] = b.GetSize(); out[2] = queue.HasIdleBuffer()": [1152, 32, 1],
    "TQueBind<TPosition::VECIN, TPosition::VECOUT, 2> two; GetTPipePtr()->InitBuffer(two, 2, 32);"
    "for (int i = 0; i < 6; ++i) { auto t = two.AllocTensor<Int>(); DataCopy(t, x[8 * i], 8); two.EnQue(t);"
    "if (i) { t = two.DeQue<Int>(); DataCopy(y[8 * i - 8], t, 8); two.FreeTensor(t); } }": [*X[:40], 1],
    "TQue<TPosition::VECIN, 0> kept; pipe.InitBuffer(kept, 1, 32); LocalTensor<Int> t; kept.AllocTensor(t);"
    "DataCopy(t, x, 8); kept.EnQue(t); kept.DeQue(t); DataCopy(y, t, 8); kept.FreeTensor(t)": [*X[:8], 1],
    "TBufPool<TPosition::VECCALC> one, other; pipe.InitBufPool(one, 64); pipe.InitBufPool(other, 64, one); TBuf<> a, b;"
    "one.InitBuffer(a, 64); a.Get<Int>().SetValue(0, 5); one.Reset(); other.InitBuffer(b, 64);"
    "out[0] = b.Get<Int>().GetValue(0)": [5],
    "LocalTensor<uint8_t> rest; PopStackBuffer<uint8_t, TPosition::LCM>(rest); out[0] = rest.GetSize();"
    "pipe.Reset(); pipe.InitBuffer(scratch, 253952)": [253952 - 1280],
    "pipe.Destroy(); LocalMemAllocator<Hardware::UB> memory; memory.Alloc<Int, 3>();"
    "out[0] = memory.Alloc<half>(20).GetSize(); out[1] = memory.GetCurAddr()": [20, 52],
    "out[0] = pipe.AllocEventID<HardEvent::V_S>(); out[1] = pipe.FetchEventID(HardEvent::V_S);"
    "out[2] = pipe.FetchEventID(HardEvent::S_V); SetFlag<HardEvent::V_S>(1);"
    "WaitFlag<HardEvent::V_S>(EVENT_ID1)": [0, 1, 0],
    "uint64_t words[] = {56, 2 | 2ul << 32, 3, 4, 2, 5, 6, uint64_t(in), uint64_t(in + 9)}, shape[2];"
    "__builtin_memcpy(out + 32, words, sizeof words); ListTensorDesc list(out + 32); TensorDesc<Int> one;"
    "one.SetShapeAddr(shape); list.GetDesc(one, 1); out[0] = list.GetSize(); out[1] = one.GetShape(1);"
    "out[2] = *one.GetDataPtr()": [2, 6, 109],
    'printf("plain\\n"); printf("%f\\n", half(1)); out[0] = ScalarCast<float, Int, RoundMode::CAST_ROUND>(2.5f)': [3],
}  # fmt: skip

ALLOCATE = "auto t = queue.AllocTensor<Int>();"
FINDINGS = {
    ALLOCATE + "queue.AllocTensor<Int>(); queue.AllocTensor<Int>()": ("queue-misuse", "all 2 of the queue's buffers"),
    ALLOCATE + "queue.EnQue(t); queue.EnQue(queue.AllocTensor<Int>())": ("queue-misuse", "full queue of depth 1"),
    ALLOCATE + "queue.FreeTensor(t); queue.FreeTensor(t)": ("queue-misuse", "already been freed"),
    "queue.DeQue<Int>()": ("queue-misuse", "empty queue"),
    "queue.EnQue(ub)": ("queue-misuse", "did not come from a queue"),
    "TQue<TPosition::VECOUT, 1> bare; bare.AllocTensor<Int>()": ("queue-misuse", "InitBuffer"),
    "pipe.InitBuffer(queue, 2, 126976)": ("ub-exhausted", "only 252672 of 253952 are left"),
    "for (int i = 0; i < 62; ++i) pipe.InitBuffer(scratch, 32)": ("ub-exhausted", "64 buffers"),
    "SetFlag<HardEvent::MTE2_V>(0); WaitFlag<HardEvent::V_MTE2>(0)": ("deadlock", "V_MTE2 with event ID 0"),
    "SetFlag<HardEvent::S_V>(2); WaitFlag<HardEvent::S_V>(2); WaitFlag<HardEvent::S_V>(2)": ("deadlock", "S_V"),
    "if (GetBlockIdx() != 1) SyncAll()": ("deadlock", "waits for 3 cores, but only 2"),
    "if (GetBlockIdx() != 1) CrossCoreSetFlag<0, PIPE_V>(3); CrossCoreWaitFlag(3)": ("deadlock", "for core 1,"),
    "CrossCoreSetFlag<0, PIPE_V>(3); CrossCoreWaitFlag(3); CrossCoreWaitFlag(19)": ("deadlock", "for core 0,"),
    "DataCopy(ub[1], x, 8)": ("ub-misaligned", "offset 4"),
    "DataCopy(y[252], ub, 8)": ("global-out-of-bounds", "arg0"),
    "DataCopyPad(ub, x, {1, 4, 0, 0, 0}, {true, 0, 9, 0})": ("bad-argument", "36 bytes"),
    'ascendc_assert(in[0] == 0, "is %d", in[0])': ("assertion", "in[0] == 0"),
    "Trap()": ("trap", "Trap"),
}
ROTATE = "for (int i = 0; i < 2; ++i) { out[64 * i + GetBlockIdx()] = GetBlockIdx() + i; SyncAll();"
ROTATE += "out[128 + GetBlockIdx()] += out[64 * i + (GetBlockIdx() + 1) % GetBlockNum()]; }"
ROTATE_BY_FLAG = ROTATE.replace("SyncAll()", "CrossCoreSetFlag<0, PIPE_MTE3>(17); CrossCoreWaitFlag(1)")
BODIES = [*RESULTS, *FINDINGS, ROTATE, ROTATE_BY_FLAG]


def entry(body):
    return f"k{BODIES.index(body)}"


@pytest.fixture(scope="module")
def library(build_kernel):
    source = PRELUDE + "".join(f"KERNEL({entry(body)}, {body})\n" for body in BODIES)
    return build_kernel(source, map(entry, BODIES), flags=["-O0"])


@pytest.mark.parametrize("body", RESULTS, ids=entry)
def test_copies_and_queues(library, body):
    y, _ = library.run(entry(body), np.ones_like(X), X)
    assert y[: len(RESULTS[body])].tolist() == RESULTS[body]


@pytest.mark.parametrize("body", FINDINGS, ids=entry)
def test_misuse_is_a_finding_at_the_kernels_own_line(library, body):
    finding = library.finding(entry(body), np.ones_like(X), X, cores=3)
    kind, words = FINDINGS[body]
    line = PRELUDE.count("\n") + BODIES.index(body) + 1
    assert (finding.kind, finding.file.name, finding.line) == (kind, "kernel.cpp", line)
    assert words in finding.message


@pytest.mark.parametrize("body", [ROTATE, ROTATE_BY_FLAG], ids=entry)
def test_after_a_barrier_a_core_sees_what_later_cores_wrote(library, body):
    y, _ = library.run(entry(body), np.zeros_like(X), X, cores=5)
    assert y[128:133].tolist() == [3, 5, 7, 9, 1]
