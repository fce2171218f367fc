"""Tensors as `.npy` files."""

from pathlib import Path

import numpy as np

from ascbuild.backends.call import Array
from ascbuild.files import replacing


def is_native(array: Array) -> bool:
    """Whether the format has its dtype."""
    return array.dtype.type.__module__ == "numpy"


def as_native(array: Array) -> Array:
    """A copy, in which a dtype that NumPy itself lacks is widened to float32 or int8, which is exact."""
    return array.astype(array.dtype if is_native(array) else np.int8 if "int" in array.dtype.name else np.float32)


def save_array(path: Path, array: Array) -> None:
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.save(file, array if is_native(array) else as_native(array))
