"""A whole tree's operators and problems, remembered for as long as nothing in it changes."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from ascbuild.files import digest, is_settled, write_file
from ascbuild.operators.model import Operator, Problem
from ascbuild.operators.tree import Tree
from ascbuild.resources import PACKAGE, TOOLCHAINS

# Looking over a smaller tree's files twice would cost more than remembering could save.
_WORTH_REMEMBERING = 50


class _Remembered(msgspec.Struct):
    state: str
    operators: tuple[Operator, ...]
    problems: tuple[Problem, ...]


def list_tree(tree: Tree, build_dir: Path) -> tuple[tuple[Operator, ...], tuple[Problem, ...]]:
    file = build_dir / "read" / f"listing-{digest(str(tree.root))[:16]}.json"
    # Taken first, so that an edit made while the tree is being read shows up next time.
    state = _state(tree.root, build_dir) if tree.folder_count >= _WORTH_REMEMBERING else None
    try:
        known = msgspec.json.decode(file.read_bytes(), type=_Remembered, dec_hook=_as_path)
        if known.state == state:
            return known.operators, known.problems
    except (OSError, msgspec.DecodeError):
        pass
    operators, problems = tree.operators, tree.problems
    if state and tree.is_self_contained():
        write_file(file, msgspec.json.encode(_Remembered(state, operators, problems), enc_hook=str))
    return operators, problems


def _as_path(_: type, text: Any) -> Path:
    return Path(text)


def _state(root: Path, build_dir: Path) -> str | None:
    """A digest of the names, sizes and times of the tree's files and of ours. None if they cannot be trusted."""
    stamps = []
    try:
        for entry in (entry for top in (root, PACKAGE, TOOLCHAINS) for entry in _files(str(top), str(build_dir))):
            status = entry.stat()
            if entry.is_dir() or not is_settled(status.st_ctime_ns):
                return None
            stamps.append((entry.path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except OSError:
        return None
    return digest(repr(stamps))


def _files(top: str, skip: str) -> Iterator[os.DirEntry[str]]:
    """A link to a folder comes out as an entry, and is not followed."""
    with os.scandir(top) as scanned:
        entries = [e for e in scanned if not e.name.startswith((".", "__pycache__")) and e.path != skip]
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _files(entry.path, skip)
        else:
            yield entry
