"""The data cache, races between cores, the states of queues, and what a kernel leaves behind.

Each kernel is sound unless `bad` is set, and `// !` marks the line to blame.
"""

from dataclasses import dataclass

import numpy as np
import pytest

from ascbuild.backends.cpu.protocol import Argument
from tests.support.kernels import CompileError

PRELUDE = r"""#include "kernel_operator.h"
using namespace AscendC;
using Global = GlobalTensor<int>;
using Local = LocalTensor<int>;
using In = TQue<TPosition::VECIN, 2>;
using Out = TQue<TPosition::VECOUT, 2>;
using Pool = TBufPool<TPosition::VECCALC, 2>;
Global global(int* address) { Global t; t.SetGlobalBuffer(address); return t; }
Local local(int at) { return Local(TPosition::VECCALC, 4 * at, 64); }
void all() { PipeBarrier<PIPE_ALL>(); }
Local filled(int value) { all(); Duplicate(local(4096), value, 64); all(); return local(4096); }
void clean(Global t) { DataCacheCleanAndInvalid<int, CacheLine::SINGLE_CACHE_LINE, DcciDst::CACHELINE_OUT>(t); }
void cleanAll() { DataCacheCleanAndInvalid<int, CacheLine::ENTIRE_DATA_CACHE>(Global()); }
struct Queues {
    TPipe pipe; In in, other; Out out;
    Queues() { pipe.InitBuffer(in, 2, 32); pipe.InitBuffer(other, 1, 32); pipe.InitBuffer(out, 1, 32); }
};
#define KERNEL(name) void name##_body(bool, int, Global, Global); \
    void name(int* bad, int* y, int* w) { name##_body(*bad, GetBlockIdx(), global(y), global(w)); } \
    void name##_body(bool bad, int core, Global y, Global w)
"""


@dataclass(frozen=True)
class Case:
    kind: str
    body: str
    cores: int = 1
    soc: str = "ascend910b"


