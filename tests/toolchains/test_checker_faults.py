"""Planted faults. A kernel is right until its first argument picks a fault, and a comment marks the line to blame."""

import re
from dataclasses import dataclass

import numpy as np
import pytest

from ascbuild.backends.cpu.protocol import Argument

COUNT = 1000
X = np.linspace(1, 2, COUNT, dtype=np.float32)
WORKSPACE_BYTES = 256

PRELUDE = r"""#include "kernel_operator.h"
using namespace AscendC;
enum Fault { NONE, FAULTS };
constexpr int COUNT = 1000, TILE = 256;
static int fault;
#define IS(name) (fault == name)
#define KERNEL(name) void name(int* planted, float* x, float* y, float* workspace)
inline GlobalTensor<float> global(float* address) { GlobalTensor<float> t; t.SetGlobalBuffer(address); return t; }
inline DataCopyExtParams row(uint32_t count) { return {1, count * 4, 0, 0, 0}; }
template <HardEvent event> void order() { SetFlag<event>(0); WaitFlag<event>(0); }
"""

# Every kernel computes y = 2x on two cores.
CLASSIC = r"""
KERNEL(queues) {
    fault = *planted;
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    TBuf<TPosition::VECCALC> zeros, spare;
    pipe.InitBuffer(in, 1, TILE * 4);
    pipe.InitBuffer(out, 1, TILE * 4);
    pipe.InitBuffer(zeros, TILE * 4);
    pipe.InitBuffer(spare, IS(TOO_MUCH_UB) ? 192 * 1024 : TILE * 4);  // TOO_MUCH_UB
    LocalTensor<float> zero = zeros.Get<float>();
    Duplicate(zero, 0.0f, IS(HALF_CLEARED) ? TILE / 2 : IS(PAST_TBUF) ? TILE + 8 : TILE);  // PAST_TBUF
    if (IS(OFFSET_PAST_TBUF)) Duplicate(zero[TILE], 0.0f, 8);  // OFFSET_PAST_TBUF
    if (IS(REPEATS_PAST_TBUF)) Duplicate(zero, 0.0f, 32, 9, 1, 4);  // REPEATS_PAST_TBUF
    // Computing on what nobody wrote is harmless while no output depends on it.
    Muls(spare.Get<float>(), spare.Get<float>()[8], 3.0f, 8);
    for (int at = GetBlockIdx() * TILE; at < COUNT; at += (IS(SHARED_TILE) ? 1 : 2) * TILE) {
        const int count = COUNT - at < TILE ? COUNT - at : TILE;
        LocalTensor<float> a = in.AllocTensor<float>();
        if (IS(NONE_FREE)) in.AllocTensor<float>();  // NONE_FREE
        DataCopyPad(a, global(x)[at], row(IS(TAIL_READ) ? TILE : count), {});  // TAIL_READ
        if (!IS(NO_QUEUE) || at < 2 * TILE) {
            if (!IS(EMPTY_QUEUE)) in.EnQue(a);
            a = in.DeQue<float>();  // EMPTY_QUEUE
        }
        LocalTensor<float> b = out.AllocTensor<float>();
        if (IS(EARLY_FREE)) in.FreeTensor(a);
        Muls(b[IS(MISALIGNED)], a, 2.0f, TILE);  // MISALIGNED EARLY_FREE NO_QUEUE
        Add(b, b, zero, count);  // HALF_CLEARED
        if (!IS(EARLY_FREE)) in.FreeTensor(a);
        if (IS(DOUBLE_FREE)) in.FreeTensor(a);  // DOUBLE_FREE
        out.EnQue(b);
        b = out.DeQue<float>();
        const int stored = count == TILE ? count : count - IS(SHORT_TAIL);
        DataCopyPad(global(y)[at], b, row(stored));  // SHORT_TAIL SHARED_TILE
        if (IS(INTO_INPUT)) DataCopyPad(global(x)[at], b, row(count));  // INTO_INPUT
        if (IS(PAST_WORKSPACE)) DataCopy(global(workspace), b, 72);  // PAST_WORKSPACE
        out.FreeTensor(b);
    }
}

KERNEL(flags) {
    fault = *planted;
    LocalTensor<float> a(TPosition::VECIN, 0, TILE), b(TPosition::VECOUT, 1024, TILE);
    for (int at = GetBlockIdx() * TILE; at < COUNT; at += 2 * TILE) {
        const int count = COUNT - at < TILE ? COUNT - at : TILE;
        if (IS(TWO_COPIES_IN)) DataCopy(a, global(x), 8);
        DataCopyPad(a, global(x)[at], row(count), {});  // REFILLED_EARLY TWO_COPIES_IN
        if (IS(NEVER_SET)) WaitFlag<HardEvent::MTE2_V>(3);  // NEVER_SET
        if (IS(SET_TWICE)) SetFlag<HardEvent::MTE2_V>(1);
        SetFlag<HardEvent::MTE2_V>(1);  // SET_TWICE
        WaitFlag<HardEvent::MTE2_V>(1);
        Muls(b, a, 2.0f, count);
        IS(WRONG_PIPE) ? order<HardEvent::S_MTE3>() : order<HardEvent::V_MTE3>();
        DataCopyPad(global(y)[at], b, row(count));  // WRONG_PIPE
        order<HardEvent::MTE3_V>();
        if (!IS(REFILLED_EARLY)) order<HardEvent::V_MTE2>();
    }
    if (IS(LEFT_SET)) SetFlag<HardEvent::V_S>(2);  // LEFT_SET
    if (IS(LONE_BARRIER) && GetBlockIdx() == 0) SyncAll();  // LONE_BARRIER
}

// A queue between two positions in UB, whichever they are, leads from the copy in straight to the copy out.
KERNEL(through) {
    fault = *planted;
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, 512 * 4);
    const int at = GetBlockIdx() * 500;
    LocalTensor<float> a = queue.AllocTensor<float>();
    DataCopyPad(a, global(x)[at], row(500), {});
    queue.EnQue<TPosition::VECIN, TPosition::VECCALC>(a);
    a = queue.DeQue<TPosition::VECIN, TPosition::VECCALC, float>();
    if (IS(COMPUTED_ON)) Abs(LocalTensor<float>(TPosition::VECCALC, 4096, 8), a, 8);  // COMPUTED_ON
    DataCopyPad(global(y)[at], a, row(500));
    PipeBarrier<PIPE_MTE3>();
    SetAtomicAdd<float>();
    DataCopyPad(global(y)[at], a, row(500));
    SetAtomicNone();
    queue.FreeTensor(a);
}

// The cores add their halves to a workspace, which one of them has cleared.
KERNEL(atomics) {
    fault = *planted;
    LocalTensor<float> a(TPosition::VECIN, 0, COUNT), b(TPosition::VECIN, 4096, 8);
    DataCopy(a, global(x), COUNT);
    Duplicate(b, 0.0f, 8);
    PipeBarrier<PIPE_ALL>();
    if (GetBlockIdx() == 0) {
        if (!IS(NOT_CLEARED)) DataCopy(global(workspace), b, 8);
        PipeBarrier<PIPE_MTE3>();
    }
    if (!IS(NO_BARRIER)) SyncAll();
    SetAtomicAdd<float>();
    DataCopy(global(workspace), a, 8);  // NOT_CLEARED NO_BARRIER
    SetAtomicNone();
    CrossCoreSetFlag<0, PIPE_MTE3>(0);
    CrossCoreWaitFlag<0, PIPE_MTE2>(0);  // This chip holds up the other pipes too.
    if (GetBlockIdx() == 1) {
        Muls(a, a, 2.0f, COUNT);
        order<HardEvent::V_MTE3>();
        DataCopy(global(y), a, COUNT);
        if (!IS(READ_BACK_EARLY)) order<HardEvent::MTE3_MTE2>();
        DataCopy(LocalTensor<float>(TPosition::VECIN, 8192, 8), global(y), 8);  // READ_BACK_EARLY
        global(y).SetValue(0, global(workspace).GetValue(0));
    }
}

KERNEL(pointers) {
    fault = *planted;
    for (int i = GetBlockIdx(); i < COUNT; i += 2) y[i] = 2 * x[i];
    if (GetBlockIdx() != 0) return;
    volatile float* ub = reinterpret_cast<float*>(LocalTensor<float>(TPosition::VECCALC, 0, 8).GetPhyAddr());
    if (IS(RAW_READ_PAST)) ub[0] = x[COUNT];  // RAW_READ_PAST
    if (IS(RAW_WRITE_BEFORE)) y[-1] = 1;  // RAW_WRITE_BEFORE
    if (IS(RAW_INTO_INPUT)) x[7] = 1;  // RAW_INTO_INPUT
    if (IS(RAW_PAST_WORKSPACE)) workspace[64] = 1;  // RAW_PAST_WORKSPACE
    if (IS(RAW_PAST_UB)) ub[192 * 256] = 1;  // RAW_PAST_UB
    assert(!IS(FAILED_ASSERT), "at %d\n", 7);  // FAILED_ASSERT
}
"""

