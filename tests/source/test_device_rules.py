"""The device compiler's rules. A line that breaks one ends with its name, and has mended twins around it."""

import re

import pytest

from ascbuild.builder.rules import Rules
from ascbuild.pipeline.workspace import open_workspace
from ascbuild.progress import Progress
from ascbuild.socs import families, find_soc
from ascbuild.source.rules.table import table
from tests.support.projects import write_scale

SCALARS = """
template <typename T> __aicore__ inline T Twice(T a) {
    if constexpr (sizeof(T) == 4) {
        return a + a;
    } else {
        return static_cast<T>(static_cast<float>(a) * 2.0f);
    }
}
template <typename T> __aicore__ inline T Thrice(T a) {
    return a + a + a;  // half-arithmetic
}
template <typename T> __aicore__ inline T NeverUsed(T a, double b) { return b * b; }
__aicore__ inline float NeverCalled(bfloat16_t a) { return static_cast<float>(a); }
__aicore__ inline void Body(GM_ADDR x, float f, uint32_t n) {
    half h = static_cast<half>(f);
    bfloat16_t b = ToBfloat16(f);
    constexpr float third = 1.0 / 3;
    f = f * 0.5;  // double-arithmetic
    f += 0.5;  // double-arithmetic
    f = f * 0.5f + third + static_cast<float>(0.25) + sizeof(f * 0.5);
    double wide = static_cast<double>(f);  // double-cast
    f = static_cast<float>(n);  // unsigned-cast
    n = (uint32_t)f;  // unsigned-cast
    h = half(n);  // unsigned-cast
    h = static_cast<half>(sizeof(f));  // unsigned-cast
    f = float(n > 1);  // unsigned-cast
    f = static_cast<float>(static_cast<int32_t>(n)) + 1.0f / n + static_cast<float>(8u);
    h = h * h;  // half-arithmetic
    h += 1;  // half-arithmetic
    f = 1.0f / h;  // half-arithmetic
    n = h < half(1);  // half-arithmetic
    h = half(1) / half(4);
    h = Twice(h);
    f = Twice(f) + Thrice(f) + static_cast<float>(h) * 2.0f;
    h = Thrice(h);
    b = b + b;  // bfloat16-arithmetic
    f = static_cast<float>(b);  // bfloat16-conversion
    b = f;  // bfloat16-conversion
    f = ToFloat(b);
    b = bfloat16_t(0.5f);
    if (sizeof(b) == 4) {
        f = static_cast<float>(b);
    }
}
"""
FUNCTIONS = """
inline int Host(int a) { return a; }
constexpr int Folded(int a) { return a + 1; }
__aicore__ inline int Declared(int a);
inline int Declared(int a) { return a; }
__host_aicore__ inline int Both(int a) { return a; }
inline int FromHost(int a) {
    return Declared(a);  // device-call
}
struct Functor {
    Functor(LocalTensor<float>& y, LocalTensor<float>& x, int count) {
        Abs(y, x, count);  // device-call
    }
};
struct Plain { int a = 1; };
struct Made {
    Made(int a) : a(a) {}
    __aicore__ Made(float) : a(Host(1)) {}  // host-call
    __aicore__ Made() {}
    int Get() const { return a; }
    int a;
};
struct Ended { ~Ended() {} };
template <typename T> struct Box {
    T Open() { return T(); }
    __aicore__ T Peek() { return T(); }
};
__global__ __aicore__ int Returns(GM_ADDR x) { return 0; }  // kernel-signature
__global__ __aicore__ void Refers(int& n) {}  // kernel-parameter
struct Preset { int n = 3; };
struct Owner { __aicore__ ~Owner() {} };
struct Holder { Preset preset; Owner owner; };
__global__ __aicore__ void Presets(Preset preset) {}
__global__ __aicore__ void Holds(Holder holder) {}  // kernel-parameter
__global__ __aicore__ void Takes(float* x, Plain* plain, int n) { __gm__ float* y = (__gm__ float*)x; }
__aicore__ inline void Body(GM_ADDR x, float f, uint32_t n) {
    n = Host(n);  // host-call
    n = Folded(n) + Declared(n) + Both(n) + __builtin_expect(n, 1);
    Plain plain, copy = plain;
    copy = plain;
    Made first(1);  // host-call
    Made second;
    n = second.Get();  // host-call
    Ended ended;  // host-call
    Box<int> box;
    n = box.Open();  // host-call
    n = box.Peek();
    auto unmarked = [&](int a) { return a + n; };
    n = unmarked(1);
    auto marked = [&](auto a) __aicore__ { return Host(a); };  // host-call
    n = marked(1);
}
"""
FEATURES = """
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <tuple>
#include <vector>
struct Figure {
    __aicore__ virtual int Sides() { return 0; }  // virtual-function
};
struct Top {};
struct Left : virtual Top {};  // virtual-base
struct Right : Top {};
struct OnlyForHosts { virtual ~OnlyForHosts() {} std::vector<int> sizes; };
inline void HostCode() { delete new OnlyForHosts; std::tuple<int> one; }
__aicore__ inline int Odd(int n);
__aicore__ inline int Even(int n) { return n == 0 ? 1 : Odd(n - 1); }
__aicore__ inline int Odd(int n) { return n == 0 ? 0 : Even(n - 1); }  // recursion
__aicore__ constexpr int Factorial(int n) { return n < 2 ? 1 : n * Factorial(n - 1); }
template <int n> __aicore__ inline int Down(int a) {
    if constexpr (n == 0) { return a; } else { return Down<n - 1>(a); }
}
__aicore__ inline void Body(GM_ADDR x, float f, uint32_t n) {
    Figure shape;
    Left left;
    Right right;
    n = Even(n) + Factorial(4) + Down<3>(n);
    int* many = new int[n];  // heap
    delete[] many;  // heap
    void* bytes = malloc(n);  // heap
    std::vector<int> sizes;  // library
    std::tuple<int, int> pair;  // library
    n = std::min(n, 4u);  // library
    f = std::exp(f);  // library
    f = std::numeric_limits<float>::max() + std::is_same<int, float>::value;
    n = std::move(n);
    typeid(shape);  // run-time-types
    dynamic_cast<void*>(&shape);  // run-time-types
    throw 1;  // exceptions
}
"""
SPACES = """
using Global = __gm__ float*;
struct Sizes { int rows[4]; };
template <typename T> __aicore__ inline T First(T* values) { return *(T*)values; }
template <typename T> struct Reader {
    __aicore__ void Init(GM_ADDR x) {
        tensor.SetGlobalBuffer((T*)x);  // space-cast
        tensor.SetGlobalBuffer((__gm__ T*)x + 1);
        kept = (__gm__ T*)x;  // space-conversion
        global = (__gm__ T*)x;
    }
    GlobalTensor<T> tensor;
    T* kept;
    __gm__ T* global;
};
__aicore__ inline float Private(const float* values) { return *values; }
__aicore__ inline float* Leaks(Global values) {
    return values;  // space-conversion
}
__aicore__ inline void ByValue(__gm__ int n) {}  // space-on-value
__aicore__ inline void Body(GM_ADDR x, float f, uint32_t n) {
    Reader<float> reader;
    reader.Init(x);
    LocalTensor<float> tile;
    float own[4];
    Global global = reinterpret_cast<Global>(x);
    __ubuf__ float* local = (__ubuf__ float*)tile.GetPhyAddr();
    __ubuf__ __gm__ float* both;  // two-spaces
    __gm__ GM_ADDR repeated = x;
    auto deduced = global + 1;
    float* plain = deduced;  // space-conversion
    local = (__ubuf__ float*)x;  // space-cast
    global = (Global)&f;  // space-cast
    global = &deduced[2];
    f = Private(global);  // space-argument
    f = Private(own) + Private(&f) + First(global) + First(own);
    reader.tensor.SetGlobalBuffer(own);  // space-argument
    plain = reader.tensor.GetPhyAddr(0);  // space-conversion
    __gm__ Sizes* sizes = (__gm__ Sizes*)x;
    int* rows = sizes->rows;  // space-conversion
    __gm__ int* row = &sizes->rows[1];
    Sizes copy = *sizes;  // struct-load
    Sizes other = copy;
    sizes[1] = copy;  // struct-store
    sizes[1].rows[0] = copy.rows[0];
    GET_TILING_DATA_PTR_WITH_STRUCT(Sizes, tiling, x);
    GET_TILING_DATA_MEMBER(ScaleTiling, count, count, x);
}
"""
VECTOR_FUNCTIONS = """
struct Line { float slope; };
__aicore__ inline float OnCore(float a) { return a; }
__simt_callee__ inline float InThread(float a) { return a + threadIdx.x; }
__simd_callee__ inline void InLanes() {}
__callee__ inline float Anywhere(float a) { return a; }
__simt_vf__ inline int Returns() { return 0; }  // vf-result
__simt_vf__ inline void Refers(const Line& line) {}  // vf-reference
__simt_vf__ inline void Points(float* values) {}  // vf-pointer
__simd_vf__ inline void Reaches(__gm__ float* values) {}  // vf-pointer
template <typename T> __simt_vf__ inline void Threads(__gm__ T* y, __ubuf__ T* tile, half h, uint32_t n) {
    y[0] = InThread(Anywhere(static_cast<float>(n))) + (h + h);
    y[1] = OnCore(1);  // vf-calls
    y[2] = y[2] * 0.5;  // double-arithmetic
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(y);  // vf-api
    y[3] = *(float*)((__ubuf__ uint64_t*)tile)[0];  // stack-address
    y[3] = *(__gm__ float*)((__ubuf__ uint64_t*)tile)[0];
    auto pointer = &InThread;
    pointer(1);  // simt-indirect-call
}
__simd_vf__ inline void Lanes(__ubuf__ float* tile) {
    float own[64];
    Reg::RegTensor<float> values;
    Reg::LoadAlign(values, tile);
    Reg::LoadAlign(values, own + 0);  // space-argument
    InLanes();
    Anywhere(1);
    InThread(1);  // vf-calls
}
__aicore__ inline void Body(GM_ADDR x, float f, uint32_t n) {
    float own[4];
    LocalTensor<float> tensor;
    auto y = (__gm__ float*)x;
    auto tile = (__ubuf__ float*)tensor.GetPhyAddr();
    asc_vf_call<Threads<float>>(dim3(32), y, tile, half(f), n);
    asc_vf_call<Threads<float>>(dim3(32), own, tile, half(f), n);  // space-argument
    asc_vf_call<Lanes>(tile);
    asc_vf_call<Lanes>(y);  // space-argument
    Threads(y, tile, half(f), n);  // simt-direct-call
    f = InThread(f);  // simt-only
    n = threadIdx.x;  // simt-only
    InLanes();  // simd-only
    __VEC_SCOPE__ {
        InLanes();
    }
}
"""
C_CALLS = """
#include "c_api/asc_simd.h"
__simd_vf__ inline void Lanes(__ubuf__ float* at) {
    vector_float a;
    asc_loadalign(a, at);
    asc_storealign((__ubuf__ int32_t*)at, (vector_int32_t)a, asc_create_mask_b32(PAT_ALL));
    asc_copy_ub2ub(at, at + 8, 32);  // vf-api
}
__aicore__ inline void Body(GM_ADDR x, float f, uint32_t n) {
    __ubuf__ float local[64];
    asc_copy_gm2ub(local, x, 256);
    asc_copy_gm2ub(x, x, 256);  // space-argument
    Lanes(local);
    vector_float a;
    asc_loadalign(a, local);  // simd-only
    n = asc_get_squeeze_status() + asc_atomic_add((__gm__ int32_t*)x, 1);
}
"""
SOURCES = {"scalars": SCALARS, "functions": FUNCTIONS, "features": FEATURES, "spaces": SPACES}
HEAD = '#include "kernel_operator.h"\n#include "tiling_data.h"\nusing namespace AscendC;'
ENTRY = """extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(ScaleTiling);
    GET_TILING_DATA(data, tiling);
    Body(x, data.factor, data.count);
}
"""


