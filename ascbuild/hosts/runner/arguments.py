"""The bytes that a launch passes to a kernel: a row of 8-byte slots, then the data that some of them point at."""

from __future__ import annotations

import struct
from typing import Any, NamedTuple

_SLOT_BYTES = 8
_BLOCK_BYTES = 32


class Block(NamedTuple):
    """Each pair is the offset of a slot and of its data. The runtime fills that slot with the data's device address."""

    data: bytearray
    tiling: tuple[int, int]
    lists: list[tuple[int, int]]


def whole_blocks(size: int) -> int:
    return -(-size // _BLOCK_BYTES) * _BLOCK_BYTES


def lay_out(slots: list[Any], tiling_data: bytes, sync_address: int | None, overflow_address: int) -> Block:
    """`slots` run from the first input to the workspace: an address, or a tensor list as (address, shape) pairs."""
    row = ([] if sync_address is None else [sync_address]) + slots
    addresses = [0 if isinstance(slot, list) else slot for slot in row]
    data = bytearray(struct.pack(f"<{len(row) + 2}Q", *addresses, 0, overflow_address))

    def append(payload: bytes) -> int:
        # Kernels copy whole blocks, and even empty data needs an address inside the buffer.
        offset = whole_blocks(len(data))
        data.extend(bytes(offset - len(data)) + payload.ljust(whole_blocks(len(payload) or 1), b"\0"))
        return offset

    tiling = (len(row) * _SLOT_BYTES, append(tiling_data))
    lists = [(i * _SLOT_BYTES, append(list_descriptor(slot))) for i, slot in enumerate(row) if isinstance(slot, list)]
    return Block(data, tiling, lists)


def list_descriptor(tensors: list[tuple[int, list[int]]]) -> bytes:
    """aclnn puts 1 after each rank, not the count, so that is what `ListTensorDesc::GetSize` returns."""
    shapes = b"".join(struct.pack(f"<II{len(shape)}q", len(shape), 1, *shape) for _, shape in tensors)
    addresses = struct.pack(f"<{len(tensors)}Q", *(address for address, _ in tensors))
    return struct.pack("<Q", _SLOT_BYTES + len(shapes)) + shapes + addresses
