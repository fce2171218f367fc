"""The one way from jobs to launches, for `run`, `test`, the selftest and a cluster's workers."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from ascbuild.backends.base import Backend, Execution, time_limit
from ascbuild.backends.call import Call
from ascbuild.backends.npu.backend import soc_mismatch
from ascbuild.backends.tiling_reader import TilingReader
from ascbuild.builder.plan import Job
from ascbuild.capacity import default_jobs
from ascbuild.pipeline.backend_choice import BackendChoice
from ascbuild.pipeline.backends import choose_backend
from ascbuild.pipeline.workspace import Workspace
from ascbuild.socs import Soc, find_soc
from ascbuild.testing.failures.explainer import Explainer
from ascbuild.testing.failures.shelves import Shelf
from ascbuild.testing.runner import Runner, Verdicts
from ascbuild.testing.suites import Suite


@dataclass(frozen=True)
class Pipeline:
    """Select jobs from `workspace`, where the device's SoC is the default. The backend builds or unpacks them."""

    workspace: Workspace
    backend: Backend
    threads: int
    shows_tiling: bool = False

    @property
    def name(self) -> str:
        return self.backend.name

    @property
    def tilings(self) -> TilingReader:
        return TilingReader(self.workspace.tree, self.workspace.package is None, self.name != "npu")

    def launch(self, job: Job, call: Call, timeout: float | None) -> Execution:
        (prepared,) = self.backend.prepare([replace(job, variants=(call.signature.variant,))])
        return prepared.run(call, time_limit(job, timeout))

    def judge(self, runner: Runner, suites: Sequence[Suite], shelf: Shelf | None = None) -> Verdicts:
        explainer = Explainer(runner.root, shelf or Shelf(self.workspace.build_dir), self.tilings, self.shows_tiling)
        return runner.run(
            self.backend, suites, self.workspace.progress, self.threads, explainer, self.workspace.build_dir
        )


@contextmanager
def open_pipeline(
    workspace: Workspace,
    choice: BackendChoice,
    socs: Sequence[str] = (),
    jobs: int | None = None,
    cpus: int | None = None,
) -> Iterator[Pipeline]:
    """`socs` and `jobs` are what the user asked for. `cpus` is this process's share, if not the whole machine."""
    wanted = [find_soc(name) for name in socs]
    with closing(choose_backend(workspace, choice, jobs or cpus)) as backend:
        threads = jobs or ((cpus or default_jobs()) if backend.gains_from_threads else 1)
        yield Pipeline(for_device(workspace, backend, wanted), backend, threads, choice.shows_tiling)


def for_device(workspace: Workspace, backend: Backend, wanted: Sequence[Soc]) -> Workspace:
    """If the backend has a chip, its SoC is the default, and no other may be wanted."""
    if not backend.soc:
        return workspace
    for soc in wanted:
        if mismatch := soc_mismatch(soc, backend.soc):
            raise mismatch
    # Binaries serve a whole family, so they are built as `compile --soc FAMILY` builds them.
    return replace(workspace, device_soc=find_soc(backend.soc.name))
