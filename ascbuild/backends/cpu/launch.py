"""One launch of a CPU kernel library, in a child process (`toolchains/cpu/runtime/launcher`)."""

import math
import signal
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ascbuild.backends.base import Stats
from ascbuild.backends.cpu.debugger import run_under_gdb
from ascbuild.backends.cpu.replays import Change, Outcome, settle
from ascbuild.backends.cpu.reports import Record, Sources, read_records
from ascbuild.backends.findings import Finding
from ascbuild.builder.places import Places
from ascbuild.errors import UnavailableError
from ascbuild.hosts.base import Host
from ascbuild.hosts.local import LocalHost
from ascbuild.hosts.runner import programs
from ascbuild.socs import Soc

# The launcher times the kernel itself; this covers its loading and saving, and a launcher that is stuck.
_GRACE_SECONDS = 60
_WARNINGS = ("ub-top",)


@dataclass(frozen=True)
class Argument:
    """A kernel argument. `size` is in bytes, or for an alias the position of the argument that it repeats."""

    name: str
    role: Literal["in", "out", "inout", "workspace", "null", "alias", "list"]
    size: int = 0
    content: NDArray[Any] | None = None


@dataclass(frozen=True)
class Launched:
    buffers: dict[int, NDArray[np.uint8]]
    """The bytes of each out and inout argument, by position. Empty when a finding ended the launch."""
    findings: tuple[Finding, ...]
    printed: str
    stats: Stats | None = None
    warnings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Checks:
    """With `enabled` off, only what would crash or hang the launch is still found."""

    enabled: bool = True
    auto_sync: bool = True
    watched: Path | None = None
    """The library to start again with if the kernel launches SIMT threads."""
    debugged_entry: str | None = None
    """The function to stop at, under gdb."""


def launch(
    launcher: Path,
    library: Path,
    soc: Soc,
    key: int,
    cores: int,
    arguments: Sequence[Argument],
    timeout: float,
    host: Host | None = None,
    root: Path = Path(),
    checks: Checks = Checks(),
    places: Places = Places(),
) -> Launched:
    """A packaged library names its sources from `root`, and any other by `places`."""
    host = host or LocalHost()
    process = _Process(launcher, library, soc, key, cores, arguments, timeout, host, checks)
    # A debugger cannot start again unnoticed.
    if checks.debugged_entry and checks.watched:
        process = process.watched()
    first, printed, stats = process.run()
    if first.ending and first.ending.kind == "threads":
        process = process.watched()
        first, printed, stats = process.run()
    records = settle(first, [argument.name for argument in arguments], process.replay)
    found = Sources(process.library, host, root, places).findings(records)
    findings = tuple(finding for finding in found if finding.kind not in _WARNINGS)
    return Launched(
        first.buffers, findings, places.real(printed), stats, tuple(f for f in found if f.kind in _WARNINGS)
    )


@dataclass(frozen=True)
class _Process:
    launcher: Path
    library: Path
    soc: Soc
    key: int
    cores: int
    arguments: Sequence[Argument]
    timeout: float
    host: Host
    checks: Checks
    change: Change = Change()  # noqa: RUF009

    def watched(self) -> "_Process":
        return replace(self, library=self.checks.watched or self.library, checks=replace(self.checks, watched=None))

    def replay(self, change: Change) -> Outcome:
        checks = Checks(enabled=change.needs_checker, auto_sync=self.checks.auto_sync)
        return replace(self, checks=checks, change=change).run()[0]

    def run(self) -> tuple[Outcome, str, Stats | None]:
        """With what the kernel printed."""
        contents = {
            str(position): np.ascontiguousarray(argument.content).reshape(-1).view(np.uint8).data
            for position, argument in enumerate(self.arguments)
            if argument.content is not None
        }
        saved = [str(i) for i, argument in enumerate(self.arguments) if argument.role in ("out", "inout")]
        wanted = [*saved, "finding", "stats"]
        if entry := self.checks.debugged_entry:
            files, printed, status = run_under_gdb(self._argv(), contents, wanted, entry), "", 0
            if "stats" not in files:
                raise UnavailableError("gdb was left before the kernel had finished, so there is no result")
        else:
            limit = self.timeout + _GRACE_SECONDS
            ran = self.host.call(
                programs.run, argv=self._argv(), files=contents, wanted=wanted, timeout=limit, keep_tail=False
            )
            files, printed = ran.files, ran.printed.decode(errors="replace")
            status = -signal.SIGALRM if ran.status is None else ran.status
        records = read_records(files.get("finding", b""))
        *figures, how = files.get("stats", b"").split() or [b""]
        stats = Stats(self.cores, *map(int, figures)) if len(figures) == 3 else None
        if how == b"finished":
            return (
                Outcome({int(name): np.frombuffer(files[name], np.uint8) for name in saved}, records, None),
                printed,
                stats,
            )
        ending = self._ending(records.pop() if how == b"stopped" and records else None, status)
        return Outcome({}, [*records, ending], ending), printed, stats

    def _argv(self) -> list[str]:
        """As `Setting` in the launcher's main.cpp has them. Launchers in stored packages take no others."""
        soc, checks, change = self.soc, self.checks, self.change
        physical_cores = soc.vector_cores if soc.split_cores else soc.cube_cores
        command = [*self.host.upload_all([self.launcher, self.library]), self.key, self.cores, physical_cores]
        command += [
            soc.ub_bytes,
            soc.kernel_workspace_bytes,
            0 if checks.debugged_entry else math.ceil(self.timeout * 1000),
        ]
        command.append(2 if change.reversed else int(checks.enabled))
        command += map(int, (checks.enabled and bool(checks.watched), checks.auto_sync, soc.ordered_vectors))
        command += [soc.shared_ub_bytes, change.fill, change.suspect, change.edge]
        command += [word for argument in self.arguments for word in (argument.role, argument.name, argument.size)]
        return list(map(str, command))

    def _ending(self, last: Record | None, status: int) -> Record:
        if status == -signal.SIGXFSZ:
            raise self.host.no_room("an output is larger than `ulimit -f` allows")
        if last is None:
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            return Record("crash", f"the kernel's process ended early: {cause}")
        if last.kind == "environment":
            raise UnavailableError(last.message if self.host.is_local else f"on {self.host.name}: {last.message}")
        if last.kind == "timeout":
            advice = f" within {self.timeout:g} s; look for an endless loop, or raise --timeout"
            return replace(last, message=last.message + advice)
        return last
