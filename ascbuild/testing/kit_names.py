"""In a child process: the conversions that goldens import from the vendor's test kit, where that is not installed."""

import sys
import types
from functools import partial
from importlib.util import find_spec

from ascbuild.dtypes import DTYPES
from ascbuild.testing.torch_tensors import to_array, to_tensor


def _scalar_type(name: str) -> type:
    return DTYPES[name].numpy().type


_NAMES = {
    "numpy_to_torch_tensor": to_tensor,
    "torch_to_numpy_tensor": to_array,
} | {f"numpy_{name}": partial(_scalar_type, name) for name, one in DTYPES.items() if one.module not in (None, "numpy")}


def offer_kit_names() -> None:
    if "ttk" in sys.modules or find_spec("ttk"):
        return
    for name in ("ttk", "ttk.utilities", "ttk.utilities.dtypes"):
        sys.modules[name] = types.ModuleType(name)
        vars(sys.modules[name]).update(_NAMES, __path__=[], __getattr__=_lacking)


def _lacking(name: str) -> None:
    """For any other name, the golden needs the kit itself."""
    raise AttributeError(name) if name.startswith("__") else ModuleNotFoundError(name="ttk")
