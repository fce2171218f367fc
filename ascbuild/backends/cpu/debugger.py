"""`run --gdb`: the launcher under gdb, on the user's terminal."""

import signal
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ascbuild.errors import UnavailableError
from ascbuild.hosts.runner import processes


def run_under_gdb(argv: Sequence[str], files: Mapping[str, Any], wanted: Sequence[str], entry: str) -> dict[str, bytes]:
    """Stops at the function `entry`. Returns those of the wanted files that the launcher wrote."""
    setup = ["set breakpoint pending on", "tbreak ascbuild_kernel", "run", f"tbreak {entry}", "continue"]
    with tempfile.TemporaryDirectory(prefix="ascbuild-") as name:
        for file, content in files.items():
            Path(name, file).write_bytes(content)
        command = ["gdb", "-q", "-ex", f"set cwd {name}", *(word for line in setup for word in ("-ex", line))]
        # Ctrl-C belongs to gdb. A handler, unlike SIG_IGN, is not inherited.
        previous = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            with processes.started([*command, "--args", *argv], stdin=None) as gdb:
                gdb.wait()
        except FileNotFoundError:
            raise UnavailableError("--gdb needs gdb on PATH; install it, as with `apt install gdb`") from None
        finally:
            signal.signal(signal.SIGINT, previous)
        return {file: Path(name, file).read_bytes() for file in wanted if Path(name, file).exists()}
