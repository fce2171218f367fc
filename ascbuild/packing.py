"""Arrays as global memory holds them. NumPy gives a 4-bit element a byte, and the device has two in each."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascbuild.dtypes import ALIASES, DTYPES, is_packed


def stored_size(dtype: np.dtype[Any], count: int) -> int:
    """In bytes."""
    return (count + 1) // 2 if is_packed(dtype.name) else count * dtype.itemsize


def packed(array: NDArray[Any]) -> NDArray[Any]:
    """The array itself, unless it has 4 bits: then bytes with the earlier element low, and no gap between rows."""
    if not is_packed(array.dtype.name):
        return array
    codes = np.pad(np.ravel(array).view(np.uint8) & 15, (0, array.size % 2))
    return np.asarray(codes[::2] | codes[1::2] << 4)


def unpacked(memory: NDArray[np.uint8], dtype: np.dtype[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """The tensor at the start of these bytes."""
    memory = memory[: stored_size(dtype, count := math.prod(shape))]
    if is_packed(dtype.name):
        memory = np.stack([memory & 15, memory >> 4], -1).reshape(-1)[:count]
    return memory.view(dtype).reshape(shape)


def unpacked_rows(pairs: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """From an array of bytes that each hold two elements of its last axis."""
    *rows, length = pairs.shape or (1,)
    return unpacked(np.ravel(pairs).view(np.uint8), dtype, (*rows, 2 * length))


def under_our_name(array: NDArray[Any]) -> NDArray[Any]:
    """ml_dtypes has two of the MX types too, with the same bits."""
    name = ALIASES.get(array.dtype.name)
    return array.view(DTYPES[name].numpy()) if name else array
