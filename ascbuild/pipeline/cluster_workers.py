"""What a cluster's workers can do, and so which of them take an operator."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ascbuild.backends.npu.device import Device
from ascbuild.builder.cann.toolkit import find_toolkit, local_toolkit
from ascbuild.builder.compiler import find_compiler
from ascbuild.cluster.child import Place
from ascbuild.cluster.tasks import Needs, T, Task
from ascbuild.errors import AscbuildError, RequestError, UnavailableError
from ascbuild.hosts.local import LocalHost
from ascbuild.pipeline.workspace import Workspace
from ascbuild.socs import Soc, families

if TYPE_CHECKING:
    from ascbuild.cluster.client import Cluster

_TOOLS = {"cann": "a CANN compiler", "cpu": "g++ 11 or clang 14, or newer"}


@dataclass(frozen=True)
class Workers:
    cluster: "Cluster"

    def run(self, activity: str, tasks: Sequence[Task[T]]) -> list[T | AscbuildError]:
        from ascbuild.cluster.running import run_tasks

        return run_tasks(self.cluster, activity, tasks) if tasks else []

    def having(self, toolchain: str) -> list[str]:
        return [name for name, toolchains in self._toolchains.items() if toolchain in toolchains]

    def needing(self, toolchain: str) -> Needs:
        if not (fit := self.having(toolchain)):
            raise UnavailableError(f"no worker of {self.cluster.address} has {_TOOLS[toolchain]}; install it for them")
        return Needs(workers=_unless_all(fit, self.cluster.workers))

    def needing_npu(self, fit: Collection[str]) -> Needs:
        return Needs(npu=True, workers=_unless_all(fit, self.with_npus))

    @property
    def with_npus(self) -> list[str]:
        return [name for name, has_npus in self.cluster.workers.items() if has_npus]

    @cached_property
    def chips(self) -> dict[str, Soc]:
        """Of each worker whose device opens. Asking takes a device, so it waits its turn like any other work."""
        tasks = [Task(name, _chip_here, Needs(True, frozenset([name]))) for name in self.with_npus]
        chips = {}
        for name, chip in zip(self.with_npus, self.run("asking", tasks), strict=True):
            if isinstance(chip, AscbuildError):
                self.cluster.progress.note(f"warning: an NPU cannot be used: {chip}")
            else:
                chips[name] = chip
        return chips

    @property
    def default_soc(self) -> Soc | None:
        """The newest family among the devices."""
        return next((soc for soc in families() if any(chip.name == soc.name for chip in self.chips.values())), None)

    @cached_property
    def _toolchains(self) -> dict[str, list[str]]:
        answers = self.cluster.on_workers(list(self.cluster.workers), _toolchains_here)
        return {name: found for name, found in answers.items() if isinstance(found, list)}


@contextmanager
def open_workers(workspace: Workspace, address: str) -> Iterator[Workers]:
    if not workspace.host.is_local or workspace.package:
        raise RequestError("--cluster builds from source on its own workers; drop --remote and --package")
    try:
        from ascbuild.cluster.client import connect
    except ModuleNotFoundError as error:
        raise UnavailableError(
            f"--cluster needs Dask, and Python finds no '{error.name}'; run: pip install 'ascbuild[cluster]'"
        ) from None
    with connect(address, workspace.build_dir, workspace.progress) as cluster:
        workers = Workers(cluster)
        workspace.progress.note(
            f"cluster {address}: workers {len(cluster.workers)}, with NPUs {len(workers.with_npus)}"
        )
        yield workers


def _unless_all(fit: Collection[str], among: Collection[str]) -> frozenset[str] | None:
    """Where all workers are alike, those that replace them are taken to be so too."""
    return None if len(fit) == len(among) else frozenset(fit)


def _toolchains_here() -> list[str]:
    found = ["cann"] if local_toolkit() else []
    with TemporaryDirectory(prefix="ascbuild-") as scratch:
        try:
            find_compiler(Path(scratch))
        except UnavailableError:
            return found
    return [*found, "cpu"]


def _chip_here(place: Place) -> Soc:
    with LocalHost() as host, closing(Device(host, find_toolkit(host), place.device or 0)) as device:
        return device.soc
