"""SoftMax, the normalisations and the Select that goes with them, against NumPy."""

import numpy as np
import pytest

from tests.support.slots import Statements, assert_close, blank

PREAMBLE = """
const SoftMaxTiling plan;
// A call with no scratch takes the UB above the slots.
struct Slots : TPipe { TBuf<> all; Slots() { InitBuffer(all, 7 * 1024); } };
constexpr SoftMaxShapeInfo shape{3, 16, 3, 11};
constexpr LayerNormConfig asVariance{true, true, false, false};
constexpr WelfordUpdateConfig keepsRest{true};
constexpr WelfordFinalizeConfig corrected{true};
// Two pieces of 16 values and one of `last`, into slots 1 and 2.
void accumulate(uint32_t last) {
    Duplicate(F(1), 0.0f, 16); Duplicate(F(2), 0.0f, 16);
    WelfordUpdate(F(1), F(2), F(1), F(2), F(5), {1, 16, 16, 1.0f});
    WelfordUpdate(F(3), F(3)[16], F(1), F(2), F(5)[16], SCRATCH, {1, 16, 16, 0.5f});
    WelfordUpdate<float, float, false, keepsRest>(F(1), F(2), F(3), F(3)[16], F(5)[32], {1, 16, last, 1.0f / 3});
}
"""
BODIES = {
    "softmax": "SoftMax(F(0), F(1), F(2), F(3), plan, shape); SoftMax(H(4), H(4), plan, shape)",
    "gradient": """SoftmaxGrad(F(0), F(2), F(3), SCRATCH, plan, false, shape);
        SoftmaxGrad(F(1), F(2), F(3), plan, true, shape)""",
    "layer_norm": """LayerNorm(F(0), F(1), F(1)[8], F(3), F(4), F(5), 0.25f, SCRATCH, {3, 11, 16}, {3, 11});
        LayerNorm<float, float, false, asVariance>(F(2), F(1)[16], F(1)[25], F(3), {}, {}, 0, {3, 11, 16}, {3, 11})""",
    "normalize": """Normalize<float, half, false, NLCFG_NOBETA>(H(0), F(1), F(2), F(2)[8], H(3), F(4), {}, SCRATCH,
        0.25f, {3, 11, 16})""",
    "even": "accumulate(16); WelfordFinalize(F(0), F(0)[1], F(1), F(2), {3, 16, 3, 16, 0, 0, 1.0f / 16, 1.0f / 48})",
    "tail": """accumulate(5); WelfordFinalizePara para{3, 16, 3, 5, 2, 11, 1.0f / 16, 1.0f / 37, 1.0f / 36};
        WelfordFinalize(F(0), F(0)[1], F(1), F(2), SCRATCH, para);
        WelfordFinalize<false, corrected>(F(0)[2], F(0)[3], F(1), F(2), I(4), para)""",
    "other_tiling": "LayerNorm(F(0), F(1), F(2), F(3), F(4), F(5), 0.25f, {3, 11, 16}, {3, 12})",
    "select": """Select(F(0), F(2), 9.0f, B(3), SCRATCH, {3, 16, 32});
        SelectWithBytesMask(F(1), 9.0f, F(2), B(3), SCRATCH, {3, 16, 32})""",
    "ragged": "SoftMax(F(0), F(1), plan, {3, 11, 3, 11})",
}
X, Y = np.random.default_rng(0).normal(1, 2, (2, 3, 16)).astype("f4")
ROWS = np.float64(X[:, :11])


@pytest.fixture(scope="module")
def run(build_kernel):
    return Statements(build_kernel, {name: f"Slots pipe; {body}" for name, body in BODIES.items()}, preamble=PREAMBLE)


def test_softmax_leaves_out_the_padding(run):
    y, sums, maxima, _, halves = run("softmax", blank(3, 16), blank(3, 8), blank(3, 8), X, X.astype("f2"))
    most = ROWS.max(1, keepdims=True)
    total = np.exp(ROWS - most).sum(1, keepdims=True)
    assert_close(y[:, :11], np.exp(ROWS - most) / total)
    assert_close(halves[:, :11], y[:, :11], 2e-3)
    assert_close(sums, total)
    assert_close(maxima, most)


def test_softmax_gradient(run):
    dx, front, *_ = run("gradient", blank(3, 16), blank(3, 8), Y, X)
    total = (Y[:, :11] * ROWS).sum(1, keepdims=True)
    assert_close(front, total)
    assert_close(dx[:, :11], (Y[:, :11] - total) * ROWS)


def test_layer_norm(run):
    y, statistics, bare, *_ = run("layer_norm", blank(3, 16), blank(32), blank(3, 16), X, Y[0], Y[1])
    centred, variance = ROWS - ROWS.mean(1, keepdims=True), ROWS.var(1, keepdims=True)
    assert_close(y[:, :11], centred / np.sqrt(variance + 0.25) * Y[0, :11] + Y[1, :11])
    assert_close(bare[:, :11], centred / np.sqrt(variance))
    assert_close(statistics[:3], ROWS.mean(1))
    assert_close(statistics[8:11], (ROWS.var(1) + 0.25) ** -0.5)
    assert_close(statistics[25:28], ROWS.var(1))


def test_normalize(run):
    given = np.float32([1, 2, 3, *[0] * 5, 0.75, 3.75, 15.75])
    y, rstd, *_ = run("normalize", blank(3, 16, dtype="f2"), blank(3), given, X.astype("f2"), Y[0])
    assert list(rstd) == [1, 0.5, 0.25]
    assert_close(y[:, :11], (ROWS - given[:3, None]) * rstd[:, None] * Y[0, :11], 1e-2)


def test_welford_merges_pieces(run):
    arrays = blank(4), blank(1), blank(1), blank(1), np.int32([3] * 5 + [2] * 11), X
    assert_close(run("even", *arrays)[0][:2], [X.mean(), X.var()])
    x = X.ravel()[:37]
    assert_close(run("tail", *arrays)[0], [x.mean(), x.var(), x.mean(), x.var(ddof=1)])


def test_select_by_a_mask_with_longer_rows(run):
    mask = np.arange(96).reshape(3, 32) % 5 == 0
    first, second, *_ = run("select", blank(3, 16), blank(3, 16), X, mask)
    np.testing.assert_array_equal(first, np.where(mask[:, :16], 9, X))
    np.testing.assert_array_equal(second, np.where(mask[:, :16], X, 9))


@pytest.mark.parametrize(("name", "text"), [("other_tiling", "a tiling for 12"), ("ragged", "whole 32-byte blocks")])
def test_shapes_that_the_device_would_get_wrong(run, name, text):
    assert text in str(run.finding(name))
