"""SIMT launches, barriers, warps, atomics and scalar functions."""

import math

import numpy as np
import pytest

PRELUDE = """#include "kernel_operator.h"
#include "simt_api/asc_simt.h"
#include <algorithm>
#include <cmath>
#include <math.h>
using namespace AscendC;
using namespace std;
template <class T> T quotient(T dividend, T divisor) {
    T magic, shift;
    GetUintDivMagicAndShift(magic, shift, divisor);
    return Simt::UintDiv(dividend, magic, shift);
}
void plain(int32_t* y, int32_t blockIdx) { y[0] = blockIdx; }
void register_level(int32_t* y) { asc_vf_call<plain>(y, 3); VF_CALL<plain>(y + 1, 4); }
void place(int32_t* y) {
    const uint32_t thread = (Simt::GetThreadIdx<2>() * blockDim.y + threadIdx.y) * Simt::GetThreadNum() + threadIdx.x;
    y[blockIdx.x * 24 + thread] = gridDim.x * 1000 + threadIdx.z * 100 + threadIdx.y * 10 + threadIdx.x;
}
void grid(int32_t* y) { Simt::VF_CALL<place>(Simt::Dim3{4, 3, 2}, y); }
void hifloat8(float* x, float* y) {
    for (int code = 0; code < 256; ++code) y[code] = __hif822float2(ascbuild::bitCast<hifloat8x2_t>(uint16_t(code))).x;
    for (int i = 0; i < 4096; ++i) x[i] = __hif822float2(__float22hif82_rna({x[i], 0})).x;
}
void divide32(uint32_t* x, uint32_t* d) { for (int i = 0; i < 4096; ++i) x[i] = quotient(x[i], d[i]); }
void divide64(uint64_t* x, uint64_t* d) { for (int i = 0; i < 4096; ++i) x[i] = quotient(x[i], d[i]); }
"""
T = np.arange(72)
LANE = T % 32
# What 72 threads run, each with its index t, and what y then holds.
THREADS = [
    ("y[t] = t; asc_syncthreads(); int v = y[71 - t]; Simt::ThreadBarrier(); y[threadIdx.x] = v", T[::-1]),
    ("y[t] = asc_shfl(t, 10, 8)", T // 8 * 8 + 2),
    ("y[t] = asc_shfl_up(t, 2, 16)", np.where(T % 16 < 2, T, T - 2)),
    ("y[t] = Simt::WarpShflDownSync(float(t), 3, 8)", np.where(T % 8 < 5, T + 3, T)),
    ("y[t] = asc_shfl_xor(t, 4, 4)", np.where(T & 4, T - 4, T)),
    ("for (int step = 1; step < 8; step *= 2) t += asc_shfl_xor(t, step); y[threadIdx.x] = t", T // 8 * 64 + 28),
    ("y[t] = asc_reduce_max(t)", np.minimum(T | 31, 71)),
    ("y[t] = asc_ballot(t % 32 < 3) + 8 * asc_all(t < 40) + 16 * asc_any(t == 33)", np.int32([15, 23, 7])[T // 32]),
    ("if (t % 32 >= 4) return; y[t] = asc_activemask()", np.where(LANE < 4, 15, 0)),
    (
        "if (t % 32 >= 5) y[t] = 100 * asc_reduce_add(1);\n y[t] += asc_reduce_add(1)",
        np.where(T < 64, 32 + 2700 * (LANE >= 5), 8 + 300 * (LANE >= 5)),
    ),
    ("asc_atomic_add(y + t % 2, t); Simt::AtomicMax(y + 2, t)", np.r_[T[::2].sum(), T[1::2].sum(), 71, [0] * 69]),
    ("y[t] = laneid() + __popc(unsigned(lanemask_lt())) + 100 * __popc(unsigned(lanemask_gt()))", 3100 - 98 * LANE),
    ("y[t] = (lanemask_le() & lanemask_ge()) == lanemask_eq() ? __ffs(lanemask_eq()) : 0", LANE + 1),
    (
        "asc_atomic_max((half2*)y, half2{0, t}); asc_atomic_add((half2*)y + 1, half2{1, 0})",
        np.r_[0x5470 << 16, 0x5480, [0] * 70],
    ),
    ("asc_atomic_inc((uint32_t*)y, 9); asc_atomic_add(y + 2, asc_atomic_cas(y + 1, 0, 5))", np.r_[2, 5, 355, [0] * 69]),
]
VALUES = [
    ("sqrtf(2) + Simt::Log(3.0f)", math.sqrt(2) + math.log(3)),
    ("rsqrtf(4) + isnan(NAN) + isinf(1.0f) + max(2, 3) + min(5L, 4L)", 8.5),
    ("erf(double(erfinvf(0.75f)))", 0.75),
    ("erfinvf(-1e-6f)", -1e-6 * math.sqrt(math.pi) / 2),
    ("erfcinvf(erfc(5.0))", 5),
    ("normcdfinvf(0.975f)", 1.959964),
    ("sinpif(1001)", 0),
    ("abs(-1.5f) + make_float4(1, 2, 3, 4).w + sizeof(half2) + clz(1) + bcnt1(7)", 75.5),
    ("cospif(2.25f)", math.sqrt(0.5)),
    ("hlog(half(2))", float(np.float16(math.log(2)))),
    ("__expf(y[-1] * 0) + __logf(y[-1] * 0 + 1) + __floorf(y[-1] * 0 + 2.5f)", 3),
    ("Simt::Max(NAN, 2.0f)", 2),
    ("__half2float(__float2half_rz(2051.9f))", 2050),
    ("bfloat16_t() = half(259)", 260),
    ("__bfloat162float(__float2bfloat16(257))", 256),
    ("__float2int_rna(-2.5f)", -3),
    ("__half2uint_rz(half(-3))", 0),
    ("(SetCtrlSpr<60, 60>(0), __float2half_rn_sat(1e9f))", 65504),
    ("Simt::Cast<int32_t, float, RoundMode::CAST_FLOOR>(-0.5f)", -1),
    ("__umulhi(1u << 31, 6) + Simt::Clz(1u) + Simt::Popc(-1) + Simt::Ffs(8)", 70),
    ("__mul_i32toi64(1u << 31, 6u) >> 32", 3),
    ("__mul_i32toi64(-(1 << 30), 12) >> 32", -3),
    ("__brev(1u << 29) + __popc(7ul) + __clz(1ll) + __ffs(8)", 74),
    ("__byte_perm(0x03020100, 0x07060504, 0x0075)", 0x0705),
    ("__sad(-2, 5, 1) + __usad(9, 4, 0) + __mul24(0x1FFFFFF, 3) + __umul24(0x1000002, 3)", 16),
    (
        "__hadd(INT_MAX, INT_MAX) - INT_MAX + __hadd(-1, -2) + "
        "__rhadd(1, 2) + (__urhadd(~0u, ~0u) == __uhadd(~0u, ~0u))",
        1,
    ),
    ("__saturatef(NAN) + __saturatef(7) + __saturatef(0.25f) + __fdividef(1e-39f, 1e-37f)", 1.25),
    ("erfcxf(2)", math.exp(4) * math.erfc(2)),
    ("erfcxf(26)", math.exp(676) * math.erfc(26)),
    ("cyl_bessel_i0f(-30)", np.i0(30)),
    ("Simt::CylBesselI1(-2.0f)", (np.i0(2 - 1e-5) - np.i0(2 + 1e-5)) / 2e-5),
    ("Simt::Jn(2, 1.0f) + Simt::J0(1.0f) - 2 * Simt::J1(1.0f) + 1", 1),
    ("norm3df(2e30f, 3e30f, 6e30f) * rnorm4df(1e30f, 1e30f, 1e30f, 1e30f)", 3.5),
    ("([] { float a[] = {-3, 4, 9}; return normf(2, a) + normf(0, a); }())", 8),
    ("__float2float_rna(2.5f) + __half2half_rd(-0.5f) + __bfloat162bfloat16_rn(4.5f)", 6),
    ("__high2float(__float22half2_ru({1, 2049})) + __low2float(__floats2bfloat162_rn(257, 0))", 2306),
    (
        "__int2half_rn_sat(1 << 20) + "
        "__high2float(__float22half2_rz_sat({0, -INFINITY})) + isinf(__int2half_rn(1 << 20))",
        1,
    ),
    ("__half22float2(__lowhigh2highlow(__highs2half2({1, 2}, {3, 4}))).x", 4),
    ("(half2{1, 2} * half2{3, 4} - -half2{5, 6} / half2{1, 4}).y", 9.5),
    ("([] { bfloat16x2_t a{1, 2}; a += a; auto b = (++a)--; b.y++; return b.y + a.x; }())", 8),
    ("__hadd(half(0.5f), half(2)) + __hfma_relu(half(-2), 3, 1) + h2sqrt(half2{1, 9}).y", 5.5),
    ("__hcmadd(half2{1, 2}, half2{3, 4}, half2{1, 1}).x", ((1 + 2j) * (3 + 4j) + 1).real),
    ("__hltx2_mask(half2{1, NAN}, half2{2, 0}) + (__hltux2_mask(half2{3, NAN}, half2{2, 0}) >> 31)", 65536),
    ("__hne(half(NAN), 1) + 2 * __hne(bfloat16_t(NAN), 1) + 4 * __hbneux2(half2{NAN, 1}, half2{0, 2})", 5),
    ("__hmaxx2(half2{NAN, 1}, half2{3, 2}).x + __isnanx2(__hminx2_nan(half2{0, NAN}, half2{1, 1})).y", 4),
    ("sizeof(float3) + alignof(long4) + alignof(half2) + sizeof(char3)", 56),
    ("ASCRT_MAX_NORMAL_FP16 * ASCRT_ONE_BF16.operator float() + ASCRT_LNT_F", 65504 + math.log(10)),
    ("__asc_cvt_float2_to_fp8x2({1, 1e9f}, __ASC_SATFINITE, __ASC_E4M3)", 0x7E38),
    ("__asc_cvt_float2_to_fp8x2({1, 1e9f}, __ASC_NOSAT, __ASC_E5M2)", 0x7C3C),
    ("__hif822float2(__float22hif82_rna_sat({0, 1e9f})).y", 32768),
    # The lowest bits are the threshold, so the same tenth of a step is dropped, and then rounded up.
    (
        "__hif822half2(__float22hif82_rh({0, 16.375f + 0x3FFFp-19f})).y + "
        "__hif822half2(__float22hif82_rh({0, 16.375f})).y",
        36,
    ),
    ("(SetCtrlSpr<48, 48>(0), __hmul(half(300), 300))", 65504),
]
FAULTS = [
    ("dim3(2049)", "", "bad-argument", "1 to 2048 threads"),
    ("dim3(0)", "", "bad-argument", "1 to 2048 threads"),
    ("dim3(64)", "if (t != 9) asc_syncthreads()", "deadlock", "only 63 of 64 threads"),
    ("dim3(64)", "if (t > 9) return; asc_syncthreads()", "deadlock", "not with a `return`"),
    ("dim3(32)", "asc_shfl(t, 0, 12)", "bad-argument", "power of two"),
    ("dim3(32)", "asc_shfl_xor(t, 32)", "bad-argument", "from 0 to 31"),
    ("dim3(73)", "asc_atomic_add(y + t, 1)", "global-out-of-bounds", "byte 288"),
]


def launched(name, size, body):
    return (
        f"void {name}_vf(int32_t* y) {{ int t = threadIdx.x; {body}; }} "
        f"void {name}(int32_t* y) {{ asc_vf_call<{name}_vf>({size}, y); }}\n"
    )


@pytest.fixture(scope="module")
def library(build_kernel):
    kernels = {f"fault{i}": fault[:2] for i, fault in enumerate(FAULTS)}
    kernels |= {f"threads{i}": ("dim3(72)", body) for i, (body, _) in enumerate(THREADS)}
    source = PRELUDE + "".join(launched(name, *rest) for name, rest in kernels.items())
    source += "void values(float* y) {" + "".join(f"*y++ = {code};\n" for code, _ in VALUES) + "}"
    return build_kernel(source, [*kernels, "values", "register_level", "grid", "hifloat8", "divide32", "divide64"])


def test_every_thread_of_every_core_knows_its_place(library):
    (y,) = library.run("grid", np.zeros(72, np.int32), cores=3)
    assert y.tolist() == [3000 + z * 100 + row * 10 + x for z, row, x in np.ndindex(2, 3, 4)] * 3


def test_a_call_with_no_launch_size_runs_once(library):
    assert library.run("register_level", np.zeros(2, np.int32))[0].tolist() == [3, 4]


@pytest.mark.parametrize("index", range(len(THREADS)), ids=[body[:60] for body, _ in THREADS])
def test_threads_cooperate(library, index):
    (y,) = library.run(f"threads{index}", np.zeros(72, np.int32))
    assert y.tolist() == THREADS[index][1].tolist()


@pytest.mark.parametrize("bits", [32, 64])
def test_division_by_magic_number_is_exact(library, bits):
    random, dtype = np.random.default_rng(bits), np.dtype(f"uint{bits}")
    x, d = random.integers(0, 2 ** (bits - 1), (2, 4096), dtype)
    d = np.maximum(d >> random.integers(0, bits, 4096, dtype), 1)
    assert library.run(f"divide{bits}", x, d)[0].tolist() == (x // d).tolist()


def test_scalar_functions_beside_the_standard_library(library):
    (y,) = library.run("values", np.zeros(len(VALUES), np.float32))
    np.testing.assert_allclose(y, [value for _, value in VALUES], rtol=1e-6)


def test_hifloat8_has_its_documented_values_and_rounds_to_the_nearest(library):
    x = np.float32(2 ** np.random.default_rng(8).uniform(-22, 15, 4096) * (-1) ** np.arange(4096))
    rounded, values = library.run("hifloat8", x, np.zeros(256, np.float32))
    steps = {exponent: 8 if abs(exponent) < 4 else 4 if abs(exponent) < 8 else 2 for exponent in range(-15, 16)}
    normal = [2.0**exponent * (1 + i / count) for exponent, count in steps.items() for i in range(count)]
    assert sorted(values[:128]) == [0, *2.0 ** np.arange(-22, -15), *normal[:-1], np.inf]
    assert (values[0b0_01_01_110], values[0x6F], np.isnan(values[0x80])) == (14, np.inf, True)
    assert rounded.tolist() == values[np.nanargmin(abs(x[:, None] - values.astype(float)), axis=1)].tolist()


@pytest.mark.parametrize("index", range(len(FAULTS)), ids=[fault[3] for fault in FAULTS])
def test_misuse_is_reported_at_its_line(library, index):
    finding = library.finding(f"fault{index}", np.zeros(72, np.int32))
    assert (finding.kind, finding.line) == (FAULTS[index][2], PRELUDE.count("\n") + 1 + index)
    assert FAULTS[index][3] in finding.message
