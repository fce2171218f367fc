"""The SoftMaxes in pieces, the tiled normalisations, TopK, DropOut and the rearrangements, against NumPy."""

import numpy as np
import pytest

from tests.support.slots import Statements, assert_close, blank

PREAMBLE = """
// A call with no scratch takes the UB above the slots.
struct Slots : TPipe { TBuf<> all; Slots() { InitBuffer(all, 7 * 1024); } };
const SoftMaxTiling plan;
constexpr SoftMaxShapeInfo shape{3, 16, 3, 11};
constexpr SoftmaxConfig unspread{true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
constexpr TopKConfig radix{TopKAlgo::RADIX_SELECT, TopKOrder::SMALLEST};
constexpr TransDataConfig blocked{DataFormat::NCDHW, DataFormat::NDC1HWC0};
constexpr TransDataConfig plain{DataFormat::FRACTAL_Z_3D, DataFormat::NCDHW};
#define S(index) slot<int16_t>(index)
template <class Tiling> Tiling sequences() {
    Tiling tiling;
    tiling.bLength = 1; tiling.sLength = 3; tiling.hLength = tiling.originalHLength = 16;
    return tiling;
}
template <class From, class To> TransDataParams<Layout<From, Stride<>>, Layout<To, Stride<>>> between(From a, To b) {
    return {MakeLayout(a, MakeStride()), MakeLayout(b, MakeStride())};
}
// The last slot holds the type and the tiling's first eight fields.
void transpose() {
    PipeBarrier<PIPE_ALL>();
    const auto at = [](int i) { return U(5).GetValue(i); };
    ConfusionTransposeTiling tiling{at(1), at(2), at(3), at(4), at(5), at(6), at(7), at(8)};
    if (at(0) == 16) Transpose(slot<int8_t>(0), slot<int8_t>(2), TransposeType(16), tiling);
    else Transpose(S(0), S(2), TransposeType(at(0)), tiling);
}
"""
BODIES = {
    "nz": """const uint32_t sizes[] = {3, 32}, real[] = {3, 20};
        auto x = F(3); x.SetShapeInfo({2, sizes, 2, real, DataFormat::NZ});
        LogSoftMax<float, false, true>(F(0), F(1), F(2), x, {TPosition::VECCALC, 8192, 4096}, {});
        SimpleSoftMax<float, false, false, true>(x, F(1), F(2), x, plan)""",
    "adjust": "I(2).SetValue(0, AdjustSoftMaxRes<float, half>(F(0), H(1), 0x3C00, 7.0f, shape))",
    "flash": """SoftmaxFlash(F(0), F(1), F(2), F(4), F(3), F(1), F(2), plan, false, shape);
        SoftmaxFlash(F(0), F(1), F(2), F(5), F(3), F(1), F(2), plan, true, shape)""",
    "flash_v2": """SoftmaxFlashV2<half>(H(0), F(1), F(2), H(4), H(3), F(1), F(2), plan, shape);
        SoftmaxFlashV2<half, true>(H(0), F(1), F(2), H(5), H(3), F(1), F(2), plan, shape)""",
    "unspread": """SoftmaxFlashV2<float, true, false, false, false, unspread>(
        F(0), F(1), F(1)[8], F(1)[16], F(3), F(1)[24], F(2), F(2)[8], plan, shape)""",
    "flash_v3": """SoftmaxFlashV3<half, float, true>(H(0), F(2), F(2)[8], F(2)[16], H(0), H(4), F(3), F(3)[8], F(3)[16],
        plan, {1, 576, 1, 576, 2, 8, 0.75f})""",
    "layer_norm": """auto tiling = sequences<LayerNormTiling>(); auto back = sequences<LayerNormGradTiling>();
        back.lastDimValueBack = 0x3D800000;
        LayerNorm(F(0), F(1), F(1)[8], F(3), F(4), F(4)[16], 0.25f, tiling);
        LayerNormGrad(F(2), F(3), F(5), F(3), F(1)[8], F(1), F(4), 0.25f, back);
        LayerNormGradBeta(F(4), F(4)[16], F(3), F(5), sequences<LayerNormGradBetaTiling>())""",
    "other_norms": """RmsNormTiling rms{1, 3, 16, 11, 1.0f / 11};
        BatchNormTiling batch{3, 16}; batch.firstDimValueBack = 1.0f / 3;
        GroupNormTiling group{1, 6, 8, 3, 2, 8}; group.factor = 1.0f / 16;
        DeepNorm(F(0), F(1), F(1)[8], F(3), F(5), F(4)[16], F(4), 2.0f, 0.25f, sequences<DeepNormTiling>());
        RmsNorm(F(0)[48], F(3), F(4), 0.25f, rms);
        BatchNorm(F(0)[96], F(2), F(2)[16], F(3), F(4), F(4)[16], 0.25f, batch);
        GroupNorm(F(0)[144], F(2)[32], F(2)[40], F(3), F(4), F(4)[16], 0.25f, group)""",
    "gates": """GeGLU(F(0), F(1), F(2), 48); SwiGLU(F(0)[48], F(1), F(2), 2.0f, 48); ReGlu(F(0)[96], F(1), F(2), 48);
        ReduceXorSum(S(3), S(4), S(4)[16], 3); ReduceXorSum(S(3)[16], S(4), S(4)[16], 4)""",
    "topk": """TopkTiling tiling; tiling.sortRepeat = 1;
        TopK<float, true, true>(F(0), I(1), F(2), I(3), B(4), 5, tiling, {3, 32, 32}, false);
        TopK<int32_t, false, false, false, TopKMode::TOPK_NSMALL, radix>(
            I(0)[24], I(1)[24], I(5), {}, {}, 4, {}, {2, 32, 9})""",
    "dropout": """DropOut(F(0), F(1), slot<uint8_t>(2), 0.5f, {3, 16, 32});
        DropOut(F(0)[48], F(1), slot<uint8_t>(3), 0.5f, {3, 16, 2})""",
    "pad": """Pad(F(0), F(3), {1, 2, 9}, {8, 5, 5}); Pad(F(1), F(3), {0, 2, 9}, {6, 8, 5});
        UnPad(F(2), F(3), {0, 3}, {6, 8})""",
    "transpose": "transpose()",
    "to_blocks": "TransData<blocked>(S(0), S(2), between(MakeShape(2, 3, 2, 1, 5), MakeShape(2, 2, 1, 1, 5, 16)))",
    "from_fractals": """TransData<plain>(
            S(0), S(2), between(MakeShape(2, 1, 1, 2, 1, 16, 16), MakeShape(3, 5, 2, 1, 2)))""",
}
X, Y, Z = np.random.default_rng(0).normal(1, 2, (3, 3, 16)).astype("f4")


