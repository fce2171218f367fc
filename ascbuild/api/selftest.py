"""`doctor --selftest`: a new operator of each kind, through compile, package and launch."""

from __future__ import annotations

import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal

from ascbuild.api.backends import BackendChoice
from ascbuild.api.doctor import Diagnosis
from ascbuild.api.redaction import redacted
from ascbuild.api.scaffolding import catalogue
from ascbuild.api.toolchains import check_toolchain
from ascbuild.backends.npu.declarations import check_declarations
from ascbuild.builder import folder
from ascbuild.builder.cann.toolkit import find_toolkit, local_toolkit
from ascbuild.builder.report import CompileReport
from ascbuild.builder.templates import render
from ascbuild.errors import AscbuildError, RequestError, UnavailableError, unknown_name
from ascbuild.files import write_file
from ascbuild.hosts.base import Host, HostLostError
from ascbuild.hosts.local import LocalHost
from ascbuild.progress import Progress
from ascbuild.socs import find_soc
from ascbuild.testing.results import troubles

if TYPE_CHECKING:
    from ascbuild.api.project import Project

Status = Literal["passed", "failed", "unsupported", "skipped"]
BACKENDS = ("auto", "npu", "cpu")
# One element, an unaligned tail, two axes, and several tiles on every core.
_SHAPES = ((1,), (1003,), (3, 333), (7, 60_001))
_MOST_DETAIL = 40_000


@dataclass(frozen=True)
class SelftestStep:
    """One stage of one kind of operator."""

    kind: str
    soc: str
    stage: str
    """`compile`, `package` or `launch`; for the kind `runtime`, `headers`."""
    status: Status
    message: str
    """One line."""
    detail: str = ""
    """What the tools said about a failure."""
    seconds: float = 0.0


@dataclass(frozen=True)
class Selftest:
    """What `Project.selftest` found. Only the file is free of private names."""

    diagnosis: Diagnosis
    backend: str
    """`npu`, or `cpu` when no device was involved."""
    driver: str
    steps: tuple[SelftestStep, ...]
    report: Path

    @property
    def exit_status(self) -> int:
        statuses = {step.status for step in self.steps}
        return 1 if "failed" in statuses else 0 if statuses == {"passed"} else UnavailableError.exit_status

    @property
    def verdict(self) -> str:
        if not self.steps:
            return f"no kind of operator that `ascbuild new` writes supports {self.diagnosis.soc or 'that SoC'}"
        passed = sum(step.status == "passed" for step in self.steps)
        where = "for the NPU" if self.backend == "npu" else "on cpu, which says nothing about CANN or an NPU"
        return f"{passed} of {len(self.steps)} steps passed {where}"


@dataclass(frozen=True)
class SelftestRequest:
    report: Path
    backend: str
    driver: str
    soc: str | None
    device: int | None

    def __post_init__(self) -> None:
        if self.backend not in BACKENDS:
            raise RequestError(unknown_name("backend that runs packages", self.backend, BACKENDS))
        BackendChoice(self.backend, self.device)
        check_toolchain("cpu" if self.backend == "cpu" else "auto", self.driver)
        if self.soc:
            find_soc(self.soc)

    def backend_on(self, diagnosis: Diagnosis) -> str:
        """A toolkit is worth testing even with no device, and a remote host alone always means its NPU."""
        if self.backend != "auto":
            return self.backend
        is_implied = diagnosis.host or self.device is not None or self.driver != "auto"
        return "npu" if is_implied or diagnosis.has("toolkit") else "cpu"


@contextmanager
def scratch_tree(build_dir: Path, progress: Progress) -> Iterator[Path]:
    """In the build directory, since the system's temporary folder may forbid running programs."""
    folder.create(build_dir)
    with TemporaryDirectory(dir=build_dir, prefix="selftest-") as scratch:
        # So deep that the user's tree is not taken for its repository.
        (tree := Path(scratch, "new/operators")).mkdir(parents=True)
        try:
            yield tree
        finally:
            folder.remove(tree / folder.DEFAULT_NAME, progress)


def run_selftest(
    samples: Project, host: Host, diagnosis: Diagnosis, request: SelftestRequest, progress: Progress
) -> Selftest:
    """`samples` is an empty tree."""
    backend, known = request.backend_on(diagnosis), catalogue()
    soc = request.soc or (diagnosis.soc if backend == "npu" else None)
    steps: list[SelftestStep] = []
    is_lost = False
    for kind in known.kinds_for(find_soc(soc).name) if soc else known.kinds:
        sample = _Sample(samples, kind, soc or known.kinds[kind].socs[0], backend, request)
        for step in sample.steps(is_lost):
            progress.note(f"selftest {step.kind} {step.stage}: {step.status}")
            steps.append(step)
        is_lost = is_lost or sample.is_lost
    if steps and backend == "npu" and diagnosis.has("toolkit") and not is_lost:
        steps.append(_declarations_step(host))
    return Selftest(diagnosis, backend, request.driver, tuple(steps), request.report)


