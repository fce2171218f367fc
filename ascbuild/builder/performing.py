"""Runs one step, judges what it wrote, and records it."""

import errno
import glob
import os
import re
import signal
import time
import uuid
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from ascbuild import inventory
from ascbuild.builder.cache import Cache
from ascbuild.builder.cann.outputs import finish_kernel
from ascbuild.builder.compiler import ENGLISH
from ascbuild.builder.diagnostics import has_errors
from ascbuild.builder.ledger import Ledger
from ascbuild.builder.orders import Orders, Outcome
from ascbuild.builder.relay import Order, ask
from ascbuild.builder.step import Step
from ascbuild.hosts.runner import processes

_DISK_FULL = "the disk is full; free some space, or choose another --build-dir"


def run_step(index: int, step: Step, orders: Orders, ledger: Ledger, cache: Cache) -> Outcome:
    relay, timeout = orders.relay if orders.relay and index in orders.relay.steps else None, orders.timeout
    suffix = f".{uuid.uuid4().hex}.part"
    written = {output: Path(output + suffix * (output in step.argv)) for output in step.outputs}
    if step.depfile:
        # The compiler of a build that was killed may still be writing its own.
        written[step.depfile] = Path(step.depfile + suffix * (step.depfile in step.argv and not relay))
    clock, succeeded = time.monotonic(), False
    try:
        start = ledger.begin(step)
        with ExitStack() as stack:
            if step.folder and step.empties_folder:
                stack.enter_context(inventory.lent_to_tool(Path(step.folder)))
            _prepare(step)
            if relay:
                tool, status, log = _run_remotely(relay.address, index, step, written, timeout)
            else:
                tool, status, log = _run_commands(step, written, timeout)
        trouble = _trouble(tool, status, log)
        if not trouble and (status != 0 or _reports_failure(step, log, written)):
            return Outcome("failed", log=log)
        if trouble := trouble or _bad_outputs(step, log, written):
            return Outcome("failed", log=f"{trouble}\n{log}".strip(), broken_tool=True)
        record = ledger.witness(step, start, written)
        for name, path in written.items():
            path.replace(name)
        if record:
            ledger.keep(step, record)
        succeeded = True
    except TimeoutError:
        return Outcome("failed", log=f"{step.argv[0]} took over {timeout:g} s; raise --timeout", broken_tool=True)
    except FileExistsError as error:
        written.clear()
        return Outcome("failed", log=f"{error.filename}: {error.strerror}", broken_tool=True)
    except OSError as error:
        why = _DISK_FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else f"cannot run {step.argv[0]}: {error}"
        return Outcome("failed", log=why, broken_tool=True)
    finally:
        for path in () if succeeded else written.values():
            with suppress(OSError):
                path.unlink()
    built = Outcome("built", log=log, seconds=time.monotonic() - clock)
    try:
        if record:
            cache.store(step, record)
    except OSError as error:
        return replace(built, unstored=error.strerror or str(error))
    return built


def _prepare(step: Step) -> None:
    for output in map(Path, filter(None, (*step.outputs, step.depfile))):
        inventory.claim(output)
        output.parent.mkdir(parents=True, exist_ok=True)
        # With what a build that was killed has left.
        for old in (output, *output.parent.glob(f"{glob.escape(output.name)}.*.part")):
            old.unlink(missing_ok=True)


def _run_commands(step: Step, written: dict[str, Path], timeout: float | None) -> tuple[str, int, str]:
    """The last tool that ran, its exit status, and what all of them printed."""
    environment = os.environ | dict(step.environment) | ENGLISH
    log = ""
    for argv in step.commands:
        ran = processes.run([str(written.get(word, word)) for word in argv], environment, step.folder, timeout)
        if ran.timed_out:
            raise TimeoutError
        log += ran.stdout + ran.stderr
        if ran.status or not written[step.outputs[0]].is_file():
            break
    return argv[0], ran.status, log


def _run_remotely(
    address: str, index: int, step: Step, written: dict[str, Path], timeout: float | None
) -> tuple[str, int, str]:
    commands = [[str(written.get(word, word)) for word in argv] for argv in step.commands]
    outputs = [str(written[output]) for output in step.outputs]
    result = ask(address, Order(index, commands, dict(step.environment) | ENGLISH, outputs, timeout))
    if result.timed_out:
        raise TimeoutError
    return result.program, result.status, result.log


def _trouble(tool: str, status: int, log: str) -> str | None:
    if status == -signal.SIGKILL or (status and "Killed" in log):
        return f"{tool} was killed, which usually means that memory ran out; try fewer jobs with -j"
    if status < 0:
        return f"{tool} crashed: {signal.strsignal(-status)}"
    if status and "No space left on device" in log:
        return _DISK_FULL
    return None


def _missing(step: Step, written: dict[str, Path]) -> list[str]:
    by_tools = step.outputs[:1] if step.kernel and step.kernel.draft else step.outputs
    return [name for name in by_tools if not (written[name].is_file() and written[name].stat().st_size)]


def _reports_failure(step: Step, log: str, written: dict[str, Path]) -> bool:
    """Whether a command that exited 0 has said what is wrong with the source."""
    return bool(step.refuses and re.search(step.refuses, log)) or bool(_missing(step, written) and has_errors(log))


def _bad_outputs(step: Step, log: str, written: dict[str, Path]) -> str | None:
    if missing := _missing(step, written):
        return f"{step.argv[0]} reported success but did not write {missing[0]}"
    wrong = step.kernel and finish_kernel(step.kernel, written[step.outputs[0]], written[step.outputs[1]], log)
    return f"{step.argv[0]} {wrong}" if wrong else None
