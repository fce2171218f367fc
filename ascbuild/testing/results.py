"""The verdicts of a test run."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from ascbuild.backends.base import Stats
from ascbuild.backends.findings import Finding
from ascbuild.backends.tiled import TilingReport
from ascbuild.files import size_text
from ascbuild.testing.failures.evidence import Evidence
from ascbuild.testing.failures.pattern import Pattern
from ascbuild.testing.failures.saving import Saved

Status = Literal["passed", "failed", "error", "unsupported", "skipped", "uncompared"]
STATUSES: tuple[Status, ...] = get_args(Status)
GAP_REMEDY = (
    "To verify these, give them cases that run: with --shape, in tests/st/cases.csv, or by `shapes`, `ranges`, `attrs` "
    'and `inputs` in ascbuild.toml. To leave one out, write skip = "REASON" or skip_dtypes = { DTYPE = "REASON" } '
    "there, under [operators.NAME]."
)
ULP_BUCKETS = (0, 1, 2, 4, 16, 256, 65536, math.inf)
"""The upper ends of the ranges that errors are counted in."""
SHOWN_GROUPS = 3
"""Of like cases, for each operator and status."""
COLUMNS = ("max abs", "max rel", "max ULP", "cores", "peak UB", "moved")


@dataclass(frozen=True)
class Errors:
    """The largest errors among the elements that are not the correctly rounded golden."""

    absolute: float
    relative: float
    ulp: float
    counts: tuple[int, ...]
    """Elements in each of `ULP_BUCKETS`."""
    profile: tuple[float, ...]
    """The largest ULP error in each of some equal parts of the output, from its start to its end."""

    @staticmethod
    def combined(parts: Iterable["Errors | None"]) -> "Errors | None":
        """The maxima and total counts of all parts, with the profile of the worst."""
        if not (known := [part for part in parts if part]):
            return None
        worst = max(known, key=lambda part: (part.ulp, len(part.profile)))
        counts = tuple(map(sum, zip(*(part.counts for part in known), strict=True)))
        return Errors(max(p.absolute for p in known), max(p.relative for p in known), worst.ulp, counts, worst.profile)


@dataclass(frozen=True)
class CaseResult:
    """The verdict on one case. `message` says why it did not pass."""

    op: str
    soc: str
    case: str
    status: Status
    message: str = ""
    dtype: str | None = None
    findings: tuple[Finding, ...] = ()
    errors: Errors | None = None
    tiling_key: int | None = None
    cores: int = 0
    stats: Stats | None = None
    warnings: tuple[Finding, ...] = ()
    repeat: str = ""
    """The command that runs this case alone."""
    printed: str = ""
    seconds: float = 0.0
    missing: tuple[str, ...] = ()
    """The calls that made it unsupported."""
    guessed: dict[str, Any] = field(default_factory=dict, hash=False)
    """The values that ascbuild chose for constant inputs and required attributes."""
    is_proof: bool = False
    """It passed, and a wrong kernel would not have: one was launched, on data, and gave a finite value to compare."""
    is_rejected: bool = False
    """By the operator's shape inference or tiling."""
    is_doubtful: bool = False
    """It is skipped because it failed on inputs that may break the operator's contract."""
    function: str | None = None
    """The package's aclnn function, if the case went through it."""
    patterns: tuple[Pattern, ...] = ()
    """One for each output with wrong elements."""
    tiling: TilingReport | None = field(default=None, hash=False)
    """Of a failure, or of every case with `show_tiling`."""
    saved: Saved | None = field(default=None, hash=False)
    kin: str = ""
    """The same for failures that look alike, though their messages differ."""
    evidence: Evidence | None = field(default=None, compare=False, repr=False)
    """Only on the way from the judge to the explainer."""

    @property
    def has_hung(self) -> bool:
        return any(finding.kind == "timeout" for finding in self.findings)


@dataclass(frozen=True)
class Unverified:
    """Something that was selected, and that no case proved right or wrong."""

    op: str
    soc: str
    dtype: str | None
    reason: str


