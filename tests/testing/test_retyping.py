import pytest

from ascbuild.testing.cases import TensorSpec
from ascbuild.testing.retyping import _in_dtype


@pytest.mark.parametrize(
    ("old", "value_range", "new", "may_divide", "expected"),
    [
        ("float32", (3, 9), "float16", True, (3, 9)),
        ("float32", (1e6, 1e7), "float16", False, (1, 2)),
        ("float32", (-0.5, 0.5), "int32", False, (-100, 100)),
        ("float32", (-0.5, 0.5), "int32", True, (1, 100)),
        ("int32", (-9, 9), "int64", True, (1, 100)),
        ("float32", (-9, -1), "int8", True, (-100, -1)),
        ("float32", (-9, -1), "uint8", False, (-100, 100)),
    ],
)
def test_a_range_suits_the_new_dtype_and_keeps_a_divisor_from_zero(old, value_range, new, may_divide, expected):
    assert _in_dtype(TensorSpec((4,), old, value_range), new, may_divide) == TensorSpec((4,), new, expected)
