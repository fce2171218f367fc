"""`--dry-run` with a remote host: what would be sent to it and run there. Nothing connects."""

from dataclasses import dataclass
from pathlib import Path

from ascbuild.api.workspace import Workspace
from ascbuild.builder.build import Build
from ascbuild.builder.includes import IncludeScanner
from ascbuild.builder.step import Step


@dataclass(frozen=True)
class RemoteWork:
    host: str
    command: str
    uploads: tuple[Path, ...]
    """Those that the host already has are skipped."""
    steps: frozenset[Step]
    """The build steps that run on the host."""
    launches: tuple[str, ...] = ()


def rehearse(workspace: Workspace, build: Build, launching: bool) -> RemoteWork | None:
    host, mirror = workspace.host, workspace.mirror
    if mirror is None:
        return None
    unwritten = {path: text for built in build.jobs if built.plan for path, text in built.plan.files.items()}
    uploads = mirror.sources(build.steps, IncludeScanner(unwritten))
    steps = frozenset(filter(mirror.runs, build.steps))
    launches = []
    for built in build.jobs if launching else ():
        uploads += [] if steps else built.products
        for binary in built.plan.binaries if built.plan else ():
            launches.append(f"tile and launch {binary.path}")
    return RemoteWork(host.name, host.command, tuple(dict.fromkeys(uploads)), steps, tuple(launches))