@pytest.fixture
def check(tmp_path, build_dir):
    """The message for each line of a source."""

    def check(source, soc):
        folder = write_scale(tmp_path)
        definition = folder / "op_host/scale_def.cpp"
        definition.write_text(definition.read_text().replace("ascend910b", soc))
        (folder / "op_kernel/scale.cpp").write_text(HEAD + source + ENTRY)
        with open_workspace(tmp_path, build_dir, Progress()) as workspace:
            job, rules = workspace.one_job("scale", soc), Rules(workspace.tree)
            kernel = workspace.tree.kernel(job.target, job.variants[0], job.soc)
            breaches = rules.breaches(rules.subject(job, job.variants[0], kernel, kernel.keys))
        lines = (HEAD + source).split("\n")
        return {lines[breach.line - 1].strip(): breach.message for breach in breaches}

    return check


def assert_as_marked(found, source, soc):
    rules = table().rules
    marked = {line.strip(): line.rpartition("// ")[2] for line in source.split("\n") if "  // " in line}
    marked = {line: rule for line, rule in marked.items() if soc in (rules[rule].socs or [soc])}
    assert found.keys() == marked.keys()
    for line, rule in marked.items():
        assert re.fullmatch(".+".join(map(re.escape, re.split(r"\{\w+\}", rules[rule].says))), found[line]), line


