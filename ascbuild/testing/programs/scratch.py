"""The folder in which one run of a program is tested: a copy of its own, without the results of earlier runs."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from ascbuild.errors import RequestError
from ascbuild.files import Stamp, stamp_of
from ascbuild.operators.programs import Program

MOST_BYTES = 1 << 30
GOLDEN = re.compile(r"(?i)golden|expect(?:ed)?")
# A lone file may lie anywhere, as in a home folder.
_DATA_FOLDERS = ("scripts", "input", "output", "data")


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
            and (one in _DATA_FOLDERS if is_top and not program.is_project else not _is_build(folder / one))
        ]
        for file in (folder / one for one in names if not one.startswith(".")):
            is_result = any(part.startswith("out") for part in file.relative_to(program.home).parts[:-1])
            is_result |= file.name.startswith("out") and file.suffix == ".bin"
            is_wanted = program.is_project or not is_top or file.suffix in (".bin", ".py", ".txt", ".json", ".npy")
            if is_wanted and file.is_file() and (not is_result or GOLDEN.search(file.name)):
                yield file


def _is_build(folder: Path) -> bool:
    return folder.name in ("build", "build_out") or (folder / "CMakeCache.txt").exists()
