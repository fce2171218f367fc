"""Plans and runs a set of jobs. One job's failure never stops another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild.builder.diagnostics import explain
from ascbuild.builder.execution import default_jobs, execute
from ascbuild.builder.folder import locked
from ascbuild.builder.plan import Driver, Job, JobPlan, Step
from ascbuild.builder.worker import Outcome
from ascbuild.errors import AscbuildError, OperatorError, UnavailableError
from ascbuild.files import FileHashes, write_file
from ascbuild.operators import Tree
from ascbuild.operators.model import Kernel, Variant
from ascbuild.progress import Progress
from ascbuild.resources import TOOLCHAINS


@dataclass(frozen=True)
class BuiltJob:
    job: Job
    kernels: dict[Variant, Kernel]
    plan: JobPlan | None
    error: AscbuildError | None = None
    """Everything that went wrong. Variants outside `broken` can still run."""
    broken: frozenset[Variant] = frozenset()
    log: str = ""


@dataclass(frozen=True)
class Build:
    jobs: tuple[BuiltJob, ...]
    steps: tuple[Step, ...]
    counts: Counter[str]


@dataclass(frozen=True)
class Builder:
    tree: Tree
    folder: Path
    hashes: FileHashes
    progress: Progress
    parallel: int | None = None
    timeout: float | None = None

    def plan(self, driver: Driver, jobs: Sequence[Job]) -> Build:
        planned = tuple(self._plan_job(driver, job) for job in jobs)
        warnings = [warning for built in planned for kernel in built.kernels.values() for warning in kernel.warnings]
        for warning in dict.fromkeys(warnings):
            self.progress.note(f"warning: {warning}")
        steps = {step.outputs: step for built in planned if built.plan for step in built.plan.steps}
        return Build(planned, tuple(steps.values()), Counter())

    def build(self, driver: Driver, jobs: Sequence[Job]) -> Build:
        planned = self.plan(driver, jobs)
        files = {path: text for built in planned.jobs if built.plan for path, text in built.plan.files.items()}
        with locked(self.folder, self.progress):
            for path, text in files.items():
                write_file(path, text)
            parallel = self.parallel or default_jobs()
            outcomes = execute(planned.steps, self.folder, self.hashes, parallel, self.timeout, self.progress)
        by_outputs = {step.outputs: outcome for step, outcome in outcomes.items()}
        counts = Counter[str](outcome.status for outcome in outcomes.values())
        return Build(tuple(self._judge(built, by_outputs) for built in planned.jobs), planned.steps, counts)

    def _plan_job(self, driver: Driver, job: Job) -> BuiltJob:
        try:
            kernels = {variant: self.tree.kernel(job.target, variant, job.soc) for variant in job.variants}
            return BuiltJob(job, kernels, driver.plan(job, kernels))
        except (OperatorError, UnavailableError) as error:
            return BuiltJob(job, {}, None, error, frozenset(job.variants))

    def _judge(self, built: BuiltJob, outcomes: dict[tuple[str, ...], Outcome]) -> BuiltJob:
        if built.plan is None:
            return built
        ended = {step: outcomes.get(step.outputs) for step in built.plan.steps}
        failed = [outcome for outcome in ended.values() if outcome and outcome.status == "failed"]
        absent = {Path(path) for step, end in ended.items() if not end or end in failed for path in step.outputs}
        if not absent:
            return built
        broken = frozenset(binary.variant for binary in built.plan.binaries if binary.path in absent)
        if not absent.isdisjoint(built.plan.host_outputs.values()):
            broken = frozenset(built.job.variants)
        if logs := [outcome.log for outcome in failed if not outcome.broken_tool]:
            error = explain(logs, self.tree.root, self._is_ours)
        else:
            error = UnavailableError(failed[0].log if failed else "SCons stopped before the build was done")
        return replace(built, error=error, broken=broken, log="\n".join(outcome.log for outcome in failed))

    def _is_ours(self, path: Path) -> bool:
        system = path.is_relative_to("/usr") and not path.is_relative_to(self.tree.root)
        return system or path.is_relative_to(TOOLCHAINS) or path.is_relative_to(self.folder)
