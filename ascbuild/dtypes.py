"""Tensor element types and storage formats, under the names that each layer gives them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ascbuild.errors import RequestError, UnsupportedError, unknown_name

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class DType:
    name: str
    ge_name: str
    """The enumerator of `ge::DataType`."""
    ge_id: int
    c_type: str
    bits: int

    @property
    def is_float(self) -> bool:
        return "float" in self.name

    def numpy(self) -> np.dtype[Any]:
        import numpy as np

        if self.name in _ML_DTYPES:
            import ml_dtypes  # noqa: F401  (importing it teaches NumPy these names)
        elif self.name not in _NUMPY_DTYPES:
            raise UnsupportedError(f"{self.name} tensors are not supported yet; select another dtype with --dtype")
        return np.dtype(self.name)


DTYPES = {
    dtype.name: dtype
    for dtype in (
        DType("float32", "DT_FLOAT", 0, "float", 32),
        DType("float16", "DT_FLOAT16", 1, "half", 16),
        DType("bfloat16", "DT_BF16", 27, "bfloat16_t", 16),
        DType("float64", "DT_DOUBLE", 11, "double", 64),
        DType("int8", "DT_INT8", 2, "int8_t", 8),
        DType("int16", "DT_INT16", 6, "int16_t", 16),
        DType("int32", "DT_INT32", 3, "int32_t", 32),
        DType("int64", "DT_INT64", 9, "int64_t", 64),
        DType("uint8", "DT_UINT8", 4, "uint8_t", 8),
        DType("uint16", "DT_UINT16", 7, "uint16_t", 16),
        DType("uint32", "DT_UINT32", 8, "uint32_t", 32),
        DType("uint64", "DT_UINT64", 10, "uint64_t", 64),
        DType("bool", "DT_BOOL", 12, "bool", 8),
        DType("complex32", "DT_COMPLEX32", 33, "complex32", 32),
        DType("complex64", "DT_COMPLEX64", 16, "complex64", 64),
        DType("complex128", "DT_COMPLEX128", 17, "complex128", 128),
        DType("int4", "DT_INT4", 29, "int4b_t", 4),
        DType("int2", "DT_INT2", 31, "int2b_t", 2),
        DType("uint1", "DT_UINT1", 30, "uint1b_t", 1),
        DType("hifloat8", "DT_HIFLOAT8", 34, "hifloat8_t", 8),
        DType("float8_e5m2", "DT_FLOAT8_E5M2", 35, "fp8_e5m2_t", 8),
        DType("float8_e4m3fn", "DT_FLOAT8_E4M3FN", 36, "fp8_e4m3fn_t", 8),
        DType("float8_e8m0", "DT_FLOAT8_E8M0", 37, "fp8_e8m0_t", 8),
        DType("float4_e2m1", "DT_FLOAT4_E2M1", 40, "fp4x2_e2m1_t", 4),
        DType("float4_e1m2", "DT_FLOAT4_E1M2", 41, "fp4x2_e1m2_t", 4),
    )
}
ALIASES = {
    "fp16": "float16",
    "half": "float16",
    "fp32": "float32",
    "float": "float32",
    "bf16": "bfloat16",
    "double": "float64",
}
_ML_DTYPES = {"bfloat16", "float8_e5m2", "float8_e4m3fn"}
_NUMPY_DTYPES = {"bool", "float16", "float32", "float64", "complex64", "complex128"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}

FORMAT_IDS = {
    "NCHW": 0,
    "NHWC": 1,
    "ND": 2,
    "NC1HWC0": 3,
    "FRACTAL_Z": 4,
    "HWCN": 16,
    "NDHWC": 27,
    "FRACTAL_NZ": 29,
    "NCDHW": 30,
    "DHWCN": 31,
    "NDC1HWC0": 32,
    "FRACTAL_Z_3D": 33,
}


def find_dtype(name: str) -> DType:
    """The dtype that a user means by `name`, which may be an alias in any letter case."""
    spelled = name.strip().lower()
    dtype = DTYPES.get(ALIASES.get(spelled, spelled))
    if dtype is None:
        raise RequestError(unknown_name("dtype", name, DTYPES))
    return dtype
