import ml_dtypes
import numpy as np
import pytest

from ascbuild.testing.comparison import Tolerance, compare, tolerance_for


def verdict(actual, golden, dtype, requests=None):
    actual = np.array(actual, dtype)
    return compare("y", actual, np.asarray(golden), tolerance_for(actual.dtype, requests or {}), {})


@pytest.mark.parametrize(
    ("actual", "golden", "dtype", "agrees"),
    [
        ([1 + 2**-11], [1.0], np.float32, True),
        ([1 + 2**-9], [1.0], np.float32, False),
        ([1 + 2**-6], [1.0], ml_dtypes.bfloat16, True),
        ([1 + 2**-4], [1.0], ml_dtypes.bfloat16, False),
        ([np.nan, np.inf, -np.inf], [-np.nan, np.inf, -np.inf], np.float32, True),
        ([np.nan], [1.0], np.float32, False),
        ([1.0], [np.nan], np.float32, False),
        ([1e38], [np.inf], np.float32, False),
        ([-np.inf], [np.inf], np.float32, False),
        ([np.inf], [1e9], np.float16, True),
        ([2**62 + 1], [2**62], np.int64, False),
        ([1], [1.5], np.int32, False),
        ([True, False], [True, False], bool, True),
        ([[1.0, 2.0]], [1.0, 2.0], np.float32, False),
        (3.0, [3.0], np.float32, True),
    ],
)
def test_what_agrees(actual, golden, dtype, agrees):
    assert (verdict(actual, golden, dtype) is None) == agrees


def test_one_element_in_a_million_fails_and_is_shown_with_its_inputs():
    x = np.full((1000, 1000), 3, np.float32)
    actual = x.copy()
    actual[5, 0], actual[999, 998] = 3.5, 7
    message = compare("y", actual, x, tolerance_for(x.dtype, {}), {"x": x, "axes": np.array([0, 2])})
    assert message.splitlines()[1:] == ["worst: y[999, 998] = 7, expected 3", "inputs: x = 3, axes = [0, 2]"]
    assert message.startswith("2 of 1000000 elements")


def test_a_golden_can_tighten_but_not_loosen():
    assert tolerance_for(np.dtype("float32"), {"float32": {"rtol": 1e-6, "atol": 5}}) == Tolerance(1e-6, 2**-16)
    assert verdict([-0.0], [0.0], np.float32) is None
    assert verdict([-0.0], [0.0], np.float32, {"float32": {"standard": "binary_equal"}})
