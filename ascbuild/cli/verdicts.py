"""A test run as text and as JSON."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ascbuild.cli.terminal import counted, paint, paint_status, say, say_table
from ascbuild.files import shown
from ascbuild.testing.results import (
    COLUMNS,
    GAP_REMEDY,
    SHOWN_GROUPS,
    CaseResult,
    OperatorSummary,
    TestReport,
    by_dtype,
    distinct_warnings,
    figures,
    tally,
    troubles,
)

_SHOWN_KEYS = 12
_SHOWN_STARTERS = 3
_SHOWN_CALLS = 15
_SHOWN_BLOCKED = 4


def report_json(report: TestReport, root: Path) -> dict[str, Any]:
    document = {
        "backend": report.backend,
        "results": [_result_json(result, report.backend, root) for result in report.results],
        "operators": [
            {
                "op": summary.op,
                "soc": summary.soc,
                "unreached_keys": summary.unreached_keys,
                "starter_golden": summary.starter_golden and summary.starter_golden[1],
                "found": summary.found or None,
            }
            for summary in report.operators
        ],
        "missing_calls": [{"name": name, "operators": ops} for name, ops in report.missing_calls.items()],
        "empty_shard": report.empty_shard,
        "unverified": list(map(vars, report.unverified)),
    }
    return document | ({"error": _summary(report)} if report.exit_status else {})


def _result_json(result: CaseResult, backend: str, root: Path) -> dict[str, Any]:
    plain = ("op", "case", "status", "message", "soc", "dtype", "repeat", "tiling_key", "cores", "guessed")
    # JSON has no infinity.
    errors = result.errors and {
        key: value if math.isfinite(value := getattr(result.errors, key)) else "inf"
        for key in ("absolute", "relative", "ulp")
    }
    return {key: getattr(result, key) for key in plain} | {
        "backend": backend,
        "function": result.function,
        "errors": errors,
        "findings": [finding.as_json(root) for finding in result.findings],
        "warnings": [warning.as_json(root) for warning in result.warnings],
        "stats": result.stats and vars(result.stats),
        "patterns": [pattern.as_json(root) for pattern in result.patterns],
        "tiling": result.tiling and vars(result.tiling),
        "saved": result.saved and vars(result.saved),
    }


def print_report(report: TestReport, root: Path, verbose: bool) -> None:
    groups = report.by_operator()
    for (op, soc), results in groups.items():
        _print_details(results, verbose)
        for warning in distinct_warnings(results):
            say(f"{paint_status('warning')} {op} {soc}: {warning.describe(root)}\n")
    _print_starters(report.operators, root, verbose)
    found = dict.fromkeys(summary.found for summary in report.operators if summary.found)
    if found and (verbose or len(found) <= _SHOWN_STARTERS):
        say("The generated cases have these forms. To change them, edit this and put it in ascbuild.toml:\n")
        say(textwrap.indent("\n\n".join(found), "    ") + "\n")
    programs = {summary.op for summary in report.operators if summary.is_program}
    rows = [
        [op, soc, dtype, _tally(results, coloured=True), *figures(results)]
        for (op, soc), group in groups.items()
        if op not in programs
        for dtype, results in by_dtype(group).items()
    ]
    if rows:
        say_table([["OPERATOR", "SOC", "DTYPE", "CASES", *map(str.upper, COLUMNS)], *rows])
    if rows := [[op, soc, _tally(group, coloured=True)] for (op, soc), group in groups.items() if op in programs]:
        say_table([["PROGRAM", "SOC", "RUNS"], *rows])
    for summary in report.operators:
        if guessed := dict.fromkeys(name for result in groups[summary.op, summary.soc] for name in result.guessed):
            say(f"{summary.op} {summary.soc}: guessed {', '.join(guessed)}; ascbuild.toml can set other values")
        if keys := summary.unreached_keys:
            listed = keys if verbose else keys[:_SHOWN_KEYS]
            more = f" and {len(keys) - len(listed)} more" * (listed != keys)
            say(f"{summary.op} {summary.soc}: no case reached tiling key {', '.join(map(str, listed))}{more}")
    _print_missing(report.missing_calls, verbose)
    for gap in report.gaps():
        say(f"{paint_status('unverified')} {gap}")
    if any(gap.op not in programs for gap in report.unverified):
        say(GAP_REMEDY)
    say(paint(_summary(report), "red" if report.exit_status else "yellow" if report.empty_shard else "green"))


def _print_details(results: list[CaseResult], verbose: bool) -> None:
    for result in results:
        if verbose and result.status == "passed":
            measured = ", ".join(f"{name} {value}" for name, value in zip(COLUMNS, figures([result]), strict=True))
            title = f"{paint_status('passed')} {result.op} {result.soc} {result.case}"
            tiling = textwrap.indent(f"{result.tiling.describe(whole=True)}\n", "  ") if result.tiling else ""
            say(f"{title}: {measured}\n{tiling}{result.printed}".rstrip())
    seen = Counter[str]()
    for first, *others in troubles(results):
        status = first.status
        seen[status] += 1
        if verbose:
            distinct = [other for other in others if other.tiling or other.patterns]
            _print_case(first, len(others) - len(distinct), verbose)
            for other in distinct:
                _print_case(other, 0, verbose)
        elif seen[status] <= SHOWN_GROUPS:
            _print_case(first, len(others), verbose)
        elif seen[status] == SHOWN_GROUPS + 1:
            say(f"... more {status} cases of {first.op} are not shown; -v shows them all\n")


def _print_case(result: CaseResult, others: int, verbose: bool) -> None:
    say(f"{paint_status(result.status)} {result.op} {result.soc} {result.case}{f' and {others} more' * bool(others)}")
    tiling = f"\n{result.tiling.describe(whole=verbose)}" if result.tiling else ""
    printed = f"\nit printed:\n{result.printed[-2000:]}" if result.printed else ""
    say(textwrap.indent((result.message + tiling + printed).rstrip(), "  ") + "\n")


def _print_starters(summaries: Iterable[OperatorSummary], root: Path, verbose: bool) -> None:
    starters = list(dict.fromkeys(summary.starter_golden for summary in summaries if summary.starter_golden))
    for file, text in starters if verbose else starters[:_SHOWN_STARTERS]:
        say(f"To compare results, complete this and save it as {shown(file, root)}:\n")
        say(textwrap.indent(text, "    "))


def _print_missing(blocked: dict[str, list[str]], verbose: bool) -> None:
    rows = [
        [
            name,
            str(len(ops)),
            ", ".join(ops if verbose or len(ops) <= _SHOWN_BLOCKED else [*ops[:_SHOWN_BLOCKED], "..."]),
        ]
        for name, ops in blocked.items()
    ]
    if rows:
        say_table([["NOT IMPLEMENTED", "BLOCKS", "OPERATORS"], *(rows if verbose else rows[:_SHOWN_CALLS])])
    if not verbose and len(rows) > _SHOWN_CALLS:
        say(f"... and {len(rows) - _SHOWN_CALLS} more missing calls; -v shows them all")


def _tally(results: Iterable[CaseResult], coloured: bool = False) -> str:
    texts = {status: f"{count} {status}" for status, count in tally(results).items()}
    return ", ".join(paint_status(status, text) if coloured else text for status, text in texts.items())


def _summary(report: TestReport) -> str:
    if report.empty_shard:
        return "no case ran: all that were selected belong to other shards"
    if not report.results:
        return "no case ran: none matches the selection"
    unchecked = "; no result was checked against a golden" if set(report.counts) <= {"skipped", "uncompared"} else ""
    if names := {gap.op for gap in report.unverified}:
        is_program = all(summary.is_program for summary in report.operators if summary.op in names)
        unchecked = unchecked or f"; {counted(len(names), 'program' if is_program else 'operator')} left unverified"
    return f"{_tally(report.results)} on {report.backend}{unchecked}"
