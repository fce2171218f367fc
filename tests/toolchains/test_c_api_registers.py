"""The C API on ascend950, whose vector calls have their operands in registers."""

import ml_dtypes
import numpy as np
import pytest

from ascbuild.errors import UnsupportedError
from tests.support.c_kernels import CKernels
from tests.support.kernels import CompileError

RANDOM = np.random.default_rng(6)
F, G = (RANDOM.integers(-400, 400, (2, 256)) / 4).astype(np.float32)
H = (RANDOM.integers(-40, 40, 512) / 4).astype(np.float16)
U = np.arange(1, 257, dtype=np.uint32)
W = RANDOM.integers(0, 1 << 32, 256, dtype=np.uint32)
B = RANDOM.integers(0, 256, 1024, dtype=np.uint8)
ORDER = RANDOM.permutation(64).astype(np.uint32)
BF = (np.arange(-64, 64) / 8).astype(ml_dtypes.bfloat16)
FP4 = BF.astype(ml_dtypes.float4_e2m1fn)
A, C = F[:64], G[:64]

# IN loads the registers a and b from x and y, and OUT stores a register in z.
PRELUDE = """
#define IN(V) V a, b, r; vector_bool m, all = asc_create_mask_b8(PAT_ALL); asc_loadalign(a, x); asc_loadalign(b, y)
#define OUT(r) asc_storealign(AS(u32, z), (vector_uint32_t)r, all)
#define FLOATS IN(vector_float)
#define WORDS IN(vector_uint32_t)
"""


def spaced(values, step, first=0):
    result = np.zeros(values.size * step, values.dtype)
    result[first::step] = values
    return result


def paired(codes):
    return codes[0::2] | codes[1::2] << 4


