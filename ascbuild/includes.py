"""Includes, by text scan: which files a compile may read, and which new ones would change what it read."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from ascbuild import reads
from ascbuild.reads import Notes, Reads, Seen

INCLUDE = re.compile(rb'(#[ \t]*include[ \t]*|__has_include[ \t]*\([ \t]*)(?:"([^"\n]+)"|<([^>\n]+)>)')
"""The start of an include, then its name in quotes or in angle brackets."""
_COMPUTED_INCLUDE = re.compile(rb"^[ \t]*#[ \t]*include[ \t]+\w", re.MULTILINE)
_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".inc", ".inl")
_DEPFILE_WORD = re.compile(r"(?:\\[ #]|\S)+")


def header_reads(
    headers: Notes, inputs: Iterable[str], scanned: Iterable[str], searched: Iterable[str], missing: Iterable[str] = ()
) -> Reads:
    """The record of a compile that read these headers, and looked for them in the `searched` folders.

    A compiler tells neither the names as written, nor what `__has_include` or a repeated include looked for. They come
    from the text of the inputs, and of the headers in `scanned`.
    """
    names, folders, is_computed = set(missing), set(searched), False
    for file in (*inputs, *scanned):
        written, looks_beside, computes = _includes_of(file, reads.look(file))
        # An input's includes by full path are part of the key to the shared cache.
        names.update(name for name in written if file in headers or not name.startswith("/"))
        folders.update([file.rpartition("/")[0]] * (looks_beside or computes))
        is_computed |= computes
    for path in headers.keys() - (set() if is_computed else reads.find(names, folders)):
        names.update(path[len(folder) + 1 :] for folder in folders if path.startswith(folder + "/"))
    record = Reads.of(headers)
    record.names, record.folders = sorted(filter(str.isprintable, names)), sorted(folders)
    record.candidates = sorted(reads.find(record.names, folders))
    return record


@lru_cache(4096)
def _includes_of(file: str, seen: Seen) -> tuple[list[str], bool, bool]:
    """The names that it includes or asks about, whether one is looked for beside it, and whether a macro gives any."""
    text = reads.read(Path(file)) if reads.has_file(seen) else b""
    names = _names(text)
    looks_beside = any(is_quoted and not name.startswith("/") for name, is_quoted in names)
    return [name for name, _ in names], looks_beside, bool(_COMPUTED_INCLUDE.search(text))


def _names(text: bytes) -> list[tuple[str, bool]]:
    return [(os.fsdecode(quoted or angled), bool(quoted)) for _, quoted, angled in INCLUDE.findall(text)]


def computed_includes(text: bytes, beside: Path) -> list[Path]:
    """An include that a macro names is taken to be any header in or below its file's folder."""
    nearby = sorted(beside.rglob("*")) if _COMPUTED_INCLUDE.search(text) else []
    visible = (path for path in nearby if "/." not in str(path)[len(str(beside)) :])
    return [path for path in visible if path.suffix in _HEADER_SUFFIXES and path.is_file()]


def depfile_paths(text: bytes) -> list[str]:
    """The prerequisites in a rule for make."""
    words = _DEPFILE_WORD.findall(os.fsdecode(text.replace(b"\\\n", b" ").partition(b": ")[2]))
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]


def depfile_of(paths: Iterable[str]) -> bytes:
    return os.fsencode("output: " + " ".join(re.sub("([ #])", r"\\\1", path).replace("$", "$$") for path in paths))


class IncludeScanner:
    """Too many files are harmless."""

    def __init__(self, unwritten: Mapping[Path, str | bytes] | None = None) -> None:
        """`unwritten` are generated files that a dry run leaves off the disk."""
        self._unwritten = {str(path): text for path, text in (unwritten or {}).items()}
        self._found: dict[tuple[str, Sequence[str]], list[str]] = {}
        self.with_absolute_includes: set[str] = set()

    def reached(self, sources: Sequence[str], search_dirs: tuple[str, ...]) -> list[str]:
        """The sources and all that they may include."""
        files = dict.fromkeys(sources)
        waiting = list(files)
        seen = set(map(os.path.normpath, waiting))
        while waiting:
            key = (waiting.pop(), search_dirs)
            if key not in self._found:
                self._found[key] = list(self._included(*key))
            for path in self._found[key]:
                if (plain := os.path.normpath(path)) not in seen:
                    seen.add(plain)
                    files[path] = None
                    waiting.append(path)
        return list(files)

    def _included(self, file: str, search_dirs: Sequence[str]) -> Iterator[str]:
        text = os.fsencode(self._unwritten[file]) if file in self._unwritten else Path(file).read_bytes()
        beside = Path(file).parent
        for name, _ in _names(text):
            if name.startswith("/"):
                self.with_absolute_includes.add(file)
            # Every file of that name, since quotes and angle brackets search in different orders.
            for folder in (str(beside), *search_dirs):
                path = os.path.join(folder, name)  # noqa: PTH118  (there are very many)
                if path in self._unwritten or os.path.isfile(path):  # noqa: PTH113
                    yield path
        yield from map(str, computed_includes(text, beside))
