"""Runs an operator's own shape inference and tiling, in a child process (`toolchains/cpu/runtime/host/main.cpp`).

The answer has one record a line: a tag, a space, and the value in hexadecimal. Of several requests, each but the last
is closed by the record `ended`, with its exit status.
"""

import math
import re
import signal
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ascbuild import reads
from ascbuild.backends.cpu.trails import user_lines
from ascbuild.backends.launching import SHOWN_LINES, ending, indented, last_lines, rejected
from ascbuild.backends.tiled import Tiled
from ascbuild.builder.places import Places
from ascbuild.errors import AscbuildError, HostCodeError, OpenShapeError, ShapeNeededError, UnsupportedError
from ascbuild.hosts.base import Host
from ascbuild.hosts.runner import programs
from ascbuild.operators.model import Target
from ascbuild.resources import TOOLCHAINS

# A line of our own headers means nothing to the user.
_OUR_PLACE = re.compile(rf"^{re.escape(str(TOOLCHAINS))}/.*?:\d+: ")
_NULL_COMPILE_INFO = (
    "GetCompileInfo() gave null, as it does without TilingParse and in every generated aclnn call; "
    "take the chip's figures from GetPlatformInfo()"
)
_EVERY_LEVEL = {"ASCEND_GLOBAL_LOG_LEVEL": "0"}
# The program times itself, so that it can say where it hung. This is for one that cannot.
_GRACE_SECONDS = 3
_SHOWN_CALLERS = 3

OutputShapes = tuple[tuple[tuple[int, ...], ...], ...]
"""Per output of the definition, per instance."""


@dataclass(frozen=True)
class Tiling:
    output_shapes: OutputShapes
    key: int
    block_dim: int
    data: bytes
    workspace_sizes: tuple[int, ...]
    clears_outputs: bool = True
    """Whether outputs start as their `InitValue`."""
    claimed_ub_bytes: int = 0
    """What it gave `SetLocalMemorySize`, if it called that."""
    shapeless: tuple[str, ...] = ()
    """The outputs to which shape inference gave no shape, though it gave others one."""

    def tiled(self, log: Callable[[], list[str]]) -> Tiled:
        return Tiled(self.key, self.block_dim, self.workspace_sizes, self.data, log)


def ask(
    host: Host, program: Path, request: bytes, timeout: float, places: Places = Places(), *, logs: bool = False
) -> "Answer":
    """`logs` turns every level on, unless the user has set one."""
    files, limit = {"request": request, "answer": b""}, math.ceil(timeout) + _GRACE_SECONDS
    argv, defaults = [host.upload(program), *files], _EVERY_LEVEL if logs else None
    ran = host.call(programs.run, argv, files, ["answer"], limit, keep_tail=True, defaults=defaults)
    locate = partial(user_lines, binary=program, host=host, places=places)
    return Answer(ran.files.get("answer", b""), ran.printed, ran.status, timeout, places, locate)


def logged(host: Host, program: Path, request: bytes, timeout: float, places: Places) -> list[str]:
    return ask(host, program, request, timeout, places, logs=True).log


@dataclass(frozen=True)
class HostCode:
    """An operator's shape inference and tiling, to be asked many questions."""

    identity: str
    """Changes whenever the answers may."""
    answer: Callable[[Sequence[bytes], float], list["Answer"]]
    """For the first of the requests, and perhaps more. The time limit is for each."""
    is_partial: bool = False
    """It is not what a launch will use, and its tiling may be missing or unable to run."""

    @staticmethod
    def of(host: Host, program: Path, is_partial: bool = False) -> "HostCode":
        return HostCode(reads.look(str(program))[0], partial(_ask_several, host, program), is_partial)


def _ask_several(host: Host, program: Path, requests: Sequence[bytes], timeout: float) -> list["Answer"]:
    files = {"request": b"".join(requests), "answer": b""}
    argv, limit = [host.upload(program), *files], (timeout + 1) * len(requests)
    ran = host.call(programs.run, argv, files, ["answer"], limit, keep_tail=True)
    *parts, last = re.split(rb"(?m)^ended (\w+)\n", ran.files.get("answer", b""))
    statuses = [int(bytes.fromhex(digits.decode())) for digits in parts[1::2]]
    ended = [*zip(parts[::2], statuses, strict=True), (last, ran.status)]
    return [Answer(answer, b"", status, timeout) for answer, status in ended]


