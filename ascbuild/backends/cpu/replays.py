"""Settles the checker's suspicions by launching again with one thing changed. A launch is deterministic.

Kernels read padding that nobody wrote, and drop what they compute from it. Such a read is a fault exactly when other
contents there give another output.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ascbuild.backends.base import Stats
from ascbuild.backends.cpu import reorderings
from ascbuild.backends.cpu.protocol import Change, Record
from ascbuild.backends.findings import Finding

_SUSPICIONS = ("suspect", "gap", "stray", "handover", "exposed")
# These depend on which core waits for which.
_RACES = ("core-race", "shared-line")
# As in toolchains/cpu/runtime/device.h, where other memory starts as 0xFF: NaN, or -1.
UNWRITTEN_OUTPUT = 0xFB
# Zero flips every bit of a mask, and the second is a large positive number, which a maximum cannot hide.
_FILLS = (0x00, 0x7B)
_MOST_SUSPECTS = 32
_MOST_BLAMED = 4
FILL_CHANGES = tuple(map(Change, _FILLS))


@dataclass(frozen=True)
class Outcome:
    buffers: dict[int, NDArray[np.uint8]]
    """The bytes of each out and inout argument, by position. Empty when a finding ended the launch."""
    records: list[Record]
    ending: Record | None
    """What stopped the kernel."""
    printed: str
    stats: Stats | None
    findings: tuple[Finding, ...] = ()
    """What is left of the records once they are settled, apart from the warnings."""
    warnings: tuple[Finding, ...] = ()
    writers: dict[int, NDArray[np.int32]] = field(default_factory=dict)
    """For each traced argument, a core and a tile for each element (`observers/writers.h`)."""
    used_cube: bool = False


Replay = Callable[[Change], Outcome]


def settle(first: Outcome, names: Sequence[str], replay: Replay, *, takes_indices: bool = False) -> list[Record]:
    """The findings and warnings among a launch's records. `names` are those of its arguments."""

    @cache
    def differs(change: Change) -> bool:
        other = replay(change)
        # A thread that spins on another's flag may never end in the other order, which proves nothing.
        return other.ending.kind != "timeout" if other.ending else bool(_difference(first, other, {}, names))

    def matters(change: Change) -> bool:
        # The last test clears a kernel whose output changes anyway, as with a clock or an address in it.
        return not first.ending and differs(change) and not differs(Change())

    return [*_of_checker(first, names, replay), *reorderings.confirmed(first.records, matters, takes_indices)]


def _of_checker(first: Outcome, names: Sequence[str], replay: Replay) -> Iterator[Record]:
    suspects, gaps, strays, handovers, exposed = ([r for r in first.records if r.kind == kind] for kind in _SUSPICIONS)
    found = [record for record in first.records if record.kind not in (*_SUSPICIONS, *reorderings.KINDS)]
    if first.ending:
        yield from found
        return
    in_reverse = cache(lambda: replay(Change(reversed=True)))
    found = _without_ordered_writes(found, in_reverse) if handovers else found
    yield from found
    # Where two cores write one byte, their order matters anyway.
    if exposed and all(record.kind != "core-race" for record in found):
        # A core that found its flag set has not had to poll for it through its cache.
        yield from (record for record in in_reverse().records if record.kind in ("stale-cache", "dirty-cache"))
        yield from _racing_reads(first, in_reverse(), exposed, names, replay)
    for stray in strays:
        yield _trace(stray, names.index(stray.tensor or "") + 1, replay)
    unwritten: dict[int, NDArray[np.bool_]] = {}
    for fill in _FILLS if suspects else _FILLS[:1] if gaps else ():
        other = replay(Change(fill))
        for position, content in other.buffers.items() if fill == _FILLS[0] else ():
            for gap in (gap for gap in gaps if gap.tensor == names[position]):
                unwritten[position] = (first.buffers[position] == UNWRITTEN_OUTPUT) & (content == fill)
                if unwritten[position].any():
                    yield _gap_finding(gap, unwritten[position])
        # The last test clears a kernel whose output changes anyway, as with a clock or an address in it.
        if suspects and _difference(first, other, unwritten, names):
            if not _difference(first, replay(Change()), unwritten, names):
                blamed = list(islice(_blame(first, suspects, fill, unwritten, names, replay), _MOST_BLAMED))
                yield from blamed or [_read_finding(suspects[0], _difference(first, other, unwritten, names))]
            return


