"""The cases that a test run selects for each operator, and the dtypes in which it must then be verified."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from ascbuild.backends.signatures import Signature, signatures
from ascbuild.builder.plan import Job
from ascbuild.dtypes import find_dtype, rarity
from ascbuild.errors import RequestError
from ascbuild.files import shown
from ascbuild.operators import Tree
from ascbuild.operators.model import Operator
from ascbuild.progress import Progress
from ascbuild.settings import DEFAULT_MAX_ELEMENTS, FILE_NAME
from ascbuild.socs import foreign_arch_folders
from ascbuild.testing.case_files import cases_of
from ascbuild.testing.case_table import check_owners, lines_for, read_table
from ascbuild.testing.cases import Case, leading_dtype
from ascbuild.testing.generation import TAGS, TINY_ELEMENTS, prefix_of, uniform_case
from ascbuild.testing.golden_choice import GoldenChoice
from ascbuild.testing.retyping import retyped
from ascbuild.testing.script_cases import script_cases
from ascbuild.testing.search.asked import says_all
from ascbuild.testing.search.request import Search, from_rows, hulls_of, read_own_tests, spread
from ascbuild.testing.selection import could_match, keyword_filter
from ascbuild.testing.wishes import asked_shapes, check_ranges, unknown_setting, with_own_settings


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
    search: Search | None = None
    """For the generated cases that it is yet to get."""
    least_elements: int = 0
    """A dtype needs a proof with more elements than this."""


@dataclass
class CaseChoice:
    dtypes: Sequence[str] = ()
    keyword: str | None = None
    file: Path | None = None
    shapes: Sequence[Sequence[int | str] | Mapping[str, Sequence[int | str]]] = ()
    max_elements: int = DEFAULT_MAX_ELEMENTS
    golden: GoldenChoice = field(default_factory=GoldenChoice)
    seed: int = 0
    ranges: Mapping[str, Sequence[float | str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.file and self.shapes:
            raise RequestError("--cases and --shape each replace the generated cases; give one of them")
        if self.max_elements < 1:
            raise RequestError(f"--max-elements must be at least 1, not {self.max_elements}")
        if not (isinstance(self.seed, int) and 0 <= self.seed < 1 << 64):
            raise RequestError(f"--seed takes a whole number from 0 up, not {self.seed!r}")
        if self.file and self.ranges:
            raise RequestError("--range is for generated cases; with --cases, fill the column input_data_ranges")


def select_suites(
    tree: Tree, jobs: Sequence[Job], named: Collection[Operator], choice: CaseChoice, progress: Progress
) -> list[Suite]:
    """Those that have or may get a case, and those of the `named` operators, which must not vanish from the report.

    Operators that share a name go by their paths, or by both in a shared folder.
    """
    operators = {job.target.operator for job in jobs}
    names, paths = Counter(operator.name for operator in operators), Counter(operator.path for operator in operators)
    table = read_table(choice.file, str(choice.file)) if choice.file else None
    check_owners(table or [], set(names), lambda: [operator.name for operator in tree.operators])
    check_ranges(choice.ranges, jobs)
    suites = []
    for job in jobs:
        operator = job.target.operator
        path = shown(operator.path, tree.root) + f":{operator.name}" * (paths[operator.path] > 1)
        label = path if names[operator.name] > 1 else operator.name
        if job.settings.skip:
            suites.append(Suite(label, job, (Case("all", obstacle=("skipped", left_out(job.settings.skip))),)))
            continue
        if table is None:
            suites.append(_own_suite(label, job, choice, tree, progress))
        else:
            lines, words = lines_for(operator.name, table, set(names)), choice.golden.words(job.target.operator)
            suites.append(
                _in_dtypes(Suite(label, job, ()), cases_of(lines, job.target, job.soc, words, progress), choice)
            )
    # A whole case name means that case alone, so that a printed command repeats exactly one.
    is_exact = any(case.name == choice.keyword for suite in suites for case in suite.cases)
    suites = [
        _matching(replace(suite, search=None) if is_exact else suite, choice.keyword, is_exact) for suite in suites
    ]
    if not any(suite.cases or suite.search for suite in suites):
        return []
    return [suite for suite in suites if suite.cases or suite.search or suite.job.target.operator in named]


def with_own_tests(suite: Suite, build_dir: Path) -> Suite:
    """An example is tiny for the reader's sake, but unit tests that are all tiny say that nothing else is meant."""
    if not (search := suite.search) or (search.asked and all(says_all(suite.job, one) for one in search.asked)):
        return suite
    examples, texts = read_own_tests(suite.job, build_dir)
    sizes = [
        (one, max(map(math.prod, (*one.shapes.values(), *one.output_shapes.values())), default=0)) for one in examples
    ]
    is_told = any(size == 1 or "tests/ut/" in one.place for one, size in sizes)
    is_tiny = is_told and all(size <= TINY_ELEMENTS for _, size in sizes)
    search = replace(search, examples=tuple(examples), texts=tuple(texts))
    return replace(suite, search=search, least_elements=0 if is_tiny else suite.least_elements)