def _declarations_step(host: Host) -> SelftestStep:
    """A host with only the runtime has no headers. Its binaries were built here, by the same release."""
    started = time.monotonic()
    try:
        toolkit = find_toolkit(host)
        if {"g++", "bisheng"} - toolkit.tools.keys() and (ours := local_toolkit()) and ours.version == toolkit.version:
            host, toolkit = LocalHost(), ours
        outcome: _Outcome = ("passed", check_declarations(host, toolkit), "")
    except HostLostError:
        outcome = ("unsupported", "the connection was lost", "")
    except AscbuildError as error:
        outcome = _trouble(error.exit_status, str(error))
    return SelftestStep("runtime", "-", "headers", *outcome, time.monotonic() - started)


def write_report(selftest: Selftest, private: Mapping[str, str]) -> None:
    """It leaves out the installed packages, which are the user's own work."""

    def public(text: str) -> str:
        text, half = redacted(text, private), _MOST_DETAIL // 2
        return text if len(text) <= _MOST_DETAIL else f"{text[:half]}\n[...]\n{text[-half:]}"

    checks = [replace(c, message=public(c.message)) for c in selftest.diagnosis.checks if c.name != "packages"]
    steps = [replace(step, message=public(step.message), detail=public(step.detail)) for step in selftest.steps]
    text = render("selftest.txt.j2", selftest=selftest, checks=checks, steps=steps)
    write_file(selftest.report, text.encode(errors="replace"))


_Outcome = tuple[Status, str, str]


class _Sample:
    def __init__(self, project: Project, kind: str, soc: str, backend: str, request: SelftestRequest) -> None:
        self._project, self._kind, self._soc, self._request = project, kind, soc, request
        self._name, self._toolchain = f"selftest_{kind}", "cann" if backend == "npu" else "cpu"
        self._package_file: Path | None = None
        self.is_lost = False

    def steps(self, is_lost: bool) -> Iterator[SelftestStep]:
        obstacle = "the connection was lost" if is_lost else ""
        for stage, action in (("compile", self._compile), ("package", self._package), ("launch", self._launch)):
            started = time.monotonic()
            outcome: _Outcome = ("skipped", obstacle, "") if obstacle else self._attempt(action)
            yield SelftestStep(self._kind, self._soc, stage, *outcome, time.monotonic() - started)
            obstacle = obstacle or ("" if outcome[0] == "passed" else f"it needs {stage} to pass")

    def _attempt(self, action: Callable[[], _Outcome]) -> _Outcome:
        try:
            return action()
        except HostLostError:
            # Its message says how the host is reached.
            self.is_lost = True
            return "unsupported", "the connection was lost", ""
        except AscbuildError as error:
            return _trouble(error.exit_status, str(error))
        except Exception as error:  # Hardware that ascbuild has not met may well surprise it.
            return "failed", f"ascbuild itself failed with {type(error).__name__}", traceback.format_exc()

    def _compile(self) -> _Outcome:
        self._project.new(self._name, kind=self._kind, socs=self._soc)
        built = self._project.compile(
            self._name, toolchain=self._toolchain, driver=self._request.driver, socs=self._soc
        )
        return _build_outcome(built, f"{len(built.artifacts)} kernels, with the {built.toolchain} toolchain")

    def _package(self) -> _Outcome:
        made = self._project.package(
            self._name, vendor=self._name, toolchain=self._toolchain, driver=self._request.driver, socs=self._soc
        )
        self._package_file = next(iter(made.packages), None)
        return _build_outcome(made.build, "written and verified")

    def _launch(self) -> _Outcome:
        report = self._project.test(
            self._name, package=self._package_file, device=self._request.device, socs=self._soc, shapes=_SHAPES
        )
        if wrong := troubles(report.results):
            # The commands that repeat a case name a tree that is about to be removed.
            texts = [f"{first.case}: " + first.message.partition("\nrepeat: ")[0] for first, *_ in wrong]
            return _trouble(report.exit_status, "\n".join(texts), wrong[0][0].printed)
        return "passed", f"{len(report.results)} cases from the package agree with the golden, on {report.backend}", ""


def _build_outcome(build: CompileReport, success: str) -> _Outcome:
    if not build.failures:
        return "passed", success, ""
    return _trouble(build.exit_status, str(build.failures[0].error), build.failures[0].log)


def _trouble(exit_status: int, message: str, log: str = "") -> _Outcome:
    status: Status = "unsupported" if exit_status == UnavailableError.exit_status else "failed"
    return status, message.partition("\n")[0], f"{message}\n\n{log}".strip()