def _without_ordered_writes(found: list[Record], in_reverse: Callable[[], Outcome]) -> list[Record]:
    """A core that finds its flag already set never waits, and seems to race. In reverse order it has to wait."""
    if all(record.kind not in _RACES for record in found):
        return found
    other = in_reverse()
    contested = {record.tensor for record in other.records if record.kind in _RACES}
    return [record for record in found if record.kind not in _RACES or other.ending or record.tensor in contested]


def _racing_reads(
    first: Outcome, other: Outcome, exposed: Sequence[Record], names: Sequence[str], replay: Replay
) -> Iterator[Record]:
    """A core may read another's flag, or its bytes as padding. Then the order of the cores changes no output."""
    effect = _difference(first, other, {}, names)
    if effect and not _difference(first, replay(Change()), {}, names):
        effect = f"in another order the kernel stops ({other.ending.kind})" if other.ending else effect
        for read in exposed[:_MOST_BLAMED]:
            yield replace(read, kind="core-race", message=f"{read.message}, and {effect}; put SyncAll between them")


def _blame(
    first: Outcome,
    suspects: Sequence[Record],
    fill: int,
    unwritten: dict[int, NDArray[np.bool_]],
    names: Sequence[str],
    replay: Replay,
) -> Iterator[Record]:
    for number, suspect in enumerate(suspects[:_MOST_SUSPECTS], 1):
        if effect := _difference(first, replay(Change(fill, number)), unwritten, names):
            yield _read_finding(suspect, effect)


def _difference(first: Outcome, other: Outcome, ignored: dict[int, NDArray[np.bool_]], names: Sequence[str]) -> str:
    """In words, or nothing."""
    if other.ending:
        return f"other contents there stop the kernel ({other.ending.kind})"
    for position, content in first.buffers.items():
        differs = content != other.buffers[position]
        if position in ignored:
            differs &= ~ignored[position]
        if differs.any():
            return f"byte {differs.argmax()} of '{names[position]}' depends on it"
    return ""


def _read_finding(suspect: Record, effect: str) -> Record:
    message = f"read of memory that was never written, from byte {suspect.offset} of {suspect.tensor}; {effect}"
    if suspect.message:
        message = f"{suspect.message}; {{there}} reads there, and {effect}"
    return replace(suspect, kind="uninitialized-read", message=message)


def _gap_finding(gap: Record, unwritten: NDArray[np.bool_]) -> Record:
    start = int(unwritten.argmax())
    message = f"{unwritten.sum()} of the {unwritten.size} bytes of '{gap.tensor}' are never written, from byte {start}"
    if gap.message:
        message = f"{gap.message}; {message}"
    elif gap.trail:
        message += "; this is the nearest write"
    return replace(gap, kind="output-unwritten", message=message, offset=start)


def _trace(stray: Record, argument: int, replay: Replay) -> Record:
    """A raw pointer wrote just outside a buffer. With an inaccessible page right there, the same write has a line."""
    kind = "workspace-overrun" if stray.tensor == "workspace" else "global-out-of-bounds"
    ending = replay(Change(edge=argument if (stray.offset or 0) >= 0 else -argument)).ending
    if ending and (ending.kind, ending.tensor) == (kind, stray.tensor):
        stray = replace(stray, core=ending.core, trail=ending.trail)
    return replace(stray, kind=kind)
