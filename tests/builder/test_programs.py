"""Whole programs: launches, declared arrays, the two passes, several units, and what is refused."""

import subprocess
import sys

import pytest

from ascbuild.errors import OperatorError, UnavailableError, UnsupportedError

HOST = """#include <cstdio>
#include <cstdlib>
#include <vector>
#include "acl/acl.h"
struct Device {
    aclrtStream stream;
    int* cells;
    Device() {
        aclInit(nullptr), aclrtSetDevice(0), aclrtCreateStream(&stream);
        aclrtMalloc((void**)&cells, 4096, ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemset(cells, 4096, 0, 4096);
    }
    ~Device() { aclrtFree(cells), aclrtDestroyStream(stream), aclrtResetDevice(0), aclFinalize(); }
    void show(int count) {
        std::vector<int> all(count);
        aclrtSynchronizeDevice();
        aclrtMemcpy(all.data(), 4 * count, cells, 4 * count, ACL_MEMCPY_DEVICE_TO_HOST);
        for (int one : all) printf("%d ", one);
        printf("\\n");
    }
};
"""
KERNELS = """#pragma once
#include "kernel_operator.h"
struct Pair { int first, second; };
namespace outer::inner {
template <class T, int times = 1>
__global__ __vector__ void put(__gm__ int* to, T value) { *to = value * times; }
}
__global__ __vector__ void over(__gm__ int* to, Pair pair, const void* none = nullptr) {
    *to = pair.first + pair.second + (none != nullptr);
}
__global__ __vector__ void over(__gm__ int* to, float, short value) { *to = -value; }
template <class... Values>
__global__ __vector__ void sum(__gm__ int* to, Values... values) { *to = (values + ...); }
#define KERNEL(name, value) extern "C" __global__ __aicore__ void name##_##value(GM_ADDR to) \\
    { *(__gm__ int*)to = value; }
KERNEL(made, 9)
#define LAUNCH(kernel, ...) kernel<<<1, nullptr, device.stream>>>(__VA_ARGS__)
inline void from_header(int* to) { outer::inner::put<<<1, 0>>>(to, 13); }
"""
LAUNCHES = """#include "kernels.h"
#include "host.h"
#include <cassert>
#include <cmath>
using namespace std;
template <class T> struct Box { static constexpr int one = 1; };
__global__ __mix__(0, 1) __schedmode__(1) void choose(__gm__ int* to, half value, int blocks) {
    AscendC::SyncAll();
    const auto chosen = --blocks == 1 ? value : 0;
    if (AscendC::GetBlockIdx() == 1) *to = static_cast<int>(static_cast<float>(chosen));
}
__global__ __vector__ void meet() { AscendC::SyncAll<false>(); }  // meets
void plain(int*, int) {}
int inner(Device& device) { outer::inner::put<<<1, 0, device.stream>>>(device.cells + 10, 11); return 12; }
int main(int count, char** words) {
    Device device;
    int* cell = device.cells;
    void (*pointers[])(int*, int) = {outer::inner::put<int, 3>, plain};
    if (count > 1) {
        if (*words[1] == 'l') pointers[1]<<<1, 0>>>(cell, 0);  // no kernel
        if (*words[1] == 'c') pointers[0](cell, 0);
        if (*words[1] == 'm') meet<<<2, 0>>>();
        return device.show(1), 0;
    }
    void* l2 = nullptr;
    Pair pair{1, 2};
    ::outer::inner::put<<<1, 0, device.stream>>>(cell++, 1);
    outer::inner::put<long, Box<Box<int>>::one + 1><<<Box<Box<Box<int>>>::one, l2,
                                                     device.stream>>>(
        cell++, 1);
    over<<<1, 0, device.stream>>>(cell++, pair);
    pair.first = 100;
    over<<<1, NULL, device.stream>>>(cell++, {2, 2}, NULL);
    if (cell) over<<<1, 0, device.stream>>>(cell++, 0, -5); else over<<<1, 0, 0>>>(cell, pair, 0);
    pointers[0]<<<1, 0, device.stream>>>(cell++, 2);
    (*pointers[0])<<<1, 0, device.stream>>>(cell++, 7);
    LAUNCH(sum, cell++, 1, 3L, '\\4');
    LAUNCH(made_9, (uint8_t*)cell++);
    choose<<<2, 0, device.stream>>>(cell++, half(10), 2);
    outer::inner::put<<<1, 0, device.stream>>>(device.cells + 11, inner(device));
    aclrtSynchronizeDevice();
    from_header(device.cells + 12);
    device.show(13);
    assert(count == 1);
    printf("%5.2f\\t%s <<<1, 0>>>(x)\\n", sqrtf(min(4.0f, 9.0f)), "\\xb0\\xa1");
}
"""
FOLDER = "源 码 '$a' \"#b/"


