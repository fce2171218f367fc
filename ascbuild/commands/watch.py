"""`test --watch`. Each round is a whole `test` of what it covers, so no verdict rests on an earlier round."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ascbuild import reads, signals
from ascbuild.errors import AscbuildError, RequestError
from ascbuild.files import shown
from ascbuild.pipeline.program_builds import select
from ascbuild.pipeline.session import Session
from ascbuild.pipeline.watchlist import Watchlist
from ascbuild.testing.results import Status, TestReport


@dataclass(frozen=True)
class Round:
    """What `Project.watch` gives after each test."""

    changed: tuple[Path, ...]
    """What led to it."""
    outcome: TestReport | AscbuildError
    still_failing: tuple[str, ...] = ()
    """Operators and programs that it left out as unaffected, and that did not pass when last tested."""


@dataclass(frozen=True)
class WatchRequest:
    ops: Sequence[str]
    variables: Mapping[str, str]
    given: Sequence[Path]
    """Files that the options name."""
    is_whole: bool
    """Every round covers the whole selection, as a report must."""


def watch(session: Session, request: WatchRequest, test: Callable[[set[Path] | None], TestReport]) -> Iterator[Round]:
    """`test` takes the folders to keep to. This never ends, but for a bad request in the first round."""
    watchlist, homes = Watchlist(session.root, session.build_dir, request.given), _homes(session, request)
    watchlist.update(homes.values(), {}, time.time_ns())
    troubles: dict[str, set[Status]] = {}
    changed, within = set[str](), None
    while True:
        start, books = time.time_ns(), reads.Books()
        outcome: TestReport | AscbuildError
        try:
            with reads.recording(books):
                outcome = test(within)
        except AscbuildError as error:
            if isinstance(error, RequestError) and not changed:
                raise
            outcome = error
        found = _troubles(outcome) if isinstance(outcome, TestReport) else {}
        troubles = {op: statuses for op, statuses in troubles.items() if within and op not in found}
        # An edit to one that the options leave without a case is no news.
        if found or not within or isinstance(outcome, AscbuildError):
            yield Round(tuple(map(Path, sorted(changed))), outcome, tuple(op for op in troubles if troubles[op]))
        troubles |= found
        with signals.heeded():
            with suppress(AscbuildError):
                homes = _homes(session, request)
            changed = watchlist.update(homes.values(), books, start) or watchlist.wait()
        names = [shown(Path(path), session.root) for path in sorted(changed)]
        session.progress.note(f"changed: {', '.join(names[:3])}{f' and {len(names) - 3} more' * (len(names) > 3)}")
        within = None if request.is_whole or isinstance(outcome, AscbuildError) else watchlist.affected(changed)
        # What never built may wait for any header.
        unbuilt = {op for op, statuses in troubles.items() if "error" in statuses}
        within = within | {homes[op] for op in unbuilt} if within and unbuilt <= homes.keys() else None


def _troubles(report: TestReport) -> dict[str, set[Status]]:
    """For each operator, the statuses that keep it from passing."""
    found = {result.op: set[Status]() for result in report.results}
    for result in report.results:
        found[result.op] |= {result.status} & {"failed", "error", "unsupported"}
    for gap in report.unverified:
        found.setdefault(gap.op, set()).add("skipped")
    return found


def _homes(session: Session, request: WatchRequest) -> dict[str, Path]:
    """The folders of what is selected, by both of the labels that results may have."""
    with session.open() as workspace:
        selection = select(workspace, request.ops, request.variables)
        operators = () if selection.ops is None else workspace.selected(selection.ops)
    subjects = [(one.name, one.path, one.path) for one in operators]
    subjects += [(one.name, one.path, one.home) for one in selection.programs]
    return {label: home for name, path, home in subjects for label in (name, shown(path, session.root))}
