"""The tensors of one launch: which buffers there are, which argument points at each, and how results are read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ascbuild.backends.call import MAX_ELEMENTS, Array, Call, Shape, member_names, same_bytes
from ascbuild.backends.findings import Finding
from ascbuild.backends.in_place import works_in_place
from ascbuild.dtypes import DTYPES
from ascbuild.errors import OperatorError, OutputTooLargeError
from ascbuild.operators.model import Target, TensorDef
from ascbuild.packing import packed, stored_size, unpacked

# For each output whose shape it computes, a kernel writes the rank and room for eight sizes.
SHAPE_WORDS = 9
_RANK_MASK = 0x7F

Slot = int | list[tuple[int, Shape]] | None
"""A kernel argument: the number of a buffer, the buffers and shapes of a tensor list, or nothing."""


@dataclass(frozen=True)
class Buffer:
    name: str
    size: int
    """In bytes."""
    content: Array | None = None
    tensor: Array | None = None
    """The input that `content` is, or is packed from."""


@dataclass(frozen=True)
class Output:
    """One output tensor; a list has one for each member."""

    name: str
    definition: TensorDef
    dtype: np.dtype[Any]
    shape: Shape
    buffer: int = -1

    @property
    def size(self) -> int:
        return stored_size(self.dtype, math.prod(self.shape))


@dataclass
class Layout:
    """Covers the arguments from the first input to just before the workspace, which a backend may add."""

    buffers: list[Buffer] = field(default_factory=list)
    slots: list[Slot] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    writable: list[int] = field(default_factory=list)
    """The buffers of other inputs, each of which is a result if the kernel changes it."""
    shape_buffer: int | None = None

    @property
    def results(self) -> list[int]:
        """The buffers to bring back."""
        shapes = [] if self.shape_buffer is None else [self.shape_buffer]
        return [*(output.buffer for output in self.outputs), *self.writable, *shapes]

    def empty_results(self) -> dict[str, Array]:
        """The outputs if all are empty, in which case CANN launches nothing; otherwise none."""
        if any(output.size for output in self.outputs):
            return {}
        return {output.name: np.empty(output.shape, output.dtype) for output in self.outputs}

    def read(self, results: Sequence[Array]) -> tuple[dict[str, Array], list[Finding]]:
        """The outputs, then the changed inputs, from the bytes of `results`. There are none if there is a finding."""
        records = iter(() if self.shape_buffer is None else results[-1].view(np.uint64).reshape(-1, SHAPE_WORDS))
        arrays = {}
        for room, memory in zip(self.outputs, results, strict=False):
            output = room
            if room.definition.computed_shape:
                head, *sizes = map(int, next(records))
                rank = head & _RANK_MASK
                output = replace(room, shape=tuple(sizes[:rank]))
                if rank > len(sizes) or max(output.shape, default=0) >> 31 or output.size > room.size:
                    reported = "no valid shape" if rank > len(sizes) else f"the shape {list(output.shape)}"
                    message = f"the kernel reported {reported} for '{room.name}', which has room for {list(room.shape)}"
                    return {}, [Finding("output-shape", message)]
            arrays[output.name] = unpacked(memory, output.dtype, output.shape)
        for number, memory in zip(self.writable, results[len(self.outputs) :], strict=False):
            buffer = self.buffers[number]
            if buffer.tensor is not None and not same_bytes(memory, packed(buffer.tensor)):
                arrays[buffer.name] = unpacked(memory, buffer.tensor.dtype, buffer.tensor.shape)
        return arrays, []

    def add(self, buffer: Buffer) -> int:
        self.buffers.append(buffer)
        return len(self.buffers) - 1

    def _pass(self, tensor: TensorDef, members: list[tuple[int, Shape]]) -> None:
        self.slots.append(members if tensor.presence == "dynamic" else members[0][0] if members else None)


def overwritten(name: str) -> Finding:
    """For a backend that sees what a launch left, but not which line wrote it."""
    return Finding("input-overwritten", f"the kernel changed '{name}', which is an input", tensor=name)


def lay_out(target: Target, call: Call, output_shapes: Sequence[Sequence[Shape]]) -> Layout:
    """`output_shapes` holds, for each output of the definition, the shapes of its members."""
    layout = Layout()
    inputs: dict[str, int] = {}
    for tensor, arrays in zip(target.inputs, call.members(target), strict=True):
        named = dict(zip(member_names(tensor, len(arrays)), arrays, strict=True))
        for name, array in named.items():
            inputs[name] = layout.add(Buffer(name, (content := packed(array)).nbytes, content, array))
        layout._pass(tensor, [(inputs[name], array.shape) for name, array in named.items()])
    for tensor, dtype, shapes in zip(target.outputs, call.signature.outputs, output_shapes, strict=True):
        members = []
        for name, shape in zip(member_names(tensor, len(shapes)), shapes, strict=True):
            if min(shape, default=0) < 0 or math.prod(filter(None, shape)) > MAX_ELEMENTS:
                raise OperatorError(
                    f"shape inference gave output '{name}' the shape {list(shape)}, which no tensor has"
                )
            if math.prod(shape) > call.max_output_elements and not tensor.computed_shape:
                raise OutputTooLargeError(f"output '{name}' would be {list(shape)}")
            output = Output(name, tensor, DTYPES[dtype].numpy(), shape)
            # An output named like an input, or said to overwrite one, is that input, updated in place.
            shared = call.overwrites.get(name, name)
            in_place = shared in inputs and output.size <= layout.buffers[inputs[shared]].size
            members.append((inputs[shared] if in_place else layout.add(Buffer(name, output.size)), shape))
            layout.outputs.append(replace(output, buffer=members[-1][0]))
        layout._pass(tensor, members)
    if not target.outputs and target.inputs:
        # With no output at all, an operator updates an input. The first is the usual one, and always a result.
        first, arrays = target.inputs[0], call.members(target)[0]
        for name, array in zip(member_names(first, len(arrays)), arrays, strict=True):
            layout.outputs.append(Output(name, first, array.dtype, array.shape, inputs[name]))
    writable = (inputs if works_in_place(target) else ()) if call.writable is None else call.writable
    taken = {name for output in layout.outputs for name in (output.name, layout.buffers[output.buffer].name)}
    layout.writable = [number for name, number in inputs.items() if name in writable and name not in taken]
    if computed := sum(tensor.computed_shape for tensor in target.outputs):
        size = computed * SHAPE_WORDS * 8
        layout.shape_buffer = layout.add(Buffer("output shapes", size, np.full(size, 0xFF, np.uint8)))
        layout.slots.append(layout.shape_buffer)
    return layout
