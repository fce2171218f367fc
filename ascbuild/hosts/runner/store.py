"""What ascbuild keeps on a remote host, all in one private folder.

`store/` holds uploads under their hash. `runs/` has a folder for each connection, into which the uploads that it uses
are linked, so that another run may evict or clean the store at any moment.
"""

from __future__ import annotations

import errno
import fcntl
import hashlib
import os
import re
import shutil
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import folders
from .calls import Failure

# A run folder is locked a moment after it is made.
_YOUNG_SECONDS = 60
_BLOCK_BYTES = 1 << 20
# Only what has such a name is ours to remove.
_UPLOAD = re.compile(r"[0-9a-f]{64}(\.x)?")
_RUN = re.compile(r"(build-)?[0-9a-f]{16}")
_NO_HARD_LINKS = (errno.EPERM, errno.EACCES, errno.EOPNOTSUPP, errno.ENOSYS)

_root = _run = Path()
_limit = 0
_held: dict[Path, int] = {}
_opening = threading.Lock()


@dataclass(frozen=True)
class Usage:
    folder: str
    size: int
    limit: int


@dataclass(frozen=True)
class Upload:
    key: str
    """The hash of its content, with `.x` for a program."""
    name: str
    size: int

    @classmethod
    def of(cls, file: Path) -> Upload:
        return cls(_digest(file) + ".x" * os.access(file, os.X_OK), file.name, file.stat().st_size)

    def is_in(self, file: Path) -> bool:
        return _digest(file) == self.key.partition(".")[0]


def configure(folder: str | None, limit: int) -> None:
    global _root, _run, _limit
    cache = os.environ.get("ASCBUILD_CACHE_DIR") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "ascbuild")
    # A configured folder may be shared between users, and may hold other things.
    _root = Path(folder or cache, f"ascbuild-{os.getuid()}" if folder else "remote").expanduser().absolute()
    _run, _limit = _root / "runs" / os.urandom(8).hex(), limit


def run_folder() -> Path:
    with _opening:
        if _run not in _held:
            _root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if _root.lstat().st_uid != os.getuid():
                raise Failure(f"{_root} belongs to another user; set another folder for this host in ascbuild.toml")
            _hold(_run)
            _remove_abandoned()
    return _run


def scratch() -> str:
    return tempfile.mkdtemp(dir=str(run_folder()))


def stable_folder(name: str) -> str:
    """An empty folder that has the same path in every run, for builds, whose outputs may hold their own path."""
    folder = run_folder().with_name(name)
    if folder not in _held:
        _hold(folder)
    for entry in folder.iterdir():
        folders.remove(str(entry))
    return str(folder)


def let_go(name: str) -> None:
    folder = _run.with_name(name)
    folders.remove(str(folder))
    os.close(_held.pop(folder))
    _trim(_limit)


def release() -> None:
    for folder in {_run, *_held}:
        folders.remove(str(folder))


def claim(entries: list[Upload]) -> list[str | None]:
    """This run's path for each file that the store has intact."""
    uploads = run_folder() / "uploads"
    places: list[str | None] = []
    for entry in entries:
        own, stored = uploads / entry.key, _root / "store" / entry.key
        with suppress(FileNotFoundError):
            if not own.exists():
                _link(stored, own)
                os.utime(own)
                if not entry.is_in(own):
                    own.unlink()
        named = uploads / f"{entry.key}.named" / entry.name
        if own.exists() and not named.exists():
            _link(own, named)
        places.append(str(named) if own.exists() else None)
    return places


def receive(pieces: list[tuple[Upload, int, bytes]]) -> None:
    """Each piece comes with its offset."""
    for upload, offset, data in pieces:
        partial = run_folder() / "incoming" / upload.key
        folders.write(str(partial), data, offset)
        if offset + len(data) >= upload.size:
            if not upload.is_in(partial):
                raise _changed(upload)
            _link(partial, _run / "uploads" / upload.key)
            _admit(partial, upload.key)


def keep(file: Path) -> None:
    """Store a copy of a file that was made here, which saves uploading it later."""
    partial = Path(scratch(), "copy")
    shutil.copyfile(file, partial)
    _admit(partial, Upload.of(file).key)


def settle(entries: list[Upload]) -> list[str]:
    places = claim(entries)
    if None in places:
        raise _changed(entries[places.index(None)])
    _trim(_limit)
    return [place for place in places if place]


def usage() -> Usage:
    return Usage(str(_root / "store"), sum(size for _, size, _ in _stored()), _limit)


def clean() -> Usage:
    """Returns what the store held."""
    before = usage()
    _trim(0)
    _remove_abandoned()
    return before


def _trim(limit: int) -> None:
    """Evict what has gone unused for longest, down to the limit. At 0, empty files go too."""
    total = 0
    for _, size, file in sorted(_stored(), reverse=True):
        total += size
        if total > limit or not limit:
            with suppress(FileNotFoundError):
                file.unlink()


def _changed(upload: Upload) -> Failure:
    return Failure(f"{upload.name} changed while it was being uploaded; run the command again")


def _own(folder: Path) -> Path:
    """What lies behind a link is not ours, whatever its name."""
    if folder.is_symlink():
        raise Failure(f"{folder} is a link; remove it, and set a folder for this host in ascbuild.toml instead")
    return folder


def _admit(partial: Path, key: str) -> None:
    partial.chmod(0o700 if key.endswith(".x") else 0o600)
    _own(_root / "store").mkdir(exist_ok=True)
    partial.replace(_root / "store" / key)


def _named(folder: str, name: re.Pattern[str]) -> list[Path]:
    return [path for path in _own(_root / folder).glob("*") if name.fullmatch(path.name) and not path.is_symlink()]


def _stored() -> list[tuple[float, int, Path]]:
    found = []
    for file in _named("store", _UPLOAD):
        with suppress(FileNotFoundError):
            status = file.stat()
            found.append((status.st_mtime, status.st_size, file))
    return found


def _hold(folder: Path) -> None:
    """Make the folder and lock it until this process ends. Whoever held it before may have removed it."""
    while folder not in _held:
        _own(folder.parent).mkdir(exist_ok=True)
        _own(folder).mkdir(mode=0o700, exist_ok=True)
        with suppress(FileNotFoundError):
            descriptor = os.open(folder, os.O_RDONLY)
            # Where the file system has no locks, nothing counts as abandoned either.
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            if os.path.samestat(os.fstat(descriptor), folder.stat()):
                _held[folder] = descriptor


def _remove_abandoned() -> None:
    """Folders that a power cut or a SIGKILL left behind."""
    for folder in _named("runs", _RUN):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _YOUNG_SECONDS:
                descriptor = os.open(folder, os.O_RDONLY)
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    folders.remove(str(folder))
                finally:
                    os.close(descriptor)


def _link(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError as error:
        if error.errno not in _NO_HARD_LINKS:
            raise
        shutil.copy(source, target)


def _digest(file: Path) -> str:
    hashed = hashlib.sha256()
    with file.open("rb") as stream:
        for block in iter(lambda: stream.read(_BLOCK_BYTES), b""):
            hashed.update(block)
    return hashed.hexdigest()
