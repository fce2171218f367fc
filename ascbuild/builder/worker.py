"""The SCons side of a build: it declares the steps, runs each, and reports one JSON line per step to its parent."""

import sys
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from ascbuild.builder.cache import Cache
from ascbuild.builder.ledger import Ledger
from ascbuild.builder.orders import Orders, Outcome
from ascbuild.builder.performing import run_step
from ascbuild.builder.step import Step
from ascbuild.hosts.runner import processes


def declare(environment: Any) -> list[Any]:
    """Steps are aliases named by number, so that no path of the user's meets SCons's `$` and `#` syntax."""
    orders = msgspec.json.decode(sys.stdin.buffer.readline(), type=Orders)
    # A parent that was killed no longer holds the build directory's lock.
    processes.end_with_parent()
    ledger = Ledger(Path(orders.build_dir))
    cache = Cache(orders.space, ledger)
    reporting = threading.Lock()

    def perform(index: int, step: Step) -> Outcome:
        # An earlier step may have been rebuilt to the same bytes.
        if not (reason := ledger.why(step)):
            return Outcome("up_to_date")
        if cache.restore(step):
            return Outcome("cached", reason)
        return replace(run_step(index, step, orders, ledger, cache), reason=reason)

    def act(index: int, target: Any, source: Any, env: Any) -> int:
        outcome = replace(perform(index, orders.steps[index]), index=index)
        with reporting:
            sys.stdout.buffer.write(msgspec.json.encode(outcome) + b"\n")
            sys.stdout.flush()
        return outcome.status == "failed"

    makers: dict[str, Any] = {}
    aliases = []
    for index, step in enumerate(orders.steps):
        before = [makers[path] for path in step.needs if path in makers]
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
