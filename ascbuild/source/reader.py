"""Reading C++ through a cache that is keyed by content."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from ascbuild.collector import collector_paused
from ascbuild.files import FileHashes, digest, write_file
from ascbuild.resources import CPU_INCLUDE, READER_INCLUDE
from ascbuild.source.facts import Dag, Dags, Preprocessed, Recordings, TilingStructs
from ascbuild.source.forwarders import Forwarders, Purpose
from ascbuild.source.program import Program
from ascbuild.source.scan import Scan, include_candidates, scan_text

if TYPE_CHECKING:
    from ascbuild.source.unit import Unit

_KERNEL_HEADERS = "#include <ascbuild/kernel/api.h>\n#include <ascbuild/common/template_argument.h>\n"
_HOST_HEADERS = "#include <ascbuild/reader/op_def.h>\n#include <ascbuild/reader/tiling_data.h>\n"

_PROGRAM_FLAGS = ["-Wno-c++11-narrowing", "-frelaxed-template-template-args", "-ftemplate-backtrace-limit=0"]

T = TypeVar("T")


class _Entry(msgspec.Struct):
    files: dict[str, str | None]
    """None where an include was looked for in vain: a file that appears there changes the result."""
    result: msgspec.Raw


class Reader:
    """Sees each file as it was when first asked about, so make one for each command."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._hashes = FileHashes(folder / "hashes.json")
        self._seen: dict[str, str | None] = {}
        self._noted: ContextVar[set[str] | None] = ContextVar("noted", default=None)
        self.new_scans = 0
        self._forwarders: dict[Purpose, Forwarders] = {}

    @property
    def looked_at(self) -> list[str]:
        """Every path that a result so far depends on, whether or not there is a file."""
        return list(self._seen)

    @contextmanager
    def noting(self, paths: set[str]) -> Iterator[None]:
        """Adds to `paths` those that this thread's results depend on."""
        token = self._noted.set(paths)
        try:
            yield
        finally:
            self._noted.reset(token)

    def note(self, path: str) -> None:
        if (noted := self._noted.get()) is not None:
            noted.add(path)

    def save(self) -> None:
        if self.new_scans:
            self._store("scans", self._scans)
            self.new_scans = 0
        self._hashes.save()

    def scan(self, path: str | Path) -> Scan:
        """What a text scan finds in the file; nothing if it cannot be read."""
        name = os.fspath(path)
        hashed = self._hash(name)
        if hashed is None:
            return Scan()
        if name not in self._scans or self._scans[name][0] != hashed:
            source = Path(name).read_bytes()
            self._scans[name] = (digest(source), scan_text(source))
            self.new_scans += 1
        return self._scans[name][1]

    def closure(self, files: Iterable[Path], include_dirs: Sequence[Path]) -> list[Path]:
        """The files and all that they may include, by text scan."""
        found = list(files)
        known = set(map(os.fspath, found))
        for file in found:
            for name in self.scan(file).includes:
                header = next(filter(self._hash, include_candidates(name, file, include_dirs)), None)
                if header and header not in known:
                    real = os.path.realpath(header)
                    if real not in known:
                        found.append(Path(real))
                    known |= {header, real}
        return found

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

        def extract(unit: Unit) -> TilingStructs:
            from ascbuild.source.tiling_structs import read_tiling_structs

            return read_tiling_structs(unit)

        text = f'{_HOST_HEADERS}#include "{file}"\n'
        return self._read(TilingStructs, extract, text, include_dirs, macros, "definition")

    def dags(
        self, file: Path, include_dirs: Sequence[Path], macros: Mapping[str, str], prologue: str, entries: Sequence[str]
    ) -> list[Dag]:
        """The DAGs that these instances of a kernel's entry function use."""

        def extract(unit: Unit) -> Dags:
            from ascbuild.source.dags import read_dags

            return read_dags(unit)

        uses = "".join(f"auto* ascbuild_entry_{index} = &{entry};\n" for index, entry in enumerate(entries))
        text = f'#include <type_traits>\n{_KERNEL_HEADERS}{prologue}\n#include "{file}"\n{uses}'
        return self._read(Dags, extract, text, include_dirs, macros, "kernel", bodies=True).found

    def program(self, text: str, include_dirs: Sequence[Path], macros: Mapping[str, str], *, is_host: bool) -> Program:
        """A unit as the CPU compiler would see it, lowered from its entry down."""

        def extract(unit: Unit) -> Program:
            from ascbuild.source.lowering.program import lower_unit

            return lower_unit(unit, is_host=is_host)

        text = f"#define ASCBUILD_INTERPRETED\n{text}"
        return self._read(Program, extract, text, include_dirs, macros, "program", bodies=True, toolkit_first=is_host)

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
        if purpose not in self._forwarders:
            self._forwarders[purpose] = Forwarders(purpose, self.folder)
        forwarders = self._forwarders[purpose]
        ours = [forwarders.folder, READER_INCLUDE, *([] if purpose == "definition" else [CPU_INCLUDE])]
        # As in the CPU build of host code, the toolkit's header wins over a repository's of the same name.
        first = [forwarders.folder] if toolkit_first else []
        args = [f"-I{folder}" for folder in (*first, *include_dirs, *ours)]
        args += _PROGRAM_FLAGS if purpose == "program" else ["-DASCBUILD_READER"]
        args += (f"-D{name}={value}" for name, value in macros.items())
        name = digest("\0".join([result_type.__name__, text, *args]))[:32]
        entry = self._load(name, _Entry)
        if entry and all(self._hash(path) == hashed for path, hashed in entry.files.items()):
            return msgspec.json.decode(entry.result, type=result_type)

        from ascbuild.source.unit import Unit

        forwarders.write()
        with collector_paused(), closing(Unit(text, args, bodies=bodies)) as unit:
            files = self._dependencies(unit, include_dirs, ours)
            result = extract(unit)
        self._store(name, _Entry(files, msgspec.Raw(msgspec.json.encode(result))))
        return result

    def _dependencies(self, unit: Unit, include_dirs: Sequence[Path], ours: Sequence[Path]) -> dict[str, str | None]:
        # The hashes are of the bytes that clang read, so an edit during the parse cannot pass for what was parsed.
        fingerprinted = (f"{ours[0]}/", f"{READER_INCLUDE}/")
        read = {path: digest(text) for path, text in unit.files().items() if not path.startswith(fingerprinted)}
        files: dict[str, str | None] = {}
        for path in read:
            if not path.startswith(f"{CPU_INCLUDE}/"):
                for name in self.scan(path).includes:
                    for candidate in include_candidates(name, path, include_dirs):
                        files[candidate] = self._hash(candidate)
                        if files[candidate]:
                            break
        for name in unit.missing_includes:
            files |= {f"{folder}/{name}": None for folder in (*include_dirs, *ours[2:])}
        for path in (*files, *read):
            self.note(path)
        return files | read

    def _hash(self, path: str) -> str | None:
        self.note(path)
        if path not in self._seen:
            self._seen[path] = self._hashes.of(path)
        return self._seen[path]

    def _load(self, name: str, kind: type[T]) -> T | None:
        try:
            seal, _, payload = (self.folder / f"{name}.json").read_bytes().partition(b"\n")
        except OSError:
            return None
        return msgspec.json.decode(payload, type=kind) if seal == self._seal(payload) else None

    def _store(self, name: str, value: Any) -> None:
        payload = msgspec.json.encode(value)
        write_file(self.folder / f"{name}.json", self._seal(payload) + b"\n" + payload)

    def _seal(self, payload: bytes) -> bytes:
        """Differs for a damaged file, and for one that another version of the reader wrote."""
        return f'"{digest(self._fingerprint + payload)}"'.encode()

    @cached_property
    def _fingerprint(self) -> bytes:
        files = sorted([*Path(__file__).parent.rglob("*.py"), *READER_INCLUDE.rglob("*.h")])
        return digest(" ".join(str(self._hashes.of(file)) for file in files)).encode()

    @cached_property
    def _scans(self) -> dict[str, tuple[str, Scan]]:
        return self._load("scans", dict[str, tuple[str, Scan]]) or {}
