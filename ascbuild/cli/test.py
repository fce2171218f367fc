"""`test`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from ascbuild.cli import options
from ascbuild.cli.building import end_build
from ascbuild.cli.terminal import project_of, say_json
from ascbuild.errors import RequestError
from ascbuild.testing.report_files import clear_reports

Keyword = Annotated[
    str | None, Option("-k", metavar="EXPR", help="Only cases that match, like 'float16 and not large'.")
]
Cases = Annotated[Path | None, Option("--cases", metavar="FILE", help="A case CSV, instead of the operator's cases.")]
Shapes = Annotated[
    list[str] | None,
    Option("--shape", metavar="SHAPE", help="Cases of this shape, like 4,1000 or 'x=8,768 gamma=768'. Repeatable."),
]
Ranges = Annotated[
    list[str] | None,
    Option("--range", metavar="RANGE", help="An input's values in generated cases, like 'x=-300,300'. Repeatable."),
]
Seed = Annotated[int, Option("--seed", metavar="N", help="Other random data for the same cases.", show_default=False)]
MaxElements = Annotated[
    int | None, Option("--max-elements", metavar="N", help="Skip cases with a larger tensor. Default: 16777216.")
]
_METHODS = "strict mixed stat_rel_err close cosine binary_equal requant quant"
Compare = Annotated[str, options.choice("--compare", "METHOD", _METHODS, "All but the first are the vendor's")]
GoldenName = Annotated[
    str | None, Option("--golden", metavar="FILE:FUNC", help="A golden to use instead of the operator's own.")
]
Route = Annotated[str, options.choice("--launch", "HOW", "auto aclnn direct", "How an npu --package is run")]
Html = Annotated[Path | None, Option("--html", metavar="FILE", help="Also write a self-contained HTML report.")]
Junit = Annotated[Path | None, Option("--junit", metavar="FILE", help="Also write a JUnit XML report.")]
Watch = Annotated[bool, Option("--watch", help="Stay, and test again whatever an edit affects.")]


def check(
    *,
    ops: options.Ops = None,
    socs: options.Socs = None,
    dtypes: options.Dtypes = None,
    keyword: Keyword = None,
    cases: Cases = None,
    shapes: Shapes = None,
    ranges: Ranges = None,
    seed: Seed = 0,
    max_elements: MaxElements = None,
    compare: Compare = "strict",
    golden: GoldenName = None,
    junit: Junit = None,
    html: Html = None,
    watch: Watch = False,
    jobs: options.Jobs = None,
    shard: options.Shard = None,
    cluster: options.Cluster = None,
    variables: options.Variables = None,
    route: Route = "auto",
    launch: options.Launching,
    common: options.Common,
) -> None:
    """Run operators' cases and programs, and judge their results.

    Example: ascbuild test sinh --dtype float16 --shape 4,1000
    """
    from ascbuild.cli.values import parse_ranges, parse_shapes
    from ascbuild.cli.verdicts import print_report, report_json
    from ascbuild.settings import DEFAULT_MAX_ELEMENTS

    if not launch.dry_run:
        clear_reports(junit, html, [cases, launch.package])
    given = options.assignments("-D", variables)
    if launch.dry_run and cluster is not None:
        raise RequestError("--dry-run prints this machine's commands, and each worker plans its own; drop --cluster")
    if launch.dry_run and watch:
        raise RequestError("--dry-run prints commands and tests nothing, so there is nothing to --watch; drop one")
    if launch.dry_run:
        plan = project_of(common).dry_run(
            ops or (), backend=launch.backend, socs=socs or (), dtypes=dtypes or (), shard=shard, variables=given
        )
        end_build(plan, True, common)
    project = project_of(common, explain=launch.explain, watch=watch)
    wishes: dict[str, Any] = dict(
        socs=socs or (),
        dtypes=dtypes or (),
        keyword=keyword,
        cases=cases,
        shapes=list(map(parse_shapes, shapes or ())),
        ranges=parse_ranges(ranges or ()),
        seed=seed,
        max_elements=DEFAULT_MAX_ELEMENTS if max_elements is None else max_elements,
        compare=compare,
        golden=golden,
        junit=junit,
        html=html,
        jobs=jobs,
        shard=shard,
        cluster=cluster,
        show_tiling=common.verbose,
        variables=given,
        launch=route,
        **launch.keywords,
    )
    if watch:
        from ascbuild.cli.watching import print_rounds

        print_rounds(project.watch(ops or (), whole=common.as_json, **wishes), project.root, common)
    report = project.test(ops or (), **wishes)
    if common.as_json:
        say_json(report_json(report, project.root))
    else:
        print_report(report, project.root, common.verbose)
    raise typer.Exit(report.exit_status)
