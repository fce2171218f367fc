"""Reading C++. Each result is kept for as long as the files that it read stay the same."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

import msgspec

from ascbuild import kernel_types, reads, records
from ascbuild.files import digest, write_files
from ascbuild.includes import header_reads
from ascbuild.reads import Reads, Seen
from ascbuild.resources import CPU_INCLUDE, READER_INCLUDE, RESERVED, forwarding_headers
from ascbuild.source.facts import Dag, Entries, Preprocessed, Recordings, TilingLayouts, TilingStructs
from ascbuild.source.program import Program
from ascbuild.source.scan import Scan, constant_in, scan_text

if TYPE_CHECKING:
    from ascbuild.source.unit import Unit

_KERNEL_HEADERS = "#include <ascbuild/kernel/api.h>\n#include <ascbuild/common/template_argument.h>\n"
_HOST_HEADERS = "#include <ascbuild/reader/op_def.h>\n#include <ascbuild/reader/tiling_data.h>\n"
_MARKED_ENTRIES = '#undef __global__\n#define __global__ ASCBUILD_MARK("global")\n'

PROGRAM_FLAGS = ["-Wno-c++11-narrowing", "-frelaxed-template-template-args", "-ftemplate-backtrace-limit=0"]

Purpose = Literal["definition", "kernel", "program"]
"""A definition sees only the reader's headers, a kernel also the CPU toolchain's, and a program more of `std`."""
T = TypeVar("T")


class Reader:
    """Scans each file as it was when first asked about, so make one for each command."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.new_scans = 0
        self._seen: reads.Notes = {}
        self._is_saved = True
        self._written: set[Purpose] = set()

    def save(self) -> None:
        if not self._is_saved:
            records.store(self.folder / "scans", self._scans, self._version)
            self._is_saved = True

    def scan(self, path: str | Path) -> Scan:
        """What a text scan finds in the file; nothing if it cannot be read."""
        if not self._is_file(name := os.fspath(path)):
            return Scan()
        seen, known = self._seen[name], self._scans.get(name)
        if not known or known[0][0] != seen[0]:
            source = reads.read(Path(name))
            known = (digest(source), reads.NO_STAMP), scan_text(source)
            self.new_scans += 1
        if known is not self._scans.get(name) or known[0] != seen:
            self._scans[name] = (seen if known[0][0] == seen[0] else known[0]), known[1]
            self._is_saved = False
        return known[1]

    def closure(self, files: Iterable[Path], include_dirs: Sequence[Path]) -> list[Path]:
        """The files and all that they may include, by text scan."""
        found = list(files)
        known = set(map(os.fspath, found))
        for file in found:
            for name in self.scan(file).includes:
                # Strings, because there are very many.
                places = (f"{folder}/{name}" for folder in (os.fspath(file).rpartition("/")[0], *include_dirs))
                header = next(filter(self._is_file, places), None)
                if header and header not in known:
                    real = os.path.realpath(header)
                    if real not in known:
                        found.append(Path(real))
                    known |= {header, real}
        return found

    def needs_empty_assert(self, files: Iterable[Path], include_dirs: Sequence[Path]) -> bool:
        return any(self.scan(file).needs_empty_assert for file in self.closure(files, include_dirs))

    def constant(self, word: str, file: Path, include_dirs: Sequence[Path]) -> int | None:
        """The word is a number, or a constant that the file or one of its headers sets to one."""
        values = (constant_in(reads.read(one), word) for one in self.closure([file], include_dirs))
        return next((value for value in values if value is not None), None)

    def preprocess(
        self, file: Path, include_dirs: Sequence[Path], macros: Mapping[str, str], epilogue: str = ""
    ) -> Preprocessed:
        """The records in a kernel and then in `epilogue`. All of it sits in one skipped body, so no C++ is parsed."""
        text = f'void ascbuild_skipped() {{{{{{{{\n#include <cstdint>\n{_KERNEL_HEADERS}#include "{file}"\n{epilogue}\n'
        return self._read(Preprocessed, lambda unit: unit.preprocessed(), text, include_dirs, macros, "kernel")

    def definitions(self, file: Path, include_dirs: Sequence[Path], macros: Mapping[str, str]) -> Recordings:
        """What the constructor of each `OP_ADD` in a host file does."""

        def extract(unit: Unit) -> Recordings:
            from ascbuild.source.definitions import record_definitions

            return record_definitions(unit)

        text = f'{_HOST_HEADERS}#include "{file}"\n'
        return self._read(Recordings, extract, text, include_dirs, macros, "definition", bodies=True)

    def tiling_structs(self, file: Path, include_dirs: Sequence[Path], macros: Mapping[str, str]) -> TilingStructs:
        """The `BEGIN_TILING_DATA_DEF` structs that a host file sees."""
        text = f'{_HOST_HEADERS}#include "{file}"\n'
        return self._read(TilingStructs, lambda unit: unit.tiling_structs(), text, include_dirs, macros, "definition")

    def dags(
        self, file: Path, include_dirs: Sequence[Path], macros: Mapping[str, str], prologue: str, entries: Sequence[str]
    ) -> list[Dag]:
        """The DAGs that these instances of a kernel's entry function use."""

        def extract(unit: Unit) -> list[Dag]:
            from ascbuild.source.dags import read_dags

            return read_dags(unit)

        uses = "".join(f"auto* ascbuild_entry_{index} = &{entry};\n" for index, entry in enumerate(entries))
        text = f'#include <type_traits>\n{_KERNEL_HEADERS}{prologue}\n#include "{file}"\n{uses}'
        return self._read(list[Dag], extract, text, include_dirs, macros, "kernel", bodies=True)

    def entries(
        self, file: Path, include_dirs: Sequence[Path], macros: Mapping[str, str], instance: str = ""
    ) -> Entries:
        """The `__global__` functions that a source defines. `instance` names a template's, with its arguments."""

        def extract(unit: Unit) -> Entries:
            from ascbuild.source.entries import read_entries

            return read_entries(unit, instance)

        text = f'#include <type_traits>\n{_KERNEL_HEADERS}{_MARKED_ENTRIES}#include "{file}"\n'
        text += f"auto* ascbuild_instance = &{instance};\n" * bool(instance)
        return self._read(Entries, extract, text, include_dirs, macros, "kernel")

    def tiling_layouts(self, text: str, include_dirs: Sequence[Path], macros: Mapping[str, str]) -> TilingLayouts:
        """`text` is from `reader/tiling.cpp.j2`."""

        def extract(unit: Unit) -> TilingLayouts:
            from ascbuild.source.tiling_layouts import read_layouts

            return read_layouts(unit)

        return self._read(TilingLayouts, extract, text, include_dirs, macros, "kernel", bodies=True)

    def program(self, text: str, include_dirs: Sequence[Path], macros: Mapping[str, str], *, is_host: bool) -> Program:
        """A unit as the CPU compiler would see it, lowered from its entry down."""

        def extract(unit: Unit) -> Program:
            from ascbuild.source.lowering.program import lower_unit

            return lower_unit(unit, is_host=is_host)

        files = filter(Path.is_absolute, map(Path, scan_text(os.fsencode(text)).includes))
        if not is_host and self.needs_empty_assert(files, include_dirs):
            text = f"#define ASCBUILD_EMPTY_ASSERT\n{text}"
        text = f"#define ASCBUILD_INTERPRETED\n{text}"
        return self._read(Program, extract, text, include_dirs, macros, "program", bodies=True, toolkit_first=is_host)

    def forwarders(self, purpose: Purpose) -> Path:
        """The folder whose headers lead from an include's spelling to one of ours, now that they are written."""
        name, headers = _forwarders(purpose)
        if purpose not in self._written:
            write_files((f"{self.folder}/{name}/{spelling}", includes) for spelling, includes in headers.items())
            self._written.add(purpose)
        return self.folder / name

    def _read(
        self,
        result_type: type[T],
        extract: Callable[[Unit], T],
        text: str,
        include_dirs: Sequence[Path],
        macros: Mapping[str, str],
        purpose: Purpose,
        *,
        bodies: bool = False,
        toolkit_first: bool = False,
    ) -> T:
        forwarders = self.folder / _forwarders(purpose)[0]
        ours = [forwarders, READER_INCLUDE, *([] if purpose == "definition" else [CPU_INCLUDE])]
        first = [forwarders / RESERVED] if toolkit_first else []
        args = [f"-I{folder}" for folder in (*first, *include_dirs, *ours)]
        args += PROGRAM_FLAGS if purpose == "program" else ["-DASCBUILD_READER"]
        args += (f"-D{name}={value}" for name, value in macros.items())
        entry = self.folder / digest("\0".join([repr(result_type), text, *args]))[:32]
        if (result := records.recall(entry, result_type, self._version)) is not None:
            return result

        from ascbuild.source.unit import Unit

        self.forwarders(purpose)
        with closing(Unit(text, args, bodies=bodies)) as unit:
            read = reads_of(unit, [*include_dirs, *ours[2:]], [forwarders])
            result = extract(unit)
        records.keep(entry, result, [read], self._version)
        return result

    def _is_file(self, path: str) -> bool:
        if path not in self._seen:
            self._seen[path] = reads.look(path, self._scans[path][0]) if path in self._scans else reads.look(path)
        reads.note(path, self._seen[path])
        return reads.has_file(self._seen[path])

    @cached_property
    def _version(self) -> str:
        files = sorted(
            [*Path(__file__).parent.rglob("*.py"), *READER_INCLUDE.rglob("*.h"), Path(kernel_types.__file__)]
        )
        return digest(repr(list(map(reads.hash_of, files))))

    @cached_property
    def _scans(self) -> dict[str, tuple[Seen, Scan]]:
        return records.load(self.folder / "scans", dict[str, tuple[Seen, Scan]], self._version) or {}


