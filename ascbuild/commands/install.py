"""`install`."""

import os
from dataclasses import dataclass
from pathlib import Path

from ascbuild import signals
from ascbuild.errors import RequestError, UnavailableError, os_errors_explained
from ascbuild.hosts.runner import installing, machine
from ascbuild.packaging.package import open_package
from ascbuild.pipeline.connection import open_host
from ascbuild.progress import Progress
from ascbuild.settings import ProjectSettings

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Installation:
    """What `install` did."""

    path: str
    """The vendor's folder, on the host."""
    kind: str
    """`npu`, or `cpu` for a package that only ascbuild's cpu backend can run."""
    operators: tuple[str, ...]
    socs: tuple[str, ...]
    environment: dict[str, str]
    """For each variable, the folder to put first in it. Empty for a cpu package."""
    removed: tuple[str, ...]
    """What `force` took away."""
    kept: str | None = None
    """Where files went that were in the way, and that ascbuild had not installed."""
    command: str = ""
    """After a dry run, what a remote host would be asked to run."""

    @property
    def exports(self) -> str:
        """`environment` as shell commands."""
        return installing.exports(self.environment)


@os_errors_explained()
@signals.heeded()
def install(
    package: StrPath,
    prefix: StrPath | None = None,
    *,
    force: bool = False,
    dry_run: bool = False,
    remote: str | None = None,
    ssh_config: StrPath | None = None,
    root: StrPath = ".",
    progress: Progress | None = None,
) -> Installation:
    """Verify a package and put it in `prefix/vendors/<vendor>`, in one step. The default is ~/.local/share/ascbuild.

    `root` is where to find the ascbuild.toml that may name `remote`. A dry run only verifies, and never connects.
    """
    file = Path(package).expanduser()
    if file.is_dir():
        raise RequestError(f"{file} is a folder; give the .tar.gz or .run file that `ascbuild package` wrote")
    if file.suffix == ".whl":
        raise RequestError(f"{file} is a wheel; install it with pip, in the environment that has PyTorch")
    with open_package(file) as verified:
        manifest, names = verified.manifest, tuple(verified.names)
    config = Path(ssh_config).expanduser() if ssh_config else None
    settings = ProjectSettings(Path(root).expanduser().resolve())
    with open_host(settings, progress or Progress(), remote, config) as host:
        place = None if prefix is None else os.fspath(prefix)
        if dry_run:
            # Only the host knows what its own prefix means.
            vendors = f"{place or '~/.local/share/ascbuild'}/vendors/{manifest.vendor}"
            if host.is_local:
                vendors = host.call(installing.destination, prefix=place, vendor=manifest.vendor, kind=manifest.kind)
            return Installation(vendors, manifest.kind, names, manifest.socs, {}, (), command=host.command)
        if not host.is_local and (cpu := host.call(machine.describe).cpu) != manifest.cpu:
            raise UnavailableError(
                f"{file} holds code for {manifest.cpu}, and {host.name} is {cpu}; package it with --remote {host.name}"
            )
        done = host.call(installing.install, file=host.upload(file), name=str(file), prefix=place, force=force)
    removed = tuple(done["removed"])
    return Installation(done["path"], manifest.kind, names, manifest.socs, done["environment"], removed, done["kept"])