@pytest.fixture(scope="module")
def run(build_kernel):
    return Statements(build_kernel, {name: f"Slots pipe; {body}" for name, body in BODIES.items()}, preamble=PREAMBLE)


def softmax(x):
    powers = np.exp(x - x.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


def standardised(x, axis):
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 0.25)


def test_softmaxes_in_the_nz_format_with_the_shape_of_the_source(run):
    logarithms, _, _, shares = run("nz", blank(2, 3, 16), blank(1), blank(1), np.stack([X, Y]))
    expected = softmax(np.hstack([X, Y])[:, :20])
    assert_close(np.hstack(logarithms)[:, :20], np.log10(expected))
    assert_close(np.hstack(shares)[:, :20], expected)


def test_rows_with_a_given_maximum_are_filled(run):
    maxima = np.float16([[2], [1], [2]]).repeat(16, 1)
    adjusted, _, found = run("adjust", X, maxima, blank(1, dtype="i4"))
    assert (adjusted == np.where(maxima == 1, 7, X)).all()
    assert found == 1


def test_a_softmax_in_two_pieces_is_that_of_the_whole(run):
    whole = softmax(np.hstack([X[:, :11], Y[:, :11]]))
    second, _, _, factors, *_ = run("flash", blank(3, 16), blank(1), blank(1), blank(3, 8), X, Y)
    assert_close(second[:, :11], whole[:, 11:])
    assert_close(softmax(X[:, :11]) * factors[:, :1], whole[:, :11])

    halves = blank(3, 16, dtype="f2")
    second, sums, _, factors, *_ = run("flash_v2", halves, blank(3, 8), blank(1), halves, np.float16(X), np.float16(Y))
    first = np.exp(X[:, :11] - X[:, :11].max(1, keepdims=True))
    assert_close(np.hstack([first * factors[:, -1:], second[:, :11]]) / sums[:, -1:], whole, 3e-3)


