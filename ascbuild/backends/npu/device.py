"""One device of a host, held by one worker for as long as its launches succeed."""

import itertools
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from ascbuild.backends.findings import Finding
from ascbuild.backends.launching import indented, last_lines
from ascbuild.backends.npu.tiling import Tiler
from ascbuild.backends.npu.workers import STARTUP_SECONDS, WorkerSlot
from ascbuild.builder.cann.toolkit import Toolkit
from ascbuild.errors import AscbuildError, RequestError, UnavailableError
from ascbuild.hosts.base import Host, Reply, WorkerLostError
from ascbuild.hosts.runner import cann_logs, device
from ascbuild.resources import TOOLCHAINS
from ascbuild.socs import Soc, find_soc

_LOG_VARIABLE = "ASCEND_PROCESS_LOG_PATH"
# The runtime times the kernel itself; this covers the copies, and a runtime that is stuck.
_GRACE_SECONDS = 120.0
_CLOSE_SECONDS = 10.0


@dataclass(frozen=True)
class Launched:
    results: Sequence[bytearray] = ()
    overruns: Sequence[int | None] = ()
    """Per buffer, the first byte past its end that the kernel wrote."""
    overwritten: Sequence[int] = ()
    """The buffers that changed, though they are no results."""
    times: Sequence[float] = ()
    shapes: Sequence[Sequence[int]] = ()
    """Through aclnn, those that the kernel computed."""
    finding: Finding | None = None
    """What ended the launch, which then has no results."""
    printed: str = ""


