"""A project's operators under `torch.ops.ascbuild`."""

import itertools
import threading
import weakref
from typing import Any

import torch

from ascbuild.pytorch.engine import ProjectEngine
from ascbuild.pytorch.portable.interface import TENSOR_OVERLOAD, Interface
from ascbuild.pytorch.portable.registration import register

NAMESPACE = "ascbuild"
_REMEDY = "name the operator that is, as in torch_op(NAME, backward=OTHER)"

_lock = threading.Lock()
_holders: "weakref.WeakValueDictionary[str, TorchOp]" = weakref.WeakValueDictionary()
_serials = itertools.count(1)


class TorchOp(torch.library.CustomOpDef):  # type: ignore[misc]
    """What `Project.torch_op` gives. It keeps calling its own operator when a later one takes its name."""

    __slots__ = ("_on_tensors", "_parts", "_takes_numbers")

    def __init__(self, interface: Interface, engine: ProjectEngine, backward: "TorchOp | None") -> None:
        self._parts = interface, engine, backward
        self._takes_numbers = [
            (at, interface.arguments[at].name) for at, port in enumerate(interface.inputs) if port.numbers
        ]
        with _lock:
            if earlier := _holders.get(interface.name):
                earlier._register(f"{interface.name}__{next(_serials)}")
            self._register(interface.name)
            _holders[interface.name] = self

    def _register(self, name: str) -> None:
        overloads = register(f"{NAMESPACE}::{name}", *self._parts, _REMEDY)
        # Shared, so that `register_autograd` and the like reach the definition that PyTorch calls.
        self.__dict__ = overloads[""].__dict__  # type: ignore[misc]
        self._on_tensors = overloads.get(TENSOR_OVERLOAD)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        for position, name in self._takes_numbers:
            if isinstance(args[position] if position < len(args) else kwargs.get(name), torch.Tensor):
                return self._on_tensors(*args, **kwargs)  # type: ignore[misc]
        return super().__call__(*args, **kwargs)

    def __deepcopy__(self, memo: object) -> "TorchOp":
        """As for a function, so that a module that holds one can be copied."""
        return self
