"""Holds kernels to the device compiler's rules. A verdict is kept in the build directory and in the shared cache."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from ascbuild import reads, records
from ascbuild.builder.cache import Content, deposit, look_up
from ascbuild.builder.cache_space import CacheSpace
from ascbuild.builder.diagnostics import explain
from ascbuild.builder.places import Places, job_folders
from ascbuild.builder.plan import Job
from ascbuild.builder.templates import render
from ascbuild.builder.translator.launches import without_settings
from ascbuild.builder.wrappers import key_groups, sides_of
from ascbuild.errors import AscbuildError, UnsupportedError
from ascbuild.files import digest, replacing, stamp_of
from ascbuild.operators import Tree
from ascbuild.operators.kernels import kernel_macros
from ascbuild.operators.model import Kernel, TilingKey, Variant
from ascbuild.reads import Reads
from ascbuild.resources import CPU_INCLUDE, CPU_TOOLCHAIN, PACKAGE, READER_INCLUDE
from ascbuild.socs import Soc
from ascbuild.source.rules.table import TABLE, Breach


@dataclass(frozen=True)
class Subject:
    """What one check reads: the source of one kernel library, or one of a program."""

    soc: Soc
    text: str
    include_dirs: tuple[Path, ...]
    macros: tuple[tuple[str, str], ...]
    places: Places
    with_launches: tuple[Path, ...] = ()
    """The files whose launches libclang must see as plain calls."""

    def for_cube(self) -> "Subject":
        return replace(self, text=f"#include <ascbuild/kernel/cube_side.h>\n{self.text}")


class Rules:
    """Safe to use from several threads."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._folder = tree, tree.reader.folder / "rules"
        self._space = CacheSpace.configured()
        self._headers: dict[str, Path] = {}
        self._lock = threading.Lock()

    def subjects(self, job: Job, kernels: Mapping[Variant, Kernel]) -> dict[Variant, list[Subject]]:
        found: dict[Variant, list[Subject]] = {}
        for variant, kernel in kernels.items():
            with suppress(UnsupportedError):
                for keys in key_groups(kernel, job):
                    subject = self.subject(job, variant, kernel, keys)
                    sides = (subject.for_cube() if side == "cube" else subject for side in sides_of(kernel, keys[0]))
                    found.setdefault(variant, []).extend(sides)
        return found

    @contextmanager
    def checking(self, subjects: Iterable[Subject]) -> Iterator[dict[Subject, Future[list[Breach]]]]:
        """On a thread, while this one waits for the compiler. Most of a check is Python's, so more would not help."""
        pool = ThreadPoolExecutor(1)
        try:
            yield {subject: pool.submit(self.breaches, subject) for subject in dict.fromkeys(subjects)}
        finally:
            pool.shutdown(cancel_futures=True)

    def subject(self, job: Job, variant: Variant, kernel: Kernel, keys: Sequence[TilingKey]) -> Subject:
        """Variants that share a library have the same."""
        target, build_dir = job.target, self._tree.reader.folder.parent
        text = render(
            "reader/rules.cpp.j2",
            entry_file=target.entry_file,
            entry=target.entry_function,
            structs=kernel.host_structs,
            tiling_struct=kernel.struct_read_under(keys[0]),
            reads_key_macro=kernel.reads_key_macro,
            keys=keys,
        )
        used = dict.fromkeys((*target.kernel_include_dirs, target.entry_file.parent))
        places = Places.of(job_folders(self._tree.root, target.operator.path, build_dir, self._folder, used))
        macros = kernel_macros(target, kernel.compiled_as or variant, job.soc)
        return Subject(job.soc, text, target.kernel_include_dirs, tuple(macros.items()), places)

    def breaches(self, subject: Subject) -> list[Breach]:
        named = subject.places.named
        text = '"'.join(map(named, subject.text.split('"')))
        asked = (subject.soc.name, text, [named(str(folder)) for folder in subject.include_dirs], subject.macros)
        file = self._folder / digest(repr((asked, subject.places)))[:32]
        if (found := records.recall(file, list[Breach], self._version)) is None:
            key = digest(repr((asked, self._version)))[:40]
            if shared := look_up(self._space, key, subject.places):
                read, breaches = shared[0], msgspec.msgpack.decode(shared[1][0].data, type=list[Breach])
                found = [Breach(subject.places.real(one.file), one.line, one.message) for one in breaches]
            else:
                found, read = self._check(subject)
                breaches = [Breach(named(one.file), one.line, one.message) for one in found]
                self._share(key, subject.places, read, msgspec.msgpack.encode(breaches))
            records.keep(file, found, [read], self._version)
        return found

    def _check(self, subject: Subject) -> tuple[list[Breach], Reads]:
        from ascbuild.source.rules.checker import Edit, check

        reader, macros, soc = self._tree.reader, dict(subject.macros), subject.soc
        texts = {str(file): file.read_bytes() for file in subject.with_launches}
        edits = {name: Edit(text, without_settings(text)) for name, text in texts.items()}
        return check(reader, self.header(soc), subject.text, subject.include_dirs, macros, soc.name, edits)

    def header(self, soc: Soc) -> Path:
        """The precompiled one. It knows our headers by their paths and times, and not only by their text."""
        with self._lock:
            if soc.name not in self._headers:
                stamps = [(file, stamp_of(file)) for file in _files(CPU_INCLUDE, READER_INCLUDE)]
                key = digest(repr((soc.kernel_macros, self._version, stamps)))[:40]
                header = self._folder / f"{soc.name}.pch"
                records.remembered(header.with_suffix(""), str, lambda: self._precompile(soc, key, header), key)
                self._headers[soc.name] = header
            return self._headers[soc.name]

    def _precompile(self, soc: Soc, key: str, header: Path) -> str:
        from ascbuild.source.rules.checker import precompile

        with replacing(header) as temporary:
            if shared := look_up(self._space, key, Places()):
                temporary.write_bytes(shared[1][0].data)
            else:
                precompile(soc.kernel_macros, temporary)
                self._share(key, Places(), Reads(), temporary.read_bytes())
        return reads.hash_of(header) or ""

    def _share(self, key: str, places: Places, read: Reads, data: bytes) -> None:
        """A cache that cannot be written is reported for the build's steps."""
        with suppress(OSError):
            deposit(self._space, key, places, read, [Content(data, digest(data))])
            self._space.trim()

    @cached_property
    def _version(self) -> str:
        def work() -> str:
            files = _files(CPU_INCLUDE, CPU_TOOLCHAIN / "spellings", READER_INCLUDE, PACKAGE / "source")
            files += _files(PACKAGE / "builder/translator")
            return digest(repr([reads.hash_of(file) for file in (*files, str(TABLE), __file__)]))

        return records.remembered(self._folder / f"version-{digest(str(PACKAGE))[:16]}", str, work)


def _files(*folders: Path) -> list[str]:
    return [file for folder in folders for file in reads.files_below(str(folder))]


def as_log(breaches: Iterable[Breach]) -> str:
    """As a compiler would print them."""
    return "".join(f"{one.file}:{one.line}: error: {one.message}\n" for one in dict.fromkeys(breaches))


def as_error(breaches: Iterable[Breach], root: Path) -> AscbuildError:
    return explain([as_log(breaches)], root, lambda _: False)
