"""What `test` is asked for, and the cases that this selects for each operator."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild.api.sharding import Shard
from ascbuild.api.shipped import shipped_cases
from ascbuild.api.workspace import Workspace
from ascbuild.backends.call import Shape, check_shape
from ascbuild.builder.plan import Job
from ascbuild.dtypes import find_dtype
from ascbuild.errors import RequestError
from ascbuild.files import shown
from ascbuild.socs import foreign_arch_folders
from ascbuild.testing.case_files import cases_of
from ascbuild.testing.case_table import Line, lines_for, read_table
from ascbuild.testing.cases import Case
from ascbuild.testing.generation import generate_cases
from ascbuild.testing.runner import Suite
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

    def __post_init__(self) -> None:
        if self.file and self.shapes:
            raise RequestError("--cases and --shape each replace the generated cases; give one of them")
        if self.max_elements < 1:
            raise RequestError(f"--max-elements must be at least 1, not {self.max_elements}")

    def named_golden(self) -> tuple[Path, str | None] | None:
        """`FILE:FUNCTION`, or a file that registers its golden."""
        if self.golden is None:
            return None
        name, _, function = self.golden.rpartition(":")
        has_function = name and function.isidentifier()
        file = Path(name if has_function else self.golden)
        if not file.is_file():
            raise RequestError(f"--golden takes FILE:FUNCTION, and there is no file {file}")
        return file.resolve(), function if has_function else None


def select_suites(workspace: Workspace, jobs: Sequence[Job], request: TestRequest) -> list[Suite]:
    """Those that have a case left. Operators that share a name go by their paths, or by both in a shared folder."""
    operators = {job.target.operator for job in jobs}
    names, paths = Counter(operator.name for operator in operators), Counter(operator.path for operator in operators)
    table = read_table(request.file, str(request.file)) if request.file else None
    suites = []
    for job in jobs:
        operator = job.target.operator
        path = shown(operator.path, workspace.tree.root) + f":{operator.name}" * (paths[operator.path] > 1)
        label = path if names[operator.name] > 1 else operator.name
        given = None if table is None else lines_for(operator.name, table, set(names))
        suites.append(Suite(label, job, tuple(_cases(workspace, job, request, given))))
    return _filtered(suites, request)


def _cases(workspace: Workspace, job: Job, request: TestRequest, given: list[Line] | None) -> list[Case]:
    operator, root = job.target.operator, workspace.tree.root
    shapes: Sequence[Shape] = [check_shape("--shape", shape) for shape in request.shapes] or job.settings.shapes
    if given is not None:
        cases = cases_of(given, job.target, job.soc)
    else:
        cases = []
        foreign = foreign_arch_folders(job.soc)
        for file in () if shapes else (file for file in operator.cases if file.parent.name not in foreign):
            try:
                cases += cases_of(read_table(file, shown(file, root)), job.target, job.soc)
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
