"""The paths whose stamps show that a build's steps are still up to date."""

from collections.abc import Mapping
from pathlib import Path

from ascbuild.builder.build import Build
from ascbuild.builder.ledger import Ledger
from ascbuild.builder.reads import searched_folders
from ascbuild.builder.step import Step
from ascbuild.builder.watch import Watch, Watcher

_USUAL = ("/usr/include/", "/usr/lib/", "/<build>/")


def watch_steps(build: Build, ledger: Ledger, watcher: Watcher, watches: Mapping[Path, Watch]) -> None:
    """`watches` has one for each operator's folder. The steps that all jobs share go to the common one."""
    is_recorded: dict[str, bool] = {}
    for built in build.jobs:
        own = watches[built.job.target.operator.path]
        own.is_trusted &= not built.error
        for step in built.plan.steps if built.plan else ():
            is_common = built.plan and step.places != built.plan.places
            if not (is_common and step.outputs[0] in is_recorded):
                is_recorded[step.outputs[0]] = _watch_step(step, ledger, watcher, watcher.common if is_common else own)
            own.is_trusted &= is_recorded[step.outputs[0]]


def _watch_step(step: Step, ledger: Ledger, watcher: Watcher, watch: Watch) -> bool:
    if not (record := ledger.find(step)):
        return False
    reads = record.reads
    # Most steps read the same system and forwarding headers.
    watcher.expect(watcher.common, (path for path in reads.headers if step.places.named(path).startswith(_USUAL)))
    watcher.expect(watch, [*step.inputs, *reads.headers, *reads.candidates, *(() if step.is_aid else step.outputs)])
    watcher.notice(watch, [*searched_folders(step, reads.headers), *ledger.survey.probes(step, reads)])
    return True
