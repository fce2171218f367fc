"""Races between the threads of a core, their launch bounds, and the UB that their data cache needs."""

from dataclasses import replace

import numpy as np
import pytest

from ascbuild.backends.cpu.launch import Launcher
from ascbuild.backends.cpu.protocol import Argument, Request

PRELUDE = """#include "kernel_operator.h"
using namespace AscendC;
int* ub() { return (int*)ascbuild::core().ub; }
template <class T> constexpr int kBound = 25 * sizeof(T);
template <class T> __simt_vf__ LAUNCH_BOUND(kBound<T>) inline void bounded(int* y) { y[0] = 1; }
__simt_vf__ inline void unbounded(int* y) { y[0] = 1; }
__simt_vf__ __launch_bounds__(2048) inline void widest(int* y) { y[0] = 1; }
void fill(int bytes) { Duplicate(LocalTensor<int>(TPosition::VECCALC, bytes - 32, 8), 1, 8); }
"""
HANDOVER = "if (t == 0) {{ s[0] = 5; {} asc_atomic_exch(y + 1, 1); }} if (t == 64 && {}) y[0] = s[0]"
SWAPPING = "int old = y[0]; while (int seen = asc_atomic_cas(y, old, old + t) - old) old += seen"
# What 72 threads run, each with its index t, on UB s and global memory y. Then the finding's words, or the warning's.
RACES = [
    ("s[t] = t; y[t] = t < 32 ? 0 : s[t - 32]", "thread 32 reads byte 0 of UB, which thread 0 writes", None),
    ("s[t] = t; asc_syncthreads(); y[t] = t < 32 ? 0 : s[t - 32]", None, None),
    ("s[t] = t; asc_threadfence_block(); y[t] = t < 32 ? 0 : s[t - 32]", "put asc_syncthreads", None),
    ("y[t] = t; asc_syncthreads(); y[t] = y[t + 32] + 1", "thread 32 writes byte 128 of 'y', which thread 0", None),
    ("y[t] = t; asc_syncthreads(); int v = y[t + 32]; asc_syncthreads(); y[t] = v + 1", None, None),
    ("s[t] = t; volatile int dropped = t < 32 ? 0 : s[t - 32]; y[t] = t", None, None),
    ("y[0] += t", "an update gets lost", None),
    ("asc_atomic_add(y, t)", None, None),
    (SWAPPING, None, None),
    ("if (t == 0) y[0] = 9; asc_atomic_add(y, 1)", "put asc_syncthreads", None),
    ("if (t == 0) y[0] = 9; asc_syncthreads(); asc_atomic_add(y, 1)", None, None),
    ("y[t / 2] = t + 1", "either value may stay", None),
    ("*(volatile int*)y = 3; y[t + 1] = *(volatile int*)y", None, None),
    ("((char*)y)[t] = t + 1", None, None),
    (HANDOVER.format("", "asc_atomic_add(y + 1, 0)"), "thread 64 reads byte 0 of UB", None),
    (HANDOVER.format("asc_threadfence();", "asc_atomic_add(y + 1, 0)"), None, None),
    (HANDOVER.format("asc_threadfence();", "y[1]"), None, None),
    ("s[t] = t; y[t] = s[t & ~1]", None, "the threads of a warp may not depend on each other"),
    ("s[t] = t; asc_ballot(1); y[t] = s[t ^ 1]", None, None),
    ("s[t] = t; asc_ballot(1); y[t] = t < 32 ? 0 : s[t - 32]", "put asc_syncthreads", None),
]
BOUNDS = [("bounded<int>", 100), ("bounded<short>", 50), ("unbounded", 1024)]
KB = 1024
THREADS = "asc_vf_call<unbounded>(dim3(1), y)"
# A kernel, what its tiling claims, and the finding's words.
CLAIMS = [
    (THREADS, 216 * KB + 32, "at most 221184"),
    (THREADS, 216 * KB, None),
    ("fill(248 * 1024)", 248 * KB, None),
    (f"fill(1056); {THREADS}", KB, "tiling claims only 1024"),
    (f"{THREADS}; fill(1056)", KB, "tiling claims only 1024"),
    (f"fill(1024); {THREADS}", KB, None),
    (f"fill(217 * 1024); {THREADS}", 0, "beyond 221184 lies the data cache"),
    (f"fill(216 * 1024); {THREADS}", 0, None),
]
KERNELS = {f"race{i}": f"asc_vf_call<threads{i}>(dim3(72), y, ub())" for i in range(len(RACES))} | {
    f"claim{i}": body for i, (body, _, _) in enumerate(CLAIMS)
}
KERNELS |= {name: f"asc_vf_call<{name}>(dim3(y[1]), y)" for name, _ in [*BOUNDS, ("widest", 0)]}


