"""`compile`. What reads and plans is imported only when there may be something to do."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ascbuild import reads, records, signals
from ascbuild.builder import folder
from ascbuild.builder.compiler import find_compiler
from ascbuild.builder.memo import Done, Memo
from ascbuild.builder.report import CompileReport, Failure, summed
from ascbuild.capacity import default_jobs, this_cpu
from ascbuild.errors import RequestError, UnavailableError, os_errors_explained
from ascbuild.files import digest
from ascbuild.hosts.runner import toolkit
from ascbuild.pipeline.build_request import BuildRequest
from ascbuild.pipeline.session import Session
from ascbuild.progress import Progress
from ascbuild.resources import PACKAGE
from ascbuild.version import VERSION

if TYPE_CHECKING:
    from ascbuild.builder.scons import SCons


def compile_operators(session: Session, request: BuildRequest, cluster: str | None = None) -> CompileReport:
    if cluster is not None:
        return _compile_with_cluster(session, request, cluster)
    if request.dry_run or session.remote is not None or session.connection.ssh_config:
        return compile_all(session, request)
    return compile_locally(session, request)


def _compile_with_cluster(session: Session, request: BuildRequest, address: str) -> CompileReport:
    from ascbuild.pipeline.cluster_builds import compile_on_cluster
    from ascbuild.pipeline.program_builds import select

    with session.open(request.socs) as workspace:
        selection = select(workspace, request.ops, dict(request.variables))
        if selection.ops is None or (selection.programs and request.ops):
            raise RequestError("programs are built on this machine; drop --cluster, or name only operators")
        if selection.programs:
            workspace.progress.note("left out: programs are not built on a cluster")
        return compile_on_cluster(workspace, address, request)


@os_errors_explained()
@signals.heeded()
def compile_locally(session: Session, request: BuildRequest) -> CompileReport:
    """Plans only the operators that have changed since the same request was last made."""
    build_dir = session.build_dir
    folder.create(build_dir)
    with folder.locked(build_dir, session.progress):
        if not (toolchain := _local_toolchain(request, build_dir)):
            return compile_all(session, request)
        asked = (session.root, build_dir, replace(request, parallel=None, timeout=None))
        file = build_dir / "compiled" / f"{digest(repr((VERSION, PACKAGE, asked)))[:16]}.memo"
        report = None
        if memo := records.load(file, Memo, toolchain):
            if not (changed := memo.changed()):
                if memo.is_renewed:
                    memo.keep(file, toolchain)
                memo.repeat_notes(session.progress)
                return memo.report()
            if changed <= memo.folders:
                from ascbuild.builder.scons import SCons

                with closing(SCons(build_dir, request.parallel or default_jobs())) as scons:
                    # It loads while the changed operators are read.
                    scons.start()
                    report = compile_changed(session, request, memo, changed, scons)
        if not (memo and report):
            report = compile_all(session, request, memo := Memo())
        memo.keep(file, toolchain)
        return report


def compile_all(session: Session, request: BuildRequest, memo: Memo | None = None) -> CompileReport:
    """Fills the empty `memo`, if there is one."""
    from ascbuild.builder.compile_commands import write_compile_commands
    from ascbuild.pipeline.program_builds import select
    from ascbuild.pipeline.toolchains import choose_driver, make_builder

    books: reads.Books = {}
    with (
        reads.recording(books if memo else None),
        session.open(request.socs, ask_device=request.needs_device_soc) as workspace,
    ):
        notes = _Notes(workspace.progress)
        noted = replace(workspace, progress=notes)
        selection = select(noted, request.ops, dict(request.variables))
        jobs, unplanned, kernels = selection.jobs(noted, request)
        driver = choose_driver(noted, request.toolchain, request.driver, dry_run=request.dry_run)
        builder = make_builder(workspace, request.parallel, request.timeout)
        of_programs = []
        if selection.programs or kernels:
            from ascbuild.pipeline.program_reports import compile_recipes

            of_programs.append(compile_recipes(workspace, builder, driver, selection, kernels, request))
            # The memo knows only jobs.
            reads.distrust()
        if request.dry_run:
            return summed([builder.report(driver, builder.plan(driver, jobs), unplanned), *of_programs])
        if memo:
            records.look_at_ourselves()
        build = builder.build(driver, jobs)
    written = write_compile_commands(build.jobs, workspace.build_dir)
    if memo:
        memo.notes, memo.jobs, memo.unplanned = notes.messages, list(map(Done.of, build.jobs)), _places(unplanned)
        memo.learn(build, books, workspace.build_dir, written)
    return summed([builder.report(driver, build, unplanned), *of_programs])


def compile_changed(
    session: Session, request: BuildRequest, memo: Memo, folders: set[str], scons: SCons
) -> CompileReport | None:
    """Brings `memo` up to date. None, with nothing done, if the folders no longer hold the same jobs."""
    from ascbuild.builder.compile_commands import write_compile_commands
    from ascbuild.pipeline.toolchains import choose_driver, make_builder

    known = {position: job for position, job in enumerate(memo.jobs) if job.folder in folders}
    in_order = dict.fromkeys([*(job.folder for job in known.values()), *sorted(folders)])
    books: reads.Books = {}
    with reads.recording(books), session.open(request.socs, ask_device=request.needs_device_soc) as workspace:
        quiet = replace(workspace, progress=Progress())
        try:
            jobs, unplanned = quiet.jobs(list(in_order), request.socs, request.dtypes)
        except RequestError:
            return None
        before = [(job.folder, job.op, job.type, job.soc) for job in known.values()]
        if [job.identity for job in jobs] != before or _places(unplanned) != memo.unplanned:
            return None
        for job in known.values():
            job.warnings.clear()
        memo.repeat_notes(workspace.progress)
        driver = choose_driver(quiet, "cpu")
        builder = replace(make_builder(workspace, request.parallel, request.timeout), scons=scons)
        build = builder.build(driver, jobs)
    for position, built in zip(known, build.jobs, strict=True):
        memo.jobs[position] = Done.of(built)
    memo.learn(build, books, workspace.build_dir, write_compile_commands(build.jobs, workspace.build_dir))
    part, whole = builder.report(driver, build, unplanned), memo.report()
    spared = len(whole.steps) - len(part.steps)
    return replace(part, up_to_date=part.up_to_date + spared, artifacts=whole.artifacts, steps=whole.steps)


def _local_toolchain(request: BuildRequest, build_dir: Path) -> str | None:
    """Changes with anything in the environment that would change the steps. None unless they are this compiler's."""
    if request.driver != "auto" or request.toolchain not in ("auto", "cpu"):
        return None
    if request.toolchain == "auto" and toolkit.is_installed():
        return None
    try:
        compiler = find_compiler(build_dir / "cpu")
    except UnavailableError:
        return None
    return digest(repr((compiler.fingerprint, this_cpu(), os.environ.get("ASCEND_HOME_PATH"))))


def _places(unplanned: Sequence[Failure]) -> list[tuple[str, str, str]]:
    return sorted((str(one.operator.path), one.op, one.soc) for one in unplanned if one.operator)


class _Notes(Progress):
    def __init__(self, progress: Progress) -> None:
        self._progress, self.messages = progress, list[str]()

    def note(self, message: str) -> None:
        self.messages.append(message)
        self._progress.note(message)