ASCEND950 = r"""
#include "atvoss/elewise/elewise_sch.h"
using namespace Ops::Base;

inline void twice(float* to, float* from, uint32_t count) {
    for (uint16_t i = 0, loops = (count + 63) / 64 + IS(EXTRA_LOOP); i < loops; ++i) {
        Reg::MaskReg mask = IS(EXTRA_LOOP) ? Reg::CreateMask<float>() : Reg::UpdateMask<float>(count);
        Reg::RegTensor<float> value;
        Reg::LoadAlign(value, from + i * 64 + IS(LOAD_MISALIGNED));  // LOAD_MISALIGNED LOAD_EARLY SHORT_COPY
        Reg::Muls(value, value, 2.0f, mask);
        Reg::StoreAlign(to + i * 64, value, mask);  // EXTRA_LOOP STORE_AFTER_FREE
    }
}

KERNEL(registers) {
    fault = *planted;
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    TBuf<TPosition::VECCALC> neighbour;
    pipe.InitBuffer(in, 1, 512 * 4);
    pipe.InitBuffer(out, 1, 512 * 4);
    pipe.InitBuffer(neighbour, 512 * 4);
    const int at = GetBlockIdx() * 500;
    LocalTensor<float> a = in.AllocTensor<float>(), b = out.AllocTensor<float>();
    DataCopyPad(a, global(x)[at], row(IS(SHORT_COPY) ? 448 : 500), {});
    if (!IS(LOAD_EARLY)) in.EnQue(a), a = in.DeQue<float>();
    if (IS(STORE_AFTER_FREE)) out.FreeTensor(b);
    twice((float*)b.GetPhyAddr(), (float*)a.GetPhyAddr(), 500);
    if (IS(STORE_AFTER_FREE)) b = out.AllocTensor<float>();
    out.EnQue(b);
    DataCopyPad(global(y)[at], out.DeQue<float>(), row(500));
    in.FreeTensor(a);
    out.FreeTensor(b);
}

// Only a flag between the cores makes the copy out wait for the vector pipe.
KERNEL(core_flags) {
    fault = *planted;
    const int at = GetBlockIdx() * 500;
    LocalTensor<float> a(TPosition::VECIN, 0, 512);
    DataCopyPad(a, global(x)[at], row(500), {});
    order<HardEvent::MTE2_V>();
    Muls(a, a, 2.0f, 500);
    CrossCoreSetFlag<0, PIPE_V>(0);
    IS(OTHER_PIPE_HELD) ? CrossCoreWaitFlag<0, PIPE_MTE2>(0) : CrossCoreWaitFlag<0, PIPE_MTE3>(0);
    DataCopyPad(global(y)[at], a, row(500));  // OTHER_PIPE_HELD
}

// Each thread doubles one element into UB, and stores its neighbour's.
__simt_vf__ inline void swap(float* x, float* y, float* shared, float* total) {
    const int own = threadIdx.x, at = blockIdx.x * 500;
    if (!IS(SHARED_UNWRITTEN) || own != 3) shared[own] = 2 * x[at + own];
    if (IS(PAST_SHARED) && own >= 492) shared[own + 8] = 0;  // PAST_SHARED
    if (IS(THREAD_INTO_INPUT)) x[at + own] = 0;  // THREAD_INTO_INPUT
    if (IS(PLAIN_SUM)) *total = 1;  // PLAIN_SUM
    asc_atomic_max(reinterpret_cast<int*>(total) + 1, own);
    if (IS(DIVERGENT_BARRIER) && own == 9) return;
    asc_syncthreads();  // DIVERGENT_BARRIER
    if (IS(THREAD_IDLE) && own == 498) return;
    const float value = shared[own ^ 1];  // SHARED_UNWRITTEN
    y[at + (own ^ 1)] = value;  // THREAD_IDLE
    if (IS(THREAD_BEFORE) && at == 0) shared[own ^ 1] = x[own - 1];  // THREAD_BEFORE
}

KERNEL(threads) {
    fault = *planted;
    TPipe pipe;
    TBuf<TPosition::VECCALC> shared, neighbour;
    pipe.InitBuffer(shared, 500 * 4);
    pipe.InitBuffer(neighbour, 512);
    asc_vf_call<swap>(dim3(500), x, y, (float*)shared.Get<float>().GetPhyAddr(), workspace);
}

struct Twice : Vec::ElemwiseUnaryOP<float, float> {
    Twice(LocalTensor<float>& y, LocalTensor<float>& x, uint32_t count) {
        LocalTensor<float> scratch;
        PopStackBuffer<float, TPosition::LCM>(scratch);
        if (!IS(SCRATCH_UNWRITTEN)) Adds(scratch, x, 0.0f, count);
        Add(y[IS(NODE_MISALIGNED)], x, scratch, count);  // SCRATCH_UNWRITTEN NODE_MISALIGNED
        if (IS(NODE_PAST_UB)) Duplicate(scratch, 0.0f, scratch.GetSize() + 8);  // NODE_PAST_UB
    }
};

KERNEL(dag) {
    fault = *planted;
    using In = Bind<Vec::CopyIn<float>, Placeholder::In0<float>>;
    using Dag = DAGSch<Elems<Bind<Vec::CopyOut<float>, Placeholder::Out0<float>, Bind<Twice, In>>>>;
    EleBaseTilingData tiling{};
    tiling.blockNum = 2;
    tiling.blockFormer = IS(CORES_OVERLAP) ? 256 : 512;
    tiling.ubFormer = tiling.ubTailOfFormerBlock = TILE;
    tiling.ubLoopOfFormerBlock = 2;
    tiling.ubLoopOfTailBlock = 2 + IS(CORES_OVERLAP);
    tiling.ubTailOfTailBlock = 232 + 8 * IS(TILING_TOO_LONG) - 8 * IS(TILING_TOO_SHORT);
    TPipe pipe;
    ElementwiseSch<0, Dag> scheduler(&tiling, &pipe);
    scheduler.Init((GM_ADDR)x, (GM_ADDR)y);
    scheduler.Process();  // CORES_OVERLAP TILING_TOO_LONG TILING_TOO_SHORT
}
"""

