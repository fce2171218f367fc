"""`new`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from ascbuild.cli import options
from ascbuild.cli.terminal import project_of, say, say_json

Kind = Annotated[str, options.choice("--kind", "KIND", "elementwise reduce simt queue", "How the kernel is written")]
Socs = Annotated[
    list[str] | None, options.soc_option("Default: the project's, else ascend950, or ascend910b for queue. Repeatable.")
]


def new(
    name: Annotated[str, Argument(metavar="NAME", help="In snake_case; it also names the folder.")],
    kind: Kind = "elementwise",
    socs: Socs = None,
    root: options.Root = Path(),
    as_json: options.Json = False,
) -> None:
    """Write a small, complete operator with a golden, to start from.

    Example: ascbuild new my_op --kind queue --soc ascend910b
    """
    project = project_of(options.Local(root))
    files = [str(file.relative_to(project.root)) for file in project.new(name, kind=kind, socs=socs or ())]
    if as_json:
        say_json({"files": files})
    else:
        say("\n".join(f"wrote {file}" for file in files))
        say(f"next: {shlex.join(['ascbuild', 'test', name, *(['--root', str(root)] if root != Path() else [])])}")
