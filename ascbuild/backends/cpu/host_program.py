"""Runs an operator's own shape inference and tiling, in a child process (`toolchains/cpu/runtime/host/main.cpp`).

The request is a sequence of little-endian 64-bit integers and length-prefixed byte strings. The answer has one record
a line: a tag, a space, and the value in hexadecimal.
"""

import math
import os
import re
import signal
import struct
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascbuild.backends.call import Call
from ascbuild.backends.launching import rejected
from ascbuild.builder.places import Places
from ascbuild.dtypes import FORMAT_IDS, find_dtype
from ascbuild.errors import (
    OperatorError,
    RequestError,
    ShapeNeededError,
    UnsupportedError,
    unknown_name,
)
from ascbuild.hosts.base import Host
from ascbuild.hosts.local import LocalHost
from ascbuild.operators.model import AttrDef, Target, TensorDef
from ascbuild.resources import TOOLCHAINS
from ascbuild.socs import Soc

_MAX_RANK = 25
_UNKNOWN_RANK = (-2,)
_ABSENT, _SCALAR, _LIST, _LIST_OF_LISTS = range(4)
_STRUCT_CODES = {"bool": "?", "int": "q", "float": "f"}
# A line of our own headers means nothing to the user.
_OUR_PLACE = re.compile(rf"^{re.escape(str(TOOLCHAINS))}/.*?:\d+: ")
_SHOWN_LINES = 10

OutputShapes = tuple[tuple[tuple[int, ...], ...], ...]
"""Per output of the definition, per instance."""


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


@dataclass(frozen=True)
class Tiling:
    output_shapes: OutputShapes
    key: int
    block_dim: int
    data: bytes
    workspace_sizes: tuple[int, ...]
    local_memory_size: int | None
    log: str
    """What the host code logged and printed."""


def host_tensors(target: Target, call: Call) -> tuple[list[list[HostTensor]], list[HostOutput]]:
    """A call's inputs and outputs, as host code sees them."""
    variant = call.signature.variant
    inputs = [
        [
            HostTensor(a.dtype.name, a.shape, call.format_of(kind), a.tobytes() if tensor.value_dependent else None)
            for a in arrays
        ]
        for tensor, kind, arrays in zip(target.inputs, variant.inputs, call.members(target), strict=True)
    ]
    outputs = [
        HostOutput(dtype, call.format_of(kind), _known_shapes(tensor, call))
        for tensor, kind, dtype in zip(target.outputs, variant.outputs, call.signature.outputs, strict=True)
    ]
    return inputs, outputs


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
    return (_UNKNOWN_RANK,) * len(next(iter(call.lists.values())))


def run_host_program(
    program: Path,
    target: Target,
    soc: Soc,
    inputs: Sequence[Sequence[HostTensor]],
    outputs: Sequence[HostOutput],
    attrs: Mapping[str, Any],
    timeout: float,
    host: Host | None = None,
    places: Places = Places(),
) -> Tiling:
    """The tiling for these inputs, which hold no, one or several tensors for each input of the definition."""
    request = encode_request(target, soc, inputs, outputs, attrs, timeout)
    return decode_answer(target, *_ask(host or LocalHost(), program, request, timeout), timeout, places)


def infer_shapes(
    program: Path,
    target: Target,
    soc: Soc,
    inputs: Sequence[Sequence[HostTensor]],
    outputs: Sequence[HostOutput],
    attrs: Mapping[str, Any],
    timeout: float,
    places: Places,
) -> OutputShapes:
    """As `run_host_program` on this machine, but it stops before tiling."""
    request = encode_request(target, soc, inputs, outputs, attrs, timeout, tiles=False)
    records, _, _ = _read_answer(target, *_ask(LocalHost(), program, request, timeout), timeout, places)
    return _output_shapes(target, records)


def _ask(host: Host, program: Path, request: bytes, timeout: float) -> tuple[bytes, bytes, int | None]:
    """The answer, what the program printed, and its status."""
    ran = host.call(
        "programs",
        "run",
        argv=[host.upload(program), "request", "answer"],
        files={"request": request, "answer": b""},
        wanted=["answer"],
        timeout=timeout,
        keep_tail=True,
    )
    return ran["files"].get("answer", b""), ran["printed"], ran["status"]


