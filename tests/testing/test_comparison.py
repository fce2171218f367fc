import ml_dtypes
import numpy as np
import pytest

from ascbuild.testing.comparison import Standard, compare


def verdict(actual, golden, dtype, requests=None):
    return compare("y", np.array(actual, dtype), np.asarray(golden), Standard(requests=requests), {})[0]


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
        ([0, 0], [2e-4, 3e-4], np.float16, False),
        ([0, 0], [2e-6, 3e-6], np.float16, False),
        ([1e-9, -2e-9], [1e-6, -2e-6], np.float32, False),
        ([0, 0], [2e-3, 1e-3], ml_dtypes.bfloat16, False),
        ([1e-3, 0], [0.0, 0.0], np.float16, False),
        ([1, 1e-3], [1.0, 0.0], np.float16, True),
        ([1e-6, 1e-9], [1e-6, 0.0], np.float32, True),
        ([0], [1e-40], np.float32, True),
    ],
)
def test_what_agrees(actual, golden, dtype, agrees):
    assert (verdict(actual, golden, dtype) is None) == agrees


def test_one_element_in_a_million_fails_and_is_shown_with_its_inputs():
    x = np.full((1000, 1000), 3, np.float32)
    actual = x.copy()
    actual[5, 0], actual[999, 998] = 3.5, 7
    message, *_ = compare("y", actual, x, Standard(), {"x": x, "axes": np.array([0, 2])})
    assert message.splitlines()[1:] == ["worst: y[999, 998] = 7, expected 3", "inputs: x = 3, axes = [0, 2]"]
    assert message.startswith("2 of 1000000 elements")


def test_a_golden_can_tighten_but_not_loosen():
    assert "rtol 1e-06, atol 1.53e-05" in verdict([1.0001], [1.0], np.float32, {"float32": {"rtol": 1e-6, "atol": 5}})
    assert verdict([1.0001], [1.0], np.float32, {"fp32": {"rtol": 1e-6}})
    assert verdict([-0.0], [0.0], np.float32) is None
    assert verdict([-0.0], [0.0], np.float32, {"float32": {"standard": "binary_equal"}})


@pytest.mark.parametrize(
    ("method", "count", "error", "agrees"),
    [
        ("strict", 1, 0.005, False),
        ("mixed", 10, 0.005, True),
        ("mixed", 11, 0.005, False),
        ("mixed", 1, 0.02, False),
        ("mixed", 1, np.nan, False),
        ("stat_rel_err", 10, 0.001, True),
        ("stat_rel_err", 200, 0.001, False),
        ("stat_rel_err", 1, 0.002, False),
        ("close", 1000, 0.00005, True),
        ("close", 1, 0.001, False),
        ("cosine", 1000, 3, True),
        ("cosine", 100, -2, False),
        ("cosine", 1, np.inf, False),
        ("binary_equal", 1, 2**-23, False),
        ("requant", 1000, 2**-23, True),
        ("requant", 2, 2**-22, False),
    ],
)
def test_the_vendor_s_methods(method, count, error, agrees):
    golden = np.ones(1000, np.float32)
    actual = golden.copy()
    actual[:count] += error
    assert (compare("y", actual, golden, Standard(method), {})[0] is None) == agrees


def test_close_takes_its_limits_from_the_case():
    actual, golden = np.array([1.05, 9, 1, 1], np.float32), np.ones(4)
    assert compare("y", actual, golden, Standard("close", closeness=(0.1, 0.25, None)), {})[0] is None
    assert compare("y", actual, golden, Standard("close", closeness=(0.1, 0.2, None)), {})[0]


def test_errors_are_measured_in_three_ways():
    tiny = np.finfo(np.float16).smallest_subnormal
    actual, golden = np.array([1, 2 + 3 * 2**-9, -tiny, 8], np.float16), np.array([1, 2, tiny, 8], np.float16)
    errors = compare("y", actual, golden, Standard(), {})[1]
    assert (errors.absolute, errors.relative, errors.ulp) == (3 * 2**-9, 2, 3)
    assert (errors.counts[:4], errors.profile) == ((2, 0, 1, 1), (0, 3, 2, 0))


def test_a_bool_that_is_neither_0_nor_1_is_shown_as_its_byte():
    objection, *_ = compare("y", np.array([1, 2], np.uint8).view(bool), np.ones(2, bool), Standard(), {})
    assert "y[1] = the byte 2, which is no bool, expected True" in objection


def test_a_cubes_long_sums_may_drift_but_not_lose_terms():
    terms = np.random.default_rng(0).uniform(-1, 1, (65536, 200)).astype(np.float32)
    exact, in_order = terms.sum(0, np.float64), terms.sum(0)
    exact[0], in_order[0] = 0, np.median(np.abs(in_order - exact))

    def objection(actual, **standard):
        return compare("y", actual, exact, Standard(**standard), {}).objection

    assert objection(in_order)
    assert not objection(in_order, has_long_sums=True)
    assert objection(in_order, has_long_sums=True, requests={"float32": {"atol": 1e-6}})
    assert objection(in_order - terms[:16].sum(0), has_long_sums=True)
