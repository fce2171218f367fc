"""All that differs between a cpu wheel and an npu wheel."""

import ctypes
import os
import warnings
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Protocol

import torch

_SEARCH_PATH = "ASCEND_CUSTOM_OPP_PATH"
_NCHW, _NHWC, _ND, _NCDHW = 0, 1, 2, 30


class Device(Protocol):
    type: str

    def libraries(self) -> list[ctypes.CDLL]:
        """Those to look for a function in."""

    def entered(self, device: torch.device) -> AbstractContextManager[object]: ...

    def plain(self, tensor: torch.Tensor) -> torch.Tensor:
        """The tensor, or a copy, with its elements in row-major order."""

    def stream(self) -> int | None:
        """The one to launch on now. Whatever PyTorch was asked to do before will come first on it."""


class Simulator:
    type = "cpu"

    def __init__(self, library: Path) -> None:
        self._library = library

    def libraries(self) -> list[ctypes.CDLL]:
        return [ctypes.CDLL(str(self._library))]

    def entered(self, device: torch.device) -> AbstractContextManager[object]:
        return nullcontext()

    def plain(self, tensor: torch.Tensor) -> torch.Tensor:
        return tensor.contiguous()

    def stream(self) -> None:
        """A launch is over when its call returns."""


class Npu:
    type = "npu"

    def __init__(self, library: Path, package: Path) -> None:
        """`package` is the vendor's folder, which CANN must know of before its first aclnn call."""
        if unfit := next((text for text in (".o", ":") if text in str(package)), None):
            raise ImportError(
                f"CANN cannot load kernels from {package}, because the path has '{unfit}' in it; "
                "install the wheel in an environment that lies elsewhere"
            )
        self._library, known = library, [path for path in os.environ.get(_SEARCH_PATH, "").split(":") if path]
        os.environ[_SEARCH_PATH] = ":".join(dict.fromkeys([str(package), *known]))
        try:
            self._torch_npu = import_module("torch_npu")
        except ImportError as error:
            raise ImportError(f"an npu wheel needs torch_npu, and CANN's set_env.sh to be sourced: {error}") from error
        if str(package) not in known and self._torch_npu.npu.is_initialized():
            warnings.warn(
                f"the NPU is in use already. CANN reads {_SEARCH_PATH} only once, so it may not find the kernels in "
                f"{package}, or may take its own of the same name; import this package before using the NPU",
                RuntimeWarning,
                stacklevel=1,
            )

    def libraries(self) -> list[ctypes.CDLL]:
        # Every vendor's library has the same name, so only a full path finds this one.
        return [ctypes.CDLL(name) for name in (str(self._library), "libnnopbase.so", "libascendcl.so")]

    def entered(self, device: torch.device) -> AbstractContextManager[object]:
        selected: AbstractContextManager[object] = self._torch_npu.npu.device(device.index)
        return selected

    def plain(self, tensor: torch.Tensor) -> torch.Tensor:
        """torch_npu may keep a tensor in a layout of its own, such as FRACTAL_NZ, which strides do not show."""
        if self._torch_npu.get_npu_format(tensor) not in (_NCHW, _NHWC, _ND, _NCDHW):
            tensor = self._torch_npu.npu_format_cast(tensor, _ND)
        return tensor.contiguous()

    def stream(self) -> int:
        """torch_npu hands its operators to a thread that launches them later. Reading `npu_stream` waits for that."""
        return int(self._torch_npu.npu.current_stream().npu_stream)
