"""`compile` of programs: every scenario is built, and reported as an operator's variants are."""

from pathlib import Path

from ascbuild import reads
from ascbuild.builder.build import Builder, Driver
from ascbuild.builder.cann.driver import CannDriver
from ascbuild.builder.report import Artifact, CompileReport, Failure, RemoteWork
from ascbuild.capacity import default_jobs
from ascbuild.errors import RequestError
from ascbuild.files import with_shown_paths
from ascbuild.operators.scenarios import find_scenarios
from ascbuild.pipeline.build_request import BuildRequest
from ascbuild.pipeline.program_builds import Selection, check_idle, configure_all, own_part, socs_for
from ascbuild.pipeline.programs import build_recipes
from ascbuild.pipeline.workspace import NotOfferedError, Workspace


def compile_programs(
    workspace: Workspace, builder: Builder, driver: Driver, selection: Selection, request: BuildRequest
) -> CompileReport:
    variables = dict(request.variables)
    wanted = [
        (program, scenario, soc)
        for program in own_part(selection.programs, request.shard)
        for soc in socs_for(workspace, program, request.socs, selection.is_narrow)
        for scenario in find_scenarios(program, variables)
    ]
    configured = configure_all(workspace, wanted, request.parallel or default_jobs())
    check_idle(configured, variables)
    offered = [one for one in configured if not isinstance(one.error, NotOfferedError)]
    if not offered and selection.ops is None and not request.shard:
        raise (configured and configured[0].error) or RequestError("no program is for the SoC that was asked for")
    recipes = list(dict.fromkeys(recipe for one in offered for recipe in one.recipes))
    build = build_recipes(builder, driver, recipes, dry_run=request.dry_run)
    built, counts = dict(zip(recipes, build.programs, strict=True)), build.counts
    artifacts, failures = [], [Failure(one.label, one.soc.name, one.error) for one in offered if one.error]
    unplanned = len(failures)
    for one, program in ((one, built[recipe]) for one in offered for recipe in one.recipes):
        if program.error:
            failures.append(Failure(one.label, one.soc.name, program.error, program.log))
        elif not request.dry_run and (sha256 := reads.hash_of(program.executable)):
            variant = f"{program.recipe.name} {one.scenario.name}".strip()
            artifacts.append(Artifact(one.label, one.soc.name, variant, program.executable, sha256))
    for failure in failures:
        failure.error.args = (with_shown_paths(str(failure.error), workspace.tree.root),)
    mirror, remote = workspace.mirror, None
    if mirror and request.dry_run:
        steps = frozenset(filter(mirror.runs, build.steps))
        made = {output for step in steps for output in step.outputs}
        uploads = dict.fromkeys(
            Path(file) for step in build.steps if step in steps for file in step.inputs if file not in made
        )
        remote = RemoteWork(mirror.host.name, mirror.host.command, tuple(uploads), steps)
    return CompileReport(
        driver.name,
        counts["built"],
        counts["cached"],
        counts["up_to_date"],
        max(counts["failed"] + unplanned, bool(failures)),
        tuple(artifacts),
        tuple(failures),
        tuple(build.steps),
        isinstance(driver, CannDriver) and driver.toolkit.is_provisional,
        remote,
    )
