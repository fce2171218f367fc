"""SCons as a child process. It waits for its orders, and ends with its parent, however that dies."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec

from ascbuild.builder.orders import Orders, Outcome
from ascbuild.errors import UnavailableError
from ascbuild.resources import python_environment

_SCONSTRUCT = Path(__file__).resolve().with_name("SConstruct")


class SCons:
    def __init__(self, build_dir: Path, jobs: int) -> None:
        self.build_dir, self._jobs = build_dir, jobs
        self._started: tuple[subprocess.Popen[bytes], IO[str]] | None = None
        self._is_busy = False

    def start(self) -> tuple[subprocess.Popen[bytes], IO[str]]:
        """The process and its log. `run` starts it too."""
        if not self._started:
            log = tempfile.TemporaryFile("w+", dir=self.build_dir)  # noqa: SIM115
            options = ["--silent", "--keep-going", "--no-site-dir", f"--jobs={self._jobs}"]
            # Its own process group lets one signal end SCons and every compiler under it.
            child = subprocess.Popen(
                [sys.executable, "-m", "SCons", "-f", str(_SCONSTRUCT), *options],
                cwd=self.build_dir,
                env=python_environment() | {"SCONSFLAGS": ""},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )
            self._started = child, log
        return self._started

    def run(self, orders: Orders) -> Iterator[Outcome]:
        child, log = self.start()
        assert child.stdin and child.stdout
        self._is_busy, waiting, failed = True, len(orders.steps), False
        with suppress(BrokenPipeError):
            child.stdin.write(msgspec.json.encode(orders) + b"\n")
            child.stdin.flush()
        while waiting and (line := child.stdout.readline()).endswith(b"\n"):
            outcome = msgspec.json.decode(line, type=Outcome)
            waiting, failed = waiting - 1, failed or outcome.status == "failed"
            yield outcome
        self._is_busy = waiting > 0
        if waiting and not failed:
            log.seek(0)
            raise UnavailableError(f"SCons stopped before the build was done; run it again.\n{log.read()}".strip())

    def close(self) -> None:
        """SCons gets a moment to remove partial outputs, but no longer: it would wait for a step on a remote host."""
        if not self._started:
            return
        (child, log), self._started = self._started, None
        with suppress(BrokenPipeError), log, child, suppress(ProcessLookupError):
            if self._is_busy:
                os.killpg(child.pid, signal.SIGTERM)
                with suppress(subprocess.TimeoutExpired):
                    child.wait(1)
            os.killpg(child.pid, signal.SIGKILL)