@pytest.fixture(scope="module")
def launches(build_program):
    text = b"\xef\xbb\xbf// \xb0\xa1\r\n" + LAUNCHES.replace("\n", "\r\n").encode()
    return build_program({FOLDER + "main.asc": text, FOLDER + "kernels.h": KERNELS, FOLDER + "host.h": HOST})


def test_every_form_of_launch_runs_its_kernel_with_the_arguments_of_that_moment(launches):
    ending = launches.run()
    assert (ending.status, ending.findings, ending.warnings) == (0, (), ())
    cells, printed = ending.output.splitlines()
    assert cells.split() == ["1", "2", "3", "4", "5", "6", "21", "8", "9", "10", "11", "12", "13"]
    assert printed.startswith(" 2.00\t")
    assert printed.endswith(" <<<1, 0>>>(x)")


@pytest.mark.parametrize(
    ("case", "kind", "said", "file", "text"),
    [
        ("launch", "bad-launch", "not a __global__ function", "main.asc", "// no kernel"),
        ("call", "bad-launch", "called like a host function", "kernels.h", "void put("),
        ("meet", "bad-argument", "cube cores", "main.asc", "// meets"),
    ],
)
def test_a_launch_is_judged_by_its_own_kernel(launches, case, kind, said, file, text):
    (finding,) = launches.run(case).findings
    assert (finding.kind, said in finding.message) == (kind, True)
    assert (finding.file.name, finding.line) == (file, launches.line_of(text, FOLDER + file))


ARRAYS = """#include "kernel_operator.h"
#include "host.h"
extern __ubuf__ int shared[];
template <int count>
__aicore__ inline int offset() {
    static __ubuf__ char own[count];
    return ascbuild::ubOffset(own);
}
__simt_vf__ inline void reverse(__gm__ int* to) {
    __ubuf__ int late[4];
    late[threadIdx.x] = threadIdx.x + 1;
    shared[threadIdx.x] = 10;
    asc_syncthreads();
    to[threadIdx.x] = late[3 - threadIdx.x] + shared[3 - threadIdx.x];
}
__global__ __vector__ void lay_out(__gm__ int* to) {
    __ubuf__ float first[3], *pointer = sizeof(half) ? first : 0, second[2][5];
    alignas(256) __ubuf__ volatile int scalar;
    int offsets[] = {(int)ascbuild::ubOffset(pointer), (int)ascbuild::ubOffset(second), sizeof second,
                     (int)ascbuild::ubOffset((__ubuf__ void*)&scalar), offset<1>(), offset<2>(), offset<1>()};
    extern __ubuf__ char dynamic[];
    for (int i = 0; i < 7; ++i) to[i] = offsets[i];
    to[7] = ascbuild::ubOffset(dynamic);
    to[8] = AscendC::LocalMemAllocator<>().GetCurAddr();
}
__global__ __vector__ void hybrid(__gm__ int* to) { asc_vf_call<reverse>(dim3(4), to); }
__global__ __vector__ void large() {
    __ubuf__ char most[200 * 1024];  // too large
}
int main(int count, char** words) {
    Device device;
    if (count > 1) large<<<1, atoi(words[1])>>>();
    lay_out<<<1, 64>>>(device.cells);
    hybrid<<<1, 16>>>(device.cells + 32);
    device.show(36);
}
"""


