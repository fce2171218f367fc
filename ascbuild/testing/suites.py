"""The cases that a test run selects for each operator, and the dtypes in which it must then be verified."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from ascbuild.backends.call import Shape, check_shape
from ascbuild.backends.signatures import signatures
from ascbuild.builder.plan import Job
from ascbuild.dtypes import find_dtype
from ascbuild.errors import RequestError
from ascbuild.files import shown
from ascbuild.operators import Tree
from ascbuild.operators.model import Operator
from ascbuild.progress import Progress
from ascbuild.settings import DEFAULT_MAX_ELEMENTS, FILE_NAME
from ascbuild.socs import foreign_arch_folders
from ascbuild.testing.case_files import cases_of
from ascbuild.testing.case_table import Line, check_owners, lines_for, read_table
from ascbuild.testing.cases import Case, leading_dtype
from ascbuild.testing.generation import generate_cases
from ascbuild.testing.golden_files import words_in
from ascbuild.testing.retyping import retyped
from ascbuild.testing.selection import keyword_filter


@dataclass(frozen=True)
class Suite:
    """The cases of one operator on one SoC. `label` names the operator unambiguously."""

    label: str
    job: Job
    cases: tuple[Case, ...]
    owed: tuple[str | None, ...] = ()
    """The dtypes in which a case must prove it right. None stands for any."""
    command: tuple[str, ...] = ()
    """How the command that repeats one of its cases starts."""


@dataclass
class CaseChoice:
    dtypes: Sequence[str] = ()
    keyword: str | None = None
    file: Path | None = None
    shapes: Sequence[Sequence[int]] = ()
    max_elements: int = DEFAULT_MAX_ELEMENTS
    golden: str | None = None
    """`FILE:FUNCTION`, or a file that registers its golden, to use instead of each operator's own."""
    golden_file: Path | None = field(default=None, init=False)
    golden_function: str | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        if self.file and self.shapes:
            raise RequestError("--cases and --shape each replace the generated cases; give one of them")
        if self.max_elements < 1:
            raise RequestError(f"--max-elements must be at least 1, not {self.max_elements}")
        if self.golden is not None:
            name, _, function = self.golden.rpartition(":")
            file, self.golden_function = (name, function) if name and function.isidentifier() else (self.golden, None)
            if not Path(file).is_file():
                raise RequestError(f"--golden takes FILE:FUNCTION, and there is no file {file}")
            self.golden_file = Path(file).resolve()

    def golden_of(self, job: Job) -> Path | None:
        return self.golden_file or job.target.operator.golden


def select_suites(
    tree: Tree, jobs: Sequence[Job], named: Collection[Operator], choice: CaseChoice, progress: Progress
) -> list[Suite]:
    """Those that have a case left, and those of the `named` operators, which must not vanish from the report.

    Operators that share a name go by their paths, or by both in a shared folder.
    """
    operators = {job.target.operator for job in jobs}
    names, paths = Counter(operator.name for operator in operators), Counter(operator.path for operator in operators)
    table = read_table(choice.file, str(choice.file)) if choice.file else None
    check_owners(table or [], set(names), lambda: [operator.name for operator in tree.operators])
    suites = []
    for job in jobs:
        operator = job.target.operator
        path = shown(operator.path, tree.root) + f":{operator.name}" * (paths[operator.path] > 1)
        label = path if names[operator.name] > 1 else operator.name
        if job.settings.skip:
            suites.append(Suite(label, job, (Case("all", obstacle=("skipped", left_out(job.settings.skip))),)))
            continue
        given = None if table is None else lines_for(operator.name, table, set(names))
        cases = _numbered(_cases(job, choice, given, tree.root, progress))
        suites.append(_in_dtypes(label, job, cases, choice))
    suites = _matching(suites, choice.keyword)
    if not any(suite.cases for suite in suites):
        return []
    nothing = (Case("all", obstacle=("skipped", "none of the chosen cases is for it")),)
    return [
        suite if suite.cases else replace(suite, cases=nothing, owed=(None,))
        for suite in suites
        if suite.cases or suite.job.target.operator in named
    ]


def left_out(reason: str) -> str:
    return f"{FILE_NAME} leaves it out: {reason}"


