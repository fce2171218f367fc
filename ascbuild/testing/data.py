"""Tensor contents for cases, drawn the way the vendor's case files expect."""

import math
from typing import Any, Literal

import numpy as np

from ascbuild.backends.call import Array, Shape
from ascbuild.dtypes import DTYPES, DType, is_coarse
from ascbuild.errors import RequestError, UnsupportedError

ValueRange = tuple[float | None, ...]
"""Low, high, then values that must occur. A missing bound is the usual one."""
USUAL_RANGE = (-2, 2)
USUAL_INTEGERS = (-100, 100)
_SCALE = "float8_e8m0"
_USUAL_SCALES = (2**-3, 2**7)

Order = Literal["any", "distinct", "rising", "offsets"]
"""The last three hold along the last axis. Offsets rise from the low bound to the high one."""

SPECIAL_VALUES = ("nan", "inf", "zeros", "subnormals", "ties")


def special_tensor(random: np.random.Generator, shape: Shape, dtype: str, kind: str) -> Array:
    """Ordinary floats, half of them replaced by values of one kind."""
    info = float_info(dtype)
    values = {
        "nan": [math.nan],
        "inf": [math.inf, -math.inf],
        "zeros": [0.0, -0.0],
        "subnormals": [info.smallest_subnormal, -info.smallest_subnormal, info.tiny / 2, -info.tiny / 4],
        # Halfway between whole numbers, then between neighbours in float16 and in bfloat16.
        "ties": [0.5, -0.5, 1.5, -1.5, 2.5, -2.5, *(1 + odd * 2.0**-bit for bit in (11, 8) for odd in (1, 3))],
    }[kind]
    tensor = random_tensor(random, shape, dtype)
    places = random.permutation(tensor.size)[: (tensor.size + 1) // 2]
    tensor.reshape(-1)[places] = np.resize(_cast(np.array(values, float), dtype), places.size)
    return tensor


def random_tensor(random: np.random.Generator, shape: Shape, dtype: str, value_range: ValueRange = ()) -> Array:
    kind, size = _numpy_dtype(dtype), math.prod(shape)
    if kind.kind == "c":
        real, imaginary = (random_tensor(random, shape, f"float{kind.itemsize * 4}", value_range) for _ in range(2))
        return np.asarray(real + 1j * imaginary, kind)
    low, high = bounds(value_range := _held_by(dtype, value_range))
    low, high = USUAL_RANGE[0] if low is None else low, USUAL_RANGE[1] if high is None else high
    if not varies((low, high)):
        values = _cast(np.full(size, low, object), dtype)
    else:
        values = _cast(_draw(random, size, dtype, low, high), dtype)
    # Written bounds and extra values replace about a quarter of the elements, and each occurs if there is room.
    if planted := [value for value in value_range if value is not None]:
        count = min(size, max(size // 4, len(planted))) if size > 1 else 0
        places = random.choice(size, count, replace=False)
        values[places] = np.resize(_cast(np.array(planted[::-1], object), dtype), count)
    return values.reshape(shape)


def ordered_tensor(
    random: np.random.Generator, shape: Shape, dtype: str, value_range: ValueRange, order: Order
) -> Array:
    """Even over the range, bounds included. Integers are distinct as far as the range has enough."""
    low, high = bounds(value_range := _held_by(dtype, value_range))
    size, row = math.prod(shape), (1, *shape)[-1]
    if low is None or high is None or not size or not ("int" in dtype or "float" in dtype):
        return random_tensor(random, shape, dtype, value_range if dtype == "bool" else ())
    if "float" in dtype:
        values = _draw(random, size, dtype, low, high)
    else:
        first, last = (int(min(max(bound, _limits(dtype)[0]), _limits(dtype)[1])) for bound in (math.ceil(low), high))
        count = last - first + 1
        values = random.integers(first, max(last, first), size, "i1" if dtype == "int4" else dtype, endpoint=True)
        if order == "distinct" and min(size, row) <= count < 1 << 31:
            rows = [size] if size <= count else [row] * (size // row)
            values = first + np.concatenate([random.choice(count, length, replace=False) for length in rows])
        elif size > 2:
            values[random.choice(size, 2, replace=False)] = first, last
    tensor = np.asarray(values.astype(_numpy_dtype(dtype))).reshape(shape)
    if order in ("rising", "offsets") and shape:
        tensor = np.take_along_axis(tensor, np.argsort(tensor.astype(float), kind="stable"), -1)
    if order == "offsets" and shape:
        tensor[..., -1] = _cast(np.array(high, object), dtype)
        tensor[..., 0] = _cast(np.array(low, object), dtype)
    return tensor


def bounds(value_range: ValueRange) -> ValueRange:
    """Low and high, with None for one that is not given."""
    return (*value_range, None, None)[:2]


def varies(value_range: ValueRange) -> bool:
    low, high = bounds(value_range)
    return low is None or high is None or not (low == high or (math.isnan(low) and math.isnan(high)))


def collapses(value_range: ValueRange, dtype: str) -> bool:
    """Whether the dtype makes one value of a range that has many, as when all of it overflows or underflows."""
    low, high = bounds(_held_by(dtype, value_range))
    if low is None or high is None or dtype not in DTYPES or not ("int" in dtype or DTYPES[dtype].is_float):
        return False
    try:
        lowest, highest = _limits(dtype)
    except UnsupportedError:
        return False
    if low == high:
        return math.isfinite(low) and not np.isfinite(_cast(np.array([low], object), dtype)).all()
    first, last = _cast(np.array([min(max(bound, lowest), highest) for bound in (low, high)], object), dtype)
    return bool(first == last)


def nudged(random: np.random.Generator, array: Array, share: float) -> Array:
    """Each float moved up or down by that share of itself, or by its last place if that is more."""
    if not (array.dtype.kind == "c" or "float" in array.dtype.name) or is_coarse(array.dtype.name):
        return array
    step = max(share, float(float_info(array.dtype.name).eps))
    return np.asarray(array * (1 + random.choice([-step, step], array.shape))).astype(array.dtype)


def constant_tensor(name: str, value: Any, shape: Shape, dtype: str) -> Array:
    try:
        values = _cast(np.array(value, object), dtype)
        return values.reshape(shape) if values.size == math.prod(shape) else np.broadcast_to(values, shape).copy()
    except (ValueError, TypeError):
        raise RequestError(f"the value {value!r} does not fill input '{name}', which is {dtype}{list(shape)}") from None


def _known(dtype: str) -> DType:
    if dtype not in DTYPES:
        raise UnsupportedError(f"{dtype} tensors are not supported; select another dtype with --dtype")
    return DTYPES[dtype]


def _numpy_dtype(dtype: str) -> np.dtype[Any]:
    return _known(dtype).numpy()


def _limits(dtype: str) -> tuple[float, float]:
    if dtype == "bool":
        return 0, 1
    info, number = _known(dtype).info(), int if DTYPES[dtype].is_integer else float
    return number(info.min), number(info.max)


def float_info(dtype: str) -> Any:
    return _known(dtype).info()


def _held_by(dtype: str, value_range: ValueRange) -> ValueRange:
    """A scale is positive. As in the vendor's test kit, a bound that it cannot have gives way to the usual one."""
    if dtype != _SCALE:
        return value_range
    low, high = bounds(value_range)
    low = low if low is not None and 0 < low < math.inf else _USUAL_SCALES[0]
    high = high if high is not None and low <= high < math.inf else max(low, _USUAL_SCALES[1])
    return low, high, *(value for value in value_range[2:] if value is not None and not value <= 0)


def _draw(random: np.random.Generator, size: int, dtype: str, low: float, high: float) -> Array:
    lowest, highest = _limits(dtype)
    low, high = sorted(0 if math.isnan(bound) else min(max(bound, lowest), highest) for bound in (low, high))
    if dtype == "bool":
        return random.integers(int(low), int(high), size, endpoint=True)
    if dtype == _SCALE:
        # Each power of two is as likely as the next.
        return np.asarray(2.0 ** random.integers(int(np.log2(low) // 1), int(np.log2(high) // 1), size, endpoint=True))
    if DTYPES[dtype].is_float and DTYPES[dtype].bits > 4 and low < 0 < high and (low == lowest or high == highest):
        # Uniform values would all be huge, so spread them over the exponents.
        reach = math.log2(highest)
        return np.asarray(np.clip(random.choice([-1, 1], size) * 2 ** random.uniform(-reach, reach, size), low, high))
    share = random.random(size)
    return np.asarray(low * (1 - share) + high * share)


def _cast(values: Array, dtype: str) -> Array:
    """Integers truncate, and stop at their dtype's limits."""
    kind = _numpy_dtype(dtype)
    with np.errstate(all="ignore"):
        if not DTYPES[dtype].is_integer:
            return values.astype(complex if kind.kind == "c" else float).astype(kind)
        lowest, highest = _limits(dtype)
        if values.dtype == object:
            # Python integers keep all 64 bits, which a float would not.
            exact = np.frompyfunc(lambda value: 0 if math.isnan(value) else int(min(max(value, lowest), highest)), 1, 1)
            return np.asarray(exact(values), kind)
        return np.asarray(np.clip(values, lowest, np.nextafter(float(highest + 1), 0)), kind)
