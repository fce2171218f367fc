"""Messages on a byte stream: JSON, followed by the raw bytes of any buffers among its values."""

from __future__ import annotations

import json
import struct
from typing import Any, Callable

_HEADER = struct.Struct("!4sII")
_MAGIC = b"\0asc"
_SIZE = struct.Struct("!Q")
_BUFFER = "$buffer"
_JOINED_BYTES = 1 << 16


def encode(message: Any) -> list[bytes | memoryview]:
    """The pieces to write, in order. Large buffers are not copied."""
    buffers: list[memoryview] = []

    def set_aside(value: Any) -> dict[str, int]:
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
    return json.loads(text, object_hook=lambda table: buffers[table[_BUFFER]] if _BUFFER in table else table)
