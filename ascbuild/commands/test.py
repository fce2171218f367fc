"""`test`."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ascbuild.builder.compiler import NoCompilerError
from ascbuild.builder.folder import DEFAULT_NAME
from ascbuild.builder.plan import Job
from ascbuild.builder.report import Failure
from ascbuild.dtypes import find_dtype
from ascbuild.errors import RequestError, UnsupportedError
from ascbuild.files import shown
from ascbuild.operators.drawing import draw
from ascbuild.operators.model import Operator
from ascbuild.pipeline.backend_choice import BackendChoice
from ascbuild.pipeline.kernels import how_to_test
from ascbuild.pipeline.launching import Pipeline, open_pipeline
from ascbuild.pipeline.program_builds import Selection, own_part, select
from ascbuild.pipeline.session import Session
from ascbuild.pipeline.sharding import Shard
from ascbuild.pipeline.workspace import Workspace
from ascbuild.progress import Progress
from ascbuild.settings import DEFAULT_MAX_ELEMENTS, check_limits
from ascbuild.socs import families, find_soc
from ascbuild.testing.comparison import find_method
from ascbuild.testing.judge import status_of
from ascbuild.testing.results import CaseResult, OperatorSummary, TestReport, Unverified
from ascbuild.testing.runner import Runner, Verdicts
from ascbuild.testing.suites import CaseChoice, Suite, left_out, select_suites, with_own_tests

if TYPE_CHECKING:
    from ascbuild.pipeline.cluster_tests import ClusterPipeline


@dataclass(frozen=True)
class TestRequest:
    ops: Sequence[str]
    socs: Sequence[str]
    cases: CaseChoice
    backend: BackendChoice
    package: Path | None = None
    method: str = "strict"
    junit: Path | None = None
    html: Path | None = None
    jobs: int | None = None
    timeout: float | None = None
    shard: Shard | None = None
    cluster: str | None = None
    is_repeatable: bool = True
    """Whether the tree will still be there for a command that repeats a case."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """CMake's, for programs."""
    within: Collection[Path] | None = None
    """Of what is selected, only those with these folders are tested."""

    def covers(self, folder: Path) -> bool:
        return self.within is None or folder in self.within


def check_operators(session: Session, request: TestRequest) -> TestReport:
    check_limits(request.jobs, request.timeout)
    if request.cluster is not None and request.cases.golden.callable:
        raise RequestError("a callable golden cannot go to a cluster; put it in a file and give golden='FILE:FUNCTION'")
    request = replace(request, method=find_method(request.method))
    with session.open(request.socs, package=request.package) as workspace:
        selection, suites, report = select(workspace, request.ops, request.variables), list[Suite](), None
        if selection.ops is not None:
            # A mistyped name must not have to wait for a device.
            workspace.tree.select(selection.ops)
            report, suites = _check_operators(workspace, replace(request, ops=selection.ops))
        if selection.programs:
            report = _with_programs(workspace, request, selection, report)
        assert report
        _write_reports(workspace, request, report, suites)
    return report


def _check_operators(workspace: Workspace, request: TestRequest) -> tuple[TestReport, list[Suite]]:
    runner = Runner(workspace.tree.root, request.timeout, request.method, request.cases)
    with _pipeline(workspace, request) as pipeline:
        suites, failures, is_empty_shard = _select(pipeline.workspace, request, pipeline.name)
        verdicts = pipeline.judge(runner, [suite for suite in suites if suite.cases or suite.search])
    verdicts.add(_without_cases(suites, workspace.named(request.ops), verdicts))
    results = (*(_unbuilt(workspace, failure) for failure in failures), *verdicts.results)
    return TestReport(pipeline.name, results, tuple(verdicts.summaries), is_empty_shard, tuple(verdicts.gaps)), suites


