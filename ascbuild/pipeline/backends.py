"""Choosing a backend. `auto` says what it chose and why; a named one never falls back."""

import os
from collections.abc import Callable, Sequence
from functools import partial

from ascbuild.backends.base import Backend
from ascbuild.backends.cpu.backend import CpuBackend
from ascbuild.backends.npu.backend import NpuBackend
from ascbuild.backends.npu.device import Device
from ascbuild.backends.npu.shapes import build_shape_inference
from ascbuild.backends.shipped import install_privately, shipped_cpu_backend, shipped_npu_backend, through_aclnn
from ascbuild.builder.build import Builder, BuiltJob, Driver
from ascbuild.builder.cann.toolkit import find_toolkit
from ascbuild.builder.compiler import NoCompilerError
from ascbuild.builder.launched_keys import build_for_calls
from ascbuild.builder.plan import Job
from ascbuild.errors import RequestError, UnavailableError
from ascbuild.hosts.runner import machine
from ascbuild.packaging.layout import API_LIBRARY
from ascbuild.packaging.package import Package
from ascbuild.pipeline.backend_choice import BackendChoice
from ascbuild.pipeline.toolchains import choose_driver, cpu_driver, make_builder
from ascbuild.pipeline.workspace import Workspace

Build = Callable[[Builder, Driver, Sequence[Job]], Sequence[BuiltJob]]


def choose_backend(
    workspace: Workspace,
    choice: BackendChoice,
    jobs: int | None,
    opened: Device | None = None,
    build: Build = build_for_calls,
) -> Backend:
    """`opened` is the device of an earlier backend of this choice, on this host."""
    if choice.gdb and (workspace.package or not workspace.host.is_local):
        raise RequestError("--gdb debugs a kernel built on this machine; drop --package and --remote")
    if choice.launch == "aclnn" and not (workspace.package and API_LIBRARY in workspace.package.manifest.files):
        raise RequestError("--launch aclnn needs --package, and an npu package that has an aclnn library")
    if workspace.package:
        return _shipped(workspace, workspace.package, choice)
    if choice.name == "numpy":
        return _numpy(workspace, "")
    if choice.name == "cpu" or choice.gdb:
        return _cpu(workspace, choice, jobs, build, "")
    may_fall_back = not choice.needs_device and workspace.host.is_local
    toolkit = None
    try:
        toolkit = find_toolkit(workspace.host)
        device = opened or Device(workspace.host, toolkit, choice.device or 0)
    except UnavailableError as error:
        if not may_fall_back:
            raise
        reason = f"{toolkit} has no usable NPU ({str(error).splitlines()[0]})" if toolkit else "no CANN toolkit"
        return _without_device(workspace, choice, jobs, build, reason)
    try:
        workspace.progress.note(f"backend npu: {device} is {device.soc.chip}, with {toolkit}")
        builder = make_builder(workspace, jobs)
        driver, shapes = choose_driver(workspace, "cann", found=toolkit), partial(build_shape_inference, builder)
        return NpuBackend(device, partial(build, builder, driver), shapes, choice.repeat or 0)
    except BaseException:
        if not opened:
            device.close()
        raise


def _without_device(
    workspace: Workspace, choice: BackendChoice, jobs: int | None, build: Build, reason: str
) -> Backend:
    try:
        return _cpu(workspace, choice, jobs, build, f"{reason}, ")
    except NoCompilerError as error:
        # Whoever names a compiler wants to hear that it does not work.
        if os.environ.get("CXX"):
            raise
        return _numpy(workspace, f"{reason}, and {error.cause}; ")


def _numpy(workspace: Workspace, reason: str) -> Backend:
    from ascbuild.backends.numpy.backend import NumpyBackend

    if not workspace.host.is_local:
        raise RequestError("the numpy backend runs on this machine; drop --remote, or use --backend cpu")
    workspace.progress.note(f"backend numpy: {reason}the operator's C++ is interpreted, not compiled or run on an NPU")
    return NumpyBackend(workspace.tree)


def _cpu(workspace: Workspace, choice: BackendChoice, jobs: int | None, build: Build, reason: str) -> Backend:
    driver = cpu_driver(workspace)
    driver.watches_threads, driver.for_debugger = choice.check, bool(choice.gdb)
    place = "" if workspace.host.is_local else f" on {workspace.host.name}"
    workspace.progress.note(
        f"backend cpu: {reason}found {driver.compiler}; kernels run on simulated cores{place}, not on an NPU"
    )
    builder = make_builder(workspace, jobs)
    return CpuBackend(partial(build, builder, driver), workspace.host, choice.check, choice.gdb)


def _shipped(workspace: Workspace, package: Package, choice: BackendChoice) -> Backend:
    """The backend of the package's kind."""
    manifest, host = package.manifest, workspace.host
    if choice.name not in ("auto", manifest.kind):
        raise RequestError(f"{package.source} is for the {manifest.kind} backend; drop --backend {choice.name}")
    if manifest.kind == "cpu" and choice.needs_device:
        raise RequestError(f"{package.source} is for the cpu backend, and --device and --repeat need an NPU")
    if (cpu := host.call(machine.describe).cpu) != manifest.cpu:
        raise UnavailableError(
            f"{package.source} holds code for {manifest.cpu}, and {host.name} is {cpu}; "
            "use --remote with a host of that kind, or package again"
        )
    built = f"{package.source}, built with {manifest.toolchain.name} {manifest.toolchain.version}"
    if manifest.kind == "cpu":
        workspace.progress.note(f"backend cpu: {built}; kernels run on simulated cores, not on an NPU")
        return shipped_cpu_backend(package, host, choice.check)
    toolkit = find_toolkit(host)
    installed = _installed(workspace, package, choice)
    card = Device(host, toolkit, choice.device or 0, installed)
    if card.soc.name not in manifest.socs:
        card.close()
        raise UnavailableError(
            f"{card} is {card.soc.chip} ({card.soc.name}), and {package.source} is for {', '.join(manifest.socs)}; "
            f"package with --soc {card.soc.name}"
        )
    route = "; calls go through its aclnn library" * bool(installed)
    workspace.progress.note(f"backend npu: {built}; {card} is {card.soc.chip}, with {toolkit}{route}")
    direct = shipped_npu_backend(package, card, choice.repeat or 0)
    return through_aclnn(package, direct, installed, choice.launch == "aclnn") if installed else direct


def _installed(workspace: Workspace, package: Package, choice: BackendChoice) -> dict[str, str]:
    """The variables of a private install, if the package's aclnn library is to be called."""
    if choice.launch == "direct" or API_LIBRARY not in package.manifest.files:
        return {}
    try:
        return install_privately(package, workspace.host)
    except RequestError as error:
        setting = "TMPDIR" if workspace.host.is_local else "`folder` under [hosts.NAME] in ascbuild.toml"
        raise UnavailableError(f"{error} by setting {setting}, or use --launch direct") from None
