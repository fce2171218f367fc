"""`test`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ascbuild.cli import options
from ascbuild.cli.building import end_dry_run
from ascbuild.cli.terminal import say_json, working
from ascbuild.errors import RequestError

Keyword = Annotated[
    str | None, Option("-k", metavar="EXPR", help="Only cases that match, like 'float16 and not large'.")
]
Cases = Annotated[Path | None, Option("--cases", metavar="FILE", help="A case CSV, instead of the operator's cases.")]
Shapes = Annotated[
    list[str] | None, Option("--shape", metavar="SHAPE", help="Generate cases of this shape, like 4,1000. Repeatable.")
]
MaxElements = Annotated[
    int | None, Option("--max-elements", metavar="N", help="Skip cases with a larger tensor. Default: 16777216.")
]
_COMPARE_HELP = "strict, or one of the vendor's: mixed, stat_rel_err, close, cosine, binary_equal, requant, quant."
Compare = Annotated[str, Option("--compare", metavar="METHOD", help=_COMPARE_HELP)]
GoldenName = Annotated[
    str | None, Option("--golden", metavar="FILE:FUNC", help="A golden to use instead of the operator's own.")
]
Html = Annotated[Path | None, Option("--html", metavar="FILE", help="Also write a self-contained HTML report.")]
Junit = Annotated[Path | None, Option("--junit", metavar="FILE", help="Also write a JUnit XML report.")]


def check(
    ops: options.Ops = None,
    backend: options.Backend = "auto",
    device: options.Device = None,
    package: options.Package = None,
    socs: options.Socs = None,
    dtypes: options.Dtypes = None,
    keyword: Keyword = None,
    cases: Cases = None,
    shapes: Shapes = None,
    max_elements: MaxElements = None,
    compare: Compare = "strict",
    golden: GoldenName = None,
    junit: Junit = None,
    html: Html = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = None,
    no_check: options.NoCheck = False,
    dry_run: options.DryRun = False,
    shard: options.Shard = None,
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
    from ascbuild.cli.verdicts import print_report, report_json
    from ascbuild.settings import DEFAULT_MAX_ELEMENTS

    if dry_run and package:
        raise RequestError("--dry-run prints build commands, and with --package nothing is built; drop one of them")
    if dry_run:
        with working(root, build_dir, verbose, remote, ssh_config) as project:
            plan = project.dry_run(ops or (), backend=backend, socs=socs or (), dtypes=dtypes or (), shard=shard)
        end_dry_run(plan, as_json, verbose)
    with working(root, build_dir, verbose, remote, ssh_config) as project:
        report = project.test(
            ops or (),
            backend=backend,
            device=device,
            package=package,
            socs=socs or (),
            dtypes=dtypes or (),
            keyword=keyword,
            cases=cases,
            shapes=[parse_shape("--shape", shape) for shape in shapes or ()],
            max_elements=DEFAULT_MAX_ELEMENTS if max_elements is None else max_elements,
            compare=compare,
            golden=golden,
            junit=junit,
            html=html,
            jobs=jobs,
            timeout=timeout,
            check=not no_check,
            shard=shard,
        )
    if as_json:
        say_json(report_json(report, project.root))
    else:
        print_report(report, project.root, verbose)
    raise typer.Exit(report.exit_status)
