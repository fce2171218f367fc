"""`package`."""

import platform
import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild.backends.npu.shapes import build_shape_inference
from ascbuild.builder.build import Build, Builder, BuiltJob
from ascbuild.builder.cann.driver import CannDriver
from ascbuild.builder.cpu import CpuDriver
from ascbuild.builder.folder import locked
from ascbuild.builder.plan import Job, JobPlan, merged
from ascbuild.builder.report import CompileReport
from ascbuild.capacity import is_tuned
from ascbuild.commands.package_jobs import jobs_to_ship
from ascbuild.errors import RequestError, UnavailableError, unknown_name
from ascbuild.files import replacing
from ascbuild.hosts.runner.packages import Refusal
from ascbuild.packaging import selection
from ascbuild.packaging.checks import elf_cpu
from ascbuild.packaging.contents import Contents
from ascbuild.packaging.cpu_tree import add_cpu_tree
from ascbuild.packaging.makeself import Makeself, find_makeself
from ascbuild.packaging.manifest import Kind, LeftOut, Manifest, Toolchain
from ascbuild.packaging.npu_tree import add_npu_tree, check_packageable
from ascbuild.packaging.omissions import generates_api, omissions
from ascbuild.packaging.package import verify
from ascbuild.pipeline.build_request import BuildRequest
from ascbuild.pipeline.session import Session
from ascbuild.pipeline.toolchains import choose_driver, make_builder
from ascbuild.pipeline.workspace import Workspace

FORMATS = ("tar.gz", "run")


@dataclass(frozen=True)
class PackageRequest:
    build: BuildRequest
    vendor: str
    format: str
    out: Path

    def __post_init__(self) -> None:
        selection.check_vendor(self.vendor)
        if self.format not in FORMATS:
            raise RequestError(unknown_name("format", self.format, FORMATS))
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
    with session.open(ask_device=request.build.needs_device_soc) as workspace:
        return _package(workspace, request, request.build)


def _package(workspace: Workspace, request: PackageRequest, wanted: BuildRequest) -> PackageReport:
    jobs, failures, skipped = jobs_to_ship(workspace, wanted.ops, wanted.socs, wanted.dtypes)
    driver = choose_driver(workspace, wanted.toolchain, wanted.driver, dry_run=wanted.dry_run)
    assert isinstance(driver, CannDriver | CpuDriver)
    makeself = None
    if request.format == "run" and not wanted.dry_run:
        makeself = find_makeself(driver.toolkit.root if isinstance(driver, CannDriver) else None)
    builder = make_builder(workspace, wanted.parallel, wanted.timeout)
    packer = _Packer(workspace, request, driver, builder, makeself, skipped)
    groups = packer.groups(jobs)
    build = builder.plan(driver, jobs) if wanted.dry_run else builder.build(driver, jobs)
    if failures or any(built.error for built in build.jobs):
        return PackageReport(builder.report(driver, build, failures), (), ())
    if any(is_tuned(step.argv) for step in build.steps):
        workspace.progress.note("warning: a =native compiler option makes the package fit only the CPU that built it")
    libraries = [packer.libraries(group) for group in groups]
    build = packer.link(build, merged(libraries))
    paths = []
    for group, plan in zip(groups, libraries, strict=True):
        if wanted.dry_run:
            paths.append(
                packer.path(group, driver.toolkit.cpu if isinstance(driver, CannDriver) else platform.machine())
            )
            packer.left_out += packer.omitted(group)
        else:
            paths.append(packer.pack([built for built in build.jobs if built.job in group], plan))
    left_out = tuple(dict.fromkeys(packer.left_out))
    return PackageReport(builder.report(driver, build), tuple(paths), left_out)


