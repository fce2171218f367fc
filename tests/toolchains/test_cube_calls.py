"""The cube's basic API, through the kernels of cube_program.asc, against NumPy."""

import re
from pathlib import Path

import numpy as np
import pytest
from ml_dtypes import bfloat16, float4_e2m1fn, float8_e4m3fn, float8_e5m2

SOURCE = Path(__file__).with_name("cube_program.asc").read_text()
FAULTS = re.findall(r"\w+", re.search(r"enum Fault : uint32_t {(.*?)}", SOURCE, re.DOTALL)[1])


def whole(*shape, seed, most=4):
    """Sums of these are exact in any order."""
    return np.random.default_rng(seed).integers(-most, most, shape)


@pytest.fixture(scope="module", params=["ascend910b", "ascend950"])
def program(request, build_program):
    return build_program(SOURCE, soc=request.param)


def is_950(program):
    return program.built.recipe.soc.name == "ascend950"


def launch(program, kernel, shape, a, b, like, extra=None, fault="None"):
    for name, values in {"a": a, "b": b, "extra": a if extra is None else extra}.items():
        values.tofile(program.folder / f"{name}.bin")
    return program.run(kernel, *shape, like.nbytes, FAULTS.index(fault))


def result(program, like):
    return np.fromfile(program.folder / "c.bin", like.dtype).reshape(like.shape)


def check(program, kernel, shape, a, b, expected, **more):
    ending = launch(program, kernel, shape, a, b, expected, **more)
    assert (ending.status, ending.findings) == (0, ()), ending
    np.testing.assert_array_equal(result(program, expected), expected)


def halves(m, n, k):
    a, b = whole(m, k, seed=1).astype(np.float32), whole(k, n, seed=2).astype(np.float32)
    return (m, n, k), a.astype(np.float16), b.astype(np.float16), a @ b


def test_tiles_with_tails_whose_padding_is_never_used(program):
    check(program, "Tiled", *halves(150, 275, 70))


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("ShortStrips", "bad-argument"),
        ("LongRows", "global-out-of-bounds"),
        ("NoWaitForL1", "missing-sync"),
        ("NoWaitForL0", "missing-sync"),
        ("NoWaitForSums", "missing-sync"),
        ("EarlyRefill", "missing-sync"),
        ("NeverCleared", "uninitialized-read"),
        ("TooManyTerms", "bad-argument"),
        ("SmallL0B", "l0b-out-of-bounds"),
        ("WrongPosition", "bad-argument"),
        ("OddAddress", "misaligned"),
        ("NoUnitFlag", "deadlock"),
        ("NoConversion", "bad-argument"),
    ],
)
def test_a_fault_is_found_at_its_line(program, fault, kind):
    lines = [number for number, line in enumerate(SOURCE.split("\n"), 1) if fault in line.partition("//")[2]]
    finding = launch(program, "Tiled", *halves(32, 48, 128), fault=fault).findings[0]
    assert finding.kind == kind, finding
    assert finding.line in lines, finding


@pytest.mark.parametrize("fault", ["NotTransposed", "WrongPanels", "AlwaysCleared"])
def test_a_legal_mistake_gives_the_answer_that_its_layout_implies(program, fault):
    shape, a, b, right = halves(32, 48, 128)
    assert launch(program, "Tiled", shape, a, b, right, fault=fault).findings == ()
    a, b = a.astype(np.float32), b.astype(np.float32)
    rows_of_l0c = right.reshape(32, 3, 16).transpose(1, 0, 2).reshape(96, 16)
    expected = {
        "NotTransposed": a @ b.reshape(8, 16, 3, 16).transpose(0, 3, 2, 1).reshape(128, 48),
        "WrongPanels": np.hstack([rows_of_l0c[first : first + 32] for first in (0, 16, 32)]),
        "AlwaysCleared": a[:, 64:] @ b[64:],
    }[fault]
    np.testing.assert_array_equal(result(program, right), expected)


