"""The figures that the terminal table and the HTML page give for a group of cases: the largest of each."""

from collections.abc import Sequence

from ascbuild.files import size_text
from ascbuild.testing.results import CaseResult, Errors

COLUMNS = ("max abs", "max rel", "max ULP", "cores", "peak UB", "moved")


def figures(results: Sequence[CaseResult]) -> list[str]:
    errors = Errors.combined(result.errors for result in results)
    measured = [f"{errors.absolute:.2g}", f"{errors.relative:.2g}", f"{errors.ulp:.5g}"] if errors else ["-"] * 3
    stats = [result.stats for result in results if result.stats]
    used = (
        [size_text(max(s.peak_ub for s in stats)), size_text(max(s.bytes_moved for s in stats))] if stats else ["-"] * 2
    )
    return [*measured, str(max(result.cores for result in results) or "-"), *used]
