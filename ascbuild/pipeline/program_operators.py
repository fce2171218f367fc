"""Which operators a program calls through aclnn. The headers that it includes tell."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

from ascbuild import reads
from ascbuild.builder.plan import Job
from ascbuild.builder.programs.recipe import Recipe
from ascbuild.errors import AscbuildError, RequestError, UnsupportedError
from ascbuild.files import shown
from ascbuild.operators.candidates import snake_case
from ascbuild.operators.model import Operator
from ascbuild.operators.programs import Program, text_of
from ascbuild.pipeline.workspace import Workspace
from ascbuild.socs import Soc

_HEADER = re.compile(r"(?:.*/)?(aclnn(?:Inner)?_(\w+)\.h)")
_ANY_HEADER = re.compile(r"(?:^|/)aclnn")
_VERSION = re.compile(r"_v\d+$")
_HAND_WRITTEN = ("op_api", "op_host/op_api")


def is_only_caller(workspace: Workspace, program: Program) -> bool:
    """It includes an aclnn header, and has and launches no kernel itself."""
    reader, main = workspace.tree.reader, program.sources[0]
    files = reader.closure([main], ())
    marks = {mark for file in files for mark in reader.scan(file).marks}
    launches = marks & {"entry", "stub_launch", "stub_header"} or any("<<<" in text_of(file) for file in files)
    return main.suffix != ".asc" and not launches and includes_aclnn(workspace, program)


def includes_aclnn(workspace: Workspace, program: Program) -> bool:
    reader = workspace.tree.reader
    return any(_ANY_HEADER.search(name) for file in _files(workspace, program) for name in reader.scan(file).includes)


def called_operators(workspace: Workspace, program: Program, soc: Soc | None) -> list[Job]:
    """All for one SoC: if none is given, the default of the first. A header that no operator has may be CANN's."""
    jobs: list[Job] = []
    providers = (_provider(workspace, program, *one) for one in _headers(workspace, program))
    for operator in filter(None, dict.fromkeys(providers)):
        chips = [one.chip for one in [soc or next((job.soc for job in jobs), None)] if one]
        found, failures = workspace.jobs([str(operator.path)], chips, [])
        own = [job for job in found if job.target.operator == operator]
        if not own:
            raise next(one.error for one in failures if one.operator == operator)
        jobs += own
    return jobs


def with_advice(error: AscbuildError, recipe: Recipe, root: Path) -> AscbuildError:
    """For a program that did not build for the CPU."""
    names = error.missing if isinstance(error, UnsupportedError) else ()
    if header := next((found[1] for name in names if (found := _HEADER.fullmatch(name))), None):
        advice = f"No operator below {root} has {header}. Give --root the tree that has it; CANN's own need a device."
        if any(_has_by_hand(job.target.operator, header) for job in recipe.operators):
            advice = "Its functions are hand-written, and those run only on a device."
        error.args = (f"{error}\n{advice}",)
    return error


def _files(workspace: Workspace, program: Program) -> list[Path]:
    folders = workspace.settings.for_operator(program.name, program.home).include_dirs
    return workspace.tree.reader.closure(program.sources, list(map(Path, folders)))


def _headers(workspace: Workspace, program: Program) -> Iterator[tuple[str, str]]:
    """Those that are not the program's own, each with the part of its name that stands for an operator."""
    reader, files = workspace.tree.reader, _files(workspace, program)
    own = {file.name for file in files if file.parent.name != "op_api"}
    for name in dict.fromkeys(name for file in files for name in reader.scan(file).includes):
        if (found := _HEADER.fullmatch(name)) and found[1] not in own and found[2] != "util":
            yield found[1], found[2]


def _provider(workspace: Workspace, program: Program, header: str, stem: str) -> Operator | None:
    """An operator that the program lies in comes first, since a tree may have several of one type."""
    tree = workspace.tree
    folder = tree.folder_of(program.sources[0])
    around: list[Operator] = []
    if not folder.is_flat:
        with suppress(RequestError):
            around = tree.select([f"{folder.path}/"])
    # The header of an operator's later version is named as if it were another operator's.
    for name, is_near in product((stem, _VERSION.sub("", stem)), (True, False)):
        operators = around if is_near else tree.operators
        found = [one for one in operators if snake_case(one.type) == name or _has_by_hand(one, header)]
        if len(found) > 1:
            paths = ", ".join(shown(one.path, tree.root) for one in found)
            raise RequestError(f"{header} fits {len(found)} operators ({paths}); give --root a folder that has one")
        if found:
            return found[0]
    return None


def _has_by_hand(operator: Operator, header: str) -> bool:
    return any(reads.is_file(operator.path / folder / header) for folder in _HAND_WRITTEN)
