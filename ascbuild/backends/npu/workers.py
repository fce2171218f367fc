"""The place of one worker, which is replaced as often as needed and never outlives the backend."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field

from ascbuild.errors import UnavailableError
from ascbuild.hosts.base import Host, Worker

# Opening a busy device, or importing the toolkit's Python from a slow disk, can take this long.
STARTUP_SECONDS = 300.0


@dataclass
class WorkerSlot:
    host: Host
    environment: Mapping[str, str]
    folder: str
    python: str | None = None
    worker: Worker | None = None
    _closed: bool = False
    _changing: threading.RLock = field(default_factory=threading.RLock)

    def start(self, **variables: str) -> Worker:
        """A new worker, in place of the old."""
        with self._changing:
            self.stop()
            self.raise_if_closed()
            environment = {**self.environment, **variables}
            self.worker = self.host.start_worker(environment, self.folder, self.python)
            return self.worker

    def current(self) -> Worker:
        with self._changing:
            self.raise_if_closed()
            assert self.worker
            return self.worker

    def stop(self) -> None:
        with self._changing:
            worker, self.worker = self.worker, None
            if worker:
                worker.kill()

    def close(self) -> None:
        with self._changing:
            self._closed = True
            self.stop()

    def raise_if_closed(self) -> None:
        """A worker that `close` ended is nobody's fault, and the calls that are waiting must not start another."""
        if self._closed:
            raise UnavailableError("the run was interrupted")
