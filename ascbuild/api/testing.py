"""`test`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ascbuild.api.backends import BackendChoice, open_backend
from ascbuild.api.repeats import TestRequest, case_command, suite_command
from ascbuild.api.sharding import own_part
from ascbuild.api.workspace import Workspace
from ascbuild.capacity import default_jobs
from ascbuild.errors import RequestError
from ascbuild.operators.drawing import draw
from ascbuild.testing.comparison import find_method
from ascbuild.testing.judge import status_of
from ascbuild.testing.results import CaseResult, OperatorSummary, TestReport
from ascbuild.testing.runner import Runner
from ascbuild.testing.suites import CaseChoice, Suite, left_out, select_suites
from ascbuild.testing.verification import unverified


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
    request = replace(request, method=find_method(request.method))
    golden = request.named_golden()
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
        repeat_command=partial(case_command, request.shapes),
    )
    options = [] if backend.check else ["--no-check"]
    options += [] if backend.device is None else ["--device", str(backend.device)]
    options += [] if timeout is None else ["--timeout", f"{timeout:g}"]
    if cluster is None:
        with open_backend(workspace, backend, socs, parallel) as (chosen, workspace):
            cases = parallel or (default_jobs() if chosen.gains_from_threads else 1)
            local = runner(backend=chosen, progress=workspace.progress, parallel=cases)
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
    golden = request.named_golden()
    choice = CaseChoice(
        request.dtypes, request.keyword, request.file, request.shapes, request.max_elements, golden and golden[0]
    )
    suites = select_suites(workspace.tree, jobs, workspace.named(ops), choice, workspace.progress)
    # Only now, so that a shard can tell a selection that matches nothing from one that fell to other shards.
    matched = bool(suites or failures)
    jobs, failures = own_part(workspace, request.shard, ops, jobs, failures)
    own = {job.target.operator for job in jobs}
    suites = [
        replace(suite, command=(*suite_command(workspace, suite.job, request), *options))
        for suite in suites
        if suite.job.target.operator in own
    ]
    results, summaries = run(suites)
    unbuilt = []
    for f in failures:
        skip = f.operator and workspace.settings.for_operator(f.operator.name, f.operator.path).skip
        unbuilt.append(
            CaseResult(
                f.op, f.soc, "all", "skipped" if skip else status_of(f.error), left_out(skip) if skip else str(f.error)
            )
        )
    report = TestReport(backend, (*unbuilt, *results), tuple(summaries), matched and not (suites or failures))
    groups = report.by_operator()
    gaps = (gap for suite in suites for gap in unverified(suite, groups[suite.label, suite.job.soc.name]))
    report = replace(report, unverified=tuple(gaps))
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