# By kernel: the fault, then the kind, tensor and byte offset of its one finding.
PLANTED = {
    "queues": [
        ("TOO_MUCH_UB", "ub-exhausted", None, None),
        ("PAST_TBUF", "ub-out-of-bounds", "UB", 2048),
        ("OFFSET_PAST_TBUF", "ub-out-of-bounds", "UB", 3072),
        ("REPEATS_PAST_TBUF", "ub-out-of-bounds", "UB", 3072),
        ("NONE_FREE", "queue-misuse", None, None),
        ("EMPTY_QUEUE", "queue-misuse", None, None),
        ("DOUBLE_FREE", "queue-misuse", "UB", 0),
        ("EARLY_FREE", "use-after-free", "UB", 0),
        ("TAIL_READ", "global-out-of-bounds", "x", 3072),
        ("NO_QUEUE", "missing-sync", "UB", 0),
        ("MISALIGNED", "ub-misaligned", "UB", 1028),
        ("HALF_CLEARED", "uninitialized-read", "UB", 2560),
        ("SHORT_TAIL", "output-unwritten", "y", 3996),
        ("SHARED_TILE", "core-race", "y", 1024),
        ("INTO_INPUT", "input-overwritten", "x", 0),
        ("PAST_WORKSPACE", "workspace-overrun", "workspace", 0),
    ],
    "flags": [
        ("WRONG_PIPE", "missing-sync", "UB", 1024),
        ("REFILLED_EARLY", "missing-sync", "UB", 0),
        ("TWO_COPIES_IN", "missing-sync", "UB", 0),
        ("NEVER_SET", "deadlock", None, None),
        ("SET_TWICE", "unpaired-flag", None, None),
        ("LEFT_SET", "unpaired-flag", None, None),
        ("LONE_BARRIER", "deadlock", None, None),
    ],
    "through": [("COMPUTED_ON", "missing-sync", "UB", 0)],
    "atomics": [
        ("NOT_CLEARED", "uninitialized-read", "workspace", 0),
        ("NO_BARRIER", "core-race", "workspace", 0),
        ("READ_BACK_EARLY", "missing-sync", "y", 0),
    ],
    "pointers": [
        ("RAW_READ_PAST", "global-out-of-bounds", "x", 4000),
        ("RAW_WRITE_BEFORE", "global-out-of-bounds", "y", -4),
        ("RAW_INTO_INPUT", "input-overwritten", "x", 28),
        ("RAW_PAST_WORKSPACE", "workspace-overrun", "workspace", 256),
        ("RAW_PAST_UB", "ub-out-of-bounds", "UB", 196608),
        ("FAILED_ASSERT", "assertion", None, None),
    ],
    "registers": [
        ("EXTRA_LOOP", "ub-out-of-bounds", "UB", 4096),
        ("LOAD_MISALIGNED", "ub-misaligned", "UB", 4),
        ("LOAD_EARLY", "missing-sync", "UB", 0),
        ("SHORT_COPY", "uninitialized-read", "UB", 1792),
        ("STORE_AFTER_FREE", "use-after-free", "UB", 2048),
    ],
    "core_flags": [("OTHER_PIPE_HELD", "missing-sync", "UB", 0)],
    "threads": [
        ("PAST_SHARED", "ub-out-of-bounds", "UB", 2016),
        ("THREAD_INTO_INPUT", "input-overwritten", "x", 0),
        ("PLAIN_SUM", "core-race", "workspace", 0),
        ("DIVERGENT_BARRIER", "deadlock", None, None),
        ("THREAD_IDLE", "output-unwritten", "y", 1996),
        ("SHARED_UNWRITTEN", "uninitialized-read", "UB", 12),
        ("THREAD_BEFORE", "global-out-of-bounds", "x", -4),
    ],
    "dag": [
        ("SCRATCH_UNWRITTEN", "uninitialized-read", "UB", 4096),
        ("NODE_MISALIGNED", "ub-misaligned", "UB", 1028),
        ("NODE_PAST_UB", "ub-out-of-bounds", "UB", 4096),
        ("CORES_OVERLAP", "core-race", "y", 1024),
        ("TILING_TOO_LONG", "global-out-of-bounds", "x", 3072),
        ("TILING_TOO_SHORT", "output-unwritten", "y", 3968),
    ],
}
FAULTS = ["NONE", *(row[0] for rows in PLANTED.values() for row in rows)]


