"""What a launch needs from the JSON that CANN writes beside a kernel binary."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ascbuild.builder.cann.outputs import KernelDescription
from ascbuild.errors import UnavailableError, UnsupportedError
from ascbuild.socs import Soc

_MAGICS = {
    "RT_DEV_BINARY_MAGIC_ELF": 0x43554245,
    "RT_DEV_BINARY_MAGIC_ELF_AIVEC": 0x41415246,
    "RT_DEV_BINARY_MAGIC_ELF_AICUBE": 0x41494343,
}
# Only on this architecture (910B and 910_93) does a mixed kernel get the synchronisation address as an argument.
_SYNC_ADDRESS_ARCH = 2201
_TWO_STREAM_TYPES = ("MIX_AICORE", "MIX_VECTOR_CORE")


class _Workspace(msgspec.Struct):
    num: int = 1


class KernelJson(KernelDescription, rename="camel", kw_only=True):
    core_type: str
    task_ration: str | None = None
    op_para_size: int = 0
    parameters: tuple[Any, ...] = ()
    workspace: _Workspace = msgspec.field(default_factory=_Workspace)
    compile_info: dict[str, Any] = msgspec.field(default_factory=dict)
    debug_options: str = ""
    debug_buf_size: int = 0

    @property
    def magic_number(self) -> int:
        return _MAGICS[self.magic]

    @property
    def debug_bytes(self) -> int:
        """The room in the workspace for what the kernel prints."""
        prints = any(word in self.debug_options for word in ("printf", "assert", "timestamp"))
        return self.debug_buf_size if prints else 0

    def takes_sync_address(self, soc: Soc) -> bool:
        return self.core_type == "MIX" and soc.npu_arch == _SYNC_ADDRESS_ARCH

    def uses_cube(self, soc: Soc, key: int | None = None) -> bool:
        """With no key, whether any does."""
        ratios = [one.task_ration or self.task_ration or "" for one in self.kernel_list if key in (None, one.key)]
        is_mixed = self.core_type == "MIX" and any(ratio.startswith("1:") for ratio in ratios)
        return soc.split_cores and (self.core_type == "AiCore" or is_mixed)

    def initial_value(self, argument: int) -> bytes | None:
        """One element of what fills an output before launch. Arguments count from the first input."""
        parameter = self.parameters[argument] if argument < len(self.parameters) else None
        if not isinstance(parameter, dict) or "dtype" not in parameter:
            return None
        try:
            return np.array(parameter["init_value"], parameter["dtype"]).tobytes()
        except (KeyError, TypeError, ValueError, OverflowError):
            raise UnsupportedError(f"the kernel JSON asks to fill an output with {parameter}, which fails") from None

    def check_launchable(self, key: int) -> None:
        own_type = next(function.kernel_type for function in self.kernel_list if function.key == key)
        if (own_type or self.core_type) in _TWO_STREAM_TYPES:
            raise UnsupportedError(
                f"tiling key {key} is a {own_type or self.core_type} kernel, which takes two launches on two "
                "streams; the npu backend makes one. Call the installed package through aclnn instead."
            )
        if "oom" in (self.support_info.op_debug_config or "").split(","):
            raise UnsupportedError("the kernel was built with the oom debug option; build it without")


def read_kernel_json(binary: Path) -> KernelJson:
    file = binary.with_suffix(".json")
    try:
        kernel = msgspec.json.decode(file.read_bytes(), type=KernelJson)
    except (OSError, msgspec.DecodeError) as error:
        raise UnavailableError(f"cannot read the kernel JSON {file} ({error}); compile the operator again") from None
    if kernel.magic not in _MAGICS:
        raise UnsupportedError(f"{file} describes a binary of the kind {kernel.magic}, which ascbuild cannot load")
    return kernel
