"""One run of a program, on any backend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ascbuild.backends.findings import Finding


@dataclass(frozen=True)
class Invocation:
    arguments: Sequence[str]
    folder: Path
    """Where it runs: what it reads and writes by relative paths lies here, before and after."""
    timeout: float
    check: bool = True
    is_attached: bool = False
    """It has this process's input, and its output is shown as it comes as well as kept."""
    search_first: Mapping[str, str] = field(default_factory=dict)
    """On a device: for some variables that list folders, one to put first."""


@dataclass(frozen=True)
class Ending:
    status: int | None
    """Its exit status, negative for a signal. None if a finding or the timeout ended it."""
    output: str
    """What it and its kernels printed, to both streams."""
    findings: tuple[Finding, ...] = ()
    warnings: tuple[Finding, ...] = ()
    launches: int | None = None
    """How many kernels ran to their end, where the backend can tell."""
    is_cut: bool = False
    """The middle of `output` is missing."""
