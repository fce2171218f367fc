"""Where the npu backend gets an operator's binaries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ascbuild.builder.build import Builder, BuiltJob
from ascbuild.builder.plan import Driver, Job
from ascbuild.errors import AscbuildError
from ascbuild.operators.model import Variant


@dataclass(frozen=True)
class Binaries:
    """Files on this machine, whichever host built them and whichever will run them."""

    kernels: Mapping[Variant, Path]
    """Each `K.o` has its `K.json` beside it."""
    tiling_library: Path | None
    error: AscbuildError | None = None
    """Why a variant of the job is not among `kernels`."""


class BinarySource(Protocol):
    def provide(self, jobs: Sequence[Job]) -> list[Binaries]: ...


@dataclass(frozen=True)
class Compiled:
    """Binaries that are built when they are asked for."""

    builder: Builder
    driver: Driver

    def provide(self, jobs: Sequence[Job]) -> list[Binaries]:
        return [_binaries(built) for built in self.builder.build(self.driver, jobs).jobs]


def _binaries(built: BuiltJob) -> Binaries:
    if built.plan is None:
        return Binaries({}, None, built.error)
    kernels = {binary.variant: binary.path for binary in built.plan.binaries if binary.variant not in built.broken}
    return Binaries(kernels, built.plan.host_outputs.get("tiling"), built.error)