def _with_programs(
    workspace: Workspace, request: TestRequest, selection: Selection, report: TestReport | None
) -> TestReport:
    """`report` is that of the operators, if any were selected."""
    from ascbuild.pipeline.program_tests import ProgramTests
    from ascbuild.pipeline.programs import choose_runner

    cases, choice = request.cases, request.backend
    if cases.dtypes or cases.file or cases.shapes or cases.ranges or cases.golden.option or cases.golden.callable:
        reason = "a program makes its own data, so --dtype, --shape, --range, --cases and --golden are not for it"
        if not report or (request.ops and selection.is_narrow):
            raise RequestError(f"{reason}; drop them")
        workspace.progress.note(f"left out: {reason}")
        return report
    if request.cluster is not None:
        workspace.progress.note("programs run on this machine, and not on the cluster")
    programs = [one for one in own_part(selection.programs, request.shard) if request.covers(one.home)]
    verdicts = Verdicts()
    name = report.backend if report else choice.name
    try:
        runner = choose_runner(workspace, choice, request.jobs)
        name, options = name if report else runner.name, _shared_options(workspace, request, runner.name)
        chosen = request.socs, request.variables, cases.keyword, cases.seed, request.timeout, choice.check
        tests = ProgramTests(workspace, runner, *chosen, request.jobs, options)
        verdicts = tests.judge(replace(selection, programs=programs))
    except (UnsupportedError, NoCompilerError) as error:
        if not report:
            raise
        verdicts.results += [CaseResult(one.name, "", "all", "unsupported", str(error)) for one in programs]
    report = report or TestReport(name, (), empty_shard=True)
    is_empty_shard = not verdicts.results and (report.empty_shard and not programs)
    summaries, gaps = (*report.operators, *verdicts.summaries), (*report.unverified, *verdicts.gaps)
    return TestReport(name, (*report.results, *verdicts.results), summaries, is_empty_shard, gaps)


def _without_cases(suites: Sequence[Suite], named: Collection[Operator], verdicts: Verdicts) -> Verdicts:
    """Another operator's pass must not cover one that was named."""
    tested, reason = {(summary.op, summary.soc) for summary in verdicts.summaries}, "none of the chosen cases is for it"
    owed = [(suite.label, suite.job.soc.name) for suite in suites if suite.job.target.operator in named]
    absent = [pair for pair in owed if tested and pair not in tested]
    return Verdicts(
        [CaseResult(*pair, "all", "skipped", reason) for pair in absent],
        [OperatorSummary(*pair) for pair in absent],
        [Unverified(*pair, None, reason) for pair in absent],
    )


def _pipeline(workspace: Workspace, request: TestRequest) -> AbstractContextManager["Pipeline | ClusterPipeline"]:
    if request.cluster is None:
        return open_pipeline(workspace, request.backend, request.socs, request.jobs)
    from ascbuild.pipeline.cluster_tests import open_cluster_pipeline

    return open_cluster_pipeline(workspace, request.cluster, request.backend, request.socs, request.jobs)


def _select(workspace: Workspace, request: TestRequest, backend: str) -> tuple[list[Suite], list[Failure], bool]:
    """The shard's part, and whether all that was selected fell to other shards."""
    jobs, failures = workspace.jobs(request.ops, request.socs, request.cases.dtypes)
    if not failures:
        _check_offered(request, jobs, workspace.progress)
    suites = select_suites(workspace.tree, jobs, workspace.named(request.ops), request.cases, workspace.progress)
    has_match = bool(suites or failures)
    jobs, failures = workspace.own_part(request.shard, request.ops, jobs, failures)
    own = {job.target.operator for job in jobs if request.covers(job.target.operator.path)}
    failures = [one for one in failures if not one.operator or request.covers(one.operator.path)]
    suites = [with_own_tests(suite, workspace.build_dir) for suite in suites if suite.job.target.operator in own]
    if request.is_repeatable:
        suites = [replace(suite, command=_command(workspace, suite.job, request, backend)) for suite in suites]
    return suites, failures, has_match and not (suites or failures)


