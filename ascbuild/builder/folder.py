"""The build directory, where everything that ascbuild generates goes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ascbuild import inventory
from ascbuild.errors import RequestError
from ascbuild.files import digest, write_file
from ascbuild.progress import Progress

DEFAULT_NAME = ".ascbuild"
_LOCK = ".ascbuild-lock"


def locate(root: Path, wanted: Path | None) -> Path:
    """A folder that holds the tree, or other things than a build, gets a subfolder."""
    folder = (wanted or root / DEFAULT_NAME).resolve()
    if folder.exists() and not folder.is_dir():
        raise RequestError(f"{folder} is a file, so it cannot be the build directory; choose one with --build-dir")
    is_taken = folder.is_dir() and any(folder.iterdir()) and not (folder / inventory.NAME).exists()
    return locate(root, folder / DEFAULT_NAME) if is_taken or root.is_relative_to(folder) else folder


def create(folder: Path) -> None:
    try:
        if not (folder / inventory.NAME).exists():
            inventory.start(folder)
            write_file(folder / ".gitignore", "*\n")
    except OSError as error:
        raise RequestError(f"cannot write to {folder}: {error.strerror}; choose a folder with --build-dir") from None


@contextmanager
def locked(folder: Path, progress: Progress) -> Iterator[None]:
    """A thread that holds the lock may take it again."""
    from filelock import FileLock, Timeout

    inventory.claim(folder / _LOCK)
    lock = FileLock(folder / _LOCK, is_singleton=True)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        progress.note(f"waiting for another ascbuild to finish building in {folder}")
        held = lock.acquire()
    with held:
        yield


def remove(folder: Path, progress: Progress) -> bool:
    """Removes what ascbuild made in the folder. False if it holds no build."""
    if not (folder / inventory.NAME).exists():
        return False
    with locked(folder, progress):
        # CANN stages its sources elsewhere when this folder's path has spaces.
        if (link := folder / "cann").is_symlink() and link.readlink().name == digest(str(folder))[:16]:
            inventory.discard(link.readlink())
        inventory.discard(folder)
    return True
