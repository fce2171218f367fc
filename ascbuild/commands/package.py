"""`package`."""

import platform
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ascbuild.backends.npu.shapes import ShapeInference, build_shape_inference
from ascbuild.builder.build import Build, Builder, BuiltJob
from ascbuild.builder.cann.description import toolchain
from ascbuild.builder.cann.driver import CannDriver
from ascbuild.builder.cpu import CpuDriver
from ascbuild.builder.folder import locked
from ascbuild.builder.plan import Job, JobPlan, merged
from ascbuild.builder.report import CompileReport
from ascbuild.capacity import is_tuned
from ascbuild.commands.package_jobs import jobs_to_ship, npu_groups
from ascbuild.commands.wheels import WheelMaker, cpu_library
from ascbuild.errors import RequestError, UnavailableError, unknown_name
from ascbuild.files import replacing
from ascbuild.hosts.runner.packages import VENDOR, Refusal
from ascbuild.packaging.checks import elf_cpu
from ascbuild.packaging.contents import Contents
from ascbuild.packaging.cpu_tree import add_cpu_tree
from ascbuild.packaging.makeself import Makeself, find_makeself
from ascbuild.packaging.manifest import LeftOut, Manifest, Toolchain
from ascbuild.packaging.npu_tree import add_npu_tree
from ascbuild.packaging.omissions import generates_api, omissions
from ascbuild.packaging.package import verify
from ascbuild.packaging.wheel import Wheel
from ascbuild.pipeline.build_request import BuildRequest
from ascbuild.pipeline.session import Session
from ascbuild.pipeline.toolchains import choose_driver, make_builder
from ascbuild.pipeline.workspace import Workspace

FORMATS = ("tar.gz", "run", "wheel")
_WHEEL_VERSION = "0.1"


@dataclass(frozen=True)
class PackageRequest:
    build: BuildRequest
    vendor: str
    format: str
    out: Path
    wheel_version: str | None = None
    backward: Mapping[str, str] = field(default_factory=dict)
    leave_out: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not VENDOR.fullmatch(self.vendor):
            remedy = "start with a letter, and use at most 64 letters, digits, '_' and '-'"
            raise RequestError(f"{self.vendor!r} cannot name a vendor; {remedy}")
        if self.format not in FORMATS:
            raise RequestError(unknown_name("format", self.format, FORMATS))
        if self.format != "wheel" and (self.wheel_version or self.backward):
            raise RequestError(f"{'--backward' if self.backward else '--wheel-version'} needs --format wheel")
        for part in self.leave_out:
            if part not in toolchain().parts:
                raise RequestError(unknown_name("part", part, toolchain().parts))
        for folder in (self.out, *self.out.parents):
            if folder.exists() and not folder.is_dir():
                raise RequestError(f"--out needs a folder, and {folder} is a file")


@dataclass(frozen=True)
class PackageReport:
    """What `Project.package` did."""

    build: CompileReport
    packages: tuple[Path, ...]
    """Empty if an operator failed to build. After a dry run, those that would be written."""
    left_out: tuple[LeftOut, ...]

    @property
    def exit_status(self) -> int:
        return self.build.exit_status


def package_operators(session: Session, request: PackageRequest) -> PackageReport:
    with session.open(request.build.socs, ask_device=request.build.needs_device_soc) as workspace:
        return package_in(workspace, request)