FAULTS = {
    "stale_after_own_copy": Case("stale-cache", """
        y.GetValue(0); DataCopy(y, filled(7), 8); all();
        if (!bad) clean(y);
        y.GetValue(1);  // !"""),
    "stale_only_if_changed": Case("stale-cache", """
        y.GetValue(0); DataCopy(y, filled(bad), 8); all();
        y.GetValue(1);  // !"""),
    "stale_until_evicted": Case("stale-cache", """
        y.GetValue(0); DataCopy(y, filled(7), 8); all();
        for (int i = 0; i < (bad ? 500 : 512); ++i) w.GetValue(16 * i);
        y.GetValue(1);  // !"""),
    "stale_other_line_cleaned": Case("stale-cache", """
        DataCachePreload(y.ReinterpretCast<uint64_t>(), int64_t{64}); DataCopy(y, filled(7), 32); all();
        clean(y[bad ? 0 : 16]);
        y.GetValue(17);  // !"""),
    "stale_line_written_back": Case("stale-cache", """
        y.GetValue(8); DataCopy(y, filled(7), 8); all();
        if (!bad) cleanAll();
        y.SetValue(8, 1);  // !"""),
    "stale_after_later_core": Case("stale-cache", """
        if (core == 0) y.GetValue(8); else DataCopy(y, filled(7), 8);
        SyncAll();
        if (!bad) clean(y);
        y.GetValue(0);  // !""", 2),
    "stale_after_earlier_core": Case("stale-cache", """
        if (core == 1) y.GetValue(8); else DataCopy(y, filled(7), 8);
        SyncAll();
        if (!bad) clean(y);
        y.GetValue(0);  // !""", 2),
    "stale_poll": Case("stale-cache", """
        if (core == 1) WriteGmByPassDCache(w.GetPhyAddr(0), 1);
        else while (!(bad ? w.GetValue(0) : ReadGmByPassDCache(w.GetPhyAddr(0)))) {}  // !""", 2),
    "stale_poll_found_set": Case("stale-cache", """
        if (core == 0) WriteGmByPassDCache(w.GetPhyAddr(0), 1);
        else while (!w.GetValue(0)) if (!bad) clean(w);  // !""", 2),
    "stale_after_atomic": Case("stale-cache", """
        y.GetValue(0); AtomicAdd(y.GetPhyAddr(0), 1);
        if (!bad) clean(y);
        y.GetValue(0);  // !""", soc="ascend950"),
    "dirty_copied_in": Case("dirty-cache", """
        y.SetValue(3, 1);
        if (!bad) clean(y);
        DataCopy(local(0), y, 8);  // !"""),
    "dirty_copied_over": Case("dirty-cache", """
        y.SetValue(0, 1);
        DataCopy(y[bad ? 8 : 16], filled(7), 8);  // !"""),
    "dirty_bypassed": Case("dirty-cache", """
        y.SetValue(0, 1);
        if (!bad) clean(y);
        WriteGmByPassDCache(y.GetPhyAddr(1), 2);  // !"""),
    "dirty_for_other_core": Case("dirty-cache", """
        y.SetValue(16 * core, 1);
        if (!bad) clean(y[16 * core]);
        SyncAll();
        cleanAll();
        y.GetValue(16 - 16 * core);  // !""", 2),
    "line_of_two_caches": Case("shared-line", """
        y.SetValue(core * (bad ? 15 : 16), 1);  // !
        cleanAll();""", 2),
    "line_by_reference": Case("shared-line", """
        y(core * (bad ? 15 : 16)) = 1;  // !""", 2),
    "line_or_bypass": Case("shared-line", """
        bad ? y.SetValue(core, 1) : WriteGmByPassDCache(y.GetPhyAddr(core), 1);  // !""", 2),
    "line_then_copy": Case("shared-line", """
        if (core == 0) y.SetValue(0, 1);
        else DataCopy(y[bad ? 8 : 16], filled(7), 8);  // !""", 2),
    "copy_then_line": Case("shared-line", """
        if (core == 0) DataCopy(y[bad ? 8 : 16], filled(7), 8);
        else y.SetValue(0, 1);  // !""", 2),
    "reader_last": Case("core-race", """
        if (core == 0) DataCopy(w, filled(7), 8);
        if (!bad) SyncAll();
        if (core == 1) { DataCopy(local(0), w, 8); all(); DataCopy(y, local(0), 8); }  // !""", 2),
    "reader_first": Case("core-race", """
        if (core == 0) { DataCopy(local(0), w, 8); all(); DataCopy(y, local(0), 8); }  // !
        if (!bad) SyncAll();
        if (core == 1) DataCopy(w, filled(7), 8);""", 2),
    "padding_of_neighbour": Case("core-race", """
        DataCopy(w[8 * core], filled(7), 8); all();
        DataCopy(local(0), w[8 * core], 16); all();  // !
        DataCopy(y[16 * core], local(0), bad ? 16 : 8);""", 2),
    "flag_on_wrong_pipe": Case("core-race", """
        DataCopy(w[8 * core], filled(7), 8);
        bad ? CrossCoreSetFlag<0, PIPE_V>(0) : CrossCoreSetFlag<0, PIPE_MTE3>(0);
        CrossCoreWaitFlag(0);
        DataCopy(local(0), w[8 - 8 * core], 8);  // !""", 2),
    "write_after_flag": Case("core-race", """
        if (bad) CrossCoreSetFlag<0, PIPE_MTE3>(0);
        DataCopy(w[8 * core], filled(7), 8);
        if (!bad) CrossCoreSetFlag<0, PIPE_MTE3>(0);
        CrossCoreWaitFlag(0);
        DataCopy(local(0), w[8 - 8 * core], 8);  // !""", 2),
    "pipe_not_held": Case("core-race", """
        DataCopy(w[8 * core], filled(7), 8);
        CrossCoreSetFlag<0, PIPE_MTE3>(0);
        bad ? CrossCoreWaitFlag<0, PIPE_V>(0) : CrossCoreWaitFlag<0, PIPE_MTE2>(0);
        DataCopy(local(0), w[8 - 8 * core], 8);  // !""", 2, "ascend950"),
    "copies_in_a_loop": Case("missing-sync", """
        const Local sevens = filled(7);
        for (int i = 0; i < 2; ++i) {
            DataCopy(y[5 * i], sevens, 8);  // !
            if (!bad) PipeBarrier<PIPE_MTE3>();
        }"""),
    "atomic_after_copy": Case("missing-sync", """
        DataCopy(y, filled(7), 8);
        if (!bad) SetFlag<HardEvent::MTE3_S>(0), WaitFlag<HardEvent::MTE3_S>(0);
        AtomicAdd(y.GetPhyAddr(0), 1);  // !""", soc="ascend950"),
    "freed_elsewhere": Case("queue-misuse", """
        Queues q; Local t = q.in.AllocTensor<int>();
        bad ? q.out.FreeTensor(t) : q.in.FreeTensor(t);  // !"""),
    "enqueued_twice": Case("queue-misuse", """
        Queues q; Local t = q.in.AllocTensor<int>(); q.in.EnQue(t);
        if (bad) q.in.EnQue(t);  // !
        q.in.FreeTensor(q.in.DeQue<int>());"""),
    "other_positions": Case("queue-misuse", """
        Queues q; Local t = q.in.AllocTensor<int>(); q.in.EnQue<TPosition::VECOUT, TPosition::GM>(t);
        t = bad ? q.in.DeQue<int>() : q.in.DeQue<TPosition::VECOUT, TPosition::GM, int>();  // !
        q.in.FreeTensor(t);"""),
    "nine_buffers": Case("events-exhausted", """
        TPipe pipe; In queues[9];
        for (In& queue : queues) {
            pipe.InitBuffer(queue, 1, 32);
            queue.FreeTensor(queue.AllocTensor<int>());  // !
            if (!bad) queue.FreeAllEvent();
        }"""),
    "mutexes_of_queues": Case("events-exhausted", """
        TPipe pipe; In queue;
        pipe.InitBuffer(queue, 32 + bad, 32);  // !""", soc="ascend950"),
    "second_pipe": Case("queue-misuse", """
        Queues q;
        if (!bad) q.pipe.Destroy();
        TPipe second;  // !"""),
    "first_pipe_used_later": Case("queue-misuse", """
        TPipe first; TBuf<> buffer, other;
        if (!bad) first.Destroy();
        TPipe second;  // !
        (bad ? first : second).InitBuffer(buffer, 32); second.InitBuffer(other, 32);"""),
    "allocator_beside_pipe": Case("queue-misuse", """
        Queues q;
        if (!bad) q.pipe.Destroy();
        LocalMemAllocator<> memory;  // !"""),
    "pool_of_two": Case("ub-exhausted", """
        TPipe pipe; Pool pool; In queue; pipe.InitBufPool(pool, 1024);
        pool.InitBuffer(queue, 2 + bad, 32);  // !"""),
    "configured_queue": Case("bad-argument", """
        static constexpr TQueConfig config{false, false, false, 64, 1};
        TPipe pipe; TQue<TPosition::VECIN, 1, &config> queue;
        pipe.InitBuffer(queue, 1, bad ? 128 : 64);  // !"""),
    "flag_counter": Case("bad-argument", """
        for (int i = 0; i < 15 + bad; ++i) CrossCoreSetFlag<0, PIPE_V>(0);  // !
        for (int i = 0; i < 15; ++i) CrossCoreWaitFlag(0);"""),
    "flag_of_sync_all": Case("bad-argument", """
        CrossCoreSetFlag<0, PIPE_V>(bad ? 14 : 10);
        SyncAll();  // !
        CrossCoreWaitFlag(10);"""),
    "counters_not_zero": Case("bad-argument", """
        if (core == 0) DataCopy(w, filled(bad), 16);
        SyncAll(w, local(0));  // !""", 2),
    "counters_too_few": Case("ub-out-of-bounds", """
        TPipe pipe; TBuf<> buffer; pipe.InitBuffer(buffer, bad ? 32 : 64);
        SyncAll(w, buffer.Get<int>());  // !""", 2),
}  # fmt: skip

