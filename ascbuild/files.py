"""Writing by rename, digests, and the times of files."""

import hashlib
import os
import re
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ascbuild import inventory, signals
from ascbuild.errors import RequestError

# An edit within one tick of the file system's clock leaves the times unchanged, so younger files are always read.
_TICK_NS = 20_000_000
_COARSE_TICK_NS = 2_000_000_000

Stamp = tuple[int, int, int, int]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` if the block succeeds."""
    inventory.claim(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield temporary
        signals.raise_dropped()
        temporary.replace(path)
    except OSError as error:
        # A write that fails does not say to which file, and the temporary name means nothing to the user.
        if error.errno and error.filename in (None, str(temporary)):
            error.filename = str(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)


def write_file(path: Path | str, content: str | bytes) -> bool:
    """Write by rename. False if the file already has this content, and is left untouched."""
    data = os.fsencode(content)
    if _holds(path, data):
        return False
    with replacing(Path(path)) as temporary:
        temporary.write_bytes(data)
    return True


def write_files(files: Iterable[tuple[Path | str, str | bytes]]) -> bool:
    """For generated sources, which come through here before each use. False if all already have their content.

    A new build directory takes thousands, so new ones are written in place. The next call mends one that was cut short.
    """
    stale = {os.fspath(path): data for path, text in files if not _holds(path, data := os.fsencode(text))}
    absent = [name for name in stale if not os.path.lexists(name)]
    inventory.claim_absent(absent)
    # What fails here is tried again below, where an error names its file.
    with suppress(OSError):
        for folder in dict.fromkeys(map(os.path.dirname, absent)):
            os.makedirs(folder, exist_ok=True)  # noqa: PTH103
        for name in absent:
            with suppress(FileExistsError), open(name, "xb", buffering=0) as stream:  # noqa: PTH123
                stream.write(stale[name])
    for name, data in stale.items():
        write_file(name, data)
    return bool(stale)


def _holds(path: Path | str, data: bytes) -> bool:
    """Each build checks a thousand generated headers, and Python's file objects would take most of that time."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            return os.read(descriptor, len(data) + 1) == data
        finally:
            os.close(descriptor)
    except OSError:
        return False


def read_limited(path: Path, label: str, limit: int) -> bytes:
    """A file that the user wrote, or a pipe. No more than `limit` bytes of it are ever read."""
    try:
        with path.open("rb") as stream:
            if len(content := stream.read(limit + 1)) > limit:
                raise RequestError(f"{label} is over the limit of {limit >> 20} MiB")
    except OSError as error:
        raise RequestError(f"cannot read {label}: {error.strerror}") from None
    return content


def unwritable_part(path: Path) -> Path | None:
    """What keeps this folder from being made and written in, if anything does."""
    nearest = next(folder for folder in (path, *path.absolute().parents) if os.path.lexists(folder))
    return None if nearest.is_dir() and os.access(nearest, os.W_OK) else nearest


def check_output(file: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Refuses a file that cannot be written, or that is one of the command's inputs under any name."""
    if file.exists() and not file.is_file():
        raise RequestError(f"an output needs a file name, and {file} is a {'folder' if file.is_dir() else 'device'}")
    if obstacle := unwritable_part(file.parent):
        raise RequestError(f"cannot write {file}, since {obstacle} is not a folder that you may write in")
    for source in filter(None, inputs):
        # A literal may be too long for a file's name, at which `Path.exists` raises.
        if file.exists() and os.path.exists(source) and file.samefile(source):  # noqa: PTH110
            raise RequestError(f"writing {file} would replace the input {source}; choose another place for it")


def shown(path: Path, root: Path) -> str:
    """A source path as messages and reports give it: relative to the root when it lies below."""
    return "." if path == root else str(path).removeprefix(str(root).rstrip("/") + "/")


def size_text(count: int) -> str:
    power = min(max(count.bit_length() - 1, 0) // 10, 3)
    return f"{count / 1024**power:.{0 if power == 0 else 1}f} {('B', 'KiB', 'MiB', 'GiB')[power]}"


def shared_cache() -> Path:
    """The user's cache folder, which all projects share."""
    named = os.environ.get("ASCBUILD_CACHE_DIR") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "ascbuild")
    return Path(named).expanduser()


def with_shown_paths(message: str, root: Path) -> str:
    """The message, with each `FILE:LINE` below the root made relative to it."""
    return re.sub(rf"(?<!\S){re.escape(str(root))}/(?=[^\n]*?:\d)", "", message)


def digest(content: str | bytes) -> str:
    return hashlib.sha256(os.fsencode(content)).hexdigest()


def stamp_of(path: str | bytes) -> Stamp | None:
    """A file's size, inode, and times of modification and of change. None if there is no such file."""
    try:
        status = os.stat(path)  # noqa: PTH116  (building a Path costs more than the call)
    except OSError:
        return None
    return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns


def is_settled(changed_ns: int) -> bool:
    """Whether any later edit would change the file's times."""
    has_coarse_clock = changed_ns % 10_000_000 == 0
    return time.time_ns() - changed_ns > (_COARSE_TICK_NS if has_coarse_clock else _TICK_NS)


def let_settle() -> None:
    """Waits until what was just written counts as settled, also by the file system's own clock, which lags."""
    time.sleep(1.5 * _TICK_NS / 1e9)