# The dtype of x, y and z, a body, x, y, and what z must hold.
RESULTS = [
    ("f32", "FLOATS; u32 n = 9; asc_sub(r, a, b, asc_update_mask_b32(n)); OUT(r)", F, G, (A - C)[:9]),
    ("f32", "FLOATS; r = b; asc_madd(r, a, a, all); asc_axpy(r, b, 2, all); OUT(r)", F, G, C * A + A + 2 * C),
    ("f32", "FLOATS; asc_lt_scalar(m, a, 3, all); asc_select(r, a, b, m); OUT(r)", F, G, np.where(A < 3, A, C)),
    ("f32", "FLOATS; asc_copy(a, b, asc_create_mask_b32(PAT_Q)); OUT(a)", F, G, np.r_[C[:16], A[16:]]),
    ("f32", "FLOATS; asc_ceil(r, a, all); OUT(r)", F, G, np.ceil(A)),
    ("f32", "FLOATS; asc_arange_descend(r, 5); OUT(r)", F, G, np.arange(68, 4, -1, dtype=np.float32)),
    ("f32", "FLOATS; asc_reduce_min(r, a, all); OUT(r)", F, G, np.uint32([A.min().view(np.uint32), A.argmin()])),
    ("f32", "FLOATS; asc_reduce_sum_datablock(r, a, all); OUT(r)", F, G, A.reshape(8, 8).sum(1)),
    (
        "u32",
        "WORDS; asc_add(m, r, a, b, all); asc_addc(m, r, a, b, m, all); OUT(r)",
        W,
        W[::-1].copy(),
        (W + W[::-1] + (W + W[::-1] < W))[:64],
    ),
    ("u32", "WORDS; asc_shiftright_scalar(r, a, 3, all); OUT(r)", W, None, W[:64] >> 3),
    ("u32", "WORDS; asc_deintlv(a, r, a, b); OUT(r)", U, W, np.r_[U[:64], W[:64]][1::2]),
    ("u32", "WORDS; asc_gather(r, a, b); OUT(r)", W, ORDER + 64, W[ORDER]),
    ("u32", "WORDS; asc_gather(r, x, b, all); OUT(r)", W, ORDER * 4, W[ORDER * 4]),
    ("u32", "WORDS; asc_scatter(z, a, b, all)", W, ORDER, W[ORDER.argsort()]),
    (
        "u32",
        "WORDS; asc_copy(m, a, 3); asc_duplicate_scalar(r, 1, m); OUT(r)",
        B,
        None,
        np.uint32(np.unpackbits(B[24:32], bitorder="little")),
    ),
    (
        "f32",
        "FLOATS; vector_int16_t s; asc_float2int16_rd_v2(s, a, all); OUT(s)",
        F,
        G,
        spaced(np.int16(np.floor(A)), 2, 1),
    ),
    ("f16", "IN(vector_half); vector_float f; asc_half2float_v2(f, a, all); OUT(f)", H, None, np.float32(H[1:128:2])),
    (
        "f32",
        "FLOATS; vector_fp8_e5m2_t s; asc_float2e5m2_rn_v3(s, a, all); OUT(s)",
        F,
        G,
        spaced(A.astype(ml_dtypes.float8_e5m2).view(np.uint8), 4, 2),
    ),
    (
        "f32",
        "IN(vector_float); vector_fp4x2_e2m1_t s; asc_bfloat162e2m1x2_rn_v2(s, (vector_bfloat16_t)a, all); OUT(s)",
        BF,
        None,
        spaced(paired(FP4.view(np.uint8)), 4, 1),
    ),
    (
        "f32",
        "FLOATS; vector_bfloat16_t s; asc_e2m1x22bfloat16_v3(s, (vector_fp4x2_e2m1_t)a, all); OUT(s)",
        spaced(paired(FP4.view(np.uint8)), 4, 2),
        None,
        FP4.astype(BF.dtype).view(np.uint16),
    ),
    (
        "f16",
        "IN(vector_half); vector_int4x2_t s; asc_half2int4x2_ru_sat(s, a, all); asc_int4x22half(r, s, all); OUT(r)",
        H,
        None,
        np.clip(np.ceil(H[:128]), -8, 7),
    ),
    (
        "f32",
        "FLOATS; vector_hifloat8_t s; asc_float2hif8_rna_v4(s, a, all); asc_hif82float_v4(r, s, all); OUT(r)",
        np.float32([1.0625, -14.4, 104, 0.3]),
        None,
        np.float32([1.125, -14, 112, 0.3125]),
    ),
    # A name's own saturation counts once CTRL[60] is clear.
    (
        "u32",
        "const u64 old = asc_get_ctrl(); asc_set_ctrl(old & ~(1ul << 60)); WORDS; vector_uint8_t s, t; "
        "asc_uint322uint8(s, a, all); asc_uint322uint8_sat_v4(t, a, all); asc_or(s, s, t, all); OUT(s); "
        "asc_set_ctrl(old)",
        U * 7,
        None,
        (U * 7 & 255 | np.minimum(U * 7, 255) << 24)[:64],
    ),
    ("u8", "IN(vector_uint8_t); asc_loadalign_unpack4(r, x, 64); OUT(r)", B, None, np.uint32(B[64:128])),
    ("u8", "IN(vector_uint8_t); asc_loadalign_downsample(r, x); OUT(r)", B, None, B[:512:2]),
    ("u32", "WORDS; asc_loadalign_brc_elem2datablock(r, x + 8); OUT(r)", U, None, U[8:16].repeat(8)),
    (
        "u32",
        "WORDS; for (int i = 0; i < 2; ++i) { asc_loadalign_postupdate(r, x, 2, 16, all); "
        "asc_storealign_pack_postupdate(z, r, 32, all); }",
        U,
        None,
        np.uint16(U.reshape(-1, 8)[::2]),
    ),
    ("u32", "WORDS; asc_storealign_intlv(z, a, b, 8)", U, W, np.r_[np.zeros(8, np.uint32), np.c_[U, W][:64].ravel()]),
    ("u32", "WORDS; asc_load(r, x + 3); asc_store(z + 1, r, 5)", U, None, np.uint32([0, 4, 5, 6, 7, 8])),
    ("u32", "WORDS; asc_loadalign(m, x, 32); asc_not(m, m, all); asc_storealign(z, m)", B, None, ~B[32:64]),
    (
        "u32",
        "asc_clear_ar_spr(); WORDS; vector_store_unalign held; for (int i = 0; i < 2; ++i) { "
        "asc_squeeze_with_status(r, a, asc_create_mask_b32(PAT_M3)); asc_storeunalign_postupdate(z + 1, held, r); } "
        "asc_storeunalign_post(z + 1, held); asc_sync(); z[0] = asc_get_squeeze_status()",
        U,
        None,
        np.uint32([176, *U[:64:3], *U[:64:3]]),
    ),
    ("u32", "asc_copy_gm2ub_align(z, gm, 4, 8, 0, 0, false, 0, 20, 8)", U, None, U[:20].reshape(4, 5)[:, :2]),
    (
        "u32",
        "asc_set_copy_pad_val(9u); asc_set_gm2ub_loop_size(2, 1); asc_set_gm2ub_loop1_stride(400, 32); "
        "asc_copy_gm2ub_align(z, gm, 1, 24, 0, 0, true, asc_load_l2_cache_mode::NOTALLOC_KEEP, 0, 0); "
        "asc_set_gm2ub_loop_size(1, 1)",
        U,
        None,
        np.uint32([*U[:6], 9, 9, *U[100:106], 9, 9]),
    ),
    (
        "u32",
        "asc_copy_ub2gm_align(gm, x, 2, 8, asc_store_l2_cache_mode::NORMAL_FIRST_VICTIM, 12, 32); asc_sync(); "
        "asc_copy_gm2ub(z, gm, 32)",
        U,
        None,
        np.uint32([1, 2, 3, 9, 10, 6, 7, 8]),
    ),
    (
        "u32",
        "asc_set_ndim_loop0_stride(1, 16); asc_set_ndim_loop1_stride(5, 1); asc_ndim_pad_count_config pads; "
        "pads.loop1_rp_count = 1; asc_set_ndim_pad_count(pads); asc_set_ndim_pad_value(7u); "
        "asc_ndim_copy_gm2ub(z, gm, 4, 3, 1, 1, 1, 1, 0, true, 0)",
        U,
        None,
        np.pad(U.reshape(16, 16)[:4, :3].T, [(0, 1), (1, 0)], constant_values=7),
    ),
    (
        "u32",
        "z[0] = asc_atomic_sub(gm + 9, 4); z[1] = asc_atomic_cas(gm + 9, 6, 2); z[2] = asc_atomic_inc(gm + 9, 2); "
        "z[3] = asc_atomic_exch(gm + 9, 1); z[4] = asc_float2int32_ru(2.25f)",
        U,
        None,
        np.uint32([10, 6, 2, 0, 3]),
    ),
]

