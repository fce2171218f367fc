"""Builds programs for the CPU. One program's failure never stops another."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild.builder.build import Builder, Outcomes, count
from ascbuild.builder.cpu import CpuDriver
from ascbuild.builder.ledger import Ledger
from ascbuild.builder.places import Places
from ascbuild.builder.plan import JobPlan
from ascbuild.builder.programs.failures import explain_program
from ascbuild.builder.programs.plan import Planner, ProgramPlan
from ascbuild.builder.programs.recipe import Recipe
from ascbuild.builder.programs.subjects import subjects_of
from ascbuild.builder.rules import Rules, as_error, as_log
from ascbuild.builder.scons import SCons
from ascbuild.builder.step import Step
from ascbuild.capacity import default_jobs
from ascbuild.errors import AscbuildError, OperatorError, UnavailableError
from ascbuild.files import stamp_of


@dataclass(frozen=True)
class BuiltProgram:
    recipe: Recipe
    executable: Path
    """Of a recipe that has no `main`, its first object."""
    products: tuple[Path, ...] = ()
    """The executable, or the objects of a recipe that has no `main`. None if it did not build."""
    places: Places = Places()
    error: AscbuildError | None = None
    log: str = ""


@dataclass(frozen=True)
class ProgramBuild:
    programs: tuple[BuiltProgram, ...]
    steps: tuple[Step, ...]
    counts: Counter[str]


def build_programs(
    builder: Builder, driver: CpuDriver, recipes: Sequence[Recipe], *, dry_run: bool = False
) -> ProgramBuild:
    if dry_run or builder.scons or not _looks_edited(builder, recipes):
        return _build(builder, driver, recipes, dry_run)
    with closing(SCons(builder.folder, builder.parallel or default_jobs())) as scons:
        # It loads while the steps are planned.
        scons.start()
        return _build(replace(builder, scons=scons), driver, recipes, dry_run)


def _looks_edited(builder: Builder, recipes: Sequence[Recipe]) -> bool:
    """A guess, which costs only time when it is wrong."""
    built = Ledger(builder.folder).last_change()
    return any((stamp := stamp_of(str(unit.source))) and stamp[-1] > built for one in recipes for unit in one.units)


def _build(builder: Builder, driver: CpuDriver, recipes: Sequence[Recipe], dry_run: bool) -> ProgramBuild:
    planner = Planner(driver)
    plans: dict[int, ProgramPlan] = {}
    programs = []
    for index, recipe in enumerate(recipes):
        try:
            plans[index] = plan = planner.plan(recipe)
            programs.append(BuiltProgram(recipe, plan.executable, plan.products, plan.places))
        except OperatorError as error:
            programs.append(BuiltProgram(recipe, planner.executable(recipe), error=error))
    steps = tuple({step.outputs: step for plan in plans.values() for step in plan.steps}.values())
    if dry_run:
        return ProgramBuild(tuple(programs), steps, Counter())
    rules = Rules(builder.tree)
    subjects = {index: subjects_of(plan.units, recipes[index].soc, plan.places) for index, plan in plans.items()}
    with rules.checking(subject for some in subjects.values() for subject in some) as checks:
        outcomes = builder.execute(JobPlan(planner.steps.files, steps, (), {}))
        counts = count(outcomes) + Counter(failed=len(recipes) - len(plans))
        for index, plan in plans.items():
            program = programs[index] = _judged(builder, programs[index], plan, outcomes)
            # What does not compile has its errors already.
            if not program.error and (breaches := [b for one in subjects[index] for b in checks[one].result()]):
                refusal = as_error(breaches, builder.tree.root)
                programs[index] = replace(program, products=(), error=refusal, log=as_log(breaches))
                counts["failed"] += 1
    return ProgramBuild(tuple(programs), steps, counts)


def _judged(builder: Builder, program: BuiltProgram, plan: ProgramPlan, outcomes: Outcomes) -> BuiltProgram:
    ended = [(step, outcomes.get(step.outputs)) for step in plan.steps]
    failed = [(step, end) for step, end in ended if end and end.status == "failed"]
    if not failed and all(end for _, end in ended):
        return program
    error: AscbuildError
    if logs := [step.places.real(end.log) for step, end in failed if not end.broken_tool]:
        error = explain_program(logs, builder.tree.root, builder.is_ours)
    else:
        error = UnavailableError(failed[0][1].log if failed else "SCons stopped before the build was done")
    return replace(program, products=(), error=error, log="\n".join(end.log for _, end in failed))
