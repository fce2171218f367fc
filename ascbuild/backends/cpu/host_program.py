"""Runs an operator's own shape inference and tiling, in a child process (`toolchains/cpu/runtime/host/main.cpp`).

The answer has one record a line: a tag, a space, and the value in hexadecimal.
"""

import re
import signal
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascbuild.backends.cpu.host_request import HostOutput, HostTensor, encode_request
from ascbuild.backends.launching import has_generated_call, rejected
from ascbuild.builder.places import Places
from ascbuild.errors import OpenShapeError, OperatorError, ShapeNeededError, UnsupportedError
from ascbuild.hosts.base import Host
from ascbuild.hosts.local import LocalHost
from ascbuild.hosts.runner import programs
from ascbuild.operators.model import Target
from ascbuild.resources import TOOLCHAINS
from ascbuild.socs import Soc

# A line of our own headers means nothing to the user.
_OUR_PLACE = re.compile(rf"^{re.escape(str(TOOLCHAINS))}/.*?:\d+: ")
_SHOWN_LINES = 10
_NULL_COMPILE_INFO = (
    "GetCompileInfo() gave null, as it does without TilingParse and in every generated aclnn call; "
    "take the chip's figures from GetPlatformInfo()"
)

OutputShapes = tuple[tuple[tuple[int, ...], ...], ...]
"""Per output of the definition, per instance."""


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
    clears_outputs: bool = True
    """Whether outputs start as their `InitValue`."""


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


def rehearse(
    program: Path,
    target: Target,
    soc: Soc,
    inputs: Sequence[Sequence[HostTensor]],
    outputs: Sequence[HostOutput],
    attrs: Mapping[str, Any],
    timeout: float,
    places: Places,
) -> tuple[OutputShapes, bool | None]:
    """For a device launch: the shapes, and whether outputs get their `InitValue`, or None if tiling does not run here.

    The toolkit's entry point for tiling always passes a CompileInfo, and starts with SetNeedAtomic on. So only this run
    can show what a generated call does.
    """
    request = encode_request(target, soc, inputs, outputs, attrs, timeout, tiles=has_generated_call(target))
    answer, printed, status = _ask(LocalHost(), program, request, timeout)
    records, _, printed_lines = _read_answer(answer, printed, places)
    if "done" in records:
        return _output_shapes(target, records), "unfilled" not in records
    failure = _failure(target.operator.name, records, printed_lines, status, timeout)
    misses_compile_info = "null_compile_info" in records and not isinstance(failure, UnsupportedError)
    if misses_compile_info or "tiling" not in records["stage"]:
        raise failure
    return _output_shapes(target, records), None


def _ask(host: Host, program: Path, request: bytes, timeout: float) -> tuple[bytes, bytes, int | None]:
    """The answer, what the program printed, and its status."""
    ran = host.call(
        programs.run,
        argv=[host.upload(program), "request", "answer"],
        files={"request": request, "answer": b""},
        wanted=["answer"],
        timeout=timeout,
        keep_tail=True,
    )
    return ran.files.get("answer", b""), ran.printed, ran.status


def decode_answer(
    target: Target, answer: bytes, printed: bytes, status: int | None, timeout: float, places: Places = Places()
) -> Tiling:
    """The tiling, or the error, in a run that ended with `status`: negative for a signal, None for a timeout."""
    records, data, printed_lines = _read_answer(answer, printed, places)
    if "done" not in records:
        raise _failure(target.operator.name, records, printed_lines, status, timeout)
    return Tiling(
        output_shapes=_output_shapes(target, records),
        key=int(records["key"][0]),
        block_dim=int(records["block_dim"][0]),
        data=data,
        workspace_sizes=tuple(map(int, records["workspace"])),
        local_memory_size=next(map(int, records["local_memory"]), None),
        log="\n".join(records["log"] + printed_lines),
        clears_outputs="unfilled" not in records,
    )


def _read_answer(answer: bytes, printed: bytes, places: Places) -> tuple[defaultdict[str, list[str]], bytes, list[str]]:
    """The records by tag, with errors and notes also under `log`; the tiling data; and the printed lines."""
    records: defaultdict[str, list[str]] = defaultdict(list)
    data = b""
    # A program that was killed may have left its last line unfinished.
    for line in answer.decode().split("\n")[:-1]:
        tag, _, digits = line.partition(" ")
        value = bytes.fromhex(digits)
        records[tag].append(places.real(value.decode(errors="replace")).rstrip())
        if tag == "data":
            data = value
        elif tag in ("error", "note"):
            records["log"].append(records[tag][-1])
    return records, data, places.real(printed.decode(errors="replace")).splitlines()


def _output_shapes(target: Target, records: Mapping[str, list[str]]) -> OutputShapes:
    shapes = [tuple(map(int, record.split())) for record in records["shape"]]
    return tuple(tuple(shape[1:] for shape in shapes if shape[0] == output) for output in range(len(target.outputs)))


def _failure(
    name: str, records: Mapping[str, list[str]], printed: list[str], status: int | None, timeout: float
) -> Exception:
    stage = f"the {records.get('stage', ['static initialization'])[-1]} of {name}"
    # The first error is the cause and later ones its echoes; of printed lines, the last are nearest the failure.
    errors = [_OUR_PLACE.sub("", error) for error in dict.fromkeys(records.get("error", []))]
    hints = [_NULL_COMPILE_INFO] if "null_compile_info" in records else []
    details = "".join(f"\n  {line}" for line in errors[:_SHOWN_LINES] + printed[-_SHOWN_LINES:] + hints)
    if "rejected" in records:
        return rejected(stage, details)
    if "no_shape" in records:
        return ShapeNeededError(
            f"{name} has no shape inference, so the shape of output '{records['no_shape'][0]}' must be given"
        )
    if "open_shape" in records:
        return OpenShapeError(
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
