"""Runs suites of cases on a backend, in parallel."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from ascbuild.backends.base import DEFAULT_TIMEOUT, Backend, Prepared, time_limit
from ascbuild.backends.call import check_shape
from ascbuild.builder.plan import Job
from ascbuild.errors import AscbuildError, OperatorError, RequestError, UnavailableError
from ascbuild.progress import Progress
from ascbuild.testing.cases import Case
from ascbuild.testing.failures.explainer import Explainer
from ascbuild.testing.golden import Golden, starter_golden
from ascbuild.testing.golden_processes import GoldenProcesses
from ascbuild.testing.judge import Judge, over_limit, status_of
from ascbuild.testing.repeat_commands import with_commands
from ascbuild.testing.results import CaseResult, OperatorSummary, Unverified
from ascbuild.testing.search.finder import Finder
from ascbuild.testing.suites import CaseChoice, Suite, completed
from ascbuild.testing.verification import unverified

# At the default limit, a kernel that always hangs would otherwise cost a minute for each of dozens of cases.
MAX_TIMEOUTS = 3


@dataclass
class Verdicts:
    results: list[CaseResult] = field(default_factory=list)
    summaries: list[OperatorSummary] = field(default_factory=list)
    gaps: list[Unverified] = field(default_factory=list)

    def add(self, other: "Verdicts") -> None:
        self.results += other.results
        self.summaries += other.summaries
        self.gaps += other.gaps


@dataclass(frozen=True)
class _Underway:
    suite: Suite
    judge: Judge
    finder: Finder | None
    futures: list[Future[CaseResult]]


@dataclass(frozen=True)
class Runner:
    """Plain data, so that it can be sent to a cluster's workers."""

    root: Path
    timeout: float | None
    method: str
    choice: CaseChoice

    def run(
        self,
        backend: Backend,
        suites: Sequence[Suite],
        progress: Progress,
        threads: int,
        explainer: Explainer,
        folder: Path,
    ) -> Verdicts:
        """`folder` is the build directory."""
        suites = [self._narrowed(suite) for suite in suites]
        pool = ThreadPoolExecutor(threads)
        try:
            with closing(GoldenProcesses()) as processes:
                # They load while the compiler works.
                goldens = pool.submit(lambda: [self._golden(processes, suite.job) for suite in suites])
                prepared = iter(backend.prepare([suite.job for suite in suites if suite.job.variants]))
                judges = [
                    self._judge(suite, next(prepared) if suite.job.variants else None, golden)
                    for suite, golden in zip(suites, goldens.result(), strict=True)
                ]
                progress.start("testing", len(suites))
                try:
                    pairs = zip(suites, judges, strict=True)
                    found = (self._found(backend, *pair, folder) for pair in pairs)
                    started = [self._start(pool, *one, explainer, progress) for one in found]
                    return self._verdicts(started, progress, explainer)
                finally:
                    progress.finish()
        finally:
            # Cases in flight end when the backend and its host are closed.
            pool.shutdown(wait=False, cancel_futures=True)

    def _judge(self, suite: Suite, prepared: Prepared | None, golden: Golden | AscbuildError | None) -> Judge:
        limits = time_limit(suite.job, self.timeout), self.choice.max_elements
        is_patient = bool(self.timeout or suite.job.settings.timeout)
        return Judge(suite.label, suite.job, prepared, golden, self.root, self.method, *limits, is_patient)

    def _found(self, backend: Backend, suite: Suite, judge: Judge, folder: Path) -> tuple[Suite, Judge, Finder | None]:
        if not (suite.search and judge.prepared):
            return suite, judge, None
        golden = judge.golden if isinstance(judge.golden, Golden) else None
        finder, built = Finder(suite.job, suite.search, judge.prepared, golden, folder), suite.job.variants
        suite = self._narrowed(completed(suite, finder.cases(), self.choice))
        if finder.obstacle and not suite.cases:
            # The case that `-k` names may be one that only host code could have given.
            suite = replace(suite, cases=(Case("all", obstacle=(status_of(finder.obstacle), str(finder.obstacle))),))
        if not set(suite.job.variants) <= set(built):
            # A format that its own tests use has a binary of its own.
            wanted = tuple(variant for variant in suite.job.target.variants if variant in (*built, *suite.job.variants))
            judge = replace(judge, prepared=backend.prepare([replace(suite.job, variants=wanted)])[0])
        return suite, judge, finder

    def _verdicts(self, started: Sequence[_Underway], progress: Progress, explainer: Explainer) -> Verdicts:
        verdicts = Verdicts()
        for one in started:
            suite, ended = one.suite, []
            label = f"{suite.label} {suite.job.soc.name}"
            for future in one.futures:
                ended.append(future.result())
                progress.advance_within(f"{label} ({len(ended)} of {len(one.futures)} cases)")
            if ended:
                ended = explainer.explained(suite, ended)
                ended = with_commands(suite, ended, one.judge, one.finder, self.choice) if suite.command else ended
                verdicts.add(Verdicts(ended, [_summary(one, ended)], list(unverified(suite, ended))))
            progress.advance(f"{label} ({len(ended)} case{'s' * (len(ended) != 1)})")
        return verdicts

    def _start(
        self,
        pool: ThreadPoolExecutor,
        suite: Suite,
        judge: Judge,
        finder: Finder | None,
        explainer: Explainer,
        progress: Progress,
    ) -> _Underway:
        timed_out: list[str] = []
        failures = count()

        def result(case: Case) -> CaseResult:
            if len(timed_out) >= MAX_TIMEOUTS and not judge.is_patient and not case.obstacle:
                reason = f"{MAX_TIMEOUTS} cases have timed out already; give a --timeout to run them all"
                case = replace(case, obstacle=("skipped", reason))
            if (ended := judge.result(case)).has_hung:
                timed_out.append(case.name)
            if ended.status in ("failed", "error") and next(failures) == 0:
                cause = ended.message.partition("\n")[0]
                progress.fail(f"{ended.status} {ended.op} {ended.soc} {ended.case}: {cause}")
            return explainer.noted(suite, case, ended)

        return _Underway(suite, judge, finder, [pool.submit(result, case) for case in suite.cases])

    def _narrowed(self, suite: Suite) -> Suite:
        """Only the variants that its cases need, or may need, are built."""
        target, cases = suite.job.target, tuple(self._checked(case, suite.job) for case in suite.cases)
        needed = {case.signature(target).variant for case in cases if not case.obstacle}
        needed |= {signature.variant for signature in suite.search.signatures} if suite.search else set()
        variants = tuple(variant for variant in target.variants if variant in needed)
        return replace(suite, job=replace(suite.job, variants=variants), cases=cases)

    def _checked(self, case: Case, job: Job) -> Case:
        """Marks a case that cannot run."""
        if case.obstacle:
            return case
        if case.elements > self.choice.max_elements:
            return replace(case, obstacle=("skipped", over_limit(self.choice.max_elements)))
        try:
            for name, spec in case.inputs.items():
                check_shape(name, spec.shape)
            case.signature(job.target)
        except RequestError as error:
            return replace(case, obstacle=("error", str(error)))
        return case

    def _golden(self, processes: GoldenProcesses, job: Job) -> Golden | AscbuildError | None:
        # A short limit is meant for a kernel that hangs, not for a golden that imports PyTorch.
        seconds = max(time_limit(job, self.timeout), DEFAULT_TIMEOUT)
        file = self.choice.golden.file(job.target.operator, self.root, seconds)
        try:
            return Golden.load(processes, job, file, self.choice.golden.function) if file and job.variants else None
        except (OperatorError, UnavailableError) as error:
            return error


def _summary(ended: _Underway, results: Sequence[CaseResult]) -> OperatorSummary:
    suite, finder = ended.suite, ended.finder
    unreached = ended.judge.built_keys - {result.tiling_key for result in results}
    if unreached and finder:
        unreached -= finder.idle_keys([case for case in suite.cases if case.origin == "generated"])
    uncompared = any(result.status == "uncompared" for result in results)
    starter = starter_golden(suite.job.target) if uncompared else None
    found = finder.found() if finder else ""
    return OperatorSummary(suite.label, suite.job.soc.name, tuple(sorted(unreached)), starter, found)
