"""A CANN install, as plain data. Its paths are those of the host that has it."""

import platform
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from ascbuild.builder.cann import description
from ascbuild.builder.step import Step
from ascbuild.errors import UnavailableError
from ascbuild.hosts.base import Host
from ascbuild.hosts.local import LocalHost
from ascbuild.hosts.runner import toolkit as runner_toolkit

_REMEDIES = {
    "g++": "install g++ 7.3 or newer, which compiles host code",
    "ar": "install binutils, whose ar gathers the code that an operator borrows from its neighbours",
    "make": "install make, which the toolkit's operator compiler runs",
    "python": "install CANN's Python requirements (8.x needs NumPy 1) for a python3 on PATH, or name an interpreter "
    "that has them in HI_PYTHON, or for a remote host as `python` under [hosts.NAME]",
}


@dataclass(frozen=True)
class Toolkit:
    root: str
    version: str
    """The release, such as 8.1.RC1."""
    compiler_version: str
    """The number that a package's version.info holds."""
    cpu: str
    environment: dict[str, str]
    """Variables to lay over the host's own."""
    tools: dict[str, str]
    """Paths of those that exist: bisheng, ld.lld, llvm-objdump, llvm-objcopy, opc, op_build, g++, ar, make, python."""
    chips: tuple[str, ...]
    """The full SoC names that it describes."""
    libraries: tuple[str, ...]
    """What its lib64 holds, as `-l` names them."""
    present: tuple[str, ...]
    """Those of `description.probes()` that exist."""
    fingerprint: str
    python_problem: str = ""
    """Why no interpreter imports the toolkit's package. The first is still tried, since little of it may be needed."""

    @property
    def python_advice(self) -> str:
        return f"no Python can run CANN's tools ({self.python_problem}); {_REMEDIES['python']}"

    def tool(self, name: str) -> str:
        if name not in self.tools:
            remedy = _REMEDIES.get(name, "install the whole CANN toolkit, not only its runtime")
            raise UnavailableError(f"{self} cannot build without {name}; {remedy}")
        return self.tools[name]

    def step(
        self, label: str, argv: Iterable[str], inputs: Iterable[str | Path], outputs: Iterable[str | Path], **more: Any
    ) -> Step:
        """A command in the toolkit's environment."""
        usual = Step(label, tuple(argv), tuple(map(str, inputs)), tuple(map(str, outputs)), self.fingerprint)
        return replace(usual, **{"environment": tuple(self.build_environment.items()), **more})

    @property
    def build_environment(self) -> dict[str, str]:
        """With the toolkit's stubs after the driver's own libraries, for a machine that has none."""
        stubs = [self.path(name) for name in description.toolchain().host.driver_stub_dirs if name in self.present]
        searched = self.environment.get("LD_LIBRARY_PATH")
        return self.environment | ({"LD_LIBRARY_PATH": ":".join([searched, *stubs])} if searched else {})

    def path(self, below_root: str) -> str:
        """`{cpu}` stands for a folder such as x86_64-linux."""
        return f"{self.root}/{below_root.format(cpu=f'{self.cpu}-linux')}"

    def include_flags(self, folders: Sequence[str], *, if_present: bool = False) -> list[str]:
        return [f"-I{self.path(folder)}" for folder in folders if not if_present or folder in self.present]

    @property
    def is_provisional(self) -> bool:
        return not self.fingerprint

    def __str__(self) -> str:
        return f"CANN {self.version} at {self.root}"


def find_toolkit(host: Host, home: str | None = None) -> Toolkit:
    """The toolkit at `home`, else at the host's $ASCEND_HOME_PATH, else on its PATH or in a usual place.

    Raises UnavailableError, which lists where it looked.
    """
    return msgspec.convert(host.call(runner_toolkit.find, home, description.probes(), host.python), Toolkit)


def local_toolkit() -> Toolkit | None:
    """This machine's, if it can compile."""
    try:
        toolkit = find_toolkit(LocalHost())
    except UnavailableError:
        return None
    return toolkit if "bisheng" in toolkit.tools else None


def provisional_toolkit() -> Toolkit:
    """What a dry run assumes when there is no toolkit: a whole 9.x install for this CPU."""
    root, cpu = "$ASCEND_HOME_PATH", platform.machine()
    compilers = ("bisheng", "ld.lld", "llvm-objdump", "llvm-objcopy")
    tools = {name: f"{root}/{cpu}-linux/ccec_compiler/bin/{name}" for name in compilers}
    tools |= {"opc": f"{root}/bin/asc_opc", "op_build": f"{root}/tools/opbuild/op_build"}
    tools |= {"g++": "g++", "ar": "ar", "make": "make", "python": "python3"}
    host, parts = description.toolchain().host, description.toolchain().parts.values()
    libraries = (*host.whole_archives, *host.libraries, *(name for part in parts for name in part.libraries))
    return Toolkit(root, "9.x", "", cpu, {}, tools, (), libraries, tuple(description.probes()), "")
