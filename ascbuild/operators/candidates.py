"""The operators in a folder and the files that belong to each, by text scan alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ascbuild import reads
from ascbuild.operators.bare_kernels import entry_sources, is_launched
from ascbuild.operators.folders import Folder, is_source
from ascbuild.source import Reader

_WORD_START = re.compile(r"(?<=[^A-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@dataclass(frozen=True)
class Candidate:
    name: str
    type: str
    folder: Folder
    """Where its kernel is."""
    host: Folder
    definitions: tuple[Path, ...]
    """Several if SoCs have their own."""
    shares_folder: bool = False
    lone_kernel: Path | None = None


def snake_case(op_type: str) -> str:
    return _WORD_START.sub("_", op_type).lower()


def find_candidates(folder: Folder, reader: Reader, tree: Sequence[Folder]) -> list[Candidate]:
    """`tree` is where a kernel's host code may lie, if not beside it."""
    kernels = _kernel_sources(folder)
    if folder.is_flat:
        kernels = entry_sources(kernels, reader)
    if not kernels:
        return []
    own = _definitions(folder, reader)
    if not own and folder.is_flat:
        return [Candidate(file.stem, "", folder, folder, (), len(kernels) > 1, file) for file in kernels]
    guests = _guests(folder, reader, tree)
    if not own and not guests:
        return _undefined(folder, entry_sources(kernels, reader), reader)
    is_shared = len(own) + len(guests) > 1
    by_folder = not is_shared and folder.names_its_operator
    return [
        Candidate(folder.path.name if by_folder else snake_case(op_type), op_type, folder, folder, files, is_shared)
        for op_type, files in own.items()
        if not _kernel_folder(op_type, folder, reader, tree)
    ] + guests


def _undefined(folder: Folder, sources: list[Path], reader: Reader) -> list[Candidate]:
    """For an `op_kernel/` with no definition. Sources that are launched directly stand or fall each by itself."""
    if not sources or not is_launched(folder, reader):
        return [Candidate(folder.path.name, "", folder, folder, ())]
    if len(sources) == 1:
        return [Candidate(folder.path.name, "", folder, folder, (), lone_kernel=sources[0])]
    stems = [file.stem for file in sources]
    by_path = ["_".join(file.relative_to(folder.kernel_dir).with_suffix("").parts) for file in sources]
    names = stems if len(set(stems)) == len(stems) else by_path
    return [Candidate(name, "", folder, folder, (), True, file) for name, file in zip(names, sources, strict=True)]


def _kernel_sources(folder: Folder) -> list[Path]:
    return [file for file in folder.kernel_files if is_source(file)]


def _definitions(folder: Folder, reader: Reader) -> dict[str, tuple[Path, ...]]:
    found: dict[str, tuple[Path, ...]] = {}
    for file in filter(is_source, folder.host_files):
        for op_type in reader.scan(file).defines:
            found[op_type] = (*found.get(op_type, ()), file)
    return found


def _may_be_split(folder: Folder) -> bool:
    """Not a whole operator in the vendor's layout, nor a project of its own."""
    if folder.is_flat or (folder.names_its_operator and folder.has_kernel_dir):
        return False
    return not reads.exists(folder.path / "CMakePresets.json")


def _siblings(folder: Folder, tree: Sequence[Folder]) -> list[Folder]:
    return [one for one in tree if one.path.parent == folder.path.parent and one != folder and _may_be_split(one)]


def _entries(folder: Folder, reader: Reader) -> set[str]:
    return {entry for file in _kernel_sources(folder) for entry in reader.scan(file).entries}


def _kernel_folder(op_type: str, host: Folder, reader: Reader, tree: Sequence[Folder]) -> Folder | None:
    """For a type with no kernel beside its definition: the one sibling that has its entry, and does not define it."""
    name = snake_case(op_type)
    if not _may_be_split(host) or name in (*(file.stem for file in _kernel_sources(host)), *_entries(host, reader)):
        return None
    with reads.on_behalf_of(reads.COMMON):
        holders = [one for one in _siblings(host, tree) if name in _entries(one, reader)]
        holders = [one for one in holders if op_type not in _definitions(one, reader)]
    return holders[0] if len(holders) == 1 else None


def _guests(folder: Folder, reader: Reader, tree: Sequence[Folder]) -> list[Candidate]:
    """The operators whose kernels are here, and whose host code is in one sibling."""
    if not _may_be_split(folder):
        return []
    if not (spare := _entries(folder, reader) - set(map(snake_case, _definitions(folder, reader)))):
        return []
    with reads.on_behalf_of(reads.COMMON):
        found = [
            Candidate(snake_case(op_type), op_type, folder, host, files, shares_folder=True)
            for host in _siblings(folder, tree)
            for op_type, files in _definitions(host, reader).items()
            if snake_case(op_type) in spare and _kernel_folder(op_type, host, reader, tree) == folder
        ]
    return [one for one in found if sum(other.name == one.name for other in found) == 1]
