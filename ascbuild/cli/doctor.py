"""`doctor`."""

from __future__ import annotations

import shutil
import sys
import textwrap
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from ascbuild.builder.cmake.installation import PACKAGE_DIR
from ascbuild.cli import options
from ascbuild.cli.terminal import paint, paint_status, project_of, say, say_json, say_table
from ascbuild.errors import RequestError

if TYPE_CHECKING:
    from ascbuild.commands.doctor import Diagnosis
    from ascbuild.commands.selftest import Selftest

_SELFTEST_HELP = "Compile, package and launch a new operator of each kind, and write a report to attach to a bug."
_CMAKE_HELP = "Only print the folder to give CMake as CMAKE_PREFIX_PATH, to build for the simulator with make."
_REPORT_HELP = "Where the selftest's report goes. Default: selftest.txt in the build directory."


@dataclass(frozen=True)
class _Selftesting:
    report: Annotated[Path | None, Option("--report", metavar="FILE", help=_REPORT_HELP)] = None
    backend: Annotated[str, options.choice("--backend", "NAME", "auto npu cpu", "What the selftest tries")] = "auto"
    driver: options.Driver = "auto"
    soc: Annotated[str | None, options.soc_option("Default: the device's, else each kind's own.")] = None


def doctor(
    *,
    selftest: Annotated[bool, Option("--selftest", help=_SELFTEST_HELP)] = False,
    cmake_dir: Annotated[bool, Option("--cmake-dir", help=_CMAKE_HELP)] = False,
    wanted: _Selftesting,
    device: options.Device = None,
    common: options.Common,
) -> None:
    """Show what a machine can build and run, and what it lacks.

    Example: ascbuild doctor --selftest --remote me@npu-server
    """
    if not selftest and wanted != _Selftesting():
        raise RequestError("--report, --backend, --driver and --soc have no use without --selftest")
    if cmake_dir:
        if selftest or common.remote:
            raise RequestError("--cmake-dir only prints a folder of this machine; drop --selftest and --remote")
        if common.as_json:
            say_json({"cmake_dir": PACKAGE_DIR})
        else:
            say(str(PACKAGE_DIR))
        return
    project = project_of(common)
    tested = project.selftest(**vars(wanted), device=device) if selftest else None
    diagnosis = tested.diagnosis if tested else project.doctor(device=device)
    ending = tested or diagnosis
    if common.as_json:
        document = asdict(diagnosis)
        if tested:
            steps = list(map(asdict, tested.steps))
            document["selftest"] = {"backend": tested.backend, "steps": steps, "report": tested.report}
        say_json(document | ({"error": ending.verdict} if ending.exit_status else {}))
    else:
        _print_diagnosis(diagnosis)
        if tested:
            _print_selftest(tested)
    raise typer.Exit(ending.exit_status)


def _print_diagnosis(diagnosis: Diagnosis) -> None:
    width = max(len(check.name) for check in diagnosis.checks)
    margin = len("missing") + width + 4
    room = max(shutil.get_terminal_size().columns - margin, 40) if sys.stdout.isatty() else sys.maxsize
    wrapper = textwrap.TextWrapper(room, break_long_words=False, break_on_hyphens=False)
    for check in diagnosis.checks:
        mark = paint("ok     ", "green") if check.ok else paint("missing", "yellow")
        lines = [part for line in check.message.splitlines() for part in wrapper.wrap(line)]
        say(f"{mark}  {check.name:{width}}  " + f"\n{' ' * margin}".join(lines))
    say(diagnosis.verdict)


def _print_selftest(selftest: Selftest) -> None:
    say()
    rows = [[step.kind, step.soc, step.stage, paint_status(step.status), step.message] for step in selftest.steps]
    if rows:
        say_table([["KIND", "SOC", "STAGE", "STATUS", ""], *rows])
    say(paint(selftest.verdict, "red" if selftest.exit_status else "green"))
    say(f"to report a problem, attach {selftest.report}")
