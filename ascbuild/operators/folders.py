"""The folders of a tree that may hold operators."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ascbuild.files import walk
from ascbuild.operators.cmake import CMake

SOURCE_SUFFIXES = (".cpp", ".cc", ".asc")
_SUFFIXES = (*SOURCE_SUFFIXES, ".h", ".hpp")
_LANDMARKS = (*_SUFFIXES, "CMakeLists.txt", ".json", ".toml")
_OPERATOR_PARTS = {"op_host", "op_kernel", "op_api", "op_graph", "op_kernel_aicpu"}
_NEVER_OPERATORS = {"tests", "build_out", "CMakeFiles", "third_party", "site-packages", "node_modules", "__pycache__"}
_REPOSITORY_TOOLING = {"scripts", "docs", "common", "torch_extension", "build"}


@dataclass(frozen=True)
class Folder:
    """A folder with `op_host/` and `op_kernel/`, or a flat one where host and kernel files lie together."""

    path: Path
    is_flat: bool

    @property
    def kernel_dir(self) -> Path:
        return self.path if self.is_flat else self.path / "op_kernel"

    @property
    def host_dir(self) -> Path:
        return self.path if self.is_flat else self.path / "op_host"

    @cached_property
    def kernel_files(self) -> list[Path]:
        return list_sources(self.kernel_dir, recursive=not self.is_flat)

    @cached_property
    def host_files(self) -> list[Path]:
        return list_sources(self.host_dir, recursive=not self.is_flat)

    @cached_property
    def names_its_operator(self) -> bool:
        """Whether its one operator goes by the folder's name, which can be told without reading a file."""
        return not self.is_flat and sum(entry.name.endswith("_def.cpp") for entry in _entries(self.host_dir)) == 1

    def landmarks(self) -> Iterator[str]:
        """The folders and files that decide what it holds."""
        if not self.is_flat:
            return walk(self.path, _LANDMARKS, ("tests", "__pycache__"))
        return (entry.path for entry in _entries(self.path) if entry.name.endswith(_LANDMARKS))

    @cached_property
    def cmake(self) -> CMake:
        return CMake(self.path)


def is_source(file: Path) -> bool:
    return file.name.endswith(SOURCE_SUFFIXES)


def is_repository(path: Path) -> bool:
    """Whether this is the top of a tree laid out as ops-math is."""
    return (path / "common/inc").is_dir() or ((path / "cmake").is_dir() and (path / "build.sh").is_file())


def find_folders(top: Path, skip: Path, depth: int = -1, visited: list[str] | None = None) -> list[Folder]:
    """At most `depth` levels down. Links are followed last, so a folder goes by its own path if it is in the tree.

    `visited` gains the folders in which others were looked for.
    """
    found, visited = [], [] if visited is None else visited
    seen = {os.fspath(skip)}
    pending, links = [(top, os.fspath(top), depth)], list[tuple[Path, str, int]]()
    while pending or links:
        path, real, remaining = (pending or links).pop()
        if real in seen:
            continue
        seen.add(real)
        entries = _entries(path)
        folders = {entry.name: entry for entry in entries if _is_dir(entry)}
        if _OPERATOR_PARTS & folders.keys():
            found.append(Folder(path, is_flat=False))
            continue
        visited.append(str(path))
        visited += (entry.path for entry in entries if entry.is_symlink() and entry.name not in folders)
        if any(entry.name.endswith(SOURCE_SUFFIXES) for entry in entries):
            found.append(Folder(path, is_flat=True))
        tooling = _REPOSITORY_TOOLING if _REPOSITORY_TOOLING & folders.keys() and is_repository(path) else set()
        for name in folders.keys() - _NEVER_OPERATORS - tooling if remaining else ():
            if not folders[name].is_symlink():
                pending.append((path / name, f"{real}/{name}", remaining - 1))
            elif not top.is_relative_to(target := os.path.realpath(path / name)):
                links.append((path / name, target, remaining - 1))
    return sorted(found, key=lambda folder: folder.path.parts)


def list_sources(folder: Path, *, recursive: bool = True) -> list[Path]:
    """C++ files and headers: those in the folder, then those below it."""

    def walk(path: Path, above: tuple[str, ...]) -> Iterator[Path]:
        entries = sorted(_entries(path), key=lambda entry: entry.name)
        yield from (path / entry.name for entry in entries if entry.name.endswith(_SUFFIXES))
        for entry in entries if recursive else ():
            if _is_dir(entry) and entry.name not in ("op_api", "config", "tests"):
                if not entry.is_symlink():
                    yield from walk(path / entry.name, above)
                elif (target := os.path.realpath(entry)) not in above and not path.is_relative_to(target):
                    yield from walk(path / entry.name, (*above, target))

    return list(walk(folder, ()))


def _entries(path: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(path) as entries:
            return [entry for entry in entries if not entry.name.startswith(".")]
    except OSError:
        return []


def _is_dir(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False
