"""`new`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ascbuild.cli import options
from ascbuild.cli.terminal import project_of, say, say_json

Kind = Annotated[
    str | None,
    options.choice(
        "--kind",
        "KIND",
        "elementwise reduce simt queue matmul program",
        "What to write (default: the first for the SoC)",
    ),
]
From = Annotated[
    Path | None,
    Option("--from", metavar="FILE", help="Take the parameters from msopgen's JSON file or a cann-bench proto.yaml."),
]
Socs = Annotated[
    list[str] | None,
    options.soc_option("Default: the project's, else ascend950, or ascend910b for queue, matmul, program and --from."),
]


def new(
    name: Annotated[str, Argument(metavar="NAME", help="In snake_case; it also names the folder.")],
    kind: Kind = None,
    prototype: From = None,
    socs: Socs = None,
    root: options.Root = Path(),
    as_json: options.Json = False,
) -> None:
    """Write a small, complete operator or program to start from.

    Example: ascbuild new my_op --kind queue --soc ascend910b
    """
    project = project_of(options.Local(root))
    written = project.new(name, kind=kind, socs=socs or (), prototype=prototype)
    files = [str(file.relative_to(project.root)) for file in written]
    if as_json:
        say_json({"files": files})
    else:
        say("\n".join(f"wrote {file}" for file in files))
        command = shlex.join(["ascbuild", "test", name, *(["--root", str(root)] if root != Path() else [])])
        first = f"write the arithmetic in {name}/op_kernel/{name}.cpp, then " if prototype else ""
        say(f"next: {first}{command}")