def package_in(workspace: Workspace, request: PackageRequest) -> PackageReport:
    wanted, wheels = request.build, None
    if request.format == "wheel":
        wheels = WheelMaker(workspace, Wheel(request.vendor, request.wheel_version or _WHEEL_VERSION), request.backward)
    ship = wheels.jobs_to_ship if wheels else partial(jobs_to_ship, workspace)
    jobs, failures, skipped = ship(wanted.ops, wanted.socs, wanted.dtypes)
    driver = choose_driver(workspace, wanted.toolchain, wanted.driver, dry_run=wanted.dry_run)
    makeself = None
    if request.format == "run" and not wanted.dry_run:
        makeself = find_makeself(driver.toolkit.root if isinstance(driver, CannDriver) else None)
    builder = make_builder(workspace, wanted.parallel, wanted.timeout)
    groups = npu_groups(workspace, jobs) if isinstance(driver, CannDriver) else [jobs]
    groups = wheels.groups(jobs, driver) if wheels and not failures else groups
    build = builder.plan(driver, jobs) if wanted.dry_run else builder.build(driver, jobs)
    if failures or any(built.error for built in build.jobs):
        return PackageReport(builder.report(driver, build, failures), (), ())
    if any(is_tuned(step.argv) for step in build.steps):
        workspace.progress.note("warning: a =native compiler option makes the package fit only the CPU that built it")
    built_groups = [[built for built in build.jobs if built.job in group] for group in groups]
    parts = [] if wheels else [part for part in toolchain().parts if part not in request.leave_out]
    libraries = [_libraries(driver, group, bool(wheels), parts) for group in built_groups]
    build = _linked(builder, driver, build, merged(libraries), wanted.dry_run)
    paths, left_out = [], list[LeftOut]()
    for group, built_jobs, plan in zip(groups, built_groups, libraries, strict=True):
        contents = _empty_contents(request.vendor, driver, group, skipped, parts)
        if not wanted.dry_run:
            infer = wheels.shape_programs if wheels else build_shape_inference
            _add_products(
                contents, builder, driver, built_jobs, plan, infer(builder, group) if contents.kind == "npu" else []
            )
        socs = sorted({job.soc.name for job in group})
        name = f"{request.vendor}-{contents.kind}-{'+'.join(socs)}-linux-{contents.cpu}.{request.format}"
        paths.append(request.out / (wheels.wheel.file_name(contents, socs) if wheels else name))
        write = wheels.writer(contents, group) if wheels else contents.write
        left_out += contents.left_out if wanted.dry_run else _write(write, paths[-1], makeself).left_out
    return PackageReport(builder.report(driver, build), tuple(paths), tuple(dict.fromkeys(left_out)))


def _libraries(
    driver: CannDriver | CpuDriver, built_jobs: list[BuiltJob], for_wheel: bool, parts: list[str]
) -> JobPlan:
    if isinstance(driver, CpuDriver):
        return cpu_library(driver, built_jobs) if for_wheel else merged([])
    jobs = [built.job for built in built_jobs]
    return driver.plan_package(jobs, [job for job in jobs if generates_api(job.target)], parts)


def _linked(builder: Builder, driver: CannDriver | CpuDriver, build: Build, libraries: JobPlan, dry_run: bool) -> Build:
    """The build with the package-wide steps added, and counted once."""
    known = {step.outputs for step in build.steps}
    steps = tuple(step for step in libraries.steps if step.outputs not in known)
    counts = Counter[str]()
    if steps and not dry_run:
        counts = builder.run(driver, libraries)
        counts["up_to_date"] -= len(libraries.steps) - len(steps)
    return replace(build, steps=build.steps + steps, counts=build.counts + counts)


def _empty_contents(
    vendor: str, driver: CannDriver | CpuDriver, jobs: list[Job], skipped: list[LeftOut], parts: list[str]
) -> Contents:
    """All that is known without building."""
    if isinstance(driver, CpuDriver):
        compiler = Toolchain(driver.compiler.family, driver.compiler.version)
        return Contents(vendor, "cpu", platform.machine(), compiler, [*skipped, *omissions(jobs, "cpu", False)])
    toolkit = driver.toolkit
    left_out = [*skipped, *omissions(jobs, "npu", "op_build" in toolkit.tools, parts)]
    return Contents(vendor, "npu", toolkit.cpu, Toolchain("cann", toolkit.version), left_out)


def _add_products(
    contents: Contents,
    builder: Builder,
    driver: CannDriver | CpuDriver,
    built_jobs: list[BuiltJob],
    libraries: JobPlan,
    shapes: list[ShapeInference],
) -> None:
    with locked(builder.folder, builder.progress):
        if isinstance(driver, CpuDriver):
            # A remote host may have built them, for another CPU.
            contents.cpu = elf_cpu(built_jobs[0].products[-1]) or contents.cpu
            add_cpu_tree(contents, built_jobs)
            for path, file in libraries.host_outputs.items():
                contents.add(path, file)
        else:
            programs = [inference.program for inference in shapes]
            add_npu_tree(contents, built_jobs, libraries.host_outputs, programs, driver.toolkit.compiler_version)


def _write(write: Callable[[Path], None], path: Path, makeself: Makeself | None) -> Manifest:
    """The file appears only once it has been verified."""
    with tempfile.TemporaryDirectory(prefix="package-") as scratch:
        made = Path(scratch, "archive")
        write(made)
        if makeself:
            made = makeself.wrap(made, path.name, Path(scratch))
        try:
            with replacing(path) as temporary:
                shutil.copyfile(made, temporary)
                if makeself:
                    temporary.chmod(temporary.stat().st_mode | 0o111)
                return verify(temporary, Path(scratch, "unpacked"))
        except Refusal as refusal:
            raise UnavailableError(f"the package failed its checks, so it was not written: {refusal}") from None
        except OSError as error:
            raise UnavailableError(f"cannot write {path}: {error.strerror}; choose a folder with --out") from None
