"""The folder in which one run of a program is tested: a copy of its own, without the results of earlier runs."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from ascbuild.errors import RequestError
from ascbuild.files import Stamp, stamp_of
from ascbuild.operators.programs import Program, text_of

MOST_BYTES = 1 << 30
GOLDEN = re.compile(r"(?i)golden|expect(?:ed)?")
# A lone file may lie anywhere, as in a home folder.
_DATA_FOLDERS = ("scripts", "input", "output", "data")


def place(temporary: Path, program: Program, top: Path) -> Path:
    """Where the copy goes. Scripts that go by their own place find links to the rest of the tree around it."""
    home = program.home
    scripts = (*home.glob("*.py"), *home.glob("scripts/*.py"))
    goes_by_tree = _steps_below_project(program) is not None or any("__file__" in text_of(one) for one in scripts)
    if program.is_lone or not home.is_relative_to(top) or not goes_by_tree:
        return temporary / home.name
    for folder in (one for one in home.parents if one.is_relative_to(top)):
        (copy := temporary / "tree" / folder.relative_to(top)).mkdir(parents=True, exist_ok=True)
        for entry in folder.iterdir():
            # What is written there must stay in the copy.
            if not home.is_relative_to(entry) and not entry.name.startswith((".", "build", "input", "out")):
                (copy / entry.name).symlink_to(entry)
    return temporary / "tree" / home.relative_to(top)


def starting_folder(scratch: Path, program: Program, top: Path) -> Path | None:
    """For a part of a larger project that names its data by the project's folders, as in `../../demos/NAME/data`."""
    steps = _steps_below_project(program)
    if steps is None or not program.project or not program.project.is_relative_to(top):
        return None
    project = scratch.parents[len(program.home.relative_to(program.project).parts) - 1]
    (folder := project.joinpath(*["build"] * steps)).mkdir(parents=True, exist_ok=True)
    return folder


def _steps_below_project(program: Program) -> int | None:
    if not program.project or program.project == program.home:
        return None
    named = rf'"(?:\./)?((?:\.\./)*){re.escape(program.home.relative_to(program.project).as_posix())}/'
    found = (path for source in program.sources for path in re.finditer(rf"(?m)^[^#\n]*?{named}", text_of(source)))
    return next((path[1].count("/") for path in found), None)


def fill(scratch: Path, program: Program, working: Path, provided: Mapping[Path, Path]) -> None:
    """`working` is the folder below `scratch`, or that itself, in which everything will start."""
    files, size = [], 0
    for file in _own_files(program):
        files.append(file)
        if (size := size + file.stat().st_size) > MOST_BYTES:
            raise RequestError(f"{program.home} holds over {MOST_BYTES >> 30} GiB to copy; move other data elsewhere")
    for file in files:
        below = file.relative_to(program.home)
        # Data that is kept beside the sources is read from the build folder too.
        for base in {scratch, working} if below.parts[0] in _DATA_FOLDERS[1:] else [scratch]:
            _copy(file, base / below)
    for below, file in provided.items():
        _copy(file, working / below)
    for name in ("input", "output"):
        (working / name).mkdir(parents=True, exist_ok=True)


def stamps(scratch: Path) -> dict[Path, Stamp | None]:
    return {file: stamp_of(str(file)) for file in sorted(scratch.rglob("*")) if file.is_file()}


def _copy(file: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, copy)


def _own_files(program: Program) -> Iterator[Path]:
    for name, folders, names in os.walk(program.home):
        folder = Path(name)
        is_top = folder == program.home
        folders[:] = [
            one
            for one in folders
            if not one.startswith((".", "__pycache__"))
            and (one in _DATA_FOLDERS if is_top and program.is_lone else not _is_build(folder / one))
        ]
        for file in (folder / one for one in names if not one.startswith(".")):
            is_result = any(part.startswith("out") for part in file.relative_to(program.home).parts[:-1])
            is_result |= file.name.startswith("out") and file.suffix == ".bin"
            is_wanted = not program.is_lone or not is_top or file.suffix in (".bin", ".py", ".txt", ".json", ".npy")
            if is_wanted and file.is_file() and (not is_result or GOLDEN.search(file.name)):
                yield file


def _is_build(folder: Path) -> bool:
    return folder.name in ("build", "build_out") or (folder / "CMakeCache.txt").exists()
