"""The SSH host. It connects when it is first used, and one connection and one runner then serve every call."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ascbuild.errors import AscbuildError
from ascbuild.files import size_text
from ascbuild.hosts.base import Host, HostLostError
from ascbuild.hosts.runner import loader, store
from ascbuild.hosts.ssh.config import Endpoint, parse_destination
from ascbuild.hosts.ssh.transfers import Meter
from ascbuild.progress import Progress
from ascbuild.settings import HostSettings

if TYPE_CHECKING:
    from ascbuild.hosts.ssh.session import Session

_BATCH_BYTES = 4 << 20


class SshHost(Host):
    is_local = False

    def __init__(self, name: str, settings: HostSettings, config_file: Path | None, progress: Progress) -> None:
        super().__init__()
        self.name, self.python = name, settings.python
        self.command = loader.start_command(settings.prefix, settings.python)
        self._settings = settings
        self._config_file, self._progress = config_file, progress
        self._address = settings.address or name
        parse_destination(self._address)
        self.arguments = ["--remote", name, *(["--ssh-config", str(config_file)] if config_file else [])]
        self.private_names = [name, self._address]
        self._connecting, self._uploading = threading.Lock(), threading.Lock()
        self._session: Session | None = None
        self._uploaded: dict[tuple[Path, int, int], str] = {}
        self._failure: AscbuildError | None = None
        self._opened = ExitStack()

    def close(self) -> None:
        self._failure = self._failure or HostLostError(f"the connection to {self.name} was closed")
        self._opened.close()
        self.children.end()

    def scratch(self) -> str:
        return self.call(store.scratch)

    def upload_all(self, files: Sequence[Path]) -> list[str]:
        stamps = [(file, (status := file.stat()).st_size, status.st_ctime_ns) for file in files]
        with self._uploading:
            if new := [stamp for stamp in dict.fromkeys(stamps) if stamp not in self._uploaded]:
                self._uploaded.update(zip(new, self._upload([stamp[0] for stamp in new]), strict=True))
        return [self._uploaded[stamp] for stamp in stamps]

    def _upload(self, files: Sequence[Path]) -> list[str]:
        uploads = [store.Upload.of(file) for file in files]
        places = self.call(store.claim, uploads)
        if None not in places:
            return [place for place in places if place]
        absent = {one.key: (one, file) for one, file, place in zip(uploads, files, places, strict=True) if not place}
        total = sum(upload.size for upload, _ in absent.values())
        meter = Meter(self._progress, f"uploading to {self.name}", total)
        for batch in _batches(absent.values()):
            self.call(store.receive, batch)
            meter.advance(sum(len(data) for _, _, data in batch))
        self._progress.note(f"uploaded {len(absent)} file{'s' * (len(absent) > 1)} to {self.name}, {size_text(total)}")
        return self.call(store.settle, uploads)

    def _answer(self, call: list[Any]) -> dict[str, Any]:
        with self._connecting:
            if self._failure:
                raise self._failure
            if self._session is None:
                try:
                    self._session = self._connect()
                except AscbuildError as error:
                    self._failure = HostLostError(str(error)) if error.exit_status == 3 else error
                    raise self._failure from None
        return self._session.answer(call)

    def _connect(self) -> Session:
        from ascbuild.hosts.ssh.connection import NETWORK_ERRORS, Connection
        from ascbuild.hosts.ssh.session import Session

        settings, endpoint = self._settings, Endpoint(self._address, self._config_file)
        connection = Connection(self._config_file, self._progress)
        self._opened.callback(connection.close)
        transport = connection.open(endpoint)
        try:
            channel = transport.open_session(timeout=endpoint.connect_seconds)
            channel.update_environment(endpoint.variables)
        except NETWORK_ERRORS as error:
            raise HostLostError(f"{endpoint} let us log in, but opened no session: {error}") from None
        session = Session(self.name, channel, endpoint.silence_seconds, self._progress, connection.close)
        self._opened.callback(session.close)
        session.start(self.command, {"folder": settings.folder, "limit": settings.store_mib << 20})
        return session


def _batches(uploads: Iterable[tuple[store.Upload, Path]]) -> Iterator[list[tuple[store.Upload, int, bytes]]]:
    """Small files share a round trip, and large ones take several."""
    batch, filled = [], 0
    for upload, file in uploads:
        with file.open("rb") as stream:
            for offset in range(0, upload.size or 1, _BATCH_BYTES):
                data = stream.read(_BATCH_BYTES)
                batch.append((upload, offset, data))
                filled += len(data)
                if filled >= _BATCH_BYTES:
                    yield batch
                    batch, filled = [], 0
    if batch:
        yield batch
