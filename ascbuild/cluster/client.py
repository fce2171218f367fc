"""A connection to a Dask scheduler, which decides where each call runs and runs it again if its worker dies."""

import asyncio
import logging
import pickle
import queue
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from ascbuild.cluster import relocation
from ascbuild.cluster.child import Place, Reply
from ascbuild.cluster.parcel import Packer, Parcel
from ascbuild.cluster.release import release
from ascbuild.errors import AscbuildError, OperatorError, RequestError, UnavailableError
from ascbuild.progress import Progress
from ascbuild.resources import TOOLCHAINS

try:
    import dask.config
    from dask.utils import parse_timedelta
    from distributed import Client, Future, KilledWorker, Security
    from distributed.comm.addressing import get_address_host_port

    from ascbuild.cluster import worker
except ModuleNotFoundError as error:
    raise UnavailableError(
        f"--cluster needs Dask, and Python finds no '{error.name}'; run: pip install 'ascbuild[cluster]'"
    ) from None

T = TypeVar("T")
_WATCH_SECONDS = 1.0
_DELIVERY_ATTEMPTS = 3
_SAME_RELEASE = "Install the same ascbuild, with its cluster extra, for every worker, and start them again"


@dataclass(frozen=True)
class Needs:
    npu: bool = False
    workers: frozenset[str] | None = None
    """None for any, including those that join later."""


@dataclass(frozen=True)
class Task(Generic[T]):
    label: str
    call: Callable[[Place], T]
    """Each `Path` in it arrives below the place's mirror, and each path in its result comes back as ours."""
    needs: Needs = Needs()
    pack: Callable[[Packer], Parcel] = lambda _: Parcel()
    """Called late, so that workers start while later tasks are still being packed."""


class _Invocation:
    """Unpickling it makes the call, so Dask is only ever asked to run `pickle.loads`.

    The scheduler then needs no ascbuild, and on a worker that lacks it the import fails as an ordinary task.
    """

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return self._call


class Cluster:
    def __init__(self, client: Any, address: str, build_dir: Path, progress: Progress) -> None:
        self.client, self.address, self.build_dir, self.progress = client, address, build_dir, progress
        self.release = release()
        self.workers = self.present_workers()
        """As they were on connecting: each one's address, and whether it has NPUs."""
        if not self.workers:
            raise UnavailableError(f"the cluster at {address} has no workers; start some with `dask worker {address}`")
        for name, theirs in self.on_workers(list(self.workers), release).items():
            if theirs != self.release:
                has = f"has ascbuild {theirs}" if isinstance(theirs, str) else f"cannot run ascbuild ({theirs})"
                raise UnavailableError(f"worker {name} {has}, and this machine has {self.release}. {_SAME_RELEASE}")

    def present_workers(self) -> dict[str, bool]:
        workers = self.client.scheduler_info(n_workers=-1).get("workers", {})
        return {name: workers[name]["resources"].get(worker.NPU, 0) >= 1 for name in sorted(workers)}

    def on_workers(self, names: list[str], function: Callable[..., T], *arguments: object) -> dict[str, T | Exception]:
        """Calls a brief function in the workers' own processes, at once, however busy they are."""
        call = pickle.dumps(_Invocation(function, *arguments))
        try:
            return dict(self.client.run(asyncio.to_thread, pickle.loads, call, workers=names, on_error="return"))
        except OSError as error:
            return dict.fromkeys(names, error)

    def run(self, activity: str, tasks: Sequence[Task[T]]) -> list[T | AscbuildError]:
        """Each task's result, or why it has none. A bad request is raised, as it would be on this machine."""
        run = _Run(self, tasks)
        self.client.subscribe_topic(worker.TOPIC, lambda event: run.events.put(event[1]))
        self.progress.start(activity, len(tasks))
        try:
            run.perform(range(len(tasks)))
            # Dask also blames the tasks that merely shared a worker with a deadly one.
            for index in suspects if len(suspects := sorted(run.suspects)) > 1 else ():
                run.perform([index])
            for index, deaths in run.suspects.items():
                run.end(index, OperatorError(_deadly(deaths)))
        finally:
            self.progress.finish()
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
            pickle.dumps(_Invocation(worker.perform, order)),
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
            raise UnavailableError(f"a worker that joined later cannot take part: {error}. {_SAME_RELEASE}") from None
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


@contextmanager
def connect(address: str, build_dir: Path, progress: Progress) -> Iterator[Cluster]:
    """Leaving the block, by Ctrl-C too, cancels whatever still runs. TLS follows Dask's own configuration."""
    try:
        host, port = get_address_host_port(address)
    except (ValueError, NotImplementedError):
        host, port = "", 0
    # Given no address, Dask would start a cluster of its own.
    if not (host and 0 < port < 1 << 16):
        raise RequestError(f"--cluster takes a Dask scheduler's address, like tcp://HOST:8786, not '{address}'")
    # Dask logs, with tracebacks, what it then also raises.
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        with _client(address) as client:
            yield Cluster(client, address, build_dir, progress)
    finally:
        logger.setLevel(level)


def _client(address: str) -> Any:
    try:
        security = Security()
        # A client that finds this out for itself is left half started, and hangs when it is collected.
        if address.startswith(("tls://", "wss://")):
            if not security.get_connection_args("client")["ssl_context"]:
                raise ValueError("no certificate is configured")
        elif security.require_encryption:
            raise ValueError("Dask is configured to require encryption, so the address must start with tls://")
        return Client(address, security=security, set_as_default=False, name="ascbuild")
    except (OSError, ValueError) as error:
        raise UnavailableError(
            f"cannot connect to a Dask scheduler at {address}: {str(error).rstrip('.')}. Check that it runs there, "
            "and for tls://, the files under distributed.comm.tls in Dask's configuration"
        ) from None
