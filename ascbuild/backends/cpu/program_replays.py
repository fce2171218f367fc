"""Settles a launch of a program as an operator's is settled, with replays that the program's runtime makes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ascbuild.backends.cpu.protocol import Change, Record
from ascbuild.backends.cpu.replays import FILL_CHANGES, Outcome, settle
from ascbuild.backends.cpu.runtime_link import Buffer, Difference, Link, Replayed


@dataclass(frozen=True)
class Settled:
    records: list[Record]
    reads: list[Record]
    """Of unwritten memory. Some buffer depends on them, which matters only if it comes to the host."""
    fill: int
    """The byte that shows it."""


def settle_launch(
    link: Link,
    request: Callable[[Change], list[str]],
    records: list[Record],
    buffers: Sequence[Buffer],
    *,
    is_stopped: bool,
    takes_indices: bool,
) -> Settled:
    # A replay tells only how it differs, so the first run counts as all zeros.
    same = {position: np.broadcast_to(np.uint8(0), one.size) for position, one in enumerate(buffers)}
    first = Outcome(same, records, records[-1] if is_stopped else None, "", None)
    fills: list[int] = []

    @lru_cache(len(FILL_CHANGES) + 1)
    def replay(change: Change) -> Outcome:
        # A buffer cannot move to a guard page, since the program has its address.
        if change.edge:
            return first
        link.send(request(change))
        other = _receive_outcome(link, first)
        if change in FILL_CHANGES:
            # The last that is tried is the one that shows the reads. If it stops the kernel, that is bad enough.
            fills[:] = [] if other.ending else [change.fill]
        return other

    found = settle(first, [one.name for one in buffers], replay, takes_indices=takes_indices)
    reads = [one for one in found if one.kind == "uninitialized-read" and fills]
    return Settled([one for one in found if one not in reads], reads, fills[0] if fills else -1)


def _receive_outcome(link: Link, first: Outcome) -> Outcome:
    contents, records = dict(first.buffers), list[Record]()
    while True:
        last, before = link.receive()
        records += (one for one in before if isinstance(one, Record))
        if isinstance(last, Difference):
            contents[last.position] = np.frombuffer(link.receive_bytes(contents[last.position].size), np.uint8)
        elif not isinstance(last, Replayed):
            # The signal for a timeout has cut in.
            raise EOFError
        elif last.finished:
            return Outcome(contents, records, None, "", None)
        else:
            return Outcome({}, records, records[-1] if records else Record("crash", ""), "", None)
