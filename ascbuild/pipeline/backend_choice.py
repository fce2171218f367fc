"""The backend that a command asks for. Apart from the backends themselves, which are slow to import."""

from dataclasses import dataclass
from typing import Literal

from ascbuild.errors import RequestError, unknown_name

BACKENDS = ("auto", "npu", "cpu", "numpy")
LAUNCHES = ("auto", "aclnn", "direct")
MAX_REPEAT = 100_000


@dataclass(frozen=True)
class BackendChoice:
    name: str = "auto"
    device: int | None = None
    repeat: int | None = None
    check: bool = True
    gdb: bool | Literal["tiling"] = False
    shows_tiling: bool = False
    """Even where nothing failed."""
    launch: str = "direct"
    """How an npu package is run. `auto` goes through its aclnn library wherever that can be done."""

    def __post_init__(self) -> None:
        if self.name not in BACKENDS:
            raise RequestError(unknown_name("backend", self.name, BACKENDS))
        if self.launch not in LAUNCHES:
            raise RequestError(unknown_name("way to launch", self.launch, LAUNCHES))
        if self.device is not None and self.device < 0:
            raise RequestError(f"devices are numbered from 0, so there is no device {self.device}")
        if self.repeat is not None and not 1 <= self.repeat <= MAX_REPEAT:
            raise RequestError(f"--repeat must be from 1 to {MAX_REPEAT}, not {self.repeat}")
        if self.needs_device and self.name not in ("auto", "npu"):
            option = "--repeat times" if self.repeat else "--device picks"
            raise RequestError(f"{option} a real NPU, and has no meaning with --backend {self.name}")
        if not isinstance(self.gdb, bool) and self.gdb != "tiling":
            raise RequestError(f"gdb must be True, False or 'tiling', not {self.gdb!r}")
        if self.gdb and (self.needs_device or self.name == "numpy"):
            raise RequestError("--gdb debugs a kernel on the CPU; use it with --backend cpu")

    @property
    def needs_device(self) -> bool:
        return self.name == "npu" or self.device is not None or self.repeat is not None
