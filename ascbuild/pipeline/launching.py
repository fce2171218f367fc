"""The one way from jobs to launches, for `run`, `test`, the selftest and a cluster's workers."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from ascbuild.backends.base import Backend, Execution, time_limit
from ascbuild.backends.call import Call
from ascbuild.backends.npu.backend import soc_mismatch
from ascbuild.builder.plan import Job
from ascbuild.capacity import default_jobs
from ascbuild.pipeline.backends import BackendChoice, choose_backend
from ascbuild.pipeline.workspace import Workspace
from ascbuild.socs import find_soc
from ascbuild.testing.runner import Runner, Verdicts
from ascbuild.testing.suites import Suite


@dataclass(frozen=True)
class Pipeline:
    """Select jobs from `workspace`, where the device's SoC is the default. The backend builds or unpacks them."""

    workspace: Workspace
    backend: Backend
    threads: int

    @property
    def name(self) -> str:
        return self.backend.name

    def launch(self, job: Job, call: Call, timeout: float | None) -> Execution:
        (prepared,) = self.backend.prepare([replace(job, variants=(call.signature.variant,))])
        return prepared.run(call, time_limit(job, timeout))

    def judge(self, runner: Runner, suites: Sequence[Suite]) -> Verdicts:
        return runner.run(self.backend, suites, self.workspace.progress, self.threads)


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
        if backend.soc:
            for soc in wanted:
                if mismatch := soc_mismatch(soc, backend.soc):
                    raise mismatch
            # Binaries serve a whole family, so they are built as `compile --soc FAMILY` builds them.
            workspace = replace(workspace, device_soc=find_soc(backend.soc.name))
        yield Pipeline(workspace, backend, jobs or ((cpus or default_jobs()) if backend.gains_from_threads else 1))
