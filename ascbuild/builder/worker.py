"""The SCons side of a build: it runs each step, judges what that wrote, records it, and tells its parent."""

import errno
import glob
import re
import signal
import sys
import threading
import time
import uuid
from contextlib import ExitStack, nullcontext
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import msgspec

from ascbuild import inventory
from ascbuild.builder.cache import Cache
from ascbuild.builder.cann.outputs import finish_kernel
from ascbuild.builder.compiler import ENGLISH
from ascbuild.builder.diagnostics import has_errors
from ascbuild.builder.ledger import Ledger
from ascbuild.builder.orders import Errand, Orders, Outcome
from ascbuild.builder.step import Step
from ascbuild.hosts.runner import builds, processes
from ascbuild.hosts.runner.builds import Ran

_DISK_FULL = "the disk is full; free some space, or choose another --build-dir"


def declare(environment: Any) -> list[Any]:
    """Steps are aliases named by number, so that no path of the user's meets SCons's `$` and `#` syntax."""
    orders = msgspec.json.decode(sys.stdin.buffer.readline(), type=Orders)
    worker = _Worker(orders)
    # A parent that was killed no longer holds the build directory's lock.
    processes.end_with_parent(worker.hear)
    makers: dict[str, Any] = {}
    aliases = []
    for index, step in enumerate(orders.steps):
        before = [makers[path] for path in step.needs if path in makers]
        alias = environment.Alias(f"step-{index}", before, environment.Action(worker.act, None))
        aliases.append(environment.AlwaysBuild(alias))
        makers |= dict.fromkeys(step.outputs, alias)
    return aliases


class _Worker:
    """Not closures, since SCons would hash all that they refer to."""

    def __init__(self, orders: Orders) -> None:
        self._orders = orders
        self._answers = {index: SimpleQueue[Ran]() for index in orders.remote}
        self._ledger = Ledger(Path(orders.build_dir))
        self._cache = Cache(orders.space, self._ledger)
        self._telling = threading.Lock()

    def hear(self, line: bytes) -> None:
        index, ran = msgspec.json.decode(line, type=tuple[int, Ran])
        self._answers[index].put(ran)

    def _tell(self, message: Errand | Outcome) -> None:
        with self._telling:
            sys.stdout.buffer.write(msgspec.json.encode(message) + b"\n")
            sys.stdout.flush()

    def _ask(self, index: int, written: dict[str, str]) -> Ran:
        self._tell(Errand(index, written))
        return self._answers[index].get()

    def act(self, target: Any, source: Any, env: Any) -> int:
        index = int(target[0].name.removeprefix("step-"))
        step = self._orders.steps[index]
        # An earlier step may have been rebuilt to the same bytes.
        if not (reason := self._ledger.why(step)):
            outcome = Outcome("up_to_date")
        elif self._cache.restore(step):
            outcome = Outcome("cached")
        else:
            outcome = self._run(index, step)
        outcome.index, outcome.reason = index, reason or ""
        self._tell(outcome)
        return outcome.status == "failed"

    def _run(self, index: int, step: Step) -> Outcome:
        is_remote, timeout = index in self._answers, self._orders.timeout
        suffix = f".{uuid.uuid4().hex}.part"
        written = {output: output + suffix * (output in step.argv) for output in step.outputs}
        if step.depfile:
            # The compiler of a build that was killed may still be writing its own.
            written[step.depfile] = step.depfile + suffix * (step.depfile in step.argv and not is_remote)
        clock = time.monotonic()
        try:
            with ExitStack() as unless_done:
                start = self._ledger.begin(step)
                own_folder = step.folder if step.empties_folder else None
                with inventory.lent_to_tool(Path(own_folder)) if own_folder else nullcontext():
                    for name, temporary in written.items():
                        _make_room(Path(name))
                        unless_done.callback(Path(temporary).unlink, missing_ok=True)
                    ran = self._ask(index, written) if is_remote else _run_here(step, written, timeout)
                if failure := _failure(step, ran, written, timeout):
                    return failure
                record = self._ledger.witness(step, start, written)
                for name, temporary in written.items():
                    Path(temporary).replace(name)
                if record:
                    self._ledger.keep(step, record)
                unless_done.pop_all()
        except FileExistsError as error:
            return _broken(f"{error.filename}: {error.strerror}")
        except OSError as error:
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            return _broken(_DISK_FULL if is_full else f"cannot run {step.argv[0]}: {error}")
        built = Outcome("built", log=ran.log, seconds=time.monotonic() - clock)
        try:
            if record:
                self._cache.store(step, record)
        except OSError as error:
            built.unstored = error.strerror or str(error)
        return built


def _make_room(output: Path) -> None:
    inventory.claim(output)
    output.parent.mkdir(parents=True, exist_ok=True)
    # With what a build that was killed has left.
    for old in (output, *output.parent.glob(f"{glob.escape(output.name)}.{'[0-9a-f]' * 32}.part")):
        old.unlink(missing_ok=True)


def _run_here(step: Step, written: dict[str, str], timeout: float | None) -> Ran:
    environment = dict(step.environment) | ENGLISH
    return builds.run(step.commands_writing(written), environment, step.folder, written[step.outputs[0]], timeout)


def _failure(step: Step, ran: Ran, written: dict[str, str], timeout: float | None) -> Outcome | None:
    if ran.timed_out:
        return _broken(f"{step.argv[0]} took over {timeout:g} s; raise --timeout")
    if ran.status == -signal.SIGKILL or (ran.status and "Killed" in ran.log):
        cause = "which usually means that memory ran out; try fewer jobs with -j"
        return _broken(f"{ran.program} was killed, {cause}", ran.log)
    if ran.status < 0:
        return _broken(f"{ran.program} crashed: {signal.strsignal(-ran.status)}", ran.log)
    if ran.status and "No space left on device" in ran.log:
        return _broken(_DISK_FULL, ran.log)
    files = {name: Path(written[name]) for name in step.outputs}
    by_tools = step.outputs[:1] if step.kernel and step.kernel.draft else step.outputs
    missing = [name for name in by_tools if not (files[name].is_file() and files[name].stat().st_size)]
    # Some tools say what is wrong with the source, and exit 0.
    if ran.status or (step.refuses and re.search(step.refuses, ran.log)) or (missing and has_errors(ran.log)):
        return Outcome("failed", log=ran.log)
    if missing:
        return _broken(f"{step.argv[0]} reported success but did not write {missing[0]}", ran.log)
    wrong = step.kernel and finish_kernel(step.kernel, files[step.outputs[0]], files[step.outputs[1]], ran.log)
    return _broken(f"{step.argv[0]} {wrong}", ran.log) if wrong else None


def _broken(why: str, log: str = "") -> Outcome:
    return Outcome("failed", log=f"{why}\n{log}".strip(), broken_tool=True)
