"""Running commands, and ending them together with everything that they started."""

from __future__ import annotations

import os
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Completed:
    status: int
    """Negative for a signal."""
    stdout: str
    stderr: str
    timed_out: bool


def run(
    argv: list[str],
    environment: dict[str, str] | None = None,
    folder: str | None = None,
    timeout: float | None = None,
    errors: int = subprocess.PIPE,
) -> Completed:
    """Run a command, with no shell. `environment` replaces the host's own. A timeout kills its children too."""
    with subprocess.Popen(
        argv, env=environment, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
    ) as child:
        timed_out = False
        try:
            stdout, stderr = child.communicate(timeout=timeout)
        except subprocess.TimeoutExpired as expired:
            timed_out, stdout, stderr = True, expired.stdout or b"", expired.stderr or b""
        finally:
            kill(child)
    return Completed(child.returncode, text(stdout), text(stderr or b""), timed_out)


def text(output: bytes) -> str:
    return output.decode("utf-8", "replace")


def kill(child: subprocess.Popen[bytes]) -> None:
    if child.poll() is None:
        kill_descendants(child.pid)
        child.kill()


def kill_descendants(ancestor: int) -> None:
    """Each is stopped first, so that none can start another or lose its parent while we look."""
    stopped: set[int] = set()
    if ancestor != os.getpid():
        stopped.add(ancestor)
        _send(ancestor, signal.SIGSTOP)
    while True:
        found = {pid for pid, parent in _parents().items() if parent == ancestor or parent in stopped} - stopped
        if not found:
            break
        for pid in found:
            _send(pid, signal.SIGSTOP)
        stopped |= found
    for pid in stopped:
        _send(pid, signal.SIGKILL)


def _parents() -> dict[int, int]:
    parents = {}
    for entry in Path("/proc").iterdir():
        if entry.name.isdigit():
            with suppress(OSError, IndexError):
                parents[int(entry.name)] = int((entry / "stat").read_bytes().rpartition(b")")[2].split()[1])
    return parents


def _send(pid: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)
