"""How a classic vector call walks its operands, as kernel/classic/repeats.h does, but many repeats at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ascbuild.source.interpreter.machine import Machine
from ascbuild.source.interpreter.memory import UNBOUNDED, Memory, Rope, gather, row_of, scatter
from ascbuild.source.interpreter.stops import FaultError
from ascbuild.source.interpreter.values import Address, Ref, null_access

_BLOCK = 32
_DENSE = 0xFFFFFFFF


@dataclass(frozen=True)
class _Operand:
    memory: Memory
    start: int
    lane_bytes: int
    """Zero for one bit per lane."""
    block_stride: int
    repeat_bytes: int
    is_dense: bool

    def size(self, count: int) -> int:
        return count * self.lane_bytes or -(-count // 8)

    def read(self, repeat: int, count: int, lanes: Any) -> Any:
        """`count` lanes from the start of a repeat on. Only `lanes` among them matter, unless that is None."""
        start = self.start + repeat * self.repeat_bytes
        if self.lane_bytes == 0:
            return np.unpackbits(self.memory.read(start, self.size(count)), axis=2, count=count, bitorder="little")
        if self.block_stride == 1:
            return self.memory.read(start, self.size(count))
        dtype = np.dtype(f"u{self.lane_bytes}")
        return row_of(gather(self.memory, start + self._offsets(count), dtype, True if lanes is None else lanes))

    def write(self, machine: Machine, repeat: int, count: int, lanes: Any, block: Any) -> None:
        start = self.start + repeat * self.repeat_bytes
        if self.lane_bytes == 0:
            bits = block != 0 if lanes is None else (block != 0) & lanes
            self.memory.write_rows(start, np.packbits(bits, axis=2, bitorder="little"), machine.mask)
        elif self.block_stride == 1 and lanes is None:
            self.memory.write_rows(start, block, machine.mask)
        else:
            mask = machine.mask if lanes is None else lanes & machine.mask
            scatter(self.memory, start + self._offsets(count), block.view(f"u{self.lane_bytes}")[:, 0], mask)

    def _offsets(self, count: int) -> Any:
        blocks, rest = np.divmod(np.arange(count)[None, :] * self.lane_bytes, _BLOCK)
        return blocks * self.block_stride * _BLOCK + rest


def execute(machine: Machine, _: Any, args: list[Any]) -> None:
    lanes, first, operand_count, compute, function, _ = args
    fields = lanes.get()
    width, repeats, solid, end, is_gapless = (
        machine.uniform(fields[key], "the length of a vector call")
        for key in ("lanes.width", "lanes.repeats", "lanes.solid", "lanes.end", "lanes.is_gapless")
    )
    if repeats == 0:
        return
    result, *sources = (_operand(machine, record, width) for record in first.holder[:operand_count])

    def run(repeat: int, count: int, used: Any) -> None:
        vectors = [Rope(UNBOUNDED, "a vector", 0) for _ in range(operand_count)]
        for vector, source in zip(vectors[1:], sources, strict=True):
            vector.write(0, source.read(repeat, count, used))
        compute(machine, None, [function, Ref([Address(vector, 0) for vector in vectors], 0), count])
        result.write(machine, repeat, count, used, vectors[0].read(0, count * max(result.lane_bytes, 1)))

    if solid and all(one.is_dense for one in (result, *sources)) and not any(_feeds(result, s, solid) for s in sources):
        run(0, solid, None)
        return
    bits = np.unpackbits(fields["lanes.bits"].read(0, 16), axis=2, count=end, bitorder="little")[:, 0] != 0
    for repeat in range(repeats):
        machine.check_time()
        run(repeat, min(solid - repeat * width, width) if solid else end, None if is_gapless else bits)


def _operand(machine: Machine, record: dict[str, Any], width: int) -> _Operand:
    base, lane_bytes, strides = record["operand.base"], record["operand.lane_bytes"], record["operand.strides"]
    if base is None:
        raise null_access()
    start = machine.uniform(base.offset, "the address of an operand")
    if start % _BLOCK:
        raise FaultError("ub-misaligned", f"UB offset {start} is not a multiple of {_BLOCK} bytes")
    block, repeat = (machine.uniform(strides[key], "a stride") for key in ("strides.block", "strides.repeat"))
    dense = width * lane_bytes or width // 8
    repeat_bytes = dense if repeat == _DENSE else repeat * _BLOCK
    return _Operand(base.memory, start, lane_bytes, block, repeat_bytes, block == 1 and repeat_bytes == dense)


def _feeds(result: _Operand, source: _Operand, count: int) -> bool:
    """Whether a later repeat may read what an earlier one wrote."""
    overlaps = result.start < source.start + source.size(count) and source.start < result.start + result.size(count)
    return overlaps and (result.start > source.start or result.size(count) > source.size(count))
