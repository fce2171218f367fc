"""Which suspicions of the observers of vector functions and SIMT threads hold, by launches in another order.

Kernels load lanes and read neighbours that they then drop. Accesses with no order between them are a fault exactly
when the other order gives another output.
"""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from ascbuild.backends.cpu.protocol import EVERY_LINE, Change, Record, ThreadOrder

# The kinds in observers/thread_races.h, each with the order that shows it. A lost update needs no proof.
_RACES = {
    "lost-update": None,
    "thread-race": ThreadOrder.WARPS_DESCENDING,
    "thread-collision": ThreadOrder.DESCENDING,
    "warp-race": ThreadOrder.DESCENDING,
}
KINDS = ("missing-membar", *_RACES)
_MOST_SUSPECTS = 16

Matters = Callable[[Change], bool]


def confirmed(records: Sequence[Record], matters: Matters, takes_indices: bool) -> list[Record]:
    """`takes_indices` says that threads may collide only because the caller's indices repeat, which is a warning."""
    barriers = _missing_barriers([one for one in records if one.kind == "missing-membar"], matters)
    return barriers + _races([one for kind in _RACES for one in records if one.kind == kind], matters, takes_indices)


def _missing_barriers(suspects: list[Record], matters: Matters) -> list[Record]:
    if not suspects or not matters(Change(overtaking=EVERY_LINE)):
        return []
    several = suspects[:_MOST_SUSPECTS] if len(suspects) > 1 else ()
    return [one for one in several if one.line and matters(Change(overtaking=one.line))] or suspects[:1]


def _races(suspects: list[Record], matters: Matters, takes_indices: bool) -> list[Record]:
    """In practice a warp keeps step, so a race within one is only a warning."""
    shown = [one for one in suspects if (order := _RACES[one.kind]) is None or matters(Change(thread_order=order))]
    kinds = {"lost-update"}
    # With collisions that are excused, another output is no proof of anything else.
    if not (takes_indices and any(one.kind == "thread-collision" for one in shown)):
        kinds |= {"thread-collision", "thread-race"}
    faults = [one for one in shown if one.kind in kinds]
    return [replace(one, kind="thread-race", is_warning=not faults) for one in faults or shown]
