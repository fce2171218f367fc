"""What a build, or a dry run of one, came to."""

from __future__ import annotations

from dataclasses import dataclass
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
