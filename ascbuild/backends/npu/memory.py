"""The device memory of one launch, and which argument slot points at which part of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ascbuild.backends.call import Array
from ascbuild.backends.findings import Finding
from ascbuild.backends.layout import Layout, Slot
from ascbuild.backends.npu.device import Launched
from ascbuild.backends.npu.kernel_json import KernelJson
from ascbuild.errors import OperatorError
from ascbuild.operators.model import Target
from ascbuild.socs import Soc


@dataclass
class Memory:
    """`buffers` and `slots` are as `hosts/runner/device.py` takes them."""

    layout: Layout
    names: list[str]
    buffers: list[dict[str, Any]]
    slots: list[Slot]

    def add_workspace(self, size: int, watched: int = 0) -> None:
        """As in aclnn, it is not zeroed, and an empty one is a null pointer. Its guard reaches past byte `watched`."""
        self.slots.append(len(self.buffers) if size else None)
        if size:
            self.names.append("workspace")
            self.buffers.append({"size": size, "watched": watched})

    def read(self, launched: Launched) -> tuple[dict[str, Array], list[Finding]]:
        """The outputs, which are none if there is a finding."""
        findings = [
            Finding("global-out-of-bounds", f"write at byte {offset} of '{name}', which has {buffer['size']} bytes")
            for name, buffer, offset in zip(self.names, self.buffers, launched.overruns, strict=True)
            if offset is not None
        ]
        if findings:
            return {}, findings
        return self.layout.read([np.frombuffer(result, np.uint8) for result in launched.results])


def plan_memory(
    target: Target, soc: Soc, kernel: KernelJson, layout: Layout, workspaces: list[int], clears_outputs: bool
) -> Memory:
    buffers: list[dict[str, Any]] = [{"size": buffer.size} for buffer in layout.buffers]
    for planned, buffer in zip(buffers, layout.buffers, strict=True):
        if buffer.content is not None:
            planned["content"] = buffer.content.reshape(-1).view(np.uint8).data
    for output in layout.outputs if clears_outputs else ():
        argument = len(target.inputs) + target.outputs.index(output.definition)
        buffers[output.buffer]["fill"] = kernel.initial_value(argument)
    memory = Memory(layout, [buffer.name for buffer in layout.buffers], buffers, list(layout.slots))
    first, *others = workspaces or [0]
    if 1 + len(others) > max(kernel.workspace.num, 1):
        raise OperatorError(
            f"tiling asks for {1 + len(others)} workspaces, and the kernel takes {kernel.workspace.num}. CANN passes "
            "them all, so the kernel would read one as its tiling data; call GetWorkspaceSizes(1)."
        )
    # The kernel's pointer lies past the system's part, even if tiling forgot to ask for that.
    memory.add_workspace(first + kernel.debug_bytes, soc.kernel_workspace_bytes + kernel.debug_bytes)
    for size in others:
        memory.add_workspace(size)
    return memory
