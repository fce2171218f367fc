"""Brings steps up to date: from the shared cache, else through SCons, which is started only if one must run."""

from collections.abc import Sequence
from contextlib import closing, nullcontext, suppress
from pathlib import Path

from ascbuild.builder.cache import Cache
from ascbuild.builder.cache_space import CacheSpace
from ascbuild.builder.ledger import Ledger
from ascbuild.builder.mirror import Mirror
from ascbuild.builder.orders import Orders, Outcome
from ascbuild.builder.scons import SCons
from ascbuild.builder.step import Step
from ascbuild.progress import Progress


def execute(
    steps: Sequence[Step],
    root: Path,
    scons: SCons,
    timeout: float | None,
    progress: Progress,
    mirror: Mirror | None = None,
) -> dict[Step, Outcome]:
    """A step that is missing from the result did not run, because one that it needs failed."""
    space = CacheSpace.configured()
    outcomes = _settle(steps, Ledger(scons.build_dir), space)
    for step, outcome in outcomes.items():
        _explain(step, outcome, root, progress)
    if stale := [step for step in steps if step not in outcomes]:
        remote = [index for index, step in enumerate(stale) if mirror and mirror.runs(step)]
        orders = Orders(stale, str(scons.build_dir), space, timeout, remote)
        progress.start("compiling", len(stale))
        try:
            with mirror.serving(stale) if mirror and remote else nullcontext() as remotely, closing(scons):
                for outcome in scons.run(orders, remotely):
                    step = stale[outcome.index]
                    outcomes[step] = outcome
                    _explain(step, outcome, root, progress)
                    ending = f"{outcome.seconds:.1f} s" if outcome.status == "built" else outcome.status
                    progress.advance(f"{step.label} ({ending.replace('_', ' ')})")
        finally:
            progress.finish()
        if unstored := next((outcome.unstored for outcome in outcomes.values() if outcome.unstored), None):
            remedy = "set ASCBUILD_CACHE_DIR to another folder, or ASCBUILD_CACHE_SIZE to 0"
            progress.note(f"warning: cannot write to the shared cache in {space.folder}: {unstored}; {remedy}")
        with suppress(OSError):
            space.trim()
    return outcomes


def _explain(step: Step, outcome: Outcome, root: Path, progress: Progress) -> None:
    if outcome.reason:
        progress.explain(
            step.label,
            outcome.reason.replace(f"{root}/", "") + " (taken from the shared cache)" * (outcome.status == "cached"),
        )


def _settle(steps: Sequence[Step], ledger: Ledger, space: CacheSpace) -> dict[Step, Outcome]:
    """The steps that need not run."""
    cache = Cache(space, ledger)
    outcomes: dict[Step, Outcome] = {}
    doubtful: set[str] = set()
    for step in steps:
        if not doubtful.isdisjoint(step.needs):
            doubtful.update(step.outputs)
        elif not (reason := ledger.why(step, needs_outputs=not step.is_aid)):
            outcomes[step] = Outcome("up_to_date")
        elif cache.restore(step, needs_outputs=not step.is_aid):
            outcomes[step] = Outcome("cached", reason)
        else:
            doubtful.update(step.outputs)
    wanted = {step.aid for step in steps if step not in outcomes}
    # One that no step uses was asked for as it is.
    wanted |= {step.outputs[0] for step in steps if step.is_aid} - {step.aid for step in steps}
    for step in steps:
        if step.outputs[0] in wanted and step in outcomes and ledger.why(step):
            del outcomes[step]
    return outcomes
