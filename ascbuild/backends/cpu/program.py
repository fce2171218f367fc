"""Runs a program that the CPU toolchain has built, under the checker."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT, Popen

from ascbuild.backends.cpu.protocol import Record
from ascbuild.backends.cpu.supervision import Supervision, Terms, Tile
from ascbuild.backends.cpu.trails import explained, refuse_if_unsupported
from ascbuild.backends.findings import Finding
from ascbuild.backends.programs import Ending, Invocation
from ascbuild.backends.transcript import Transcript
from ascbuild.builder.places import Places
from ascbuild.errors import UnavailableError
from ascbuild.hosts.local import LocalHost
from ascbuild.hosts.runner import processes
from ascbuild.socs import Soc

# For the runtime to say where the program was when its time was up.
_GRACE_SECONDS = 5


def run_program(executable: Path, soc: Soc, places: Places, invocation: Invocation, tile: Tile | None = None) -> Ending:
    terms = Terms(executable.absolute(), soc, places, invocation.check, invocation.timeout, tile=tile)
    ours, theirs = socket.socketpair()
    transcript = Transcript(places.real)
    with ours, theirs, transcript, ExitStack() as stack:
        child = _start(stack, terms.executable, invocation, theirs)
        theirs.close()
        for pipe, shown in ((child.stdout, sys.stdout), (child.stderr, sys.stderr)):
            if pipe:
                transcript.follow(pipe, shown if invocation.is_attached else None)
        limit = stack.enter_context(_TimeLimit(child, ours, invocation.timeout))
        supervision = Supervision(ours, lambda hello: terms, settling=limit.paused)
        supervision.serve()
        child.wait()
    findings, is_stopped = supervision.faults, supervision.is_stopped
    if limit.is_up and not is_stopped:
        ending = explained(Record("timeout", "the program did not end"), invocation.timeout, LocalHost())
        findings, is_stopped = [*findings, Finding(ending.kind, ending.message)], True
    refuse_if_unsupported(findings, Path.cwd())
    status = None if is_stopped else child.returncode
    warnings = tuple(supervision.warnings)
    return Ending(status, transcript.text, tuple(findings), warnings, supervision.launches, transcript.is_cut)


def _start(stack: ExitStack, executable: Path, invocation: Invocation, connection: socket.socket) -> Popen[bytes]:
    is_attached = invocation.is_attached
    started = processes.started(
        [str(executable), *invocation.arguments],
        stdin=None if is_attached else DEVNULL,
        stdout=PIPE,
        # Only one pipe keeps the order of the two streams.
        stderr=PIPE if is_attached and not _are_streams_one() else STDOUT,
        cwd=invocation.folder,
        env=os.environ | {"ASCBUILD_SUPERVISOR": str(connection.fileno())},
        pass_fds=[connection.fileno()],
        # In a session of its own it could not read the terminal.
        start_new_session=not is_attached,
    )
    try:
        return stack.enter_context(started)
    except OSError as error:
        raise UnavailableError(f"cannot start {executable} in {invocation.folder}: {error.strerror}") from None


def _are_streams_one() -> bool:
    with suppress(OSError):
        return os.path.sameopenfile(sys.stdout.fileno(), sys.stderr.fileno())
    return False


class _TimeLimit:
    """First asks the runtime to end the program, and then ends it by force."""

    def __init__(self, child: Popen[bytes], connection: socket.socket, seconds: float) -> None:
        self.is_up = False
        self._child, self._connection, self._deadline = child, connection, time.monotonic() + seconds
        self._is_over, self._clock = threading.Event(), threading.Lock()

    def __enter__(self) -> "_TimeLimit":
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over.set()

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._clock:
            start = time.monotonic()
            yield
            self._deadline += time.monotonic() - start

    def _watch(self) -> None:
        while not self._is_over.wait(min(self._deadline - time.monotonic(), threading.TIMEOUT_MAX)):
            with self._clock:
                if time.monotonic() < self._deadline or self._is_over.is_set():
                    continue
                if self.is_up:
                    processes.kill_tree(self._child.pid)
                    # What the program has forked may still hold the other end.
                    with suppress(OSError):
                        self._connection.shutdown(socket.SHUT_RDWR)
                    return
                self.is_up, self._deadline = True, time.monotonic() + _GRACE_SECONDS
                self._child.send_signal(signal.SIGXCPU)
