"""The simulator as a library: several launches in one process, and a new observer."""

import subprocess
from pathlib import Path

import pytest

from ascbuild.resources import CPU_TOOLCHAIN

COMMON = """#include "kernel_operator.h"
using namespace AscendC;
// Core 0 stays here until `company` launches have come, so those are all inside their kernels at once.
void gather(int32_t* arrivals, int32_t company) {
    if (GetBlockIdx() != 0) return;
    __atomic_add_fetch(arrivals, 1, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(arrivals, __ATOMIC_SEQ_CST) < company) {}
}
void put(int32_t* results, int64_t index, int32_t value) { WriteGmByPassDCache(results + index, value); }
"""
# The crash leaves three cores waiting in SyncAll, and a mark on each core, for a later launch to trip over.
VECTORS = """
template <bool crashes>
void vectors(int32_t* results, int32_t* arrivals, int32_t* company) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 256);
    LocalTensor<int32_t> local = buffer.Get<int32_t>();
    Duplicate(local, int32_t(GetBlockIdx()), 64);
    PipeBarrier<PIPE_V>();
    ascbuild::coreState<int>() += 10;
    gather(arrivals, *company);
    if (crashes && GetBlockIdx() == 3) results[1 << 20] = 0;
    SyncAll();
    Adds(local, local, ascbuild::coreState<int>(), 64);
    put(results, GetBlockIdx(), local.GetValue(63));
}
"""
THREADS = """
__simt_vf__ void sum(int32_t* results, int32_t* arrivals, int32_t company) {
    if (threadIdx.x == 5) gather(arrivals, company);
    asc_syncthreads();
    const int32_t total = asc_reduce_add(int32_t(threadIdx.x + blockIdx.x));
    if (threadIdx.x == 7) put(results, blockIdx.x, total);
}
void threads(int32_t* results, int32_t* arrivals, int32_t* company) {
    asc_vf_call<sum>(dim3(32), results, arrivals, *company);
    SetFlag<HardEvent::V_S>(0);
}
"""
REPORTS = [
    "0 0 0 0 peak_ub=256 bytes_read=0 bytes_written=0 global-out-of-bounds stopped",
    "10 11 12 13 peak_ub=256 bytes_read=0 bytes_written=16 finished",
    *["496 528 560 592 peak_ub=0 bytes_read=0 bytes_written=16 unpaired-flag finished"] * 2,
]


@pytest.fixture(scope="module")
def vectors(build_kernel):
    return build_kernel(COMMON + VECTORS, ["vectors<false>", "vectors<true>"])


@pytest.fixture(scope="module")
def play(build_kernel, vectors, tmp_path_factory):
    program, source = (
        tmp_path_factory.mktemp("simulator") / "program",
        Path(__file__).with_name("simulator_program.cpp"),
    )
    build_kernel.compile(f"-I{CPU_TOOLCHAIN}", "-g0", source, "-o", program, "-pthread", "-ldl")
    libraries = vectors.path, build_kernel(COMMON + THREADS, ["threads"]).path
    return lambda scene: subprocess.check_output([program, scene, *libraries], text=True, timeout=120).splitlines()


@pytest.mark.parametrize("scene", ["in-turn", "together"])
def test_launches_in_one_process_keep_their_results_figures_and_findings_apart(play, scene):
    assert play(scene) == REPORTS


def test_a_new_observer_is_its_own_file_and_one_line(play):
    counts = [4, 4, 0, 0]
    for report, usual, count in zip(play("counted"), REPORTS, counts, strict=True):
        assert report.replace(f" vector_barriers={count} ", " ") == usual != report