def test_statistics_that_are_not_spread(run):
    earlier = np.float32([[2] * 8, [4] * 8])
    _, results, *_ = run("unspread", blank(1), blank(4, 8), earlier, X)
    tops = X[:, :11].max(1)
    maxima = np.maximum(tops, 4)
    sums = 2 * np.exp(4 - maxima) + np.exp(X[:, :11] - maxima[:, None]).sum(1)
    assert_close(results[:, :3], [tops, sums, maxima, np.exp(4 - maxima)])


def test_softmax_with_shifted_parts(run):
    x = np.random.default_rng(1).normal(0, 1, 576).astype("f2")
    earlier = np.float32([[0.5] * 8, [20] * 8, [3] * 8])
    head, tail, results, _, factor = run("flash_v3", x[:512], x[512:], blank(3, 8), earlier, blank(16, dtype="f2"))
    wide = np.float64(x)
    parts = (wide[:512].reshape(8, 64).sum(1) + wide[512:].reshape(8, 8).sum(1)) / 72
    mean = (wide.mean() + 0.5) / 2
    shifted = wide - 3 * (wide.mean() - parts.repeat(72)) + 3 * (wide.mean() - mean)
    before = 3 + 3 * (0.5 - mean)
    most = max(shifted.max(), before)
    assert_close(np.hstack([head, tail]), np.exp(shifted - most), 1e-3)
    assert_close(results.T, [mean, 20 * np.exp(before - most) + np.exp(shifted - most).sum(), most])
    assert_close(factor, np.exp(before - most), 1e-3)


def test_layer_norm_and_its_gradients(run):
    gamma, beta = Y[:2]
    y, statistics, dx, units, of_weights, _ = run("layer_norm", blank(3, 16), blank(2, 8), blank(3, 16), X, Y[:2], Z)
    assert_close(y, standardised(X, 1) * gamma + beta)
    assert_close(statistics[:, :3], [X.mean(1), X.var(1)])
    assert_close(units, standardised(X, 1))
    assert_close(of_weights, [(Z * units).sum(0), Z.sum(0)])
    nudges = np.eye(48).reshape(48, 3, 16) * 1e-6
    slopes = ((standardised(X + nudges, 2) - standardised(X - nudges, 2)) * gamma * Z).sum((1, 2)) / 2e-6
    assert_close(dx, slopes.reshape(3, 16))


def test_the_other_normalisations(run):
    gamma, beta = Y[:2]
    (deep, rms, batch, group), of_deep, others, *_ = run(
        "other_norms", blank(4, 3, 16), blank(2, 8), blank(48), X, Y, Z
    )
    assert_close(deep, standardised(2 * X + Z, 1) * gamma + beta)
    assert_close(of_deep[:, :3], [(2 * X + Z).mean(1), (2 * X + Z).var(1)])
    assert_close(rms, X / np.sqrt((X[:, :11] ** 2).mean(1, keepdims=True) + 0.25) * gamma)
    assert_close(batch, standardised(X, 0) * gamma[:3, None] + beta[:3, None])
    assert_close(group.reshape(6, 8), standardised(X, 1).reshape(6, 8) * gamma[:6, None] + beta[:6, None])
    assert_close(others[:32], np.hstack([X.mean(0), X.var(0)]))
    assert_close(others[32:].reshape(2, 8)[:, :3], [X.mean(1), X.var(1)])


def test_gated_units_and_the_sum_of_differences(run):
    pairs = blank(2, 16, dtype="i2")
    pairs[:, :4] = [[5, 6, 30000, 30000], [3, 6, 0, 1]]
    (gelu, swish, relu), _, _, sums, _ = run("gates", blank(3, 3, 16), X, Y, blank(2, 16, dtype="i2"), pairs)
    assert_close(gelu, X * Y * (1 + np.tanh(np.sqrt(2 / np.pi) * (Y + 0.044715 * Y**3))) / 2)
    assert_close(swish, X * Y / (1 + np.exp(-2 * Y)))
    assert_close(relu, X * np.maximum(Y, 0))
    assert list(sums[:, 0]) == [30006, 32767]


