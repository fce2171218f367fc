"""What kind of machine this is, and which build tools it has."""

from __future__ import annotations

import os
import re
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import processes

_PROBE_SECONDS = 60


@dataclass(frozen=True)
class Machine:
    system: str
    cpu: str
    python: str
    glibc: list[int]
    libstdcxx: list[int]


@dataclass(frozen=True)
class FoundCompiler:
    path: str
    macros: str
    stamp: list[int]
    """Changes when the compiler is replaced."""


def describe() -> Machine:
    python = ".".join(map(str, sys.version_info[:3]))
    return Machine(os.uname().sysname, os.uname().machine, python, _glibc(), _libstdcxx())


def which(names: list[str]) -> dict[str, str | None]:
    return {name: shutil.which(name) for name in names}


def device_nodes() -> list[str]:
    return sorted(map(str, Path("/dev").glob("davinci[0-9]*")))


def compiler_names(defaults: list[str]) -> list[str]:
    return [os.environ["CXX"]] if os.environ.get("CXX") else defaults


def compiler(name: str) -> FoundCompiler | None:
    path = shutil.which(name)
    if not path:
        return None
    macros = processes.run([path, "-x", "c++", "-dM", "-E", "-"], timeout=_PROBE_SECONDS).stdout
    status = Path(path).stat()
    return FoundCompiler(path, macros, [status.st_size, status.st_mtime_ns])


def _glibc() -> list[int]:
    with suppress(ValueError, OSError):
        return _numbers(os.confstr("CS_GNU_LIBC_VERSION") or "")
    return []


def _libstdcxx() -> list[int]:
    """The file behind libstdc++.so.6 has its version in its name."""
    with suppress(ImportError, OSError):
        import ctypes

        ctypes.CDLL("libstdc++.so.6")
        names = re.findall(rb"/libstdc\+\+\.so\.([\d.]+)", Path("/proc/self/maps").read_bytes())
        return max((_numbers(name.decode()) for name in names), default=[])
    return []


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]
