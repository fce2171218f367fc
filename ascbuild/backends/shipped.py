"""A package's binaries, in place of those that a backend would build. Nothing here compiles."""

import platform
from collections.abc import Mapping

from ascbuild.backends.cpu.backend import CpuBackend
from ascbuild.backends.cpu.protocol import NAMED
from ascbuild.backends.cpu.version_1 import POSITIONAL
from ascbuild.backends.npu.aclnn import AclnnBackend
from ascbuild.backends.npu.backend import NpuBackend
from ascbuild.backends.npu.device import Device
from ascbuild.backends.npu.shapes import ShapeInference
from ascbuild.builder.build import BuiltJob
from ascbuild.builder.plan import Binary, Job, JobPlan
from ascbuild.errors import RequestError, UnsupportedError
from ascbuild.hosts.base import Host
from ascbuild.hosts.runner import installing
from ascbuild.operators.model import Kernel, TilingKey
from ascbuild.packaging import layout
from ascbuild.packaging.api_headers import declared_function
from ascbuild.packaging.checks import elf_cpu
from ascbuild.packaging.package import Package


def shipped_cpu_backend(package: Package, host: Host, check: bool) -> CpuBackend:
    dialect = POSITIONAL if package.manifest.format_version == 1 else NAMED
    return CpuBackend(lambda jobs: [_built(package, job) for job in jobs], host, check, dialect=dialect)


def shipped_npu_backend(package: Package, device: Device, repeat: int) -> NpuBackend:
    def inference(job: Job) -> ShapeInference:
        path = package.operator(job.target).programs.get("shapes")
        if path and elf_cpu(package.folder / path) == platform.machine():
            return ShapeInference(job, package.folder / path)
        return ShapeInference(job, UnsupportedError(f"the package has no shape program for {platform.machine()}"))

    return NpuBackend(
        device, lambda jobs: [_built(package, job) for job in jobs], lambda jobs, _: list(map(inference, jobs)), repeat
    )


def install_privately(package: Package, host: Host) -> dict[str, str]:
    """Until the host is closed. Returns the variables that lead CANN to it."""
    paths = list(package.manifest.files)
    uploaded = dict(zip(paths, host.upload_all([package.folder / path for path in paths]), strict=True))
    return host.call(installing.place, uploaded, host.scratch(), package.manifest.vendor)


def through_aclnn(package: Package, direct: NpuBackend, variables: Mapping[str, str], is_strict: bool) -> AclnnBackend:
    """`variables` are those of its install, with which the device was opened."""
    headers = [package.folder / path for path in package.manifest.files if path.startswith(f"{layout.API_HEADERS}/")]
    library = f"{variables['ASCEND_CUSTOM_OPP_PATH']}/{layout.API_LIBRARY}"
    return AclnnBackend(direct, library, lambda job: declared_function(headers, job.target), is_strict)


def _built(package: Package, job: Job) -> BuiltJob:
    target = job.target
    binaries: list[Binary] = []
    kernels = {}
    for variant in target.variants:
        if shipped := package.kernels(target, variant):
            binaries += (Binary(variant, one.keys, package.folder / one.path) for one in shipped)
            kernels[variant] = Kernel(tuple(TilingKey(key) for one in shipped for key in one.keys), (), False, ())
    programs = {role: package.folder / path for role, path in package.operator(target).programs.items()}
    absent = [variant for variant in target.variants if variant not in kernels]
    error = RequestError(package.lacks(target, " or ".join(variant.name for variant in absent))) if absent else None
    return BuiltJob(job, kernels, JobPlan({}, (), tuple(binaries), programs), error, frozenset(absent))