@cache
def _forwarders(purpose: Purpose) -> tuple[str, dict[str, str]]:
    """A name for their folder, and the one-line headers that lead from an include's spelling to a header of ours."""
    headers: dict[str, str] = {}
    for name in ("spellings.toml", "program.toml") if purpose == "program" else ("spellings.toml",):
        table = msgspec.toml.decode((READER_INCLUDE / name).read_bytes(), type=dict[str, list[str]])
        headers |= {spelling: f"#include <{ours}>\n" for ours, spellings in table.items() for spelling in spellings}
    if purpose != "definition":
        headers |= forwarding_headers()
    return f"include-{digest(msgspec.json.encode(headers))[:12]}", headers


def reads_of(unit: Unit, include_dirs: Sequence[Path], versioned: Sequence[Path]) -> Reads:
    """The hashes are of the bytes that clang read, so an edit during the parse cannot pass for what was parsed.

    It leaves out the reader's headers and those in the `versioned` folders.
    """
    texts = unit.files(except_in=(*versioned, READER_INCLUDE))
    headers = {path: (digest(text), reads.NO_STAMP) for path, text in texts.items()}
    reads.replay(headers)
    users = [path for path in headers if not path.startswith(f"{CPU_INCLUDE}/")]
    return header_reads(headers, (), users, map(str, include_dirs), unit.missing_includes)
