"""One launch of a CPU kernel library, in a child process (`toolchains/cpu/runtime/launcher`)."""

import math
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ascbuild.backends.findings import Finding
from ascbuild.errors import UnavailableError
from ascbuild.resources import TOOLCHAINS
from ascbuild.socs import Soc

# The launcher times the kernel itself; this covers its loading and saving, and a launcher that is stuck.
_GRACE_SECONDS = 60
_PRINTED_LIMIT = 1 << 20


@dataclass(frozen=True)
class Argument:
    """A kernel argument. `size` is in bytes, or for an alias the position of the argument that it repeats."""

    name: str
    role: Literal["in", "out", "inout", "workspace", "null", "alias"]
    size: int = 0
    content: NDArray[Any] | None = None


@dataclass(frozen=True)
class Launched:
    buffers: dict[int, NDArray[np.uint8]]
    """The bytes of each out and inout argument, by position. Empty when a finding ended the launch."""
    findings: tuple[Finding, ...]
    printed: str


def launch(
    launcher: Path, library: Path, soc: Soc, key: int, cores: int, arguments: Sequence[Argument], timeout: float
) -> Launched:
    physical_cores = soc.vector_cores if soc.split_cores else soc.cube_cores
    command = [launcher, library, key, cores, physical_cores, soc.ub_bytes, soc.kernel_workspace_bytes]
    command.append(math.ceil(timeout * 1000))
    with tempfile.TemporaryDirectory(prefix="ascbuild-") as name:
        folder = Path(name)
        for position, argument in enumerate(arguments):
            command += [argument.role, argument.name, argument.size]
            if argument.content is not None:
                argument.content.tofile(folder / str(position))
        with (folder / "printed").open("w+", encoding="utf-8", errors="replace") as output:
            try:
                status = subprocess.run(
                    [str(word) for word in command],
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    timeout=timeout + _GRACE_SECONDS,
                ).returncode
            except subprocess.TimeoutExpired:
                status = -signal.SIGALRM
            output.seek(0)
            printed = output.read(_PRINTED_LIMIT)
        saved = [position for position, argument in enumerate(arguments) if argument.role in ("out", "inout")]
        if status != 0 or not all((folder / str(position)).exists() for position in saved):
            return Launched({}, (_finding(folder / "finding", status, library, timeout),), printed)
        return Launched({position: np.fromfile(folder / str(position), np.uint8) for position in saved}, (), printed)


def _finding(report: Path, status: int, library: Path, timeout: float) -> Finding:
    fields = report.read_text(encoding="utf-8", errors="replace").split("\0")[:-1] if report.exists() else []
    if len(fields) < 3:
        ending = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return Finding("crash", f"the kernel's process ended early: {ending}")
    kind, message, core, *places = fields
    if kind == "environment":
        raise UnavailableError(message)
    if kind == "timeout":
        message += f" within {timeout:g} s; look for an endless loop, or raise --timeout"
    file, line = next(_user_lines(places, library), (None, None))
    return Finding(kind, message, file, line, int(core) if int(core) >= 0 else None)


def _user_lines(places: list[str], library: Path) -> Iterator[tuple[Path, int]]:
    """The lines of the user's source among `file:line` texts and code offsets, innermost first."""
    for place in places:
        for text in _source_lines(place, library) if place.startswith("0x") else [place]:
            name, _, line = text.partition(" (discriminator")[0].rpartition(":")
            file = Path(name).resolve()
            ours = file.is_relative_to(TOOLCHAINS) or file.is_relative_to(library.parent) or name.startswith("/usr/")
            if line.isdigit() and int(line) and not ours and file.is_file():
                yield file, int(line)


def _source_lines(offset: str, library: Path) -> list[str]:
    if tool := shutil.which("addr2line") or shutil.which("llvm-addr2line"):
        found = subprocess.run([tool, "-i", "-e", library, offset], capture_output=True, text=True, errors="replace")
        return found.stdout.splitlines()
    return []
