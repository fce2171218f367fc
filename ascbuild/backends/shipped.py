"""A package's binaries, in place of those that a backend would build. Nothing here compiles."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass

from ascbuild.backends.cpu.backend import CpuBackend
from ascbuild.backends.cpu.protocol import NAMED
from ascbuild.backends.cpu.version_1 import POSITIONAL
from ascbuild.backends.npu.binaries import Binaries
from ascbuild.backends.npu.shapes import ShapeInference
from ascbuild.builder.build import BuiltJob
from ascbuild.builder.plan import Binary, Job, JobPlan
from ascbuild.errors import RequestError, UnsupportedError
from ascbuild.hosts.base import Host
from ascbuild.operators.model import Kernel, TilingKey
from ascbuild.packaging.checks import elf_cpu
from ascbuild.packaging.package import Package


def shipped_cpu_backend(package: Package, host: Host, check: bool) -> CpuBackend:
    dialect = POSITIONAL if package.manifest.format_version == 1 else NAMED
    return CpuBackend(lambda jobs: [_built(package, job) for job in jobs], host, check, dialect=dialect)


def _built(package: Package, job: Job) -> BuiltJob:
    binaries = _binaries(package, job)
    keys = {binary.variant: [TilingKey(key) for key in _keys(binaries, binary)] for binary in binaries}
    kernels = {variant: Kernel(tuple(held), (), False, ()) for variant, held in keys.items()}
    programs = package.operator(job.target).programs
    plan = JobPlan({}, (), binaries, {role: package.folder / path for role, path in programs.items()})
    broken = frozenset(job.target.variants) - kernels.keys()
    return BuiltJob(job, kernels, plan, _lacking(package, job), broken)


@dataclass(frozen=True)
class ShippedBinaries:
    package: Package

    def provide(self, jobs: Sequence[Job]) -> list[Binaries]:
        return [
            Binaries(
                {binary.variant: binary.path for binary in _binaries(self.package, job)},
                self.package.folder / self.package.operator(job.target).programs["tiling"],
                _lacking(self.package, job),
            )
            for job in jobs
        ]

    def shape_inference(self, jobs: Sequence[Job]) -> list[ShapeInference]:
        return [self._inference(job) for job in jobs]

    def _inference(self, job: Job) -> ShapeInference:
        path = self.package.operator(job.target).programs.get("shapes")
        if path and elf_cpu(self.package.folder / path) == platform.machine():
            return ShapeInference(job, self.package.folder / path)
        return ShapeInference(job, UnsupportedError(f"the package has no shape program for {platform.machine()}"))


def _binaries(package: Package, job: Job) -> tuple[Binary, ...]:
    return tuple(
        Binary(variant, kernel.keys, package.folder / kernel.path)
        for variant in job.target.variants
        for kernel in package.kernels(job.target, variant)
    )


def _keys(binaries: Sequence[Binary], like: Binary) -> list[int]:
    return [key for binary in binaries if binary.variant == like.variant for key in binary.keys]


def _lacking(package: Package, job: Job) -> RequestError | None:
    absent = [variant.name for variant in job.target.variants if not package.kernels(job.target, variant)]
    return RequestError(package.lacks(job.target, " or ".join(absent))) if absent else None
