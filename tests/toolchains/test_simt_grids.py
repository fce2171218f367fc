"""Pure SIMT grids: their limits, cooperative groups, address spaces, and threads that wait for each other."""

import numpy as np
import pytest

from ascbuild.backends.cpu.launch import Launcher
from ascbuild.backends.cpu.protocol import Argument, Request

PRELUDE = """#include "simt_api/cooperative_groups.h"
#include <ascbuild/program/grid.h>
using namespace cooperative_groups;
using namespace ascbuild::program;
using Site = ascbuild::Site;
using Memory = block_tile_memory<128>;
int* ub() { return (int*)ascbuild::core().ub; }
thread_block roomy(Site site = Site::here()) { return this_thread_block(*(Memory*)(ub() + 1024), site); }
int sumOf(thread_block_tile<4> tile, int v) { v += tile.shfl_xor(v, 1); return v + tile.shfl_xor(v, 2); }
void lock(int* at) { while (asc_atomic_cas(at, 0, 1) != 0) {} }
void sized(int* y) { runBlock({dim3(y[0], y[1]), dim3(y[2], y[3]), 0, Site::here()}, {y[4], y[5]}, [] {}); }
void stuck(int* s) { while (!asc_atomic_or(s, 0)) {} }
void beside(int*) { *ub() = 0; asc_vf_call<stuck>(dim3(2), ub()); *ub() = 1; }
void (*body)(int* y, volatile int* s, int t, int b);
void grid(int* y, dim3 blocks, dim3 threads) {
    runBlock({blocks, threads, 0, Site::here()}, {}, [=] { body(y, ub(), threadIdx.x, blockIdx.x); });
}
"""
T = np.arange(128)
LANE = T % 32
# What one block of 128 threads runs, each with its index t, on UB s; and what global memory y then holds.
BLOCKS = [
    ("auto g = this_thread_block(); s[t] = t; g.sync(); y[g.thread_rank()] = s[g.size() - 1 - t]", T[::-1]),
    ("auto g = tiled_partition<8>(this_thread_block()); y[t] = g.shfl(t, 11) + g.meta_group_size()", T // 8 * 8 + 19),
    ("y[t] = tiled_partition<4>(tiled_partition<16>(this_thread_block())).meta_group_rank()", T % 16 // 4),
    (
        "auto g = tiled_partition<4>(this_thread_block()); "
        "y[t] = g.ballot(t % 8 < 3) + 8 * g.any(t == 5) + 16 * g.all(t)",
        np.where(T % 8 < 4, 7, 0) + 8 * (T // 4 == 1) + 16 * (T >= 4),
    ),
    (
        "auto g = tiled_partition<4>(this_thread_block()); y[t] = g.shfl_up(t, 1) - g.shfl_down(t, 3)",
        np.where(T % 4, -1, -3),
    ),
    # The function comes first in the source, but the lanes that reach it wait for the rest of their tile.
    ("if (t % 2) t += asc_any(0); y[t] = sumOf(tiled_partition<4>(this_thread_block()), t)", T // 4 * 16 + 6),
    (
        "if (t % 4) return; auto g = coalesced_threads(); y[t] = g.shfl_down(t, 2) + g.size()",
        np.where(T % 4, 0, np.where(LANE < 24, T + 16, T + 8)),
    ),
    (
        "if (t % 2) { auto g = tiled_partition(coalesced_threads(), 4); y[t] = g.shfl(t, 1) + g.meta_group_rank(); }",
        np.where(T % 2, T // 8 * 8 + 3 + LANE // 8, 0),
    ),
    (
        "auto g = binary_partition(tiled_partition<8>(this_thread_block()), t % 8 > 4); "
        "y[t] = g.ballot(1) + 32 * g.meta_group_rank()",
        np.where(T % 8 > 4, 39, 31),
    ),
    (
        "thread_group g = tiled_partition(this_thread_block(), 16); s[t] = g.thread_rank(); g.sync(); y[t] = s[t ^ 9]",
        T % 16 ^ 9,
    ),
    ("auto g = tiled_partition<64>(roomy()); s[t] = t; g.sync(); y[t] = s[t ^ 32]", T ^ 32),
    (
        "auto g = tiled_partition<64>(roomy()); y[t] = g.shfl(t, 40) + 1000 * g.any(t == 3) + g.all(t)",
        np.where(T < 64, 1040, 105),
    ),
    (
        "int v = t; y[t] = __isLocal(&v) + 2 * __isUbuf(ub()) + 4 * __isGlobal(y) + "
        "8 * (__isGlobal(&v) | __isGlobal(ub()) | __isGlobal(0) | __isLocal(y) | __isUbuf(y))",
        7 + 0 * T,
    ),
    (
        "int v = t; y[t] = *(int*)__cvta_local_to_generic(__cvta_generic_to_local(&v)) + "
        "__cvta_generic_to_ubuf((int*)__cvta_ubuf_to_generic(8) + 1)",
        T + 12,
    ),
    # The first warp waits for the last.
    (
        "if (t == 0) s[0] = 0; asc_syncthreads(); if (t == 64) { s[1] = 7; "
        "asc_threadfence_block(); s[0] = 1; } if (t < 2) { while (!s[0]) {} y[t] = s[1]; }",
        7 * (T < 2),
    ),
    # A loop that changes nothing for long is not yet stuck.
    (
        "if (t == 0) { s[0] = 9; for (int i = 0; i < 99999; ++i) asc_atomic_max(ub(), 8); y[0] = s[0]; }",
        9 * (T == 0),
    ),
    # Lanes take a lock from each other, the way that a warp in step can.
    (
        "asc_any(0); for (bool done = false; !done;) if (!asc_atomic_cas(y, 0, 1)) { ++y[1]; "
        "asc_threadfence(); asc_atomic_exch(y, 0); done = true; }",
        128 * (T == 1),
    ),
]
GUARDED = "if (t % 32 == 0) lock(y); asc_any(0); y[32 + t % 32] += 1; {} if (t % 32 == 0) y[0] = 0"
MEETING = (
    "if (t == 0) { y[8 + b] = b + 1; asc_threadfence(); asc_atomic_add(y, 1); } "
    "while (t < 32 && asc_any(asc_ldcg(y) < 3)) {} "
    "asc_syncthreads(); if (t == 63) y[16 + b] = y[8 + (blockIdx.x + 1) % 3]"
)
PLACES = (
    "if (threadIdx.y == 1 && t == 0) y[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + b] = "
    "blockIdx.z * 100 + blockIdx.y * 10 + b"
)
FAULTS = [
    ("tiled_partition<64>(this_thread_block())", "bad-argument", "needs memory"),
    ("Memory own; this_thread_block(own)", "bad-argument", "declare it __ubuf__"),
    ("this_thread_block(*(block_tile_memory<64>*)ub())", "bad-argument", "is for 64"),
    ("tiled_partition(this_thread_block(), 12)", "bad-argument", "not 12"),
    ("tiled_partition<4>(this_thread_block()).shfl_xor(t, 4)", "bad-argument", "not 4"),
    ("tiled_partition<64>(roomy()).shfl(t, t)", "bad-argument", "all read the same"),
    ("auto g = tiled_partition<64>(roomy()); if (t != 70) g.sync()", "deadlock", "only 63 of 64"),
    (
        "auto g = tiled_partition<64>(roomy()); s[t] = t; g.sync(); y[t] = t < 64 ? 0 : s[t - 64]",
        "thread-race",
        "of UB",
    ),
    ("if (t == 0) { s[0] = 0; while (!s[0]) {} }", "deadlock", "is left to change"),
]
ONE_BLOCK = "1, 128"
BODIES = {body: ONE_BLOCK for body, *_ in [*BLOCKS, *FAULTS]}
BODIES |= {GUARDED.format("asc_threadfence();"): "3, 64", GUARDED.format(""): "3, 64", MEETING: "3, 64"}
BODIES |= {PLACES: "dim3(4, 5, 6), dim3(2, 2)"}


@pytest.fixture(scope="module")
def library(build_kernel):
    source = PRELUDE
    for i, (body, sizes) in enumerate(BODIES.items()):
        source += f"void threads{i}(int* y, volatile int* s, int t, int b) {{ {body}; }} "
        source += f"void kernel{i}(int* y) {{ body = threads{i}; grid(y, {sizes}); }}\n"
    entries = [*(f"kernel{i}" for i in range(len(BODIES))), "sized", "beside"]
    return build_kernel(source, entries, flags=["-DASCBUILD_PURE_SIMT"], watched=True)


def launch(library, body, blocks=1):
    y = np.zeros(128, np.int32)
    arguments, key = [Argument("y", "inout", y.nbytes, y)], list(BODIES).index(body)
    request = Request(library.path, library.soc, key, blocks, arguments, 60, watched=library.watched)
    return Launcher(library.launcher).launch(request)


def result(library, body, blocks=1):
    launched = launch(library, body, blocks)
    assert (launched.findings, launched.warnings) == ((), ())
    return launched.buffers[0].view(np.int32).tolist()


def test_each_of_more_blocks_than_cores_knows_its_place(library):
    assert result(library, PLACES, 120)[:120] == [z * 100 + y * 10 + x for z, y, x in np.ndindex(6, 5, 4)]


@pytest.mark.parametrize(
    ("blocks", "threads", "limits", "words"),
    [
        ((255, 257), (32, 32), (-1, -1), None),
        ((256, 256), (1, 1), (-1, -1), "not 256 x 256 x 1"),
        ((0, 1), (1, 1), (-1, -1), "1 to 65535 blocks"),
        ((1, 1), (32, 33), (-1, -1), "launch bound of 1024"),
        ((1, 1), (32, 64), (2048, -1), None),
        ((1, 1), (32, 65), (2048, -1), "1 to 2048 threads"),
        ((1, 1), (101, 1), (100, -1), "launch bound of 100"),
        ((1, 1), (512, 1), (-1, 33), None),
        ((1, 1), (513, 1), (-1, 33), "the 512 that fit"),
        ((1, 1), (1, 1), (64, 64), "keep one"),
    ],
)
def test_a_grid_keeps_to_its_limits(library, blocks, threads, limits, words):
    sizes = np.int32([*blocks, *threads, *limits])
    findings = library.launch("sized", sizes).findings
    assert [(found.kind, words in found.message) for found in findings] == [("bad-argument", True)] * bool(words)


@pytest.mark.parametrize(("body", "expected"), BLOCKS, ids=[body[:70] for body, _ in BLOCKS])
def test_a_block_cooperates(library, body, expected):
    assert result(library, body) == expected.tolist()


def test_a_lock_orders_blocks_only_with_a_fence(library):
    assert result(library, GUARDED.format("asc_threadfence();"), 3)[32:64] == [6] * 32
    assert "core-race" in {found.kind for found in launch(library, GUARDED.format(""), 3).findings}


def test_threads_that_wait_for_their_cores_scalar_code_are_refused(library):
    finding = library.finding("beside", np.zeros(1, np.int32))
    assert (finding.kind, "beside the code after their asc_vf_call" in finding.message) == ("unsupported", True)


def test_blocks_can_wait_for_later_ones(library):
    assert result(library, MEETING, 3)[16:19] == [2, 3, 1]


@pytest.mark.parametrize(("body", "kind", "words"), FAULTS, ids=[words for *_, words in FAULTS])
def test_misuse_is_reported_at_its_line(library, body, kind, words):
    (finding,) = launch(library, body).findings
    assert (finding.kind, finding.line) == (kind, PRELUDE.count("\n") + 1 + list(BODIES).index(body))
    assert words in finding.message