def test_declared_arrays_lie_in_ub_before_dynamic_memory_and_within_its_size(build_program):
    program = build_program({"main.asc": ARRAYS, "host.h": HOST}, "ascend950")
    cells = list(map(int, program.output(48 * 1024).split()))
    assert (cells[:9], cells[32:]) == ([0, 32, 40, 256, 288, 320, 288, 352, 352], [14, 13, 12, 11])
    (finding,) = program.run(48 * 1024 + 1).findings
    assert (finding.kind, finding.line) == ("ub-exhausted", program.line_of("// too large"))


GRID = {
    "main.cpp": """#include "host.h"
void run(int*, int, void*);
int main(int count, char** words) { Device device; run(device.cells, atoi(words[1]), device.stream); device.show(8); }
""",
    "twice.asc": "__aicore__ int twice(int value) { return 2 * value; }\n",
    "kernel.asc": """#include <atomic>
#include <memory>
extern __aicore__ int twice(int);
__global__ __launch_bounds__(4) void mirror(int* to, int added) {
    __ubuf__ int tile[4];
    int* const plain = tile;
    added += blockIdx.x;
    plain[threadIdx.x] = twice(threadIdx.x) + added;
    if (added < 100) asc_syncthreads();
    to[blockIdx.x * 4 + threadIdx.x] = tile[3 - threadIdx.x];  // reads
}
void run(int* to, int added, void* stream) {
    static std::atomic<int> threads{3};
    const auto grid = std::make_shared<dim3>(2);
    mirror<<<*grid, ++threads + (added < 0), 0, stream>>>(to, added);  // launches
}
""",
    "host.h": HOST,
}


def test_a_grid_runs_across_units_and_its_raw_accesses_are_watched(build_program):
    program = build_program(GRID, "ascend950", options=["--enable-simt", "-dc", "-O3", "-Werror", "--cce-res-usage"])
    assert program.output(10).split() == ["16", "14", "12", "10", "17", "15", "13", "11"]
    assert program.line_of("// reads", "kernel.asc") in {finding.line for finding in program.run(100).findings}
    (finding,) = program.run(-5).findings
    assert (finding.line, "bound" in finding.message) == (program.line_of("// launches", "kernel.asc"), True)


SIDES = """#include "kernel_operator.h"
#ifndef __NPU_ARCH__
#include <map>
#include "host.h"
constexpr int kOnlyHost = 7;
#endif
#if __NPU_ARCH__ == 2201
constexpr int kSide = 1;
int which() { return 1; }
#else
constexpr int kSide = 2;
int which() { return 2; }
__global__ __vector__ void absent() {}
#endif
struct Both {
    int onHost() {
#ifdef __CCE_AICORE__
        return 3;
#else
        return 4;
#endif
    }
};
__global__ __vector__ void side(__gm__ int* to) { *to = kSide + Count; }
#ifdef __NPU_HOST__
int main(int count, char**) {
    Device device;
    if (count > 1) absent<<<1, 0>>>();  // absent
    side<<<1, 0>>>(device.cells);
    device.show(1);
    printf("%d %d %d %s", which(), Both().onHost(), std::map<int, int>{{0, kOnlyHost}}[0], TEXT);
}
#endif
"""


def test_host_code_is_compiled_without_the_device_s_macros(build_program):
    # `site` is a name that our headers use too.
    program = build_program({"main.asc": SIDES, "host.h": HOST}, defines=["Count=10", "site=0", 'TEXT="a b"'])
    assert program.output().split() == ["11", "2", "4", "7", "a", "b"]
    (finding,) = program.run("absent").findings
    assert (finding.kind, finding.line) == ("bad-launch", program.line_of("// absent"))


