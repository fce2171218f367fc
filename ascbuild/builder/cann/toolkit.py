"""A CANN install, as plain data. Its paths are those of the host that has it."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from ascbuild.errors import UnavailableError
from ascbuild.hosts.base import Host

_REMEDIES = {
    "g++": "install g++ 7.3 or newer, which compiles host code",
    "make": "install make, which the toolkit's operator compiler runs",
    "python": "install Python 3, or name it in HI_PYTHON",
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
    """Paths of those that exist: bisheng, ld.lld, llvm-objdump, llvm-objcopy, opc, op_build, g++, make, python."""
    chips: tuple[str, ...]
    """The full SoC names that it describes."""
    libraries: tuple[str, ...]
    """What its lib64 holds, as `-l` names them."""
    present: tuple[str, ...]
    """Those of the probed paths that exist."""
    fingerprint: str

    def tool(self, name: str) -> str:
        if name not in self.tools:
            remedy = _REMEDIES.get(name, "install the whole CANN toolkit, not only its runtime")
            raise UnavailableError(f"{self} cannot build without {name}; {remedy}")
        return self.tools[name]

    def __str__(self) -> str:
        return f"CANN {self.version} at {self.root}"


def find_toolkit(host: Host, home: str | None = None, probes: Sequence[str] = ()) -> Toolkit:
    """The toolkit at `home`, else at the host's $ASCEND_HOME_PATH, else on its PATH or in a usual place.

    Raises UnavailableError, which lists where it looked. In `probes`, `{cpu}` stands for a folder like x86_64-linux.
    """
    return msgspec.convert(host.call("toolkit", "find", home=home, probes=list(probes)), Toolkit)