@pytest.fixture(scope="module")
def library(build_kernel):
    source = PRELUDE
    for i, body in enumerate(KERNELS.values()):
        source += (
            f"void threads{i}(int* y, int* s) {{ int t = threadIdx.x; {RACES[i][0]}; }} " if i < len(RACES) else ""
        )
        source += f"void kernel{i}(int* y) {{ {body}; }}\n"
    return build_kernel(source, [f"kernel{i}" for i in range(len(KERNELS))], watched=True)


def launch(library, name, *, second=0, claimed=0, takes_indices=False):
    y = np.zeros(128, np.int32)
    y[1] = second
    arguments, key = [Argument("y", "inout", y.nbytes, y)], list(KERNELS).index(name)
    request = Request(
        library.path, library.soc, key, 1, arguments, 60, watched=library.watched, claimed_ub_bytes=claimed
    )
    return Launcher(library.launcher).launch(replace(request, takes_indices=takes_indices))


def assert_found(findings, kind, name, words):
    line = PRELUDE.count("\n") + 1 + list(KERNELS).index(name)
    assert [(found.kind, found.line) for found in findings] == [(kind, line)] * bool(words)
    assert all(words in found.message for found in findings), findings


@pytest.mark.parametrize("index", range(len(RACES)), ids=[race[0][:80] for race in RACES])
def test_a_race_is_found_where_a_result_suffers(library, index):
    launched = launch(library, f"race{index}")
    assert_found(launched.findings, "thread-race", f"race{index}", RACES[index][1])
    assert_found(launched.warnings, "thread-race", f"race{index}", RACES[index][2])


def test_indices_that_may_repeat_excuse_a_collision_but_no_lost_update(library):
    collision, lost = (f"race{[race[0] for race in RACES].index(body)}" for body in ("y[t / 2] = t + 1", "y[0] += t"))
    launched = launch(library, collision, takes_indices=True)
    assert launched.findings == ()
    assert_found(launched.warnings, "thread-race", collision, "either value may stay")
    assert_found(launch(library, lost, takes_indices=True).findings, "thread-race", lost, "gets lost")


@pytest.mark.parametrize(("function", "bound"), BOUNDS)
def test_no_more_threads_start_than_the_launch_bound(build_kernel, library, function, bound):
    if build_kernel.compiler.family != "gcc":
        pytest.skip("clang keeps no trace of a launch bound")
    assert launch(library, function, second=bound).findings == ()
    findings = launch(library, function, second=bound + 1).findings
    assert_found(findings, "bad-argument", function, f"launch bound of {bound};")


def test_a_launch_bound_allows_more_than_the_default(library):
    assert launch(library, "widest", second=2048).findings == ()


@pytest.mark.parametrize("index", range(len(CLAIMS)))
def test_threads_need_room_for_their_cache(library, index):
    body, claimed, words = CLAIMS[index]
    findings = launch(library, f"claim{index}", claimed=claimed).findings
    line = PRELUDE.count("\n") + ("fill" not in body) * (1 + len(RACES) + index)
    assert [(found.kind, found.line) for found in findings] == [("simt-cache", line)] * bool(words)
    assert all(words in found.message for found in findings)
