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
_RUNS_ALL = ("run.sh", "scripts/gen_data.py")
_COMMENT = re.compile(r"#[^\n]*")
_PROJECT = re.compile(r"(?i)\bproject\s*\(")
_NAMES_NO_FILE = re.compile(r"(?i)\bGLOB|aux_source_directory|\}\.(?:asc|cpp|cc)\b")
_BUILDS_KERNELS = re.compile(r"(?i)\bascendc_library\s*\(|\w\.asc\b")
_OLDEST_COMPILER = re.compile(r"\bCCE\b|\bccec\b")
_LATER_TOOLS = re.compile(r"\bASC\b|ascendc_library|ascendc\.cmake|npu_lib")
# Those that the toolkits of that time had.
_OLDEST_SOCS = ("ascend910b", "ascend910_93", "ascend310p", "ascend310b")
_ARCH = re.compile(r"dav-(\d{4})\b(?! not| *不)")
_DEFAULT_ARCH = re.compile(r"(?i:set)\s*\(\s*CMAKE_ASC_ARCHITECTURES[^\n]*|--npu-arch=dav-\d+")
_ARCH_ROW = re.compile(r"(?m)^\s*\|[ `]*CMAKE_ASC_ARCHITECTURES[ `]*\|[^|\n]*")
_ARCH_VARIABLE = re.compile(r"--npu-arch=dav-\$\{(\w+)\}")
_IS_ASC = re.compile(r"(?i)\bset_source_files_properties\s*\([^)]*\bLANGUAGE\s+ASC\b")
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
    home: Path
    """Where its README and scripts lie."""
    project: Path | None = None
    """The folder that CMake configures. For a file, that of a larger project."""

    @property
    def is_file(self) -> bool:
        return self.path != self.home

    @property
    def is_lone(self) -> bool:
        """Its folder may hold anything else too."""
        return self.is_file and not self.project


def find_programs(folders: Sequence[Folder], reader: Reader) -> list[Program]:
    mains = []
    for folder in folders:
        with reads.on_behalf_of(folder.path):
            mains += [file for file in _loose_sources(folder, reader) if _is_main(file, reader)]
    found = {program.path: program for file in mains if (program := _launching(program_of(file, reader), reader))}
    return sorted(found.values(), key=lambda program: program.path.parts)


def program_of(file: Path, reader: Reader) -> Program:
    """The project that builds the file, or else the file with those kernels beside it that it may launch."""
    lists = [folder for folder in file.parents[:_DEEPEST_SOURCE] if project_text(folder)]
    home = next((folder for folder in lists if _PROJECT.search(project_text(folder))), None)
    lists = lists[: lists.index(home) + 1] if home else lists
    if home and _OLDEST_COMPILER.search(text := project_text(home)) and not _LATER_TOOLS.search(text):
        # Its CMake files only drive a compiler that toolkits no longer have, for every source beside the main one.
        return Program(home.name, home, _OLDEST_SOCS, (file, *_without_main(file.parent, reader)), home)
    if not any(file.name in text or _NAMES_NO_FILE.search(text) for text in map(_with_included, lists)):
        return lone_program(file, reader)
    if home and (home == lists[0] or _has(home, *_RUNS_ALL) or not _has(lists[0], *READMES, "scripts")):
        return Program(home.name, home, _socs(home, project_text(home)), tuple(_project_sources(home)), home, home)
    if top := _project_above(lists[0]):
        name = _target_name(lists[0], file) or (lists[0].name if file.stem == "main" else file.stem)
        socs = _families(_ARCH.findall(project_text(lists[0])) or _archs_by_variable(top, lists[0]))
        return Program(name, file, tuple(socs), lone_program(file, reader).sources, lists[0], top)
    return lone_program(file, reader)


def lone_program(file: Path, reader: Reader) -> Program:
    """It also takes the sources that are named like its headers."""
    reached = reader.closure([file], ())
    lacks_kernel = _is_main(file, reader) and not any("entry_body" in reader.scan(one).marks for one in reached)

    def is_needed(source: Path) -> bool:
        is_kernel = "entry" in reader.scan(source).marks or source.suffix == ".asc"
        return (is_kernel and lacks_kernel) or source.with_suffix("") in [one.with_suffix("") for one in reached[1:]]

    others = [one for one in _without_main(file.parent, reader) if one not in reached and one != file]
    return Program(file.stem, file, (), (file, *filter(is_needed, others)), file.parent)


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


def arch_variable(project: Path, folder: Path) -> str:
    """The project's own name for the number in `--npu-arch`, for that folder. Empty if it has none."""
    return found[1] if (found := _ARCH_VARIABLE.search(_text_down_to(project, folder))) else ""


def _text_down_to(project: Path, folder: Path) -> str:
    return "".join(project_text(one) for one in (folder, *folder.parents) if one.is_relative_to(project))


def _archs_by_variable(project: Path, home: Path) -> list[str]:
    """The values that the folder's README gives it, or else its default."""
    if not (name := arch_variable(project, home)):
        return []
    given = re.findall(rf"-D{name}=(\d{{4}})\b", "".join(text_of(home / one) for one in READMES))
    return given or re.findall(rf'(?i:set)\s*\(\s*{name}\s+"?(\d{{4}})\b', _text_down_to(project, home))


def _target_name(home: Path, file: Path) -> str:
    """Where a macro of the project's own adds the executable, the name by which its README knows it."""
    calls = re.findall(r"(?i)\wadd_executable\s*\(\s*([\w.+-]+)\s([^)]*)", project_text(home))
    return next((name for name, rest in calls if len(calls) == 1 or file.name in rest.split()), "")


def _has(folder: Path, *names: str) -> bool:
    return any(reads.exists(folder / name) for name in names)


def _with_included(folder: Path) -> str:
    text = project_text(folder)
    names = re.findall(r'(?i)\binclude\s*\(\s*"?(?:\$\{\w+\}/)?([\w./-]+\.cmake)', text)
    return text + "".join(_COMMENT.sub("", text_of(folder / name)) for name in names)


def _project_above(folder: Path) -> Path | None:
    """The one that adds the folder, step by step. The vendor's operator trees need CANN to configure."""
    below = folder
    for above in folder.parents:
        if text := project_text(above):
            if "add_subdirectory" not in text.lower() or not (below.name in text or _NAMES_NO_FILE.search(text)):
                return None
            if _PROJECT.search(text):
                return None if _has(above, "cmake/opbuild.cmake") else above
            below = above
        if _has(above, ".git"):
            break
    return None


def _without_main(folder: Path, reader: Reader) -> list[Path]:
    return [one for one in list_sources(folder, recursive=False) if is_source(one) and not _is_main(one, reader)]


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
    is_ascend = bool(marks & {"entry", "stub_launch"}) or any(file.suffix == ".asc" for file in program.sources)
    # A project's kernels may lie outside its folder, or in headers that only its include folders lead to.
    is_ascend = is_ascend or bool(program.project and _IS_ASC.search(project_text(program.home)))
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
    names = _families([arch for line in (*_DEFAULT_ARCH.findall(project), *rows) for arch in _ARCH.findall(line)])
    known = set(map(str.lower, chip_names())) - {"ascend910b"}
    names += [find_soc(chip).name for chip in _DEFAULT_CHIP.findall(project) if chip.lower() in known]
    return tuple(dict.fromkeys(names))


def _families(archs: Sequence[str]) -> list[str]:
    """Of two with one arch, the older is the commoner."""
    return list(dict.fromkeys(soc.name for arch in archs for soc in reversed(families()) if soc.npu_arch == int(arch)))
