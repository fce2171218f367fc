"""`compile` and `clean`."""

from __future__ import annotations

import shlex
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, NoReturn

import typer

from ascbuild.cli import options
from ascbuild.cli.terminal import counted, paint, project_of, say, say_json

if TYPE_CHECKING:
    from ascbuild.builder.report import CompileReport
    from ascbuild.builder.step import Step


def compile_operators(
    *,
    ops: options.Ops = None,
    build: options.Building,
    shard: options.Shard = None,
    cluster: options.Cluster = None,
    variables: options.Variables = None,
    common: options.Common,
) -> None:
    """Compile operators and programs; only what changed is rebuilt.

    It also writes compile_commands.json, for clangd, in the build directory.

    Example: ascbuild compile sinh --soc ascend910b --soc ascend950
    """
    report = project_of(common, explain=build.explain).compile(
        ops or (), shard=shard, cluster=cluster, variables=options.assignments("-D", variables), **build.keywords
    )
    end_build(report, build.dry_run, common)


def end_build(report: CompileReport, dry_run: bool, common: options.Common) -> NoReturn:
    if common.as_json:
        say_json(report_json(report, dry_run))
    else:
        print_report(report, dry_run, common.verbose)
    raise typer.Exit(report.exit_status)


def report_json(report: CompileReport, dry_run: bool) -> dict[str, Any]:
    remote = report.remote
    document = {key: getattr(report, key) for key in ("toolchain", "built", "cached", "up_to_date", "failed")}
    document["artifacts"] = list(map(asdict, report.artifacts))
    document["failures"] = [{"op": f.op, "soc": f.soc, "message": str(f.error)} for f in report.failures]
    if dry_run:
        document["steps"] = [
            {"argv": argv, "outputs": step.outputs} | ({"host": remote.host} if remote and step in remote.steps else {})
            for step in report.steps
            for argv in step.commands
        ]
        if remote:
            document["remote"] = {key: getattr(remote, key) for key in ("host", "command", "uploads", "launches")}
        document["provisional"] = report.provisional
    if report.failures:
        document["error"] = "\n".join(dict.fromkeys(str(failure.error) for failure in report.failures))
    return document


def print_report(report: CompileReport, dry_run: bool, verbose: bool) -> None:
    if dry_run:
        _print_plan(report)
    for artifact in report.artifacts if verbose else ():
        say(f"{artifact.op} {artifact.soc} {artifact.variant}: {artifact.path}")
    affected: dict[str, list[str]] = {}
    for failure in report.failures:
        text = f"{failure.error}\n\n{failure.log}".strip() if verbose else str(failure.error)
        affected.setdefault(text, []).append(f"{failure.op} {failure.soc}".strip())
    for text, names in affected.items():
        typer.echo(f"{text}\n{paint('not built:', 'red')} {', '.join(names)}\n", err=True)
    if not dry_run:
        steps = f"{report.built} built, {report.cached} cached, {report.up_to_date} up to date, {report.failed} failed"
        say(f"{counted(len(report.artifacts), report.toolchain + ' kernel')} ready; steps: {steps}")


def _print_plan(report: CompileReport) -> None:
    remote = report.remote
    there = remote.steps if remote else frozenset()
    for step in report.steps:
        if step not in there:
            say(_command_line(step))
    if remote:
        say(f"on {remote.host}: {remote.command}")
        for file in remote.uploads:
            say(f"upload to {remote.host}: {file}")
        for line in (*(_command_line(step) for step in report.steps if step in there), *remote.launches):
            say(f"on {remote.host}: {line}")


def _command_line(step: Step) -> str:
    line = " && ".join(map(shlex.join, step.commands))
    return f"(cd {shlex.quote(step.folder)} && {line})" if step.folder else line


def clean(*, common: options.Common) -> None:
    """Remove what ascbuild made in the build directory.

    With --remote, remove ascbuild's uploads on that host instead.

    Example: ascbuild clean --root ops
    """
    document: dict[str, Any]
    project = project_of(common)
    if common.remote is not None or common.ssh_config:
        store, size = project.clean_remote()
        document = {"host": common.remote, "removed": [store] if size else []}
        text = f"removed {size / 1e6:.1f} MB of uploads from {store}" if size else "no uploads"
        text += f" on {common.remote}"
    else:
        removed = project.clean()
        document = {"removed": [project.build_dir] if removed else []}
        text = f"removed {project.build_dir}" if removed else f"nothing to remove: no build in {project.build_dir}"
        if removed and project.build_dir.exists():
            text = f"removed the build in {project.build_dir}, and kept what ascbuild has no record of making"
    if common.as_json:
        say_json(document)
    else:
        say(text)