WARNINGS = {
    "never_freed": Case("left-behind", """
        Queues q;
        Local t = q.in.AllocTensor<int>();  // !
        if (!bad) q.in.FreeTensor(t);"""),
    "never_dequeued": Case("left-behind", """
        Queues q; Local t = q.in.AllocTensor<int>();
        q.in.EnQue(t);  // !
        if (!bad) q.in.FreeTensor(q.in.DeQue<int>());
        q.pipe.Reset();"""),
    "still_atomic": Case("left-behind", """
        SetAtomicAdd<int>();
        DataCopy(y, filled(7), 8);  // !
        if (!bad) SetAtomicNone();"""),
    "still_counting": Case("left-behind", """
        SetMaskCount(); SetVectorMask<int, MaskMode::COUNTER>(8);
        Duplicate<int, false>(local(0), 1, MASK_PLACEHOLDER, 1, 1, 8);  // !
        if (!bad) SetMaskNorm();"""),
    "still_looping": Case("left-behind", """
        SetLoopModePara({2, 1, 32, 32, 0, 0}, DataCopyMVType::OUT_TO_UB);
        DataCopy(local(0), y, 8);  // !
        if (!bad) ResetLoopModePara(DataCopyMVType::OUT_TO_UB);""", soc="ascend950"),
    "still_saturating": Case("left-behind", """
        SetCtrlSpr<60, 60>(0);
        Duplicate(local(0), 1, 8);  // !
        if (!bad) TPipe resets;""", soc="ascend950"),
    "flag_never_awaited": Case("left-behind", """
        CrossCoreSetFlag<0, PIPE_V>(0);  // !
        if (!bad) CrossCoreWaitFlag(0);"""),
    "overwritten": Case("dead-write", """
        Duplicate(local(0), 0, 8);
        Adds(local(0), filled(7), 1, 8);  // !
        Adds(local(0), local(bad ? 4096 : 0), 1, 8);"""),
    "used_in_queue": Case("discouraged", """
        Queues q; Local t = q.in.AllocTensor<int>(); q.in.EnQue(t);
        if (bad) Duplicate(t, 1, 8);  // !
        q.in.FreeTensor(q.in.DeQue<int>());"""),
    "freed_in_queue": Case("discouraged", """
        Queues q; Local t = q.in.AllocTensor<int>(); q.in.EnQue(t);
        q.in.FreeTensor(bad ? t : q.in.DeQue<int>());  // !"""),
    "freed_by_its_like": Case("discouraged", """
        Queues q; Local t = q.in.AllocTensor<int>();
        (bad ? q.other : q.in).FreeTensor(t);  // !"""),
    "idle_outer_pipe": Case("discouraged", """
        TPipe outer; TBuf<> buffer;
        if (!bad) outer.Destroy();
        TPipe inner;  // !
        inner.InitBuffer(buffer, 32);"""),
    "pipes_used_in_turn": Case("discouraged", """
        TPipe first; TBuf<> buffer, other;
        if (!bad) first.Destroy();
        TPipe second;  // !
        if (bad) { first.InitBuffer(buffer, 32); first.Destroy(); }
        second.InitBuffer(other, 32);"""),
    "id_of_a_queue": Case("discouraged", """
        Queues q; q.in.FreeTensor(q.in.AllocTensor<int>());
        const int id = bad ? 0 : q.pipe.FetchEventID(HardEvent::V_MTE2);
        SetFlag<HardEvent::V_MTE2>(id); WaitFlag<HardEvent::V_MTE2>(id);  // !"""),
    "past_its_buffer": Case("discouraged", """
        TPipe pipe; TBuf<> buffer; pipe.InitBuffer(buffer, 64);
        buffer.GetWithOffset<int>(8 + bad, 32);  // !"""),
}  # fmt: skip
CASES = FAULTS | WARNINGS


