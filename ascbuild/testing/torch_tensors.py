"""In a child process: arrays as PyTorch's tensors and back. Only `to_tensor` imports PyTorch."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ascbuild.backends.arrays import as_native, is_native
from ascbuild.dtypes import ALIASES, DTYPES, is_coarse
from ascbuild.packing import unpacked_rows

_DIVISIONS = {"div", "divide", "truediv", "true_divide", "floordiv", "floor_divide", "mod", "fmod", "remainder"}
# For each function that divides, the position of its divisor.
_DIVISORS = (
    {name: 1 for division in _DIVISIONS for name in (division, f"i{division}")}
    | {f"r{division}": 0 for division in _DIVISIONS}
    | {"reciprocal": 0, "rsqrt": 0, "addcdiv": 2}
)


def to_tensor(array: NDArray[Any]) -> Any:
    """A copy. A dtype that PyTorch cannot compute with becomes float32 or int8, which holds it exactly."""
    torch, copy = import_module("torch"), np.array(array, order="C")
    if is_native(array):
        return torch.from_numpy(copy)
    if is_coarse(array.dtype.name) or not hasattr(torch, array.dtype.name):
        return torch.from_numpy(as_native(copy))
    return torch.from_numpy(copy.view(f"int{8 * array.itemsize}")).view(getattr(torch, array.dtype.name))


def to_array(value: Any) -> NDArray[Any]:
    if not is_torch(value, "Tensor"):
        return np.asarray(value)
    tensor, name = value.detach().cpu().resolve_conj().resolve_neg(), str(value.dtype).removeprefix("torch.")
    if not tensor.is_floating_point() or name in ("float16", "float32", "float64"):
        return np.asarray(tensor.numpy())
    dtype = DTYPES.get(ALIASES.get(single := name.removesuffix("_x2"), single))
    if dtype and single != name:
        return unpacked_rows(tensor.view(sys.modules["torch"].uint8).numpy(), dtype.numpy())
    wide = np.asarray(tensor.float().numpy())
    return wide.astype(dtype.numpy()) if dtype and dtype.module else wide


def is_torch(value: object, kind: str) -> bool:
    """Whether it is a `Tensor`, or a `Module`, or the class of one."""
    classes = (value if isinstance(value, type) else type(value)).__mro__
    return any(base.__name__ == kind and base.__module__.partition(".")[0] == "torch" for base in classes)


def seed_torch(seed: int) -> None:
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(seed)


def watching_divisors(report: Callable[[], None]) -> AbstractContextManager[object]:
    """Reports each division by zero, of which PyTorch itself says nothing for floats."""
    if "torch" not in sys.modules:
        return nullcontext()
    torch = sys.modules["torch"]

    def dispatch(_: object, function: Any, types: object, args: tuple[Any, ...] = (), kwargs: Any = None) -> Any:
        position = _DIVISORS.get(getattr(function, "__name__", "").strip("_"), len(args))
        if position < len(args) and (torch.as_tensor(args[position]) == 0).any():
            report()
        return function(*args, **kwargs or {})

    mode: Any = type("Watch", (torch.overrides.TorchFunctionMode,), {"__torch_function__": dispatch})
    return cast(AbstractContextManager[object], mode())
