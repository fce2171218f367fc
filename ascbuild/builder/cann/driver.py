"""What the two CANN drivers share: the staged sources and the host libraries."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from ascbuild.builder.cann.description import toolchain
from ascbuild.builder.cann.host_code import HostCode
from ascbuild.builder.cann.package_code import PackageCode
from ascbuild.builder.cann.staging import PLAIN_WORD, Stage, stage_kernel, staging_folder
from ascbuild.builder.cann.toolkit import Toolkit
from ascbuild.builder.plan import Job, JobPlan, merged
from ascbuild.errors import UnavailableError
from ascbuild.files import digest
from ascbuild.operators.model import Kernel, Variant
from ascbuild.socs import Soc, chip_names, find_soc


class CannDriver(ABC):
    """It learns about kernels from its own toolchain, never from our headers."""

    name = "cann"
    route: str
    """As --driver names it."""

    def __init__(self, toolkit: Toolkit, build_dir: Path) -> None:
        self.toolkit = toolkit
        self.folder = staging_folder(build_dir)
        """Holds all that its steps read and write outside the toolkit."""
        self._host_code = HostCode(toolkit, self.folder)
        self._stages: dict[Path, Stage] = {}

    @property
    def notice(self) -> str:
        if self.toolkit.is_provisional:
            return (
                f"no toolkit was found, so these {self.route} commands are provisional: they assume CANN 9, "
                "and any tiling keys in them come from ascbuild's own reader"
            )
        return f"{self.toolkit}, through {self.route}"

    def scan(self, job: Job) -> JobPlan:
        """The steps that must have run before `kernels` is asked."""
        return merged([])

    def kernels(self, job: Job, guess: Callable[[Variant], Kernel]) -> dict[Variant, Kernel]:
        """Only a provisional plan calls `guess`. With no scan, only the build will tell a kernel's keys."""
        return dict.fromkeys(job.variants, Kernel((), (), False, ()))

    @abstractmethod
    def _plan_kernels(self, job: Job, kernels: dict[Variant, Kernel]) -> JobPlan: ...

    def plan(self, job: Job, kernels: dict[Variant, Kernel]) -> JobPlan:
        libraries = self._host_code.libraries([job], self._job_folder(job) / "lib")
        return merged([libraries, self._stage(job).plan(), self._plan_kernels(job, kernels)])

    def plan_package(self, jobs: Sequence[Job], api_jobs: Sequence[Job] = (), parts: Collection[str] = ()) -> JobPlan:
        """The libraries that all `jobs` share, with generated aclnn functions for `api_jobs`.

        `parts` are those of toolchain.toml that they are to hold. See `PackageCode.plan`; run it with `Builder.run`.
        """
        members = [(job.target.operator.path, job.target.operator.name, job.soc.name) for job in jobs]
        folder = self.folder / "package" / digest(repr([members, len(api_jobs), sorted(parts)]))[:16]
        return PackageCode(self._host_code, jobs, parts, folder).plan(api_jobs)

    def chip_for(self, soc: Soc) -> str:
        """Binaries serve a whole family, so any of its chips that the toolkit describes will do."""
        if not self.toolkit.chips or soc.chip in self.toolkit.chips:
            return soc.chip
        families = {chip: find_soc(chip).name for chip in self.toolkit.chips if chip in chip_names()}
        for chip, family in families.items():
            if family == soc.name:
                return chip
        raise UnavailableError(
            f"{self.toolkit} does not support {soc.name}, only {', '.join(sorted(set(families.values())))}; "
            "choose one of those with --soc, or install a newer toolkit"
        )

    def _job_folder(self, job: Job) -> Path:
        operator = job.target.operator
        which = digest(f"{operator.path}/{operator.type}")[:8]
        return self.folder / f"{plain_name(operator.name)}-{which}" / job.soc.name

    def _stage(self, job: Job) -> Stage:
        folder, target = self._job_folder(job) / "ascendc", job.target
        if folder not in self._stages:
            name = plain_name(target.operator.name)
            self._stages[folder] = stage_kernel(target.entry_file, name, target.kernel_include_dirs, folder)
        return self._stages[folder]

    def _toolkit_includes(self, job: Job) -> list[str]:
        flags = self.toolkit.include_flags(toolchain().kernel_include_dirs)
        op_common = toolchain().op_common
        if any(name.startswith(op_common.spellings) for name in self._stage(job).foreign):
            flags += self.toolkit.include_flags(op_common.include_dirs, if_present=True)
        return flags


def plain_name(name: str) -> str:
    return name if PLAIN_WORD.fullmatch(name) else "operator"
