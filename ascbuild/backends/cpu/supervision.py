"""Our side of the talk with a program's ACL runtime (`toolchains/cpu/acl`), which waits for each answer."""

import math
import os
import re
import socket
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from ascbuild.backends.cpu.protocol import Build, Change, End, Record, observing_words, record_words
from ascbuild.backends.cpu.replays import FILL_CHANGES, Outcome, settle
from ascbuild.backends.cpu.trails import explained, located, user_lines
from ascbuild.backends.findings import Finding
from ascbuild.builder.places import Places
from ascbuild.hosts.local import LocalHost
from ascbuild.resources import CPU_TOOLCHAIN, table_reader
from ascbuild.socs import Soc

_MOST_BLOCKS = 65535
_WARP_THREADS = 32
_PLACE = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)


class _Family(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    spare_bytes: int
    shares_memory: bool = False
    threads: int = 0


_families = table_reader(CPU_TOOLCHAIN / "acl/chips.toml", dict[str, _Family])


class Hello(msgspec.Struct, frozen=True, tag="hello"):
    chip: str
    """Empty if no source was compiled as Ascend C."""
    process: int
    is_debugged: bool


class _Call(msgspec.Struct, frozen=True, tag="call"):
    """The record before this is about host code."""

    stopped: bool


class _Buffer(msgspec.Struct, frozen=True, tag="buffer"):
    name: str
    size: int
    words: str


class _Launch(msgspec.Struct, frozen=True, tag="launch"):
    """The records, the end and the buffers before this are a kernel's."""

    trail: str
    library: str
    """That of the kernel. Empty for the executable."""
    takes_indices: bool


class _Difference(msgspec.Struct, frozen=True, tag="difference"):
    """A byte follows for each of that buffer's, with the bits that the replay has got otherwise."""

    position: int


class _Replayed(msgspec.Struct, frozen=True, tag="replayed"):
    finished: bool


class _Arrival(msgspec.Struct, frozen=True, tag="arrival"):
    """The host gets bytes that depend on the reads of that number."""

    cause: int
    is_padding: bool
    trail: str


class _Exit(msgspec.Struct, frozen=True, tag="exit"):
    launches: int


_decode = msgspec.json.Decoder(
    Record | End | Hello | _Call | _Buffer | _Launch | _Difference | _Replayed | _Arrival | _Exit
).decode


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
        self._connection, self._input = connection, connection.makefile("rb")
        self._terms_for, self._tell, self._settling = terms_for, tell, settling
        self._host = LocalHost()
        self._seen: set[object] = set()
        self._causes: list[tuple[list[Record], Path]] = []
        self._lines = cache(self._look_up)

    def serve(self, exit_words: Callable[[], list[str]] = list) -> None:
        """Until the program ends, in whatever way."""
        with self._input, suppress(EOFError, ConnectionError):
            hello, _ = self._receive()
            assert isinstance(hello, Hello)
            self._terms = self._terms_for(hello)
            self._send(self._request(Change(), self._terms.check, hello.is_debugged) + _chip_words(self._terms.soc))
            while True:
                last, before = self._receive()
                if isinstance(last, _Exit):
                    self.launches = last.launches
                    return self._send(exit_words())
                with self._settling():
                    self._send(self._answer(last, before))

    def _answer(self, last: object, before: list[object]) -> list[str]:
        records = [one for one in before if isinstance(one, Record)]
        if isinstance(last, _Launch):
            return self._settle(last, records, before)
        if isinstance(last, _Call):
            self.is_stopped |= last.stopped
            self._keep([self._explained(one) for one in records], self._terms.executable)
        elif isinstance(last, _Arrival):
            reads, binary = self._causes[last.cause - 1]
            rest = f"; it comes to the host at {{{{{last.trail}}}}}"
            rest += ", where it may be only padding" * last.is_padding
            self._keep([replace(one, message=one.message + rest, is_warning=last.is_padding) for one in reads], binary)
        return []

    def _settle(self, launch: _Launch, records: list[Record], before: list[object]) -> list[str]:
        buffers = [one for one in before if isinstance(one, _Buffer)]
        ending = None
        if any(isinstance(one, End) and one.stopped for one in before):
            self.is_stopped = True
            records[-1] = ending = self._explained(records[-1])
        # A replay tells only how it differs, so the first run counts as all zeros.
        same = {at: np.broadcast_to(np.uint8(0), one.size) for at, one in enumerate(buffers)}
        first = Outcome(same, records, ending, "", None)
        replay = lru_cache(len(FILL_CHANGES) + 1)(partial(self._replay, first, buffers))
        shown: dict[int, bool] = {}

        def noted(change: Change) -> Outcome:
            # A buffer cannot move to a guard page, since the program has its address.
            other = first if change.edge else replay(change)
            if change in FILL_CHANGES:
                shown[change.fill] = other.ending is None
            return other

        found = settle(first, [one.name for one in buffers], noted, takes_indices=launch.takes_indices)
        found = [_in_program(one, launch, buffers) for one in found]
        binary = Path(launch.library or self._terms.executable)
        # The last fill that was tried is the one that has shown the reads.
        fill, has_results = next(reversed(shown.items()), (0, False))
        reads = [one for one in found if one.kind == "uninitialized-read" and has_results]
        self._keep([one for one in found if one not in reads], binary)
        if not reads:
            return []
        self._causes.append((reads, binary))
        return record_words("doubt", cause=len(self._causes), fill=fill)

    def _replay(self, first: Outcome, buffers: Sequence[_Buffer], change: Change) -> Outcome:
        self._send(self._request(change, change.needs_checker))
        contents, records = dict(first.buffers), list[Record]()
        while True:
            last, before = self._receive()
            records += (one for one in before if isinstance(one, Record))
            if isinstance(last, _Replayed):
                break
            if not isinstance(last, _Difference):
                # The signal for a timeout has cut in.
                raise EOFError
            size = buffers[last.position].size
            if len(data := self._input.read(size)) != size:
                raise EOFError
            contents[last.position] = np.frombuffer(data, np.uint8)
        if last.finished:
            return Outcome(contents, records, None, "", None)
        ending = self._explained(records[-1]) if records else Record("crash", "")
        return Outcome({}, records, ending, "", None)

    def _request(self, change: Change, check: bool, is_debugged: bool = False) -> list[str]:
        terms = self._terms
        limit = change.time_limit(terms.timeout)
        words = record_words(
            "launch", kind=terms.soc.vector_kind.name, timeout_ms=math.ceil(limit * 1000) if limit < 1e9 else 0
        )
        return words + observing_words(terms.soc, change, Build(), check, is_debugged)

    def _explained(self, record: Record) -> Record:
        return explained(record, self._terms.timeout, self._host)

    def _keep(self, records: Sequence[Record], binary: Path) -> None:
        records = [replace(one, message=_PLACE.sub(self._place, one.message)) for one in records]
        both = located(records, lambda trail: iter(self._lines(trail, binary)), self._terms.places)
        for is_warning, (found, kept) in enumerate(zip(both, (self.faults, self.warnings), strict=True)):
            for one in found:
                if (key := (one.kind, one.file, one.line or one.message, is_warning)) not in self._seen:
                    self._seen.add(key)
                    kept.append(one)
                    self._tell(one, bool(is_warning))

    def _place(self, trail: re.Match[str]) -> str:
        return next((f"{file.name}:{line}" for file, line in self._lines(trail[1], self._terms.executable)), "no line")

    def _look_up(self, trail: str, binary: Path) -> list[tuple[Path, int]]:
        terms = self._terms
        return list(islice(user_lines(trail, binary, self._host, terms.places, is_among_ours=terms.is_among_ours), 1))

    def _receive(self) -> tuple[object, list[object]]:
        """The message that ends a report, and those before it."""
        before: list[object] = []
        while (line := self._input.readline()).endswith(b"\n"):
            message = _decode(line.decode(errors="replace"))
            if not isinstance(message, Record | End | _Buffer):
                return message, before
            before.append(message)
        raise EOFError

    def _send(self, words: Sequence[str]) -> None:
        text = b"".join(os.fsencode(word) + b"\0" for word in words)
        self._connection.sendall(np.uint32(len(text)).tobytes() + text)


def _chip_words(soc: Soc) -> list[str]:
    family = _families()[soc.name]
    figures = {"cube_cores": soc.cube_cores, "vector_cores": soc.vector_cores, "l2_bytes": soc.l2_mib << 20}
    figures |= {"npu_arch": soc.npu_arch, "blocks": _MOST_BLOCKS, **msgspec.structs.asdict(family)}
    of_threads = {"warp_threads": _WARP_THREADS, "grid_blocks": _MOST_BLOCKS}
    of_threads["thread_ub_bytes"] = soc.ub_bytes - soc.thread_cache_bytes
    figures |= of_threads if family.threads else dict.fromkeys(of_threads, 0)
    return record_words("chip", name=soc.chip, **figures)


def _in_program(record: Record, launch: _Launch, buffers: Sequence[_Buffer]) -> Record:
    """It says where its buffer came from, and is blamed on the launch if nothing nearer has a line."""
    named = (one for one in buffers if one.words and f"'{one.name}'" in record.message)
    message = record.message + "".join(f"; '{one.name}' is {one.words}" for one in named)
    outer = launch.trail.partition("\n")[0] if launch.library else launch.trail
    return replace(record, message=message, trail=record.trail + outer)
