"""SCons as a child process. It waits for its orders, and ends with its parent, however that dies."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from ascbuild.builder.worker import Orders, Outcome
from ascbuild.errors import UnavailableError
from ascbuild.resources import python_environment

_SCONSTRUCT = Path(__file__).resolve().with_name("SConstruct")


class SCons:
    def __init__(self, folder: Path, jobs: int) -> None:
        command = [sys.executable, "-m", "SCons", "-f", str(_SCONSTRUCT), "--silent", "--keep-going", "--no-site-dir"]
        self._log = tempfile.TemporaryFile("w+", dir=folder)  # noqa: SIM115
        self._is_busy = False
        # Its own process group lets one signal end SCons and every compiler under it.
        self._child = subprocess.Popen(
            [*command, f"--jobs={jobs}"],
            cwd=folder,
            env=python_environment() | {"SCONSFLAGS": ""},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,
        )

    def run(self, orders: Orders) -> Iterator[Outcome]:
        assert self._child.stdin and self._child.stdout
        self._is_busy, waiting, failed = True, len(orders.steps), False
        with suppress(BrokenPipeError):
            self._child.stdin.write(msgspec.json.encode(orders) + b"\n")
            self._child.stdin.flush()
        while waiting and (line := self._child.stdout.readline()).endswith(b"\n"):
            outcome = msgspec.json.decode(line, type=Outcome)
            waiting, failed = waiting - 1, failed or outcome.status == "failed"
            yield outcome
        self._is_busy = waiting > 0
        if waiting and not failed:
            self._log.seek(0)
            raise UnavailableError(
                f"SCons stopped before the build was done; run it again.\n{self._log.read()}".strip()
            )

    def close(self) -> None:
        """SCons gets a moment to remove partial outputs, but no longer: it would wait for a step on a remote host."""
        with suppress(BrokenPipeError), self._log, self._child, suppress(ProcessLookupError):
            if self._is_busy:
                os.killpg(self._child.pid, signal.SIGTERM)
                with suppress(subprocess.TimeoutExpired):
                    self._child.wait(1)
            os.killpg(self._child.pid, signal.SIGKILL)
