"""`compile` when there is work to do: all of the request, or the operators that have changed since it was made."""

from collections.abc import Sequence
from dataclasses import replace

from ascbuild.api.compile_report import Artifact, CompileReport, CompileRequest
from ascbuild.api.rehearsing import rehearse
from ascbuild.api.remembering import Done, Memory
from ascbuild.api.sharding import own_part
from ascbuild.api.toolchains import choose_driver, make_builder
from ascbuild.api.workspace import Failure, Workspace
from ascbuild.builder.build import Build, BuiltJob
from ascbuild.builder.cann.driver import CannDriver
from ascbuild.builder.compile_commands import editor_files, write_compile_commands
from ascbuild.builder.evidence import watch_steps
from ascbuild.builder.ledger import Ledger
from ascbuild.builder.plan import Driver, Job
from ascbuild.builder.scons import SCons
from ascbuild.builder.watch import Watch, Watcher
from ascbuild.errors import RequestError
from ascbuild.files import walk
from ascbuild.progress import Progress
from ascbuild.resources import PACKAGE, TOOLCHAINS


def compile_all(
    workspace: Workspace, request: CompileRequest, memory: Memory | None = None, started: int = 0
) -> CompileReport:
    """Fills the empty `memory`, if there is one."""
    notes = _Notes(workspace.progress)
    noted = replace(workspace, progress=notes)
    jobs, unplanned = own_part(
        noted, request.shard, request.ops, *noted.jobs(request.ops, request.socs, request.dtypes)
    )
    driver = choose_driver(noted, request.toolchain, request.driver, dry_run=request.dry_run)
    builder = make_builder(workspace, request.parallel, request.timeout)
    if request.dry_run:
        return report_build(workspace, driver, builder.plan(driver, jobs), unplanned)
    build = builder.build(driver, jobs)
    write_compile_commands(build.jobs, workspace.build_dir)
    if memory:
        memory.notes, memory.jobs = notes.messages, [_done(workspace, built) for built in build.jobs]
        memory.unplanned = [(failure.op, failure.soc) for failure in unplanned]
        _watch(workspace, memory, build, unplanned, started, is_whole=True)
    return report_build(workspace, driver, build, unplanned)


def compile_changed(
    workspace: Workspace, request: CompileRequest, memory: Memory, folders: Sequence[str], started: int, scons: SCons
) -> CompileReport | None:
    """Brings `memory` up to date. None, with nothing done, if the folders no longer hold the same jobs."""
    quiet = replace(workspace, progress=Progress())
    positions = [position for position, job in enumerate(memory.jobs) if job.folder in folders]
    known = [(job.folder, job.op, job.type, job.soc) for job in (memory.jobs[position] for position in positions)]
    try:
        jobs, unplanned = quiet.jobs(folders, request.socs, request.dtypes)
    except RequestError:
        return None
    if list(map(_identity, jobs)) != known or sorted((one.op, one.soc) for one in unplanned) != sorted(
        memory.unplanned
    ):
        return None
    for position in positions:
        memory.jobs[position].warnings.clear()
    memory.repeat_notes(workspace.progress)
    driver = choose_driver(quiet, "cpu")
    build = replace(make_builder(workspace, request.parallel, request.timeout), scons=scons).build(driver, jobs)
    write_compile_commands(build.jobs, workspace.build_dir)
    for position, built in zip(positions, build.jobs, strict=True):
        memory.jobs[position] = _done(workspace, built)
    _watch(workspace, memory, build, unplanned, started, is_whole=False)
    part, whole = report_build(workspace, driver, build, unplanned), memory.report()
    spared = len(whole.steps) - len(part.steps)
    return replace(part, up_to_date=part.up_to_date + spared, artifacts=whole.artifacts, steps=whole.steps)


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
        tuple(artifact for built in build.jobs if counts for artifact in _artifacts(workspace, built)),
        (*unplanned, *failures),
        build.steps,
        isinstance(driver, CannDriver) and driver.toolkit.is_provisional,
        None if counts else rehearse(workspace, build, launching),
    )


def _artifacts(workspace: Workspace, built: BuiltJob) -> list[Artifact]:
    return [
        Artifact(built.job.target.operator.name, built.job.soc.name, binary.variant.name, binary.path, sha256)
        for binary in (built.plan.binaries if built.plan else ())
        if binary.variant not in built.broken and (sha256 := workspace.hashes.of(binary.path))
    ]


class _Notes(Progress):
    def __init__(self, progress: Progress) -> None:
        self._progress, self.messages = progress, list[str]()

    def note(self, message: str) -> None:
        self.messages.append(message)
        self._progress.note(message)


def _identity(job: Job) -> tuple[str, str, str, str]:
    operator = job.target.operator
    return str(operator.path), operator.name, operator.type, job.soc.name


def _done(workspace: Workspace, built: BuiltJob) -> Done:
    steps = [step.outputs[0] for step in built.plan.steps] if built.plan else []
    artifacts = [(one.variant, str(one.path), one.sha256) for one in _artifacts(workspace, built)]
    return Done(*_identity(built.job), steps, artifacts, built.warnings)


def _watch(
    workspace: Workspace, memory: Memory, build: Build, unplanned: Sequence[Failure], started: int, *, is_whole: bool
) -> None:
    """Unless the build `is_whole`, the memory already has the rest of the tree."""
    tree, common = workspace.tree, memory.common
    watcher = Watcher(common, workspace.build_dir, started)
    watches = {built.job.target.operator.path: Watch() for built in build.jobs}
    watches |= {failure.operator.path: Watch(is_trusted=False) for failure in unplanned if failure.operator}
    if is_whole:
        watcher.expect(common, [*walk(PACKAGE, ("",), ("__pycache__",)), *walk(TOOLCHAINS, ("",), ())])
        watcher.notice(common, [*tree.landmarks(besides=watches), str(workspace.settings.file)])
        common.presence |= {str(path): path.exists() for path in tree.repository_marks()}
    watcher.notice(common, tree.shared_landmarks())
    for path in editor_files(workspace.build_dir):
        common.stamps.pop(path, None)
        watcher.expect(common, [path])
    for folder, watch in watches.items():
        watcher.notice(watch, tree.landmarks_of(folder))
    watch_steps(build, Ledger(workspace.build_dir, workspace.hashes), watcher, watches)
    memory.folders |= {str(folder): watch for folder, watch in watches.items()}
    steps = memory.steps | {step.outputs[0]: step for step in build.steps}
    memory.steps = {name: steps[name] for job in memory.jobs for name in job.steps}
