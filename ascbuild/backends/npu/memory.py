"""The device memory of one launch, and which argument slot points at which part of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ascbuild.backends.call import Array, Call
from ascbuild.backends.findings import Finding
from ascbuild.backends.launching import Output
from ascbuild.backends.npu.device import Launched
from ascbuild.backends.npu.kernel_json import KernelJson
from ascbuild.backends.npu.tiling import Tiling
from ascbuild.errors import OperatorError
from ascbuild.operators.model import Target
from ascbuild.socs import Soc

# For each output whose shape it computes, a kernel writes the rank and room for eight sizes.
_SHAPE_WORDS = 9
_RANK_MASK = 0x7F
_ZERO = b"\0"


@dataclass
class Memory:
    """`buffers`, `slots` and `results` are as `hosts/runner/device.py` takes them."""

    target: Target
    outputs: Sequence[Output]
    names: list[str] = field(default_factory=list)
    buffers: list[dict[str, Any]] = field(default_factory=list)
    slots: list[int | None] = field(default_factory=list)
    results: list[int] = field(default_factory=list)

    def add(self, name: str, size: int, **start: Any) -> int:
        """A new buffer in the next slot."""
        self.slots.append(len(self.buffers))
        self.names.append(name)
        self.buffers.append({"size": size, **start})
        return len(self.buffers) - 1

    def read(self, launched: Launched) -> tuple[dict[str, Array], list[Finding]]:
        """The outputs, which are none if there is a finding."""
        findings = [
            Finding("global-out-of-bounds", f"write at byte {offset} of '{name}', which has {buffer['size']} bytes")
            for name, buffer, offset in zip(self.names, self.buffers, launched.overruns, strict=True)
            if offset is not None
        ]
        raw = [np.frombuffer(result, np.uint8) for result in launched.results]
        records = iter(raw[-1].view(np.uint64).reshape(-1, _SHAPE_WORDS) if len(raw) > len(self.outputs) else ())
        arrays = {}
        for tensor, room, memory in zip(self.target.outputs, self.outputs, raw, strict=False):
            output = room
            if tensor.computed_shape:
                head, *sizes = map(int, next(records))
                rank = head & _RANK_MASK
                output = replace(room, shape=tuple(sizes[:rank]))
                if rank > len(sizes) or max(output.shape, default=0) >> 31 or output.size > room.size:
                    reported = "no valid shape" if rank > len(sizes) else f"the shape {list(output.shape)}"
                    message = f"the kernel reported {reported} for '{room.name}', which has room for {list(room.shape)}"
                    findings.append(Finding("output-shape", message))
                    continue
            arrays[output.name] = output.read(memory)
        return {} if findings else arrays, findings


def plan_memory(
    target: Target, soc: Soc, kernel: KernelJson, call: Call, outputs: Sequence[Output], tiling: Tiling
) -> Memory:
    memory = Memory(target, outputs)
    for tensor, array in zip(target.inputs, call.inputs, strict=True):
        if array is None:
            memory.slots.append(None)
        else:
            memory.add(tensor.name, array.nbytes, content=array.reshape(-1).view(np.uint8).data)
    for output in outputs:
        fill = kernel.initial_value(len(memory.slots)) if tiling.clears_outputs else None
        shared = None if output.in_place is None else memory.slots[output.in_place]
        if shared is None:
            memory.results.append(memory.add(output.name, output.size, fill=fill))
        else:
            memory.slots.append(shared)
            memory.results.append(shared)
            memory.buffers[shared]["fill"] = fill
    if computed := sum(tensor.computed_shape for tensor in target.outputs):
        memory.results.append(memory.add("output shapes", computed * _SHAPE_WORDS * 8))
    first, *others = tiling.workspace_sizes or [0]
    if 1 + len(others) > max(kernel.workspace.num, 1):
        raise OperatorError(
            f"tiling asks for {1 + len(others)} workspaces, and the kernel takes {kernel.workspace.num}. CANN passes "
            "them all, so the kernel would read one as its tiling data; call GetWorkspaceSizes(1)."
        )
    # The kernel's entry may touch the system's part whether or not tiling asked for it.
    memory.add("workspace", max(first, soc.kernel_workspace_bytes) + kernel.debug_bytes, fill=_ZERO)
    for size in others:
        memory.add("workspace", size, fill=_ZERO)
    return memory
