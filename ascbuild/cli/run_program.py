"""`run FILE`."""

from typing import NoReturn

import typer

from ascbuild.cli import options
from ascbuild.cli.building import end_build
from ascbuild.cli.terminal import paint, project_of, say_json


def run_program(
    name: str,
    arguments: list[str],
    variables: list[str] | None,
    soc: str | None,
    gdb: bool,
    launch: options.Launching,
    common: options.Common,
) -> NoReturn:
    """Standard output is the program's own, unless it is to be JSON."""
    project, given = project_of(common, explain=launch.explain), options.assignments("-D", variables)
    if launch.dry_run:
        end_build(project.dry_run(name, backend=launch.backend, socs=soc or (), variables=given), True, common)
    keywords = {key: value for key, value in launch.keywords.items() if key != "package"}
    result = project.run_program(
        name, arguments, variables=given, soc=soc, gdb=gdb, attached=not common.as_json, **keywords
    )
    if common.as_json:
        document = {key: getattr(result, key) for key in ("program", "backend", "soc", "status", "output")}
        document["findings"] = [finding.as_json(project.root) for finding in result.findings]
        document["warnings"] = [warning.as_json(project.root) for warning in result.warnings]
        say_json(document | ({"error": result.failure} if result.failure else {}))
        raise typer.Exit(result.exit_status)
    for warning in result.warnings:
        typer.echo(f"warning: {warning.describe(project.root)}", err=True)
    if result.failure:
        typer.echo(result.failure, err=True)
    is_checked = result.backend == "cpu" and not launch.no_check
    verdict = paint("failed", "red") if result.failure else "exit status 0" + ", no finding" * is_checked
    typer.echo(f"{result.program} on {result.backend}, {result.soc}: {verdict}", err=True)
    raise typer.Exit(result.exit_status)
