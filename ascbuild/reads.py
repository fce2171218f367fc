"""The one record of what a result read, which tells whether the result is stale.

Looking at a path through this module is what puts it on record, so there is no list to keep up beside the code.
To check a record is to look at its paths, so a result that is built on another takes over what that one read.
"""

import os
import stat
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache, wraps
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from ascbuild.files import digest, is_settled

Seen = tuple[str, int]
"""What was at a path, and a stamp of its size, inode and times that vouches for this for as long as it stays the same.

A file is its SHA-256, a folder a slash and a digest of its visible names, and nothing is the empty string.
"""
Notes = dict[str, Seen]
Books = dict[str, Notes]
"""The notes of each owner."""
COMMON = ""
"""The owner of whatever is read on behalf of nobody in particular. Every result rests on it."""
NO_STAMP = -1

_ABSENT: Seen = ("", 0)
_UNKNOWN: Seen = ("?", NO_STAMP)
_FOLDER, _SPECIAL = "/", "|"
_VARIABLE = "/dev/null/"
"""No file can be below it, so such a path stands for an environment variable."""

_open: ContextVar[tuple[Books, Notes] | None] = ContextVar("open", default=None)
_known: Notes = {}
_listings: dict[str, dict[str, str]] = {}
"""By a folder's digest, its names. Each leads to a slash for a folder, to a link's target, or to nothing."""

T = TypeVar("T")


class Reads(msgspec.Struct, dict=True):
    paths: bytes = b""
    """Joined by NUL bytes. A tree may hold names that are not UTF-8."""
    seen: list[Seen] = []
    names: list[str] = []
    """Those under which headers were, or may have been, looked for."""
    folders: list[str] = []
    candidates: list[str] = []
    """All the files that answered to those names in those folders."""

    def __post_init__(self) -> None:
        self.is_renewed = False
        """A check found new stamps on the same content. Saving them spares the next one from reading it."""

    @staticmethod
    def of(notes: Mapping[str, Seen]) -> "Reads":
        return Reads(os.fsencode("\0".join(notes)), list(notes.values()))

    def items(self) -> Iterator[tuple[str, Seen]]:
        return zip(os.fsdecode(self.paths).split("\0"), self.seen, strict=False)

    @property
    def digests(self) -> dict[str, str]:
        return {path: seen[0] for path, seen in self.items()}

    def change(self) -> str | None:
        """The first path that is not as it was."""
        for index, (path, before) in enumerate(self.items()):
            if (now := look(path, before)) != before:
                if now[0] != before[0]:
                    return path
                self.seen[index], self.is_renewed = now, True
        return min(find(self.names, self.folders).symmetric_difference(self.candidates), default=None)

    def translated(self, translate: Callable[[str], str]) -> "Reads":
        """For another checkout, where the stamps mean nothing."""
        files = Reads.of({translate(path): (hashed, NO_STAMP) for path, hashed in self.digests.items()})
        folders, candidates = (sorted(map(translate, paths)) for paths in (self.folders, self.candidates))
        return Reads(files.paths, files.seen, self.names, folders, candidates)


def look(path: str, before: Seen = _UNKNOWN) -> Seen:
    """What is at the path. It is read only if neither `before` nor an earlier look has its stamp."""
    try:
        status = os.stat(path)  # noqa: PTH116  (building a Path costs more than the call)
        stamp = hash((status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns))
        seen = before if before[1] == stamp else _known.get(path, _UNKNOWN)
        if seen[1] != stamp:
            stamp = stamp if is_settled(status.st_ctime_ns) else NO_STAMP
            seen = (_content(path, status.st_mode), stamp)
        _known[path] = seen
    except (OSError, ValueError):
        seen = _value(path.removeprefix(_VARIABLE)) if path.startswith(_VARIABLE) else _ABSENT
    note(path, seen)
    return seen


def _value(variable: str) -> Seen:
    return f"={digest(repr(os.environ.get(variable)))}", NO_STAMP


def look_at_variable(name: str) -> None:
    look(_VARIABLE + name)


def _content(path: str, mode: int) -> str:
    if stat.S_ISDIR(mode):
        return _list(path)
    return digest(Path(path).read_bytes()) if stat.S_ISREG(mode) else _SPECIAL


def _list(folder: str) -> str:
    """Hidden names are left out, which spares a result from an editor's or another tool's files."""
    with os.scandir(folder) as scanned:
        names = {
            entry.name: f"->{os.readlink(entry)}" if entry.is_symlink() else _FOLDER * entry.is_dir()  # noqa: PTH115
            for entry in sorted(scanned, key=lambda entry: entry.name)
            if not entry.name.startswith((".", "__pycache__"))
        }
    _listings[hashed := _FOLDER + digest(repr(names))] = names
    return hashed


def _names(folder: str) -> dict[str, str]:
    hashed = look(folder)[0]
    if hashed.startswith(_FOLDER) and hashed not in _listings:
        # A record vouched for the digest, and has no names.
        _known.pop(folder, None)
        return _names(folder)
    return _listings.get(hashed, {})


def has_file(seen: Seen) -> bool:
    return seen[0][:1].isalnum()


def hash_of(file: str | Path) -> str | None:
    return seen[0] if has_file(seen := look(os.fspath(file))) else None


def is_file(path: str | Path) -> bool:
    return has_file(look(os.fspath(path)))


def is_dir(path: str | Path) -> bool:
    return look(os.fspath(path))[0].startswith(_FOLDER)


