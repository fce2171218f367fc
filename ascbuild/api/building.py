"""`compile` when there is work to do: all of the request, or the operators that have changed since it was made."""

from collections.abc import Sequence
from dataclasses import replace

from ascbuild.api.compile_report import CompileReport, CompileRequest
from ascbuild.api.remembering import Memory
from ascbuild.api.reporting import report_build
from ascbuild.api.sharding import own_part
from ascbuild.api.toolchains import choose_driver, make_builder
from ascbuild.api.watching import done_of, identity_of, watch_build
from ascbuild.api.workspace import Workspace
from ascbuild.builder.compile_commands import write_compile_commands
from ascbuild.builder.scons import SCons
from ascbuild.errors import RequestError
from ascbuild.progress import Progress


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
        memory.notes, memory.jobs = notes.messages, [done_of(workspace, built) for built in build.jobs]
        memory.unplanned = [(failure.op, failure.soc) for failure in unplanned]
        watch_build(workspace, memory, build, unplanned, started, is_whole=True)
    return report_build(workspace, driver, build, unplanned)


def compile_changed(
    workspace: Workspace, request: CompileRequest, memory: Memory, folders: Sequence[str], started: int, scons: SCons
) -> CompileReport | None:
    """Brings `memory` up to date. None, with nothing done, if the folders no longer hold the same jobs."""
    quiet = replace(workspace, progress=Progress())
    changed = set(folders)
    positions = [position for position, job in enumerate(memory.jobs) if job.folder in changed]
    known = [(job.folder, job.op, job.type, job.soc) for job in (memory.jobs[position] for position in positions)]
    try:
        jobs, unplanned = quiet.jobs(folders, request.socs, request.dtypes)
    except RequestError:
        return None
    if list(map(identity_of, jobs)) != known or sorted((one.op, one.soc) for one in unplanned) != sorted(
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
        memory.jobs[position] = done_of(workspace, built)
    watch_build(workspace, memory, build, unplanned, started, is_whole=False)
    part, whole = report_build(workspace, driver, build, unplanned), memory.report()
    spared = len(whole.steps) - len(part.steps)
    return replace(part, up_to_date=part.up_to_date + spared, artifacts=whole.artifacts, steps=whole.steps)


class _Notes(Progress):
    def __init__(self, progress: Progress) -> None:
        self._progress, self.messages = progress, list[str]()

    def note(self, message: str) -> None:
        self.messages.append(message)
        self._progress.note(message)
