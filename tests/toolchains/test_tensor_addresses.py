"""Tensors whose address a kernel fills in itself, and what else attention operators rely on and no page says."""

import numpy as np
import pytest

from ascbuild.backends.cpu.protocol import Argument
from tests.support.slots import SLOT_BYTES, SLOTS, Statements, blank

PREAMBLE = """
#include "kernel_event.h"
#include "lib/matmul_intf.h"
constexpr float FLT_MAX = 3e38f;
constexpr uint8_t kInUb = static_cast<uint8_t>(TPosition::VECIN);
static_assert(CeilAlign(17L, 8L) == 24 && Align(1u, 0u) == 0 && Ceil(1L << 40, 2L) == 1L << 39);
static_assert(CeilDiv(uint16_t(65535), 2) == 32768 && AlignDown(17, 8) == 16 && INVALID_TEVENTID < 0);
static_assert(SoftMaxFlashV2TilingFuncImpl(16, 64, 4, 4, 1 << 16).srcSize == 1024);
"""
BODIES = {
    "position_last": f"""LocalTensor<float> x; x.InitBuffer({SLOT_BYTES}, 16); x.address_.logicPos = kInUb;
        Adds(F(0), x[8], float(x[8].GetSize() + x.address_.bufferAddr), 8)""",
    "from_pointer": """TBuffAddr address; address.logicPos = kInUb; address.bufferAddr = F(1).GetPhyAddr(8);
        LocalTensor<float> x; x.SetAddr(address); Adds(F(0), x, float(F(1).address_.bufferAddr), 8)""",
    "misaligned": "LocalTensor<float> x = F(1); x.address_.bufferAddr += 4; Abs(F(0), x, 8)",
    "beyond_ub": """LocalTensor<float> x; x.address_.logicPos = kInUb; x.address_.bufferAddr = TOTAL_UB_SIZE - 32;
        Duplicate(x, 1.0f, 16)""",
    "by_handle": "overBuffer(8)",
    "past_handle": "overBuffer(16)",
    "freed_twin": """TPipe pipe; TQue<TPosition::VECIN, 1> queue; pipe.InitBuffer(queue, 1, 32);
        auto x = queue.AllocTensor<half>(); LocalTensor<float> twin; twin.address_.logicPos = x.GetPosition();
        twin.address_.bufferHandle = x.GetBufferHandle(); twin.address_.bufferAddr = x.address_.bufferAddr;
        queue.FreeTensor(twin); Duplicate(x, half(1), 16)""",
    "global_buffer": "TPipe pipe; TBuf<TPosition::GM> buffer; pipe.InitBuffer(buffer, 32)",
    "tiling_copy": """uint32_t from[2] = {3, 4}, to[2]; copy_data_align64((uint8_t*)to, (uint8_t*)from, sizeof to);
        Duplicate(U(0), to[0] * to[1], 8)""",
    "dropout": """DropOutBitModeInit(F(3)); PipeBarrier<PIPE_V>();
        DropOut<float, true, DROPOUT_MODE_BIT_ALIGN>(F(0), F(1), slot<uint8_t>(2), SCRATCH, 0.5f, {1, 64, 8})""",
    "dropout_on_stack": "DropOutBitModeInit()",
    "select_extra": "selectFrom(48)",
    "select_short": "selectFrom(16)",
    "select_exact": "selectFrom(32)",
    "after_softmax": """Duplicate(F(0), 1.0f, 64);
        SoftMax(F(1), F(0), SCRATCH, {}, {1, 64, 1, 64});
        Abs(F(2), F(1), 64)""",
    "after_select": "Duplicate(F(0), 1.0f, 64);\nselectFrom(32);\nAbs(F(2), F(0), 64)",
    "after_fill": "Duplicate(F(1), 1.0f, 64);\nAbs(F(2), F(1), 64)",
}
HELPERS = """
void overBuffer(int count) {
    TPipe pipe; TBuf<> first, second; pipe.InitBuffer(first, 32); pipe.InitBuffer(second, 32);
    LocalTensor<float> x; x.SetAddr(second.GetBufferAddr(second.Get<half>().GetBufferHandle()));
    Duplicate(x, float(x.GetSize()), count);
}
void selectFrom(int size) {
    LocalTensor<float> x = F(0); x.SetSize(size);
    Select(x, x, 9.0f, B(1), SCRATCH, {1, 32, 32});
}
"""
X = np.arange(16, dtype="f4")


@pytest.fixture(scope="module")
def run(build_kernel):
    return Statements(build_kernel, BODIES, "ascend910b", PREAMBLE + HELPERS)


def test_a_tensor_lies_where_its_fields_say(run):
    assert list(run("position_last", blank(8), X)[0]) == list(X[8:] + 8 + SLOT_BYTES)
    assert list(run("from_pointer", blank(8), X)[0]) == list(X[8:] + SLOT_BYTES)
    assert list(run("by_handle", blank(16))[0]) == [0] * 8 + [8] * 8


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("misaligned", "ub-misaligned"),
        ("beyond_ub", "ub-out-of-bounds"),
        ("past_handle", "ub-out-of-bounds"),
        ("freed_twin", "use-after-free"),
        ("global_buffer", "bad-argument"),
        ("select_short", "bad-argument"),
        ("select_extra", "uninitialized-read"),
    ],
)
def test_mistakes(run, body, kind):
    assert run.finding(body).kind == kind


def test_tiling_data_is_copied_to_the_stack(run):
    assert run("tiling_copy", blank(8, dtype="u4"))[0][0] == 12


def test_dropout_after_its_own_preparation(run):
    x, keeps = np.arange(64, dtype="f4"), np.arange(64) % 3 == 0
    kept, _, _, zeros = run("dropout", blank(64), x, np.packbits(keeps, bitorder="little"), np.ones(64, "f4"))
    assert list(kept) == list(2 * x * keeps)
    assert not zeros.any()
    assert list(run("dropout_on_stack", np.ones(65, "f4"))[0]) == [0] * 64 + [1]


def test_select_leaves_what_lies_past_its_sources_size(run):
    chosen, _ = run("select_exact", np.ones(48, "f4"), np.arange(32) < 3)
    assert list(chosen) == [9] * 3 + [1] * 45


@pytest.mark.parametrize(
    ("body", "kinds"), [("after_softmax", []), ("after_select", []), ("after_fill", ["missing-sync"])]
)
def test_some_calls_bring_their_own_vector_barriers(run, body, kinds):
    image = blank(SLOTS, SLOT_BYTES, dtype="u1")
    arguments = [Argument("image", "inout", image.nbytes, image)]
    launched = run.library.launch_with(f"over<run_{body}>", arguments, auto_sync=False)
    assert [finding.kind for finding in launched.findings] == kinds
