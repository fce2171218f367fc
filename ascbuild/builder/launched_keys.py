"""For `run` and `test` on the CPU: a cube kernel's keys are built as calls come to launch them.

Such a kernel can have hundreds, and some may need what ascbuild lacks. No call waits for or fails by another key.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ascbuild.builder.build import Builder, BuiltJob, Driver
from ascbuild.builder.cpu import CpuDriver
from ascbuild.builder.ledger import Ledger
from ascbuild.builder.plan import Binary, Job
from ascbuild.errors import AscbuildError
from ascbuild.operators.model import Kernel, Variant
from ascbuild.progress import Progress

# Up to so many are built together, since each library of its own reads all the headers again.
_FEW_KEYS = 4
# Cases run on threads, and a tree is read by one build at a time.
_TURN = threading.Lock()


def build_for_calls(builder: Builder, driver: Driver, jobs: Sequence[Job]) -> Sequence[BuiltJob]:
    """What a result's plan lacks, its `binary_for` builds."""
    if builder.mirror or not isinstance(driver, CpuDriver) or not _may_go_singly(builder, jobs):
        return builder.build(driver, jobs).jobs
    with _TURN:
        planned = replace(builder, progress=Progress()).plan(driver, jobs).jobs
        ledger = Ledger(builder.folder)
        put_off = [{variant for variant in one.kernels if _can_wait(one, variant, ledger)} for one in planned]
        rest = [
            replace(job, variants=tuple(variant for variant in job.variants if variant not in later))
            for job, later in zip(jobs, put_off, strict=True)
        ]
        built = builder.build(driver, rest).jobs
    for one, later in zip(planned, put_off, strict=True):
        for warning in dict.fromkeys(warning for variant in later for warning in one.kernels[variant].warnings):
            builder.progress.note(f"warning: {warning}")
    return [
        _completed(one, _Singles(builder, driver, whole, later))
        for one, whole, later in zip(built, planned, put_off, strict=True)
    ]


@dataclass(frozen=True)
class _Singles:
    """The variants of one job whose keys are built one by one."""

    builder: Builder
    driver: CpuDriver
    planned: BuiltJob
    variants: set[Variant]
    asked: set[tuple[Variant, int]] = field(default_factory=set)
    built: dict[tuple[Variant, int], BuiltJob] = field(default_factory=dict)

    def binary(self, variant: Variant, key: int) -> Binary | None:
        if variant not in self.variants or all(key != one.key for one in self.planned.kernels[variant].keys):
            return None
        if (variant, key) not in self.built:
            self.asked.add((variant, key))
            with _TURN:
                # All that other threads have asked for meanwhile are built side by side.
                self._build([one for one in self.asked.copy() if one not in self.built])
        single = self.built[variant, key]
        if single.error:
            raise single.error
        return next(iter(single.plan.binaries), None) if single.plan else None

    def _build(self, batch: list[tuple[Variant, int]]) -> None:
        if not batch:
            return
        job = self.planned.job
        jobs = [replace(job, variants=(variant,), key=key) for variant, key in batch]
        built = replace(self.builder, progress=_Announcing(self.builder.progress, jobs)).build(self.driver, jobs).jobs
        self.built.update(zip(batch, built, strict=True))


class _Announcing(Progress):
    """A line for each key that is compiled, since the bar is that of the cases by then."""

    def __init__(self, outer: Progress, jobs: Sequence[Job]) -> None:
        self._outer, self._jobs = outer, jobs

    def start(self, activity: str, total: int) -> None:
        for job in self._jobs:
            subject = f"{job.target.operator.name} {job.soc.name} {job.variants[0].name}"
            self._outer.note(f"{activity} {subject} for tiling key {job.key}")

    def explain(self, step: str, reason: str) -> None:
        self._outer.explain(step, reason)


def _may_go_singly(builder: Builder, jobs: Sequence[Job]) -> bool:
    """This spares all other kernels a second planning."""
    builder.read_ahead(jobs)
    for job in jobs:
        with suppress(AscbuildError):
            if any(_has_cube_keys(builder.tree.kernel(job.target, one, job.soc), 1) for one in job.variants):
                return True
    return False


def _can_wait(planned: BuiltJob, variant: Variant, ledger: Ledger) -> bool:
    """Libraries that `compile` has left up to date are used as they are."""
    if not (planned.plan and _has_cube_keys(planned.kernels[variant], _FEW_KEYS)):
        return False
    binaries = [binary for binary in planned.plan.binaries if binary.variant == variant]
    libraries = {str(path) for binary in binaries for path in (binary.path, binary.watched)}
    return any(ledger.why(step, renews=False) for step in planned.plan.steps if step.outputs[0] in libraries)


def _completed(built: BuiltJob, singles: _Singles) -> BuiltJob:
    """A variant that has not compiled whole gets another chance, key by key."""
    job, kernels = singles.planned.job, singles.planned.kernels
    if built.plan is None or built.lacks_host:
        return replace(built, job=job, broken=frozenset(job.variants))
    singles.variants.update(variant for variant in built.broken if _has_cube_keys(kernels[variant], 1))
    if not singles.variants:
        return built
    plan = replace(
        built.plan, binaries=tuple(one for one in built.plan.binaries if one.variant not in singles.variants)
    )
    broken = built.broken - singles.variants
    return replace(built, job=job, kernels=kernels, plan=plan, broken=broken, binary_for=singles.binary)


def _has_cube_keys(kernel: Kernel, more_than: int) -> bool:
    return len(kernel.keys) > more_than and any(map(kernel.cube_type, kernel.keys))