def encode_request(
    target: Target,
    soc: Soc,
    inputs: Sequence[Sequence[HostTensor]],
    outputs: Sequence[HostOutput],
    attrs: Mapping[str, Any],
    timeout: float,
    tiles: bool = True,
) -> bytes:
    output_tensors = [
        [
            HostTensor(output.dtype, shape, output.format)
            for shape in ((_UNKNOWN_RANK,) if output.shapes is None else output.shapes)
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
            "l1_size": soc.host.l1_bytes,
            "l0_a_size": soc.host.l0a_bytes,
            "l0_b_size": soc.host.l0b_bytes,
            "l0_c_size": soc.host.l0c_bytes,
            "fb0_size": soc.host.fixpipe_bytes,
            "bt_size": soc.host.bias_bytes,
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
    if len(tensor.shape) > _MAX_RANK:
        raise RequestError(f"'{name}' has {len(tensor.shape)} dimensions; a tensor can have at most {_MAX_RANK}")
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


def decode_answer(
    target: Target, answer: bytes, printed: bytes, status: int | None, timeout: float, places: Places = Places()
) -> Tiling:
    """The tiling, or the error, in a run that ended with `status`: negative for a signal, None for a timeout."""
    records, data, log = _read_answer(target, answer, printed, status, timeout, places)
    return Tiling(
        output_shapes=_output_shapes(target, records),
        key=int(records["key"][0]),
        block_dim=int(records["block_dim"][0]),
        data=data,
        workspace_sizes=tuple(map(int, records["workspace"])),
        local_memory_size=next(map(int, records["local_memory"]), None),
        log=log,
    )


def _read_answer(
    target: Target, answer: bytes, printed: bytes, status: int | None, timeout: float, places: Places
) -> tuple[defaultdict[str, list[str]], bytes, str]:
    """The records by tag, the tiling data, and the log."""
    records: defaultdict[str, list[str]] = defaultdict(list)
    log = []
    data = b""
    # A program that was killed may have left its last line unfinished.
    for line in answer.decode().split("\n")[:-1]:
        tag, _, digits = line.partition(" ")
        value = bytes.fromhex(digits)
        records[tag].append(places.real(value.decode(errors="replace")).rstrip())
        if tag == "data":
            data = value
        elif tag in ("error", "note"):
            log.append(records[tag][-1])
    printed_lines = places.real(printed.decode(errors="replace")).splitlines()
    if "done" not in records:
        raise _failure(target.operator.name, records, printed_lines, status, timeout)
    return records, data, "\n".join(log + printed_lines)


def _output_shapes(target: Target, records: Mapping[str, list[str]]) -> OutputShapes:
    shapes = [tuple(map(int, record.split())) for record in records["shape"]]
    return tuple(tuple(shape[1:] for shape in shapes if shape[0] == output) for output in range(len(target.outputs)))


def _failure(
    name: str, records: Mapping[str, list[str]], printed: list[str], status: int | None, timeout: float
) -> Exception:
    stage = f"the {records.get('stage', ['static initialization'])[-1]} of {name}"
    # The first error is the cause and later ones its echoes; of printed lines, the last are nearest the failure.
    errors = [_OUR_PLACE.sub("", error) for error in dict.fromkeys(records.get("error", []))]
    details = "".join(f"\n  {line}" for line in errors[:_SHOWN_LINES] + printed[-_SHOWN_LINES:])
    if "rejected" in records:
        return rejected(stage, details)
    if "no_shape" in records:
        return ShapeNeededError(
            f"{name} has no shape inference, so the shape of output '{records['no_shape'][0]}' must be given"
        )
    if "open_shape" in records:
        return UnsupportedError(
            f"{stage} leaves the size of output '{records['open_shape'][0]}' open, with no upper bound"
        )
    if "unsupported" in records:
        return UnsupportedError(f"{stage} needs {records['unsupported'][0]}, which the CPU toolchain does not provide")
    if "fault" in records:
        what = f"failed: {records['fault'][0]}"
    elif status is None or status == -signal.SIGALRM:
        what = f"did not return within {timeout:g} s"
    elif status < 0:
        signal_name = next((known.name for known in signal.Signals if known == -status), f"signal {-status}")
        what = f"crashed with {signal_name} ({signal.strsignal(-status)})"
    else:
        what = f"ended the program with exit status {status}"
    return OperatorError(f"{stage} {what}{details}")
