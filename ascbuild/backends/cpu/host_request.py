"""What the host program is asked: a sequence of little-endian 64-bit integers and length-prefixed byte strings."""

import math
import os
import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ascbuild.backends.call import MAX_RANK, UNKNOWN_RANK, Call
from ascbuild.backends.launching import has_generated_call
from ascbuild.dtypes import FORMAT_IDS, find_dtype
from ascbuild.errors import RequestError, unknown_name
from ascbuild.operators.model import AttrDef, Target, TensorDef
from ascbuild.socs import Soc

_ABSENT, _SCALAR, _LIST, _LIST_OF_LISTS = range(4)
_STRUCT_CODES = {"bool": "?", "int": "q", "float": "f"}


@dataclass(frozen=True)
class HostTensor:
    dtype: str
    shape: tuple[int, ...]
    format: str = "ND"
    data: bytes | None = None
    """The values of a value-dependent input."""


@dataclass(frozen=True)
class HostOutput:
    dtype: str
    format: str = "ND"
    shapes: tuple[tuple[int, ...], ...] | None = None
    """One per instance, or None for one instance. The sizes count only if the operator has no shape inference."""


def encode_call(target: Target, soc: Soc, call: Call, timeout: float, tiles: bool = True) -> bytes:
    variant, read = call.signature.variant, target.read_by_host
    inputs = [
        [
            HostTensor(a.dtype.name, a.shape, call.format_of(kind), a.tobytes() if tensor.name in read else None)
            for a in arrays
        ]
        for tensor, kind, arrays in zip(target.inputs, variant.inputs, call.members(target), strict=True)
    ]
    outputs = [
        HostOutput(dtype, call.format_of(kind), _known_shapes(tensor, call))
        for tensor, kind, dtype in zip(target.outputs, variant.outputs, call.signature.outputs, strict=True)
    ]
    return encode_request(target, soc, inputs, outputs, call.attrs, timeout, tiles)


def _known_shapes(output: TensorDef, call: Call) -> tuple[tuple[int, ...], ...] | None:
    """Shape inference is told how long an output list is. Unless the call says, it is as long as the input list."""
    given = call.given_shapes(output)
    if given or output.presence != "dynamic":
        return given
    if not call.lists:
        raise RequestError(
            f"output '{output.name}' is a tensor list of unknown length; "
            f"give its members, like --output-shape {output.name}.0=4,8 --output-shape {output.name}.1=4,8"
        )
    return (UNKNOWN_RANK,) * len(next(iter(call.lists.values())))


def encode_request(
    target: Target,
    soc: Soc,
    inputs: Sequence[Sequence[HostTensor]],
    outputs: Sequence[HostOutput],
    attrs: Mapping[str, Any],
    timeout: float,
    tiles: bool = True,
) -> bytes:
    """`inputs` hold no, one or several tensors for each input of the definition."""
    output_tensors = [
        [
            HostTensor(output.dtype, shape, output.format)
            for shape in ((UNKNOWN_RANK,) if output.shapes is None else output.shapes)
        ]
        for output in outputs
    ]
    sections = (
        _text(label) + _sequence(_text(key) + _text(str(value)) for key, value in figures.items())
        for label, figures in platform_sections(soc).items()
    )
    return b"".join(
        (
            _integer(math.ceil(min(timeout, 1e9)) + 1),
            _integer(tiles),
            _sequence(sections),
            _text(target.operator.type),
            _ports(target.inputs, inputs),
            _ports(target.outputs, output_tensors),
            _sequence(_attr(attr, attrs.get(attr.name)) for attr in target.attrs),
            _integer(has_generated_call(target)),
        )
    )


def platform_sections(soc: Soc) -> dict[str, dict[str, str | int]]:
    """The sections of CANN's platform file that tiling reads, and one of ours for what CANN keeps in code."""
    return {
        "version": {
            "SoC_version": soc.chip,
            "Short_SoC_version": "Ascend" + soc.name.removeprefix("ascend").upper(),
            "NpuArch": soc.npu_arch,
        },
        "SoCInfo": {
            "ai_core_cnt": soc.cube_cores,
            "cube_core_cnt": soc.cube_cores,
            "vector_core_cnt": soc.vector_cores,
            "l2_size": soc.l2_mib << 20,
        },
        "AICoreSpec": {
            "ub_size": soc.ub_bytes,
            "l1_size": soc.memories["L1"],
            "l0_a_size": soc.memories["L0A"],
            "l0_b_size": soc.memories["L0B"],
            "l0_c_size": soc.memories["L0C"],
            "fb0_size": soc.memories.get("fixpipe", 0),
            "bt_size": soc.memories.get("bias", 0),
            "vector_reg_width": soc.host.register_bytes,
        },
        "ascbuild": {
            "soc_version": soc.host.soc_version,
            "split_cores": int(soc.split_cores),
            "held_back_size": soc.host.held_back_bytes,
            "workspace_size": soc.host_workspace_bytes,
        },
    }


def _integer(value: int) -> bytes:
    return struct.pack("<q", value)


def _bytes(value: bytes) -> bytes:
    return _integer(len(value)) + value


def _text(value: str) -> bytes:
    return _bytes(os.fsencode(value))


def _sequence(items: Iterable[bytes]) -> bytes:
    encoded = list(items)
    return _integer(len(encoded)) + b"".join(encoded)


def _ports(definitions: Sequence[TensorDef], tensors: Sequence[Sequence[HostTensor]]) -> bytes:
    return _sequence(
        _text(definition.name) + _sequence(_tensor(definition.name, tensor) for tensor in instances)
        for definition, instances in zip(definitions, tensors, strict=True)
    )


def _tensor(name: str, tensor: HostTensor) -> bytes:
    if len(tensor.shape) > MAX_RANK:
        raise RequestError(f"'{name}' has {len(tensor.shape)} dimensions; a tensor can have at most {MAX_RANK}")
    if tensor.format not in FORMAT_IDS:
        raise RequestError(unknown_name("format", tensor.format, FORMAT_IDS))
    kind = _integer(find_dtype(tensor.dtype).ge_id) + _integer(FORMAT_IDS[tensor.format])
    values = _integer(0) if tensor.data is None else _integer(1) + _bytes(tensor.data)
    return kind + _sequence(map(_integer, tensor.shape)) + values


def _attr(attr: AttrDef, value: Any) -> bytes:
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
