"""The SCons side of a build: it declares the steps, runs each, and reports one JSON line per step to its parent."""

import os
import signal
import subprocess
import sys
import threading
import time
import uuid
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import msgspec

from ascbuild.builder.ledger import Ledger
from ascbuild.builder.plan import Step
from ascbuild.files import FileHashes


@dataclass(frozen=True)
class Orders:
    steps: tuple[Step, ...]
    ledger: str
    hashes: str
    timeout: float | None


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
        outcome = _perform(index, orders.steps[index], ledger, orders.timeout)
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


def _perform(index: int, step: Step, ledger: Ledger, timeout: float | None) -> Outcome:
    # An earlier step may have been rebuilt to the same bytes.
    if ledger.is_current(step):
        return Outcome(index, "up_to_date")
    suffix = f".{uuid.uuid4().hex}.part"
    written = {output: Path(output + suffix * (output in step.argv)) for output in step.outputs}
    clock = time.monotonic()
    try:
        started, inputs = ledger.begin(step)
        for output in map(Path, step.outputs):
            output.parent.mkdir(parents=True, exist_ok=True)
            output.unlink(missing_ok=True)
        status, log = _run([str(written.get(word, word)) for word in step.argv], timeout)
        if trouble := _trouble(step, status, log, written):
            return Outcome(index, "failed", f"{trouble}\n{log}".strip(), broken_tool=True)
        if status != 0:
            return Outcome(index, "failed", log)
        for name, path in written.items():
            path.replace(name)
        ledger.record(step, started, inputs)
        return Outcome(index, "built", log, time.monotonic() - clock)
    except subprocess.TimeoutExpired:
        return Outcome(index, "failed", f"{step.argv[0]} took over {timeout:g} s; raise --timeout", broken_tool=True)
    except OSError as error:
        return Outcome(index, "failed", f"cannot run {step.argv[0]}: {error}", broken_tool=True)
    finally:
        for path in written.values():
            if path.name.endswith(suffix):
                path.unlink(missing_ok=True)


def _run(argv: list[str], timeout: float | None) -> tuple[int, str]:
    done = subprocess.run(
        argv,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        # Diagnostics are parsed, so they must be in English.
        env=os.environ | {"LC_ALL": "C.UTF-8", "LANGUAGE": ""},
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
    )
    return done.returncode, done.stdout


def _trouble(step: Step, status: int, log: str, written: dict[str, Path]) -> str | None:
    tool = step.argv[0]
    if status == -signal.SIGKILL or (status and "Killed" in log):
        return f"{tool} was killed, which usually means that memory ran out; try fewer jobs with -j"
    if status < 0:
        return f"{tool} crashed: {signal.strsignal(-status)}"
    if status and "No space left on device" in log:
        return "the disk is full; free some space, or choose another --build-dir"
    missing = [name for name, path in written.items() if not (path.is_file() and path.stat().st_size)]
    return f"{tool} reported success but did not write {missing[0]}" if status == 0 and missing else None
