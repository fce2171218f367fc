"""`test --cluster`. A binary runs on the worker that built it, and never leaves it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import groupby

from ascbuild.backends.npu.backend import soc_mismatch
from ascbuild.cluster.child import Place
from ascbuild.cluster.sources import Sources, with_mirrored_flags
from ascbuild.cluster.tasks import Needs, Task
from ascbuild.errors import AscbuildError, RequestError, UnavailableError
from ascbuild.pipeline.backend_choice import BackendChoice
from ascbuild.pipeline.cluster_workers import Workers, open_workers
from ascbuild.pipeline.launching import open_pipeline
from ascbuild.pipeline.workspace import Workspace, open_workspace
from ascbuild.socs import Soc, find_soc
from ascbuild.testing.failures.shelves import Crate
from ascbuild.testing.judge import status_of
from ascbuild.testing.results import CaseResult, OperatorSummary
from ascbuild.testing.runner import Runner, Verdicts
from ascbuild.testing.suites import Suite
from ascbuild.testing.verification import unverified


@contextmanager
def open_cluster_pipeline(
    workspace: Workspace, address: str, choice: BackendChoice, socs: Sequence[str], jobs: int | None
) -> Iterator["ClusterPipeline"]:
    if choice.device is not None:
        raise RequestError("on a cluster each operator takes whichever NPU is free; drop --device")
    with open_workers(workspace, address) as workers:
        yield ClusterPipeline(workspace, workers, choice, socs, jobs)


class ClusterPipeline:
    """Chooses the backend from what the workers have. `workspace` then has their devices' SoC as its default."""

    def __init__(
        self, workspace: Workspace, workers: Workers, choice: BackendChoice, socs: Sequence[str], jobs: int | None
    ) -> None:
        self._workers, self.workspace, self._jobs = workers, workspace, jobs
        self.name = self._backend_name(choice.name)
        self._choice = replace(choice, name=self.name)
        self._needs = workers.needing("cpu") if self.name == "cpu" else Needs()
        if self.name == "npu":
            self._check_devices([find_soc(name) for name in socs])
            self.workspace = replace(workspace, device_soc=workers.default_soc)

    def judge(self, runner: Runner, suites: Sequence[Suite]) -> Verdicts:
        root, on_npu = self.workspace.tree.root, self.name == "npu"
        sources = Sources(root)
        # An operator's SoCs share their host objects, but may need different devices.
        groups = [list(group) for _, group in groupby(suites, lambda s: (s.job.target.operator, on_npu and s.job.soc))]
        tasks = [
            Task(
                f"{group[0].label} {', '.join(suite.job.soc.name for suite in group)}",
                partial(_test_here, group, runner, self._choice, self._jobs, Crate(self.workspace.build_dir)),
                self._needs_for(group[0].job.soc) if on_npu else self._needs,
                partial(
                    sources.pack,
                    [suite.job for suite in group],
                    list(filter(None, [runner.choice.golden.path(group[0].job.target.operator)])),
                ),
            )
            for group in groups
        ]
        verdicts = Verdicts()
        for group, outcome in zip(groups, self._workers.run("testing", tasks), strict=True):
            if isinstance(outcome, AscbuildError):
                verdicts.add(_lost(group, outcome))
            else:
                verdicts.add(outcome[0])
                outcome[1].unpack()
        return verdicts

    def _backend_name(self, wanted: str) -> str:
        if wanted != "auto":
            return wanted
        if self._workers.with_npus:
            return "npu"
        name = "cpu" if self._workers.having("cpu") else "numpy"
        self.workspace.progress.note(
            f"backend {name}: no worker has an NPU resource{' or a compiler' * (name != 'cpu')}"
        )
        return name

    def _check_devices(self, wanted: Sequence[Soc]) -> None:
        if not (chips := list(self._workers.chips.values())):
            raise UnavailableError(
                f"no worker of {self._workers.cluster.address} has a usable NPU; start those that have devices with "
                "`dask worker --resources NPU=COUNT`, or use --backend cpu"
            )
        for soc in wanted:
            if not self._serving(soc) and (mismatch := soc_mismatch(soc, chips[0], "the workers' device")):
                raise mismatch

    def _serving(self, soc: Soc) -> list[str]:
        return [name for name, chip in self._workers.chips.items() if not soc_mismatch(soc, chip)]

    def _needs_for(self, soc: Soc) -> Needs:
        """With no device for the SoC, any will do to refuse it."""
        return self._workers.needing_npu(self._serving(soc) or self._workers.chips)


def _lost(suites: Sequence[Suite], error: AscbuildError) -> Verdicts:
    results = [CaseResult(suite.label, suite.job.soc.name, "all", status_of(error), str(error)) for suite in suites]
    gaps = [gap for suite, result in zip(suites, results, strict=True) for gap in unverified(suite, [result])]
    return Verdicts(results, [OperatorSummary(result.op, result.soc) for result in results], gaps)


def _test_here(
    suites: Sequence[Suite], runner: Runner, choice: BackendChoice, jobs: int | None, crate: Crate, place: Place
) -> tuple[Verdicts, Crate]:
    suites = [replace(suite, job=with_mirrored_flags(suite.job, place.mirror)) for suite in suites]
    with (
        open_workspace(runner.root, place.build_dir, place.progress) as workspace,
        open_pipeline(workspace, replace(choice, device=place.device), (), jobs, place.jobs) as pipeline,
    ):
        return pipeline.judge(runner, suites, crate), crate