class Device:
    """Opening it probes it. Hold `turn` around each use of `tiler` and `launch`."""

    def __init__(self, host: Host, toolkit: Toolkit, index: int = 0, first: Mapping[str, str] | None = None) -> None:
        """`first` has a folder to put at the start of some variables, as an install gives them."""
        self.host, self.index = host, index
        self.turn = threading.Lock()
        self.loaded: set[str] = set()
        """The aclnn libraries that the present worker has called."""
        self._folder = host.scratch()
        environment = host.call(device.host_variables) | toolkit.environment
        self._own_logs: str | None = environment.get(_LOG_VARIABLE) or None
        self._log_folders = (f"{self._folder}/logs-{number}" for number in itertools.count())
        self._logs = ""
        searched = {name: ":".join(filter(None, (one, environment.get(name)))) for name, one in (first or {}).items()}
        self._worker = WorkerSlot(host, environment | searched, self._folder)
        # The toolkit's Python packages have their requirements installed for its own interpreter, not for ours.
        tiling_environment = {_LOG_VARIABLE: f"{self._folder}/logs-tiling"} | environment
        self._tiling = WorkerSlot(host, tiling_environment, self._folder, toolkit.tools.get("python"))
        try:
            facts = self._open()
            self.count: int = facts["count"]
            self.ai_cores: int | None = facts["ai_cores"]
            self.soc = self._identify(facts["chip"])
        except BaseException:
            self.close()
            raise
        self.tiler = Tiler(self._tiling, self.soc)

    def __str__(self) -> str:
        place = "" if self.host.is_local else f" on {self.host.name}"
        return f"device {self.index}{place}"

    def launch(self, timeout: float, repeat: int, **launch: Any) -> Launched:
        """Takes the arguments of `hosts/runner/device.py`'s `launch`. What is the machine's fault is raised."""
        return self.request(device.launch, timeout, 1 + repeat, repeat=repeat, **launch)

    def request(
        self, function: Callable[..., dict[str, Any]], timeout: float, launches: int = 1, **arguments: Any
    ) -> Launched:
        """For a function of the runner that answers as `launch` does."""
        try:
            reply = self.ask(function, timeout * launches + _GRACE_SECONDS, timeout=timeout, **arguments)
        except WorkerLostError as lost:
            if lost.timed_out:
                return Launched(finding=Finding("timeout", _hang(timeout)), printed=lost.printed)
            raise self._crash(lost) from None
        return self.failed(reply, timeout) if "error" in reply.value else Launched(**reply.value, printed=reply.printed)

    def ask(self, function: Callable[..., dict[str, Any]], limit: float, /, **arguments: Any) -> Reply[dict[str, Any]]:
        """The worker's own answer. After anything that is raised, the next request gets a new worker."""
        if self._worker.worker is None:
            self._open()
        try:
            return self._worker.current().request(function, limit, **arguments)
        except WorkerLostError:
            self._worker.stop()
            self._worker.raise_if_closed()
            raise
        except AscbuildError:
            self._release()
            raise
        except BaseException:
            # After Ctrl-C the worker is still in the kernel, and would not answer a request to close.
            self._worker.stop()
            raise

    def failed(self, reply: Reply[dict[str, Any]], timeout: float) -> Launched:
        """For an answer with an `error`."""
        error = explain_error(*reply.value["error"])
        message = self._explain(error, _hang(timeout) if error["kind"] == "timeout" else error["message"])
        if error["kind"] is None:
            raise UnavailableError(f"{self}: {message}")
        return Launched(finding=Finding(error["kind"], message, core=error["core"]), printed=reply.printed)

    def close(self) -> None:
        """A device that is idle is reset first; one that is in use loses its worker at once."""
        if self.turn.acquire(blocking=False):
            try:
                self._release()
            finally:
                self._close_workers()
                self.turn.release()
        self._close_workers()

    def _close_workers(self) -> None:
        self._worker.close()
        self._tiling.close()

    def _open(self) -> dict[str, Any]:
        self.loaded.clear()
        self._logs = self._own_logs or next(self._log_folders)
        try:
            worker = self._worker.start(**{_LOG_VARIABLE: self._logs})
            facts = worker.request(device.open_device, STARTUP_SECONDS, index=self.index).value
        except WorkerLostError as lost:
            raise self._crash(lost) from None
        except BaseException:
            self._worker.stop()
            raise
        if "error" in facts:
            error = explain_error(*facts["error"])
            raise UnavailableError(f"cannot open {self}: {self._explain(error, error['message'])}")
        return facts

    def _identify(self, chip: str) -> Soc:
        try:
            soc = find_soc(chip)
        except RequestError:
            raise UnavailableError(
                f"{self} is the chip '{chip}', which this version of ascbuild does not know"
            ) from None
        if self.ai_cores and self.ai_cores < soc.cube_cores:
            raise UnavailableError(
                f"{self} has {self.ai_cores} AI cores, where a whole {soc.chip} has {soc.cube_cores}. Tiling plans "
                "for the whole chip, so a virtual NPU will not do; choose a whole one with --device."
            )
        return soc

    def _release(self) -> None:
        if worker := self._worker.worker:
            try:
                with suppress(AscbuildError):
                    worker.request(device.close, _CLOSE_SECONDS)
            finally:
                self._worker.stop()

    def _explain(self, error: dict[str, Any], message: str) -> str:
        """Ends the worker, which also makes the runtime finish its logs."""
        self._release()
        return f"{message} ({error['source']})" + self._with_logs(error["details"])

    def _crash(self, lost: WorkerLostError) -> UnavailableError:
        self._worker.stop()
        self._worker.raise_if_closed()
        details = self._with_logs(last_lines(lost.printed))
        return UnavailableError(f"the CANN runtime failed on {self}: {lost}. Check `npu-smi info`.{details}")

    def _with_logs(self, lines: list[str]) -> str:
        if self._own_logs:
            lines = [*lines, f"CANN's logs are in {self._own_logs}"]
        else:
            lines = [*lines, *self.host.call(cann_logs.logged_errors, folder=self._logs)]
        return indented(dict.fromkeys(lines))


def explain_error(call: str, code: int, details: str) -> dict[str, Any]:
    """`kind` is that of the finding when the kernel is to blame, and None when the machine is."""
    errors = msgspec.toml.decode((TOOLCHAINS / "cann/runtime_errors.toml").read_bytes())["errors"]
    fitting = (error for error in errors if code in error["codes"] and call in error.get("calls", [call]))
    known = next(fitting, {"message": "the CANN runtime failed"})
    core = re.search(r"core id is (\d+)", details)
    cause = re.search(r"errorStr: ?(.+?)\.?(?: fixp_error|\[FUNC:|$)", details, re.MULTILINE)
    kind = known.get("kind")
    return {
        "kind": kind,
        "message": known["message"] + (f": {cause[1].strip()}" if cause and kind == "device-fault" else ""),
        "source": f"{call} returned {code}",
        "core": int(core[1]) if core else None,
        "details": cann_logs.readable(details.splitlines()),
    }


def _hang(timeout: float) -> str:
    return (
        f"the kernel did not return within {timeout:g} s or the device's own limit; "
        "look for an endless loop or a wait that nothing ends, or raise --timeout"
    )
