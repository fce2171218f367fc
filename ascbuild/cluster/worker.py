"""What runs in a Dask worker's own process: getting a call's files, and watching over its child."""

import itertools
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from distributed import Worker, get_worker

from ascbuild.cluster import relocation
from ascbuild.cluster.child import Place, Reply
from ascbuild.cluster.parcel import Parcel
from ascbuild.cluster.release import release
from ascbuild.errors import OperatorError, UnavailableError
from ascbuild.files import write_file
from ascbuild.hosts.base import status_text
from ascbuild.hosts.runner import processes
from ascbuild.resources import python_environment

NPU = "NPU"
"""The worker resource that counts devices."""
TOPIC = "ascbuild-files"
"""The events by which a worker asks the client for a call's files."""
_POLL_SECONDS = 0.05
_ASK_AGAIN_SECONDS = 10
_PRINTED_LIMIT = 1 << 16
_CHILD = "import sys; from ascbuild.cluster.child import main; main(sys.argv[1])"

_taken: set[tuple[str, int]] = set()
_taking = threading.Lock()


@dataclass(frozen=True)
class Order:
    key: str
    """Of its Dask task."""
    release: str
    call: bytes
    parcel: Parcel
    needs_npu: bool
    client_build_dir: str
    client_toolchains: str


class _CancelledError(Exception):
    """Nobody waits for the result any more."""


def lacking(store: str, hashes: Iterable[str]) -> list[str]:
    return [hashed for hashed in hashes if not Path(store, hashed).exists()]


def receive(store: str, contents: dict[str, bytes]) -> None:
    for hashed, content in contents.items():
        write_file(Path(store, hashed), content)


def perform(order: Order) -> tuple[str, bytes]:
    """The worker's address, and a pickled `Reply`."""
    worker = get_worker()
    if (ours := release()) != order.release:
        raise UnavailableError(f"worker {worker.address} has ascbuild {ours}")
    # Dask removes this folder when the worker ends, or when the next one starts after a crash.
    home = Path(worker.local_directory).resolve() / "ascbuild"
    with ExitStack() as stack:
        slot = home / str(stack.enter_context(_lowest_free(str(home))))
        device = stack.enter_context(_lowest_free(NPU)) if order.needs_npu else None
        jobs = 1 if device is None else max(1, int(worker.state.nthreads // worker.state.total_resources[NPU]))
        place = Place(slot / "files", slot / "build", jobs, device)
        try:
            _fetch(worker, order, home / "store")
            order.parcel.unpack(home / "store", place.mirror)
            reply = _run_child(worker, order, place, slot)
        except OSError as error:
            reply = Reply(UnavailableError(str(error)), [])
    return worker.address, relocation.dumps(reply)


@contextmanager
def _lowest_free(kind: str) -> Iterator[int]:
    """Dask limits how many calls run at once, but does not number them."""
    with _taking:
        number = next(number for number in itertools.count() if (kind, number) not in _taken)
        _taken.add((kind, number))
    try:
        yield number
    finally:
        _taken.remove((kind, number))


def _check_wanted(worker: Worker, order: Order) -> None:
    """The scheduler cancels a task when its client disconnects, however that ended."""
    task = worker.state.tasks.get(order.key)
    if task is None or task.state == "cancelled" or worker.status.name in ("closing", "closed"):
        raise _CancelledError


def _fetch(worker: Worker, order: Order, store: Path) -> None:
    """Files are asked for, not scattered: Dask loses scattered data with its worker, and forgets it between runs."""
    missing, ask_at = list(order.parcel.files.values()), 0.0
    while missing := lacking(str(store), missing):
        if time.monotonic() >= ask_at:
            worker.log_event(TOPIC, {"key": order.key, "worker": worker.address, "store": str(store)})
            ask_at = time.monotonic() + _ASK_AGAIN_SECONDS
        time.sleep(_POLL_SECONDS)
        _check_wanted(worker, order)


def _run_child(worker: Worker, order: Order, place: Place, slot: Path) -> Reply:
    reply_file = slot / "reply"
    reply_file.unlink(missing_ok=True)
    with tempfile.TemporaryFile(dir=slot) as output:
        argv = [sys.executable, "-c", _CHILD, str(reply_file)]
        with processes.helper(argv, cwd=slot, env=python_environment(), stdout=output, stderr=output) as child:
            assert child.stdin
            pickle.dump((place, order.call, order.client_build_dir, order.client_toolchains), child.stdin)
            child.stdin.flush()
            while child.poll() is None:
                _check_wanted(worker, order)
                with suppress(subprocess.TimeoutExpired):
                    child.wait(4 * _POLL_SECONDS)
        output.seek(max(output.seek(0, os.SEEK_END) - _PRINTED_LIMIT, 0))
        printed = processes.text(output.read()).replace(str(place.mirror), "").strip()
    if child.returncode or not reply_file.exists():
        ending = f"its process on worker {worker.address} ended early ({status_text(child.returncode)})"
        remedy = "look for a golden that crashes, or for cases too large for the worker's memory"
        return Reply(OperatorError(f"{ending}; {remedy}\n{printed}".strip()), [])
    reply: Reply = relocation.loads(reply_file.read_bytes())
    return Reply(reply.value, reply.notes + [printed] * bool(printed))
