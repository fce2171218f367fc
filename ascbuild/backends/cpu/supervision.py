"""Watches a running program: tells its runtime of the chip, settles its launches, and gives its findings lines."""

import math
import re
import socket
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ascbuild.backends.cpu.protocol import Build, Change, End, Record, observing_words, record_words
from ascbuild.backends.cpu.runtime_link import Arrival, Buffer, Call, Exit, Hello, Launch, Link, Refusal, Tiled, Tiling
from ascbuild.backends.cpu.trails import explained, located, user_lines
from ascbuild.backends.findings import Finding
from ascbuild.builder.places import Places
from ascbuild.errors import UnsupportedError
from ascbuild.hosts.local import LocalHost
from ascbuild.resources import CPU_TOOLCHAIN, table_reader
from ascbuild.socs import Soc

_MOST_BLOCKS = 65535
_WARP_THREADS = 32
_PLACE = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)

Tile = Callable[[str, str, bytes], Tiled | Refusal]
"""Answers an aclnn call, given the operator's type, the variant's name and the question."""


class _Family(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    spare_bytes: int
    shares_memory: bool = False
    threads: int = 0


_families = table_reader(CPU_TOOLCHAIN / "acl/chips.toml", dict[str, _Family])


@dataclass(frozen=True)
class Terms:
    """How one program is to be watched."""

    executable: Path
    soc: Soc
    places: Places
    check: bool
    timeout: float
    is_among_ours: bool = True
    """The executable lies in a build directory of ours."""
    tile: Tile | None = None


class Supervision:
    def __init__(
        self,
        connection: socket.socket,
        terms_for: Callable[[Hello], Terms],
        tell: Callable[[Finding, bool], None] = lambda finding, is_warning: None,
        settling: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        """`tell` hears of each finding as it comes. The time in `settling` is ours, and not the program's."""
        self.faults: list[Finding] = []
        self.warnings: list[Finding] = []
        self.is_stopped = False
        self.launches: int | None = None
        self._connection = connection
        self._terms_for, self._tell, self._settling = terms_for, tell, settling
        self._host = LocalHost()
        self._seen: set[object] = set()
        self._causes: list[tuple[list[Record], Path]] = []
        self._operator_places: dict[Path, Places] = {}
        self._lines = cache(self._look_up)

    def serve(self, *, sets_status: bool = False) -> None:
        """Until the program ends, in whatever way. With `sets_status`, a fault makes its exit status 1."""
        with self._connection.makefile("rb") as received, suppress(EOFError, ConnectionError):
            self._link = link = Link(self._connection, received)
            hello, _ = link.receive()
            assert isinstance(hello, Hello)
            self._terms = terms = self._terms_for(hello)
            self._is_debugged = hello.is_debugged
            link.send(self._request(Change(), terms.check, hello.is_debugged) + _chip_words(terms.soc))
            while True:
                last, before = link.receive()
                if isinstance(last, Exit):
                    self.launches = last.launches
                    return link.send(record_words("failure") if sets_status and self.faults else [])
                with self._settling():
                    link.send(self._answer(last, before))

    def _answer(self, last: object, before: list[object]) -> list[str]:
        records = [one for one in before if isinstance(one, Record)]
        if isinstance(last, Launch):
            return self._settle(last, records, before)
        if isinstance(last, Tiling):
            return self._tile(last)
        if isinstance(last, Call):
            self.is_stopped |= last.stopped
            self._keep([self._explained(one) for one in records], self._terms.executable)
        elif isinstance(last, Arrival):
            reads, binary = self._causes[last.cause - 1]
            rest = f"; it comes to the host at {{{{{last.trail}}}}}"
            rest += ", where it may be only padding" * last.is_padding
            self._keep([replace(one, message=one.message + rest, is_warning=last.is_padding) for one in reads], binary)
        return []

    def _tile(self, asked: Tiling) -> list[str]:
        question, terms = self._link.receive_bytes(asked.size), self._terms
        if terms.tile is None:
            raise UnsupportedError("a program that calls aclnn functions must be started by `ascbuild run`")
        answer = terms.tile(asked.operator, asked.variant, question)
        if isinstance(answer, Refusal):
            return record_words("failure", **vars(answer))
        self._operator_places[answer.library] = answer.places
        return self._request(Change(), terms.check, self._is_debugged, answer)

    def _settle(self, launch: Launch, records: list[Record], before: list[object]) -> list[str]:
        # Most programs never need NumPy, and it takes longer to import than they take to run.
        from ascbuild.backends.cpu.program_replays import settle_launch

        buffers = [one for one in before if isinstance(one, Buffer)]
        if is_stopped := any(isinstance(one, End) and one.stopped for one in before):
            self.is_stopped = True
            records[-1] = self._explained(records[-1])
        binary = Path(launch.library or self._terms.executable)
        if binary in self._operator_places:
            # Its offsets are into the executable, and those of the kernel's own trail are not.
            lines = self._lines(launch.trail, self._terms.executable)
            launch = replace(launch, trail="".join(f"{file}:{line}\n" for file, line in lines))
        settled = settle_launch(
            self._link,
            lambda change: self._request(change, change.needs_checker),
            records,
            buffers,
            is_stopped=is_stopped,
            takes_indices=launch.takes_indices,
        )
        self._keep([_in_program(one, launch, buffers) for one in settled.records], binary)
        if not settled.reads:
            return []
        self._causes.append(([_in_program(one, launch, buffers) for one in settled.reads], binary))
        return record_words("doubt", cause=len(self._causes), fill=settled.fill)

    def _request(self, change: Change, check: bool, is_debugged: bool = False, tiled: Tiled | None = None) -> list[str]:
        terms = self._terms
        limit = change.time_limit(terms.timeout)
        timeout_ms = math.ceil(limit * 1000) if limit < 1e9 else 0
        build, fields = (tiled.build, tiled.fields) if tiled else (Build(), {})
        words = record_words("launch", kind=terms.soc.vector_kind.name, timeout_ms=timeout_ms, **fields)
        return words + observing_words(terms.soc, change, build, check, is_debugged)

    def _explained(self, record: Record) -> Record:
        return explained(record, self._terms.timeout, self._host)

    def _keep(self, records: Sequence[Record], binary: Path) -> None:
        records = [replace(one, message=_PLACE.sub(self._place, one.message)) for one in records]
        both = located(records, lambda trail: iter(self._lines(trail, binary)), self._places_of(binary))
        for is_warning, (found, kept) in enumerate(zip(both, (self.faults, self.warnings), strict=True)):
            for one in found:
                if (key := (one.kind, one.file, one.line or one.message, is_warning)) not in self._seen:
                    self._seen.add(key)
                    kept.append(one)
                    self._tell(one, bool(is_warning))

    def _place(self, trail: re.Match[str]) -> str:
        return next((f"{file.name}:{line}" for file, line in self._lines(trail[1], self._terms.executable)), "no line")

    def _look_up(self, trail: str, binary: Path) -> list[tuple[Path, int]]:
        places, is_among_ours = self._places_of(binary), self._terms.is_among_ours
        return list(islice(user_lines(trail, binary, self._host, places, is_among_ours=is_among_ours), 1))

    def _places_of(self, binary: Path) -> Places:
        return self._operator_places.get(binary, self._terms.places)


def _chip_words(soc: Soc) -> list[str]:
    family = _families()[soc.name]
    figures = {"cube_cores": soc.cube_cores, "vector_cores": soc.vector_cores, "l2_bytes": soc.l2_mib << 20}
    figures |= {"npu_arch": soc.npu_arch, "blocks": _MOST_BLOCKS, **msgspec.structs.asdict(family)}
    of_threads = {"warp_threads": _WARP_THREADS, "grid_blocks": _MOST_BLOCKS}
    of_threads["thread_ub_bytes"] = soc.ub_bytes - soc.thread_cache_bytes
    figures |= of_threads if family.threads else dict.fromkeys(of_threads, 0)
    return record_words("chip", name=soc.chip, **figures)


def _in_program(record: Record, launch: Launch, buffers: Sequence[Buffer]) -> Record:
    """It says where its buffer came from, and is blamed on the launch if nothing nearer has a line."""
    named = (one for one in buffers if one.words and f"'{one.name}'" in record.message)
    message = record.message + "".join(f"; '{one.name}' is {one.words}" for one in named)
    outer = launch.trail.partition("\n")[0] if launch.library else launch.trail
    return replace(record, message=message, trail=record.trail + outer)
