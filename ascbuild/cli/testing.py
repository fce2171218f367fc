"""`test`."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from ascbuild.cli import options
from ascbuild.cli.building import end_dry_run
from ascbuild.cli.terminal import paint, say, say_json, say_table, working

if TYPE_CHECKING:
    from ascbuild.testing.results import CaseResult, TestReport

_COLOURS = {
    "passed": "green",
    "failed": "red",
    "error": "red",
    "unsupported": "yellow",
    "skipped": "yellow",
    "uncompared": "yellow",
}
_SHOWN_PER_STATUS = 3

Keyword = Annotated[
    str | None, Option("-k", metavar="EXPR", help="Only cases that match, like 'float16 and not large'.")
]
Cases = Annotated[Path | None, Option("--cases", metavar="FILE", help="A case CSV, instead of the operator's cases.")]
Shapes = Annotated[
    list[str] | None, Option("--shape", metavar="SHAPE", help="Generate cases of this shape, like 4,1000. Repeatable.")
]
Junit = Annotated[Path | None, Option("--junit", metavar="FILE", help="Also write a JUnit XML report.")]


def check(
    ops: options.Ops = None,
    backend: options.Backend = "auto",
    device: options.Device = None,
    socs: options.Socs = None,
    dtypes: options.Dtypes = None,
    keyword: Keyword = None,
    cases: Cases = None,
    shapes: Shapes = None,
    junit: Junit = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = None,
    dry_run: options.DryRun = False,
    remote: options.Remote = None,
    ssh_config: options.SshConfig = None,
    root: options.Root = Path(),
    build_dir: options.BuildDir = None,
    as_json: options.Json = False,
    verbose: options.Verbose = False,
) -> None:
    """Run operators on their cases and compare every element with the golden.

    Example: ascbuild test sinh --dtype float16 --shape 4,1000
    """
    from ascbuild.cli.values import parse_shape

    if dry_run:
        with working(root, build_dir, verbose, remote, ssh_config) as project:
            plan = project.dry_run(ops or (), backend=backend, socs=socs or (), dtypes=dtypes or ())
        end_dry_run(plan, as_json, verbose)
    with working(root, build_dir, verbose, remote, ssh_config) as project:
        report = project.test(
            ops or (),
            backend=backend,
            device=device,
            socs=socs or (),
            dtypes=dtypes or (),
            keyword=keyword,
            cases=cases,
            shapes=[parse_shape("--shape", shape) for shape in shapes or ()],
            jobs=jobs,
            timeout=timeout,
        )
    if junit:
        report.write_junit(junit)
    if as_json:
        say_json(_report_json(report, project.root))
    else:
        _print_report(report, verbose)
    raise typer.Exit(report.exit_status)


def _report_json(report: TestReport, root: Path) -> dict[str, Any]:
    results = [
        {key: getattr(result, key) for key in ("op", "case", "status", "message", "soc", "repeat")}
        | {"backend": report.backend, "findings": [finding.as_json(root) for finding in result.findings]}
        for result in report.results
    ]
    return {"backend": report.backend, "results": results} | ({"error": _summary(report)} if report.exit_status else {})


def _print_report(report: TestReport, verbose: bool) -> None:
    groups: dict[tuple[str, str], list[CaseResult]] = {}
    for result in report.results:
        groups.setdefault((result.op, result.soc), []).append(result)
    for results in groups.values():
        _print_details(results, verbose)
    say_table([[op, soc, _tally(results, coloured=True)] for (op, soc), results in groups.items()])
    say(paint(_summary(report), "red" if report.exit_status else "green"))


def _print_details(results: list[CaseResult], verbose: bool) -> None:
    """Cases that share a message, as all do after a compile error, are shown together."""
    alike: dict[tuple[str, str], list[CaseResult]] = {}
    for result in results:
        if verbose and result.status == "passed":
            say(f"{paint('passed', 'green')} {result.op} {result.soc} {result.case}\n{result.printed}".rstrip())
        elif result.status != "passed":
            alike.setdefault((result.status, result.message), []).append(result)
    seen = Counter[str]()
    for (status, message), (first, *others) in alike.items():
        seen[status] += 1
        if verbose or seen[status] <= _SHOWN_PER_STATUS:
            more = f" and {len(others)} more" if others else ""
            say(f"{paint(status, _COLOURS[status])} {first.op} {first.soc} {first.case}{more}")
            printed = f"\nthe kernel printed:\n{first.printed[-2000:]}" if first.printed else ""
            say(textwrap.indent((message + printed).rstrip(), "  ") + "\n")
        elif seen[status] == _SHOWN_PER_STATUS + 1:
            say(f"... more {status} cases of {first.op} are not shown; -v shows them all\n")


def _tally(results: Iterable[CaseResult], coloured: bool = False) -> str:
    counts = Counter[str](result.status for result in results)
    return ", ".join(
        paint(f"{counts[status]} {status}", colour if coloured else None)
        for status, colour in _COLOURS.items()
        if counts[status]
    )


def _summary(report: TestReport) -> str:
    if not report.results:
        return "no case ran: none matches the selection"
    unchecked = "; no result was checked against a golden" if set(report.counts) <= {"skipped", "uncompared"} else ""
    return f"{_tally(report.results)} on {report.backend}{unchecked}"
