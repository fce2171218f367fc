"""Where to build for a remote host: here if what we build will load there, else on the host."""

from ascbuild.builder.cann.toolkit import Toolkit, find_toolkit, local_toolkit, provisional_toolkit
from ascbuild.builder.compiler import Compiler, NoCompilerError, description, find_compiler, read_version
from ascbuild.builder.cpu import CpuDriver
from ascbuild.builder.mirror import MIRROR
from ascbuild.errors import UnavailableError
from ascbuild.files import digest
from ascbuild.hosts.base import Host, HostLostError
from ascbuild.hosts.local import LocalHost
from ascbuild.hosts.runner import machine
from ascbuild.hosts.runner.toolkit import UNKNOWN_VERSION
from ascbuild.pipeline.workspace import Workspace

# Findings and tiling logs then name files as this machine does.
_LOCAL_NAMES = f"-ffile-prefix-map={MIRROR}="


def remote_cpu_driver(workspace: Workspace, dry_run: bool) -> CpuDriver:
    """A dry run asks the host nothing, so it assumes one that is like this machine."""
    host = workspace.host
    try:
        compiler = find_compiler(workspace.build_dir / "cpu")
    except NoCompilerError as error:
        reason = error.cause
    else:
        if dry_run or not (reason := binary_mismatch(host) or ""):
            return CpuDriver(compiler, workspace.tree.root, workspace.build_dir)
    try:
        compiler = Compiler(("g++", _LOCAL_NAMES), "gcc", "(provisional)", "") if dry_run else host_compiler(host)
    except HostLostError:
        raise
    except UnavailableError as error:
        raise UnavailableError(f"cannot build here ({reason}), and {error}") from None
    workspace.progress.note(f"building on {host.name}: {reason}")
    folder = workspace.build_dir / "remote" / digest(host.name)[:8]
    assert workspace.mirror
    workspace.mirror.take_over(folder)
    return CpuDriver(compiler, workspace.tree.root, folder, is_local=False)


def remote_toolkit(workspace: Workspace, dry_run: bool, theirs: Toolkit | None) -> tuple[Toolkit, bool]:
    """The toolkit to build with, and whether it is the host's. `theirs` saves looking for that one again."""
    host, ours = workspace.host, local_toolkit()
    if dry_run:
        return (ours, False) if ours else (provisional_toolkit(), True)
    theirs = theirs or find_toolkit(host)
    if ours is None:
        reason: str | None = "there is no CANN compiler here"
    elif ours.version != theirs.version or ours.version == UNKNOWN_VERSION:
        reason = f"it has CANN {theirs.version}, and this machine {ours.version}"
    elif not (reason := binary_mismatch(host)):
        return ours, False
    if missing := [name for name in ("bisheng", "ld.lld", "g++") if name not in theirs.tools]:
        raise UnavailableError(
            f"cannot build for {host.name}: {reason}, and its {theirs} lacks {', '.join(missing)}. "
            "Install the whole toolkit and g++ there, or the same release on a machine like it"
        )
    workspace.progress.note(f"building on {host.name}: {reason}")
    return theirs, True


def binary_mismatch(host: Host) -> str | None:
    """Why a program that was built on this machine might not load on the host."""
    ours, theirs = (one.call(machine.describe) for one in (LocalHost(), host))
    if ours.cpu != theirs.cpu:
        return f"its CPU is {theirs.cpu}, and this machine's {ours.cpu}"
    for library, here, there in (("glibc", ours.glibc, theirs.glibc), ("libstdc++", ours.libstdcxx, theirs.libstdcxx)):
        if there < here or bool(there) != bool(here):
            return f"it has {_version(library, there)}, and this machine {_version(library, here)}"
    return None


def host_compiler(host: Host) -> Compiler:
    problem = f"{host.name} has no C++ compiler"
    for name in host.call(machine.compiler_names, list(description().compilers)):
        found = host.call(machine.compiler, name=name)
        if found and (identity := read_version(found.macros)):
            family, version = identity
            if int(version.split(".")[0]) >= description().families[family].oldest:
                fingerprint = digest(repr((found, host.call(machine.describe))))
                return Compiler((found.path, _LOCAL_NAMES), family, version, fingerprint)
            problem = f"{found.path} on {host.name} is {family} {version}, which is too old"
    raise UnavailableError(
        f'{problem}. Install g++ 11 or clang 14, or newer, there; or name one with prefix = "env CXX=PATH" '
        "under [hosts.NAME] in ascbuild.toml"
    )


def _version(library: str, numbers: list[int]) -> str:
    return f"{library} {'.'.join(map(str, numbers))}" if numbers else f"no {library}"
