"""`doctor`."""

from dataclasses import asdict

import typer

from ascbuild.cli import options
from ascbuild.cli.terminal import paint, say, say_json, working


def doctor(*, common: options.Common) -> None:
    """Show what a machine can build and run, and what it lacks.

    Example: ascbuild doctor --remote me@npu-server
    """
    with working(common) as project:
        diagnosis = project.doctor()
    if diagnosis.backend:
        verdict = f"--backend auto takes {diagnosis.backend}"
    elif diagnosis.runs_on_cpu:
        verdict = f"--remote alone means the NPU, which {diagnosis.host} cannot offer; add --backend cpu"
    else:
        verdict = f"no backend can run on {diagnosis.host or 'this machine'}"
    if common.as_json:
        say_json(asdict(diagnosis) | ({"error": verdict} if diagnosis.exit_status else {}))
    else:
        width = max(len(check.name) for check in diagnosis.checks)
        for check in diagnosis.checks:
            mark = paint("ok     ", "green") if check.ok else paint("missing", "yellow")
            say(f"{mark}  {check.name:{width}}  {check.message}")
        say(verdict)
    raise typer.Exit(diagnosis.exit_status)
