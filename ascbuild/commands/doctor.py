"""`doctor`: what a machine has, what it lacks, and which backend that leaves."""

import platform
import shlex
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ascbuild.backends.npu.device import Device
from ascbuild.builder.cache_space import CacheSpace
from ascbuild.builder.cann.toolkit import Toolkit, find_toolkit
from ascbuild.builder.cmake.installation import PACKAGE_DIR, cmake_program
from ascbuild.errors import AscbuildError, RequestError, UnavailableError
from ascbuild.files import size_text, unwritable_part
from ascbuild.hosts.base import Host, HostLostError
from ascbuild.hosts.runner import installed, machine, store
from ascbuild.hosts.runner.installing import ENVIRONMENT_SCRIPT
from ascbuild.pipeline.backend_choice import BackendChoice
from ascbuild.pipeline.backends import choose_backend
from ascbuild.pipeline.build_site import remote_toolkit
from ascbuild.pipeline.session import Session
from ascbuild.pipeline.toolchains import cpu_driver
from ascbuild.pipeline.workspace import Workspace
from ascbuild.progress import Progress
from ascbuild.version import VERSION

_LIBRARIES = ("libclang", "numpy", "scons", "paramiko")
_EXTRAS = {"ssh": "--remote", "clangd": "editors", "gdb": "run --gdb", "makeself": "package --format run"}
_SHOWN_OPERATORS = 5
_DEVICE_BUILD_TOOLS = {"make": "the toolkit's operator compiler runs it", "g++": "it compiles tiling code for CANN"}


@dataclass(frozen=True)
class Check:
    """One line of `doctor`."""

    name: str
    ok: bool
    message: str
    """What was found, or else what is wrong and the remedy."""


@dataclass(frozen=True)
class Diagnosis:
    """What `Project.doctor` found."""

    host: str | None
    """None for this machine."""
    backend: str | None
    """The one that `auto` takes, if any."""
    checks: tuple[Check, ...]
    soc: str | None = None
    """The full name of the device's chip."""

    def has(self, name: str) -> bool:
        """Whether the check of that name found what it looks for."""
        return any(check.ok for check in self.checks if check.name == name)

    @property
    def runs_on_cpu(self) -> bool:
        return self.has("cpu compiler")

    @property
    def exit_status(self) -> int:
        return 0 if self.backend or self.runs_on_cpu else UnavailableError.exit_status

    @property
    def verdict(self) -> str:
        if self.backend:
            return f"--backend auto takes {self.backend}"
        if self.host and self.runs_on_cpu:
            return f"--remote alone means the NPU, which {self.host} cannot offer; add --backend cpu"
        return f"no backend can run on {self.host or 'this machine'}"


def diagnose(session: Session, device: int | None) -> Diagnosis:
    """Leaves nothing in the tree."""
    index = BackendChoice(device=device).device or 0
    with TemporaryDirectory(prefix="ascbuild-") as scratch, replace(session, build_dir=Path(scratch)).open() as opened:
        return _diagnose(opened, index)


def _diagnose(workspace: Workspace, device: int) -> Diagnosis:
    host, quiet = workspace.host, replace(workspace, progress=Progress())
    facts = host.call(machine.describe)
    text = f"{facts.system} {facts.cpu}, Python {facts.python}"
    text += f", glibc {'.'.join(map(str, facts.glibc))}" * bool(facts.glibc)
    checks = [_check("ascbuild", _installation), Check("machine", True, text)]
    checks.append(_check("cpu compiler", lambda: _cpu_compiler(quiet)))
    toolkit = None
    with _unless_missing(lambda error: checks.append(Check("toolkit", False, str(error)))):
        toolkit = find_toolkit(host)
    if toolkit:
        checks += [
            Check("toolkit", True, str(toolkit)),
            _check("cann compiler", lambda: _cann_compiler(quiet, toolkit)),
            _cann_python(toolkit),
        ]
    devices, soc = _devices(host, toolkit, device)
    checks += [devices, *_build_tools(host, toolkit), _packages(host, toolkit), _check("cache", _cache)]
    checks.append(_check("cmake", _cmake))
    checks += [] if host.is_local else [_check("uploads", lambda: _uploads(host))]
    backend = None
    # The checks have said what is missing.
    with _unless_missing(lambda error: None), closing(choose_backend(quiet, BackendChoice(), None)) as chosen:
        backend = chosen.name
    return Diagnosis(None if host.is_local else host.name, backend, (*checks, _extras()), soc)


@contextmanager
def _unless_missing(otherwise: Callable[[AscbuildError], None]) -> Iterator[None]:
    try:
        yield
    except HostLostError:
        raise
    except (UnavailableError, RequestError) as error:
        otherwise(error)


def _check(name: str, look: Callable[[], str]) -> Check:
    found = []
    with _unless_missing(lambda error: found.append(Check(name, False, str(error)))):
        found.append(Check(name, True, look()))
    return found[0]


