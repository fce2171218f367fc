"""What a build, or a dry run of one, came to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

from ascbuild.builder.step import Step
from ascbuild.errors import AscbuildError

if TYPE_CHECKING:
    from ascbuild.operators.model import Operator


@dataclass(frozen=True)
class Failure:
    """An operator that could not be built."""

    op: str
    soc: str
    error: AscbuildError
    log: str = ""
    operator: Operator | None = None


@dataclass(frozen=True)
class RemoteWork:
    host: str
    command: str
    uploads: tuple[Path, ...]
    """Those that the host already has are skipped."""
    steps: frozenset[Step]
    """The build steps that run on the host."""
    launches: tuple[str, ...] = ()

    def joined(self, other: RemoteWork) -> RemoteWork:
        uploads = tuple(dict.fromkeys((*self.uploads, *other.uploads)))
        return replace(self, uploads=uploads, steps=self.steps | other.steps, launches=self.launches + other.launches)


@dataclass(frozen=True)
class Artifact:
    """A compiled kernel."""

    op: str
    soc: str
    variant: str
    path: Path
    sha256: str


@dataclass(frozen=True)
class CompileReport:
    """What `Project.compile` did. The four counts are of build steps."""

    toolchain: str
    built: int
    cached: int
    up_to_date: int
    failed: int
    artifacts: tuple[Artifact, ...]
    failures: tuple[Failure, ...]
    steps: tuple[Step, ...]
    provisional: bool = False
    """A dry run found no toolkit, and assumed one."""
    remote: RemoteWork | None = None
    """What a dry run would do on a remote host."""

    @property
    def exit_status(self) -> int:
        return min((failure.error.exit_status for failure in self.failures), default=0)


def summed(reports: Sequence[CompileReport]) -> CompileReport:
    """Of builds with one toolchain."""
    remotes = [report.remote for report in reports if report.remote]
    return replace(
        reports[0],
        built=sum(report.built for report in reports),
        cached=sum(report.cached for report in reports),
        up_to_date=sum(report.up_to_date for report in reports),
        failed=sum(report.failed for report in reports),
        artifacts=tuple(artifact for report in reports for artifact in report.artifacts),
        failures=tuple(failure for report in reports for failure in report.failures),
        steps=tuple(dict.fromkeys(step for report in reports for step in report.steps)),
        remote=reduce(RemoteWork.joined, remotes) if remotes else None,
    )
