"""What MatmulSilu must give."""

import numpy as np

__spec__ = {"matmul_silu": "MatmulSiluSpec"}


class MatmulSiluSpec:
    @staticmethod
    def golden(x, w, **kwargs):
        sums = x.astype(np.float64) @ w.astype(np.float64).T
        with np.errstate(over="ignore"):
            return (sums / (1 + np.exp(-sums))).astype(x.dtype)
