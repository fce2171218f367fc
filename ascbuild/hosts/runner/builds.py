"""One build step in a mirror of the client's files."""

from __future__ import annotations

import os
import re
import subprocess
import threading
from pathlib import Path
from typing import Any

from . import folders, processes, store

_ABSOLUTE_INCLUDE = re.compile(rb'^([ \t]*#[ \t]*include[ \t]*")(?=/)', re.MULTILINE)
_placing = threading.Lock()
_placed: dict[str, str] = {}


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
    commands: list[list[str]], environment: dict[str, str], folder: str, wanted: list[str], timeout: float | None
) -> dict[str, Any]:
    """Runs commands while they succeed. `files` has the content and mode of each wanted file that exists then."""
    log, done = "", {}
    for argv in commands:
        done = processes.run(argv, {**os.environ, **environment}, folder, timeout, subprocess.STDOUT)
        log += done["stdout"]
        if done["status"]:
            break
    files: list[Any] = []
    for file in map(Path, wanted):
        if done["status"] == 0 and file.is_file():
            files.append([file.read_bytes(), file.stat().st_mode & 0o777])
            store.keep(file)
        else:
            files.append(None)
    return {"program": argv[0], "status": done["status"], "timed_out": done["timed_out"], "log": log, "files": files}
