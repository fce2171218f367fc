"""What Sigmoid must give, computed in float64."""

from typing import ClassVar

import numpy as np

__spec__ = {"sigmoid": "SigmoidSpec"}


class SigmoidSpec:
    # float32 may lose what lies below its smallest normal number. float16 may be one place off.
    tolerance: ClassVar = {
        "float32": {"standard": "mix_tolerance", "rtol": 2e-6, "atol": 2.0**-126},
        "float16": {"standard": "mix_tolerance", "rtol": 2.0**-10, "atol": 2.0**-24},
    }

    @staticmethod
    def golden(x, **kwargs):
        with np.errstate(over="ignore", under="ignore"):
            return (1 / (1 + np.exp(-x.astype(np.float64)))).astype(x.dtype)
