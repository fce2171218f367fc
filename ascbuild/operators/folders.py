"""The folders of a tree that may hold operators."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ascbuild import reads
from ascbuild.operators.cmake import CMake

SOURCE_SUFFIXES = (".cpp", ".cc", ".asc")
_SUFFIXES = (*SOURCE_SUFFIXES, ".h", ".hpp")
_OPERATOR_PARTS = {"op_host", "op_kernel", "op_api", "op_graph", "op_kernel_aicpu"}
_NEVER_OPERATORS = {"tests", "build_out", "CMakeFiles", "third_party", "site-packages", "node_modules"}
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

    @property
    @reads.once
    def kernel_files(self) -> list[Path]:
        return list_sources(self.kernel_dir, recursive=not self.is_flat)

    @property
    @reads.once
    def host_files(self) -> list[Path]:
        return list_sources(self.host_dir, recursive=not self.is_flat)

    @property
    @reads.once
    def names_its_operator(self) -> bool:
        """Whether its one operator goes by the folder's name, which can be told without reading a file."""
        return not self.is_flat and sum(entry.name.endswith("_def.cpp") for entry in reads.entries(self.host_dir)) == 1

    @property
    def has_kernel_dir(self) -> bool:
        return any(entry.name == "op_kernel" and entry.is_dir for entry in reads.entries(self.path))

    @property
    @reads.once
    def launches_by_hand(self) -> bool:
        """Whether its own aclnn sources put the kernel on an executor, and call no generated function."""
        files = (file for part in ("op_api", "op_host/op_api") for file in list_sources(self.path / part))
        text = b"".join(reads.read(file) for file in files if is_source(file))
        return b"ADD_TO_LAUNCHER_LIST_AICORE" in text and b"aclnnInner" not in text

    @property
    @reads.once
    def cmake(self) -> CMake:
        return CMake(self.path)


def is_source(file: Path) -> bool:
    return file.name.endswith(SOURCE_SUFFIXES)


def is_repository(path: Path) -> bool:
    """Whether this is the top of a tree laid out as ops-math is."""
    return reads.is_dir(path / "common/inc") or _has_build(path)


def repository_among(ancestors: Sequence[Path]) -> Path | None:
    """Nearest first. A category may have a `common/inc` of its own, but its parent has the build."""
    top = next(filter(is_repository, ancestors), None)
    return top.parent if top and not _has_build(top) and top.parent in ancestors and _has_build(top.parent) else top


def _has_build(path: Path) -> bool:
    return reads.is_file(path / "build.sh") and reads.is_dir(path / "cmake")


def find_folders(top: Path, skip: Path, depth: int = -1) -> list[Folder]:
    """At most `depth` levels down. Links are followed last, so a folder goes by its own path if it is in the tree."""
    found, seen = [], {os.fspath(skip)}
    pending, links = [(top, os.fspath(top), depth)], list[tuple[Path, str, int]]()
    while pending or links:
        path, real, remaining = (pending or links).pop()
        if real in seen:
            continue
        seen.add(real)
        entries = reads.entries(path)
        folders = {entry.name: entry for entry in entries if entry.is_dir}
        if _OPERATOR_PARTS & folders.keys():
            found.append(Folder(path, is_flat=False))
            continue
        if any(entry.name.endswith(SOURCE_SUFFIXES) for entry in entries):
            found.append(Folder(path, is_flat=True))
        tooling = _REPOSITORY_TOOLING if _REPOSITORY_TOOLING & folders.keys() and is_repository(path) else set()
        for name in folders.keys() - _NEVER_OPERATORS - tooling if remaining else ():
            if not folders[name].is_link:
                pending.append((path / name, f"{real}/{name}", remaining - 1))
            elif not top.is_relative_to(target := os.path.realpath(path / name)):
                links.append((path / name, target, remaining - 1))
    return sorted(found, key=lambda folder: folder.path.parts)


def list_sources(folder: Path, *, recursive: bool = True) -> list[Path]:
    """C++ files and headers: those in the folder, then those below it."""
    if recursive:
        files = reads.files_below(str(folder), ("op_api", "config", "tests"))
        return [Path(file) for file in files if file.endswith(_SUFFIXES)]
    return [folder / entry.name for entry in reads.entries(folder) if entry.name.endswith(_SUFFIXES)]