def test_topk(run):
    values = np.random.default_rng(2).integers(-9, 9, (3, 32), "i4")
    floats = np.float32(values)
    floats[0, 7] = np.nan
    labels = np.arange(100, 132, dtype="i4")
    best, where, *_ = run("topk", blank(4, 8), blank(4, 8, dtype="i4"), floats, labels, np.arange(3) == 2, values)
    order = np.argsort(np.nan_to_num(floats, nan=-99), kind="stable")[:, :5]
    np.testing.assert_array_equal(best[:3, :5], np.take_along_axis(floats, order, 1))
    assert where[:3, :5].tolist() == [*labels[order[:2]].tolist(), [32] * 5]
    assert (best[3].view("i4") == np.sort(values[:2, :9])[:, :4].ravel()).all()
    assert (where[3] == np.argsort(values[:2, :9], kind="stable")[:, :4].ravel()).all()


def test_dropout_by_bytes_and_by_bits(run):
    keeps = np.arange(96).reshape(3, 32) % 5 != 0
    results, *_ = run("dropout", blank(2, 3, 16), X, keeps, np.packbits(keeps[:, :16], bitorder="little"))
    assert_close(results, 2 * X * keeps[:, :16])


def test_pad_and_unpad(run):
    widened, covered, cut, _ = run("pad", blank(8, 8), blank(6, 8), blank(6, 5), X)
    rows = X.reshape(6, 8)
    assert (widened == np.pad(X.ravel()[:40].reshape(8, 5), [(0, 0), (1, 2)], constant_values=9)).all()
    assert (covered == np.where([0, 0, 0, 0, 0, 1, 1, 0], 9, rows)).all()
    assert (cut == rows[:, :5]).all()


def padded(x):
    return np.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, -x.shape[-1] % 16)])


def nz(x):
    return padded(x).reshape(*x.shape[:-1], -1, 16).swapaxes(-2, -3)


# N, S and H/N.
HEADS = np.arange(1, 1 + 2 * 16 * 20, dtype="i2").reshape(2, 16, 20)
JOINED = HEADS.swapaxes(0, 1).reshape(16, 40)
CUBE = HEADS[:, :3, :5]
BYTES = np.arange(128, dtype="i1").reshape(4, 32)
TRANSPOSES = {
    1: ([0, 1, 2, 32, 16], nz(HEADS), padded(HEADS).swapaxes(0, 1)),
    2: ([0, 1, 2, 32, 16], nz(HEADS), nz(HEADS.swapaxes(0, 1))),
    3: ([0, 1, 2, 20, 0, 0, 0, 1], nz(JOINED), nz(HEADS)),
    4: ([0, 1, 2, 20, 0, 0, 1], nz(JOINED), padded(HEADS)),
    5: ([0, 1, 2, 20, 0, 0, 1], nz(HEADS), padded(JOINED)),
    6: ([0, 1, 2, 20, 0, 0, 1], nz(HEADS), nz(JOINED)),
    7: ([16, 16, 32], JOINED[:, :32], JOINED[:, :32].T),
    13: ([2, 3, 5], CUBE, CUBE.transpose(0, 2, 1)),
    14: ([2, 3, 5], CUBE, CUBE.transpose(1, 0, 2)),
    15: ([2, 3, 5], CUBE, CUBE.T),
    16: ([1, 4, 32], BYTES, BYTES.reshape(2, 2, 2, 16).transpose(2, 0, 3, 1)),
}


def rearranged(run, name, source, like, *more):
    """The source takes slots 2 and 3, and the result 0 and 1."""
    room = blank(4, 1024, dtype="u1")
    room[2:].flat[: source.nbytes] = np.frombuffer(source.tobytes(), "u1")
    return np.hstack(run(name, *room, *more)[:2])[: like.nbytes].view(like.dtype).reshape(like.shape)


@pytest.mark.parametrize("kind", TRANSPOSES)
def test_transpose(run, kind):
    fields, source, expected = TRANSPOSES[kind]
    assert (rearranged(run, "transpose", source, expected, blank(1), np.uint32([kind, *fields])) == expected).all()


def test_transdata(run):
    ncdx = np.arange(1, 61, dtype="i2").reshape(2, 3, 2, 5)
    expected = padded(ncdx.transpose(0, 2, 3, 1))
    assert (rearranged(run, "to_blocks", padded(ncdx), expected) == expected).all()

    dxnc = np.arange(1024, dtype="i2").reshape(2, 2, 16, 16)
    expected = padded(dxnc[:, :, :3, :5].transpose(2, 3, 0, 1))
    assert (rearranged(run, "from_fractals", dxnc, expected) == expected).all()
