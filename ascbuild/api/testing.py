"""`test`."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild.api.backends import BackendChoice, open_backend
from ascbuild.api.workspace import Workspace
from ascbuild.backends.base import Backend
from ascbuild.backends.call import Shape, check_shape
from ascbuild.builder.execution import default_jobs
from ascbuild.builder.folder import DEFAULT_NAME
from ascbuild.builder.plan import Job
from ascbuild.dtypes import find_dtype
from ascbuild.errors import RequestError
from ascbuild.files import shown
from ascbuild.socs import families
from ascbuild.testing.case_files import read_cases
from ascbuild.testing.cases import GENERATED_SHAPES, Case, generate_cases
from ascbuild.testing.results import CaseResult, TestReport
from ascbuild.testing.runner import Suite, run_suites, status_of
from ascbuild.testing.selection import keyword_filter


@dataclass(frozen=True)
class CaseChoice:
    dtypes: Sequence[str]
    keyword: str | None
    file: Path | None
    shapes: Sequence[Sequence[int]]


def check_operators(
    workspace: Workspace,
    ops: Sequence[str],
    socs: Sequence[str],
    choice: CaseChoice,
    *,
    backend: BackendChoice,
    parallel: int | None,
    timeout: float | None,
) -> TestReport:
    if choice.file and choice.shapes:
        raise RequestError("--cases and --shape each replace the generated cases; give one of them")
    # A mistyped name must not have to wait for a device.
    workspace.tree.select(ops)
    with open_backend(workspace, backend, socs, parallel) as (chosen, workspace):
        return _check(workspace, ops, socs, choice, chosen, backend.device, parallel, timeout)


def _check(
    workspace: Workspace,
    ops: Sequence[str],
    socs: Sequence[str],
    choice: CaseChoice,
    chosen: Backend,
    device: int | None,
    parallel: int | None,
    timeout: float | None,
) -> TestReport:
    jobs, failures = workspace.jobs(ops, socs, choice.dtypes)
    root = workspace.tree.root
    paths = {job.target.operator.path: job.target.operator.name for job in jobs}
    repeated = {name for name, count in Counter(paths.values()).items() if count > 1}
    suites = []
    for job in jobs:
        operator = job.target.operator
        label = shown(operator.path, root) if operator.name in repeated else operator.name
        suites.append(Suite(label, job, tuple(_cases(workspace, job, choice, jobs))))
    suites = _filtered(suites, choice)
    results = [CaseResult(f.op, f.soc, "all", status_of(f.error), str(f.error)) for f in failures]
    outcomes = run_suites(chosen, suites, root, parallel or default_jobs(), timeout, workspace.progress)
    for suite, outcome in zip(suites, outcomes, strict=True):
        command = _repeat_command(workspace, suite.job, choice, chosen.name)
        command += [] if device is None else ["--device", str(device)]
        for result in outcome:
            repeat = shlex.join([*command, "-k", result.case])
            ending = f"\nrepeat: {repeat}" if result.status == "failed" else ""
            results.append(replace(result, repeat=repeat, message=result.message + ending))
    return TestReport(chosen.name, tuple(results))


def _cases(workspace: Workspace, job: Job, choice: CaseChoice, jobs: Sequence[Job]) -> list[Case]:
    operator, root = job.target.operator, workspace.tree.root
    shapes: Sequence[Shape] = [check_shape("--shape", shape) for shape in choice.shapes] or job.settings.shapes
    if choice.file:
        others = {other.target.operator.name for other in jobs} - {operator.name}
        cases = read_cases(choice.file, str(choice.file), job.target, job.soc, sorted(others))
    else:
        cases = []
        # A case file in another chip line's folder is not for this SoC.
        foreign = {folder for soc in families() for folder in soc.arch_folders} - set(job.soc.arch_folders)
        for file in () if shapes else (file for file in operator.cases if file.parent.name not in foreign):
            try:
                cases += read_cases(file, shown(file, root), job.target, job.soc)
            except RequestError as error:
                cases.append(Case(file.stem, obstacle=("error", str(error))))
        cases = cases or generate_cases(job.target, job.settings, shapes or GENERATED_SHAPES)
    seen = Counter[str]()
    for position, case in enumerate(cases):
        seen[case.name] += 1
        if seen[case.name] > 1:
            cases[position] = replace(case, name=f"{case.name}.{seen[case.name]}")
    return cases


def _filtered(suites: list[Suite], choice: CaseChoice) -> list[Suite]:
    dtypes = {find_dtype(dtype).name for dtype in choice.dtypes}
    keyword = choice.keyword
    # A whole case name means that case alone, so that a printed command repeats exactly one.
    exact = any(case.name == keyword for suite in suites for case in suite.cases)
    matches = keyword_filter(keyword) if keyword and not exact else None

    def wanted(suite: Suite, case: Case) -> bool:
        if dtypes and case.first_dtype and case.first_dtype not in dtypes:
            return False
        return matches(f"{suite.label} {case.name}") if matches else not exact or case.name == keyword

    kept = (replace(suite, cases=tuple(case for case in suite.cases if wanted(suite, case))) for suite in suites)
    return [suite for suite in kept if suite.cases]


def _repeat_command(workspace: Workspace, job: Job, choice: CaseChoice, backend: str) -> list[str]:
    operator, root, here = job.target.operator, workspace.tree.root, Path.cwd()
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
    if choice.file:
        command += ["--cases", str(choice.file)]
    for shape in choice.shapes:
        command += ["--shape", ",".join(map(str, shape)) or "()"]
    is_default_chip = job.soc in families()
    return [*command, "--backend", backend, "--soc", job.soc.name if is_default_chip else job.soc.chip]
