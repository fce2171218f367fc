"""SCons as a child process. It waits for its orders, and ends with its parent, however that dies."""

import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

import msgspec

from ascbuild.builder.orders import Errand, Orders, Outcome, Remotely
from ascbuild.errors import UnavailableError
from ascbuild.hosts.runner import processes
from ascbuild.hosts.runner.builds import Ran
from ascbuild.resources import python_environment

_SCONSTRUCT = Path(__file__).resolve().with_name("SConstruct")


class SCons:
    def __init__(self, build_dir: Path, jobs: int) -> None:
        self.build_dir, self._jobs = build_dir, jobs
        self._started: tuple[subprocess.Popen[bytes], IO[str]] | None = None
        self._opened = ExitStack()
        self._is_busy = False

    def start(self) -> tuple[subprocess.Popen[bytes], IO[str]]:
        """The process and its log. `run` starts it too."""
        if not self._started:
            log = self._opened.enter_context(tempfile.TemporaryFile("w+", dir=self.build_dir))  # noqa: SIM115
            options = ["--silent", "--keep-going", "--no-site-dir", f"--jobs={self._jobs}"]
            argv = [sys.executable, "-m", "SCons", "-f", str(_SCONSTRUCT), *options]
            environment = python_environment() | {"SCONSFLAGS": ""}
            child = processes.helper(argv, cwd=self.build_dir, env=environment, stdout=subprocess.PIPE, stderr=log)
            self._started = self._opened.enter_context(child), log
        return self._started

    def run(self, orders: Orders, remotely: Remotely | None) -> Iterator[Outcome]:
        """The first exception in `remotely` fails all later remote steps, and is raised at the end."""
        child, log = self.start()
        telling, errors = threading.Lock(), list[Exception]()

        def tell(message: object) -> None:
            assert child.stdin
            # The child may have ended, and its input be closed.
            with telling, suppress(BrokenPipeError, ValueError):
                child.stdin.write(msgspec.json.encode(message) + b"\n")
                child.stdin.flush()

        def answer(errand: Errand) -> None:
            ran = Ran("", 1, "not run")
            try:
                if remotely and not errors:
                    ran = remotely(orders.steps[errand.index], errand.written, orders.timeout)
            except Exception as error:
                errors.append(error)
            tell((errand.index, ran))

        self._is_busy, waiting, failed = True, len(orders.steps), False
        tell(orders)
        while waiting and child.stdout and (line := child.stdout.readline()).endswith(b"\n"):
            if isinstance(message := msgspec.json.decode(line, type=Errand | Outcome), Errand):
                threading.Thread(target=answer, args=[message], daemon=True).start()
            else:
                waiting, failed = waiting - 1, failed or message.status == "failed"
                yield message
        self._is_busy = waiting > 0
        if errors:
            raise errors[0]
        if waiting and not failed:
            log.seek(0)
            raise UnavailableError(f"SCons stopped before the build was done; run it again.\n{log.read()}".strip())

    def close(self) -> None:
        """SCons gets a moment to remove partial outputs, but no longer: it would wait for a step on a remote host."""
        started, self._started = self._started, None
        with self._opened:
            if started and self._is_busy:
                processes.send(-started[0].pid, signal.SIGTERM)
                processes.end(started[0], grace=1)
