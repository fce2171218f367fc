"""A finished build, or a dry run, as a `CompileReport`."""

from collections.abc import Sequence

from ascbuild.api.compile_report import Artifact, CompileReport
from ascbuild.api.rehearsing import rehearse
from ascbuild.api.workspace import Failure, Workspace
from ascbuild.builder.build import Build, BuiltJob
from ascbuild.builder.cann.driver import CannDriver
from ascbuild.builder.plan import Driver


def report_build(
    workspace: Workspace, driver: Driver, build: Build, unplanned: Sequence[Failure], launching: bool = False
) -> CompileReport:
    """A dry run has no counts, and so no artifacts."""
    counts = build.counts
    failures = [
        Failure(one.job.target.operator.name, one.job.soc.name, one.error, one.log) for one in build.jobs if one.error
    ]
    # An operator whose source could not even be read counts as one failed step.
    failed = counts["failed"] + len(unplanned) + sum(built.plan is None for built in build.jobs)
    return CompileReport(
        driver.name,
        counts["built"],
        counts["cached"],
        counts["up_to_date"],
        failed,
        tuple(artifact for built in build.jobs if counts for artifact in artifacts_of(workspace, built)),
        (*unplanned, *failures),
        build.steps,
        isinstance(driver, CannDriver) and driver.toolkit.is_provisional,
        None if counts else rehearse(workspace, build, launching),
    )


def artifacts_of(workspace: Workspace, built: BuiltJob) -> list[Artifact]:
    return [
        Artifact(built.job.target.operator.name, built.job.soc.name, binary.variant.name, binary.path, sha256)
        for binary in (built.plan.binaries if built.plan else ())
        if binary.variant not in built.broken and (sha256 := workspace.hashes.of(binary.path))
    ]