# A body on floats, the kind of its finding, a part of the statement to blame, and a pattern for the message.
FAULTS = [
    (
        "asc_lock(PIPE_MTE2, 1); asc_copy_gm2ub(x, gm, 256); asc_unlock(PIPE_MTE2, 1); asc_lock(PIPE_V, EITHER(2, 1)); "
        "FLOATS; OUT(a); asc_unlock(PIPE_V, EITHER(2, 1))",
        "missing-sync",
        "FLOATS",
        "^asc_loadalign: pipe V reads .* asc_sync_notify",
    ),
    (
        "asc_lock(PIPE_V, 0); asc_unlock(EITHER(PIPE_S, PIPE_V), 0)",
        "bad-argument",
        "EITHER",
        "^asc_unlock: .* asc_lock",
    ),
    (
        "asc_lock(PIPE_V, 0); asc_unlock(PIPE_V, 0, EITHER(ASC_LOCK_NON_BLOCK, ASC_LOCK_BLOCK))",
        "bad-argument",
        "EITHER",
        "other mode",
    ),
    (
        "FLOATS; asc_storealign(y + 64, a, all); if (!isWrong) asc_mem_bar(VST_VLD); asc_loadalign(r, y + 64); "
        "asc_storealign(z, r, all)",
        "missing-membar",
        "(r, y + 64)",
        r"put asc_mem_bar\(VST_VLD\)",
    ),
    (
        "FLOATS; { vector_store_unalign held; asc_storeunalign(fresh, held, a, 13); "
        "if (!isWrong) asc_storeunalign_post(fresh, held, 13); } asc_sync(); asc_copy_ub2gm_align_sync(gm, fresh, 52)",
        "uninitialized-read",
        "a, 13",
        "call asc_storeunalign_post",
    ),
    (
        "FLOATS; asc_loadalign_upsample(m, AS(u32, x), EITHER(4, 16))",
        "ub-misaligned",
        "EITHER",
        "^asc_loadalign_upsample: ",
    ),
    ("FLOATS; asc_store(z, a, EITHER(65, 64))", "bad-argument", "EITHER", "^asc_store: the count is 65"),
    ("FLOATS; asc_intlv(r, EITHER(r, a), a, b)", "operand-overlap", "EITHER", "^asc_intlv: "),
    ("asc_copy_gm2ub_align(z, gm, 2, 8, 0, 0, false, 0, 8, EITHER(40, 32))", "bad-argument", "EITHER", "40 bytes"),
    (
        "asc_ndim_copy_gm2ub(z, gm, 1, 1, EITHER(0, 1), 1, 1, 0, 0, true, 0)",
        "bad-argument",
        "EITHER",
        "^asc_ndim_copy_gm2ub: ",
    ),
    (
        "asc_copy_ub2gm(gm, x, 32); if (!isWrong) asc_sync(); asc_atomic_add(gm, 1)",
        "missing-sync",
        "asc_atomic_add",
        "^asc_atomic_add: pipe S",
    ),
]


