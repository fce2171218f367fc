"""Reading, writing and removing files on the host."""

from __future__ import annotations

import os
import shutil
from pathlib import Path


def write(path: str, data: bytes | memoryview, offset: int = 0) -> None:
    """Writing at offset 0 starts the file anew."""
    file = Path(path)
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("r+b" if offset else "wb") as stream:
            stream.seek(offset)
            stream.write(data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


def read(path: str) -> bytearray:
    """Not bytes, so that an array over them can be written to without a copy."""
    with Path(path).open("rb") as stream:
        data = bytearray(os.fstat(stream.fileno()).st_size)
        del data[stream.readinto(data) :]
    return data


def remove(path: str) -> None:
    if Path(path).is_dir() and not Path(path).is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    elif os.path.lexists(path):
        Path(path).unlink()