LIBRARY = {
    "kernel.cpp": """#include "kernel_operator.h"
#include "tiling.h"
#define KERNEL(T) extern "C" __global__ __aicore__ void put_##T(GM_ADDR to, T value, Tiling tiling) { \\
    ((__gm__ int*)to)[tiling.index] = value; }
KERNEL(int)
KERNEL(float)
void put_do(void* stream, void* to) {
    Tiling tiling{3};
    put_int<<<1, nullptr, stream>>>(to, 3, Tiling{2});
    put_float<<<1, nullptr, stream>>>(static_cast<int*>(to), 4, &tiling);
}
""",
    "tiling.h": "struct Tiling { int index; };\n",
    "main.cpp": """#include "host.h"
#include "tiling.h"
#include "aclrtlaunch_put_int.h"
#include "aclrtlaunch_put_float.h"
extern "C" int two(void);
void put_do(void*, void*);
int main(int count, char**) {
    Device device;
    Tiling tiling{0};
    if (count > 1) ACLRT_LAUNCH_KERNEL(put_int)(1, device.stream, &count, 1, &tiling);  // stack
    int status = ACLRT_LAUNCH_KERNEL(put_int)(1, device.stream, device.cells, 1, &tiling);
    tiling.index = 1;
    status += ACLRT_LAUNCH_KERNEL(put_float)(1, device.stream, device.cells, two(), &tiling);
    put_do(device.stream, device.cells);
    device.show(4);
    return status;
}
""",
    "two.c": '#include "acl/acl.h"\nint two(void) { int new = ACL_SUCCESS + 2; return new; }\n',
    "host.h": HOST,
}


def test_the_kernels_of_a_library_get_launch_functions(build_program):
    program = build_program(LIBRARY, stubs=["kernel.cpp"], libraries=("ascendcl", "tiling_api", "m"))
    assert program.output().split() == ["1", "2", "3", "4"]
    finding = program.run("stack").findings[0]
    assert (finding.file.name, finding.line) == ("main.cpp", program.line_of("// stack", "main.cpp"))


KERNEL = "__global__ __vector__ void k(__gm__ int* x) {}\n"
REFUSED = {
    "called": (f"{KERNEL}void f() {{ k(0); }}", OperatorError, "main.asc:2: error: k is a kernel; launch it"),
    "no kernel": ("void g() {}\nvoid f() { g<<<1, 0>>>(); }", OperatorError, ":2: error: g is not a __global__"),
    "nested": (f"{KERNEL}__aicore__ void f() {{ k<<<1, 0>>>(0); }}", OperatorError, ":2: error: only host code"),
    "malformed": (f"{KERNEL}void f() {{ k<<<1, 0>>(0); }}", OperatorError, ":2: error: a launch is written as"),
    "stream": (f"{KERNEL}void f() {{ k<<<1, 0, 1.5>>>(0); }}", OperatorError, ":2: error: a launch's settings are"),
    "grid": (f"{KERNEL}void f() {{ k<<<1, 2, 0, 0>>>(0); }}", OperatorError, "needs --enable-simt"),
    "argument": (f"{KERNEL}void f() {{ k<<<1,\n0>>>(0, 1); }}", OperatorError, "main.asc:3: error: "),
    "length": ("__aicore__ void f(int n) {\n__ubuf__ int a[n]; }", OperatorError, ":2: error: a variable in UB needs"),
    "rule": (
        "template <class T> __global__ __vector__ void k(__gm__ T* x) {\n*x = *x * *x; }\n"
        "double f(double d) { k<<<1, 0>>>(new double); return d * d; }",
        OperatorError,
        "main.asc:2: error: ascend910b has no arithmetic on double",
    ),
    "shared memory": ("\n__ssbuf__ int* p;", UnsupportedError, ":2: ascbuild does not implement __ssbuf__"),
    "two meanings": (
        "#ifdef __NPU_ARCH__\nusing A = int;\n#else\nusing A = char;\n#endif\n"
        "struct B { A a; };\nint f() { return B().a; }",
        UnsupportedError,
        ":7: ascbuild does not implement host code that uses B",
    ),
    "header": ('#include "acl/acl_rt_compile.h"', UnsupportedError, "does not implement acl/acl_rt_compile.h"),
    "host's header": ('#ifndef __NPU_ARCH__\n#include "his.h"\n#endif', OperatorError, "main.asc:2: error: "),
    "no acl.h": (
        "void f() { aclInit(0); aclFinalize(); }",
        OperatorError,
        ':1: error: aclInit is not declared; add #include "acl/acl.h"',
    ),
    "misspelled": ('#include "acl/acl.h"\nvoid f() { aclrtDestoryStream(0); }', OperatorError, "aclrtDestroyStream"),
    "open brace": (
        "\n__global__ __vector__ void k() { if (true) {}",
        OperatorError,
        ":2: error: this { is never closed",
    ),
    "own header": ('#include "mine.h"', OperatorError, "mine.h"),
}


