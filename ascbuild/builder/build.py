"""Plans and runs a set of jobs. One job's failure never stops another."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from pathlib import Path

from ascbuild import inventory, reads
from ascbuild.builder.cann.driver import CannDriver
from ascbuild.builder.cann.failures import explain_steps
from ascbuild.builder.cann.outputs import built_keys
from ascbuild.builder.cpu import CpuDriver
from ascbuild.builder.diagnostics import Entry, explain
from ascbuild.builder.execution import execute
from ascbuild.builder.folder import locked
from ascbuild.builder.mirror import Mirror
from ascbuild.builder.missing import missing_name
from ascbuild.builder.orders import Outcome
from ascbuild.builder.plan import Binary, Job, JobPlan, merged
from ascbuild.builder.report import Artifact, CompileReport, Failure, RemoteWork
from ascbuild.builder.rules import Rules, as_error, as_log
from ascbuild.builder.scons import SCons
from ascbuild.builder.step import Step
from ascbuild.builder.ub_variables import variable_in_ub
from ascbuild.builder.wrappers import argument_count
from ascbuild.capacity import default_jobs
from ascbuild.errors import AscbuildError, OperatorError, UnavailableError
from ascbuild.files import let_settle, write_files
from ascbuild.includes import IncludeScanner
from ascbuild.operators import Tree
from ascbuild.operators.model import Kernel, TilingKey, Variant
from ascbuild.progress import Progress
from ascbuild.resources import TOOLCHAINS, json_include
from ascbuild.source.rules.table import Breach

Driver = CpuDriver | CannDriver

# A quarter of the reading is Python's, so more threads would only wait for each other.
_MOST_READERS = 4


@dataclass(frozen=True)
class BuiltJob:
    job: Job
    kernels: dict[Variant, Kernel]
    plan: JobPlan | None
    error: AscbuildError | None = None
    """Everything that went wrong. Variants outside `broken` can still run."""
    broken: frozenset[Variant] = frozenset()
    log: str = ""
    lacks_host: bool = False
    """What all variants need did not build."""
    binary_for: Callable[[Variant, int], Binary | None] | None = None
    """Builds a variant's key that the plan has left out, or raises why it cannot. None if there is no such key."""

    @property
    def warnings(self) -> list[str]:
        return [f"warning: {warning}" for kernel in self.kernels.values() for warning in kernel.warnings]

    @property
    def products(self) -> list[Path]:
        """The files that running the operator takes."""
        return [*(binary.path for binary in self.plan.binaries), *self.plan.host_outputs.values()] if self.plan else []

    def artifacts(self) -> list[Artifact]:
        return [
            Artifact(self.job.target.operator.name, self.job.soc.name, binary.variant.name, binary.path, sha256)
            for binary in (self.plan.binaries if self.plan else ())
            if binary.variant not in self.broken and (sha256 := reads.hash_of(binary.path))
        ]


@dataclass(frozen=True)
class Build:
    jobs: tuple[BuiltJob, ...]
    steps: tuple[Step, ...]
    counts: Counter[str]
    scan_counts: Counter[str] = field(default_factory=Counter)
    """Of the steps that planning ran. A finished build has them in `counts`."""


@dataclass(frozen=True)
class _Failure:
    error: AscbuildError
    absent: set[Path]
    log: str


Outcomes = dict[tuple[str, ...], Outcome]


