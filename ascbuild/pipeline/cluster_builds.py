"""`compile --cluster`."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path

from ascbuild.builder.plan import Job
from ascbuild.builder.report import Artifact, CompileReport, Failure, summed
from ascbuild.capacity import is_tuned, this_cpu
from ascbuild.cluster.child import Place
from ascbuild.cluster.sources import Sources, with_mirrored_flags
from ascbuild.cluster.tasks import Task
from ascbuild.errors import AscbuildError, RequestError
from ascbuild.files import digest, write_file
from ascbuild.pipeline.build_request import BuildRequest
from ascbuild.pipeline.cluster_workers import Workers, open_workers
from ascbuild.pipeline.toolchains import check_toolchain, choose_driver, make_builder
from ascbuild.pipeline.workspace import Workspace, open_workspace


@dataclass(frozen=True)
class _Built:
    report: CompileReport
    files: dict[Path, bytes]
    """Its artifacts and the kernel JSON beside them, unless they must stay on the worker."""


def compile_on_cluster(workspace: Workspace, address: str, request: BuildRequest) -> CompileReport:
    ops, socs = request.ops, request.socs
    if request.dry_run:
        raise RequestError("--dry-run prints this machine's commands, and each worker plans its own; drop --cluster")
    check_toolchain(request.toolchain, request.driver)
    workspace.tree.select(ops)
    with open_workers(workspace, address) as workers:
        if request.toolchain == "auto":
            request = replace(
                request, toolchain="cann" if request.driver != "auto" or workers.having("cann") else "cpu"
            )
        if request.toolchain == "cann" and not (socs or workspace.settings.soc):
            workspace = replace(workspace, device_soc=workers.default_soc)
        jobs, unplanned = workspace.own_part(request.shard, ops, *workspace.jobs(ops, socs, request.dtypes))
        return _compile(workers, workspace, jobs, unplanned, request)


def _compile(
    workers: Workers, workspace: Workspace, jobs: Sequence[Job], unplanned: Sequence[Failure], request: BuildRequest
) -> CompileReport:
    root, toolchain = workspace.tree.root, request.toolchain
    cpu = platform.machine(), this_cpu()
    needs, sources, call = workers.needing(toolchain), Sources(root), partial(_compile_here, root, request, cpu)
    groups = {operator: list(group) for operator, group in groupby(jobs, lambda job: job.target.operator)}
    tasks = [
        Task(operator.name, partial(call, group), needs, partial(sources.pack, group, ()))
        for operator, group in groups.items()
    ]
    reports = [CompileReport(toolchain, 0, 0, 0, len(unplanned), (), tuple(unplanned), ())]
    left_behind = 0
    for (operator, group), built in zip(groups.items(), workers.run("compiling", tasks), strict=True):
        if isinstance(built, AscbuildError):
            failures = tuple(Failure(operator.name, job.soc.name, built) for job in group)
            reports.append(CompileReport(toolchain, 0, 0, 0, len(failures), (), failures, ()))
            continue
        folder = workspace.build_dir / "cluster" / toolchain / f"{operator.name}-{digest(str(operator.path))[:8]}"
        kept = tuple(_keep(one, built.files, folder) for one in built.report.artifacts if one.path in built.files)
        left_behind += len(built.report.artifacts) - len(kept)
        reports.append(replace(built.report, artifacts=kept))
    if left_behind:
        workspace.progress.note(
            f"warning: {left_behind} of the kernels were built for a CPU unlike this machine's, and stay on the workers"
        )
    return summed(reports)


def _keep(artifact: Artifact, files: dict[Path, bytes], folder: Path) -> Artifact:
    """Not where a local build would put it: that one's records vouch only for its own compiler."""
    place = folder / artifact.soc / artifact.variant
    for file in _with_description(artifact.path):
        if file in files:
            write_file(place / file.name, files[file])
    return replace(artifact, path=place / artifact.path.name)


def _with_description(binary: Path) -> tuple[Path, Path]:
    return binary, binary.with_suffix(".json")


def _compile_here(
    root: Path, request: BuildRequest, client_cpu: tuple[str, str], jobs: Sequence[Job], place: Place
) -> _Built:
    with open_workspace(root, place.build_dir, place.progress) as workspace:
        driver = choose_driver(workspace, request.toolchain, request.driver)
        builder = make_builder(workspace, request.parallel or place.jobs, request.timeout)
        build = builder.build(driver, [with_mirrored_flags(job, place.mirror) for job in jobs])
        report = replace(builder.report(driver, build), steps=())
    architecture, model = client_cpu
    tuned = any(is_tuned(step.argv) for step in build.steps)
    fits = model == this_cpu() if tuned else architecture == platform.machine()
    may_travel = fits or request.toolchain == "cann"
    files = (file for artifact in report.artifacts for file in _with_description(artifact.path))
    return _Built(report, {file: file.read_bytes() for file in files if may_travel and file.exists()})
