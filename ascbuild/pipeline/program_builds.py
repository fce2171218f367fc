"""From a command's names to the recipes of programs: which ones, for which chips, in which scenarios."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ascbuild.builder.plan import Job
from ascbuild.builder.programs.recipe import Recipe, Unit
from ascbuild.builder.report import Failure
from ascbuild.errors import AscbuildError, OperatorError, RequestError, UnavailableError
from ascbuild.files import digest, shown, with_shown_paths
from ascbuild.operators.model import Operator
from ascbuild.operators.programs import Program, matching, text_of
from ascbuild.operators.scenarios import Scenario
from ascbuild.pipeline.build_request import BuildRequest
from ascbuild.pipeline.program_operators import called_operators, includes_aclnn, is_only_caller
from ascbuild.pipeline.sharding import Shard
from ascbuild.pipeline.workspace import NotOfferedError, Workspace
from ascbuild.settings import Settings
from ascbuild.socs import Soc, families, find_soc

if TYPE_CHECKING:
    from ascbuild.builder.cmake.evaluation import Evaluation

_THREAD_CODE = re.compile(r"\bthreadIdx\b|simt_api/")
_CORE_CODE = re.compile(r"__(?:vector|cube|mix|sim[dt]_vf)__|kernel_operator\.h|c_api/")
_VARIABLE_NAME = re.compile(r"[A-Za-z_]\w*")


@dataclass(frozen=True)
class Selection:
    ops: Sequence[str] | None
    """The names that stand for operators. Empty means all of them, and None that there is none."""
    programs: Sequence[Program]
    is_narrow: bool = False
    """The programs were named one by one, or there is nothing else."""

    def jobs(self, workspace: Workspace, request: BuildRequest) -> tuple[list[Job], list[Failure], list[Operator]]:
        """The shard's part of the operators. Last are those that are only kernels, and so have no jobs."""
        if self.ops is None:
            return [], [], []
        found = workspace.jobs(self.ops, request.socs, request.dtypes)
        jobs, failures = workspace.own_part(request.shard, self.ops, *found)
        kernels = dict.fromkeys(one.operator for one in failures if one.operator and one.operator.bare_source)
        return jobs, [one for one in failures if one.operator not in kernels], list(kernels)


@dataclass(frozen=True)
class Configured:
    """One scenario of a program on one chip."""

    program: Program
    label: str
    scenario: Scenario
    soc: Soc
    recipes: tuple[Recipe, ...] = ()
    error: AscbuildError | None = None
    idle: Mapping[str, str] = field(default_factory=dict)
    """For each variable that had no effect, why."""
    files: Mapping[Path, Path] = field(default_factory=dict)
    """Those that the project puts beside its executables, by their names there."""


def select(workspace: Workspace, patterns: Sequence[str], variables: Mapping[str, str]) -> Selection:
    """A package holds no programs."""
    check_variables(variables)
    tree = workspace.tree
    chosen = Selection(patterns, ())
    if not workspace.package and not patterns and tree.programs:
        has_others = tree.has_operators
        chosen = Selection(() if has_others else None, tree.programs, not has_others and len(tree.programs) == 1)
    elif not workspace.package and patterns:
        found = {one: matching(tree.programs, one, tree.root) for one in patterns if not tree.is_operator_folder(one)}
        ops = [one for one in patterns if not found.get(one) or _names_operators(workspace, one)]
        programs = list(dict.fromkeys(program for some in found.values() for program in some))
        chosen = Selection(ops or None, programs, all(len(some) <= 1 for some in found.values()))
    if variables and not any(program.project for program in chosen.programs):
        raise RequestError("-D sets a variable of a program's CMake project, and none is selected; use `flags`")
    return chosen


def check_variables(variables: Mapping[str, str]) -> None:
    for name, value in variables.items():
        if not _VARIABLE_NAME.fullmatch(name) or not isinstance(value, str):
            raise RequestError(f"a CMake variable is a name and a text, like SCENARIO_NUM=1, not {name}={value!r}")


def own_part(programs: Sequence[Program], shard: Shard | None) -> Sequence[Program]:
    return sorted(programs, key=lambda one: one.path.parts)[shard.index - 1 :: shard.count] if shard else programs


def settings_of(workspace: Workspace, program: Program) -> Settings:
    return workspace.settings.for_operator(program.name, program.home)


def label_of(workspace: Workspace, program: Program) -> str:
    """Its name, or its path where others have that name."""
    is_unique = sum(other.name == program.name for other in workspace.tree.programs) <= 1
    return program.name if is_unique else shown(program.path, workspace.tree.root)


def socs_for(workspace: Workspace, program: Program, names: Sequence[str], is_narrow: bool) -> list[Soc | None]:
    """None leaves the choice to the project. One that was asked for by itself is tried on any chip."""
    configured = settings_of(workspace, program).soc
    wanted = [*map(find_soc, names or filter(None, [configured]))] or [*filter(None, [workspace.device_soc])]
    offered = [soc for soc in wanted if is_narrow or not program.socs or soc.name in program.socs]
    if lacking := [soc.name for soc in wanted if soc not in offered]:
        workspace.progress.note(f"left out: {program.name} is not for {lacking[0]}, only {', '.join(program.socs)}")
    return list(offered) if wanted else [None]


def configure_all(
    workspace: Workspace, wanted: Sequence[tuple[Program, Scenario, Soc | None]], threads: int
) -> list[Configured]:
    labels = {program: label_of(workspace, program) for program, _, _ in wanted}
    pool = ThreadPoolExecutor(threads)
    try:
        found = [pool.submit(configure, workspace, *one, labels[one[0]]) for one in wanted]
        return [future.result() for future in found]
    finally:
        pool.shutdown(cancel_futures=True)