@dataclass(frozen=True)
class Builder:
    tree: Tree
    folder: Path
    progress: Progress
    parallel: int | None = None
    timeout: float | None = None
    mirror: Mirror | None = None
    scons: SCons | None = None
    """One that was started ahead of need."""

    def plan(self, driver: Driver, jobs: Sequence[Job]) -> Build:
        """Compiles nothing, though a device driver may have its toolchain preprocess the kernels."""
        unscanned, counts = self._scan(driver, jobs) if isinstance(driver, CannDriver) else ({}, Counter[str]())
        if not isinstance(driver, CannDriver):
            self.read_ahead(jobs)
        planned = tuple(unscanned.get(index) or self._plan_job(driver, job) for index, job in enumerate(jobs))
        for warning in dict.fromkeys(warning for built in planned for warning in built.warnings):
            self.progress.note(warning)
        return Build(planned, merged(built.plan for built in planned if built.plan).steps, Counter(), counts)

    def build(self, driver: Driver, jobs: Sequence[Job]) -> Build:
        planned = self.plan(driver, jobs)
        if self.mirror:
            self.mirror.check_portable(planned.steps)
        rules, is_device = Rules(self.tree), isinstance(driver, CannDriver)
        subjects = [{} if is_device else rules.subjects(built.job, built.kernels) for built in planned.jobs]
        with rules.checking(one for of_job in subjects for some in of_job.values() for one in some) as checks:
            outcomes = self.execute(merged(built.plan for built in planned.jobs if built.plan))
            judged = [self._judge(driver, built, outcomes) for built in planned.jobs]
            counts = count(outcomes) + planned.scan_counts
            for index, built in enumerate(judged):
                # What does not compile has its errors already.
                compiled = {variant: some for variant, some in subjects[index].items() if variant not in built.broken}
                found = {
                    variant: [b for one in some for b in checks[one].result()] for variant, some in compiled.items()
                }
                if any(found.values()):
                    judged[index] = self._with_breaches(built, found)
                    counts["failed"] += 1
        if is_device:
            judged = [_with_built_keys(self._with_advice(built, rules)) for built in judged]
        return Build(tuple(judged), planned.steps, counts)

    def run(self, driver: Driver, plan: JobPlan) -> Counter[str]:
        """Runs steps that belong to no one job. Raises if any fails."""
        outcomes = self.execute(plan)
        if failure := self.failure(driver, plan, outcomes):
            raise failure.error
        return count(outcomes)

    def report(
        self, driver: Driver, build: Build, unplanned: Sequence[Failure] = (), *, launching: bool = False
    ) -> CompileReport:
        """A dry run has no counts, and so no artifacts."""
        counts = build.counts
        failures = [
            Failure(one.job.target.operator.name, one.job.soc.name, one.error, one.log)
            for one in build.jobs
            if one.error
        ]
        return CompileReport(
            driver.name,
            counts["built"],
            counts["cached"],
            counts["up_to_date"],
            # An operator whose source could not even be read counts as one failed step.
            counts["failed"] + len(unplanned) + sum(built.plan is None for built in build.jobs),
            tuple(artifact for built in build.jobs if counts for artifact in built.artifacts()),
            (*unplanned, *failures),
            build.steps,
            isinstance(driver, CannDriver) and driver.toolkit.is_provisional,
            _remote_work(self.mirror, build, launching) if self.mirror and not counts else None,
        )

    def execute(self, plan: JobPlan) -> Outcomes:
        with locked(self.folder, self.progress), reads.recording(None):
            # A staged copy of a file that is gone would still satisfy an include.
            for stage in plan.stages:
                inventory.discard(stage, sparing=plan.files.keys())
            # A header as young as a step's start would count as edited while the step ran.
            if write_files(plan.files.items()) and self.scons:
                let_settle()
            scons = self.scons or SCons(self.folder, self.parallel or default_jobs())
            outcomes = execute(plan.steps, self.tree.root, scons, self.timeout, self.progress, self.mirror)
        return {step.outputs: outcome for step, outcome in outcomes.items()}

    def _scan(self, driver: CannDriver, jobs: Sequence[Job]) -> tuple[dict[int, BuiltJob], Counter[str]]:
        """The jobs that cannot be planned, by position, and the counts of the steps that succeeded."""
        plans: dict[int, JobPlan] = {}
        failed: dict[int, BuiltJob] = {}
        for index, job in enumerate(jobs):
            try:
                plans[index] = driver.scan(job)
            except (OperatorError, UnavailableError) as error:
                failed[index] = _unplanned(job, error)
        whole = merged(plans.values())
        outcomes = self.execute(whole) if whole.steps else {}
        for index, plan in plans.items():
            if failure := self.failure(driver, plan, outcomes):
                failed[index] = _unplanned(jobs[index], failure.error, failure.log)
        counts = count(outcomes)
        del counts["failed"]
        return failed, counts

    def read_ahead(self, jobs: Sequence[Job]) -> None:
        """Most of planning is spent in libclang, which other threads need not wait for. The tree keeps what it read."""

        def read(job: Job) -> None:
            with suppress(AscbuildError):
                for variant in job.variants:
                    self.tree.kernel(job.target, variant, job.soc)

        if len(jobs) > 1:
            pool = ThreadPoolExecutor(min(self.parallel or default_jobs(), _MOST_READERS))
            try:
                for reading in [pool.submit(copy_context().run, read, job) for job in jobs]:
                    reading.result()
            finally:
                pool.shutdown(cancel_futures=True)

    def _plan_job(self, driver: Driver, job: Job) -> BuiltJob:
        def read(variant: Variant) -> Kernel:
            return self.tree.kernel(job.target, variant, job.soc)

        try:
            if isinstance(driver, CannDriver):
                kernels = driver.kernels(job, read)
                return BuiltJob(job, kernels, driver.plan(job, kernels))
            kernels = {variant: read(variant) for variant in job.variants}
            with reads.on_behalf_of(job.target.operator.path):
                drops = self.tree.reader.needs_empty_assert([job.target.entry_file], job.target.kernel_include_dirs)
                variable = variable_in_ub(self.tree.reader, job.target)
            return BuiltJob(job, kernels, driver.plan(replace(job, drops_asserts=drops, ub_variable=variable), kernels))
        except (OperatorError, UnavailableError) as error:
            return _unplanned(job, error)

    def _judge(self, driver: Driver, built: BuiltJob, outcomes: Outcomes) -> BuiltJob:
        if built.plan is None or not (failure := self.failure(driver, built.plan, outcomes, built.job)):
            return built
        broken = frozenset(
            binary.variant for binary in built.plan.binaries if {binary.path, binary.watched} & failure.absent
        )
        if lacks_host := not failure.absent.isdisjoint(built.plan.host_outputs.values()):
            broken = frozenset(built.job.variants)
        return replace(built, error=failure.error, broken=broken, log=failure.log, lacks_host=lacks_host)

    def _with_breaches(self, built: BuiltJob, found: Mapping[Variant, list[Breach]]) -> BuiltJob:
        breaches = [breach for some in found.values() for breach in some]
        error = as_error(breaches, self.tree.root)
        return replace(
            built,
            error=OperatorError(f"{error}\n{built.error}") if built.error else error,
            broken=built.broken | {variant for variant, some in found.items() if some},
            log=as_log(breaches) + built.log,
        )

    def _with_advice(self, built: BuiltJob, rules: Rules) -> BuiltJob:
        """The device compiler's verdict stands. Where it refuses, it often names no line, and never a remedy."""
        if not isinstance(built.error, OperatorError) or built.lacks_host:
            return built
        refused = {variant: kernel for variant, kernel in built.kernels.items() if variant in built.broken}
        subjects = dict.fromkeys(one for some in rules.subjects(built.job, refused).values() for one in some)
        if not (breaches := [breach for one in subjects for breach in rules.breaches(one)]):
            return built
        advice = as_error(breaches, self.tree.root)
        return replace(built, error=OperatorError(f"{built.error}\nBy ascbuild's own check of the rules:\n{advice}"))

    def failure(self, driver: Driver, plan: JobPlan, outcomes: Outcomes, job: Job | None = None) -> _Failure | None:
        ended = [(step, outcomes.get(step.outputs)) for step in plan.steps]
        failed = [(step, end) for step, end in ended if end and end.status == "failed"]
        absent = {Path(path) for step, end in ended if not end or end.status == "failed" for path in step.outputs}
        if not absent:
            return None
        error: AscbuildError
        if not (logs := [(step, end.log) for step, end in failed if not end.broken_tool]):
            error = UnavailableError(failed[0][1].log if failed else "SCons stopped before the build was done")
        elif isinstance(driver, CannDriver):
            error = explain_steps(logs, plan.origins, self.tree.root, driver.toolkit, driver.folder)
        else:
            texts = (step.places.real(log) for step, log in logs)
            error = explain(texts, self.tree.root, self.is_ours, missing_name, self._entry(job) if job else None)
        return _Failure(error, absent, "\n".join(end.log for _, end in failed))

    def _entry(self, job: Job) -> Entry:
        file, name = job.target.entry_file, job.target.entry_function
        return Entry(file, name, argument_count(job.target), self.tree.reader.scan(file).entries, self.folder.resolve())

    def is_ours(self, path: Path) -> bool:
        system = path.is_relative_to("/usr") and not path.is_relative_to(self.tree.root)
        return system or any(map(path.is_relative_to, (TOOLCHAINS, json_include(), self.folder)))