def exists(path: str | Path) -> bool:
    """Also true of what is there and cannot be read."""
    return look(os.fspath(path)) != _ABSENT or os.path.exists(path)  # noqa: PTH110


def read(file: Path) -> bytes:
    look(os.fspath(file))
    content = file.read_bytes()
    note(os.fspath(file), (digest(content), NO_STAMP))
    return content


class Entry(NamedTuple):
    name: str
    is_dir: bool
    is_link: bool


def entries(folder: str | Path) -> list[Entry]:
    """The visible ones, by name. A folder that cannot be read has none."""
    return [
        Entry(name, is_dir(f"{folder}/{name}"), True) if kind.startswith("->") else Entry(name, bool(kind), False)
        for name, kind in _names(os.fspath(folder)).items()
    ]


def files_below(folder: str, skipped: Iterable[str] = (), above: tuple[str, ...] = ()) -> Iterator[str]:
    """Those in the folder, then those further down. A link is followed unless it leads back up."""
    found = entries(folder)
    yield from (f"{folder}/{entry.name}" for entry in found if not entry.is_dir)
    for entry in (entry for entry in found if entry.is_dir and entry.name not in skipped):
        below = f"{folder}/{entry.name}"
        if not entry.is_link:
            yield from files_below(below, skipped, above)
        elif (real := os.path.realpath(below)) not in above and not Path(folder).is_relative_to(real):
            yield from files_below(below, skipped, (*above, real))


def find(names: Iterable[str], folders: Iterable[str]) -> set[str]:
    """The files that have any of the names in any of the folders. There are many of both, so it goes by listings."""
    listed, unlisted, parts = _sorted_out(frozenset(names))

    def within(folder: str, below: str) -> Iterator[str]:
        kinds = _names(folder + below)
        for part in kinds.keys() & parts.get(below, ()):
            if (name := f"{below}/{part}") in listed and (not kinds[part] or is_file(folder + name)):
                yield folder + name
            elif name in parts:
                yield from within(folder, name)

    paths = (name if name.startswith("/") else f"{folder}/{name}" for folder in folders for name in unlisted)
    return {*filter(is_file, paths), *(path for folder in folders for path in within(folder, ""))}


@lru_cache(256)
def _sorted_out(names: frozenset[str]) -> tuple[set[str], list[str], dict[str, set[str]]]:
    """The names that listings can answer, each after a slash; the others; and what may follow each start of a name."""
    unlisted = [name for name in names if "/." in f"/{name}" or "//" in f"/{name}"]
    listed, parts = {f"/{name}" for name in names.difference(unlisted)}, dict[str, set[str]]()
    for name in listed:
        while name:
            name, _, part = name.rpartition("/")
            parts.setdefault(name, set()).add(part)
    return listed, unlisted, parts


def note(path: str, seen: Seen) -> None:
    """A path that was seen in two states leaves a record that never holds: nobody knows which one counted."""
    if (now := _open.get()) and now[1].setdefault(path, seen)[0] != seen[0]:
        now[1][path] = _UNKNOWN


def distrust() -> None:
    """Makes the record that is being taken one that never holds."""
    note("/", _UNKNOWN)


@contextmanager
def _noting(where: tuple[Books, Notes] | None) -> Iterator[None]:
    token = _open.set(where)
    try:
        yield
    finally:
        _open.reset(token)


def recording(books: Books | None) -> AbstractContextManager[None]:
    """What the block looks at goes into the books, or nowhere. A thread that it starts needs a copy of its context."""
    return _noting(None if books is None else (books, books.setdefault(COMMON, {})))


@contextmanager
def on_behalf_of(owner: str | Path) -> Iterator[None]:
    """Only the owner's results rest on what the block looks at."""
    with _noting((now := _open.get()) and (now[0], now[0].setdefault(os.fspath(owner), {}))):
        yield


def once(work: Callable[[Any], T]) -> Callable[[Any], T]:
    """Caches a method. Unlike with `cached_property`, each caller is on record as having read what it read."""

    @wraps(work)
    def cached(self: Any) -> T:
        if (key := f"_{work.__name__}_once") not in vars(self):
            notes: Notes = {}
            try:
                with _noting((now := _open.get()) and (now[0], notes)):
                    vars(self)[key] = work(self), notes
            finally:
                replay(notes)
        result: T
        result, notes = vars(self)[key]
        replay(notes)
        return result

    return cached


def replay(notes: Notes) -> None:
    for path, seen in notes.items():
        note(path, seen)


def by_owners(books: Books) -> dict[tuple[str, ...], Reads]:
    """Records that have each path once, however many owners read it."""
    common, is_there = books[COMMON], cache(os.path.lexists)
    owners = defaultdict[tuple[str, Seen], dict[str, None]](dict)
    for owner, notes in books.items():
        for path, seen in notes.items():
            if seen == _ABSENT:
                # Most are includes that were looked for in vain, and a folder's listing says the same of them all.
                folder, _, name = path.rpartition("/")
                while folder and not is_there(folder):
                    folder, _, name = (path := folder).rpartition("/")
                if (folder in notes or folder in common) and not name.startswith(".") and not is_there(path):
                    continue
            owners[path, seen][owner] = None
    grouped = defaultdict[tuple[str, ...], Notes](dict)
    for (path, seen), names in owners.items():
        group = grouped[(COMMON,) if COMMON in names else tuple(names)]
        group[path] = seen if group.get(path, seen)[0] == seen[0] else _UNKNOWN
    return {names: Reads.of(notes) for names, notes in grouped.items()}
