"""A whole program on a host's NPU."""

from __future__ import annotations

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from . import cann_logs, folders, processes
from .calls import Failure

_VISIBLE = "ASCEND_RT_VISIBLE_DEVICES"
_LOGS = "ASCEND_PROCESS_LOG_PATH"
_PRINTED_LIMIT = 16 << 20


@dataclass(frozen=True)
class Ran:
    status: int | None
    """Negative for a signal, and None after a timeout."""
    printed: bytes
    errors: list[str]
    """Those that the runtime logged."""


def run(argv: list[str], folder: str, variables: dict[str, str], device: int | None, timeout: float) -> Ran:
    """With a `device`, that one is the program's device 0."""
    environment = {**os.environ, **variables}
    if device is not None:
        visible = environment.get(_VISIBLE)
        environment[_VISIBLE] = visible.split(",")[device] if visible else str(device)
    with tempfile.TemporaryDirectory(prefix="ascbuild-") as name, Path(name, "printed").open("w+b") as output:
        # The user's own folder has the logs of other runs too, so those are not read.
        environment.setdefault(_LOGS, name)
        try:
            with processes.started(argv, cwd=folder, env=environment, stdout=output, stderr=output) as child:
                status = processes.wait(child, timeout)
        except OSError as error:
            raise Failure(f"cannot start the program: {error.strerror}") from None
        if output.tell() > _PRINTED_LIMIT:
            raise Failure(f"the program printed over {_PRINTED_LIMIT >> 20} MiB; have it write a file instead")
        output.seek(0)
        return Ran(status, output.read(), cann_logs.logged_errors(name))


def lay_out(top: str, made: list[str], uploads: dict[str, str]) -> None:
    """Folders, and copies of uploads, by their paths below `top`. The copies are dated 0, which tells a later write."""
    for name in made:
        Path(top, name).mkdir(parents=True, exist_ok=True)
    for name, upload in uploads.items():
        folders.write(f"{top}/{name}", Path(upload).read_bytes())
        os.utime(f"{top}/{name}", (0, 0))


def written_below(top: str) -> dict[str, bytearray]:
    """The files that `lay_out` did not leave as they are."""
    files = (file for file in sorted(Path(top).rglob("*")) if file.is_file() and not file.is_symlink())
    return {str(file.relative_to(top)): folders.read(str(file)) for file in files if file.stat().st_mtime}
