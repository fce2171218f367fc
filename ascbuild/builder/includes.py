"""Which files a compile may read, by text scan. Too many is harmless."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ascbuild.builder.step import Step

INCLUDE = re.compile(rb'(#[ \t]*include[ \t]*|__has_include[ \t]*\([ \t]*)(?:"([^"\n]+)"|<([^>\n]+)>)')
"""The start of an include, then its name in quotes or in angle brackets."""
_COMPUTED_INCLUDE = re.compile(rb"^[ \t]*#[ \t]*include[ \t]+\w", re.MULTILINE)
_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".inc", ".inl")
_DEPFILE_WORD = re.compile(r"(?:\\[ #]|\S)+")


def included_names(files: Iterable[str]) -> tuple[set[str], bool]:
    """The names that the files include or ask about, and whether a macro gives any other."""
    names, is_computed = set[str](), False
    for file in files:
        with suppress(OSError):
            text = Path(file).read_bytes()
            names.update(filter(str.isprintable, _names(text)))
            is_computed = is_computed or bool(_COMPUTED_INCLUDE.search(text))
    return names, is_computed


def _names(text: bytes) -> list[str]:
    return [os.fsdecode(quoted or angled) for _, quoted, angled in INCLUDE.findall(text)]


def computed_includes(text: bytes, beside: Path) -> list[Path]:
    """An include that a macro names is taken to be any header in or below its file's folder."""
    nearby = sorted(beside.rglob("*")) if _COMPUTED_INCLUDE.search(text) else []
    visible = (path for path in nearby if "/." not in str(path)[len(str(beside)) :])
    return [path for path in visible if path.suffix in _HEADER_SUFFIXES and path.is_file()]


def depfile_words(text: bytes) -> list[str]:
    """Still escaped, as for make."""
    return _DEPFILE_WORD.findall(os.fsdecode(text))


class IncludeScanner:
    def __init__(self, unwritten: Mapping[Path, str | bytes] | None = None) -> None:
        """`unwritten` are generated files that a dry run leaves off the disk."""
        self._unwritten = {str(path): text for path, text in (unwritten or {}).items()}
        self._found: dict[tuple[str, Sequence[str]], list[str]] = {}
        self.with_absolute_includes: set[str] = set()

    def needed(self, step: Step) -> list[str]:
        """Only a step with a depfile reads more than its inputs."""
        return self.reached(step.inputs, step.search_dirs) if step.depfile else list(dict.fromkeys(step.inputs))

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
        for name in _names(text):
            if name.startswith("/"):
                self.with_absolute_includes.add(file)
            # Every file of that name, since quotes and angle brackets search in different orders.
            for folder in (str(beside), *search_dirs):
                path = os.path.join(folder, name)  # noqa: PTH118  (there are very many)
                if path in self._unwritten or os.path.isfile(path):  # noqa: PTH113
                    yield path
        yield from map(str, computed_includes(text, beside))
