"""What `compile` is asked, and what it answers."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ascbuild.api.rehearsing import RemoteWork
    from ascbuild.api.sharding import Shard
    from ascbuild.api.workspace import Failure
    from ascbuild.builder.step import Step


@dataclass(frozen=True)
class CompileRequest:
    ops: tuple[str, ...]
    socs: tuple[str, ...]
    dtypes: tuple[str, ...]
    shard: Shard | None
    toolchain: str
    driver: str
    parallel: int | None
    timeout: float | None
    dry_run: bool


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
