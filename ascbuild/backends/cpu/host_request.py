"""What the host program is asked: a sequence of little-endian 64-bit integers and length-prefixed byte strings."""

import math
import os
import struct
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from ascbuild.backends.call import MAX_RANK, UNKNOWN_RANK, Array, Call, Origin, Shape, list_name, member_names
from ascbuild.backends.launching import has_generated_call
from ascbuild.dtypes import FORMAT_IDS, find_dtype
from ascbuild.errors import RequestError, unknown_name
from ascbuild.operators.model import AttrDef, Target, TensorDef
from ascbuild.platform_figures import platform_sections
from ascbuild.socs import Soc

_ABSENT, _SCALAR, _LIST, _LIST_OF_LISTS = range(4)
_STRUCT_CODES = {"bool": "?", "int": "q", "float": "f"}


class _Member(NamedTuple):
    name: str
    dtype: str
    layout: str
    shape: Shape
    values: Array | None = None
    """Of an input that host code reads."""


def encode_call(target: Target, soc: Soc, call: Call, timeout: float, tiles: bool = True) -> bytes:
    """Packages keep their host program, so what is new goes at the end, where an older one does not read."""
    variant = call.signature.variant
    inputs = [
        [
            _Member(name, a.dtype.name, call.format_of(kind), a.shape, a if t.name in target.read_by_host else None)
            for name, a in zip(member_names(t, len(arrays)), arrays, strict=True)
        ]
        for t, kind, arrays in zip(target.inputs, variant.inputs, call.members(target), strict=True)
    ]
    outputs = []
    for tensor, kind, dtype in zip(target.outputs, variant.outputs, call.signature.outputs, strict=True):
        shapes = _known_shapes(tensor, call)
        named = zip(member_names(tensor, len(shapes)), shapes, strict=False)
        outputs.append([_Member(name, dtype, call.format_of(kind), shape) for name, shape in named])
    return b"".join(
        (
            _integer(math.ceil(min(timeout, 1e9))),
            _integer(tiles),
            encode_platform(soc),
            _text(target.operator.type),
            _ports(target.inputs, inputs),
            _ports(target.outputs, outputs),
            _sequence(encode_attr(attr, call.attrs.get(attr.name)) for attr in target.attrs),
            _integer(has_generated_call(target)),
            _origins(inputs, call.origins),
            _origins(outputs, call.output_origins),
        )
    )


def encode_platform(soc: Soc) -> bytes:
    return _sequence(
        _text(label) + _sequence(_text(key) + _text(str(value)) for key, value in figures.items())
        for label, figures in platform_sections(soc).items()
    )


def _ports(tensors: Sequence[TensorDef], members: Sequence[Sequence[_Member]]) -> bytes:
    pairs = zip(tensors, members, strict=True)
    return _sequence(_text(tensor.name) + _sequence(map(_tensor, own)) for tensor, own in pairs)


def _origins(members: Sequence[Sequence[_Member]], origins: Mapping[str, Origin]) -> bytes:
    stated = []
    for position, member in enumerate(chain(*members)):
        if origin := origins.get(member.name):
            shape, layout = origin.of(member.shape, member.layout)
            sizes = member.shape if member.shape == UNKNOWN_RANK else shape
            stated.append(_integer(position) + _format(layout) + _shape(member.name, sizes))
    return _sequence(stated)


def _known_shapes(output: TensorDef, call: Call) -> tuple[Shape, ...]:
    """One for each member. The sizes count only if the operator has no shape inference."""
    if (given := call.given_shapes(output)) is not None:
        return given
    if output.presence != "dynamic":
        return (UNKNOWN_RANK,)
    if not call.lists:
        raise RequestError(
            f"output '{output.name}' is a tensor list of unknown length; "
            f"give its members, like --output-shape {output.name}.0=4,8 --output-shape {output.name}.1=4,8"
        )
    # Shape inference is told how long an output list is. Unless the call says, it is as long as the input list.
    return (UNKNOWN_RANK,) * len(next(iter(call.lists.values())))


def _integer(value: int) -> bytes:
    return struct.pack("<q", value)


def _bytes(value: bytes) -> bytes:
    return _integer(len(value)) + value


def _text(value: str) -> bytes:
    return _bytes(os.fsencode(value))


def _sequence(items: Iterable[bytes]) -> bytes:
    encoded = list(items)
    return _integer(len(encoded)) + b"".join(encoded)


def _tensor(member: _Member) -> bytes:
    kind = _integer(find_dtype(member.dtype).ge_id) + _format(member.layout)
    values = _integer(0) if member.values is None else _integer(1) + _bytes(member.values.tobytes())
    return kind + _shape(list_name(member.name), member.shape) + values


def _format(layout: str) -> bytes:
    if layout not in FORMAT_IDS:
        raise RequestError(unknown_name("format", layout, FORMAT_IDS))
    return _integer(FORMAT_IDS[layout])


def _shape(name: str, shape: Shape) -> bytes:
    if len(shape) > MAX_RANK:
        raise RequestError(f"'{name}' has {len(shape)} dimensions; a tensor can have at most {MAX_RANK}")
    return _sequence(map(_integer, shape))


def encode_attr(attr: AttrDef, value: Any) -> bytes:
    if value is None:
        return _integer(_ABSENT)
    if attr.type == "str":
        return _integer(_SCALAR) + _text(value)
    element = attr.type.rpartition("_")[2]

    def packed(values: Sequence[Any]) -> bytes:
        try:
            return _bytes(struct.pack(f"<{len(values)}{_STRUCT_CODES[element]}", *values))
        except (struct.error, OverflowError) as error:
            c_type = "float32" if element == "float" else "int64"
            raise RequestError(f"attribute '{attr.name}' is {value}, which does not fit in {c_type}") from error

    if attr.type == "list_list_int":
        return _integer(_LIST_OF_LISTS) + _sequence(_integer(len(row)) + packed(row) for row in value)
    if attr.type.startswith("list_"):
        return _integer(_LIST) + _integer(len(value)) + packed(value)
    return _integer(_SCALAR) + packed([value])
