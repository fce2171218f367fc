"""The SCons side of a build: it declares the steps, runs each, and reports one JSON line per step to its parent."""

import os
import re
import shutil
import signal
import sys
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import msgspec

from ascbuild.builder.cann.outputs import finish_kernel
from ascbuild.builder.diagnostics import has_errors
from ascbuild.builder.ledger import Ledger
from ascbuild.builder.plan import Step
from ascbuild.builder.relay import Order, Relay, ask
from ascbuild.files import FileHashes
from ascbuild.hosts.runner import processes

# Diagnostics are parsed, so they must be in English.
_ENGLISH = {"LC_ALL": "C.UTF-8", "LANGUAGE": ""}


@dataclass(frozen=True)
class Orders:
    steps: tuple[Step, ...]
    ledger: str
    hashes: str
    timeout: float | None
    relay: Relay | None = None


@dataclass(frozen=True)
class Outcome:
    index: int
    status: Literal["built", "up_to_date", "failed"]
    log: str = ""
    seconds: float = 0.0
    broken_tool: bool = False
    """The command did not get to judge the source: it was killed, timed out, or wrote nothing."""


def declare(environment: Any, orders_file: str) -> list[Any]:
    """Steps are aliases named by number, so that no path of the user's meets SCons's `$` and `#` syntax."""
    orders = msgspec.json.decode(Path(orders_file).read_bytes(), type=Orders)
    ledger = Ledger(Path(orders.ledger), FileHashes(Path(orders.hashes)))
    reporting = threading.Lock()

    def act(index: int, target: Any, source: Any, env: Any) -> int:
        outcome = _perform(index, orders.steps[index], ledger, orders.timeout, orders.relay)
        with reporting:
            sys.stdout.buffer.write(msgspec.json.encode(outcome) + b"\n")
            sys.stdout.flush()
        return outcome.status == "failed"

    makers: dict[str, Any] = {}
    aliases = []
    for index, step in enumerate(orders.steps):
        before = [makers[path] for path in step.inputs if path in makers]
        alias = environment.Alias(f"step-{index}", before, environment.Action(_Call(partial(act, index)), None))
        aliases.append(environment.AlwaysBuild(alias))
        makers |= dict.fromkeys(step.outputs, alias)
    return aliases


class _Call:
    """Hides a closure from SCons, which would hash all that it refers to."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def __call__(self, target: Any, source: Any, env: Any) -> Any:
        return self._function(target, source, env)


def _perform(index: int, step: Step, ledger: Ledger, timeout: float | None, relay: Relay | None) -> Outcome:
    # An earlier step may have been rebuilt to the same bytes.
    if ledger.is_current(step):
        return Outcome(index, "up_to_date")
    suffix = f".{uuid.uuid4().hex}.part"
    written = {output: Path(output + suffix * (output in step.argv)) for output in step.outputs}
    clock, succeeded = time.monotonic(), False
    try:
        started, inputs = ledger.begin(step)
        _prepare(step)
        if relay and index in relay.steps:
            tool, status, log = _run_remotely(relay.address, index, step, written, timeout)
        else:
            tool, status, log = _run_commands(step, written, timeout)
        trouble = _trouble(tool, status, log)
        if not trouble and (status != 0 or _reports_failure(step, log, written)):
            return Outcome(index, "failed", log)
        if trouble := trouble or _bad_outputs(step, log, written):
            return Outcome(index, "failed", f"{trouble}\n{log}".strip(), broken_tool=True)
        for name, path in written.items():
            path.replace(name)
        ledger.record(step, started, inputs)
        succeeded = True
        return Outcome(index, "built", log, time.monotonic() - clock)
    except TimeoutError:
        return Outcome(index, "failed", f"{step.argv[0]} took over {timeout:g} s; raise --timeout", broken_tool=True)
    except OSError as error:
        return Outcome(index, "failed", f"cannot run {step.argv[0]}: {error}", broken_tool=True)
    finally:
        for path in () if succeeded else written.values():
            with suppress(OSError):
                path.unlink()


def _prepare(step: Step) -> None:
    if step.folder and step.empties_folder:
        shutil.rmtree(step.folder, ignore_errors=True)
    for output in map(Path, step.outputs):
        output.parent.mkdir(parents=True, exist_ok=True)
        output.unlink(missing_ok=True)


def _run_commands(step: Step, written: dict[str, Path], timeout: float | None) -> tuple[str, int, str]:
    """The last tool that ran, its exit status, and what all of them printed."""
    environment = os.environ | dict(step.environment) | _ENGLISH
    log = ""
    for argv in step.commands:
        ran = processes.run([str(written.get(word, word)) for word in argv], environment, step.folder, timeout)
        if ran["timed_out"]:
            raise TimeoutError
        log += ran["stdout"] + ran["stderr"]
        if ran["status"] or not written[step.outputs[0]].is_file():
            break
    return argv[0], ran["status"], log


def _run_remotely(
    address: str, index: int, step: Step, written: dict[str, Path], timeout: float | None
) -> tuple[str, int, str]:
    commands = [[str(written.get(word, word)) for word in argv] for argv in step.commands]
    outputs = list(map(str, written.values()))
    result = ask(address, Order(index, commands, dict(step.environment) | _ENGLISH, outputs, timeout))
    if result.timed_out:
        raise TimeoutError
    return result.program, result.status, result.log


def _trouble(tool: str, status: int, log: str) -> str | None:
    if status == -signal.SIGKILL or (status and "Killed" in log):
        return f"{tool} was killed, which usually means that memory ran out; try fewer jobs with -j"
    if status < 0:
        return f"{tool} crashed: {signal.strsignal(-status)}"
    if status and "No space left on device" in log:
        return "the disk is full; free some space, or choose another --build-dir"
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
