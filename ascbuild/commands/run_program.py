"""`run FILE`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild.backends.findings import Finding
from ascbuild.backends.programs import Invocation
from ascbuild.builder.programs.recipe import Recipe
from ascbuild.errors import RequestError, UnavailableError
from ascbuild.files import shown
from ascbuild.operators.folders import SOURCE_SUFFIXES, is_source
from ascbuild.operators.programs import Program, lone_program, matching, program_of
from ascbuild.operators.scenarios import find_scenarios
from ascbuild.pipeline.backend_choice import BackendChoice
from ascbuild.pipeline.program_builds import check_idle, check_variables, configure, settings_of, socs_for
from ascbuild.pipeline.program_operators import with_advice
from ascbuild.pipeline.programs import PROGRAM_TIMEOUT, choose_runner
from ascbuild.pipeline.session import Session
from ascbuild.pipeline.workspace import Workspace
from ascbuild.settings import check_limits
from ascbuild.socs import find_soc
from ascbuild.testing.programs.statements import fault_of


@dataclass(frozen=True)
class ProgramRequest:
    name: str
    """A file, or the name of a program below the root."""
    arguments: Sequence[str]
    variables: Mapping[str, str]
    soc: str | None
    backend: BackendChoice
    timeout: float | None
    folder: Path
    is_attached: bool


@dataclass(frozen=True)
class ProgramResult:
    """What `Project.run_program` saw."""

    program: str
    backend: str
    soc: str
    status: int | None
    """The program's own exit status, negative for a signal. None if a finding or the timeout ended it."""
    output: str
    findings: tuple[Finding, ...]
    warnings: tuple[Finding, ...]
    failure: str
    """Why the run counts as failed: its findings, its status or its own words. Empty if it does not."""

    @property
    def exit_status(self) -> int:
        is_ours = any(finding.kind == "unsupported" for finding in self.findings)
        return UnavailableError.exit_status if is_ours else int(bool(self.failure))


def run_program(session: Session, request: ProgramRequest) -> ProgramResult:
    check_limits(None, request.timeout)
    if not request.folder.is_dir():
        raise RequestError(f"a program runs in a folder, and {request.folder} is none")
    with session.open([request.soc]) as workspace:
        program, file = find_program(workspace, request.name)
        runner = choose_runner(workspace, request.backend)
        workspace = replace(workspace, device_soc=runner.soc and find_soc(runner.soc.name))
        recipe = recipe_for(workspace, program, file, request.soc, request.variables)
        folders: dict[str, str] = {}
        if recipe.operators and runner.name == "npu":
            from ascbuild.commands.program_packages import install_for

            recipe, folders = install_for(workspace, recipe)
        (built,) = runner.build([recipe])
        if built.error:
            raise with_advice(built.error, recipe, workspace.tree.root)
        timeout = request.timeout or settings_of(workspace, program).timeout or PROGRAM_TIMEOUT
        arguments, check = request.arguments, request.backend.check
        ending = runner.run(built, Invocation(arguments, request.folder, timeout, check, request.is_attached, folders))
    seen = ending.status, ending.output, ending.findings, ending.warnings
    return ProgramResult(program.name, runner.name, recipe.soc.name, *seen, fault_of(ending, session.root) or "")


def is_program(session: Session, name: str) -> bool:
    """Whether `run` is to take the name for a program's. An operator of that name comes first."""
    if name.endswith(SOURCE_SUFFIXES):
        return True
    with session.open() as workspace:
        tree = workspace.tree
        if tree.is_operator_folder(name) or not matching(tree.programs, name, tree.root):
            return False
        return not any(name in (operator.name, operator.type) for operator in tree.operators)


def find_program(workspace: Workspace, name: str) -> tuple[Program, Path | None]:
    """With the file that was named, which is looked for here and then below the root."""
    tree = workspace.tree
    if not is_source(path := Path(name).expanduser()):
        if len(found := matching(tree.programs, name, tree.root)) != 1:
            paths = ", ".join(shown(one.path, tree.root) for one in found[:8])
            raise RequestError(f"'{name}' fits {len(found)} programs{f' ({paths})' * bool(found)}; give a file")
        return found[0], None
    if not (file := next((one for one in (path, tree.root / path) if one.is_file()), None)):
        raise RequestError(f"there is no file {name}, here or in {tree.root}")
    file = file.parent.resolve() / file.name
    return program_of(file, tree.reader), file


def recipe_for(
    workspace: Workspace, program: Program, file: Path | None, soc: str | None, variables: Mapping[str, str]
) -> Recipe:
    """Of the default scenario, unless the variables choose another."""
    check_variables(variables)
    if variables and not program.project:
        raise RequestError(f"-D sets a CMake variable, and no project builds {program.path.name}; use `flags`")
    scenario = max(find_scenarios(program, variables), key=lambda one: one.is_default)
    (chip,) = socs_for(workspace, program, [soc] if soc else [], True)
    configured = configure(workspace, program, scenario, chip, program.name)
    check_idle([configured], variables)
    if configured.error:
        raise configured.error
    own = [one for one in configured.recipes if not file or file.resolve() in [u.source.resolve() for u in one.units]]
    if file and not own:
        return recipe_for(workspace, lone_program(file, workspace.tree.reader), file, soc, variables)
    own = [one for one in own if program.is_file and one.name == program.name] or own
    if len(own) > 1:
        names = ", ".join(one.name for one in own)
        raise RequestError(f"{program.name} has several executables ({names}); give the file that has one's `main`")
    return own[0]
