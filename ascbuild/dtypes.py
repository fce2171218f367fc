"""Tensor element types and storage formats, under the names that each layer gives them (`toolchains/dtypes.toml`)."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

import msgspec

from ascbuild.errors import RequestError, UnsupportedError, unknown_name
from ascbuild.resources import TOOLCHAINS

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class DType:
    name: str
    ge_name: str
    """The enumerator of `ge::DataType`."""
    ge_id: int
    c_type: str
    bits: int
    module: str | None = None
    """The one whose import teaches NumPy the name, if any does."""
    is_coarse: bool = False
    """A code for quantised data, whose next value is far more than a rounding error away."""

    @property
    def is_float(self) -> bool:
        return "float" in self.name

    @property
    def is_integer(self) -> bool:
        return "int" in self.name

    def numpy(self) -> np.dtype[Any]:
        import numpy as np

        if not self.module:
            raise UnsupportedError(f"{self.name} tensors are not supported yet; select another dtype with --dtype")
        try:
            import_module(self.module)
        except ImportError as error:
            raise UnsupportedError(
                f"{self.name} tensors need the package {self.module} ({error}); run `pip install {self.module}`"
            ) from None
        return np.dtype(self.name)

    def info(self) -> Any:
        """Its `iinfo` or `finfo`."""
        kind = self.numpy()
        return getattr(import_module(self.module or ""), "iinfo" if self.is_integer else "finfo")(kind.type)


_TABLE = msgspec.toml.decode((TOOLCHAINS / "dtypes.toml").read_bytes())
DTYPES = {dtype.name: dtype for dtype in msgspec.convert(_TABLE["types"], list[DType])}
ALIASES: dict[str, str] = _TABLE["aliases"]
FORMAT_IDS: dict[str, int] = _TABLE["formats"]


def is_coarse(name: str) -> bool:
    return name in DTYPES and DTYPES[name].is_coarse


def is_packed(name: str) -> bool:
    """Whether global memory has two of its elements in each byte."""
    return name in DTYPES and DTYPES[name].bits == 4


def rarity(*names: str) -> int:
    """For choosing among signatures: 0 for the usual dtypes, 1 with a coarse one, 2 with one that has no tensors."""
    if not all(name in DTYPES and DTYPES[name].module for name in names):
        return 2
    return int(any(map(is_coarse, names)))


def converted(array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """`astype`, also between the types of two packages, which know only NumPy's own."""
    is_foreign = "numpy" not in (array.dtype.type.__module__, dtype.type.__module__)
    return (array.astype("f4") if is_foreign and array.dtype != dtype else array).astype(dtype)


def find_dtype(name: str) -> DType:
    """The dtype that a user means by `name`, which may be an alias in any letter case."""
    spelled = name.strip().lower()
    dtype = DTYPES.get(ALIASES.get(spelled, spelled))
    if dtype is None:
        raise RequestError(unknown_name("dtype", name, DTYPES))
    return dtype
