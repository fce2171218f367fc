"""A connection to a Dask scheduler whose workers all have this ascbuild."""

import asyncio
import logging
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from distributed import Client, Security
from distributed.comm.addressing import get_address_host_port

from ascbuild.cluster import worker
from ascbuild.cluster.release import release
from ascbuild.errors import RequestError, UnavailableError
from ascbuild.progress import Progress

T = TypeVar("T")
SAME_RELEASE = "Install the same ascbuild, with its cluster extra, for every worker, and start them again"


def invocation(function: Callable[..., object], *arguments: object) -> bytes:
    """A pickle whose loading makes the call, so that Dask is only ever asked to run `pickle.loads`.

    The scheduler then needs no ascbuild, and on a worker that lacks it the import fails as an ordinary task.
    """

    class Call:
        def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
            return function, arguments

    return pickle.dumps(Call())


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
                raise UnavailableError(f"worker {name} {has}, and this machine has {self.release}. {SAME_RELEASE}")

    def present_workers(self) -> dict[str, bool]:
        workers = self.client.scheduler_info(n_workers=-1).get("workers", {})
        return {name: workers[name]["resources"].get(worker.NPU, 0) >= 1 for name in sorted(workers)}

    def on_workers(self, names: list[str], function: Callable[..., T], *arguments: object) -> dict[str, T | Exception]:
        """Calls a brief function in the workers' own processes, at once, however busy they are."""
        call = invocation(function, *arguments)
        try:
            return dict(self.client.run(asyncio.to_thread, pickle.loads, call, workers=names, on_error="return"))
        except OSError as error:
            return dict.fromkeys(names, error)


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