def _installation() -> str:
    try:
        import ascbuild.source.bindings  # noqa: F401  (this loads the library itself)

        libraries = ", ".join(f"{name} {metadata.version(name)}" for name in _LIBRARIES)
    except Exception as error:  # The bindings have an error class of their own, which may not have loaded.
        raise UnavailableError(f"{error}; install ascbuild again, in an environment of its own") from None
    return f"{VERSION}, on Python {platform.python_version()} with {libraries}"


def _cpu_compiler(workspace: Workspace) -> str:
    driver = cpu_driver(workspace)
    place = workspace.host.name if workspace.mirror and workspace.mirror.is_used else "this machine"
    return f"{driver.compiler} at {driver.compiler.command[0]}, on {place}"


def _build_tools(host: Host, toolkit: Toolkit | None) -> Iterator[Check]:
    paths = toolkit.tools if toolkit else host.call(machine.which, names=list(_DEVICE_BUILD_TOOLS))
    for name, use in _DEVICE_BUILD_TOOLS.items():
        yield Check(name, bool(paths.get(name)), paths.get(name) or f"not on PATH; install {name}, since {use}")


def _cann_compiler(workspace: Workspace, toolkit: Toolkit) -> str:
    place = ""
    if not workspace.host.is_local:
        toolkit, is_theirs = remote_toolkit(workspace, False, toolkit)
        place = f", on {workspace.host.name if is_theirs else 'this machine'}"
    toolkit.tool("ld.lld")
    return " and ".join(filter(None, (toolkit.tool("bisheng"), toolkit.tools.get("opc")))) + place


def _cann_python(toolkit: Toolkit) -> Check:
    if toolkit.python_problem:
        return Check("cann python", False, toolkit.python_advice)
    return Check("cann python", True, toolkit.tool("python"))


def _devices(host: Host, toolkit: Toolkit | None, index: int) -> tuple[Check, str | None]:
    """With the chip of the device of that index."""
    if toolkit is None:
        return Check("devices", False, _devices_without_toolkit(host)), None
    errors: list[AscbuildError] = []
    with _unless_missing(errors.append), closing(Device(host, toolkit, index)) as device:
        soc = device.soc
        return Check("devices", True, f"{device.count}; device {index} is {soc.chip} (--soc {soc.name})"), soc.chip
    return Check("devices", False, str(errors[0])), None


def _devices_without_toolkit(host: Host) -> str:
    if nodes := host.call(machine.device_nodes):
        return f"{len(nodes)} in /dev, which only CANN can use; install it, or set a prefix if it is in a container"
    return "no /dev/davinci*; install the Ascend driver, or use a machine that has an NPU with --remote HOST"


def _packages(host: Host, toolkit: Toolkit | None) -> Check:
    found = host.call(installed.find, toolkit=toolkit.root if toolkit else None)
    lines = [f"{package['path']}: {_package_text(package)}" for package in found]
    message = "\n".join(lines) or "none installed; `ascbuild package` makes one, and `ascbuild install` installs it"
    return Check("packages", not any("problem" in package for package in found), message)


def _package_text(package: dict[str, Any]) -> str:
    if "kind" not in package:
        return str(package.get("problem", "not made by ascbuild"))
    names = package["operators"]
    more = f" and {len(names) - _SHOWN_OPERATORS} more" * (len(names) > _SHOWN_OPERATORS)
    text = f"{', '.join(names[:_SHOWN_OPERATORS])}{more} ({package['kind']}, {', '.join(package['socs'])})"
    script = shlex.quote(f"{package['path']}/{ENVIRONMENT_SCRIPT}")
    return (
        f"{text}; CANN finds it after `source {script}`" if package["kind"] == "npu" and package["is_hidden"] else text
    )


def _cache() -> str:
    space = CacheSpace.configured()
    if not space.limit:
        return "off, since ASCBUILD_CACHE_SIZE is 0"
    if obstacle := unwritable_part(Path(space.folder)):
        raise UnavailableError(f"cannot write in {obstacle}; set ASCBUILD_CACHE_DIR to a folder of your own")
    return f"{size_text(space.used())} of {size_text(space.limit)} in {space.folder}"


def _cmake() -> str:
    setting = shlex.quote(f"-DCMAKE_PREFIX_PATH={PACKAGE_DIR}")
    return f"{cmake_program()}; with {setting}, your own `cmake` and `make` build for the simulator"


def _uploads(host: Host) -> str:
    usage = host.call(store.usage)
    return f"{size_text(usage.size)} of {size_text(usage.limit)} in {usage.folder}"


def _extras() -> Check:
    """Programs on this machine that one option each needs."""
    lacking = [f"{name} for {use}" for name, use in _EXTRAS.items() if not shutil.which(name)]
    present = ", ".join(filter(shutil.which, _EXTRAS)) or "none"
    return Check("optional", True, present + f"; you could install {', '.join(lacking)}" * bool(lacking))