def completed(suite: Suite, generated: Sequence[Case], choice: CaseChoice) -> Suite:
    cases = _numbered([*suite.cases, *(case.everywhere(seed=choice.seed) for case in generated)])
    is_exact = any(case.name == choice.keyword for case in cases)
    return _matching(replace(suite, cases=tuple(cases), search=None), choice.keyword, is_exact)


def left_out(reason: str) -> str:
    return f"{FILE_NAME} leaves it out: {reason}"


def _own_suite(label: str, job: Job, choice: CaseChoice, tree: Tree, progress: Progress) -> Suite:
    """The operator's case files and data scripts, unless the user gave shapes, and a search for more."""
    asked = asked_shapes(job, choice.shapes)
    rows = [] if asked else _rows(job, choice.golden.words(job.target.operator), tree.root, progress)
    readable = [row for row in rows if not row.obstacle]
    if not rows and (problem := unknown_setting(job)):
        return _in_dtypes(Suite(label, job, ()), [Case("generated", obstacle=("error", problem))], choice)
    job = with_own_settings(job, choice.ranges, asked)
    usable = [case for case in readable if not case.flaw and case.elements <= choice.max_elements]
    usable = [case for case in usable if case.has_varied_data] or usable
    covered = {case.dtype_in(job.target) for case in usable}
    rows += [case for dtype in _dtypes(job) if dtype not in covered for case in retyped(usable, job.target, dtype)]
    chosen = _one_for_each_dtype(job, rows) if readable else signatures(job.target)
    running = [*usable, *(row for row in rows if row.origin == "retyped")]
    search = Search(tuple(chosen), asked, tuple(from_rows(readable)), tuple(spread(running, 300)), hulls_of(readable))
    has_golden = choice.golden.callable or choice.golden.path(job.target.operator)
    scripted = [] if asked or has_golden else script_cases(tree, job, choice.seed)
    is_told = asked or readable or scripted or choice.keyword or choice.max_elements < TINY_ELEMENTS * 16
    return _in_dtypes(
        Suite(label, job, (), search=search, least_elements=0 if is_told else TINY_ELEMENTS), [*rows, *scripted], choice
    )


def _rows(job: Job, words: Collection[str], root: Path, progress: Progress) -> list[Case]:
    cases, foreign = [], foreign_arch_folders(job.soc)
    for file in (file for file in job.target.operator.cases if file.parent.name not in foreign):
        try:
            cases += cases_of(read_table(file, shown(file, root)), job.target, job.soc, words, progress)
        except RequestError as error:
            cases.append(Case(file.stem, obstacle=("error", str(error))))
    return cases