def source(soc):
    kernels = (f"KERNEL({name}) {{{case.body}\n}}\n" for name, case in CASES.items() if case.soc == soc)
    return PRELUDE + "".join(kernels)


@pytest.fixture(scope="module")
def launch(build_kernel):
    libraries = {
        soc: build_kernel(source(soc), [name for name, case in CASES.items() if case.soc == soc], soc)
        for soc in ("ascend910b", "ascend950")
    }

    def launch(name, bad, **options):
        arguments = [Argument("bad", "in", 4, np.int32([bad]))]
        arguments += [Argument(tensor, "inout", 32768, np.zeros(8192, np.int32)) for tensor in "yw"]
        return libraries[CASES[name].soc].launch_with(name, arguments, cores=CASES[name].cores, **options)

    return launch


@pytest.mark.parametrize("name", CASES)
def test_the_mended_kernel_has_no_finding(launch, name):
    launched = launch(name, bad=False)
    assert (launched.findings, launched.warnings) == ((), ())


@pytest.mark.parametrize("name", CASES)
def test_a_breach_is_found_at_its_line(launch, name):
    text = source(CASES[name].soc)
    line = text.count("\n", 0, text.index("// !", text.index(f"KERNEL({name})"))) + 1
    launched = launch(name, bad=True)
    found = launched.findings if name in FAULTS else launched.warnings
    assert [(finding.kind, finding.line) for finding in found] == [(CASES[name].kind, line)]
    assert name in FAULTS or launched.findings == ()


