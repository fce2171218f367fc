"""The device compiler's own vector instructions and copies on ascend910b, against NumPy."""

import numpy as np
import pytest

from tests.support.slots import SLOT_BYTES, Statements, assert_close, blank

PREAMBLE = f"""
template <class T = float> T* P(int index) {{ return reinterpret_cast<T*>(slot<T>(index).GetPhyAddr()); }}
template <class T = float> T* G(int index) {{ return (T*)(ascbuild::running->arguments[0] + index * {SLOT_BYTES}); }}
#define ONE 1, 1, 1, 8, 8
#define TWO_SOURCES 1, 1, 1, 1, 8, 8, 8
"""
BODIES = {
    "arithmetic": f"""set_vector_mask(0, 0xFF); vsub(P(0), P(1), (float*){2 * SLOT_BYTES}, 2, 1, 1, 1, 1, 2, 0);
        vmuls(P(0), P(0), 0.5f, 2, 1, 1, 1, 1); vexp(P(0), P(0), 2, 1, 1, 1, 1); vmla(P(2), P(1), P(1), TWO_SOURCES)""",
    "casts": """set_mask_count(); set_vector_mask(0, 4); vconv_f322s32f(P<int32_t>(0), P(3), ONE);
        vconv_f322s32a(P<int32_t>(1), P(3), ONE); vconv_f322f16(P<half>(2), P(3), 1, 1, 1, 4, 8); set_mask_norm()""",
    "reductions": """vcadd(P(0), P(3), 2, 1, 1, 8, false); vcmax(P(1), P(3), 1, 1, 1, 8, Order_t::INDEX_VALUE);
        vcgmin(P(2), P(3), 1, 1, 1, 8)""",
    "selections": """vcmp_gt(P(3), P(4), TWO_SOURCES); vsel(P(0), P(3), P(4), TWO_SOURCES);
        vcmpvs_lt(P<uint8_t>(5), P(3), 9.0f, 2, 1, 1, 8, 8); vector_dup(P(1), -1.0f, ONE); set_cmpmask(P(1));
        vsel(P(1), P(3), P<uint8_t>(5), 2, 1, 1, 1, 8, 8, 8, 1);
        vector_dup(P<uint32_t>(2), (uint32_t)F(5).GetPhyAddr(), ONE); set_cmpmask(P(2));
        vsel(P(2), P(3), P(4), 2, 1, 1, 1, 8, 8, 8, 2)""",
    "moves": """set_vector_mask(0, 0xF); vbrcb(P<uint32_t>(0), P<uint32_t>(3), 1, 8, 1);
        vgather(P<uint32_t>(1), P<uint32_t>(4), (uint32_t)F(3).GetPhyAddr(8), 8, 1); ResetMask();
        vreducev2(P<uint32_t>(2), P<uint32_t>(3), P<uint32_t>(3), 1, 1, 2, 8, 0)""",
    "copies": """copy_gm_to_ubuf(P(0), G(3), 0, 2, 1, 1, 0); set_mov_pad_val(GetScalarBitcodeValue(7.0f));
        copy_gm_to_ubuf_align_b32(P(1), G(3), 0, 1, 20, 1, 2, 0, 0); PipeBarrier<PIPE_ALL>();
        set_atomic_f32(); set_atomic_max(); copy_ubuf_to_gm_align_b32(G(3), P(1), 0, 1, 8, 0, 0, 0, 0);
        set_atomic_none(); PipeBarrier<PIPE_ALL>(); copy_gm_to_ubuf(P(2), G(3), 0, 1, 1, 0, 0)""",
    "misaligned": "vabs(P(0) + 1, P(1), ONE)",
    "overrun": "copy_gm_to_ubuf(P(0), G(5), 0, 1, 64, 0, 0)",
}
X = np.random.default_rng(1).permutation(128).astype("f4")


@pytest.fixture(scope="module")
def run(build_kernel):
    return Statements(build_kernel, BODIES, "ascend910b", PREAMBLE)


def test_arithmetic_goes_by_strides_and_the_mask(run):
    x, y = X[:32].reshape(4, 8) / 32, X[32:48]
    powers, _, sums = run("arithmetic", blank(2, 8), x, y / 32)
    assert_close(powers, np.exp((x[::2] - y[:8] / 32) / 2))
    assert_close(sums, y / 32 + np.pad(x[0] ** 2, (0, 8)))


def test_a_casts_last_letter_is_its_rounding(run):
    x = np.float32([-2.5, 0.5, 1.75, 2.5, 9])
    down, away, narrow, _ = run("casts", *blank(2, 5, dtype="i4"), blank(5, dtype="f2"), x)
    assert (list(down), list(away), list(narrow)) == ([-3, 0, 1, 2, 0], [-3, 1, 2, 3, 0], [*x[:4], 0])


def test_reductions(run):
    sums, best, least, _ = run("reductions", blank(2), blank(2), blank(8), X)
    assert list(sums) == list(X.reshape(2, 64).sum(1))
    assert (best.view("u4")[0], best[1]) == (X[:64].argmax(), X[:64].max())
    assert list(least) == list(X[:64].reshape(8, 8).min(1))


def test_the_three_modes_of_selection(run):
    by_register, with_scalar, by_address, *_ = run("selections", blank(64), blank(128), blank(128), X, X[::-1])
    assert list(by_register) == list(np.maximum(X, X[::-1])[:64])
    assert list(with_scalar) == list(np.where(X < 9, X, -1))
    assert list(by_address) == list(np.where(X < 9, X, X[::-1]))


def test_moves(run):
    spread, gathered, odd, *_ = run("moves", blank(64), blank(5), blank(32), X, np.uint32([12, 0, 4, 40]))
    assert list(spread) == list(X[:8].repeat(8))
    assert list(gathered) == [*X[[11, 8, 9, 18]], 0]
    assert list(odd) == list(X[1:64:2])


def test_copies(run):
    x = np.arange(24, dtype="f4")
    rows, padded, larger, _ = run("copies", blank(16), blank(8), blank(3), x)
    assert (list(rows), list(padded), list(larger)) == ([*x[:8], *x[16:]], [7, *x[:5], 7, 7], [7, 1, 2])


@pytest.mark.parametrize(("body", "kind"), [("misaligned", "ub-misaligned"), ("overrun", "global-out-of-bounds")])
def test_they_are_checked(run, body, kind):
    assert run.finding(body).kind == kind
