"""Reading, writing and removing files on the host."""

from __future__ import annotations

import os
import shutil
from pathlib import Path


def write(path: str, data: bytes, offset: int = 0) -> None:
    """Writing at offset 0 starts the file anew."""
    file = Path(path)
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("r+b" if offset else "wb") as stream:
            stream.seek(offset)
            stream.write(data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


def read(path: str, offset: int = 0, limit: int | None = None) -> tuple[bytearray, int]:
    """Some of the file's bytes, and its whole size."""
    with Path(path).open("rb") as stream:
        size = os.fstat(stream.fileno()).st_size
        rest = max(size - offset, 0)
        data = bytearray(rest if limit is None else min(rest, limit))
        stream.seek(offset)
        del data[stream.readinto(data) :]
    return data, size


def remove(path: str) -> None:
    if Path(path).is_dir() and not Path(path).is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    elif os.path.lexists(path):
        Path(path).unlink()
