"""`run`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ascbuild.cli import options
from ascbuild.cli.building import end_build
from ascbuild.cli.options import assignments
from ascbuild.cli.run_program import run_program
from ascbuild.cli.terminal import counted, project_of, say, say_json
from ascbuild.errors import RequestError
from ascbuild.files import shown
from ascbuild.literals import Typed

if TYPE_CHECKING:
    from ascbuild.commands.run import RunResult

_INPUT_HELP = "A .npy file, a literal like [0,2], or random data like float16[4,1000]. ':DTYPE' converts. Repeatable."
Inputs = Annotated[list[str] | None, Option("--input", "-i", metavar="NAME=VALUE", help=_INPUT_HELP)]
Attrs = Annotated[list[str] | None, Option("--attr", "-a", metavar="NAME=VALUE", help="An attribute. Repeatable.")]
Out = Annotated[
    Path | None, Option("--out", metavar="DIR", help="Where to write NAME.npy. Default: in the build directory.")
]
OutputShapes = Annotated[
    list[str] | None, Option("--output-shape", metavar="NAME=SHAPE", help="For an operator with no shape inference.")
]
OutputDtypes = Annotated[
    list[str] | None, Option("--output-dtype", metavar="NAME=DTYPE", help="Where the inputs leave a choice.")
]
Repeat = Annotated[int | None, Option("--repeat", metavar="N", help="Launch N more times on the NPU, and time those.")]


def run(
    *,
    op: options.Runnable,
    arguments: Annotated[list[str] | None, Argument(metavar="[-- ARG...]", help="For a program.")] = None,
    variables: options.Variables = None,
    inputs: Inputs = None,
    attrs: Attrs = None,
    out: Out = None,
    repeat: Repeat = None,
    soc: options.Soc = None,
    output_shapes: OutputShapes = None,
    output_dtypes: OutputDtypes = None,
    seed: Annotated[int, Option("--seed", min=0, metavar="N", help="For random inputs.")] = 0,
    gdb: Annotated[bool, Option("--gdb", help="Run under gdb, stopped in the kernel or at a host crash.")] = False,
    gdb_tiling: Annotated[bool, Option("--gdb-tiling", help="Run under gdb, stopped in the tiling function.")] = False,
    launch: options.Launching,
    common: options.Common,
) -> None:
    """Run one operator on the given inputs, or a program.

    Example: ascbuild run reduce_nansum -i 'x=float16[4,1000]' -i 'axes=[1]' -a keep_dims=true
    """
    if op.endswith((".asc", ".cpp", ".cc")) or (not inputs and project_of(common).is_program(op)):
        given = {"-i": inputs, "-a": attrs, "--out": out, "--repeat": repeat, "--package": launch.package}
        given |= {"--output-shape": output_shapes, "--output-dtype": output_dtypes, "--gdb-tiling": gdb_tiling}
        if flags := [flag for flag, value in (*given.items(), ("--seed", seed)) if value]:
            raise RequestError(f"{flags[0]} is for operators; a program takes its arguments after --")
        run_program(op, arguments or [], variables, soc, gdb, launch, common)
    from ascbuild.cli.values import input_file, parse_input, parse_shape

    if arguments or variables:
        extra = f"'{arguments[0]}'" if arguments else "-D"
        raise RequestError(f"{extra} would be for a program; an operator takes -i NAME=VALUE and -a NAME=VALUE")
    if gdb and gdb_tiling:
        raise RequestError("--gdb stops in the kernel, and --gdb-tiling in tiling; give one")
    if out and out.exists() and not out.is_dir():
        raise RequestError(f"--out needs a folder, and {out} is a file")
    texts = assignments("-i", inputs)
    arrays = {name: parse_input(name, text, seed) for name, text in texts.items()}
    values = {name: Typed(text) for name, text in assignments("-a", attrs).items()}
    dtypes = assignments("--output-dtype", output_dtypes)
    if launch.dry_run:
        plan = project_of(common).dry_run(
            op, arrays, values, backend=launch.backend, socs=soc or (), output_dtypes=dtypes
        )
        end_build(plan, True, common)
    shapes = {name: parse_shape(name, text) for name, text in assignments("--output-shape", output_shapes).items()}
    project = project_of(common, explain=launch.explain)
    result = project.run(
        op,
        arrays,
        values,
        repeat=repeat,
        soc=soc,
        output_dtypes=dtypes,
        output_shapes=shapes,
        gdb="tiling" if gdb_tiling else gdb,
        show_tiling=common.verbose,
        **launch.keywords,
    )
    paths = result.save(out or project.build_dir / "outputs" / result.op, sparing=list(map(input_file, texts.values())))
    typer.echo(result.printed, nl=False, err=common.as_json)
    if common.as_json:
        say_json(_result_json(result, paths, project.root))
    else:
        _print_result(result, paths, project.root, common.verbose)
    raise typer.Exit(result.exit_status)


def _result_json(result: RunResult, paths: dict[str, Path], root: Path) -> dict[str, Any]:
    document = {key: getattr(result, key) for key in ("op", "backend", "soc", "tiling_key", "cores", "kernel_times_us")}
    document["outputs"] = {
        name: {"dtype": array.dtype.name, "shape": array.shape, "path": paths[name]}
        for name, array in result.outputs.items()
    }
    document["findings"] = [finding.as_json(root) for finding in result.findings]
    document["warnings"] = [warning.as_json(root) for warning in result.warnings]
    document["stats"] = result.stats and vars(result.stats)
    document["tiling"] = result.tiling and vars(result.tiling)
    if result.findings:
        document["error"] = "\n".join(finding.describe(root) for finding in result.findings)
    return document


def _print_result(result: RunResult, paths: dict[str, Path], root: Path, verbose: bool) -> None:
    from statistics import median

    import numpy as np

    for warning in result.warnings:
        typer.echo(f"warning: {warning.describe(root)}", err=True)
    for finding in result.findings:
        typer.echo(finding.describe(root), err=True)
    launch = f"tiling key {result.tiling_key}, {counted(result.cores, 'core')}" if result.cores else "no launch"
    say(f"{result.op} on {result.backend}, {result.soc}: {launch}{', failed' if result.findings else ''}")
    if result.tiling:
        say(result.tiling.describe(whole=verbose))
    if stats := result.stats:
        say(f"peak UB {stats.peak_ub:,} bytes; {stats.bytes_read:,} bytes read and {stats.bytes_written:,} written")
    if times := result.kernel_times_us:
        spread = f"median {median(times):.1f} us, least {min(times):.1f}, most {max(times):.1f}"
        say(f"kernel time of {counted(len(times), 'run')}: {spread}")
    for name, array in result.outputs.items():
        say(f"{name}: {array.dtype.name}{list(array.shape)} in {shown(paths[name], Path.cwd())}")
        say(np.array2string(array if array.size <= 24 else array.ravel(), threshold=24, max_line_width=110))
