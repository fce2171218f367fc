"""What a program's ACL runtime (`toolchains/cpu/acl`) sends. It waits for a request in answer to each report."""

import os
import socket
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

import msgspec

from ascbuild.backends.cpu.protocol import Build, End, Record
from ascbuild.builder.places import Places


class Hello(msgspec.Struct, frozen=True, tag="hello"):
    chip: str
    """Empty if no source was compiled as Ascend C."""
    process: int
    is_debugged: bool


class Call(msgspec.Struct, frozen=True, tag="call"):
    """The record before this is about host code."""

    stopped: bool


class Buffer(msgspec.Struct, frozen=True, tag="buffer"):
    name: str
    size: int
    words: str


class Launch(msgspec.Struct, frozen=True, tag="launch"):
    """The records, the end and the buffers before this are a kernel's."""

    trail: str
    library: str
    """That of the kernel. Empty for the executable."""
    takes_indices: bool


class Difference(msgspec.Struct, frozen=True, tag="difference"):
    """A byte follows for each of that buffer's, with the bits that the replay has got otherwise."""

    position: int


class Replayed(msgspec.Struct, frozen=True, tag="replayed"):
    finished: bool


class Arrival(msgspec.Struct, frozen=True, tag="arrival"):
    """The host gets bytes that depend on the reads of that number."""

    cause: int
    is_padding: bool
    trail: str


class Tiling(msgspec.Struct, frozen=True, tag="tiling"):
    """An aclnn call's question for the operator's host program follows."""

    operator: str
    """Its type."""
    variant: str
    size: int


class Exit(msgspec.Struct, frozen=True, tag="exit"):
    launches: int


@dataclass(frozen=True)
class Tiled:
    """The answer to `Tiling`, unless that is a `Refusal`."""

    library: Path
    places: Places
    build: Build
    fields: Mapping[str, str | int]
    """For the `launch` record."""


@dataclass(frozen=True)
class Refusal:
    status: int
    message: str
    finding: str = ""
    """Its kind, if the refusal is a fault."""


_decode = msgspec.json.Decoder(
    Record | End | Hello | Call | Buffer | Launch | Difference | Replayed | Arrival | Tiling | Exit
).decode


class Link:
    """Once the program has gone, this raises EOFError or ConnectionError."""

    def __init__(self, connection: socket.socket, received: BufferedReader) -> None:
        self._connection, self._received = connection, received

    def receive(self) -> tuple[object, list[object]]:
        """The message that ends a report, and those before it."""
        before: list[object] = []
        while (line := self._received.readline()).endswith(b"\n"):
            message = _decode(line.decode(errors="replace"))
            if not isinstance(message, Record | End | Buffer):
                return message, before
            before.append(message)
        raise EOFError

    def receive_bytes(self, size: int) -> bytes:
        if len(data := self._received.read(size)) != size:
            raise EOFError
        return data

    def send(self, words: Sequence[str]) -> None:
        text = b"".join(os.fsencode(word) + b"\0" for word in words)
        self._connection.sendall(len(text).to_bytes(4, sys.byteorder) + text)
