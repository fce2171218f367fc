"""The list of what ascbuild has made in a build directory. It replaces and removes only what is on that list.

A user's files may come to lie anywhere in the folder, so neither a marker nor a familiar name proves a file to be ours.
A path is listed before it is written: a crash then leaves a name without a file, and never a file without a name.
"""

import errno
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

NAME = ".ascbuild-folder"
"""The list itself. Each path is relative to its folder, and stands between two NUL bytes."""
_UNFINISHED = ".ascbuild-unfinished"
_TEMPORARY = re.compile(r".*\.[0-9a-f]{32}\.(tmp|part)")


def start(folder: Path) -> None:
    """Makes the folder a build directory. One that was there before will outlast `discard`."""
    own = [NAME] if folder.is_dir() else [NAME, "."]
    folder.mkdir(parents=True, exist_ok=True)
    _append(folder, own)


def claim(path: Path) -> None:
    """Lists a file or folder that is about to be written, if it lies in a build directory."""
    if not (top := _build_dir_of(path)):
        return
    name = str(path.relative_to(top))
    if os.path.lexists(path):
        listed = (top / NAME).read_bytes()
        if _entry(name) in listed:
            return
        # A list that does not start with itself was begun when the folder was already in use.
        if listed.startswith(_entry(NAME)) and not path.is_dir():
            raise FileExistsError(errno.EEXIST, "ascbuild did not make this file, and needs its name; move it", path)
    _append(top, [name])


def claim_absent(paths: Iterable[str]) -> None:
    """As `claim`, for many at once, where nothing is yet."""
    top_of = cache(lambda folder: _build_dir_of(Path(folder, NAME)))
    names = defaultdict[Path, list[str]](list)
    for path in paths:
        if top := top_of(path.rpartition("/")[0]):
            names[top].append(path.removeprefix(f"{top}/"))
    for top, some in names.items():
        _append(top, some)


def discard(folder: Path, sparing: Set[Path] = frozenset()) -> None:
    """Removes what is listed in or below the folder, and the folders that this leaves empty."""
    if not (top := _build_dir_of(folder / NAME)) or not (found := set(_below(folder)) - sparing):
        return
    for note in (path for path in found if path.name == _UNFINISHED):
        _list_tools_files(top, note)
    made = set(os.fsdecode((top / NAME).read_bytes()).split("\0"))
    ours = set(made)
    while above := {name.rpartition("/")[0] for name in ours} - ours:
        ours |= above
    # Only what a walk reaches, so that no link is followed and no name on the list can lead outside.
    for path in sorted(found, reverse=True):
        name = str(path.relative_to(top))
        if path.is_dir() and not path.is_symlink():
            if name in ours and not any(path.iterdir()):
                path.rmdir()
        elif name in made or _TEMPORARY.fullmatch(path.name):
            path.unlink(missing_ok=True)
    if folder == top:
        (top / NAME).unlink(missing_ok=True)
        if "." in made:
            with suppress(OSError):
                top.rmdir()


@contextmanager
def lent_to_tool(folder: Path) -> Iterator[None]:
    """Empties a folder for a tool that writes and removes files of its own choosing, and then lists what it wrote."""
    discard(folder)
    if left := _below(folder):
        raise FileExistsError(errno.EEXIST, "ascbuild did not make this file, and needs its folder; move it", left[-1])
    claim(folder)
    folder.mkdir(parents=True, exist_ok=True)
    # It outlasts a build that is killed.
    (folder / _UNFINISHED).touch()
    try:
        yield
    finally:
        if top := _build_dir_of(folder):
            _list_tools_files(top, folder / _UNFINISHED)


def _list_tools_files(top: Path, note: Path) -> None:
    _append(top, [str(path.relative_to(top)) for path in _below(note.parent)])
    note.unlink()


def _build_dir_of(path: Path) -> Path | None:
    """By strings, since every file that a build writes comes through here."""
    folder = os.fspath(path)
    while folder := folder.rpartition("/")[0]:
        if os.path.isfile(f"{folder}/{NAME}"):  # noqa: PTH113
            return Path(folder)
    return None


def _below(folder: Path) -> list[Path]:
    walked = () if folder.is_symlink() else os.walk(folder)
    return [Path(above, name) for above, folders, files in walked for name in (*folders, *files)]


def _entry(name: str) -> bytes:
    return b"\0" + os.fsencode(name) + b"\0"


def _append(top: Path, names: list[str]) -> None:
    """In one write, since other processes append too."""
    with (top / NAME).open("ab", buffering=0) as stream:
        stream.write(b"".join(map(_entry, names)))
