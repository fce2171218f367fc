"""`compile`. What reads and plans is imported only when there may be something to do."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import TYPE_CHECKING

from ascbuild import signals
from ascbuild.api.compile_report import CompileReport, CompileRequest
from ascbuild.api.remembering import Keeper, Memory
from ascbuild.builder import folder
from ascbuild.capacity import default_jobs
from ascbuild.collector import collector_paused
from ascbuild.progress import Progress

if TYPE_CHECKING:
    from ascbuild.api.workspace import Workspace

Opener = Callable[[], AbstractContextManager["Workspace"]]


@signals.heeded()
def compile_locally(
    root: Path, build_dir: Path, request: CompileRequest, progress: Progress, open_workspace: Opener
) -> CompileReport:
    keeper = Keeper(root, build_dir, request)
    folder.create(build_dir)
    with folder.locked(build_dir, progress):
        started = folder.time_in(build_dir)
        with collector_paused():
            memory = keeper.recall()
            changed = memory.changed_folders() if memory else []
            if memory and not changed:
                memory.repeat_notes(progress)
                return memory.report()
        report = None
        if memory:
            from ascbuild.builder.scons import SCons

            with closing(SCons(build_dir, request.parallel or default_jobs())) as scons, collector_paused():
                # It loads while the changed operators are read.
                scons.start()
                from ascbuild.api.building import compile_changed

                with open_workspace() as workspace:
                    report = compile_changed(workspace, request, memory, changed, started, scons)
        if not report:
            from ascbuild.api.building import compile_all

            memory = Memory(toolchain) if (toolchain := keeper.toolchain()) else None
            with open_workspace() as workspace:
                report = compile_all(workspace, request, memory, started)
        if memory:
            keeper.keep(memory)
        return report
