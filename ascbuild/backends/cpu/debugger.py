"""A program under gdb, on the user's terminal."""

import signal
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ascbuild.backends.programs import Ending, Invocation
from ascbuild.errors import UnavailableError
from ascbuild.hosts.runner import processes

SAVED_OPERATORS = "ASCBUILD_SAVED_OPERATORS"
"""Names the file that has the built operators of a program under gdb, whose supervisor cannot build."""
_NEVER_ENDED = 255
_NO_TIME_LIMIT = "handle SIGALRM nostop noprint nopass"
# As toolchains/cpu/runtime/host/main.cpp names them.
AT_TILING = (_NO_TIME_LIMIT, "tbreak ascbuild::host::CallTiling", "run", "step")


def at_host_fault(has_hung: bool) -> list[str]:
    alarm = "handle SIGALRM stop print nopass" if has_hung else _NO_TIME_LIMIT
    return [alarm, "break ascbuild::host::Fault", "break ascbuild::host::OnExit", "run", "backtrace 16"]


def at_kernel(entry: str) -> list[str]:
    return ["set breakpoint pending on", "tbreak ascbuild_kernel", "run", f"tbreak {entry}", "continue"]


def run_under_gdb(
    argv: Sequence[str], files: Mapping[str, Any], wanted: Sequence[str], setup: Sequence[str]
) -> dict[str, bytes]:
    """`setup` holds gdb's first commands. Returns those of the wanted files that were written."""
    with tempfile.TemporaryDirectory(prefix="ascbuild-") as name:
        for file, content in files.items():
            Path(name, file).write_bytes(content)
        _debug(argv, Path(name), setup)
        return {file: Path(name, file).read_bytes() for file in wanted if Path(name, file).exists()}


def debug_program(executable: Path, invocation: Invocation, operators: Path | None = None) -> Ending:
    """It runs as if started by hand: it prints its own findings, and then exits 1."""
    setup = [f"set environment {SAVED_OPERATORS}={operators}"] * bool(operators)
    status = _debug([str(executable), *invocation.arguments], invocation.folder, [*setup, "start"])
    if status == _NEVER_ENDED:
        raise UnavailableError("gdb was left before the program had finished, so there is no result")
    return Ending(status, "")


def _debug(argv: Sequence[str], folder: Path, setup: Sequence[str]) -> int:
    """Gives the exit status of what gdb has run."""
    command = ["gdb", "-q", "-return-child-result", "-ex", f"set cwd {folder}"]
    command += [word for line in setup for word in ("-ex", line)]
    # Ctrl-C belongs to gdb. A handler, unlike SIG_IGN, is not inherited.
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        # Standard output is kept for the result.
        with processes.started([*command, "--args", *argv], stdin=None, stdout=2) as gdb:
            return gdb.wait()
    except FileNotFoundError:
        raise UnavailableError("--gdb needs gdb on PATH; install it, as with `apt install gdb`") from None
    finally:
        signal.signal(signal.SIGINT, previous)
