"""Choosing a toolchain. `auto` says what it chose and why; a named one never falls back."""

from ascbuild.api.workspace import Workspace
from ascbuild.builder.build import Builder
from ascbuild.builder.compiler import find_compiler
from ascbuild.builder.cpu import CpuDriver
from ascbuild.builder.plan import Driver
from ascbuild.errors import RequestError, UnavailableError, unknown_name

TOOLCHAINS = ("auto", "cann", "cpu")


def make_builder(workspace: Workspace, jobs: int | None, timeout: float | None = None) -> Builder:
    return Builder(workspace.tree, workspace.build_dir, workspace.hashes, workspace.progress, jobs, timeout)


def choose_driver(workspace: Workspace, toolchain: str) -> Driver:
    if toolchain not in TOOLCHAINS:
        raise RequestError(unknown_name("toolchain", toolchain, TOOLCHAINS))
    if toolchain == "cann":
        raise UnavailableError("this version of ascbuild cannot drive CANN; use --toolchain cpu")
    driver = cpu_driver(workspace)
    workspace.progress.note(f"toolchain cpu: {driver.notice}")
    return driver


def cpu_driver(workspace: Workspace) -> CpuDriver:
    return CpuDriver(find_compiler(workspace.build_dir / "cpu", workspace.hashes), workspace.build_dir)
