"""Programs: sources with a `main` that launches kernels. They are found by their text, and nothing is executed."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from ascbuild import reads
from ascbuild.files import shown
from ascbuild.operators.folders import Folder, is_source, list_sources
from ascbuild.socs import chip_names, families, find_soc
from ascbuild.source import Reader

PROJECT_FILE = "CMakeLists.txt"
READMES = ("README.md", "README_en.md", "readme.md")
# As in project/src/host/main.cpp.
_DEEPEST_SOURCE = 3
_COMMENT = re.compile(r"#[^\n]*")
_PROJECT = re.compile(r"(?i)\bproject\s*\(")
_NAMES_NO_FILE = re.compile(r"(?i)\bGLOB|aux_source_directory|\}\.(?:asc|cpp|cc)\b")
_BUILDS_KERNELS = re.compile(r"(?i)\bascendc_library\s*\(|\w\.asc\b")
_ARCH = re.compile(r"dav-(\d{4})\b(?! not| *不)")
_DEFAULT_ARCH = re.compile(r"(?i:set)\s*\(\s*CMAKE_ASC_ARCHITECTURES[^\n]*|--npu-arch=dav-\d+")
_ARCH_ROW = re.compile(r"(?m)^\s*\|[ `]*CMAKE_ASC_ARCHITECTURES[ `]*\|[^|\n]*")
_DEFAULT_CHIP = re.compile(r'(?i:set)\s*\(\s*SOC_VERSION\s+"?(\w+)')


@dataclass(frozen=True)
class Program:
    """A CMake project that has a `main` and kernels, or one such file."""

    name: str
    path: Path
    """The project's folder, or the file."""
    socs: tuple[str, ...]
    """Those that its CMakeLists.txt and README name, the default first. Empty if they name none."""
    sources: tuple[Path, ...]
    is_project: bool

    @property
    def home(self) -> Path:
        return self.path if self.is_project else self.path.parent


def find_programs(folders: Sequence[Folder], reader: Reader) -> list[Program]:
    mains = []
    for folder in folders:
        with reads.on_behalf_of(folder.path):
            mains += [file for file in _loose_sources(folder, reader) if _is_main(file, reader)]
    found = {program.path: program for file in mains if (program := _launching(program_of(file, reader), reader))}
    return sorted(found.values(), key=lambda program: program.path.parts)


def program_of(file: Path, reader: Reader) -> Program:
    """The project that builds the file, or else the file with those kernels beside it that it may launch."""
    for home in file.parents[:_DEEPEST_SOURCE]:
        if _PROJECT.search(text := project_text(home)):
            below = [project_text(folder) for folder in file.parents if folder.is_relative_to(home)]
            if any(file.name in one or _NAMES_NO_FILE.search(one) for one in below):
                return Program(home.name, home, _socs(home, text), tuple(_project_sources(home)), True)
            break
    return lone_program(file, reader)


def lone_program(file: Path, reader: Reader) -> Program:
    reached = reader.closure([file], ())
    if any("entry" in reader.scan(one).marks for one in reached):
        return Program(file.stem, file, (), (file,), False)
    beside = [one for one in list_sources(file.parent, recursive=False) if is_source(one) and one not in reached]
    marks = {one: reader.scan(one).marks for one in beside}
    kernels = [one for one in beside if "main" not in marks[one] and ("entry" in marks[one] or one.suffix == ".asc")]
    return Program(file.stem, file, (), (file, *kernels), False)


def matching(programs: Sequence[Program], pattern: str, root: Path) -> list[Program]:
    """Those that a name, a path or a glob stands for."""
    path = Path(os.path.normpath(root / pattern))
    return [one for one in programs if pattern == one.name or path == one.path or path in one.sources] or [
        one
        for one in programs
        if (pattern and one.path.is_relative_to(path))
        or any(fnmatchcase(name, pattern) for name in (one.name, shown(one.path, root)))
    ]


def text_of(file: Path) -> str:
    """Empty if there is no such file."""
    return reads.read(file).decode("utf-8-sig", "replace").replace("\r\n", "\n") if reads.is_file(file) else ""


def project_text(folder: Path) -> str:
    return _COMMENT.sub("", text_of(folder / PROJECT_FILE))


def _loose_sources(folder: Folder, reader: Reader) -> list[Path]:
    """A project of directly launched kernels may have op_host/ and op_kernel/ too, but no definition."""
    if folder.is_flat:
        return list(filter(is_source, folder.host_files))
    if folder.names_its_operator or any(reader.scan(file).defines for file in folder.host_files):
        return []
    return list(
        filter(is_source, (*list_sources(folder.path, recursive=False), *folder.host_files, *folder.kernel_files))
    )


def _is_main(file: Path, reader: Reader) -> bool:
    return "main" in reader.scan(file).marks


def _launching(program: Program, reader: Reader) -> Program | None:
    """Not a tool, a unit test, or a caller of aclnn."""
    marks = {mark for file in reader.closure(program.sources, ()) for mark in reader.scan(file).marks}
    is_ascend = marks & {"entry", "stub_launch"} or any(file.suffix == ".asc" for file in program.sources)
    # A project's kernels may lie outside its folder.
    return program if is_ascend or _BUILDS_KERNELS.search(project_text(program.path)) else None


def _project_sources(folder: Path, depth: int = _DEEPEST_SOURCE) -> Iterator[Path]:
    yield from filter(is_source, list_sources(folder, recursive=False))
    for entry in reads.entries(folder) if depth > 1 else ():
        below = folder / entry.name
        is_own = entry.is_dir and not entry.is_link and not reads.exists(below / "CMakeCache.txt")
        if is_own and not _PROJECT.search(project_text(below)):
            yield from _project_sources(below, depth - 1)


def _socs(home: Path, project: str) -> tuple[str, ...]:
    rows = [row for name in READMES for row in _ARCH_ROW.findall(text_of(home / name))]
    archs = [int(arch) for line in (*_DEFAULT_ARCH.findall(project), *rows) for arch in _ARCH.findall(line)]
    # Of two families with one arch, the older is the commoner.
    names = [soc.name for arch in archs for soc in reversed(families()) if soc.npu_arch == arch]
    known = set(map(str.lower, chip_names())) - {"ascend910b"}
    names += [find_soc(chip).name for chip in _DEFAULT_CHIP.findall(project) if chip.lower() in known]
    return tuple(dict.fromkeys(names))
