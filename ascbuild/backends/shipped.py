"""A package's binaries, in place of those that a backend would build. Nothing here compiles."""

import platform
from collections.abc import Sequence
from functools import partial

from ascbuild.backends.cpu.backend import CpuBackend
from ascbuild.backends.cpu.protocol import NAMED
from ascbuild.backends.cpu.version_1 import POSITIONAL
from ascbuild.backends.npu.backend import NpuBackend
from ascbuild.backends.npu.device import Device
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
    return CpuBackend(partial(_all_built, package), host, check, dialect=dialect)


def _built(package: Package, job: Job) -> BuiltJob:
    binaries = _binaries(package, job)
    keys = {binary.variant: [TilingKey(key) for key in _keys(binaries, binary)] for binary in binaries}
    kernels = {variant: Kernel(tuple(held), (), False, ()) for variant, held in keys.items()}
    programs = package.operator(job.target).programs
    plan = JobPlan({}, (), binaries, {role: package.folder / path for role, path in programs.items()})
    broken = frozenset(job.target.variants) - kernels.keys()
    return BuiltJob(job, kernels, plan, _lacking(package, job), broken)


def shipped_npu_backend(package: Package, device: Device, repeat: int) -> NpuBackend:
    def inference(job: Job) -> ShapeInference:
        path = package.operator(job.target).programs.get("shapes")
        if path and elf_cpu(package.folder / path) == platform.machine():
            return ShapeInference(job, package.folder / path)
        return ShapeInference(job, UnsupportedError(f"the package has no shape program for {platform.machine()}"))

    return NpuBackend(device, partial(_all_built, package), lambda jobs: list(map(inference, jobs)), repeat)


def _all_built(package: Package, jobs: Sequence[Job]) -> list[BuiltJob]:
    return [_built(package, job) for job in jobs]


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
