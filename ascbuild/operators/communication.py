"""Operators that communicate between devices, which ascbuild neither builds nor runs."""

import re
from collections.abc import Sequence
from pathlib import Path

from ascbuild.errors import UnsupportedError
from ascbuild.source import Reader

_HEADER = re.compile(r"(?:.*/)?(?:hccl|(?:acl)?shmem(?:_api)?)\.h")


def communicates(source: Path, include_dirs: Sequence[Path], reader: Reader) -> bool:
    """Whether a kernel includes the device side of HCCL or of shared memory."""
    files = reader.closure([source], include_dirs)
    return any(_HEADER.fullmatch(name) for file in files for name in reader.scan(file).includes)


def out_of_scope(name: str) -> UnsupportedError:
    return UnsupportedError(
        f"{name} communicates between devices (HCCL or shared memory), which is out of ascbuild's scope: "
        "it builds and runs for one device. Use its repository's own build."
    )
