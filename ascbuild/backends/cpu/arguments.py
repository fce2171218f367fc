"""A launch's layout as the launcher's arguments."""

from typing import Literal

import numpy as np

from ascbuild.backends.call import Array
from ascbuild.backends.cpu.host_program import Tiling
from ascbuild.backends.cpu.protocol import Argument
from ascbuild.backends.cpu.replays import UNWRITTEN_OUTPUT
from ascbuild.backends.layout import Layout, Output
from ascbuild.dtypes import DTYPES
from ascbuild.hosts.runner.arguments import list_descriptor


def launch_arguments(layout: Layout, tiling: Tiling) -> tuple[list[Argument], list[int]]:
    """The arguments, and the position among them of each of the layout's results.

    Members of tensor lists come after the tiling data, where the kernel sees them only through their descriptor.
    """
    positions = {slot: layout.slots.index(slot) for slot in layout.slots if isinstance(slot, int)}
    members = [number for number in range(len(layout.buffers)) if number not in positions]
    positions |= {number: len(layout.slots) + 2 + index for index, number in enumerate(members)}
    initial = {output.buffer: _initial_content(output, tiling.clears_outputs) for output in layout.outputs}

    def holding(number: int) -> Argument:
        buffer = layout.buffers[number]
        if number not in layout.results:
            return Argument(buffer.name, "in", buffer.size, buffer.content)
        content = initial.get(number) if buffer.content is None else buffer.content
        return Argument(buffer.name, "out" if content is None else "inout", buffer.size, content)

    arguments = []
    for position, slot in enumerate(layout.slots):
        if slot is None:
            arguments.append(Argument("omitted", "null"))
        elif isinstance(slot, list):
            arguments.append(_bytes("tensor list", "list", list_descriptor([(positions[n], list(s)) for n, s in slot])))
        elif positions[slot] == position:
            arguments.append(holding(slot))
        else:
            arguments.append(Argument(layout.buffers[slot].name, "alias", positions[slot]))
    arguments.append(Argument("workspace", "workspace", next(iter(tiling.workspace_sizes), 0)))
    arguments.append(_bytes("tiling data", "in", tiling.data))
    return arguments + list(map(holding, members)), [positions[number] for number in layout.results]


def _bytes(name: str, role: Literal["in", "list"], data: bytes) -> Argument:
    return Argument(name, role, len(data), np.frombuffer(data, np.uint8))


def _initial_content(output: Output, is_cleared: bool) -> Array | None:
    """What the definition's `InitValue` has CANN fill the output with. One of computed shape may stay partly empty."""
    for dtype, value_type, value in output.definition.initial if is_cleared else ():
        if dtype == output.dtype.name:
            return np.resize(np.array([value]).astype(DTYPES[value_type].numpy()).view(np.uint8), output.size)
    return np.full(output.size, UNWRITTEN_OUTPUT, np.uint8) if output.definition.computed_shape else None
