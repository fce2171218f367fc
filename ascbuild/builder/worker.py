"""The SCons side of a build: it declares the steps, runs each, and reports them to its parent."""

import sys
import threading
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import msgspec

from ascbuild.builder.cache import Cache
from ascbuild.builder.ledger import Ledger
from ascbuild.builder.orders import Errand, Orders, Outcome
from ascbuild.builder.performing import run_step
from ascbuild.hosts.runner import processes
from ascbuild.hosts.runner.builds import Ran


def declare(environment: Any) -> list[Any]:
    """Steps are aliases named by number, so that no path of the user's meets SCons's `$` and `#` syntax."""
    orders = msgspec.json.decode(sys.stdin.buffer.readline(), type=Orders)
    answers = {index: SimpleQueue[Ran]() for index in orders.remote}
    ledger = Ledger(Path(orders.build_dir))
    cache = Cache(orders.space, ledger)
    telling = threading.Lock()

    def hear(line: bytes) -> None:
        index, ran = msgspec.json.decode(line, type=tuple[int, Ran])
        answers[index].put(ran)

    def tell(message: Errand | Outcome) -> None:
        with telling:
            sys.stdout.buffer.write(msgspec.json.encode(message) + b"\n")
            sys.stdout.flush()

    def ask(index: int, written: dict[str, str]) -> Ran:
        tell(Errand(index, written))
        return answers[index].get()

    def act(index: int, target: Any, source: Any, env: Any) -> int:
        step = orders.steps[index]
        # An earlier step may have been rebuilt to the same bytes.
        if not (reason := ledger.why(step)):
            outcome = Outcome("up_to_date")
        elif cache.restore(step):
            outcome = Outcome("cached")
        else:
            outcome = run_step(step, orders.timeout, ledger, cache, partial(ask, index) if index in answers else None)
        outcome.index, outcome.reason = index, reason or ""
        tell(outcome)
        return outcome.status == "failed"

    # A parent that was killed no longer holds the build directory's lock.
    processes.end_with_parent(hear)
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
