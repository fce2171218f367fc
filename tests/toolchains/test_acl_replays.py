"""What a program's launches suspect is settled as an operator's is, and the program itself runs only once."""

import pytest

KERNELS = """
#include <cstdio>
#include "acl/acl.h"

extern "C" float* allocate(int count);

__global__ void neighbours(float* y, bool uses, bool waits) {
    __ubuf__ float shared[64];
    shared[threadIdx.x] = 0;
    asc_syncthreads();
    shared[threadIdx.x] = threadIdx.x + 1;  // store
    if (waits) {
        asc_syncthreads();
    }
    volatile float seen = shared[63 - threadIdx.x];  // load
    y[threadIdx.x] = uses ? seen : 1;
    if (threadIdx.x == 0) {
        printf("kernel\\n");
    }
}

__global__ void twice(float* x, float* y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }  // twice

int main(int, char** argv) {
    aclrtSetDevice(0);
    float *x = allocate(64), *y = allocate(64), result[64];
    const char way = argv[1][0];
    if (way == 'x') {
        aclrtMemset(x, 256, 0, argv[1][1] ? 256 : 252);
        aclrtMemset(y, 256, 0, 256);
        twice<<<1, 64, 0, nullptr>>>(x + (argv[1][1] == '+'), y);
        twice<<<1, 64, 0, nullptr>>>(y, x);
    } else {
        neighbours<<<1, 64, 0, nullptr>>>(x, way != 'd', way == 'w');
    }
    aclrtSynchronizeDevice();
    aclrtMemcpy(result, 4, x + 63, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    std::puts("host");
    aclrtFree(x);
    aclrtFree(y);
}
"""
HOST = """
#include "acl/acl.h"
float* allocate(int count) {
    void* memory = NULL;
    return aclrtMalloc(&memory, count * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS ? memory : NULL;
}
"""


@pytest.fixture(scope="module")
def program(build_program):
    return build_program({"main.asc": KERNELS, "memory.c": HOST}, "ascend950", options=["--enable-simt"])


def test_a_race_between_threads_is_a_fault_only_if_a_result_suffers(program):
    ending = program.run("uses")
    assert ending.output == "kernel\nhost\n"
    assert {one.kind for one in ending.findings} == {"thread-race"}
    assert {one.line for one in ending.findings} <= {program.line_of("// store"), program.line_of("// load")}
    assert program.output("drops") == program.output("waits") == "kernel\nhost\n"


def test_a_threads_read_of_unwritten_memory_is_followed_to_the_host(program):
    (finding,) = program.run("x").findings
    assert (finding.kind, finding.line, finding.offset) == ("uninitialized-read", program.line_of("// twice"), 252)
    assert program.output("x=") == "host\n"


def test_a_buffer_is_named_by_the_line_of_c_that_allocated_it(program):
    (finding,) = program.run("x+").findings
    assert (finding.kind, finding.line) == ("global-out-of-bounds", program.line_of("// twice"))
    assert f"allocated at memory.c:{program.line_of('aclrtMalloc', 'memory.c')}" in finding.message