class _Packer:
    def __init__(
        self,
        workspace: Workspace,
        request: PackageRequest,
        driver: CannDriver | CpuDriver,
        builder: Builder,
        makeself: Makeself | None,
        skipped: list[LeftOut],
    ) -> None:
        self._workspace, self._request, self._driver, self._builder = workspace, request, driver, builder
        self._makeself, self._skipped = makeself, skipped
        self._kind: Kind = "npu" if isinstance(driver, CannDriver) else "cpu"
        self.left_out: list[LeftOut] = []

    def groups(self, jobs: list[Job]) -> list[list[Job]]:
        """The jobs of each package."""
        if self._kind == "cpu":
            return [jobs]
        for job in jobs:
            check_packageable(job)
        if not (name := selection.tiled_per_soc(jobs)):
            return [jobs]
        self._workspace.progress.note(
            f"making one package for each SoC: {name} has different host code for each, and CANN loads one library"
        )
        return [[job for job in jobs if job.soc.name == soc] for soc in sorted({job.soc.name for job in jobs})]

    def libraries(self, jobs: list[Job]) -> JobPlan:
        if isinstance(self._driver, CpuDriver):
            return merged([])
        return self._driver.plan_package(jobs, [job for job in jobs if generates_api(job.target)])

    def link(self, build: Build, libraries: JobPlan) -> Build:
        """The build with the package-wide steps added, and counted once."""
        known = {step.outputs for step in build.steps}
        steps = tuple(step for step in libraries.steps if step.outputs not in known)
        counts = Counter[str]()
        if steps and not self._request.build.dry_run:
            counts = self._builder.run(self._driver, libraries)
            counts["up_to_date"] -= len(libraries.steps) - len(steps)
        return replace(build, steps=build.steps + steps, counts=build.counts + counts)

    def omitted(self, jobs: Sequence[Job]) -> list[LeftOut]:
        has_generator = isinstance(self._driver, CannDriver) and "op_build" in self._driver.toolkit.tools
        return [*self._skipped, *omissions(jobs, self._kind, has_generator)]

    def path(self, jobs: Sequence[Job], cpu: str) -> Path:
        name = selection.package_name(self._request.vendor, self._kind, jobs, cpu)
        return self._request.out / f"{name}.{self._request.format}"

    def pack(self, built_jobs: list[BuiltJob], libraries: JobPlan) -> Path:
        contents = self._contents(built_jobs, libraries)
        path = self.path([built.job for built in built_jobs], contents.cpu)
        with tempfile.TemporaryDirectory(prefix="package-") as scratch:
            made = Path(scratch, "archive")
            contents.write(made)
            if self._makeself:
                made = self._makeself.wrap(made, path.name, Path(scratch))
            try:
                with replacing(path) as temporary:
                    shutil.copyfile(made, temporary)
                    if self._makeself:
                        temporary.chmod(temporary.stat().st_mode | 0o111)
                    self.left_out += _verified(temporary, Path(scratch, "unpacked")).left_out
            except OSError as error:
                raise UnavailableError(f"cannot write {path}: {error.strerror}; choose a folder with --out") from None
        return path

    def _contents(self, built_jobs: list[BuiltJob], libraries: JobPlan) -> Contents:
        driver, vendor, jobs = self._driver, self._request.vendor, [built.job for built in built_jobs]
        shapes = build_shape_inference(self._builder, jobs) if self._kind == "npu" else []
        with locked(self._builder.folder, self._workspace.progress):
            if isinstance(driver, CpuDriver):
                cpu = elf_cpu(built_jobs[0].products[-1]) or platform.machine()
                toolchain = Toolchain(driver.compiler.family, driver.compiler.version)
                contents = Contents(vendor, "cpu", cpu, toolchain, self.omitted(jobs))
                add_cpu_tree(contents, built_jobs)
            else:
                toolkit = driver.toolkit
                contents = Contents(vendor, "npu", toolkit.cpu, Toolchain("cann", toolkit.version), self.omitted(jobs))
                programs = [inference.program for inference in shapes]
                add_npu_tree(contents, built_jobs, libraries.host_outputs, programs, toolkit.compiler_version)
        return contents


def _verified(file: Path, folder: Path) -> Manifest:
    try:
        return verify(file, folder)
    except Refusal as refusal:
        raise UnavailableError(f"the package failed its checks, so it was not written: {refusal}") from None
