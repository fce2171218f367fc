"""The Tensor API, through the kernels of tensor_api_program.asc, against NumPy."""

import re
from pathlib import Path

import numpy as np
import pytest
from ml_dtypes import float4_e2m1fn

SOURCE = Path(__file__).with_name("tensor_api_program.asc").read_text()
FAULTS = re.findall(r"\w+", re.search(r"enum Fault : uint32_t {(.*?)}", SOURCE)[1])

pytestmark = pytest.mark.long


def whole(*shape, seed):
    """Sums of these are exact in any order."""
    return np.random.default_rng(seed).integers(-4, 4, shape)


@pytest.fixture(scope="module")
def program(build_program):
    return build_program(SOURCE, soc="ascend950")


def launch(program, kernel, inputs, like, fault="None"):
    for name, values in zip(("a", "b", "extra"), (inputs * 3)[:3], strict=True):
        values.tofile(program.folder / f"{name}.bin")
    return program.run(kernel, like.nbytes, FAULTS.index(fault))


def check(program, kernel, inputs, expected):
    ending = launch(program, kernel, inputs, expected)
    assert (ending.status, ending.findings) == (0, ()), ending
    actual = np.fromfile(program.folder / "c.bin", expected.dtype)
    np.testing.assert_array_equal(actual.reshape(expected.shape), expected)


def product(dtype, bias_dtype, sum_dtype):
    a, b, bias = whole(40, 128, seed=1), whole(128, 48, seed=2), whole(48, seed=3)
    expected = np.maximum(a[:, 64:] @ b[64:] + bias, 0).astype(sum_dtype)
    return [a.astype(dtype), b.astype(dtype), bias.astype(bias_dtype)], expected


def test_slices_with_a_bias_and_relu(program):
    check(program, "Halves", *product(np.float16, np.float16, np.float32))


def test_bytes_that_are_transposed_on_their_way_to_l0a(program):
    check(program, "Bytes", *product(np.int8, np.int32, np.int32))


def test_floats_that_lie_by_column(program):
    (a, b, bias), expected = product(np.float32, np.float32, np.float32)
    check(program, "Floats", [a.T, b.T, bias], expected.T)


def test_four_bits_with_scales(program):
    def packed(values):
        codes = values.astype(float4_e2m1fn).view(np.uint8)
        return codes[:, ::2] | codes[:, 1::2] << 4

    a, b, a_powers, b_powers = whole(32, 128, seed=1), whole(32, 128, seed=2), *whole(2, 32, 4, seed=3) // 2
    scales = np.concatenate([a_powers.reshape(32, 2, 2).swapaxes(0, 1).ravel(), b_powers.ravel()]) + 127
    expected = (a * 2.0 ** a_powers.repeat(32, 1)) @ (b * 2.0 ** b_powers.repeat(32, 1)).T / 2
    check(program, "Scaled", [packed(a), packed(b), scales.astype(np.uint8)], expected.astype(np.float32))


def test_a_convolution(program):
    image, weights = whole(6, 5, 16, seed=1), whole(3, 3, 16, 16, seed=2)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, ((1, 1), (1, 1), (0, 0))), (3, 3), (0, 1))
    expected = np.einsum("hwcyx,yxco->ohw", windows, weights).astype(np.float16)
    check(program, "Convolution", [image.astype(np.float16), weights.astype(np.float16)], expected)


def test_batches_through_ub_and_an_operation_of_ones_own(program):
    matrices = np.arange(160, dtype=np.float32).reshape(2, 4, 20)
    expected = matrices[:, 1:, 2:12].copy()
    expected[0, 0, 0] *= -1
    check(program, "Corners", [matrices], expected)


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("NoWait", "missing-sync"),
        ("WrongRoute", "bad-argument"),
        ("TallTile", "l0a-out-of-bounds"),
        ("BeyondMatrix", "global-out-of-bounds"),
    ],
)
def test_a_fault_is_found_at_its_line(program, fault, kind):
    findings = launch(program, "Halves", *product(np.float16, np.float16, np.float32), fault).findings
    lines = [number for number, line in enumerate(SOURCE.splitlines(), 1) if re.search(f"//.*{fault}", line)]
    assert (kind, *lines) in [(finding.kind, finding.line) for finding in findings], findings
