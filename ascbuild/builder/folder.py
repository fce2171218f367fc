"""The build directory. Everything that ascbuild generates goes here, and nothing else does."""

import fcntl
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ascbuild.errors import RequestError
from ascbuild.files import digest, let_settle
from ascbuild.progress import Progress

DEFAULT_NAME = ".ascbuild"
_MARKER = ".ascbuild-folder"

_holders: set[tuple[int, Path]] = set()


def locate(root: Path, wanted: Path | None) -> Path:
    """A wanted folder that holds other things gets a subfolder, so that `clean` can never take them."""
    folder = (wanted or root / DEFAULT_NAME).resolve()
    if folder.exists() and not folder.is_dir():
        raise RequestError(f"{folder} is a file, so it cannot be the build directory; choose one with --build-dir")
    if wanted and folder.is_dir() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        return folder / DEFAULT_NAME
    return folder


def create(folder: Path) -> None:
    try:
        if not (folder / _MARKER).exists():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / _MARKER).touch()
            (folder / ".gitignore").write_text("*\n")
            # The folder above has changed too, and is often the tree's.
            let_settle()
    except OSError as error:
        raise RequestError(f"cannot write to {folder}: {error.strerror}; choose a folder with --build-dir") from None


@contextmanager
def locked(folder: Path, progress: Progress) -> Iterator[None]:
    """A thread that holds the lock may take it again."""
    if (holder := (threading.get_ident(), folder)) in _holders:
        yield
        return
    with (folder / "lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress.note(f"waiting for another ascbuild to finish building in {folder}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        _holders.add(holder)
        try:
            yield
        finally:
            _holders.remove(holder)


def time_in(folder: Path) -> int:
    """Now, by the clock of the folder's file system, which on a network is not this machine's."""
    (folder / "lock").touch()
    return (folder / "lock").stat().st_ctime_ns


def remove(folder: Path, progress: Progress) -> bool:
    """False if there was nothing of ours to remove."""
    if not (folder / _MARKER).exists():
        return False
    with locked(folder, progress):
        # CANN stages its sources elsewhere when this folder's path has spaces.
        if (link := folder / "cann").is_symlink() and link.readlink().name == digest(str(folder))[:16]:
            shutil.rmtree(link.readlink(), ignore_errors=True)
        shutil.rmtree(folder)
    return True
