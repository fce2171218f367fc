"""Seeing tasks through. Dask decides where each runs, and runs it again if its worker dies.

The calling thread never waits for one worker. A result that died with its worker comes only once the task has run
again, and for that, another worker must first be sent its files.
"""

import pickle
import queue
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import dask.config
from dask.utils import parse_timedelta
from distributed import KilledWorker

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
    cluster.client.subscribe_topic(worker.TOPIC, lambda event: run.chores.put(partial(run.deliver, event[1])))
    cluster.progress.start(activity, len(tasks))
    try:
        run.perform(range(len(tasks)))
        # Dask also blames the tasks that merely shared a worker with a deadly one.
        for index in suspects if len(suspects := sorted(run.suspects)) > 1 else ():
            run.perform([index])
        for index, deaths in run.suspects.items():
            remedy = "look for cases too large for the workers' memory or time limits, and see the workers' logs"
            run.end(index, OperatorError(f"its worker died each time that it ran ({deaths} in a row); {remedy}"))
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
    chores: "queue.SimpleQueue[Callable[[], None]]" = field(default_factory=queue.SimpleQueue)
    """What other threads have left for the calling one to do."""
    _pending: dict[str, tuple[int, Parcel, Any]] = field(default_factory=dict)
    _packer: Packer = field(default_factory=Packer)
    _said: set[str] = field(default_factory=set)
    _starved_since: dict[Needs, float] = field(default_factory=dict)
    _sending: dict[str, threading.Lock] = field(default_factory=lambda: defaultdict(threading.Lock))
    _failed_deliveries: list[str] = field(default_factory=list)

    def perform(self, indices: Iterable[int]) -> None:
        for index in indices:
            self._submit(index)
            while not self.chores.empty():
                self.chores.get()()
        while self._pending:
            try:
                self.chores.get(timeout=_WATCH_SECONDS)()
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
        future.add_done_callback(lambda _: self._aside(future.result, partial(self._collect, key)))

    def _aside(self, wait: Callable[[], object], then: Callable[[Any], None]) -> None:
        """`then` gets the result of `wait`, or its exception. No pool, whose threads would delay the program's end."""

        def perform() -> None:
            try:
                outcome = wait()
            except BaseException as error:
                outcome = error
            self.chores.put(partial(then, outcome))

        threading.Thread(target=perform, daemon=True).start()

    def deliver(self, request: dict[str, str]) -> None:
        """Answers a worker's request for files, unless it is another client's. After a failure it asks again."""
        key, name, store = request["key"], request["worker"], request["store"]

        def send(hashes: set[str]) -> object:
            with self._sending[name]:
                lacking = self.cluster.on_workers([name], worker.lacking, store, hashes).get(name)
                if not (lacking and isinstance(lacking, list)):
                    return lacking
                contents = {hashed: self._packer.contents[hashed] for hashed in lacking}
                return self.cluster.on_workers([name], worker.receive, store, contents).get(name)

        def sent(outcome: object) -> None:
            if isinstance(outcome, Exception) and name in self.cluster.present_workers():
                self._failed_deliveries.append(name)
                if self._failed_deliveries.count(name) == _DELIVERY_ATTEMPTS:
                    raise UnavailableError(f"cannot send files to worker {name}: {outcome}. Mend it, or stop it")

        if key in self._pending:
            self._aside(partial(send, set(self._pending[key][1].files.values())), sent)

    def _collect(self, key: str, outcome: Any) -> None:
        if key not in self._pending:
            return
        index, _, future = self._pending.pop(key)
        future.release()
        match outcome:
            case KilledWorker():
                self.suspects[index] = outcome.allowed_failures + 1
            case CancelledError() | OSError():
                self.end(index, self._scheduler_lost())
            case BaseException():
                raise UnavailableError(f"a worker that joined later cannot take part: {outcome}. {SAME_RELEASE}")
            case _:
                self.end(index, self._result(*outcome))

    def _result(self, name: str, pickled: bytes) -> object:
        reply: Reply = relocation.loads(pickled)
        for note in reply.notes:
            if note not in self._said:
                self._said.add(note)
                self.cluster.progress.note(note)
        if isinstance(reply.value, RequestError):
            raise reply.value
        if isinstance(reply.value, UnavailableError):
            return UnavailableError(f"on worker {name}: {reply.value}")
        return reply.value

    def _end_starved(self) -> None:
        """Dask would wait for a fit worker for ever."""
        present, now = self.cluster.present_workers(), time.monotonic()
        patience = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        self._starved_since = {
            needs: self._starved_since.get(needs, now)
            for needs in {self.tasks[index].needs for index, _, _ in self._pending.values()}
            if not any(has_npu >= needs.npu and name in (needs.workers or present) for name, has_npu in present.items())
        }
        for key, (index, _, future) in list(self._pending.items()):
            if now - self._starved_since.get(self.tasks[index].needs, now) > patience:
                del self._pending[key]
                future.release()
                lost = f"every worker that could take it has gone, and none came within {patience:g} s"
                self.end(index, UnavailableError(f"{lost}; their logs may say why"))

    def _scheduler_lost(self) -> UnavailableError:
        return UnavailableError(f"the scheduler at {self.cluster.address} went away or cancelled the work")
