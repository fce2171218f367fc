"""`run --dry-run` and `test --dry-run`: what they would build, upload and launch."""

from collections.abc import Sequence
from dataclasses import replace

from ascbuild.builder.build import Driver
from ascbuild.builder.plan import Job
from ascbuild.builder.report import CompileReport, Failure, summed
from ascbuild.commands.run import Arguments
from ascbuild.commands.run_program import find_program
from ascbuild.errors import RequestError
from ascbuild.operators.folders import SOURCE_SUFFIXES
from ascbuild.pipeline.backend_choice import BackendChoice
from ascbuild.pipeline.build_request import BuildRequest
from ascbuild.pipeline.program_builds import Selection, select
from ascbuild.pipeline.program_reports import compile_recipes
from ascbuild.pipeline.session import Session
from ascbuild.pipeline.toolchains import choose_driver, make_builder
from ascbuild.pipeline.workspace import Workspace

_TOOLCHAINS = {"auto": "auto", "npu": "cann", "cpu": "cpu"}


def plan_test(session: Session, request: BuildRequest, backend: str) -> CompileReport:
    with session.open(request.socs) as workspace:
        if len(request.ops) == 1 and request.ops[0].endswith(SOURCE_SUFFIXES):
            selection = Selection(None, [find_program(workspace, request.ops[0])[0]], True)
        else:
            selection = select(workspace, request.ops, dict(request.variables))
        jobs, unplanned, _ = selection.jobs(workspace, request)
        driver = _driver(workspace, backend)
        reports = [_plan(workspace, driver, jobs, unplanned)]
        if selection.programs:
            builder = make_builder(workspace, None)
            reports.append(compile_recipes(workspace, builder, driver, selection, (), request))
        return summed(reports)


def plan_run(session: Session, op: str, soc: str | None, arguments: Arguments, backend: str) -> CompileReport:
    with session.open([soc]) as workspace:
        job = workspace.one_job(op, soc)
        job = replace(job, variants=(arguments.call(job).signature.variant,))
        return _plan(workspace, _driver(workspace, backend), [job], [])


def _driver(workspace: Workspace, backend: str) -> Driver:
    if BackendChoice(backend).name not in _TOOLCHAINS:
        raise RequestError(f"--dry-run prints build commands, and the {backend} backend has none")
    return choose_driver(workspace, _TOOLCHAINS[backend], dry_run=True)


def _plan(workspace: Workspace, driver: Driver, jobs: Sequence[Job], unplanned: Sequence[Failure]) -> CompileReport:
    builder = make_builder(workspace, None)
    return builder.report(driver, builder.plan(driver, jobs), unplanned, launching=True)
