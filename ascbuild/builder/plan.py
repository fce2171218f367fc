"""The plan is data: a driver turns each job into generated files and steps, and something else runs them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ascbuild.builder.places import Places
from ascbuild.builder.step import Step
from ascbuild.operators.model import Target, Variant
from ascbuild.settings import Settings
from ascbuild.socs import Soc


@dataclass(frozen=True)
class Job:
    """Some variants of one operator on one chip."""

    target: Target
    soc: Soc
    variants: tuple[Variant, ...]
    settings: Settings = field(default_factory=Settings)
    portable_root: Path | None = None
    """The tree's root, when the binaries will ship: they must then hold no path of this machine."""
    drops_asserts: bool = False
    """On the CPU, ASSERT must expand to nothing, as it does for the device."""
    ub_variable: str = ""
    """The file and line of one that needs the translator on the CPU."""
    key: int | None = None
    """On the CPU, the only tiling key to build."""

    @property
    def identity(self) -> tuple[str, str, str, str]:
        operator = self.target.operator
        return str(operator.path), operator.name, operator.type, self.soc.name


@dataclass(frozen=True)
class Binary:
    """A compiled kernel. Most variants have one, holding all their keys."""

    variant: Variant
    keys: tuple[int, ...]
    path: Path
    watched: Path | None = None
    """For the CPU checker: a slower build of a SIMT kernel, which announces what raw pointers do."""


@dataclass(frozen=True)
class JobPlan:
    files: Mapping[Path, str | bytes]
    steps: tuple[Step, ...]
    """Each after those whose outputs it reads. Steps that jobs share appear in each job's plan."""
    binaries: tuple[Binary, ...]
    host_outputs: dict[str, Path]
    """What else running the operator takes, under names that the driver and its backend agree on."""
    origins: Mapping[Path, Path] = field(default_factory=dict)
    """The user's file that each staged copy among `files` came from."""
    stages: tuple[Path, ...] = ()
    """Folders that hold nothing but `files`: whatever else is there is removed before the steps run."""
    places: Places = Places()
    """How one job's binaries name folders."""


def merged(plans: Iterable[JobPlan]) -> JobPlan:
    """Steps that several plans have appear once, where they first did."""
    parts = list(plans)
    return JobPlan(
        {path: text for plan in parts for path, text in plan.files.items()},
        tuple({step.outputs: step for plan in parts for step in plan.steps}.values()),
        tuple(binary for plan in parts for binary in plan.binaries),
        {name: path for plan in parts for name, path in plan.host_outputs.items()},
        {path: origin for plan in parts for path, origin in plan.origins.items()},
        tuple(dict.fromkeys(stage for plan in parts for stage in plan.stages)),
    )