def _cases(job: Job, choice: CaseChoice, given: list[Line] | None, root: Path, progress: Progress) -> list[Case]:
    operator = job.target.operator
    shapes: Sequence[Shape] = [check_shape("--shape", shape) for shape in choice.shapes] or job.settings.shapes
    if given is None and shapes:
        return list(map(_typed, generate_cases(job, shapes)))
    words = words_in(choice.golden_of(job))
    if given is not None:
        return cases_of(given, job.target, job.soc, words, progress)
    cases, foreign = [], foreign_arch_folders(job.soc)
    for file in (file for file in operator.cases if file.parent.name not in foreign):
        try:
            cases += cases_of(read_table(file, shown(file, root)), job.target, job.soc, words, progress)
        except RequestError as error:
            cases.append(Case(file.stem, obstacle=("error", str(error))))
    usable = [case for case in cases if not (case.obstacle or case.flaw) and case.elements <= choice.max_elements]
    usable = [case for case in usable if case.has_varied_data] or usable
    covered = {case.dtype_in(job.target) for case in usable}
    cases += [case for dtype in _dtypes(job) if dtype not in covered for case in retyped(usable, job.target, dtype)]
    return cases or generate_cases(job, ())


def _typed(case: Case) -> Case:
    return replace(case, origin="typed", fallbacks=tuple(map(_typed, case.fallbacks)))


def _numbered(cases: list[Case]) -> list[Case]:
    """Gives each a name of its own, by which results, `-k` and its data know it."""
    taken, seen = {case.name for case in cases}, Counter[str]()
    for position, case in enumerate(cases):
        seen[case.name] += 1
        if seen[case.name] > 1:
            name = next(name for n in count(seen[case.name]) if (name := f"{case.name}.{n}") not in taken)
            taken.add(name)
            cases[position] = replace(case, name=name)
    return cases


def _dtypes(job: Job) -> list[str]:
    """Those that the job's variants serve."""
    served = (signature for signature in signatures(job.target) if signature.variant in job.variants)
    return [dtype for dtype in dict.fromkeys(leading_dtype(job.target, signature) for signature in served) if dtype]


def _in_dtypes(label: str, job: Job, cases: list[Case], choice: CaseChoice) -> Suite:
    wanted = {find_dtype(dtype).name for dtype in choice.dtypes}
    declared, served = _dtypes(replace(job, variants=job.target.variants)), _dtypes(job)
    # A definition may declare a dtype that ascbuild does not know, and that is one to leave out.
    reasons = {d if d in declared else find_dtype(d).name: left_out(why) for d, why in job.settings.skip_dtypes.items()}
    reasons |= {dtype: f"the package has no {dtype} kernel" for dtype in declared if dtype not in served}
    owed = [dtype for dtype in served if dtype not in reasons and (dtype in wanted or not wanted)]
    kept = []
    for case in cases:
        if not wanted or case.first_dtype in (None, *wanted):
            reason = reasons.get(case.dtype_in(job.target) or "")
            kept.append(replace(case, obstacle=("skipped", reason)) if reason else case)
    if cases and not kept:
        message = f"no case has {' or '.join(sorted(wanted))} as its first input; --shape generates some"
        kept = [Case("all", obstacle=("skipped", message))]
    if choice.file and not wanted:
        return Suite(label, job, tuple(kept), _among(owed, kept, job))
    return Suite(label, job, tuple(kept), tuple(owed) or (None,) * reasons.keys().isdisjoint(served))


def _among(owed: Sequence[str | None], cases: Sequence[Case], job: Job) -> tuple[str | None, ...]:
    """Cases that the user chose need only verify their own dtypes."""
    present = {case.dtype_in(job.target) for case in cases}
    return tuple(dtype for dtype in owed if dtype in present or None in present or dtype is None)


def _matching(suites: list[Suite], keyword: str | None) -> list[Suite]:
    if not keyword:
        return suites
    # A whole case name means that case alone, so that a printed command repeats exactly one.
    is_exact = any(case.name == keyword for suite in suites for case in suite.cases)
    matches = None if is_exact else keyword_filter(keyword)
    narrowed = []
    for suite in suites:
        cases = [c for c in suite.cases if (matches(f"{suite.label} {c.name}") if matches else c.name == keyword)]
        narrowed.append(replace(suite, cases=tuple(cases), owed=_among(suite.owed, cases, suite.job)))
    return narrowed
