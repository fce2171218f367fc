"""The figures that the terminal table and the HTML page give for a group of cases: the largest of each."""

from collections.abc import Sequence

from ascbuild.testing.results import CaseResult, Errors

COLUMNS = ("max abs", "max rel", "max ULP", "cores")


def figures(results: Sequence[CaseResult]) -> list[str]:
    errors = Errors.combined(result.errors for result in results)
    measured = [f"{errors.absolute:.2g}", f"{errors.relative:.2g}", f"{errors.ulp:.5g}"] if errors else ["-"] * 3
    return [*measured, str(max(result.cores for result in results) or "-")]