def configure(workspace: Workspace, program: Program, scenario: Scenario, soc: Soc | None, label: str) -> Configured:
    """A project may keep a scenario for another of its chips. With no chip asked for, that one is taken."""
    from ascbuild.builder.cmake.evaluation import OtherSocError

    assumed = soc or (find_soc(program.socs[0]) if program.socs else families()[0])
    blank = Configured(program, label, scenario, assumed)
    try:
        if not soc and (called := called_operators(workspace, program, None)):
            soc = called[0].soc
            blank = replace(blank, soc=soc)
        return _evaluated(workspace, blank, soc)
    except OtherSocError as error:
        return replace(blank, error=NotOfferedError(str(error)))
    except (NotOfferedError, UnavailableError) as error:
        return replace(blank, error=error)
    except OperatorError as error:
        by_arch = {one.npu_arch: one for one in map(find_soc, reversed(program.socs))}
        for other in (one for arch, one in by_arch.items() if arch != assumed.npu_arch):
            with suppress(AscbuildError):
                elsewhere = _evaluated(workspace, blank, other)
                refusal = NotOfferedError(f"its project builds this only for {other.name}: {error}")
                return replace(blank, error=refusal) if soc else elsewhere
        return replace(blank, error=error)


def check_idle(configured: Sequence[Configured], variables: Mapping[str, str]) -> None:
    """A mistyped variable would leave the default in its place."""
    projects = [one for one in configured if one.program.project and not one.error]
    for name in variables if projects else ():
        if all(name in one.idle for one in projects):
            raise RequestError(projects[0].idle[name])


def _evaluated(workspace: Workspace, blank: Configured, soc: Soc | None) -> Configured:
    program = blank.program
    if found := _evaluation(workspace, blank, soc):
        for warning in found.warnings if blank.scenario.is_default else ():
            workspace.progress.note(f"warning: {with_shown_paths(warning, workspace.tree.root)}")
        folder = found.folder / program.home.relative_to(program.project or program.home)
        files = {one.relative_to(folder): one for one in found.written if one.is_relative_to(folder)}
        beside = tuple(one for one in files.values() if one.parent == folder)
        recipes = tuple(replace(one, beside=beside) for one in found.recipes if one.has_main)
        blank = replace(blank, idle=found.idle, files=files)
    else:
        recipes = (_lone_recipe(workspace, program, blank.soc),)
    if not recipes:
        raise OperatorError(f"{blank.label}: its CMakeLists.txt builds no executable")
    settings = settings_of(workspace, program)
    include_dirs = tuple(map(Path, settings.include_dirs))

    def with_settings(unit: Unit) -> Unit:
        return replace(unit, include_dirs=unit.include_dirs + include_dirs, options=unit.options + settings.flags)

    chip = recipes[0].soc
    recipes = tuple(replace(one, units=tuple(map(with_settings, one.units))) for one in recipes)
    if includes_aclnn(workspace, program):
        operators = tuple(called_operators(workspace, program, chip))
        recipes = tuple(replace(one, calls_aclnn=True, operators=operators) for one in recipes)
    return replace(blank, scenario=blank.scenario.for_arch(chip.npu_arch), soc=chip, recipes=recipes)


def _evaluation(workspace: Workspace, blank: Configured, soc: Soc | None) -> "Evaluation | None":
    """None if no project builds it. A file still builds by itself where the project around it does not."""
    from ascbuild.builder.cmake.evaluation import evaluate

    program, variables = blank.program, dict(blank.scenario.variables)
    if not program.project:
        return None
    if not program.is_file:
        return evaluate(program.project, workspace.build_dir, soc, variables)
    try:
        found = evaluate(program.project, workspace.build_dir, blank.soc, variables, only=program.path)
    except (OperatorError, UnavailableError) as error:
        reason = with_shown_paths(str(error).partition("\n")[0], workspace.tree.root)
    else:
        if found.recipes:
            return found
        reason = f"it does not build this file for {blank.soc.name}"
    workspace.progress.note(f"{blank.label} is built without its CMake project: {reason}")
    return None


def thread_options(workspace: Workspace, sources: Sequence[Path]) -> tuple[str, ...]:
    """With no project to give `--enable-simt`, code that has only threads gets it."""
    text = "".join(map(text_of, workspace.tree.reader.closure(sources, ())))
    return ("--enable-simt",) * bool(_THREAD_CODE.search(text) and not _CORE_CODE.search(text))


def _lone_recipe(workspace: Workspace, program: Program, soc: Soc) -> Recipe:
    options = thread_options(workspace, program.sources)
    reader, (main, *others) = workspace.tree.reader, program.sources
    if is_only_caller(workspace, program):
        # The kernels beside it are its operators', and CANN's own scripts give it to g++.
        own = (one for one in others if "entry" not in reader.scan(one).marks and one.suffix != ".asc")
        plain = tuple(Unit(source, "c++") for source in (main, *own))
        return Recipe(program.name, program.home, soc, plain, flavour=digest(program.path.name)[:8])
    has_stubs = any("stub_header" in reader.scan(file).marks for file in reader.closure([main], ()))
    kernels = (Unit(source, "asc", options=options, stubs=program.name * has_stubs) for source in others)
    units = (Unit(main, "asc", options=options), *kernels)
    return Recipe(program.name, program.home, soc, units, flavour=digest(program.path.name)[:8])


def _names_operators(workspace: Workspace, pattern: str) -> bool:
    with suppress(RequestError):
        return bool(workspace.tree.select([pattern]))
    return False
