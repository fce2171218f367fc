"""Messages on a byte stream: JSON, followed by the raw bytes of any buffers among its values.

A dataclass of this package arrives as itself.
"""

from __future__ import annotations

import dataclasses
import json
import struct
from typing import Any, Callable

from . import calls

_HEADER = struct.Struct("!4sII")
_MAGIC = b"\0asc"
_SIZE = struct.Struct("!Q")
_BUFFER, _RECORD = "$buffer", "$record"
_JOINED_BYTES = 1 << 16


def encode(message: Any) -> list[bytes | memoryview]:
    """The pieces to write, in order. Large buffers are not copied."""
    buffers: list[memoryview] = []

    def set_aside(value: Any) -> dict[str, Any]:
        if dataclasses.is_dataclass(value):
            return {_RECORD: calls.name_of(type(value)), **vars(value)}
        view = memoryview(value)
        buffers.append(view.cast("B") if view.nbytes else memoryview(b""))
        return {_BUFFER: len(buffers) - 1}

    text = json.dumps(message, default=set_aside).encode()
    head = b"".join([_HEADER.pack(_MAGIC, len(text), len(buffers)), *(_SIZE.pack(len(view)) for view in buffers), text])
    pieces: list[bytes | memoryview] = [head, *buffers]
    return [b"".join(pieces)] if sum(map(len, buffers)) < _JOINED_BYTES else pieces


def decode(read_into: Callable[[memoryview], int | None]) -> Any:
    """The next message, with its buffers as bytearrays. Raises EOFError when the stream ends."""

    def take(size: int) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            count = read_into(rest)
            if not count:
                raise EOFError
            rest = rest[count:]
        return data

    magic, length, count = _HEADER.unpack(take(_HEADER.size))
    if magic != _MAGIC:
        raise ValueError("not the start of a message")
    sizes = [size for (size,) in _SIZE.iter_unpack(take(count * _SIZE.size))]
    text = take(length)
    buffers = [take(size) for size in sizes]

    def restored(table: dict[str, Any]) -> Any:
        if _RECORD not in table:
            return buffers[table[_BUFFER]] if _BUFFER in table else table
        kind = calls.named(table.pop(_RECORD))
        # The other end must not be able to have any other function called here.
        if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
            raise ValueError("not a record")
        return kind(**table)

    return json.loads(text, object_hook=restored)
