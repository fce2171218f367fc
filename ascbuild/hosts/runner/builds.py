"""One build step, which on a remote host runs in a mirror of the client's files."""

from __future__ import annotations

import os
import re
import threading
from dataclasses import dataclass
from pathlib import Path

from . import folders, processes, store

_ABSOLUTE_INCLUDE = re.compile(rb'^([ \t]*#[ \t]*include[ \t]*")(?=/)', re.MULTILINE)
_placing = threading.Lock()
_placed: dict[str, str] = {}


@dataclass(frozen=True)
class Ran:
    program: str
    """The last that was started."""
    status: int
    log: str
    timed_out: bool = False


def place(mirror: str, files: dict[str, str], redirected: list[str], made: list[str], emptied: str | None) -> None:
    """Copy uploads to their client's paths below `mirror`. In `redirected`, absolute includes get that prefix too."""
    with _placing:
        if emptied:
            folders.remove(mirror + emptied)
        for folder in made:
            Path(mirror + folder).mkdir(parents=True, exist_ok=True)
        for name, upload in files.items():
            target = Path(mirror + name)
            if _placed.get(str(target)) != upload or not target.exists():
                content = Path(upload).read_bytes()
                folders.write(str(target), redirect_includes(content, mirror) if name in redirected else content)
                target.chmod(Path(upload).stat().st_mode)
                _placed[str(target)] = upload


def redirect_includes(source: bytes, mirror: str) -> bytes:
    return _ABSOLUTE_INCLUDE.sub(lambda start: start[1] + os.fsencode(mirror), source)


def run(
    commands: list[list[str]], environment: dict[str, str], folder: str | None, output: str, timeout: float | None
) -> Ran:
    """Runs commands while they succeed. Some tools exit 0 after failing, so each must also leave the output."""
    log = ""
    for argv in commands:
        done = processes.run(argv, {**os.environ, **environment}, folder, timeout)
        log += done.stdout + done.stderr
        if done.timed_out or done.status or not Path(output).is_file():
            break
    return Ran(argv[0], done.status, log, done.timed_out)


def run_and_collect(
    commands: list[list[str]], environment: dict[str, str], folder: str, wanted: list[str], timeout: float | None
) -> tuple[Ran, dict[str, tuple[bytes, int]]]:
    """With the content and mode of each wanted file that exists, unless a command failed."""
    ran, files = run(commands, environment, folder, wanted[0], timeout), {}
    for name, file in zip(wanted, map(Path, wanted)):
        if ran.status == 0 and file.is_file():
            files[name] = (file.read_bytes(), file.stat().st_mode & 0o777)
            store.keep(file)
    return ran, files
