"""`test`."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ascbuild.api.backends import BackendChoice, open_backend
from ascbuild.api.sharding import Shard, own_part
from ascbuild.api.shipped import shipped_cases
from ascbuild.api.workspace import Workspace
from ascbuild.backends.call import Shape, check_shape
from ascbuild.builder.folder import DEFAULT_NAME
from ascbuild.builder.plan import Job
from ascbuild.capacity import default_jobs
from ascbuild.dtypes import find_dtype
from ascbuild.errors import RequestError
from ascbuild.files import shown
from ascbuild.operators.drawing import draw
from ascbuild.operators.model import Operator
from ascbuild.settings import DEFAULT_MAX_ELEMENTS
from ascbuild.socs import Soc, families, foreign_arch_folders
from ascbuild.testing.case_files import read_cases
from ascbuild.testing.cases import Case
from ascbuild.testing.comparison import find_method
from ascbuild.testing.generation import generate_cases
from ascbuild.testing.judge import status_of
from ascbuild.testing.results import CaseResult, OperatorSummary, TestReport
from ascbuild.testing.runner import Runner, Suite
from ascbuild.testing.selection import keyword_filter


@dataclass(frozen=True)
class TestRequest:
    dtypes: Sequence[str]
    keyword: str | None
    file: Path | None
    shapes: Sequence[Sequence[int]]
    max_elements: int
    method: str
    golden: str | None
    junit: Path | None
    html: Path | None
    shard: Shard | None = None


def check_operators(
    workspace: Workspace,
    ops: Sequence[str],
    socs: Sequence[str],
    request: TestRequest,
    *,
    backend: BackendChoice,
    parallel: int | None,
    timeout: float | None,
    cluster: str | None = None,
) -> TestReport:
    if request.file and request.shapes:
        raise RequestError("--cases and --shape each replace the generated cases; give one of them")
    if request.max_elements < 1:
        raise RequestError(f"--max-elements must be at least 1, not {request.max_elements}")
    request = replace(request, method=find_method(request.method))
    golden = _named_golden(request)
    for file in filter(None, (request.junit, request.html)):
        if file.is_dir():
            raise RequestError(f"a report needs a file name, and {file} is a folder")
    # A mistyped name must not have to wait for a device.
    workspace.tree.select(ops)
    # Plain data, so that it can be sent to a cluster's workers.
    runner = partial(
        Runner,
        root=workspace.tree.root,
        timeout=timeout,
        method=request.method,
        max_elements=request.max_elements,
        golden=golden,
        repeat_command=partial(_case_command, request.shapes),
    )
    options = [] if backend.check else ["--no-check"]
    options += [] if backend.device is None else ["--device", str(backend.device)]
    if cluster is None:
        with open_backend(workspace, backend, socs, parallel) as (chosen, workspace):
            local = runner(backend=chosen, progress=workspace.progress, parallel=parallel or default_jobs())
            return _check(workspace, ops, socs, request, chosen.name, options, local.run)
    if backend.device is not None:
        raise RequestError("on a cluster each operator takes whichever NPU is free; drop --device")
    from ascbuild.api.spreading.testing import ClusterTester
    from ascbuild.api.spreading.workers import open_workers

    with open_workers(workspace, cluster) as workers:
        tester = ClusterTester(workspace, workers, backend, socs)
        # Any other backend repeats a case on this machine.
        options += ["--cluster", cluster] * (tester.choice.name == "npu")
        run = partial(tester.run, runner=runner, golden=golden and golden[0], parallel=parallel)
        return _check(tester.workspace, ops, socs, request, tester.choice.name, options, run)


def _check(
    workspace: Workspace,
    ops: Sequence[str],
    socs: Sequence[str],
    request: TestRequest,
    backend: str,
    options: Sequence[str],
    run: Callable[[Sequence[Suite]], tuple[list[CaseResult], list[OperatorSummary]]],
) -> TestReport:
    """`options` are the backend's, for the commands that repeat a case."""
    options = ["--backend", backend, *options]
    jobs, failures = workspace.jobs(ops, socs, request.dtypes)
    root = workspace.tree.root
    paths = {job.target.operator.path: job.target.operator.name for job in jobs}
    repeated = {name for name, count in Counter(paths.values()).items() if count > 1}
    suites = []
    for job in jobs:
        operator = job.target.operator
        label = shown(operator.path, root) if operator.name in repeated else operator.name
        suites.append(Suite(label, job, tuple(_cases(workspace, job, request, jobs))))
    suites = _filtered(suites, request)
    # Only now, so that a shard can tell a selection that matches nothing from one that fell to other shards.
    matched = bool(suites or failures)
    jobs, failures = own_part(workspace, request.shard, ops, jobs, failures)
    own = {job.target.operator for job in jobs}
    suites = [suite for suite in suites if suite.job.target.operator in own]
    suites = [
        replace(
            suite, command=(*_repeat_command(workspace, suite.job.target.operator, suite.job.soc, request), *options)
        )
        for suite in suites
    ]
    results, summaries = run(suites)
    unbuilt = (CaseResult(f.op, f.soc, "all", status_of(f.error), str(f.error)) for f in failures)
    report = TestReport(backend, (*unbuilt, *results), tuple(summaries), matched and not (suites or failures))
    _write_reports(workspace, request, report, suites)
    return report