@pytest.mark.parametrize("soc", ["ascend910b", "ascend950"])
@pytest.mark.parametrize("kind", SOURCES)
def test_each_breach_is_found_and_nothing_else(check, kind, soc):
    assert_as_marked(check(SOURCES[kind], soc), SOURCES[kind], soc)


def test_what_vector_and_simt_functions_take_and_call(check):
    assert_as_marked(check(VECTOR_FUNCTIONS, "ascend950"), VECTOR_FUNCTIONS, "ascend950")


def test_where_the_c_api_is_called_and_what_it_takes(check):
    assert_as_marked(check(C_CALLS, "ascend950"), C_CALLS, "ascend950")


def test_the_table_has_only_rules_that_are_tested_and_socs_that_exist():
    assert set(re.findall(r"  // (\S+)", "".join((*SOURCES.values(), VECTOR_FUNCTIONS)))) == table().rules.keys()
    assert {soc for rule in table().rules.values() for soc in rule.socs or ()} <= {soc.name for soc in families()}
    assert table().rules["half-arithmetic"].holds(find_soc("Ascend910B3").name, "core")


def test_what_libclang_cannot_read_is_no_breach_and_hides_none(check):
    source = """
#include <no_such_header.h>
__aicore__ inline void Body(GM_ADDR x, float f, uint32_t n) {
    Unknown unknown(f);
    f = static_cast<float>(unknown.size) + Unseen(x) * f;
    f = f * 0.5;  // double-arithmetic
}
"""
    assert_as_marked(check(source, "ascend910b"), source, "ascend910b")


@pytest.mark.parametrize("line", ["#define ASCBUILD_NO_DEVICE_RULES", "#undef __gm__\n#define __gm__"])
def test_a_source_that_opts_out_or_redefines_the_keywords_is_not_judged(check, line):
    assert check(f"\n{line}{SPACES}", "ascend910b") == {}


def test_a_long_chain_of_keys_does_not_exhaust_the_stack(check):
    chain = " else ".join(f"if (n == {key}) {{ f = {key}; }}" for key in range(1200))
    source = f"\n__aicore__ inline void Body(GM_ADDR x, float f, uint32_t n) {{ {chain} else {{\nf *= 0.5;\n}} }}\n"
    assert list(check(source, "ascend910b")) == ["f *= 0.5;"]
