"""What a run leaves unproved, although nothing in it failed."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ascbuild.testing.results import CaseResult, Unverified
from ascbuild.testing.suites import Suite


def unverified(suite: Suite, results: Sequence[CaseResult]) -> Iterator[Unverified]:
    """`results` are the suite's. One that is not among its cases, such as a lost worker's, counts for every dtype."""
    target, soc = suite.job.target, suite.job.soc.name
    cases = {case.name: case for case in suite.cases}
    dtypes = {name: case.dtype_in(target) for name, case in cases.items()}
    for dtype in suite.owed:
        own = [result for result in results if dtype is None or dtypes.get(result.case) in (dtype, None)]
        if any(result.status in ("failed", "error") for result in own):
            continue
        typed = (r for r in own if r.status == "skipped" and r.case in cases and cases[r.case].origin == "typed")
        if not any(result.is_proof for result in own):
            yield Unverified(suite.label, soc, dtype, _reason(own))
        elif missed := next(typed, None):
            yield Unverified(suite.label, soc, dtype, f"{missed.case} was asked for, and {_reason([missed])}")


def _reason(results: Sequence[CaseResult]) -> str:
    if not results:
        return "no case has this dtype"
    for status in ("uncompared", "unsupported", "skipped"):
        if messages := Counter(result.message.partition("\n")[0] for result in results if result.status == status):
            return messages.most_common(1)[0][0]
    return "the cases that passed prove nothing, since they launch no kernel or have only zeros, infinities and NaNs"
