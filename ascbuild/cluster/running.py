"""Seeing tasks through. Dask decides where each runs, and runs it again if its worker dies."""

import pickle
import queue
import time
import uuid
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from typing import Any

import dask.config
from dask.utils import parse_timedelta
from distributed import Future, KilledWorker

from ascbuild.cluster import relocation, worker
from ascbuild.cluster.child import Reply
from ascbuild.cluster.client import SAME_RELEASE, Cluster, invocation
from ascbuild.cluster.parcel import Packer, Parcel
from ascbuild.cluster.tasks import Needs, T, Task
from ascbuild.errors import AscbuildError, OperatorError, RequestError, UnavailableError
from ascbuild.resources import TOOLCHAINS

_WATCH_SECONDS = 1.0
_DELIVERY_ATTEMPTS = 3


def run_tasks(cluster: Cluster, activity: str, tasks: Sequence[Task[T]]) -> list[T | AscbuildError]:
    """Each task's result, or why it has none. A bad request is raised, as it would be on this machine."""
    run = _Run(cluster, tasks)
    cluster.client.subscribe_topic(worker.TOPIC, lambda event: run.events.put(event[1]))
    cluster.progress.start(activity, len(tasks))
    try:
        run.perform(range(len(tasks)))
        # Dask also blames the tasks that merely shared a worker with a deadly one.
        for index in suspects if len(suspects := sorted(run.suspects)) > 1 else ():
            run.perform([index])
        for index, deaths in run.suspects.items():
            run.end(index, OperatorError(_deadly(deaths)))
    finally:
        cluster.progress.finish()
    return [run.results[index] for index in range(len(tasks))]


@dataclass
class _Run:
    cluster: Cluster
    tasks: Sequence[Task[Any]]
    results: dict[int, Any] = field(default_factory=dict)
    suspects: dict[int, int] = field(default_factory=dict)
    """Tasks that Dask gave up on, with the number of workers that died under each."""
    events: "queue.SimpleQueue[Future | dict[str, str]]" = field(default_factory=queue.SimpleQueue)
    """Futures that ended, and workers' requests for files."""
    _pending: dict[str, tuple[int, Parcel, Any]] = field(default_factory=dict)
    _packer: Packer = field(default_factory=Packer)
    _said: set[str] = field(default_factory=set)
    _starved_since: dict[Needs, float] = field(default_factory=dict)
    _failed_deliveries: list[str] = field(default_factory=list)

    def perform(self, indices: Iterable[int]) -> None:
        for index in indices:
            self._submit(index)
            while not self.events.empty():
                self._handle(self.events.get())
        while self._pending:
            try:
                self._handle(self.events.get(timeout=_WATCH_SECONDS))
            except queue.Empty:
                self._end_starved()

    def end(self, index: int, result: object) -> None:
        self.results[index] = result
        self.cluster.progress.advance(self.tasks[index].label)

    def _submit(self, index: int) -> None:
        cluster, task, key = self.cluster, self.tasks[index], f"ascbuild-{uuid.uuid4().hex}"
        self.suspects.pop(index, None)
        parcel, folders = task.pack(self._packer), (str(cluster.build_dir), str(TOOLCHAINS))
        if cluster.client.status != "running":
            self.end(index, self._scheduler_lost())
            return
        order = worker.Order(key, cluster.release, relocation.dumps(task.call), parcel, task.needs.npu, *folders)
        future = cluster.client.submit(
            pickle.loads,
            invocation(worker.perform, order),
            key=key,
            workers=task.needs.workers and sorted(task.needs.workers),
            resources={worker.NPU: 1} if task.needs.npu else None,
        )
        self._pending[key] = index, parcel, future
        future.add_done_callback(self.events.put)

    def _handle(self, event: Any) -> None:
        # Other clients' requests come here too.
        if isinstance(event, dict) and event["key"] in self._pending:
            self._deliver(event["worker"], event["store"], self._pending[event["key"]][1])
        elif isinstance(event, Future) and event.key in self._pending:
            self._collect(self._pending.pop(event.key)[0], event)

    def _deliver(self, name: str, store: str, parcel: Parcel) -> None:
        """A worker that is still there after a failure asks again."""
        lacking = self.cluster.on_workers([name], worker.lacking, store, set(parcel.files.values())).get(name)
        outcome: object = lacking
        if lacking and isinstance(lacking, list):
            contents = {hashed: self._packer.contents[hashed] for hashed in lacking}
            outcome = self.cluster.on_workers([name], worker.receive, store, contents).get(name)
        if isinstance(outcome, Exception):
            self._failed_deliveries.append(name)
            if self._failed_deliveries.count(name) == _DELIVERY_ATTEMPTS:
                raise UnavailableError(f"cannot send files to worker {name}: {outcome}. Mend that worker, or stop it")

    def _collect(self, index: int, future: Any) -> None:
        try:
            name, pickled = future.result()
        except KilledWorker as killed:
            self.suspects[index] = killed.allowed_failures + 1
            return None
        except (CancelledError, OSError):
            return self.end(index, self._scheduler_lost())
        except Exception as error:
            raise UnavailableError(f"a worker that joined later cannot take part: {error}. {SAME_RELEASE}") from None
        finally:
            future.release()
        reply: Reply = relocation.loads(pickled)
        for note in reply.notes:
            if note not in self._said:
                self._said.add(note)
                self.cluster.progress.note(note)
        if isinstance(reply.value, RequestError):
            raise reply.value
        if isinstance(reply.value, UnavailableError):
            return self.end(index, UnavailableError(f"on worker {name}: {reply.value}"))
        return self.end(index, reply.value)

    def _end_starved(self) -> None:
        """Dask would wait for a fit worker for ever."""
        present, now = self.cluster.present_workers(), time.monotonic()
        self._starved_since = {
            needs: self._starved_since.get(needs, now)
            for needs in {self.tasks[index].needs for index, _, _ in self._pending.values()}
            if not any(has_npu >= needs.npu and name in (needs.workers or present) for name, has_npu in present.items())
        }
        for key, (index, _, future) in list(self._pending.items()):
            if now - self._starved_since.get(self.tasks[index].needs, now) > _patience():
                del self._pending[key]
                future.release()
                lost = f"every worker that could take it has gone, and none came within {_patience():g} s"
                self.end(index, UnavailableError(f"{lost}; their logs may say why"))

    def _scheduler_lost(self) -> UnavailableError:
        return UnavailableError(f"the scheduler at {self.cluster.address} went away or cancelled the work")


def _deadly(deaths: int) -> str:
    return (
        f"its worker died each time that it ran ({deaths} in a row); "
        "look for cases too large for the workers' memory or time limits, and see the workers' logs"
    )


def _patience() -> float:
    return float(parse_timedelta(dask.config.get("distributed.comm.timeouts.connect")))
