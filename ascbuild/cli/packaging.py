"""`package` and `install`."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ascbuild.cli import options
from ascbuild.cli.building import print_report, report_json
from ascbuild.cli.terminal import TerminalProgress, project_of, say, say_error, say_json

Out = Annotated[
    Path | None, Option("--out", metavar="DIR", help="Where to write. Default: packages in the build directory.")
]
Vendor = Annotated[
    str, Option("--vendor", metavar="NAME", help="Its folder below vendors/, and the name that a wheel is imported by.")
]
Format = Annotated[
    str,
    options.choice("--format", "FORMAT", "tar.gz run wheel", "An archive, a self-extracting installer, or for PyTorch"),
]
WheelVersion = Annotated[str | None, Option("--wheel-version", metavar="VERSION", help="Of a wheel. Default: 0.1.")]
Backward = Annotated[
    list[str] | None,
    Option("--backward", metavar="OP=OTHER", help="In a wheel, the operator that gives OP's gradients. Repeatable."),
]
LeaveOut = Annotated[
    list[str] | None, options.choice("--leave-out", "PART", "op_api op_graph framework", "Do not build this part")
]
PackageFile = Annotated[Path, Argument(metavar="PACKAGE", help="A .tar.gz or .run file from `ascbuild package`.")]
Prefix = Annotated[
    str | None, Option("--prefix", metavar="DIR", help="Install in DIR/vendors. Default: ~/.local/share/ascbuild.")
]
Force = Annotated[bool, Option("--force", help="Remove installed kernels that this package lacks.")]


def package(
    *,
    ops: options.Ops = None,
    out: Out = None,
    vendor: Vendor = "customize",
    package_format: Format = "tar.gz",
    wheel_version: WheelVersion = None,
    backward: Backward = None,
    leave_out: LeaveOut = None,
    build: options.Building,
    common: options.Common,
) -> None:
    """Compile operators into a verified package.

    Those that they depend on are packaged too.

    Example: ascbuild package sinh --soc ascend910b --vendor acme --out dist
    """
    from msgspec import to_builtins

    report = project_of(common, explain=build.explain).package(
        ops or (),
        out=out,
        vendor=vendor,
        format=package_format,
        wheel_version=wheel_version,
        backward=options.assignments("--backward", backward),
        leave_out=leave_out or (),
        **build.keywords,
    )
    dry_run = build.dry_run
    if common.as_json:
        # Scripts may take every listed package to exist.
        written = {"packages": [], "planned_packages": report.packages} if dry_run else {"packages": report.packages}
        say_json(written | {"left_out": to_builtins(report.left_out)} | report_json(report.build, dry_run))
        raise typer.Exit(report.exit_status)
    print_report(report.build, dry_run, common.verbose)
    comment = "# " if dry_run else ""
    for part in report.left_out:
        say(f"{comment}left out: {part}")
    for path in report.packages:
        say(f"# would write {path}" if dry_run else f"wrote and verified {path}")
    if not report.packages:
        say_error("nothing was packaged, because an operator failed to build")
    raise typer.Exit(report.exit_status)


def install(
    file: PackageFile,
    prefix: Prefix = None,
    force: Force = False,
    dry_run: options.DryRun = False,
    remote: options.Remote = None,
    ssh_config: options.SshConfig = None,
    root: options.Root = Path(),
    as_json: options.Json = False,
    verbose: options.Verbose = False,
) -> None:
    """Verify a package and install it in one step.

    The output sets the environment that CANN needs to find it.

    Example: eval "$(ascbuild install dist/acme-npu-ascend910b-linux-aarch64.tar.gz --prefix ~/ops)"
    """
    from ascbuild.commands.install import install as install_package

    progress = TerminalProgress(verbose)
    done = install_package(
        file, prefix, force=force, dry_run=dry_run, remote=remote, ssh_config=ssh_config, root=root, progress=progress
    )
    if as_json:
        document = asdict(done)
        command = document.pop("command")
        if dry_run and remote:
            document["remote"] = {"host": remote, "command": command, "uploads": [file.absolute()], "launches": []}
        say_json(document)
        return
    if dry_run:
        if remote:
            say(f"# on {remote}: {done.command}\n# upload to {remote}: {file}")
        say(f"# would install {', '.join(done.operators)} in {done.path}{f' on {remote}' if remote else ''}")
        return
    place = f"{done.path} on {remote}" if remote else done.path
    lines = [f"removed {what}" for what in done.removed]
    lines += [f"moved files that ascbuild did not install to {done.kept}"] * bool(done.kept)
    lines.append(f"installed {', '.join(done.operators)} ({done.kind}, {', '.join(done.socs)}) in {place}")
    if done.environment:
        lines.append("Set this after CANN's own set_env.sh, or source bin/set_env.bash in that folder:")
    else:
        lines.append("This is a cpu package: CANN cannot load it, and there is no environment to set.")
        lines.append(f"Run it with: ascbuild test --package {shlex.quote(str(file) if remote else done.path)}")
    # Comments, so that a shell can evaluate the whole output.
    for line in "\n".join(lines).split("\n"):
        say(f"# {line}")
    if done.environment:
        say(done.exports)
