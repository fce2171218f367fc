"""What Sinh must give, computed in float64."""

from typing import ClassVar

import numpy as np

__spec__ = {"sinh": "SinhSpec"}


class SinhSpec:
    # float32 is held to a relative bound over its whole range. float16 may be one place off.
    tolerance: ClassVar = {
        "float32": {"standard": "mix_tolerance", "rtol": 1e-5, "atol": 0.0},
        "float16": {"standard": "mix_tolerance", "rtol": 2.0**-10, "atol": 2.0**-24},
    }

    @staticmethod
    def golden(x, **kwargs):
        with np.errstate(over="ignore"):
            return np.sinh(x.astype(np.float64)).astype(x.dtype)
