"""Whole pure SIMT programs: launch bounds, shared arrays, and what the checker finds of their threads."""

import pytest

# A kernel, the settings of its launch, and the kind and words of the finding at the kernel's line.
CASES = [
    ("{ __ubuf__ int s[64]; s[T] = T; asc_syncthreads(); y[T] = s[63 - T]; }", "1, 64, 0", None, None),
    ("{ __ubuf__ int s[64]; s[T] = T; y[T] = s[63 - T]; }", "1, 64, 0", "thread-race", "asc_syncthreads"),
    ("{ __ubuf__ int s[64]; y[T] = s[T]; }", "1, 64, 0", "uninitialized-read", "UB"),
    (
        "{ __ubuf__ int s[60]; __ubuf__ int next[64]; next[T] = 0; s[T * 7 % 64] = 1; }",
        "1, 64, 0",
        "ub-out-of-bounds",
        "240-byte",
    ),
    ("{ extern __ubuf__ int s[]; __ubuf__ int last; s[54 * 1024 - 2 - T] = last = 1; }", "1, 1, 221180", None, None),
    ("{ extern __ubuf__ int s[]; s[2 * T] = 1; }", "1, 64, 256", "ub-out-of-bounds", "256-byte"),
    ("{ __ubuf__ int s[64]; s[T] = 1; }", "1, 64, 221184", "ub-exhausted", "256 bytes"),
    ("{ y[blockIdx.y * 64 + T] = 1; }", "dim3(1, 2), 64, 0", "global-out-of-bounds", "byte 256"),
    ("{ y[T] = blockIdx.x; }", "2, 64, 0", "core-race", "also writes"),
    ("{ while (*(volatile int*)y == 0) {} }", "2, 2, 0", "deadlock", "is left to change"),
    (
        "{ __ubuf__ int s[32]; volatile int* v = s; v[T] = T; "
        "for (int i = 1; i < 32; i *= 2) v[T] += v[T ^ i]; assert(v[T] == 496); }",
        "1, 32, 0",
        None,
        None,
    ),
    ("{ if (T == 32) y[0] = 1; while (!*(volatile int*)y) {} }", "1, 64, 0", None, None),
]
# Each with the threads that are one too many for it.
BOUNDS = [
    ("template <class Y> __global__ __launch_bounds__(25 * sizeof(Y)) void deduced(Y*) {}", "deduced", 101),
    ("__global__ void __maxnreg__(128) roomy(int*) {}", "roomy", 257),
    ("__global__ void plain(int*) {}", "plain", 1025),
]
KERNELS = [f"__global__ void kernel{i}(int* y) {body}" for i, (body, *_) in enumerate(CASES)]
LAUNCHES = [f"kernel{i}<<<{settings}, stream>>>(y);" for i, (_, settings, *_) in enumerate(CASES)]
LAUNCHES += [f"{name}<<<1, atoi(argv[2]), 0, stream>>>(y);" for _, name, _ in BOUNDS]
SOURCE = """#include <cstdio>
#include <cstdlib>
#include "acl/acl.h"
#include "simt_api/asc_simt.h"
#define T threadIdx.x
KERNELS
int main(int, char** argv) {
    aclrtStream stream;
    int *y, result[64];
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    aclrtMalloc((void**)&y, sizeof result, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(y, sizeof result, 0, sizeof result);
    switch (atoi(argv[1])) {
LAUNCHES
    }
    aclrtSynchronizeStream(stream);
    aclrtMemcpy(result, sizeof result, y, sizeof result, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("%d\\n", result[0]);
    aclrtFree(y);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();
}
"""


@pytest.fixture(scope="module")
def program(build_program):
    source = SOURCE.replace("KERNELS", "\n".join([*KERNELS, *(kernel for kernel, *_ in BOUNDS)]))
    source = source.replace("LAUNCHES", "\n".join(f"case {i}: {launch} break;" for i, launch in enumerate(LAUNCHES)))
    return build_program(source, soc="ascend950", options=["--enable-simt"])


@pytest.mark.parametrize("index", range(len(CASES)), ids=[body[2:60] for body, *_ in CASES])
def test_a_fault_is_found_at_its_line(program, index):
    _, _, kind, words = CASES[index]
    findings = program.run(index).findings
    assert bool(findings) == bool(kind), findings
    if kind:
        (finding,) = (found for found in findings if found.kind == kind)
        assert (finding.line, words in finding.message) == (program.line_of(KERNELS[index]), True), finding


def test_a_thread_may_spin_with_the_checker_off(program):
    assert program.run(len(CASES) - 1, check=False).output == "1\n"


@pytest.mark.parametrize("index", range(len(BOUNDS)), ids=[name for _, name, _ in BOUNDS])
def test_a_launch_keeps_to_its_kernels_bound(program, index):
    number, threads = len(CASES) + index, BOUNDS[index][2]
    assert program.output(number, threads - 1) == "0\n"
    (finding,) = program.run(number, threads).findings
    assert (finding.kind, finding.line) == ("bad-argument", program.line_of(LAUNCHES[number]))
    assert str(threads - 1) in finding.message
