"""`doctor`: what a machine has, what it lacks, and which backend that leaves."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from ascbuild.api.backends import BackendChoice, open_backend
from ascbuild.api.remote import remote_toolkit
from ascbuild.api.toolchains import cpu_driver
from ascbuild.api.workspace import Workspace
from ascbuild.backends.npu.device import Device
from ascbuild.builder.cann.toolkit import Toolkit, find_toolkit
from ascbuild.errors import UnavailableError
from ascbuild.hosts.base import Host, HostLostError
from ascbuild.progress import Progress

_DEVICE_BUILD_TOOLS = {"make": "the toolkit's operator compiler runs it", "g++": "it compiles tiling code for CANN"}


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    message: str
    """What was found, or else what is wrong and the remedy."""


@dataclass(frozen=True)
class Diagnosis:
    host: str | None
    """None for this machine."""
    backend: str | None
    """The one that `auto` takes, if any."""
    checks: tuple[Check, ...]

    @property
    def runs_on_cpu(self) -> bool:
        return any(check.ok for check in self.checks if check.name == "cpu compiler")

    @property
    def exit_status(self) -> int:
        return 0 if self.backend or self.runs_on_cpu else UnavailableError.exit_status


def diagnose(workspace: Workspace) -> Diagnosis:
    host, quiet = workspace.host, replace(workspace, progress=Progress())
    facts = host.call("machine", "describe")
    checks = [Check("machine", True, f"{facts['system']} {facts['cpu']}, Python {facts['python']}")]
    checks += [_check("cpu compiler", lambda: _cpu_compiler(quiet)), *_cann_checks(quiet)]
    backend = None
    try:
        with open_backend(quiet, BackendChoice(), (), None) as (chosen, _):
            backend = chosen.name
    except HostLostError:
        raise
    except UnavailableError:
        pass  # The checks have said why.
    return Diagnosis(None if host.is_local else host.name, backend, tuple(checks))


def _check(name: str, look: Callable[[], object]) -> Check:
    try:
        return Check(name, True, str(look()))
    except HostLostError:
        raise
    except UnavailableError as error:
        return Check(name, False, str(error))


def _cpu_compiler(workspace: Workspace) -> str:
    driver = cpu_driver(workspace)
    place = workspace.host.name if workspace.mirror and workspace.mirror.is_used else "this machine"
    return f"{driver.compiler} at {driver.compiler.command[0]}, on {place}"


def _cann_checks(workspace: Workspace) -> Iterator[Check]:
    host, toolkit = workspace.host, None
    try:
        toolkit = find_toolkit(host)
    except HostLostError:
        raise
    except UnavailableError as error:
        yield Check("toolkit", False, str(error))
        yield Check("devices", False, _devices_without_toolkit(host))
    else:
        found = toolkit
        yield Check("toolkit", True, str(found))
        yield _check("cann compiler", lambda: _cann_compiler(workspace, found))
        yield _check("devices", lambda: _devices(host, found))
    paths = toolkit.tools if toolkit else host.call("machine", "which", names=list(_DEVICE_BUILD_TOOLS))
    for name, use in _DEVICE_BUILD_TOOLS.items():
        yield Check(name, bool(paths.get(name)), paths.get(name) or f"not on PATH; install {name}, since {use}")


def _cann_compiler(workspace: Workspace, toolkit: Toolkit) -> str:
    place = ""
    if not workspace.host.is_local:
        toolkit, is_theirs = remote_toolkit(workspace, False, toolkit)
        place = f", on {workspace.host.name if is_theirs else 'this machine'}"
    toolkit.tool("ld.lld")
    return " and ".join(filter(None, (toolkit.tool("bisheng"), toolkit.tools.get("opc")))) + place


def _devices(host: Host, toolkit: Toolkit) -> str:
    with closing(Device(host, toolkit)) as device:
        return f"{device.count}; device 0 is {device.soc.chip} (--soc {device.soc.name})"


def _devices_without_toolkit(host: Host) -> str:
    if nodes := host.call("machine", "device_nodes"):
        return f"{len(nodes)} in /dev, which only CANN can use; install it, or set a prefix if it is in a container"
    return "no /dev/davinci*; install the Ascend driver, or use a machine that has an NPU with --remote HOST"
