"""Operators that stay prepared between calls, for as long as nothing that they were built from changes."""

import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ascbuild import reads, signals
from ascbuild.backends.base import Execution, Prepared, time_limit
from ascbuild.backends.call import Call
from ascbuild.backends.cpu.host_program import HostCode
from ascbuild.backends.npu.backend import NpuBackend
from ascbuild.backends.npu.device import Device
from ascbuild.builder.build import Builder, BuiltJob, Driver
from ascbuild.builder.launched_keys import build_for_calls
from ascbuild.builder.ledger import Ledger
from ascbuild.builder.plan import Job
from ascbuild.errors import AscbuildError, os_errors_explained
from ascbuild.hosts.base import Host, HostLostError
from ascbuild.operators.model import Variant
from ascbuild.pipeline.backend_choice import BackendChoice
from ascbuild.pipeline.backends import choose_backend
from ascbuild.pipeline.connection import open_host
from ascbuild.pipeline.launching import for_device
from ascbuild.pipeline.session import Session
from ascbuild.pipeline.workspace import open_workspace
from ascbuild.reads import Reads
from ascbuild.resources import TOOLCHAINS, json_include
from ascbuild.settings import FILE_NAME, ProjectSettings
from ascbuild.socs import find_soc

_PRODUCTS = "products"


@dataclass
class Held:
    """One variant of an operator, or its host code alone."""

    job: Job
    """With all its variants."""
    backend: str
    prepared: Prepared
    host_code: HostCode | AscbuildError | None
    sources: list[Reads]


class Resident:
    """Has a host of its own, and the device there, until it is closed. It opens them again if it is used after that."""

    def __init__(self, session: Session, choice: BackendChoice) -> None:
        self._session, self._choice = session, choice
        self._lock = threading.RLock()
        self._held: dict[tuple[str, str | None, Variant | None], Held] = {}
        self._host: Host | None = None
        self._device: Device | None = None
        self._opened = ExitStack()
        weakref.finalize(self, self._opened.close)

    def close(self) -> None:
        # Not under the lock, since it also ends a build that another thread waits for.
        self._host = self._device = None
        self._held.clear()
        self._opened.close()

    def held(self, op: str, soc: str | None, variant: Variant | None = None) -> Held:
        """Prepared again if a file has changed."""
        with self._lock, self._closing_if_lost():
            held = self._held.get((op, soc, variant))
            if not held or any(record.change() for record in held.sources):
                held = self._held[op, soc, variant] = self._prepare(op, soc, variant)
            return held

    def launch(self, held: Held, call: Call, timeout: float | None) -> Execution:
        books: reads.Books = {}
        # The numpy backend reads the kernel only now.
        with self._closing_if_lost(), reads.recording(books if held.backend == "numpy" else None):
            try:
                return held.prepared.run(call, time_limit(held.job, timeout))
            finally:
                if read := {path: seen for notes in books.values() for path, seen in notes.items()}:
                    known = {path: seen for record in held.sources for path, seen in record.items()}
                    held.sources = _records(_editable(read, self._session) | known)

    @contextmanager
    def _closing_if_lost(self) -> Iterator[None]:
        try:
            with os_errors_explained():
                yield
        except (HostLostError, KeyboardInterrupt):
            self.close()
            raise

    def _prepare(self, op: str, soc: str | None, variant: Variant | None) -> Held:
        session, books, built = self._session, reads.Books(), reads.Books()
        if self._host is None:
            opened = open_host(
                ProjectSettings(session.root), session.progress, session.remote, session.connection.ssh_config
            )
            self._host = self._opened.enter_context(opened)
        host = self._host
        with (
            signals.heeded(),
            host.children.collecting(),
            reads.recording(books),
            open_workspace(session.root, session.build_dir, session.progress, nullcontext(host), [soc]) as workspace,
        ):
            (operator, *_) = workspace.tree.select([op])
            backend = choose_backend(workspace, self._choice, None, self._device, partial(_recorded_build, built))
            if isinstance(backend, NpuBackend) and not self._device:
                self._device = self._opened.enter_context(closing(backend.device))
            job = for_device(workspace, backend, [find_soc(soc)] if soc else []).one_job(op, soc)
            (prepared,) = backend.prepare([replace(job, variants=tuple(one for one in job.variants if one == variant))])
            host_code = None if variant else _host_code(prepared)
        # Finding the operator looks at the whole tree, which is too much to look at again in each call.
        settings = {path: seen for path, seen in books[reads.COMMON].items() if path == str(session.root / FILE_NAME)}
        notes = _editable(books.get(str(operator.path), {}) | built.get(reads.COMMON, {}) | settings, session)
        return Held(job, backend.name, prepared, host_code, _records(notes | built.get(_PRODUCTS, {})))


def _recorded_build(books: reads.Books, builder: Builder, driver: Driver, jobs: Sequence[Job]) -> Sequence[BuiltJob]:
    """Puts on record what the steps read, and what they made."""
    built_jobs, ledger = build_for_calls(builder, driver, jobs), Ledger(builder.folder)
    with reads.recording(books):
        for built in built_jobs:
            steps = built.plan.steps if built.plan else ()
            reasons = [ledger.why(step, needs_outputs=not step.is_aid, renews=False) for step in steps]
            with reads.on_behalf_of(_PRODUCTS):
                for product in built.products:
                    reads.look(str(product))
                # Where keys are built one by one, a step for all of them may have failed.
                if built.broken or built.lacks_host or (any(reasons) and not built.binary_for):
                    reads.distrust()
    return built_jobs


def _records(notes: reads.Notes) -> list[Reads]:
    return list(reads.by_owners({reads.COMMON: notes}).values())


def _editable(notes: reads.Notes, session: Session) -> reads.Notes:
    """The system's headers and our own are most of what a build reads. A folder that holds the tree is not theirs."""
    theirs = (session.build_dir, TOOLCHAINS, json_include(), Path("/usr/include"), Path("/usr/lib"))
    starts = tuple(f"{folder}/" for folder in theirs if not session.root.is_relative_to(folder))
    return {path: seen for path, seen in notes.items() if not f"{path}/".startswith(starts)}


def _host_code(prepared: Prepared) -> HostCode | AscbuildError:
    """A launch on a device can do without."""
    try:
        return prepared.host_code()
    except HostLostError:
        raise
    except AscbuildError as error:
        return error
