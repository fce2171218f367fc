"""Choosing a toolchain. `auto` says what it chose and why; a named one never falls back."""

from ascbuild.builder.build import Builder, Driver
from ascbuild.builder.cann.bisheng import BishengDriver
from ascbuild.builder.cann.driver import CannDriver
from ascbuild.builder.cann.opc import OpcDriver
from ascbuild.builder.cann.staging import PLAIN_WORD
from ascbuild.builder.cann.toolkit import Toolkit, find_toolkit, provisional_toolkit
from ascbuild.builder.compiler import find_compiler
from ascbuild.builder.cpu import CpuDriver
from ascbuild.errors import RequestError, UnavailableError, unknown_name
from ascbuild.hosts.local import LocalHost
from ascbuild.hosts.runner.toolkit import is_installed
from ascbuild.pipeline.build_site import remote_cpu_driver, remote_toolkit
from ascbuild.pipeline.workspace import Workspace

TOOLCHAINS = ("auto", "cann", "cpu")
DRIVERS = ("auto", "opc", "bisheng")


def make_builder(workspace: Workspace, jobs: int | None, timeout: float | None = None) -> Builder:
    return Builder(workspace.tree, workspace.build_dir, workspace.progress, jobs, timeout, workspace.mirror)


def check_toolchain(toolchain: str, driver: str) -> None:
    if toolchain not in TOOLCHAINS:
        raise RequestError(unknown_name("toolchain", toolchain, TOOLCHAINS))
    if driver not in DRIVERS:
        raise RequestError(unknown_name("driver", driver, DRIVERS))
    if toolchain == "cpu" and driver != "auto":
        raise RequestError(f"--driver {driver} drives CANN, so it does not go with --toolchain cpu; drop one of them")


def choose_driver(
    workspace: Workspace, toolchain: str, driver: str = "auto", *, dry_run: bool = False, found: Toolkit | None = None
) -> Driver:
    """Naming a CANN driver names the toolchain too, and so does a remote host. `found` is the host's toolkit."""
    check_toolchain(toolchain, driver)
    if workspace.mirror and toolchain != "cpu":
        toolkit, is_theirs = remote_toolkit(workspace, dry_run, found)
        chosen = _cann_driver(workspace, toolkit, driver)
        if is_theirs:
            workspace.mirror.take_over(chosen.folder, PLAIN_WORD)
        return chosen
    why = ""
    if toolchain != "cpu":
        is_named = toolchain == "cann" or driver != "auto"
        try:
            toolkit = found or find_toolkit(LocalHost())
            toolkit.tool("bisheng")
        except UnavailableError as error:
            if is_named and not dry_run:
                raise
            toolkit, why = provisional_toolkit(), f"{error}; " if is_installed() else "no CANN toolkit found; "
        if is_named or not toolkit.is_provisional:
            return _cann_driver(workspace, toolkit, driver)
    try:
        fallback = cpu_driver(workspace, dry_run)
    except UnavailableError as error:
        without = "`ascbuild run` and `ascbuild test` still work without one, on the numpy backend."
        raise UnavailableError(f"{why}{error} {without}") from None
    workspace.progress.note(f"toolchain cpu: {why}{fallback.notice}")
    return fallback


def _cann_driver(workspace: Workspace, toolkit: Toolkit, driver: str) -> CannDriver:
    if driver == "opc" and "opc" not in toolkit.tools:
        raise UnavailableError(
            f"{toolkit} has neither asc_opc nor opc; install the whole toolkit, or use --driver bisheng"
        )
    kind = BishengDriver if driver == "bisheng" or "opc" not in toolkit.tools else OpcDriver
    chosen = kind(toolkit, workspace.build_dir)
    workspace.progress.note(f"toolchain cann: {chosen.notice}")
    return chosen


def cpu_driver(workspace: Workspace, dry_run: bool = False) -> CpuDriver:
    if workspace.mirror:
        return remote_cpu_driver(workspace, dry_run)
    compiler = find_compiler(workspace.build_dir / "cpu")
    return CpuDriver(compiler, workspace.tree.root, workspace.build_dir)
