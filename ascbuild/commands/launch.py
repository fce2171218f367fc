"""`Project.launch`. A generated host program makes the launch, so every backend that runs programs can."""

import numbers
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ascbuild.backends.findings import Finding
from ascbuild.backends.kernel_arguments import KernelArguments
from ascbuild.backends.programs import Ending, Invocation
from ascbuild.builder.programs.recipe import Recipe
from ascbuild.builder.templates import render
from ascbuild.commands.run import RunResult
from ascbuild.errors import AscbuildError, RequestError, UnsupportedError, os_errors_explained
from ascbuild.files import digest, write_file
from ascbuild.pipeline.backend_choice import BackendChoice
from ascbuild.pipeline.kernels import FoundEntry, find_entry
from ascbuild.pipeline.programs import PROGRAM_TIMEOUT, ProgramRunner, choose_runner
from ascbuild.pipeline.session import Session
from ascbuild.settings import check_limits
from ascbuild.socs import find_soc
from ascbuild.source.facts import Entry

_MAX_BLOCKS, _MAX_THREADS = 65535, 2048
_REQUEST, _RESULT = "arguments.bin", "results.bin"


@dataclass(frozen=True)
class LaunchRequest:
    entry: str
    blocks: int
    threads: int | None
    arguments: Sequence[Any]
    soc: str | None
    backend: BackendChoice
    timeout: float | None


@os_errors_explained()
def launch_kernel(session: Session, request: LaunchRequest) -> RunResult:
    check_limits(None, request.timeout)
    blocks = _count(request.blocks, "the block count, which follows the entry,", _MAX_BLOCKS)
    threads = None if request.threads is None else _count(request.threads, "threads", _MAX_THREADS)
    request = replace(request, blocks=blocks, threads=threads)
    soc = find_soc(request.soc) if request.soc else None
    with session.open([request.soc]) as workspace:
        runner = choose_runner(workspace, request.backend)
        found = find_entry(replace(workspace, device_soc=runner.soc), request.entry, soc)
        _check_entry(found, threads)
        arguments = KernelArguments(found.entry, request.arguments)
        ending, result = _run(runner, found, arguments, request, workspace.build_dir)
    if not ending.findings:
        arguments.update(result)
    outputs = {} if ending.findings else arguments.arrays
    entry, soc = found.entry, found.recipe.soc
    return RunResult(
        entry.name,
        runner.name,
        soc.name,
        outputs,
        ending.findings,
        None,
        blocks,
        ending.output,
        warnings=ending.warnings,
    )


def _count(value: object, what: str, most: int) -> int:
    if not isinstance(value, numbers.Integral) or isinstance(value, bool) or not 1 <= int(value) <= most:
        given = value if isinstance(value, numbers.Number) else f"a {type(value).__name__}"
        raise RequestError(f"{what} must be from 1 to {most}, not {given}")
    return int(value)


def _is_grid(recipe: Recipe) -> bool:
    return "--enable-simt" in recipe.units[0].options


def _check_entry(found: FoundEntry, threads: int | None) -> None:
    entry = found.entry
    if _is_grid(found.recipe) and not threads:
        raise RequestError(f"{entry.name} is a SIMT kernel; say how many threads a block has, as with threads=256")
    if threads and not _is_grid(found.recipe):
        raise RequestError(f"{entry.name} is not a pure SIMT kernel, so its blocks have no threads; leave threads out")
    if odd := next((one for one in entry.parameters if one.kind == "other"), None):
        raise UnsupportedError(
            f"{entry.where}: Project.launch cannot pass {odd.name} to {entry.name}: its type is "
            f"{odd.type or 'unknown'}, and not a pointer, a number or a struct"
        )


def _run(
    runner: ProgramRunner, found: FoundEntry, arguments: KernelArguments, request: LaunchRequest, build_dir: Path
) -> tuple[Ending, bytes]:
    entries = [one for one in found.companions if all(parameter.kind != "other" for parameter in one.parameters)]
    recipe = _launcher(found.recipe, entries, build_dir)
    (built,) = runner.build([recipe])
    if built.error:
        raise _blamed(built.error, recipe, found, runner)
    with tempfile.TemporaryDirectory(prefix="ascbuild-") as name:
        folder = Path(name)
        with (folder / _REQUEST).open("wb") as file:
            file.writelines(arguments.request(entries.index(found.entry), request.blocks, request.threads or 0))
        invocation = Invocation((), folder, request.timeout or PROGRAM_TIMEOUT, request.backend.check)
        ending = runner.run(built, invocation)
        result = (folder / _RESULT).read_bytes() if (folder / _RESULT).is_file() else None
    findings = ending.findings
    if not findings and (ending.status != 0 or result is None or len(result) != arguments.result_size):
        last = ending.output.strip().rpartition("\n")[2] or f"it ended with status {ending.status}"
        findings = (Finding("crash", f"the launch did not finish: {last}"),)
    generated = recipe.units[0].source
    findings, warnings = (
        tuple(_placed(one, generated, found.entry) for one in some) for some in (findings, ending.warnings)
    )
    return replace(ending, findings=findings, warnings=warnings), result or b""


def _launcher(kernels: Recipe, entries: Sequence[Entry], build_dir: Path) -> Recipe:
    (unit,) = kernels.units
    files = {"request_file": _REQUEST, "result_file": _RESULT}
    text = render("launch.asc.j2", source=unit.source, entries=entries, is_grid=_is_grid(kernels), **files)
    # An edit of the kernels' parameters reuses the folder; an instance of a template has its own.
    flavour = "launch-" + digest(repr((unit.source, [one.name for one in entries if "<" in one.name])))[:12]
    source = build_dir / "launch" / f"{flavour}-{kernels.soc.name}.asc"
    write_file(source, text)
    return replace(kernels, units=(replace(unit, source=source),), flavour=flavour, has_main=True)


def _blamed(error: AscbuildError, launcher: Recipe, found: FoundEntry, runner: ProgramRunner) -> AscbuildError:
    """An error that leads through the generated source is told as that of the kernels alone, if they have one."""
    if launcher.units[0].source.name not in str(error):
        return error
    (alone,) = runner.build([found.recipe])
    return alone.error or UnsupportedError(
        f"{found.entry.where}: {found.entry.name} compiles, but ascbuild could not write a launch for it"
    )


def _placed(finding: Finding, generated: Path, entry: Entry) -> Finding:
    """What happened at the launch itself is shown at the entry."""
    file, _, line = entry.where.rpartition(":")
    return replace(finding, file=Path(file), line=int(line)) if finding.file in (None, generated) else finding