def _check_offered(request: TestRequest, jobs: Sequence[Job], progress: Progress) -> None:
    """A pass on one SoC must not stand for another that was asked for, and that nothing would run."""
    for name in request.socs:
        soc = find_soc(name)
        if not (family := [job.soc for job in jobs if job.soc.name == soc.name]):
            raise RequestError(f"no selected operator can be tested on {name}; drop --soc {name}")
        if soc not in family:
            raise RequestError(f"--soc names two chips of {soc.name}; test each with a command of its own")
    for name in request.cases.dtypes:
        if not any(variant.starts_with(find_dtype(name).name) for job in jobs for variant in job.variants):
            progress.note(f"left out: no selected operator declares {name}")


def _command(workspace: Workspace, job: Job, request: TestRequest, backend: str) -> tuple[str, ...]:
    """How the command that repeats one of the job's cases starts."""
    operator, soc, cases = job.target.operator, job.soc, request.cases
    try:
        is_unique = workspace.tree.select([operator.name]) == [operator]
    except RequestError:
        is_unique = False
    options = {
        "--package": request.package,
        "--launch": request.backend.launch if request.package and request.backend.launch != "auto" else None,
        "--cases": cases.file,
        "--golden": cases.golden.option,
        "--compare": request.method if request.method != "strict" else None,
        "--max-elements": cases.max_elements if cases.max_elements != DEFAULT_MAX_ELEMENTS else None,
        "--soc": soc.name if soc in families() else soc.chip,
        # Any other backend repeats a case on this machine.
        "--cluster": request.cluster if backend == "npu" else None,
    }
    inputs = [tensor.name for tensor in job.target.inputs]
    ranges = (f"{name}={low},{high}" for name, (low, high) in cases.ranges.items() if name in inputs)
    words = [*_words(options), *(word for written in ranges for word in ("--range", written))]
    name = operator.name if is_unique else shown(operator.path, workspace.tree.root)
    return ("ascbuild", "test", name, *_shared_options(workspace, request, backend, words))


def _shared_options(workspace: Workspace, request: TestRequest, backend: str, own: Sequence[str] = ()) -> list[str]:
    """Those that repeat a case of an operator or of a program, around its `own`."""
    root, here = workspace.tree.root, Path.cwd()
    places = {
        "--root": shown(root, here) if root != here else None,
        "--build-dir": shown(workspace.build_dir, here) if workspace.build_dir != root / DEFAULT_NAME else None,
    }
    options = {
        "--seed": request.cases.seed or None,
        "--backend": backend,
        "--device": request.backend.device,
        "--timeout": request.timeout and f"{request.timeout:g}",
    }
    unchecked = ["--no-check"] * (not request.backend.check)
    return [*_words(places), *own, *_words(options), *workspace.host.arguments, *unchecked]


def _words(options: Mapping[str, object]) -> list[str]:
    return [word for flag, value in options.items() if value is not None for word in (flag, str(value))]


def _unbuilt(workspace: Workspace, failure: Failure) -> CaseResult:
    operator = failure.operator
    if operator and (reason := workspace.settings.for_operator(operator.name, operator.path).skip):
        return CaseResult(failure.op, failure.soc, "all", "skipped", left_out(reason))
    if operator and operator.bare_source:
        return CaseResult(failure.op, failure.soc, "all", "unsupported", how_to_test(operator))
    return CaseResult(failure.op, failure.soc, "all", status_of(failure.error), str(failure.error))


def _write_reports(workspace: Workspace, request: TestRequest, report: TestReport, suites: Sequence[Suite]) -> None:
    if request.junit:
        from ascbuild.testing.junit import write_junit

        write_junit(report, request.junit)
    if request.html:
        from ascbuild.testing.page import write_page

        jobs = {(suite.label, suite.job.soc.name): suite.job for suite in suites if suite.job.target.operator.dags}
        dags = {key: workspace.tree.dags(job.target, job.variants[0], job.soc) for key, job in jobs.items()}
        write_page(report, workspace.tree.root, request.html, {key: list(map(draw, dags[key])) for key in dags})
