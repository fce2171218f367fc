"""What the launcher (`toolchains/cpu/launcher`) is asked, and what it reports.

A package keeps the launcher that it was made with. So a field may be added, but none may go or change its meaning.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec

from ascbuild.socs import Soc

if TYPE_CHECKING:
    from ascbuild.backends.call import Array

EVERY_LINE = -1
_MOST_REORDERED_SECONDS = 20


class ThreadOrder(IntEnum):
    """As in `kernel/milestones.h`."""

    ASCENDING = 0
    WARPS_DESCENDING = 1
    DESCENDING = 2


@dataclass(frozen=True)
class Argument:
    """A kernel argument. `size` is in bytes, or for an alias the position of the argument that it repeats."""

    name: str
    role: Literal["in", "out", "inout", "workspace", "null", "alias", "list"]
    size: int = 0
    content: Array | None = None


@dataclass(frozen=True)
class Change:
    """What a replay does differently."""

    fill: int = -1
    """The byte that unwritten memory holds."""
    suspect: int = 0
    """From 1: only the memory that this suspect reads holds `fill`."""
    edge: int = 0
    """From 1: the argument that ends at an inaccessible page, or if negative, starts at one."""
    reversed: bool = False
    """Whether the last core runs first."""
    overtaking: int = 0
    """The line whose register loads and stores overtake those that no barrier makes them wait for."""
    thread_order: ThreadOrder = ThreadOrder.ASCENDING

    @property
    def needs_checker(self) -> bool:
        return self.suspect != 0 or self.reversed

    @property
    def reorders(self) -> bool:
        return bool(self.overtaking or self.thread_order)

    def time_limit(self, usual: float) -> float:
        """A thread that spins on another's flag may never end in the other order."""
        return min(usual, _MOST_REORDERED_SECONDS) if self.reorders else usual


@dataclass(frozen=True)
class Traced:
    """An argument whose writers are wanted. They come back in its `file`, and those of `element` as a record."""

    position: int
    width: int
    count: int
    """Of elements, each `width` bytes long."""
    element: int

    @property
    def file(self) -> str:
        return f"writers.{self.position}"


@dataclass(frozen=True)
class Request:
    library: Path
    soc: Soc
    key: int
    blocks: int
    arguments: Sequence[Argument]
    timeout: float
    check: bool = True
    """Without it, only what would crash or hang the launch is still found."""
    auto_sync: bool = True
    watched: Path | None = None
    """The library for the checker to start again with if the kernel launches SIMT threads."""
    debugged_entry: str | None = None
    """The function to stop at, under gdb."""
    change: Change = Change()
    traced: Sequence[Traced] = ()
    claimed_ub_bytes: int = 0
    """What tiling gave `SetLocalMemorySize`, if it called that."""
    cleans_at_end: bool = True
    """Whether the device compiler ends the kernel by writing its data cache back."""
    takes_indices: bool = False
    """Whether threads may collide only because the caller's indices repeat."""

    @property
    def timeout_ms(self) -> int:
        return 0 if self.debugged_entry else math.ceil(self.timeout * 1000)


@dataclass(frozen=True)
class Build:
    """What the observers must know of how a kernel was compiled and tiled."""

    auto_sync: bool = True
    cleans_at_end: bool = True
    has_watched_twin: bool = False
    claimed_bytes: int = 0


class Record(msgspec.Struct, frozen=True, tag="finding"):
    kind: str
    message: str
    core: int | None = None
    tensor: str | None = None
    offset: int | None = None
    trail: str = ""
    """The places to blame, innermost first and one a line: each a `file:line`, or an offset into the library."""
    related: str = ""
    """The same for the place that the message calls {there}."""
    is_warning: bool = False
    is_on_cube: bool = False

    @property
    def line(self) -> int | None:
        """Of the innermost call, which may be one of ours."""
        digits = self.trail.partition("\n")[0].rpartition(":")[2]
        return int(digits) if digits.isdigit() else None


class End(msgspec.Struct, frozen=True, tag="end"):
    stopped: bool
    """If so, by the record before this."""
    figures: dict[str, int]


@dataclass(frozen=True)
class Dialect:
    encode: Callable[[Request, str], list[str]]
    """The command line, given where the host has the library."""
    content: Callable[[Argument], Array | None]
    report_files: tuple[str, ...]
    decode: Callable[[Mapping[str, bytes]], list[Record | End]]


def _encode(request: Request, library: str) -> list[str]:
    soc, kind = request.soc, request.soc.vector_kind.name
    words = record_words("launch", library=library, key=request.key, blocks=request.blocks, kind=kind)
    words += _fields(timeout_ms=request.timeout_ms, system_workspace_bytes=soc.kernel_workspace_bytes)
    for argument in request.arguments:
        words += record_words("argument", name=argument.name, role=argument.role, size=argument.size)
    for traced in request.traced:
        words += record_words("writers", file=traced.file, **vars(traced))
    build = Build(request.auto_sync, request.cleans_at_end, bool(request.watched), request.claimed_ub_bytes)
    return words + observing_words(soc, request.change, build, request.check, bool(request.debugged_entry))


def observing_words(soc: Soc, change: Change, build: Build, check: bool, is_debugged: bool) -> list[str]:
    """What `launcher/observing.h` reads."""
    words = record_words("replay", **vars(change))
    for one in soc.kinds:
        words += record_words("kind", name=one.name, count=soc.count(one), **dict.fromkeys(one.pipes, 1))
        words += _fields(**{name: soc.memories[name] for name in one.memories})
    if check:
        words += record_words("checker", auto_sync=build.auto_sync, stops_at_threads=build.has_watched_twin)
        words += _fields(cleans_at_end=build.cleans_at_end, ordered_vectors=soc.ordered_vectors)
    if check and soc.thread_cache_bytes and change == Change():
        words += record_words("vector_functions", cache_bytes=soc.thread_cache_bytes, claimed_bytes=build.claimed_bytes)
    return words + record_words("debugger") * is_debugged


def record_words(title: str, /, **fields: str | int) -> list[str]:
    return [title, *_fields(**fields)]


def _fields(**fields: str | int) -> list[str]:
    return [f"{name}={int(value) if isinstance(value, int) else value}" for name, value in fields.items()]


def _decode(files: Mapping[str, bytes]) -> list[Record | End]:
    # A launcher that was killed may have left its last line unfinished.
    whole_lines = files.get("report", b"").decode(errors="replace").rpartition("\n")[0]
    return msgspec.json.Decoder(Record | End).decode_lines(whole_lines)


NAMED = Dialect(_encode, lambda argument: argument.content, ("report",), _decode)
