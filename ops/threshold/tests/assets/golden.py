"""What Threshold must give."""

from typing import ClassVar

import numpy as np

__spec__ = {"threshold": "ThresholdSpec"}


class ThresholdSpec:
    tolerance: ClassVar = {
        "float32": {"standard": "binary_equal"},
        "float16": {"standard": "binary_equal"},
        "bfloat16": {"standard": "binary_equal"},
    }

    @staticmethod
    def golden(x, threshold=0.0, **kwargs):
        # The attribute is a float32, whatever the dtype of x.
        return (x.astype(np.float64) > float(np.float32(threshold))).astype(x.dtype)
