"""Memory that is addressed in bytes. A block of it has three axes: cores or tiles, threads, bytes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ascbuild.source.interpreter.masks import Mask, running, uniform
from ascbuild.source.interpreter.numbers import DType, Many, as_many, one_or_many
from ascbuild.source.interpreter.stops import FaultError, RefusedError

Block = Any
# NaN in every float format, which spreads through arithmetic on memory that was never written.
UNWRITTEN = 0xFF
UNBOUNDED = 1 << 62


class Memory(ABC):
    __slots__ = ("name", "per_thread", "size")
    name: str
    size: int
    per_thread: bool
    """Each thread has its own."""

    @abstractmethod
    def read(self, offset: int, size: int) -> Block:
        """A block that nothing changes later."""

    @abstractmethod
    def write(self, offset: int, block: Block) -> None:
        """The memory may keep the block."""

    def check(self, offset: int, size: int) -> None:
        if offset < 0 or offset + size > self.size:
            message = f"bytes {offset} to {offset + size} of {self.name} are used, but it has {self.size}"
            raise FaultError("out-of-bounds", message)

    def peek(self, offset: int, size: int) -> Block:
        """A block that holds only until the next write."""
        return self.read(offset, size)

    def read_rows(self, offsets: Any, size: int, mask: Mask) -> Block:
        return self.read(uniform(offsets, mask, "an address"), size)

    def write_rows(self, offsets: Any, block: Block, mask: Mask) -> None:
        offset = uniform(offsets, mask, "an address")
        if not self.per_thread and (block.shape[1] > 1 or (mask is not True and mask.shape[1] > 1)):
            raise RefusedError("a copy of several bytes by each thread to memory that threads share")
        if mask is not True:
            block = np.where(mask[:, :, None], block, self.read(offset, block.shape[2]))
        self.write(offset, block)

    def scatter(self, start: int, size: int, indices: Any, values: Any, mask: Mask) -> None:
        """`indices` count elements from `start`, within `size` bytes."""
        old = self.read(start, size).view(values.dtype)
        shape = np.broadcast_shapes(indices.shape, values.shape, np.shape(mask), old.shape[:2])
        new = np.broadcast_to(old, (shape[0], shape[1] if self.per_thread else 1, old.shape[2])).copy()
        tiles, threads = np.nonzero(np.broadcast_to(mask, shape))
        indices, values = (np.broadcast_to(array, shape)[tiles, threads] for array in (indices, values))
        new[tiles, threads * self.per_thread, indices] = values
        self.write(start, new.view(np.uint8))


class Rope(Memory):
    """Private memory, as the blocks that were written to it. It costs nothing where it is unused, or to copy."""

    __slots__ = ("_blocks", "_filler", "_starts")

    def __init__(self, size: int, name: str, filler: int = UNWRITTEN, *, per_thread: bool = False) -> None:
        self.size, self.name, self.per_thread, self._filler = size, name, per_thread, filler
        self._starts: list[int] = []
        self._blocks: list[Block] = []

    def copy(self, *, per_thread: bool = False) -> Rope:
        other = Rope(self.size, self.name, per_thread=per_thread)
        other.become(self)
        return other

    def become(self, other: Rope) -> None:
        self._starts, self._blocks, self._filler = other._starts[:], other._blocks[:], other._filler

    def read(self, offset: int, size: int) -> Block:
        starts, end = self._starts, offset + size
        first = bisect_right(starts, offset) - 1
        if first >= 0 and end - starts[first] <= self._blocks[first].shape[2]:
            return self._blocks[first][:, :, offset - starts[first] : end - starts[first]]
        self.check(offset, size)
        parts = []
        for at in range(max(first, 0), bisect_left(starts, end)):
            part = self._blocks[at][:, :, max(offset - starts[at], 0) : end - starts[at]]
            parts += [(max(starts[at] - offset, 0), part)] if part.size else []
        shape = (*(max((part.shape[axis] for _, part in parts), default=1) for axis in (0, 1)), size)
        is_covered = sum(part.shape[2] for _, part in parts) == size
        block = np.empty(shape, np.uint8) if is_covered else np.full(shape, self._filler, np.uint8)
        for start, part in parts:
            block[:, :, start : start + part.shape[2]] = part
        return block

    def write(self, offset: int, block: Block) -> None:
        starts, blocks, end = self._starts, self._blocks, offset + block.shape[2]
        if end == offset:
            return
        self.check(offset, end - offset)
        first, last = bisect_left(starts, offset), bisect_left(starts, end)
        new_starts, new_blocks = [offset], [block]
        if last and starts[last - 1] + blocks[last - 1].shape[2] > end:
            new_starts.append(end)
            new_blocks.append(blocks[last - 1][:, :, end - starts[last - 1] :])
        if first and starts[first - 1] + blocks[first - 1].shape[2] > offset:
            blocks[first - 1] = blocks[first - 1][:, :, : offset - starts[first - 1]]
        starts[first:last], blocks[first:last] = new_starts, new_blocks


class Tensor(Memory):
    """Global memory, which all cores share. An input is copied only if the kernel writes to it."""

    __slots__ = ("bytes", "is_own", "writes")

    def __init__(self, name: str, data: Any, *, is_own: bool) -> None:
        self.name, self.size, self.per_thread = f"'{name}'", data.size, False
        self.bytes, self.is_own, self.writes = data, is_own, 0

    def peek(self, offset: int, size: int) -> Block:
        self.check(offset, size)
        return self.bytes[None, None, offset : offset + size]

    def read(self, offset: int, size: int) -> Block:
        block = self.peek(offset, size)
        return block.copy() if self.is_own else block

    def write(self, offset: int, block: Block) -> None:
        self.check(offset, block.shape[2])
        self._writable()[offset : offset + block.shape[2]] = block[-1, -1]

    def read_rows(self, offsets: Any, size: int, mask: Mask) -> Block:
        if type(offsets) is not Many:
            return self.read(offsets, size)
        if mask is not True:
            offsets = np.where(mask, offsets, running(offsets, mask)[0])
        rows, picked = self._rows(self.bytes, offsets, size)
        block = rows[picked].reshape(*offsets.shape, size)
        return block.copy() if self.is_own and type(picked) is slice else block

    def write_rows(self, offsets: Any, block: Block, mask: Mask) -> None:
        shape = np.broadcast_shapes(np.shape(offsets), block.shape[:2], np.shape(mask))
        offsets, block = np.broadcast_to(offsets, shape), np.broadcast_to(block, (*shape, block.shape[2]))
        if mask is not True:
            offsets, block = running(offsets, mask), block[np.broadcast_to(mask, shape)]
        rows, picked = self._rows(self._writable(), offsets, block.shape[-1])
        rows[picked] = block.reshape(offsets.size, block.shape[-1])

    def scatter(self, start: int, size: int, indices: Any, values: Any, mask: Mask) -> None:
        self.check(start, size)
        indices, values, _ = np.broadcast_arrays(indices, values, mask)
        elements = self._writable()[start : start + size].view(values.dtype)
        elements[running(indices, mask)] = running(values, mask)

    def _rows(self, data: Any, offsets: Any, size: int) -> tuple[Any, Any]:
        """A view in which row N starts at byte N, and what picks these rows from it."""
        lowest, highest = int(offsets.min()), int(offsets.max())
        self.check(lowest, highest - lowest + size)
        step = _step_of(offsets.reshape(-1))
        picked = slice(lowest, highest + 1, step) if step >= max(size, 1) else offsets.reshape(-1)
        return as_strided(data, (self.size - size + 1, size), (1, 1)), picked

    def _writable(self) -> Any:
        if not self.is_own:
            self.bytes, self.is_own = self.bytes.copy(), True
        self.writes += 1
        return self.bytes


def _step_of(offsets: Any) -> int:
    """The distance between neighbours if it is always the same, and otherwise 0."""
    if len(offsets) < 2:
        return 0
    steps = offsets[1:] - offsets[:-1]
    return int(steps[0]) if (steps == steps[0]).all() else 0


def bytes_of(values: Any, dtype: DType) -> Block:
    return as_many(values, dtype)[:, :, None].view(np.uint8)


def number_in(block: Block, dtype: DType) -> Any:
    return one_or_many(block[:, :, 0] != 0 if dtype.kind == "b" else block.view(dtype)[:, :, 0])


def row_of(values: Any) -> Block:
    """Lanes as neighbours in memory."""
    return (values if values.strides[1] == values.itemsize else np.ascontiguousarray(values)).view(np.uint8)[:, None, :]


def gather(memory: Memory, offsets: Any, dtype: DType, mask: Mask) -> Any:
    """The number at each lane's own offset."""
    if dtype.kind == "b":
        return gather(memory, offsets, np.dtype(np.uint8), mask) != 0
    width = dtype.itemsize
    step = _step_of(offsets[0]) if mask is True and len(offsets) == 1 else 0
    if step > 0 and step % width == 0:
        block = memory.read(int(offsets[0, 0]), step * (offsets.size - 1) + width)
        if block.shape[1] == 1:
            return block.view(dtype)[:, 0, :: step // width]
    start, size, indices = _span(offsets, width, mask)
    elements = memory.peek(start, size).view(dtype)
    tiles, threads, _ = elements.shape
    if threads == 1 and (tiles == 1 or len(indices) == 1):
        return elements[0, 0].take(indices) if tiles == 1 else elements[:, 0].take(indices[0], axis=1)
    return elements[np.arange(tiles)[:, None], np.arange(threads)[None, :], indices]


def scatter(memory: Memory, offsets: Any, values: Any, mask: Mask) -> None:
    width = values.itemsize
    if mask is True and len(offsets) == 1 and not memory.per_thread and _step_of(offsets[0]) == width:
        if values.shape[1] == 1:
            values = values.repeat(offsets.size, axis=1)
        memory.write(int(offsets[0, 0]), row_of(values))
    else:
        memory.scatter(*_span(offsets, width, mask), values, mask)


def _span(offsets: Any, width: int, mask: Mask) -> tuple[int, int, Any]:
    """The start and size of the range that running lanes use, and each lane's element within it."""
    if mask is not True:
        offsets = np.where(mask, offsets, running(offsets, mask)[0])
    start = int(offsets.min())
    distances = offsets - start
    if (distances & (width - 1)).any():
        raise RefusedError("an access whose lanes are not aligned alike")
    return start, int(distances.max()) + width, distances >> width.bit_length() - 1
