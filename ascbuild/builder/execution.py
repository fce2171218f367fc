"""Runs the steps that are out of date, through SCons in a child process. With none, SCons is never started."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Generator, Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from ascbuild.builder.ledger import Ledger
from ascbuild.builder.mirror import Mirror
from ascbuild.builder.plan import Step
from ascbuild.builder.worker import Orders, Outcome
from ascbuild.errors import UnavailableError
from ascbuild.files import FileHashes
from ascbuild.progress import Progress
from ascbuild.resources import python_environment

_HERE = Path(__file__).resolve().parent


def default_jobs() -> int:
    return len(os.sched_getaffinity(0))


def execute(
    steps: Sequence[Step],
    folder: Path,
    hashes: FileHashes,
    jobs: int,
    timeout: float | None,
    progress: Progress,
    mirror: Mirror | None = None,
) -> dict[Step, Outcome]:
    """A step that is missing from the result did not run, because one that it needs failed."""
    ledger = Ledger(folder / "ledger", hashes)
    outcomes: dict[Step, Outcome] = {}
    stale: list[Step] = []
    doubtful: set[str] = set()
    for index, step in enumerate(steps):
        if doubtful.isdisjoint(step.inputs) and ledger.is_current(step):
            outcomes[step] = Outcome(index, "up_to_date")
        else:
            stale.append(step)
            doubtful.update(step.outputs)
    hashes.save()
    if stale:
        orders = Orders(tuple(stale), str(folder / "ledger"), str(hashes.store), timeout)
        progress.start("compiling", len(stale))
        try:
            with (
                mirror.serving(stale) if mirror else nullcontext() as relay,
                closing(_scons(replace(orders, relay=relay), folder, jobs)) as reports,
            ):
                for outcome in reports:
                    step = stale[outcome.index]
                    outcomes[step] = outcome
                    ending = f"{outcome.seconds:.1f} s" if outcome.status == "built" else outcome.status
                    progress.advance(f"{step.label} ({ending.replace('_', ' ')})")
        finally:
            progress.finish()
    return outcomes


def _scons(orders: Orders, folder: Path, jobs: int) -> Generator[Outcome, None, None]:
    reported, failed = 0, False
    with tempfile.TemporaryDirectory(dir=folder, prefix="scons-") as scratch, Path(scratch, "log").open("w+") as log:
        Path(scratch, "orders.json").write_bytes(msgspec.json.encode(orders))
        command = [sys.executable, "-m", "SCons", "-f", str(_HERE / "SConstruct"), "--silent", "--keep-going"]
        command += ["--no-site-dir", f"--jobs={jobs}", f"orders={scratch}/orders.json"]
        environment = python_environment() | {"SCONSFLAGS": ""}
        # Its own process group lets one signal end SCons and every compiler under it.
        with subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=log, start_new_session=True
        ) as child:
            try:
                for line in child.stdout or ():
                    outcome = msgspec.json.decode(line, type=Outcome)
                    reported, failed = reported + 1, failed or outcome.status == "failed"
                    yield outcome
            finally:
                if reported < len(orders.steps):
                    _end_group(child)
        if reported < len(orders.steps) and not failed:
            log.seek(0)
            raise UnavailableError(f"SCons stopped before the build was done; run it again.\n{log.read()}".strip())


def _end_group(child: subprocess.Popen[bytes]) -> None:
    """SCons gets a moment to remove partial outputs, but no longer: it would wait for a step on a remote host."""
    with suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            child.wait(1)
        os.killpg(child.pid, signal.SIGKILL)
