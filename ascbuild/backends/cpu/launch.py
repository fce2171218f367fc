"""One launch of a CPU kernel library, in a child process (`toolchains/cpu/runtime/launcher`)."""

import math
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ascbuild.backends.findings import Finding
from ascbuild.errors import UnavailableError
from ascbuild.hosts.base import Host
from ascbuild.hosts.local import LocalHost
from ascbuild.hosts.runner.programs import source_lines
from ascbuild.resources import TOOLCHAINS
from ascbuild.socs import Soc

# The launcher times the kernel itself; this covers its loading and saving, and a launcher that is stuck.
_GRACE_SECONDS = 60


@dataclass(frozen=True)
class Argument:
    """A kernel argument. `size` is in bytes, or for an alias the position of the argument that it repeats."""

    name: str
    role: Literal["in", "out", "inout", "workspace", "null", "alias", "list"]
    size: int = 0
    content: NDArray[Any] | None = None


@dataclass(frozen=True)
class Launched:
    buffers: dict[int, NDArray[np.uint8]]
    """The bytes of each out and inout argument, by position. Empty when a finding ended the launch."""
    findings: tuple[Finding, ...]
    printed: str


def launch(
    launcher: Path,
    library: Path,
    soc: Soc,
    key: int,
    cores: int,
    arguments: Sequence[Argument],
    timeout: float,
    host: Host | None = None,
    root: Path = Path(),
) -> Launched:
    """A packaged library names its sources from `root`."""
    host = host or LocalHost()
    physical_cores = soc.vector_cores if soc.split_cores else soc.cube_cores
    command = [*host.upload_all([launcher, library]), key, cores, physical_cores, soc.ub_bytes]
    command += [soc.kernel_workspace_bytes, math.ceil(timeout * 1000)]
    contents = {}
    for position, argument in enumerate(arguments):
        command += [argument.role, argument.name, argument.size]
        if argument.content is not None:
            contents[str(position)] = np.ascontiguousarray(argument.content).reshape(-1).view(np.uint8).data
    saved = [str(position) for position, argument in enumerate(arguments) if argument.role in ("out", "inout")]
    ran = host.call(
        "programs",
        "run",
        argv=list(map(str, command)),
        files=contents,
        wanted=[*saved, "finding"],
        timeout=timeout + _GRACE_SECONDS,
        keep_tail=False,
    )
    files, printed = ran["files"], ran["printed"].decode(errors="replace")
    status = -signal.SIGALRM if ran["status"] is None else ran["status"]
    if status != 0 or not all(name in files for name in saved):
        return Launched({}, (_finding(files.get("finding", b""), status, library, timeout, host, root),), printed)
    return Launched({int(name): np.frombuffer(files[name], np.uint8) for name in saved}, (), printed)


def _finding(report: bytes, status: int, library: Path, timeout: float, host: Host, root: Path) -> Finding:
    fields = report.decode(errors="replace").split("\0")[:-1]
    if status == -signal.SIGXFSZ:
        raise host.no_room("an output is larger than `ulimit -f` allows")
    if len(fields) < 3:
        ending = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return Finding("crash", f"the kernel's process ended early: {ending}")
    kind, message, core, *places = fields
    if kind == "environment":
        raise UnavailableError(message if host.is_local else f"on {host.name}: {message}")
    if kind == "timeout":
        message += f" within {timeout:g} s; look for an endless loop, or raise --timeout"
    file, line = next(_user_lines(places, library, host, root), (None, None))
    return Finding(kind, message, file, line, int(core) if int(core) >= 0 else None)


def _user_lines(places: list[str], library: Path, host: Host, root: Path) -> Iterator[tuple[Path, int]]:
    """The lines of the user's source among `file:line` texts and code offsets, innermost first."""
    for place in places:
        for text in _source_lines(place, library, host) if place.startswith("0x") else [place]:
            name, _, line = text.partition(" (discriminator")[0].rpartition(":")
            file = (root / name).resolve()
            ours = file.is_relative_to(TOOLCHAINS) or file.is_relative_to(library.parent) or name.startswith("/usr/")
            if line.isdigit() and int(line) and not ours and file.is_file():
                yield file, int(line)


def _source_lines(offset: str, library: Path, host: Host) -> list[str]:
    """The host's tools come first, since ours may not read code for its CPU."""
    lines = host.call("programs", "source_lines", library=host.upload(library), offset=offset)
    return lines or source_lines(str(library), offset) or []