def _remote_work(mirror: Mirror, build: Build, launching: bool) -> RemoteWork:
    """What would be sent to the host and run there. Nothing connects."""
    whole = merged(built.plan for built in build.jobs if built.plan)
    uploads = mirror.sources(build.steps, IncludeScanner(whole.files))
    steps = frozenset(filter(mirror.runs, build.steps))
    if launching and not steps:
        uploads += (path for built in build.jobs for path in built.products)
    launches = tuple(f"tile and launch {binary.path}" for binary in whole.binaries if launching)
    return RemoteWork(mirror.host.name, mirror.host.command, tuple(dict.fromkeys(uploads)), steps, launches)


def _unplanned(job: Job, error: AscbuildError, log: str = "") -> BuiltJob:
    return BuiltJob(job, {}, None, error, frozenset(job.variants), log)


def count(outcomes: Outcomes) -> Counter[str]:
    return Counter[str](outcome.status for outcome in outcomes.values())


def _with_built_keys(built: BuiltJob) -> BuiltJob:
    """Fills in, from their kernel JSON, the keys of binaries that were planned without."""
    if built.plan is None:
        return built
    binaries = tuple(
        binary if binary.keys or binary.variant in built.broken else replace(binary, keys=built_keys(binary.path))
        for binary in built.plan.binaries
    )
    kernels = dict(built.kernels)
    for binary in binaries:
        kernel = kernels[binary.variant]
        kernels[binary.variant] = replace(kernel, keys=kernel.keys or tuple(map(TilingKey, binary.keys)))
    return replace(built, kernels=kernels, plan=replace(built.plan, binaries=binaries))