@pytest.fixture(scope="module")
def kernels(build_kernel):
    faults = [("f32", row[0]) for row in FAULTS]
    return CKernels.build(build_kernel, [row[:2] for row in RESULTS] + faults, "ascend950", PRELUDE)


@pytest.mark.parametrize(("body", "x", "y", "expected"), [row[1:] for row in RESULTS], ids=[row[1] for row in RESULTS])
def test_a_call_agrees_with_numpy(kernels, body, x, y, expected):
    kernels.assert_gives(body, x, y, expected)


@pytest.mark.parametrize(("body", "kind", "blamed", "message"), FAULTS, ids=[row[0] for row in FAULTS])
def test_a_fault_is_found_in_the_words_of_the_c_api(kernels, body, kind, blamed, message):
    kernels.assert_finds(body, F, G, kind, blamed, message)


def test_a_wrong_dtype_does_not_compile(build_kernel):
    source = """#include "c_api/asc_simd.h"
void kernel() {
    vector_int32_t a; vector_bool all; float* ub;
    asc_exp(a, a, all);
    asc_loadalign(a, ub);
}"""
    with pytest.raises(CompileError) as refused:
        build_kernel(source, ["kernel"])
    for words in "asc_exp: it takes half", "asc_loadalign: the pointer and":
        assert words in str(refused.value)


LOOPS = """#include <cstdio>
#include "acl/acl.h"
#include "c_api/asc_simd.h"
__simd_vf__ inline void pick(__ubuf__ int* to, __ubuf__ int* from, bool hasCounter) {
    vector_int32_t lanes;
    for (uint16_t unrelated = 0; unrelated < 5; ++unrelated) asc_arange(lanes, 0);
    asc_store(from, lanes);
    asc_mem_bar(VST_VLD);
    for (uint16_t row = 0; row < 2; row++)
        for (uint16_t column = 0; column < 3; ++column) {
            asc_loadalign_brc_elem(lanes, from, asc_update_addr_reg_b32(20, 2));
            asc_storealign_1st(to + 3 * row, lanes, asc_update_addr_reg_b32(1));
        }
    while (!hasCounter) asc_loadalign(lanes, from, asc_update_addr_reg_b32(64));
}
__global__ __vector__ void kernel(__gm__ int* out, bool hasCounter) {
    __ubuf__ int from[64], to[8];
    asc_vf_call<pick>(to, from, hasCounter);
    asc_sync();
    asc_copy_ub2gm_align(out, to, 24);
}
int main(int count, char**) {
    int *device, picked[6];
    aclInit(nullptr), aclrtSetDevice(0), aclrtMalloc((void**)&device, 24, ACL_MEM_MALLOC_HUGE_FIRST);
    kernel<<<1, 0>>>(device, count == 1);
    aclrtSynchronizeDevice(), aclrtMemcpy(picked, 24, device, 24, ACL_MEMCPY_DEVICE_TO_HOST);
    for (int one : picked) printf("%d ", one);
    aclrtFree(device), aclrtResetDevice(0), aclFinalize();
}
"""


def test_an_address_register_follows_the_innermost_loops_around_it(build_program):
    program = build_program(LOOPS, "ascend950")
    assert program.output() == "0 2 4 20 22 24 "
    with pytest.raises(UnsupportedError, match="counters of the loops"):
        program.run("while")
