"""One run of a program that reads and writes files in its working folder, in a single call."""

from __future__ import annotations

import os
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import folders, processes
from .calls import Failure

_PRINTED_LIMIT = 1 << 20
_PROBE_BYTES = 1 << 16


def run(argv: list[str], files: dict[str, bytes], wanted: list[str], timeout: float, keep_tail: bool) -> dict[str, Any]:
    """`status` is None after a timeout. Of long output, `printed` has the start or the tail."""
    with tempfile.TemporaryDirectory(prefix="ascbuild-") as name, Path(name, "printed").open("w+b") as output:
        for file, content in files.items():
            folders.write(f"{name}/{file}", content)
        try:
            child = subprocess.Popen(argv, cwd=name, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        except OSError as error:
            raise Failure(f"cannot start {argv[0]}: {error.strerror}. Compile the operator again.") from None
        status = None
        try:
            with suppress(subprocess.TimeoutExpired):
                status = child.wait(timeout)
        finally:
            processes.kill(child)
            child.wait()
        output.seek(max(output.seek(0, os.SEEK_END) - _PRINTED_LIMIT, 0) if keep_tail else 0)
        written = {file: folders.read(f"{name}/{file}") for file in wanted if Path(name, file).exists()}
        if status or not all(written.values()):
            # On a full disk a program cannot even say why it failed, and would take the blame.
            folders.write(f"{name}/.room", bytes(_PROBE_BYTES))
        return {"status": status, "printed": output.read(_PRINTED_LIMIT), "files": written}


def source_lines(library: str, offset: str) -> list[str] | None:
    """`file:line` for a code offset, innermost first. None if this machine has no tool for it."""
    for tool in ("addr2line", "llvm-addr2line"):
        with suppress(FileNotFoundError):
            return str(processes.run([tool, "-i", "-e", library, offset])["stdout"]).splitlines()
    return None
