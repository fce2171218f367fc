"""What every backend offers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ascbuild.backends.call import Array, Call
from ascbuild.backends.cpu.host_program import HostCode
from ascbuild.backends.findings import Finding
from ascbuild.backends.tiled import Tiled
from ascbuild.backends.writers import Writers
from ascbuild.builder.plan import Job
from ascbuild.socs import Soc

DEFAULT_TIMEOUT = 60.0


def time_limit(job: Job, chosen: float | None) -> float:
    return chosen or job.settings.timeout or DEFAULT_TIMEOUT


@dataclass(frozen=True)
class Stats:
    """What one launch on the CPU used. Sizes are in bytes."""

    cores: int
    peak_ub: int
    """The most that any core reserved or wrote, counted from the start of UB."""
    bytes_read: int
    bytes_written: int
    """Of global memory. Raw pointers count only in SIMT threads under the checker."""

    @property
    def bytes_moved(self) -> int:
        return self.bytes_read + self.bytes_written


@dataclass(frozen=True)
class Execution:
    outputs: dict[str, Array]
    """Empty when a finding ended the run."""
    findings: tuple[Finding, ...] = ()
    key: int | None = None
    cores: int = 0
    printed: str = ""
    kernel_times_us: tuple[float, ...] = ()
    """One per timed launch, from a backend that was asked to repeat."""
    built_keys: tuple[int, ...] = ()
    """All the tiling keys of the variant's binary."""
    stats: Stats | None = None
    warnings: tuple[Finding, ...] = ()
    """Unlike findings, these do not fail a case."""
    used_cube: bool = False
    """The kernel has cube cores, so its results are long sums in an order of their own."""
    tiled: Tiled | None = field(default=None, compare=False)
    trace: Callable[[Mapping[str, int]], dict[str, Writers]] | None = field(default=None, compare=False)
    """Launches again to see who writes some outputs. For each, it takes the flat place of the element to ask about."""
    function: str | None = None
    """The aclnn function that was called, which tells neither the key nor the cores."""

    @property
    def has_launched(self) -> bool:
        return self.cores > 0 or self.function is not None


class Prepared(Protocol):
    def run(self, call: Call, timeout: float) -> Execution:
        """Raises what kept the call's variant from being prepared. Safe to call from several threads."""

    def host_code(self) -> HostCode:
        """Raises what kept it from being prepared. It needs no variant, and may build: call it from one thread."""


class Backend(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def soc(self) -> Soc | None:
        """The one chip that it can run on, or None if it can be any."""

    @property
    def gains_from_threads(self) -> bool:
        """Whether cases end sooner when several run at once."""

    def prepare(self, jobs: Sequence[Job]) -> list[Prepared]: ...

    def close(self) -> None:
        """End whatever it keeps running. Safe to call twice, and while other threads are in `run`."""