@dataclass
class Kernels:
    libraries: dict

    def launch(self, kernel, fault, **checks):
        library, _ = self.libraries[kernel]
        arguments = [
            Argument("fault", "in", 4, np.int32([FAULTS.index(fault)])),
            Argument("x", "in", X.nbytes, X),
            Argument("y", "out", X.nbytes),
            Argument("workspace", "workspace", library.soc.kernel_workspace_bytes + WORKSPACE_BYTES),
        ]
        return library.launch_with(kernel, arguments, cores=2, **checks)

    def line(self, kernel, pattern):
        lines = self.libraries[kernel][1].splitlines()
        (number,) = (number for number, line in enumerate(lines, 1) if re.search(pattern, line))
        return number


@pytest.fixture(scope="module")
def kernels(build_kernel):
    libraries = {}
    for body, soc in ((CLASSIC, "ascend910b"), (ASCEND950, "ascend950")):
        source, entries = PRELUDE.replace("FAULTS", ", ".join(FAULTS[1:])) + body, re.findall(r"KERNEL\((\w+)", body)
        libraries |= dict.fromkeys(entries, (build_kernel(source, entries, soc, watched=body is ASCEND950), source))
    return Kernels(libraries)


@pytest.mark.parametrize("kernel", PLANTED)
def test_the_unplanted_kernel_is_right_and_has_no_finding(kernels, kernel):
    launched = kernels.launch(kernel, "NONE")
    assert (launched.findings, launched.warnings) == ((), ())
    assert launched.buffers[2].view(np.float32).tolist() == (2 * X).tolist()


