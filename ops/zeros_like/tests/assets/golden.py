"""What ZerosLike must give."""

from typing import ClassVar

import numpy as np

__spec__ = {"zeros_like": "ZerosLikeSpec"}


class ZerosLikeSpec:
    tolerance: ClassVar = {
        "float32": {"standard": "binary_equal"},
        "float16": {"standard": "binary_equal"},
        "bfloat16": {"standard": "binary_equal"},
    }

    @staticmethod
    def golden(x, **kwargs):
        return np.zeros_like(x)
