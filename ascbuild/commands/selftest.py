"""`doctor --selftest`: a new operator of each kind, through compile, package and launch."""

import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from ascbuild import signals
from ascbuild.backends.npu.declarations import check_declarations
from ascbuild.builder import folder
from ascbuild.builder.cann.toolkit import find_toolkit, local_toolkit
from ascbuild.builder.report import CompileReport
from ascbuild.builder.templates import render
from ascbuild.commands.compile import compile_operators
from ascbuild.commands.doctor import Diagnosis, diagnose
from ascbuild.commands.new import catalogue, write_operator
from ascbuild.commands.package import PackageRequest, package_operators
from ascbuild.commands.redaction import private_words, redacted
from ascbuild.commands.test import TestRequest, check_operators
from ascbuild.errors import AscbuildError, RequestError, UnavailableError, os_errors_explained, unknown_name
from ascbuild.files import check_output, write_file
from ascbuild.hosts.base import Host, HostLostError
from ascbuild.hosts.local import LocalHost
from ascbuild.pipeline.backend_choice import BackendChoice
from ascbuild.pipeline.build_request import BuildRequest
from ascbuild.pipeline.session import Session
from ascbuild.pipeline.toolchains import check_toolchain
from ascbuild.settings import FILE_NAME
from ascbuild.socs import find_soc
from ascbuild.testing.results import troubles
from ascbuild.testing.suites import CaseChoice

Status = Literal["passed", "failed", "unsupported", "skipped"]
_Outcome = tuple[Status, str, str]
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


@os_errors_explained()
@signals.heeded()
def run_selftest(session: Session, request: SelftestRequest) -> Selftest:
    check_output(request.report, [session.root / FILE_NAME, session.connection.ssh_config])
    with _in_empty_tree(session) as samples:
        diagnosis = diagnose(session, request.device)
        with session.host() as host:
            private = private_words(host) | {str(samples.root): "<samples>", str(session.root): "<root>"}
            tested = _try_samples(samples, host, diagnosis, request)
    _write_report(tested, private)
    return tested


@contextmanager
def _in_empty_tree(session: Session) -> Iterator[Session]:
    """In the build directory, since the system's temporary folder may forbid running programs."""
    folder.create(session.build_dir)
    with TemporaryDirectory(dir=session.build_dir, prefix="selftest-") as scratch:
        # So deep that the user's tree is not taken for its repository.
        (tree := Path(scratch, "new/operators")).mkdir(parents=True)
        try:
            yield replace(session, root=tree, build_dir=tree / folder.DEFAULT_NAME)
        finally:
            folder.remove(tree / folder.DEFAULT_NAME, session.progress)


def _try_samples(samples: Session, host: Host, diagnosis: Diagnosis, request: SelftestRequest) -> Selftest:
    backend, known = request.backend_on(diagnosis), catalogue()
    soc = request.soc or (diagnosis.soc if backend == "npu" else None)
    trial, steps = _Trial(), []
    for kind in known.kinds_for(find_soc(soc).name) if soc else known.kinds:
        chip = soc or known.kinds[kind].socs[0]
        sample = _Sample(samples, kind, chip, backend, request)
        for step in trial.steps(kind, chip, compile=sample.compile, package=sample.package, launch=sample.launch):
            samples.progress.note(f"selftest {step.kind} {step.stage}: {step.status}")
            steps.append(step)
    if steps and backend == "npu" and diagnosis.has("toolkit") and not trial.is_lost:
        steps += trial.steps("runtime", "-", headers=lambda: _declarations(host))
    return Selftest(diagnosis, backend, request.driver, tuple(steps), request.report)


def _declarations(host: Host) -> _Outcome:
    """A host with only the runtime has no headers. Its binaries were built here, by the same release."""
    toolkit = find_toolkit(host)
    if {"g++", "bisheng"} - toolkit.tools.keys() and (ours := local_toolkit()) and ours.version == toolkit.version:
        host, toolkit = LocalHost(), ours
    return "passed", check_declarations(host, toolkit), ""


def _write_report(selftest: Selftest, private: Mapping[str, str]) -> None:
    """It leaves out the installed packages, which are the user's own work."""

    def public(text: str) -> str:
        text, half = redacted(text, private), _MOST_DETAIL // 2
        return text if len(text) <= _MOST_DETAIL else f"{text[:half]}\n[...]\n{text[-half:]}"

    checks = [replace(c, message=public(c.message)) for c in selftest.diagnosis.checks if c.name != "packages"]
    steps = [replace(step, message=public(step.message), detail=public(step.detail)) for step in selftest.steps]
    text = render("selftest.txt.j2", selftest=selftest, checks=checks, steps=steps)
    write_file(selftest.report, text.encode(errors="replace"))


class _Trial:
    """Once the connection is lost, it tries nothing more."""

    is_lost = False

    def steps(self, kind: str, soc: str, **stages: Callable[[], _Outcome]) -> Iterator[SelftestStep]:
        obstacle = "the connection was lost" if self.is_lost else ""
        for stage, action in stages.items():
            started = time.monotonic()
            outcome: _Outcome = ("skipped", obstacle, "") if obstacle else self._attempt(action)
            yield SelftestStep(kind, soc, stage, *outcome, time.monotonic() - started)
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


class _Sample:
    def __init__(self, session: Session, kind: str, soc: str, backend: str, request: SelftestRequest) -> None:
        self._session, self._kind, self._soc, self._device = session, kind, soc, request.device
        self._name = f"selftest_{kind}"
        self._build = BuildRequest((self._name,), (soc,), (), "cann" if backend == "npu" else "cpu", request.driver)
        self._package_file: Path | None = None

    def compile(self) -> _Outcome:
        write_operator(self._session.root, self._name, self._kind, [self._soc], self._session.progress)
        built = compile_operators(self._session, self._build)
        return _build_outcome(built, f"{len(built.artifacts)} kernels, with the {built.toolchain} toolchain")

    def package(self) -> _Outcome:
        out = self._session.build_dir / "packages"
        made = package_operators(self._session, PackageRequest(self._build, self._name, "tar.gz", out))
        self._package_file = next(iter(made.packages), None)
        return _build_outcome(made.build, "written and verified")

    def launch(self) -> _Outcome:
        shapes = catalogue().kinds[self._kind].selftest_shapes or _SHAPES
        for route in ("direct", "auto") if self._build.toolchain == "cann" else ("direct",):
            choice = BackendChoice(device=self._device, launch=route)
            wanted = [self._name], [self._soc], CaseChoice(shapes=shapes), choice
            report = check_operators(self._session, TestRequest(*wanted, self._package_file, is_repeatable=False))
            if wrong := troubles(report.results):
                texts = [f"{first.case}{' through aclnn' * (route == 'auto')}: {first.message}" for first, *_ in wrong]
                return _trouble(report.exit_status, "\n".join(texts), wrong[0][0].printed)
            if report.exit_status:
                return _trouble(report.exit_status, "\n".join(report.gaps()))
        routes = ", directly and through aclnn" * any(result.function for result in report.results)
        agreed = f"{len(report.results)} cases from the package agree with the golden, on {report.backend}{routes}"
        return "passed", agreed, ""


def _build_outcome(build: CompileReport, success: str) -> _Outcome:
    if not build.failures:
        return "passed", success, ""
    return _trouble(build.exit_status, str(build.failures[0].error), build.failures[0].log)


def _trouble(exit_status: int, message: str, log: str = "") -> _Outcome:
    status: Status = "unsupported" if exit_status == UnavailableError.exit_status else "failed"
    return status, message.partition("\n")[0], f"{message}\n\n{log}".strip()