class Answer:
    """Of a run that ended with `status`: negative for a signal, None for a timeout."""

    def __init__(
        self,
        answer: bytes,
        printed: bytes,
        status: int | None,
        timeout: float,
        places: Places = Places(),
        locate: Callable[[str], Iterable[tuple[Path, int]]] = lambda trail: (),
    ):
        self.records: defaultdict[str, list[str]] = defaultdict(list)
        self._data, self._status, self._timeout, self._locate = b"", status, timeout, locate
        self._logged: list[str] = []
        self.printed = places.real(printed.decode(errors="replace"))
        # A program that was killed may have left its last line unfinished, and one that was interrupted any line.
        for line in answer.decode().split("\n")[:-1]:
            tag, _, digits = line.partition(" ")
            value = bytes.fromhex(digits[: len(digits) // 2 * 2])
            self.records[tag].append(places.real(value.decode(errors="replace")).rstrip())
            if tag == "data":
                self._data = value
            elif tag in ("note", "error"):
                self._logged.append(self.records[tag][-1])

    @property
    def log(self) -> list[str]:
        """What was logged, then what was printed."""
        return [*(_OUR_PLACE.sub("", line) for line in self._logged), *self.printed.splitlines()]

    @property
    def has_faulted(self) -> bool:
        return self._status != 0 or "trail" in self.records

    @property
    def has_hung(self) -> bool:
        return self._status in (None, -signal.SIGALRM)

    def tiling(self, target: Target) -> Tiling:
        if failure := self.failure(target):
            raise failure
        return Tiling(
            output_shapes=self.output_shapes(target),
            key=int(self.records["key"][0]),
            block_dim=int(self.records["block_dim"][0]),
            data=self._data,
            workspace_sizes=tuple(map(int, self.records["workspace"])),
            clears_outputs="unfilled" not in self.records,
            claimed_ub_bytes=next(map(int, self.records["local_memory"]), 0),
            shapeless=tuple(self.records["shapeless"]),
        )

    def output_shapes(self, target: Target) -> OutputShapes:
        shapes = [tuple(map(int, record.split())) for record in self.records["shape"]]
        return tuple(tuple(shape[1:] for shape in shapes if shape[0] == index) for index in range(len(target.outputs)))

    def failure(self, target: Target) -> AscbuildError | None:
        last, name = {tag: values[-1] for tag, values in self.records.items() if values}, target.operator.name
        if "done" in last:
            return None
        stage = f"the {last.get('stage', 'static initialization')} of {name}"
        # The first error is the cause and later ones its echoes.
        errors = [_OUR_PLACE.sub("", error) for error in dict.fromkeys(self.records["error"])]
        hints = [_NULL_COMPILE_INFO] if "null_compile_info" in last else []
        details = indented(
            errors[:SHOWN_LINES] + self.records["note"][-SHOWN_LINES:] + last_lines(self.printed) + hints
        )
        if "rejected" in last:
            return rejected(stage, details)
        if "no_shape" in last:
            return ShapeNeededError(
                f"{name} has no shape inference, so the shape of output '{last['no_shape']}' must be given"
            )
        if "unset_shape" in last:
            return ShapeNeededError(
                f"{stage} sets no shape, so the shape of output '{last['unset_shape']}' must be given"
            )
        if "open_shape" in last:
            return OpenShapeError(f"{stage} leaves the size of output '{last['open_shape']}' open, with no upper bound")
        if "unsupported" in last:
            return UnsupportedError(f"{stage} needs {last['unsupported']}, which the CPU toolchain does not provide")
        what = f"failed: {last['fault']}" if "fault" in last else ending(self._status, self._timeout)
        cause = f": {last['cause']}" if last.get("cause") else ""
        # Each place once, since a recursion has the same few many times.
        places = list(dict.fromkeys(f"{file}:{line}" for file, line in self._locate(last.get("trail", ""))))
        callers = indented(f"called from {place}" for place in places[1 : 1 + _SHOWN_CALLERS])
        return HostCodeError(f"{places[0] + ': ' if places else ''}{stage} {what}{cause}{callers}{details}")