def test_int8_with_a_scale_and_an_offset_for_each_column(program):
    a, b = whole(20, 64, seed=3, most=20), whole(64, 64, seed=4, most=20)
    scales, offsets = (np.arange(1, 65) / 256).astype(np.float32), np.arange(-40, 24)
    # The low 13 bits of a scale do not count.
    parameters = scales.view(np.uint32) | 0x1FFF | (offsets & 0x1FF) << 37 | 1 << 46
    expected = np.clip(np.rint(np.maximum(a @ b, 0) * scales) + offsets, -128, 127).astype(np.int8)
    check(program, "Quantized", (20, 64, 64), a.astype(np.int8), b.astype(np.int8), expected, extra=parameters)


def test_floats_transposed_and_rounded_to_hf32(program):
    a, b = whole(32, 20, seed=5), whole(20, 48, seed=6)
    expected = (a @ b).astype(np.float32).reshape(32, 6, 8).transpose(1, 0, 2)
    noisy = (a.T * (1 + 2**-14)).astype(np.float32)
    check(program, "Transposed", (32, 48, 20), noisy, b.astype(np.float32), expected)


def test_a_convolution_with_a_bias(program):
    image, weights, bias = whole(2, 7, 8, 16, seed=7), whole(32, 2, 3, 3, 16, seed=8), whole(32, seed=9)
    padded = np.pad(image, [(0, 0), (2, 0), (1, 1), (0, 0)], constant_values=1)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(1, 2))[:, ::2]
    expected = np.einsum("pyxchw,nphwc->yxn", windows, weights) + bias
    image, weights, bias, expected = (each.astype(np.float16) for each in (image, weights, bias, expected))
    check(program, "Convolved", (32, 32, 288), image, weights, expected, extra=bias)


def test_four_bit_elements(program):
    codes = whole(80, 128, seed=10, most=8)
    nibbles = (codes & 15).astype(np.uint8)
    packed = nibbles[:, 0::2] | nibbles[:, 1::2] << 4
    exponents = whole(80, 4, seed=11, most=2)
    scales = (exponents + 127).astype(np.uint8).reshape(5, 16, 2, 2).transpose(0, 2, 1, 3)
    values = nibbles.view(float4_e2m1fn).astype(np.float32) * np.repeat(np.exp2(exponents), 32, axis=1)
    scaled, plain = (values[32:] @ values[:32].T).astype(np.float32), (codes[:32] @ codes[32:].T).astype(np.int32)
    expected = scaled if is_950(program) else plain
    check(program, "Narrow", (32, 48, 128), packed[:32], packed[32:], expected, extra=scales)


def test_scaled_8_bit_floats_or_sparse_weights(program):
    a, b = whole(16, 64, seed=14), whole(16, 64, seed=15)
    if is_950(program):
        exponents = whole(32, 2, seed=16, most=2)
        values = np.vstack([a, b]) * np.repeat(np.exp2(exponents), 32, axis=1)
        expected, extra = (values[:16] @ values[16:].T).astype(np.float32), (exponents + 127).astype(np.uint8)
        a, b = a.astype(float8_e4m3fn), b.astype(float8_e5m2)
    else:
        kept = np.sort(np.random.default_rng(17).random((16, 16, 4)).argsort()[..., :2])
        weights, dense = b[:, :32].reshape(kept.shape), np.zeros((16, 16, 4), int)
        np.put_along_axis(dense, kept, weights, axis=2)
        expected = (a @ dense.reshape(16, 64).T).astype(np.int32)
        extra = ((kept - [0, 1]).reshape(-1, 4) @ [1, 4, 16, 64]).astype(np.uint8)
        a, b = a.astype(np.int8), weights.astype(np.int8)
    check(program, "Compressed", (16, 16, 64), a, b, expected, extra=extra)


def test_one_row_whose_end_is_a_constant(program):
    a, b = whole(48, seed=12), whole(32, 64, seed=13)
    expected = (b @ np.concatenate([a, np.full(16, 2)])).astype(np.float32)
    check(program, "Row", (1, 32, 64), a.astype(bfloat16), b.astype(bfloat16), expected)


def test_the_c_api(program):
    shape, a, b, product = halves(32, 32, 32)
    check(program, "InC", shape, a, b, np.maximum(product, 0))
