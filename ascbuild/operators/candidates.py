"""The operators in a folder and the files that belong to each, by text scan alone."""

import re
from dataclasses import dataclass
from pathlib import Path

from ascbuild.operators.folders import Folder, is_source
from ascbuild.source import Reader

_WORD_START = re.compile(r"(?<=[^A-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@dataclass(frozen=True)
class Candidate:
    name: str
    type: str
    folder: Folder
    definition: Path | None
    shares_folder: bool = False
    lone_kernel: Path | None = None


def snake_case(op_type: str) -> str:
    return _WORD_START.sub("_", op_type).lower()


def find_candidates(folder: Folder, reader: Reader) -> list[Candidate]:
    kernels = [file for file in folder.kernel_files if is_source(file)]
    if folder.is_flat:
        kernels = [file for file in kernels if "entry" in reader.scan(file).marks]
    if not kernels:
        return []
    definitions: dict[str, Path] = {}
    for file in filter(is_source, folder.host_files):
        for op_type in reader.scan(file).defines:
            definitions.setdefault(op_type, file)
    if not definitions and folder.is_flat:
        return [Candidate(file.stem, "", folder, None, len(kernels) > 1, file) for file in kernels]
    if not definitions:
        return [Candidate(folder.path.name, "", folder, None)]
    is_shared = len(definitions) > 1
    by_folder = not is_shared and folder.names_its_operator
    return [
        Candidate(folder.path.name if by_folder else snake_case(op_type), op_type, folder, file, is_shared)
        for op_type, file in definitions.items()
    ]