@pytest.fixture(scope="module")
def refusals(build_program):
    recipes = [build_program.recipe(text + "\nint main() {}\n") for text, _, _ in REFUSED.values()]
    return dict(zip(REFUSED, build_program.build(*recipes).programs, strict=True))


@pytest.mark.parametrize("case", REFUSED)
def test_what_cannot_be_built_is_explained_in_the_user_s_terms(refusals, case):
    (_, kind, said), error = REFUSED[case], refusals[case].error
    assert (type(error), said in str(error), refusals[case].products) == (kind, True, ()), str(error)
    assert "ascbuild_" not in str(error)
    assert "ascbuild::" not in str(error)
    assert str(error).count("error: ") <= 1


def test_a_failed_link_is_explained(build_program):
    def recipe(text, **fields):
        return build_program.recipe({"main.cpp": text}, **fields)

    built = build_program.build(
        recipe("int f() { return 0; }"),
        recipe("void f();\nint main() { f(); }"),
        recipe('extern "C" int aclmdlNever();\nint main() { return aclmdlNever(); }'),
        recipe("int main() {}", libraries=("absent",)),
    )
    errors = [program.error for program in built.programs]
    assert list(map(type, errors)) == [OperatorError, OperatorError, UnsupportedError, UnavailableError]
    for error, said in zip(errors, ("no main", "main.cpp:2: error: undefined", "aclmdlNever", "absent"), strict=True):
        assert said in str(error)


def test_only_what_an_edit_reaches_is_built_again(build_program, monkeypatch):
    sources = {
        "a.asc": f'#ifndef __NPU_ARCH__\n#include "a.h"\n#endif\n{KERNEL}',
        "a.h": "int a;",
        "b.c": "int main() {}",
    }
    recipe = build_program.recipe(sources)
    assert build_program.build(recipe).programs[0].error is None
    monkeypatch.setenv("ASCBUILD_CACHE_SIZE", "0")
    assert set(build_program.build(recipe).counts) == {"up_to_date"}
    (recipe.home / "a.h").write_text("int a = ;")
    build = build_program.build(recipe)
    assert (build.counts["failed"], "a.h:1: error" in str(build.programs[0].error)) == (1, True)


def test_the_compiler_for_a_user_s_own_build_makes_libraries_and_programs(build_program, tmp_path):
    def run(*arguments):
        compiler = [sys.executable, "-m", "ascbuild.builder.programs.compiler", f"--home={build_program.build_dir}"]
        return subprocess.run([*compiler, *arguments], cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    for name, text in LIBRARY.items():
        (tmp_path / name).write_text(text)
    kernel = ["-x", "asc", "kernel.cpp", "--npu-arch=dav-2201", "--launch-headers=stubs"]
    run(*kernel, "-shared", "-fPIC", "-o", "libk.so", "-MD", "-MT", "k.o", "-MF", "k.d")
    run("main.cpp", "two.c", "-Istubs", "-L.", "-lk", "-lascendcl", f"-Wl,-rpath,{tmp_path}", "-o", "demo")
    assert subprocess.run([tmp_path / "demo"], capture_output=True, check=True).stdout == b"1 2 3 4 \n"
    rule = (tmp_path / "k.d").read_text()
    assert (rule.startswith("k.o:"), f"{tmp_path}/tiling.h" in rule) == (True, True)


def test_kernels_with_no_main_become_objects_and_their_host_side_is_left_alone(build_program):
    text = f'#ifndef __NPU_ARCH__\n#include "absent.h"\n#endif\n{KERNEL.replace("k(", "kept(")}'
    (product,) = build_program(text, has_main=False).built.products
    assert b"_Z4keptPi" in product.read_bytes()
