"""`--package`: running what a package holds."""

from ascbuild.backends.base import Backend
from ascbuild.backends.npu.device import Device
from ascbuild.backends.shipped import shipped_cpu_backend, shipped_npu_backend
from ascbuild.builder.cann.toolkit import find_toolkit
from ascbuild.errors import RequestError, UnavailableError
from ascbuild.hosts.runner import machine
from ascbuild.packaging.package import Package
from ascbuild.pipeline.workspace import Workspace


def shipped_backend(
    workspace: Workspace, package: Package, name: str, device: int | None, repeat: int | None, check: bool
) -> Backend:
    """The backend of the package's kind."""
    manifest, host = package.manifest, workspace.host
    if name not in ("auto", manifest.kind):
        raise RequestError(f"{package.source} is for the {manifest.kind} backend; drop --backend {name}")
    if manifest.kind == "cpu" and (device is not None or repeat is not None):
        raise RequestError(f"{package.source} is for the cpu backend, and --device and --repeat need an NPU")
    if (cpu := host.call(machine.describe).cpu) != manifest.cpu:
        raise UnavailableError(
            f"{package.source} holds code for {manifest.cpu}, and {host.name} is {cpu}; "
            "use --remote with a host of that kind, or package again"
        )
    built = f"{package.source}, built with {manifest.toolchain.name} {manifest.toolchain.version}"
    if manifest.kind == "cpu":
        workspace.progress.note(f"backend cpu: {built}; kernels run on simulated cores, not on an NPU")
        return shipped_cpu_backend(package, host, check)
    toolkit = find_toolkit(host)
    card = Device(host, toolkit, device or 0)
    if card.soc.name not in manifest.socs:
        card.close()
        raise UnavailableError(
            f"{card} is {card.soc.chip} ({card.soc.name}), and {package.source} is for {', '.join(manifest.socs)}; "
            f"package with --soc {card.soc.name}"
        )
    workspace.progress.note(f"backend npu: {built}; {card} is {card.soc.chip}, with {toolkit}")
    return shipped_npu_backend(package, card, repeat or 0)