def _write_reports(workspace: Workspace, request: TestRequest, report: TestReport, suites: Sequence[Suite]) -> None:
    if request.junit:
        from ascbuild.testing.junit import write_junit

        write_junit(report, request.junit)
    if request.html:
        from ascbuild.testing.page import write_page

        jobs = {(suite.label, suite.job.soc.name): suite.job for suite in suites if suite.job.target.operator.dags}
        dags = {key: workspace.tree.dags(job.target, job.variants[0], job.soc) for key, job in jobs.items()}
        write_page(report, workspace.tree.root, request.html, {key: list(map(draw, dags[key])) for key in dags})


def _named_golden(request: TestRequest) -> tuple[Path, str | None] | None:
    """`FILE:FUNCTION`, or a file that registers its golden."""
    if request.golden is None:
        return None
    name, _, function = request.golden.rpartition(":")
    file = Path(name if name and function.isidentifier() else request.golden)
    if not file.is_file():
        raise RequestError(f"--golden takes FILE:FUNCTION, and there is no file {file}")
    return file.resolve(), function if name and function.isidentifier() else None


def _cases(workspace: Workspace, job: Job, request: TestRequest, jobs: Sequence[Job]) -> list[Case]:
    operator, root = job.target.operator, workspace.tree.root
    shapes: Sequence[Shape] = [check_shape("--shape", shape) for shape in request.shapes] or job.settings.shapes
    if request.file:
        others = {other.target.operator.name for other in jobs} - {operator.name}
        cases = read_cases(request.file, str(request.file), job.target, job.soc, sorted(others))
    else:
        cases = []
        foreign = foreign_arch_folders(job.soc)
        for file in () if shapes else (file for file in operator.cases if file.parent.name not in foreign):
            try:
                cases += read_cases(file, shown(file, root), job.target, job.soc)
            except RequestError as error:
                cases.append(Case(file.stem, obstacle=("error", str(error))))
        cases = cases or generate_cases(job, shapes)
    if workspace.package:
        cases = shipped_cases(job, cases)
    seen = Counter[str]()
    for position, case in enumerate(cases):
        seen[case.name] += 1
        if seen[case.name] > 1:
            cases[position] = replace(case, name=f"{case.name}.{seen[case.name]}")
    return cases


def _filtered(suites: list[Suite], request: TestRequest) -> list[Suite]:
    dtypes = {find_dtype(dtype).name for dtype in request.dtypes}
    keyword = request.keyword
    # A whole case name means that case alone, so that a printed command repeats exactly one.
    exact = any(case.name == keyword for suite in suites for case in suite.cases)
    matches = keyword_filter(keyword) if keyword and not exact else None

    def of_dtypes(suite: Suite) -> Sequence[Case]:
        """An operator that has the dtype but no case for it must not vanish from the report."""
        cases = [case for case in suite.cases if not dtypes or case.first_dtype in (None, *dtypes)]
        message = f"no case has {' or '.join(sorted(dtypes))} as its first input; --shape generates some"
        return cases or [Case("all", obstacle=("skipped", message))] * bool(suite.cases)

    def wanted(suite: Suite, case: Case) -> bool:
        return matches(f"{suite.label} {case.name}") if matches else not exact or case.name == keyword

    kept = (replace(suite, cases=tuple(case for case in of_dtypes(suite) if wanted(suite, case))) for suite in suites)
    return [suite for suite in kept if suite.cases]


def _case_command(given_shapes: Sequence[Sequence[int]], suite: Suite, case: str, shape: Shape | None) -> str:
    shapes = given_shapes if shape is None else [shape]
    words = [word for sizes in shapes for word in ("--shape", ",".join(map(str, sizes)) or "()")]
    return shlex.join([*suite.command, *words, "-k", case])


def _repeat_command(workspace: Workspace, operator: Operator, soc: Soc, request: TestRequest) -> list[str]:
    root, here = workspace.tree.root, Path.cwd()
    try:
        unique = workspace.tree.select([operator.name]) == [operator]
    except RequestError:
        unique = False
    command = ["ascbuild", "test", operator.name if unique else shown(operator.path, root)]
    if root != here:
        command += ["--root", shown(root, here)]
    if workspace.build_dir != root / DEFAULT_NAME:
        command += ["--build-dir", shown(workspace.build_dir, here)]
    command += workspace.host.arguments
    if workspace.package:
        command += ["--package", str(workspace.package.source)]
    if request.file:
        command += ["--cases", str(request.file)]
    if request.golden:
        command += ["--golden", request.golden]
    if request.method != "strict":
        command += ["--compare", request.method]
    if request.max_elements > DEFAULT_MAX_ELEMENTS:
        command += ["--max-elements", str(request.max_elements)]
    return [*command, "--soc", soc.name if soc in families() else soc.chip]
