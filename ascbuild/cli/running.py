"""`run`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from ascbuild.cli import options
from ascbuild.cli.building import end_dry_run
from ascbuild.cli.terminal import counted, say, say_json, working
from ascbuild.errors import RequestError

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
    op: options.Op,
    inputs: Inputs = None,
    attrs: Attrs = None,
    out: Out = None,
    backend: options.Backend = "auto",
    device: options.Device = None,
    package: options.Package = None,
    repeat: Repeat = None,
    soc: options.Soc = None,
    output_shapes: OutputShapes = None,
    output_dtypes: OutputDtypes = None,
    seed: Annotated[int, Option("--seed", min=0, metavar="N", help="For random inputs.")] = 0,
    timeout: options.Timeout = None,
    no_check: options.NoCheck = False,
    gdb: Annotated[bool, Option("--gdb", help="Run on the CPU under gdb, stopped at the kernel's entry.")] = False,
    dry_run: options.DryRun = False,
    remote: options.Remote = None,
    ssh_config: options.SshConfig = None,
    root: options.Root = Path(),
    build_dir: options.BuildDir = None,
    as_json: options.Json = False,
    verbose: options.Verbose = False,
) -> None:
    """Run one operator on the given inputs.

    Example: ascbuild run reduce_nansum -i 'x=float16[4,1000]' -i 'axes=[1]' -a keep_dims=true
    """
    from statistics import median

    import numpy as np

    from ascbuild.cli.values import assignments, parse_input, parse_shape
    from ascbuild.literals import Typed

    if out and out.exists() and not out.is_dir():
        raise RequestError(f"--out needs a folder, and {out} is a file")
    arrays = {name: parse_input(name, text, seed) for name, text in assignments("-i", inputs).items()}
    values = {name: Typed(text) for name, text in assignments("-a", attrs).items()}
    dtypes = assignments("--output-dtype", output_dtypes)
    if dry_run and package:
        raise RequestError("--dry-run prints build commands, and with --package nothing is built; drop one of them")
    if dry_run:
        with working(root, build_dir, verbose, remote, ssh_config) as project:
            plan = project.dry_run(op, arrays, values, backend=backend, socs=soc or (), output_dtypes=dtypes)
        end_dry_run(plan, as_json, verbose)
    with working(root, build_dir, verbose, remote, ssh_config) as project:
        result = project.run(
            op,
            arrays,
            values,
            backend=backend,
            device=device,
            package=package,
            repeat=repeat,
            soc=soc,
            output_dtypes=dtypes,
            output_shapes={n: parse_shape(n, text) for n, text in assignments("--output-shape", output_shapes).items()},
            timeout=timeout,
            check=not no_check,
            gdb=gdb,
        )
    paths = result.save(out or project.build_dir / "outputs" / result.op)
    findings = "\n".join(finding.describe(project.root) for finding in result.findings)
    typer.echo(result.printed, nl=False, err=as_json)
    if as_json:
        document: dict[str, Any] = {
            key: getattr(result, key) for key in ("op", "backend", "soc", "tiling_key", "cores", "kernel_times_us")
        }
        document["outputs"] = {
            name: {"dtype": array.dtype.name, "shape": array.shape, "path": paths[name]}
            for name, array in result.outputs.items()
        }
        document["findings"] = [finding.as_json(project.root) for finding in result.findings]
        document["warnings"] = [warning.as_json(project.root) for warning in result.warnings]
        document["stats"] = result.stats and vars(result.stats)
        say_json(document | ({"error": findings} if findings else {}))
    else:
        for warning in result.warnings:
            typer.echo(f"warning: {warning.describe(project.root)}", err=True)
        if findings:
            typer.echo(findings, err=True)
        launch = f"tiling key {result.tiling_key}, {counted(result.cores, 'core')}" if result.cores else "no launch"
        say(f"{result.op} on {result.backend}, {result.soc}: {launch}{', failed' if findings else ''}")
        if stats := result.stats:
            say(f"peak UB {stats.peak_ub:,} bytes; {stats.bytes_read:,} bytes read and {stats.bytes_written:,} written")
        if times := result.kernel_times_us:
            spread = f"median {median(times):.1f} us, least {min(times):.1f}, most {max(times):.1f}"
            say(f"kernel time of {counted(len(times), 'run')}: {spread}")
        for name, array in result.outputs.items():
            say(f"{name}: {array.dtype.name}{list(array.shape)} in {paths[name]}")
            say(np.array2string(array if array.size <= 24 else array.ravel(), threshold=24, max_line_width=110))
    raise typer.Exit(result.exit_status)
