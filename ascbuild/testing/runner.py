"""Runs cases on a backend and judges them."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild.backends.base import DEFAULT_TIMEOUT, Backend, Execution, Prepared
from ascbuild.backends.call import Call
from ascbuild.builder.plan import Job
from ascbuild.errors import AscbuildError, RequestError, ShapeRejectedError, UnavailableError
from ascbuild.files import shown
from ascbuild.hosts.base import HostLostError
from ascbuild.progress import Progress
from ascbuild.testing.cases import Case
from ascbuild.testing.comparison import compare, tolerance_for
from ascbuild.testing.golden import Golden, GoldenImportError, load_golden
from ascbuild.testing.results import CaseResult, Status


@dataclass(frozen=True)
class Suite:
    """The cases of one operator on one SoC. `label` names the operator unambiguously."""

    label: str
    job: Job
    cases: tuple[Case, ...]


def status_of(error: AscbuildError) -> Status:
    if isinstance(error, GoldenImportError):
        return "skipped"
    return "unsupported" if isinstance(error, UnavailableError) else "error"


def run_suites(
    backend: Backend, suites: Sequence[Suite], root: Path, parallel: int, timeout: float | None, progress: Progress
) -> list[list[CaseResult]]:
    suites = [_narrowed(suite) for suite in suites]
    runnable = [index for index, suite in enumerate(suites) if suite.job.variants]
    prepared = dict(zip(runnable, backend.prepare([suites[index].job for index in runnable]), strict=True))
    judges = [
        _Judge(suite, prepared.get(index), _golden(suite, root), root, timeout) for index, suite in enumerate(suites)
    ]
    pool = ThreadPoolExecutor(parallel)
    progress.start("testing", len(judges))
    try:
        pending = [[pool.submit(judge.result, case) for case in judge.suite.cases] for judge in judges]
        results = []
        for suite, futures in zip(suites, pending, strict=True):
            results.append([future.result() for future in futures])
            progress.advance(f"{suite.label} {suite.job.soc.name} ({len(futures)} cases)")
        return results
    finally:
        # After Ctrl-C, cases in flight on a remote host end only when the caller closes it.
        pool.shutdown(wait=False, cancel_futures=True)
        progress.finish()


def _narrowed(suite: Suite) -> Suite:
    """Only the variants that some case needs are built."""
    cases, needed = [], set()
    for case in suite.cases:
        try:
            if not case.obstacle:
                needed.add(case.signature(suite.job.target).variant)
            cases.append(case)
        except RequestError as error:
            cases.append(replace(case, obstacle=("error", str(error))))
    variants = tuple(variant for variant in suite.job.target.variants if variant in needed)
    return Suite(suite.label, replace(suite.job, variants=variants), tuple(cases))


def _golden(suite: Suite, root: Path) -> Golden | AscbuildError | None:
    file = suite.job.target.operator.golden
    try:
        return load_golden(file, shown(file, root), suite.job.target) if file and suite.job.variants else None
    except AscbuildError as error:
        return error


@dataclass(frozen=True)
class _Judge:
    suite: Suite
    prepared: Prepared | None
    golden: Golden | AscbuildError | None
    root: Path
    timeout: float | None

    def result(self, case: Case) -> CaseResult:
        job = self.suite.job
        started, execution = time.monotonic(), Execution({})
        try:
            if case.obstacle or not self.prepared:
                status, message = case.obstacle or ("error", "the operator was not prepared")
            else:
                call = case.call(job.target)
                execution = self.prepared.run(call, self.timeout or job.settings.timeout or DEFAULT_TIMEOUT)
                status, message = self._verdict(case, call, execution)
        except ShapeRejectedError as error:
            status, message = "skipped" if case.generated else "failed", str(error)
        except HostLostError:
            raise
        except AscbuildError as error:
            status, message = status_of(error), str(error)
        except MemoryError:
            status, message = "unsupported", "this machine has too little memory for the case"
        result = CaseResult(self.suite.label, job.soc.name, case.name, status, message, execution.findings)
        return replace(result, printed=execution.printed, seconds=time.monotonic() - started)

    def _verdict(self, case: Case, call: Call, execution: Execution) -> tuple[Status, str]:
        if execution.findings:
            return "failed", "\n".join(finding.describe(self.root) for finding in execution.findings)
        if self.golden is None:
            return "uncompared", "it ran, but the operator has no tests/assets/golden.py to compare with"
        if isinstance(self.golden, AscbuildError):
            raise self.golden
        target = self.suite.job.target
        expected = self.golden.expected(target, self.suite.job.soc, call, case.name)
        inputs = {t.name: array for t, array in zip(target.inputs, call.inputs, strict=True) if array is not None}
        faults = []
        for tensor, golden in zip(target.outputs, expected, strict=True):
            if golden is not None:
                actual = execution.outputs[tensor.name]
                tolerance = tolerance_for(actual.dtype, self.golden.tolerances)
                faults.append(compare(tensor.name, actual, golden, tolerance, inputs))
        return ("failed", "\n".join(filter(None, faults))) if any(faults) else ("passed", "")
