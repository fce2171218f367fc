"""What the last `compile` of a request came to, and what that rested on.

While that holds, the request is answered from here, before the modules that read and plan are even imported.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ascbuild import inventory, reads, records
from ascbuild.builder.report import Artifact, CompileReport
from ascbuild.builder.step import Step
from ascbuild.progress import Progress
from ascbuild.reads import COMMON, Reads

if TYPE_CHECKING:
    from ascbuild.builder.build import Build, BuiltJob

_KEPT_REQUESTS = 16
_EDITOR = "editor"
"""Owns the files for editors, which any build may rewrite."""


class Done(msgspec.Struct):
    """A job."""

    folder: str
    op: str
    type: str
    soc: str
    steps: list[str]
    """By their first outputs."""
    artifacts: list[tuple[str, str, str]]
    """The variant, path and hash of each."""
    warnings: list[str]

    @staticmethod
    def of(built: BuiltJob) -> Done:
        steps = [step.outputs[0] for step in built.plan.steps] if built.plan else []
        artifacts = [(one.variant, str(one.path), one.sha256) for one in built.artifacts()]
        return Done(*built.job.identity, steps, artifacts, built.warnings)


class Memo(msgspec.Struct):
    notes: list[str] = []
    jobs: list[Done] = []
    unplanned: list[tuple[str, str, str]] = []
    """The folders, operators and SoCs that did not get as far as a job. They always count as changed."""
    steps: dict[str, Step] = {}
    groups: list[tuple[set[str], Reads]] = []
    """Each record, with the operators' folders that rest on it."""

    @property
    def folders(self) -> set[str]:
        return {*(job.folder for job in self.jobs), *(folder for folder, _, _ in self.unplanned)}

    @property
    def is_renewed(self) -> bool:
        return any(read.is_renewed for _, read in self.groups)

    def changed(self) -> set[str]:
        """Operators' folders, and other owners if more than these has changed."""
        stale = (owners for owners, read in self.groups if read.change())
        return {folder for folder, _, _ in self.unplanned}.union(*stale)

    def repeat_notes(self, progress: Progress) -> None:
        for note in (*self.notes, *dict.fromkeys(warning for job in self.jobs for warning in job.warnings)):
            progress.note(note)

    def report(self) -> CompileReport:
        """As if every step were up to date."""
        artifacts = tuple(
            Artifact(job.op, job.soc, variant, Path(path), sha256)
            for job in self.jobs
            for variant, path, sha256 in job.artifacts
        )
        return CompileReport("cpu", 0, 0, len(self.steps), 0, artifacts, (), tuple(self.steps.values()))

    def learn(self, build: Build, books: reads.Books, build_dir: Path, editor_files: Sequence[Path]) -> None:
        """Takes in a build of some of its jobs or all. The books have what planning it read."""
        steps = self.steps | {step.outputs[0]: step for step in build.steps}
        self.steps = {name: steps[name] for job in self.jobs for name in job.steps}
        renewed = {COMMON, _EDITOR, *(str(built.job.target.operator.path) for built in build.jobs)}
        with reads.recording(books):
            _check_steps(build, build_dir)
            for owner in books.keys() - self.folders - {COMMON}:
                # Such a folder may come to hold what the request asks for.
                reads.replay(books[owner])
            for owners, read in self.groups:
                reads.replay(dict(read.items()) if COMMON in owners else {})
            with reads.on_behalf_of(_EDITOR):
                for file in editor_files:
                    reads.look(str(file))
        new = reads.by_owners({owner: books[owner] for owner in renewed})
        self.groups = [(owners - renewed, read) for owners, read in self.groups if not owners <= renewed]
        self.groups += [(set(owners), read) for owners, read in new.items()]

    def keep(self, file: Path, toolchain: str) -> None:
        records.store(file, self, toolchain)
        files = sorted(file.parent.glob("*.memo"), key=lambda file: file.stat().st_mtime_ns)
        if files[:-_KEPT_REQUESTS]:
            inventory.discard(file.parent, sparing=set(files[-_KEPT_REQUESTS:]))


def _check_steps(build: Build, build_dir: Path) -> None:
    """Puts all that the steps read and wrote on record. Those that all jobs share are nobody's in particular."""
    from ascbuild.builder.ledger import Ledger

    ledger, shared = Ledger(build_dir), set[str]()
    for built in build.jobs:
        folder, plan = built.job.target.operator.path, built.plan
        with reads.on_behalf_of(folder):
            if built.error:
                reads.distrust()
        for step in (step for step in (plan.steps if plan else ()) if step.outputs[0] not in shared):
            is_shared = plan and step.places != plan.places
            shared.update(step.outputs if is_shared else ())
            with reads.on_behalf_of(COMMON if is_shared else folder):
                if ledger.why(step, needs_outputs=not step.is_aid, renews=False):
                    reads.distrust()
