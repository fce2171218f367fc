"""Parses kernels for the rules, after a precompiled header that holds all of ours."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ascbuild.files import digest
from ascbuild.reads import Reads
from ascbuild.resources import CPU_INCLUDE, READER_INCLUDE
from ascbuild.source.reader import PROGRAM_FLAGS, Reader, reads_of
from ascbuild.source.rules.table import PURE_SIMT, Breach
from ascbuild.source.rules.walk import breaches_in
from ascbuild.source.unit import Unit

_HEADER = "#include <ascbuild/reader/rules.h>\n"


class Edit(NamedTuple):
    """A file's text, and what libclang reads in its place."""

    before: bytes
    after: bytes


def precompile(macros: Mapping[str, str], output: Path) -> None:
    """It reads nothing from a build directory, and so serves them all."""
    with closing(Unit(_HEADER, _arguments((), macros), bodies=False, is_header=True)) as unit:
        unit.save(output)


def parse(
    reader: Reader,
    header: Path,
    text: str,
    include_dirs: Sequence[Path],
    macros: Mapping[str, str],
    edits: Mapping[str, Edit] = {},
) -> Unit:
    arguments = _arguments((*include_dirs, reader.forwarders("program")), macros)
    # Clang would refuse it for the kernel's own macros, which do not change what the rules need of our headers.
    arguments += ["-include-pch", str(header), "-Xclang", "-fno-validate-pch"]
    return Unit(text, arguments, bodies=True, for_rules=True, edited={name: one.after for name, one in edits.items()})


def check(
    reader: Reader,
    header: Path,
    text: str,
    include_dirs: Sequence[Path],
    macros: Mapping[str, str],
    soc: str,
    edits: Mapping[str, Edit] = {},
) -> tuple[list[Breach], Reads]:
    """The breaches, and the record of the user's files that they rest on. An error of libclang's is none."""
    with closing(parse(reader, header, text, include_dirs, macros, edits)) as unit:
        read = reads_of(unit, include_dirs, [reader.forwarders("program"), CPU_INCLUDE])
        on_disk = {digest(one.after): digest(one.before) for one in edits.values()}
        read.seen = [(on_disk.get(hashed, hashed), stamp) for hashed, stamp in read.seen]
        return breaches_in(unit, soc, is_pure_simt=PURE_SIMT in macros), read


def _arguments(include_dirs: Sequence[Path], macros: Mapping[str, str]) -> list[str]:
    folders = (f"-I{folder}" for folder in (*include_dirs, READER_INCLUDE, CPU_INCLUDE))
    return [*folders, *PROGRAM_FLAGS, *(f"-D{name}={value}" for name, value in macros.items())]
