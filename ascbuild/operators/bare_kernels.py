"""Kernels that have no definition, because host code launches them by name. By text scan alone."""

from collections.abc import Sequence
from pathlib import Path

from ascbuild import reads
from ascbuild.operators.folders import Folder
from ascbuild.source import Reader
from ascbuild.source.scan import mentions

_LAUNCH_MARKS = {"launch", "stub_launch", "stub_header"}


def entry_globs(source: Path, reader: Reader) -> list[str]:
    """For the names of the `__global__` functions that it may define, itself or by a macro of a header beside it."""
    scans = [reader.scan(file) for file in reader.closure([source], ())]
    macros = (pair for scan in scans for pair in scan.entry_macros)
    made = [glob for macro, glob in macros if mentions(reads.read(source), macro)]
    return [*(name for scan in scans for name in scan.entries), *made]


def entry_sources(sources: Sequence[Path], reader: Reader) -> list[Path]:
    """Those that have entries, and are not just a part of another."""
    found = [file for file in sources if "entry" in reader.scan(file).marks or _has_made_entries(file, reader)]
    included = {part for file in found for part in reader.closure([file], ())[1:]} if found[1:] else set()
    return [file for file in found if file not in included] or found


def _has_made_entries(source: Path, reader: Reader) -> bool:
    macros = (macro for file in reader.closure([source], ()) for macro, _ in reader.scan(file).entry_macros)
    return any(mentions(reads.read(source), macro) for macro in macros)


def is_launched(folder: Folder, reader: Reader) -> bool:
    """Whether its files show that no definition is meant to start its kernels."""
    scans = map(reader.scan, dict.fromkeys([*folder.kernel_files, *folder.host_files]))
    return any(scan.takes_values or scan.entry_macros or _LAUNCH_MARKS.intersection(scan.marks) for scan in scans)


def needs_definition(source: Path, reader: Reader) -> bool:
    """Whether it uses macros that only the build of an operator defines."""
    scan = reader.scan(source)
    return "reads_tiling" in scan.marks or any(word.startswith("DTYPE_") for word in scan.type_words)