@pytest.mark.parametrize(
    ("kernel", "fault", "kind", "tensor", "offset"), [(name, *row) for name, rows in PLANTED.items() for row in rows]
)
def test_a_planted_fault_is_found_at_its_line(kernels, kernel, fault, kind, tensor, offset):
    findings = kernels.launch(kernel, fault).findings
    found = [(finding.kind, finding.file.name, finding.line, finding.tensor, finding.offset) for finding in findings]
    assert found == [(kind, "kernel.cpp", kernels.line(kernel, rf"//.* {fault}\b"), tensor, offset)]
    assert findings[0].core in (0, 1)


def test_a_hazard_names_both_calls_and_the_remedy(kernels):
    launched = kernels.launch("flags", "WRONG_PIPE")
    writer = kernels.line("flags", r"Muls\(b, a,")
    assert f"the write by pipe V at kernel.cpp:{writer}" in launched.findings[0].message
    assert "V_MTE3" in launched.findings[0].message
    assert launched.buffers[2].view(np.float32).tolist() == (2 * X).tolist()


def test_without_auto_sync_vector_calls_and_scalars_need_their_own(kernels):
    (finding,) = kernels.launch("queues", "NONE", auto_sync=False).findings
    assert (finding.kind, finding.line) == ("missing-sync", kernels.line("queues", r"Add\(b, b, zero"))
    assert "PipeBarrier<PIPE_V>" in finding.message
    (finding,) = kernels.launch("atomics", "NONE", auto_sync=False).findings
    assert (finding.line, "MTE3_S" in finding.message) == (kernels.line("atomics", r"SetValue\(0,"), True)
    # This chip orders vector calls itself.
    assert kernels.launch("dag", "NONE", auto_sync=False).findings == ()


def test_unchecked_only_what_stops_a_launch_is_found(kernels):
    for kernel, fault in [("queues", "SHARED_TILE"), ("queues", "HALF_CLEARED"), ("threads", "THREAD_INTO_INPUT")]:
        assert kernels.launch(kernel, fault, check=False).findings == ()
    assert kernels.launch("queues", "TAIL_READ", check=False).findings[0].kind == "global-out-of-bounds"


def test_stats_count_ub_and_traffic(kernels):
    stats = kernels.launch("queues", "NONE").stats
    assert (stats.cores, stats.peak_ub, stats.bytes_read, stats.bytes_written) == (2, 4096, X.nbytes, X.nbytes)
