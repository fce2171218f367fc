"""`compile` of what has no definition: every scenario of a program, and kernels that are launched directly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild import reads
from ascbuild.builder.build import Builder, Driver
from ascbuild.builder.cann.driver import CannDriver
from ascbuild.builder.programs.recipe import Recipe
from ascbuild.builder.report import Artifact, CompileReport, Failure, RemoteWork
from ascbuild.builder.step import Step
from ascbuild.capacity import default_jobs
from ascbuild.errors import AscbuildError, OperatorError, RequestError, UnsupportedError
from ascbuild.files import with_shown_paths
from ascbuild.operators.model import Operator
from ascbuild.operators.scenarios import find_scenarios
from ascbuild.pipeline.build_request import BuildRequest
from ascbuild.pipeline.kernels import KernelRecipe, kernel_entries, kernel_recipe
from ascbuild.pipeline.program_builds import Selection, check_idle, configure_all, own_part, socs_for
from ascbuild.pipeline.programs import build_recipes
from ascbuild.pipeline.workspace import NotOfferedError, Workspace
from ascbuild.socs import find_soc


@dataclass(frozen=True)
class _Part:
    label: str
    soc: str
    variant: str
    recipe: Recipe | AscbuildError


def compile_recipes(
    workspace: Workspace,
    builder: Builder,
    driver: Driver,
    selection: Selection,
    kernels: Sequence[Operator],
    request: BuildRequest,
) -> CompileReport:
    parts = [*_of_programs(workspace, selection, request), *_of_kernels(workspace, kernels, request.socs)]
    recipes = list(dict.fromkeys(part.recipe for part in parts if isinstance(part.recipe, Recipe)))
    build = build_recipes(builder, driver, recipes, dry_run=request.dry_run)
    built, counts = dict(zip(recipes, build.programs, strict=True)), build.counts.copy()
    artifacts, failures = list[Artifact](), list[Failure]()
    for part in parts:
        program = built[part.recipe] if isinstance(part.recipe, Recipe) else None
        if program and program.error:
            failures.append(Failure(part.label, part.soc, program.error, program.log))
            continue
        if program and isinstance(program.recipe, KernelRecipe) and not request.dry_run:
            part = _with_entries(workspace, part, program.recipe)
        if isinstance(part.recipe, AscbuildError):
            failures.append(Failure(part.label, part.soc, part.recipe))
            counts["failed"] += 1
        elif program and not request.dry_run:
            hashed = ((file, reads.hash_of(file)) for file in program.products)
            artifacts += (
                Artifact(part.label, part.soc, part.variant, file, sha256) for file, sha256 in hashed if sha256
            )
    for failure in failures:
        failure.error.args = (with_shown_paths(str(failure.error), workspace.tree.root),)
    return CompileReport(
        driver.name,
        counts["built"],
        counts["cached"],
        counts["up_to_date"],
        max(counts["failed"], bool(failures)),
        tuple(artifacts),
        tuple(failures),
        tuple(build.steps),
        isinstance(driver, CannDriver) and driver.toolkit.is_provisional,
        _remote_work(workspace, build.steps) if request.dry_run else None,
    )


def _of_programs(workspace: Workspace, selection: Selection, request: BuildRequest) -> Iterator[_Part]:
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
    for one in offered:
        if one.error:
            yield _Part(one.label, one.soc.name, "", one.error)
        for recipe in one.recipes:
            yield _Part(one.label, one.soc.name, f"{recipe.name} {one.scenario.name}".strip(), recipe)


def _of_kernels(workspace: Workspace, kernels: Sequence[Operator], socs: Sequence[str]) -> Iterator[_Part]:
    for operator in kernels:
        for soc in dict.fromkeys(map(find_soc, socs)) or [None]:
            try:
                recipe = kernel_recipe(workspace, operator, soc)
                yield _Part(operator.name, recipe.soc.name, "", recipe)
            except UnsupportedError as error:
                yield _Part(operator.name, soc.name if soc else "", "", error)


def _with_entries(workspace: Workspace, part: _Part, recipe: KernelRecipe) -> _Part:
    """A source whose conditions leave no kernel compiles too, and is no success."""
    try:
        return replace(part, variant=" ".join(entry.name for entry in kernel_entries(workspace, recipe)))
    except OperatorError as error:
        return replace(part, recipe=error)


def _remote_work(workspace: Workspace, steps: Sequence[Step]) -> RemoteWork | None:
    if not (mirror := workspace.mirror):
        return None
    there = list(filter(mirror.runs, steps))
    made = {output for step in there for output in step.outputs}
    uploads = dict.fromkeys(Path(file) for step in there for file in step.inputs if file not in made)
    return RemoteWork(mirror.host.name, mirror.host.command, tuple(uploads), frozenset(there))