@dataclass(frozen=True)
class OperatorSummary:
    op: str
    soc: str
    unreached_keys: tuple[int, ...] = ()
    """Tiling keys that were compiled, and that no case's tiling chose."""
    starter_golden: tuple[Path, str] | None = None
    """For an operator with no golden: where one goes, and a text to start from."""
    found: str = ""
    """The shapes, ranges and arguments of its generated cases, as lines of `ascbuild.toml`."""
    is_program: bool = False


@dataclass(frozen=True)
class TestReport:
    """What `Project.test` found. `exit_status` is 0 only if all that was selected was verified, and nothing failed."""

    __test__ = False  # Not a pytest class, though its name looks like one.

    backend: str
    results: tuple[CaseResult, ...]
    operators: tuple[OperatorSummary, ...] = ()
    empty_shard: bool = False
    """Cases were selected, and all of them belong to other shards."""
    unverified: tuple[Unverified, ...] = ()

    @property
    def counts(self) -> Counter[Status]:
        return Counter(result.status for result in self.results)

    @property
    def exit_status(self) -> int:
        counts = self.counts
        if self.empty_shard:
            return 0
        if counts["failed"] or counts["error"]:
            return 1
        return 3 if self.unverified or counts["unsupported"] or not counts["passed"] else 0

    @property
    def missing_calls(self) -> dict[str, list[str]]:
        """The operators that each missing call blocks. The call that blocks most comes first."""
        blocked: dict[str, set[str]] = {}
        for result in self.results:
            for name in result.missing:
                blocked.setdefault(name, set()).add(result.op)
        return {name: sorted(blocked[name]) for name in sorted(blocked, key=lambda name: (-len(blocked[name]), name))}

    def gaps(self) -> list[str]:
        """What is unverified, in a line for each operator and reason."""
        dtypes: dict[tuple[str, str, str], list[str]] = {}
        for gap in self.unverified:
            dtypes.setdefault((gap.op, gap.soc, gap.reason), []).extend(filter(None, [gap.dtype]))
        return [
            f"{op} {soc} {', '.join(names)}".rstrip() + f": {reason}" for (op, soc, reason), names in dtypes.items()
        ]

    def by_operator(self) -> dict[tuple[str, str], list[CaseResult]]:
        groups: dict[tuple[str, str], list[CaseResult]] = {}
        for result in self.results:
            groups.setdefault((result.op, result.soc), []).append(result)
        return groups


def by_dtype(results: Iterable[CaseResult]) -> dict[str, list[CaseResult]]:
    groups: dict[str, list[CaseResult]] = {}
    for result in results:
        groups.setdefault(result.dtype or "-", []).append(result)
    return groups


def tally(results: Iterable[CaseResult]) -> dict[Status, int]:
    counts = Counter(result.status for result in results)
    return {status: counts[status] for status in STATUSES if counts[status]}


def likeness(result: CaseResult) -> object:
    places = tuple((finding.kind, finding.file, finding.line) for finding in result.findings)
    return result.status, places or result.kin or result.message


def troubles(results: Iterable[CaseResult]) -> list[list[CaseResult]]:
    """The cases that did not pass, in groups of like ones. The gravest come first."""
    groups: dict[object, list[CaseResult]] = {}
    # A failure that was shrunk or replayed has the longest message, and should speak for its group.
    for result in sorted(results, key=lambda r: (STATUSES.index(r.status), -r.message.count("\n"), not r.tiling)):
        if result.status != "passed":
            groups.setdefault(likeness(result), []).append(result)
    return list(groups.values())


def distinct_warnings(results: Iterable[CaseResult]) -> list[Finding]:
    """One for each kind and place."""
    return list({(w.kind, w.file, w.line): w for result in results for w in result.warnings}.values())


def figures(results: Sequence[CaseResult]) -> list[str]:
    """For a group of cases, the largest of each of `COLUMNS`."""
    errors = Errors.combined(result.errors for result in results)
    measured = [f"{errors.absolute:.2g}", f"{errors.relative:.2g}", f"{errors.ulp:.5g}"] if errors else ["-"] * 3
    stats = [result.stats for result in results if result.stats]
    used = (
        [size_text(max(s.peak_ub for s in stats)), size_text(max(s.bytes_moved for s in stats))] if stats else ["-"] * 2
    )
    return [*measured, str(max(result.cores for result in results) or "-"), *used]
