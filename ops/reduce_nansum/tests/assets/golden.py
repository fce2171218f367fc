"""What ReduceNansum must give, computed in float64."""

from typing import ClassVar

import numpy as np

__spec__ = {"reduce_nansum": "ReduceNansumSpec"}


class ReduceNansumSpec:
    # The absolute part allows for terms that cancel. The 16-bit types may be one place off.
    tolerance: ClassVar = {
        "float32": {"standard": "mix_tolerance", "rtol": 2e-6, "atol": 1e-4},
        "float16": {"standard": "mix_tolerance", "rtol": 2.0**-10, "atol": 1e-4},
        "bfloat16": {"standard": "mix_tolerance", "rtol": 2.0**-7, "atol": 1e-4},
    }

    @staticmethod
    def golden(x, axes, keep_dims=False, noop_with_empty_axes=True, **kwargs):
        chosen = tuple(int(axis) for axis in np.ravel(axes))
        if not chosen and not noop_with_empty_axes:
            chosen = None
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(np.nansum(x.astype(np.float64), axis=chosen, keepdims=keep_dims)).astype(x.dtype)
