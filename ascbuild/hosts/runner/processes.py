"""The one way to start a child process, and to end it together with everything that it started."""

from __future__ import annotations

import os
import signal
import subprocess
import threading
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, Callable, ContextManager, Iterator, Mapping, Sequence

# A process that is stuck in a driver outlives SIGKILL.
_EXIT_SECONDS = 10


@dataclass(frozen=True)
class Completed:
    status: int
    """Negative for a signal."""
    stdout: str
    stderr: str
    timed_out: bool


class Group:
    """Children that end together, whichever threads wait for them."""

    def __init__(self) -> None:
        self.children: set[Popen[bytes]] = set()
        self.is_ended = False

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """What this thread starts within the block belongs to the group."""
        token = _group.set(self)
        try:
            yield
        finally:
            _group.reset(token)

    def end(self) -> None:
        self.is_ended = True
        for child in list(self.children):
            end(child)


_group: ContextVar[Group] = ContextVar("group")


@contextmanager
def started(argv: Sequence[str], stdin: Any = DEVNULL, **options: Any) -> Iterator[Popen[bytes]]:
    """A child that lasts no longer than the block, or than its group. The options are Popen's."""
    group = _group.get(Group())
    # In two steps, since a Ctrl-C may arrive after the fork and before the constructor returns.
    child: Popen[bytes] = Popen.__new__(Popen)
    try:
        Popen.__init__(child, argv, stdin=stdin, **options)
    except BaseException:
        if getattr(child, "pid", None):
            end(child)
        raise
    try:
        # Added before the flag is read, so that `Group.end` cannot miss it.
        group.children.add(child)
        if group.is_ended:
            end(child)
        yield child
    finally:
        end(child)
        group.children.discard(child)
        if options.get("start_new_session"):
            # With what it left behind, if it crashed.
            send(-child.pid, signal.SIGKILL)
        for pipe in filter(None, (child.stdin, child.stdout, child.stderr)):
            with suppress(BrokenPipeError):
                pipe.close()


def helper(argv: Sequence[str], **options: Any) -> ContextManager[Popen[bytes]]:
    """A child that reads orders from its input and then calls `end_with_parent`. No terminal's Ctrl-C reaches it."""
    return started(argv, PIPE, start_new_session=True, **options)


def end_with_parent(hear: Callable[[bytes], None] = lambda line: None) -> None:
    """In a helper. The parent holds its input open, so the parent's end is seen even after a SIGKILL.

    `hear` gets each further line that the parent sends.
    """
    lifeline = os.fdopen(take_input(), "rb")

    def watch() -> None:
        for line in lifeline:
            if line.endswith(b"\n"):
                hear(line)
        kill_tree(os.getpid())
        # The whole group at once, since other threads may still be starting children.
        send(-os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def take_input() -> int:
    """Moves standard input to where neither other code nor a child can read it."""
    descriptor = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return descriptor


def text(output: bytes) -> str:
    return output.decode("utf-8", "replace")


def run(
    argv: Sequence[str],
    environment: Mapping[str, str] | None = None,
    folder: str | None = None,
    timeout: float | None = None,
    errors: int = PIPE,
    decode: Callable[[bytes], str] = text,
) -> Completed:
    """Run a command, with no shell. `environment` replaces the host's own."""
    with started(argv, env=environment, cwd=folder, stdout=PIPE, stderr=errors) as child:
        timed_out = False
        try:
            stdout, stderr = child.communicate(timeout=timeout)
        except subprocess.TimeoutExpired as expired:
            timed_out, stdout, stderr = True, expired.stdout or b"", expired.stderr or b""
    return Completed(child.returncode, decode(stdout), text(stderr or b""), timed_out)


def wait(child: Popen[bytes], timeout: float) -> int | None:
    """The exit status, or None if it had to be ended. A timer, because `Popen.wait` would poll, up to 50 ms late."""
    is_late = threading.Event()

    def give_up() -> None:
        is_late.set()
        kill_tree(child.pid)

    timer = threading.Timer(min(timeout, threading.TIMEOUT_MAX), give_up)
    try:
        timer.start()
        child.wait()
    finally:
        timer.cancel()
    return None if is_late.is_set() else child.returncode


def end(child: Popen[bytes], grace: float = 0) -> int | None:
    """Gives the child `grace` seconds to end by itself. The exit status, or None if it cannot be ended."""
    with suppress(subprocess.TimeoutExpired):
        return child.wait(grace)
    kill_tree(child.pid)
    with suppress(subprocess.TimeoutExpired):
        return child.wait(_EXIT_SECONDS)
    return None


def kill_tree(root: int) -> None:
    """Parents first, each with the process group that it leads, and never this process.

    None is stopped beforehand to hold it still: it would stay stopped for ever if we were killed before the next step.
    """
    killed = {os.getpid()}
    while True:
        family, children = [root], _children()
        for pid in family:
            family += children.pop(pid, [])
        living = [pid for pid in family if pid not in killed]
        if not living:
            return
        for pid in living:
            send(-pid, signal.SIGKILL)
            send(pid, signal.SIGKILL)
        killed.update(living)


def _children() -> dict[int, list[int]]:
    children: dict[int, list[int]] = {}
    for entry in Path("/proc").iterdir():
        if entry.name.isdigit():
            with suppress(OSError, IndexError):
                parent = int((entry / "stat").read_bytes().rpartition(b")")[2].split()[1])
                children.setdefault(parent, []).append(int(entry.name))
    return children


def send(pid: int, number: int) -> None:
    """A negative `pid` is a process group."""
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)