def _one_for_each_dtype(job: Job, rows: Sequence[Case]) -> list[Signature]:
    """That of a row where there is one that can run, since its variant is built anyway."""
    offered = {(one.inputs, one.outputs): one for one in signatures(job.target)}
    used = []
    for row in (row for row in rows if not row.obstacle):
        with suppress(RequestError):
            used.append(offered[(signature := row.signature(job.target)).inputs, signature.outputs])
    ranked = sorted([*used, *offered.values()], key=lambda one: rarity(*one.inputs, *one.outputs))
    chosen = {leading_dtype(job.target, one): one for one in reversed(ranked)}
    return [one for one in offered.values() if one in chosen.values()]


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


def _in_dtypes(suite: Suite, cases: list[Case], choice: CaseChoice) -> Suite:
    job, search = suite.job, suite.search
    wanted = {find_dtype(dtype).name for dtype in choice.dtypes}
    declared, served = _dtypes(replace(job, variants=job.target.variants)), _dtypes(job)
    # A definition may declare a dtype that ascbuild does not know, and that is one to leave out.
    reasons = {d if d in declared else find_dtype(d).name: left_out(why) for d, why in job.settings.skip_dtypes.items()}
    reasons |= {dtype: f"the package has no {dtype} kernel" for dtype in declared if dtype not in served}
    owed = [dtype for dtype in served if dtype not in reasons and (dtype in wanted or not wanted)]
    kept = []
    for case in _numbered(cases):
        if not wanted or case.first_dtype in (None, *wanted):
            reason = reasons.get(case.dtype_in(job.target) or "")
            kept.append(replace(case, obstacle=("skipped", reason)) if reason else replace(case, seed=choice.seed))
    if search:
        chosen = {one: leading_dtype(job.target, one) or "" for one in search.signatures}
        chosen = {one: dtype for one, dtype in chosen.items() if not wanted or dtype in wanted}
        silent = dict.fromkeys(chosen.values()).keys() & reasons.keys() - {case.dtype_in(job.target) for case in kept}
        kept += [_placeholder(job, dtype, reasons[dtype]) for dtype in sorted(silent)]
        runnable = tuple(one for one, dtype in chosen.items() if dtype not in reasons)
        search = replace(search, signatures=runnable) if runnable else None
    if cases and not (kept or search):
        message = f"no case has {' or '.join(sorted(wanted))} as its first input; --shape generates some"
        kept = [Case("all", obstacle=("skipped", message))]
    suite = replace(suite, cases=tuple(kept), search=search)
    if choice.file and not wanted:
        return replace(suite, owed=_among(owed, kept, job))
    return replace(suite, owed=tuple(owed) or (None,) * reasons.keys().isdisjoint(served))


def _placeholder(job: Job, dtype: str, reason: str) -> Case:
    """For the generated cases of a dtype that is left out."""
    signature = next(one for one in signatures(job.target) if leading_dtype(job.target, one) == dtype)
    return replace(uniform_case(job, signature, (1,)), name=dtype, obstacle=("skipped", reason), fallbacks=())


def _among(owed: Sequence[str | None], cases: Sequence[Case], job: Job) -> tuple[str | None, ...]:
    """Cases that the user chose need only verify their own dtypes."""
    present = {case.dtype_in(job.target) for case in cases}
    return tuple(dtype for dtype in owed if dtype in present or None in present or dtype is None)


def _matching(suite: Suite, keyword: str | None, is_exact: bool) -> Suite:
    if not keyword:
        return suite
    target, search = suite.job.target, suite.search
    matches = None if is_exact else keyword_filter(keyword)
    cases = tuple(c for c in suite.cases if (matches(f"{suite.label} {c.name}") if matches else c.name == keyword))
    if search:
        words = " ".join([*TAGS, *(t.name for t in target.inputs), *(attr.name for attr in target.attrs)])
        kept = [one for one in search.signatures if could_match(keyword, f"{suite.label} {prefix_of(one)}-", words)]
        if kept:
            return replace(suite, cases=cases, search=replace(search, signatures=tuple(kept)))
    return replace(suite, cases=cases, search=None, owed=_among(suite.owed, cases, suite.job))
