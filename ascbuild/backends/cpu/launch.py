"""One launch of a CPU kernel library, in a child process, with its findings at the user's own lines."""

import signal
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
import numpy as np

from ascbuild.backends.base import Stats
from ascbuild.backends.cpu.debugger import at_kernel, run_under_gdb
from ascbuild.backends.cpu.protocol import NAMED, Change, Dialect, End, Record, Request
from ascbuild.backends.cpu.replays import Outcome, settle
from ascbuild.backends.cpu.trails import explained, located, user_lines
from ascbuild.backends.writers import Writers
from ascbuild.builder.places import Places
from ascbuild.errors import UnavailableError
from ascbuild.hosts.base import Host, status_text
from ascbuild.hosts.local import LocalHost
from ascbuild.hosts.runner import programs

# The launcher times the kernel itself; this covers its loading and saving, and a launcher that is stuck.
_GRACE_SECONDS = 60


@dataclass(frozen=True)
class Launcher:
    """A packaged library names its sources from `root`, and any other by `places`."""

    program: Path
    host: Host = field(default_factory=LocalHost)
    root: Path = Path()
    places: Places = Places()
    dialect: Dialect = NAMED
    threaded: set[tuple[Path, int]] = field(default_factory=set)
    """The libraries and keys that were seen to start SIMT threads, and so need not be tried unwatched."""

    def launch(self, request: Request) -> Outcome:
        # A debugger cannot start again unnoticed, so it has the watched library from the start.
        plain, kernel = request.library, (request.library, request.key)
        first = None if request.debugged_entry or kernel in self.threaded else self._run(request)
        if first is None or (first.ending and first.ending.kind == "threads"):
            self.threaded.add(kernel)
            request = replace(request, library=request.watched or request.library, watched=None)
            first = self._run(request)

        def replay(change: Change) -> Outcome:
            again = replace(request, check=change.needs_checker, watched=None, debugged_entry=None, change=change)
            library = plain if change.reorders else request.library
            return self._run(replace(again, library=library, timeout=change.time_limit(request.timeout)))

        names = [argument.name for argument in request.arguments]
        records = settle(first, names, replay, takes_indices=request.takes_indices)
        faults, warnings = located(records, lambda trail: self._user_lines(trail, request.library), self.places)
        return replace(first, findings=faults, warnings=warnings)

    def trace(self, request: Request, first: Outcome) -> dict[int, Writers]:
        """By position. Nothing from a launcher too old to tell, or for an argument that comes out otherwise now."""
        request = replace(request, library=request.watched or request.library, watched=None)
        again = self._run(replace(request, check=False, debugged_entry=None))
        found = {}
        records = (record for record in again.records if record.kind == "writer")
        for (position, pairs), record in zip(again.writers.items(), records, strict=False):
            if np.array_equal(again.buffers[position], first.buffers[position]):
                file, line = next(self._user_lines(record.trail, request.library), (None, None))
                found[position] = Writers(np.maximum(pairs[::2], 0) - 1, pairs[1::2], record.core, file, line)
        return found

    def _run(self, request: Request) -> Outcome:
        contents = {
            str(position): np.ascontiguousarray(content).reshape(-1).view(np.uint8).data
            for position, argument in enumerate(request.arguments)
            if (content := self.dialect.content(argument)) is not None
        }
        saved = [str(i) for i, argument in enumerate(request.arguments) if argument.role in ("out", "inout")]
        program, library = self.host.upload_all([self.program, request.library])
        argv, wanted = [program, *self.dialect.encode(request, library)], [*saved, *self.dialect.report_files]
        wanted += (traced.file for traced in request.traced)
        if request.debugged_entry:
            files, printed, status = run_under_gdb(argv, contents, wanted, at_kernel(request.debugged_entry)), "", 0
        else:
            limit = request.timeout + _GRACE_SECONDS
            ran = self.host.call(programs.run, argv=argv, files=contents, wanted=wanted, timeout=limit, keep_tail=False)
            files, printed = ran.files, self.places.real(ran.printed.decode(errors="replace"))
            status = -signal.SIGALRM if ran.status is None else ran.status
        report = self.dialect.decode(files)
        records = [record for record in report if isinstance(record, Record)]
        end = next((last for last in report if isinstance(last, End)), None)
        if end is None and request.debugged_entry:
            raise UnavailableError("gdb was left before the kernel had finished, so there is no result")
        if end is None or end.stopped:
            records.append(ending := self._ending(records.pop() if end and records else None, status, request.timeout))
            return Outcome({}, records, ending, printed, _stats(request, end))
        buffers = {int(name): np.frombuffer(files[name], np.uint8) for name in saved}
        writers = {
            one.position: np.frombuffer(files[one.file], np.int32) for one in request.traced if one.file in files
        }
        stats, used_cube = _stats(request, end), "cube_cores" in end.figures
        return Outcome(buffers, records, None, printed, stats, writers=writers, used_cube=used_cube)

    def _ending(self, last: Record | None, status: int, timeout: float) -> Record:
        if status == -signal.SIGXFSZ:
            raise self.host.no_room("an output is larger than `ulimit -f` allows")
        if last is None:
            return Record("crash", f"the kernel's process ended early: {status_text(status)}")
        return explained(last, timeout, self.host)

    def _user_lines(self, trail: str, library: Path) -> Iterator[tuple[Path, int]]:
        return user_lines(trail, library, self.host, self.places, self.root)


def _stats(request: Request, end: End | None) -> Stats | None:
    return msgspec.convert({"cores": request.blocks, **end.figures}, Stats) if end else None
