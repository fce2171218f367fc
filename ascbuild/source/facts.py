"""The plain data that comes out of a parse, and goes into the cache."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import msgspec


class Message(msgspec.Struct, frozen=True):
    """What an `ASCBUILD_RECORD` said, and the file and line where it was expanded."""

    kind: str
    text: str
    where: str


class Preprocessed(msgspec.Struct, frozen=True):
    messages: list[Message]
    missing_includes: list[str]
    epilogue_errors: list[str]


class Recording(msgspec.Struct):
    """The calls that an object of a reader class received, in order."""

    calls: list[Call]
    parts: list[Part]
    fields: dict[str, Any] = {}
    """Its numbers and strings, which is all that a plain struct has."""


class Call(msgspec.Struct):
    method: str
    args: list[Any]
    objects: list[Recording]
    """The arguments that were themselves recording, as they stood at the call."""


class Part(msgspec.Struct):
    """The object that a method such as `Input("x")` hands out."""

    method: str
    name: str
    recording: Recording


class Recordings(msgspec.Struct, frozen=True):
    """By operator type: what its constructor did, or why that cannot be known."""

    read: dict[str, Recording]
    refused: dict[str, str]
    first_error: str | None


class DagNode(msgspec.Struct, frozen=True):
    name: str
    functor: str
    operands: tuple[str, ...]
    """Each is another node's name, a placeholder or a constant."""


class Dag(msgspec.Struct, frozen=True):
    nodes: tuple[DagNode, ...]
    """Each after its operands."""


@dataclass(frozen=True)
class TilingField:
    name: str
    type: str
    length: int | None = None


class TilingStructs(msgspec.Struct, frozen=True):
    fields: dict[str, list[TilingField]]
    refused: dict[str, str]
    registered: dict[str, str]
    """The struct registered under each `OpType` or `OpType_key`."""


class DataMember(msgspec.Struct, frozen=True):
    name: str
    offset: int
    layout: DataLayout


class DataLayout(msgspec.Struct, frozen=True):
    """Of a number, which has a dtype; of an array, which has an element; or of a struct. Sizes are in bytes."""

    size: int
    name: str = ""
    dtype: str = ""
    element: DataLayout | None = None
    length: int = 0
    members: tuple[DataMember, ...] = ()


class TilingLayouts(msgspec.Struct, frozen=True):
    loaded: list[DataLayout]
    registered: list[DataLayout]


class Parameter(msgspec.Struct, frozen=True):
    name: str
    type: str
    """As a source outside any namespace writes it, under either toolchain."""
    kind: Literal["pointer", "number", "struct", "other"]
    dtype: str = ""
    """Of the number, or of the numbers that the pointer leads to."""
    size: int = 0


class Entry(msgspec.Struct, frozen=True):
    """A `__global__` function that has a body."""

    name: str
    """With its namespaces."""
    where: str
    parameters: tuple[Parameter, ...] = ()
    is_template: bool = False
    """If so, its parameters are known only with its arguments."""


class Entries(msgspec.Struct, frozen=True):
    defined: list[Entry]
    instance: Entry | None = None
    """The one of a template that was asked for."""
    refusal: str = ""
    """Why that one does not exist."""