def test_a_kernel_that_discards_its_cache_must_clean_it_first(launch):
    assert launch("line_of_two_caches", bad=False, cleans_at_end=False).findings == ()
    (lost,) = launch("dirty_copied_over", bad=False, cleans_at_end=False).findings
    assert (lost.kind, "--cce-no-dcache-flush" in lost.message) == ("dirty-cache", True)


TYPED = """#include "kernel_operator.h"
void by_default() { AscendC::SyncAll(); }
void by_key() { AscendC::SyncAll(); }
void with_cubes() { AscendC::SyncAll<false>(); }
inline void never_called() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY) }
KERNEL_TASK_TYPE(1, KERNEL_TYPE_MIX_AIV_1_0);
"""


@pytest.mark.parametrize(("soc", "lines"), [("ascend910b", [2, 4]), ("ascend950", [4])])
def test_the_kernels_type_decides_whether_cores_can_meet(build_kernel, soc, lines):
    library = build_kernel(TYPED, ["by_default", "by_key", "with_cubes"], soc)
    found = [finding for entry in library.entries for finding in library.launch(entry, cores=2).findings]
    assert [(finding.kind, finding.line) for finding in found] == [("bad-argument", line) for line in lines]


def test_forms_that_the_toolkit_refuses_do_not_compile(build_kernel):
    refused = {
        "TQue<TPosition::VECIN, 0>().AllocTensor<int>()": "TQue::AllocTensor: on a queue of depth 0",
        "Local t; In().DeQue(t)": "TQue::DeQue: only a queue of depth 0",
        "PipeBarrier<PIPE_S>()": "PipeBarrier: the scalar pipe",
        "TQueSync<PIPE_V, PIPE_V>().SetFlag(0)": "TQueSync::SetFlag: a flag goes from one pipe to another",
        "TBufPool<TPosition::VECCALC, 17> pool": "TBufPool: a pool has at most 16",
        "ScalarCast<float, int, RoundMode::CAST_TRUNC>(1)": "ScalarCast: half takes CAST_ODD",
        "ReadGmByPassDCache((float*)0)": "ReadGmByPassDCache: it takes only integers",
    }
    with pytest.raises(CompileError) as raised:
        build_kernel(PRELUDE + "".join(f"void k{i}() {{ {body}; }}\n" for i, body in enumerate(refused)), [])
    assert [words for words in refused.values() if words not in str(raised.value)] == []
