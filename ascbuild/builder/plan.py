"""The plan is data: a driver turns each job into generated files and steps, and something else runs them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ascbuild.operators.model import Kernel, Target, Variant
from ascbuild.settings import Settings
from ascbuild.socs import Soc


@dataclass(frozen=True)
class Job:
    """Some variants of one operator on one chip."""

    target: Target
    soc: Soc
    variants: tuple[Variant, ...]
    settings: Settings = field(default_factory=Settings)


@dataclass(frozen=True)
class Step:
    """One command. An argument that equals an output is written under another name, and renamed on success."""

    label: str
    argv: tuple[str, ...]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    tool: str
    """A fingerprint of the programs that run, and of their environment."""
    depfile: str | None = None
    """Where the command lists the headers that it read, in make's syntax."""
    search_dirs: tuple[str, ...] = ()
    """Where a new header could take the place of one that was read."""


@dataclass(frozen=True)
class Binary:
    """A compiled kernel. Most variants have one, holding all their keys."""

    variant: Variant
    keys: tuple[int, ...]
    path: Path


@dataclass(frozen=True)
class JobPlan:
    files: dict[Path, str]
    steps: tuple[Step, ...]
    """Each after those whose outputs it reads. Steps that jobs share appear in each job's plan."""
    binaries: tuple[Binary, ...]
    host_outputs: dict[str, Path]
    """What else running the operator takes, under names that the driver and its backend agree on."""


class Driver(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def notice(self) -> str:
        """One line on what this toolchain is and what its binaries are good for."""

    def plan(self, job: Job, kernels: dict[Variant, Kernel]) -> JobPlan: ...
