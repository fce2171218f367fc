"""The headers that a compile read, and those that it would read instead if they existed."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import msgspec

from ascbuild.builder.includes import depfile_words, included_names
from ascbuild.builder.step import Step
from ascbuild.files import FileHashes


class Reads(msgspec.Struct):
    headers: dict[str, str] = {}
    """With their hashes."""
    spellings: list[str] = []
    """The names under which headers were, or may have been, looked for."""
    candidates: list[str] = []
    """All the files that answer to those names."""

    def translated(self, translate: Callable[[str], str]) -> "Reads":
        headers = {translate(path): hashed for path, hashed in self.headers.items()}
        return Reads(headers, self.spellings, sorted(map(translate, self.candidates)))


class Survey:
    """Lists each folder once, so make one for each look at the file system."""

    def __init__(self, hashes: FileHashes) -> None:
        self._hashes = hashes
        self._listings: dict[str, set[str]] = {}

    def take(self, step: Step, depfile: Path) -> Reads:
        words = depfile_words(depfile.read_bytes().replace(b"\\\n", b" ").partition(b": ")[2])
        listed = (re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words)
        headers = {path: self._hashes.of(path) or "" for path in listed if path not in (*step.inputs, step.aid)}
        reads = Reads(headers, sorted(_spellings(step, list(headers))))
        reads.candidates = self._candidates(step, reads)
        return reads

    def change(self, step: Step, reads: Reads) -> str | None:
        """What would make the step read something else now."""
        for path, hashed in reads.headers.items():
            if (now := self._hashes.of(path)) != hashed:
                return f"{path} {'changed' if now else 'is gone'}"
        if (candidates := self._candidates(step, reads)) != reads.candidates:
            path = min(set(candidates) ^ set(reads.candidates))
            return f"{path} is new, and an include may find it" if path in candidates else f"{path} is gone"
        return None

    def probes(self, step: Step, reads: Reads) -> Iterator[str]:
        """Where a header may be found, apart from the paths that the listings of `searched_folders` rule out."""
        by_first_part: dict[str, list[str]] = {}
        for spelling in reads.spellings:
            by_first_part.setdefault(spelling.partition("/")[0], []).append(spelling)
        for folder in searched_folders(step, reads.headers):
            for first in self._listing(folder) & by_first_part.keys():
                yield from (f"{folder}/{spelling}" for spelling in by_first_part[first])

    def _candidates(self, step: Step, reads: Reads) -> list[str]:
        return sorted(set(filter(os.path.isfile, self.probes(step, reads))))

    def _listing(self, folder: str) -> set[str]:
        if folder not in self._listings:
            try:
                self._listings[folder] = {".", "..", *os.listdir(folder)}  # noqa: PTH208
            except OSError:
                self._listings[folder] = set()
        return self._listings[folder]


def searched_folders(step: Step, headers: Iterable[str]) -> set[str]:
    """A quoted include is first looked for beside the file that makes it."""
    if not step.depfile:
        return set()
    sources = (path for path in (*step.inputs, *headers) if not _is_system(step, path))
    return {*step.search_dirs, *(path.rpartition("/")[0] for path in sources)}


def _spellings(step: Step, headers: list[str]) -> set[str]:
    """A depfile has neither the names as written, nor what `__has_include` or a repeated include looked for."""
    own = [path for path in headers if not _is_system(step, path)]
    (in_inputs, computes), (in_headers, computes_later) = included_names(step.inputs), included_names(own)
    # The inputs' includes by full path are part of the key to the shared cache.
    spellings = in_headers | {name for name in in_inputs if not name.startswith("/")}
    spellings.update(path.rpartition("/")[2] for path in headers)
    endings = () if computes or computes_later else tuple(f"/{name.lstrip('/')}" for name in in_inputs | in_headers)
    folders = searched_folders(step, own)
    for path in (path for path in own if not path.endswith(endings)):
        spellings.update(path[len(folder) + 1 :] for folder in folders if path.startswith(folder + "/"))
    return spellings


def _is_system(step: Step, path: str) -> bool:
    return path.startswith("/usr/") and not path.startswith(step.search_dirs) and step.places.named(path) == path
