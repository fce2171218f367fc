"""`compile`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ascbuild.api.rehearsing import RemoteWork, rehearse
from ascbuild.api.workspace import Failure, Workspace
from ascbuild.builder.build import Build
from ascbuild.builder.cann.driver import CannDriver
from ascbuild.builder.plan import Driver, Step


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


def report_build(
    workspace: Workspace, driver: Driver, build: Build, unplanned: Sequence[Failure], launching: bool = False
) -> CompileReport:
    """A dry run has no counts, and so no artifacts."""
    artifacts, failures = [], list(unplanned)
    for built in build.jobs:
        name, soc = built.job.target.operator.name, built.job.soc.name
        if built.error:
            failures.append(Failure(name, soc, built.error, built.log))
        for binary in built.plan.binaries if built.plan and build.counts else ():
            if binary.variant not in built.broken and (sha256 := workspace.hashes.of(binary.path)):
                artifacts.append(Artifact(name, soc, binary.variant.name, binary.path, sha256))
    counts = build.counts
    # An operator whose source could not even be read counts as one failed step.
    failed = counts["failed"] + len(unplanned) + sum(built.plan is None for built in build.jobs)
    return CompileReport(
        driver.name,
        counts["built"],
        counts["cached"],
        counts["up_to_date"],
        failed,
        tuple(artifacts),
        tuple(failures),
        build.steps,
        isinstance(driver, CannDriver) and driver.toolkit.is_provisional,
        None if counts else rehearse(workspace, build, launching),
    )
