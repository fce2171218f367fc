"""Which operators a program calls through aclnn. The headers that it includes tell."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ascbuild.builder.plan import Job
from ascbuild.errors import RequestError, UnsupportedError
from ascbuild.files import shown
from ascbuild.operators.candidates import snake_case
from ascbuild.operators.model import Operator
from ascbuild.operators.programs import Program, text_of
from ascbuild.pipeline.workspace import Workspace
from ascbuild.socs import Soc

_HEADER = re.compile(r"(?:aclnnop/)?(aclnn(?:Inner)?_(\w+)\.h)")
_VERSION = re.compile(r"_v\d+$")
_HAND_WRITTEN = ("op_api", "op_host/op_api")


def is_only_caller(workspace: Workspace, program: Program) -> bool:
    """It includes an aclnn header, and has and launches no kernel itself."""
    reader, main = workspace.tree.reader, program.sources[0]
    files = reader.closure([main], ())
    marks = {mark for file in files for mark in reader.scan(file).marks}
    launches = marks & {"entry", "stub_launch", "stub_header"} or any("<<<" in text_of(file) for file in files)
    includes = (name for file in files for name in reader.scan(file).includes)
    return main.suffix != ".asc" and not launches and any(name.startswith("aclnn") for name in includes)


def called_operators(workspace: Workspace, program: Program, soc: Soc | None) -> list[Job]:
    """All for one SoC: if none is given, the default of the first."""
    jobs: list[Job] = []
    for operator in dict.fromkeys(_provider(workspace, program, *one) for one in _headers(workspace, program)):
        chips = [one.chip for one in [soc or next((job.soc for job in jobs), None)] if one]
        found, failures = workspace.jobs([str(operator.path)], chips, [])
        own = [job for job in found if job.target.operator == operator]
        if not own:
            raise next(one.error for one in failures if one.operator == operator)
        jobs += own
    return jobs


def hand_written_header(operator: Operator, header: str) -> Path | None:
    return next((file for folder in _HAND_WRITTEN if (file := operator.path / folder / header).is_file()), None)


def _headers(workspace: Workspace, program: Program) -> Iterator[tuple[str, str]]:
    """Those that are not the program's own, each with the part of its name that stands for an operator."""
    reader = workspace.tree.reader
    folders = workspace.settings.for_operator(program.name, program.home).include_dirs
    files = reader.closure(program.sources, list(map(Path, folders)))
    own = {file.name for file in files}
    for name in dict.fromkeys(name for file in files for name in reader.scan(file).includes):
        if (found := _HEADER.fullmatch(name)) and found[1] not in own and found[2] != "util":
            yield found[1], found[2]


def _provider(workspace: Workspace, program: Program, header: str, stem: str) -> Operator:
    """An operator that the program lies in comes first, since a tree may have several of one type."""
    tree = workspace.tree
    folder = tree.folder_of(program.sources[0]).path
    around: list[Operator] = []
    with suppress(RequestError):
        around = tree.select([f"{folder}/"]) if folder.is_relative_to(tree.root) else []
    # The vendor names the header of a later version of an operator as if it were another operator's.
    for is_near, wanted in (
        (True, stem),
        (True, _VERSION.sub("", stem)),
        (False, stem),
        (False, _VERSION.sub("", stem)),
    ):
        operators = around if is_near else tree.operators
        found = [one for one in operators if snake_case(one.type) == wanted or hand_written_header(one, header)]
        if len(found) > 1:
            paths = ", ".join(shown(one.path, tree.root) for one in found)
            raise RequestError(f"{header} fits {len(found)} operators ({paths}); give --root a folder that has one")
        if found:
            return found[0]
    raise UnsupportedError(
        f"no operator below {tree.root} has {header}; give --root the tree that has it. "
        "ascbuild does not implement the operators that CANN itself ships",
        [header],
    )
