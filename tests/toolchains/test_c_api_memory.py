"""The C API on ascend910b, whose vector calls have their operands in UB."""

import numpy as np
import pytest

from tests.support.c_kernels import CKernels

RANDOM = np.random.default_rng(5)
F, G = (RANDOM.integers(-400, 400, (2, 256)) / 4).astype(np.float32)
H = (RANDOM.integers(-40, 40, 512) / 4).astype(np.float16)
S = RANDOM.integers(-300, 300, 512).astype(np.int16)
U = np.arange(1, 257, dtype=np.uint32)
OFFSETS = RANDOM.permutation(256).astype(np.uint32) * 4
BLOCKS = RANDOM.permutation(32).astype(np.uint32) * 32


def packed(bits):
    return np.packbits(bits, bitorder="little")


def records(scores, indices):
    order = np.argsort(-scores, kind="stable")
    return np.stack([scores[order].view(np.uint32), indices[order]], axis=1)


def padded(rows, left, right, value):
    return np.pad(rows, [(0, 0), (left, right)], constant_values=value)


def nibbles(values):
    whole = np.clip(np.floor(values), -8, 7).astype(np.int8).view(np.uint8) & 15
    return whole[0::2] | whole[1::2] << 4


# The dtype of x, y and z, a body, x, y, and what z must hold.
RESULTS = [
    ("f32", "asc_add(z, x, y, 70)", F, G, (F + G)[:70]),
    ("f32", "asc_sub(z, x, y, 2, 1, 2, 1, 8, 16, 0)", F, G, F.reshape(-1, 8)[::2].ravel() - np.tile(G[:64], 2)),
    ("f32", "asc_set_vector_mask(0, 5); asc_abs(z, x, 1, 1, 1, 8, 8)", F, G, np.abs(F[:3]) * np.float32([1, 0, 1])),
    (
        "f32",
        "asc_set_ctrl(asc_get_ctrl() | 1ul << 56); asc_set_vector_mask(0, 99); "
        "asc_abs(z, x, 1, 1, 1, 8, 8); asc_init()",
        F,
        G,
        np.abs(F[:99]),
    ),
    # One call may add to what its own earlier repeat has written.
    ("f32", "asc_add(z, x, z, 4, 1, 1, 1, 0, 8, 0)", F, G, F.reshape(4, 64).sum(0)),
    ("f32", "asc_sub_scalar_sync(z, x, 3, 64); asc_fma(z, x, y, 64)", F, G, (F - 3 + F * G)[:64]),
    ("f32", "asc_duplicate_sync(z, 2, 9); asc_mul_add(z, x, y, 9)", F, G, (F * 2 + G)[:9]),
    ("f32", "asc_duplicate_sync(z, 2, 80); asc_axpy(z, AS(f16, x), 3, 80)", H, None, H[:80].astype(np.float32) * 3 + 2),
    ("f32", "asc_add_relu(AS(f16, z), x, y, 100)", F, G, np.maximum(F + G, 0)[:100].astype(np.float16)),
    ("i16", "asc_shiftright_round(z, x, 2, 50)", S, None, (S[:50] + 2) >> 2),
    ("f32", "asc_float2int32_rd(AS(i32, z), x, 130)", F, None, np.floor(F[:130]).astype(np.int32)),
    ("f32", "asc_float2int32_rna(AS(i32, z), x, 130)", F, None, np.trunc(F + np.sign(F) / 2)[:130].astype(np.int32)),
    ("f16", "asc_half2int8_ru(AS(i8, z), x, 2, 1, 1, 4, 8)", H, None, np.ceil(H[:256]).astype(np.int8)),
    ("f16", "asc_half2int4_rd(AS(int4b_t, z), x, 200)", H, None, nibbles(H[:200])),
    ("f16", "asc_int42half(z, AS(int4b_t, x), 200)", nibbles(H), None, np.clip(np.floor(H[:200]), -8, 7)),
    (
        "i16",
        "asc_set_deq_scale(0.5f, -3, true); asc_deq_int162b8_h(AS(i8, z), x, 32)",
        S,
        None,
        padded(np.clip(np.rint(S[:32] / 2) - 3, -128, 127).astype(np.int8).reshape(2, 16), 16, 0, 0),
    ),
    (
        "i16",
        "f32 scales[16]; i16 offsets[16]; bool signs[16] = {}; "
        "for (int i = 0; i < 16; ++i) scales[i] = offsets[i] = i; "
        "asc_set_deq_scale(AS(u64, fresh), scales, offsets, signs); asc_sync(); asc_vdeq_int162b8_l(AS(u8, z), x, 16)",
        np.int16([2] * 16),
        None,
        np.arange(0, 48, 3, dtype=np.uint8),
    ),
    ("f32", "asc_lt(AS(u8, z), x, y, 2, 1, 1, 1, 8, 8, 8)", F, G, packed(F[:128] < G[:128])),
    ("f32", "asc_ge_scalar(AS(u8, z), x, 7, 3, 1, 1, 8, 8)", F, G, packed(F[:192] >= 7)),
    (
        "f32",
        "asc_gt_sync(x, y, 1, 1, 1, 1, 8, 8, 8); asc_select(z, x, y, 128)",
        F,
        G,
        np.where(np.tile(F[:64] > G[:64], 2), F[:128], G[:128]),
    ),
    ("f32", "asc_pair_reduce_sum(z, x, 128)", F, None, F[:128].reshape(-1, 2).sum(1)),
    ("f32", "asc_datablock_reduce_min(z, x, 4, 1, 1, 8)", F, None, F.reshape(-1, 8).min(1)),
    ("f32", "asc_repeat_reduce_max_only_index(z, x, 256)", F, None, F.reshape(4, 64).argmax(1).astype(np.uint32)),
    (
        "f32",
        "asc_repeat_reduce_max_only_value_sync(fresh, x, 256); asc_get_reduce_max_cnt(z[0], *AS(u32, z + 1))",
        F,
        None,
        np.uint32([F.max().view(np.uint32), F.argmax()]),
    ),
    ("u32", "asc_brcb(z, x, 1, 8, 2)", U, None, U[:16].repeat(8)),
    ("u32", "asc_gather(z, x, y, 100)", U, OFFSETS, U[OFFSETS[:100] // 4]),
    ("u32", "asc_gather_datablock(z, x, y, 8, 1, 2)", U, BLOCKS, U.reshape(-1, 8)[BLOCKS[:16] // 32]),
    ("u32", "asc_reduce(z, x, y, 2, 1, 4, 8, 0)", U, None, U[1:128:4]),
    (
        "u32",
        "asc_reduce_sync(z + 8, x, y, 70); z[0] = asc_get_rsvd_count()",
        U,
        packed(U % 3 == 0),
        np.uint32([23, *[0] * 7, *range(3, 70, 3)]),
    ),
    ("u16", "asc_transpose(z, x)", S, None, S[:256].reshape(16, 16).T),
    (
        "u16",
        "u16* rows[32]; for (int i = 0; i < 16; ++i) { rows[i] = z + 16 * i; rows[16 + i] = x + 32 * i; } "
        "for (int i = 0; i < 4; ++i) asc_set_va_reg(ub_addr8_t(i), rows + 8 * i); "
        "asc_transto5hd_b16(VA0, VA2, 2, 16, 1)",
        S,
        None,
        S.reshape(16, 32).T,
    ),
    (
        "f32",
        "asc_bitsort_sync(fresh, x, AS(u32, y), 2); f32* lists[4] = {fresh, fresh + 64}; "
        "asc_mrgsort4(z, lists, 1, 32, 32, 0, 0, false, 3)",
        F,
        U,
        records(F[:64], U[:64]),
    ),
    ("u32", "asc_copy_gm2ub(z, gm, 3, 2, 1, 0)", U, None, U[:72].reshape(3, 24)[:, :16]),
    ("u32", "asc_copy_ub2ub(z, x, 2, 1, 0, 1)", U, None, padded(U[:16].reshape(2, 8), 0, 8, 0)),
    (
        "u32",
        "asc_set_copy_pad_val(9u); asc_copy_gm2ub_align(z, gm, 2, 20, 1, 2, 4, 0)",
        U,
        None,
        padded(U[:12].reshape(2, 6)[:, :5], 1, 2, 9),
    ),
    (
        "i32",
        "asc_set_atomic_add_int(); asc_copy_ub2gm_align(gm, x, 2, 12, 0, 0, 0, 4); asc_set_atomic_none(); "
        "asc_sync_mte3(0); asc_copy_gm2ub(z, gm, 32)",
        U,
        None,
        np.int32([2, 4, 6, 4, 14, 16, 18, 8]),
    ),
    (
        "i64",
        "z[0] = asc_clz(12); z[1] = asc_ffs(12); z[2] = asc_ffz(7); z[3] = asc_popc(12); z[4] = asc_sflbits(-4); "
        "z[5] = asc_set_nthbit(1, 66)",
        U,
        None,
        np.int64([60, 2, 3, 2, 61, 5]),
    ),
]

# A body on floats, the kind of its finding, a part of the statement to blame, and a pattern for the message.
FAULTS = [
    (
        "asc_abs(fresh, x, 64); if (!isWrong) asc_sync_pipe(PIPE_V); asc_abs(z, fresh, 64)",
        "missing-sync",
        "(z, fresh",
        r"^asc_abs: pipe V reads .* put asc_sync_pipe\(PIPE_V\)",
    ),
    (
        "for (int i = 0; i < 2; ++i) { asc_add(z, z, x, 64); if (!isWrong) asc_sync_pipe(PIPE_V); }",
        "missing-sync",
        "asc_add",
        "PIPE_V",
    ),
    (
        "for (int i = 0; i < 2; ++i) asc_copy_ub2gm(gm + EITHER(0, 8 * i), x, 32)",
        "missing-sync",
        "EITHER",
        r"asc_sync_pipe\(PIPE_MTE3\)",
    ),
    (
        "asc_copy_gm2ub(x, gm, 256); if (!isWrong) asc_sync_mte2(0); asc_abs(z, x, 64)",
        "missing-sync",
        "asc_abs",
        "put asc_sync_notify and asc_sync_wait on MTE2_V",
    ),
    (
        "asc_sync_notify(PIPE_V, PIPE_MTE3, 0); asc_sync_wait(PIPE_V, PIPE_MTE3, EITHER(1, 0))",
        "deadlock",
        "asc_sync_wait",
        "^asc_sync_wait on V_MTE3 .* has no asc_sync_notify",
    ),
    (
        "asc_abs_sync(fresh + 64, x, 8); if (!isWrong) asc_init(); asc_abs(fresh, x, 1, 1, 1, 8, 8); asc_sync(); "
        "asc_copy_ub2ub(z, fresh, 256)",
        "uninitialized-read",
        "1, 1, 1, 8, 8",
        "the mask that an earlier call has left; call asc_set_vector_mask",
    ),
    ("asc_abs_sync(z + EITHER(1, 8), x, 8)", "ub-misaligned", "EITHER", "^asc_abs_sync: "),
    ("asc_abs(x + EITHER(8, 0), x, 64)", "operand-overlap", "EITHER", "^asc_abs: "),
    ("asc_abs(z, x, EITHER(257, 1), 1, 1, 8, 8)", "bad-argument", "EITHER", "^asc_abs: 257 does not fit"),
    ("asc_copy_gm2ub(z, gm, EITHER(40, 64))", "bad-argument", "EITHER", "^asc_copy_gm2ub: 40 bytes"),
    ("asc_copy_gm2ub(z, gm + EITHER(16, 0), 1024)", "global-out-of-bounds", "EITHER", "^asc_copy_gm2ub: "),
    ("asc_copy_gm2ub_align(z, gm, 1, 4, EITHER(9, 0), 0, 0, 0)", "bad-argument", "EITHER", "at most 32 bytes"),
    (
        "if (!isWrong) asc_set_cmp_mask(y); asc_select(z, x, y, 8)",
        "bad-argument",
        "asc_select",
        "call asc_set_cmp_mask",
    ),
    ("asc_shiftright_round(AS(i16, z), AS(i16, x), EITHER(17, 16), 8)", "bad-argument", "EITHER", "from 0 to 16"),
    ("asc_sync_pipe(EITHER(PIPE_S, PIPE_V))", "bad-argument", "EITHER", "^asc_sync_pipe: the scalar pipe"),
]


@pytest.fixture(scope="module")
def kernels(build_kernel):
    faults = [("f32", row[0]) for row in FAULTS]
    return CKernels.build(build_kernel, [row[:2] for row in RESULTS] + faults, "ascend910b")


@pytest.mark.parametrize(("body", "x", "y", "expected"), [row[1:] for row in RESULTS], ids=[row[1] for row in RESULTS])
def test_a_call_agrees_with_numpy(kernels, body, x, y, expected):
    kernels.assert_gives(body, x, y, expected)


@pytest.mark.parametrize(("body", "kind", "blamed", "message"), FAULTS, ids=[row[0] for row in FAULTS])
def test_a_fault_is_found_in_the_words_of_the_c_api(kernels, body, kind, blamed, message):
    kernels.assert_finds(body, F, G, kind, blamed, message)
