"""The Python API. The commands are thin callers of it.

Methods import what they need, because NumPy and Jinja2 take longer to load than `list` takes to run.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ascbuild.api.connection import Connection
from ascbuild.api.sharding import Shard, own_part
from ascbuild.builder import folder
from ascbuild.builder.report import CompileReport
from ascbuild.commands.compile import CompileRequest, compile_all, compile_locally
from ascbuild.errors import RequestError, os_errors_explained
from ascbuild.files import check_output
from ascbuild.hosts.runner import store
from ascbuild.progress import Progress
from ascbuild.settings import DEFAULT_MAX_ELEMENTS, FILE_NAME, check_limits

if TYPE_CHECKING:
    from ascbuild.api.describing import Description, Listing
    from ascbuild.api.doctor import Diagnosis
    from ascbuild.api.packaging import PackageReport
    from ascbuild.api.running import RunResult
    from ascbuild.api.selftest import Selftest
    from ascbuild.api.workspace import Workspace
    from ascbuild.testing.results import TestReport

StrPath = str | os.PathLike[str]
Names = str | Sequence[str]


class Project:
    """A tree of operators. Every method reads the tree afresh, and raises `AscbuildError` for a bad request.

    An operator is given by its name, its type, its path below the root, or a glob; giving none means all.
    With `remote`, an SSH destination or a host named in ascbuild.toml, each method makes one connection to it.
    Inside a `with` block on the project, they all share one. `progress` hears what is happening.
    """

    def __init__(
        self,
        root: StrPath = ".",
        *,
        build_dir: StrPath | None = None,
        remote: str | None = None,
        ssh_config: StrPath | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.root = Path(root).expanduser().resolve()
        if not self.root.is_dir():
            raise RequestError(f"{self.root} is not a folder; point --root at a folder that holds operators")
        self.build_dir = folder.locate(self.root, _path(build_dir))
        self.remote = remote
        self._progress = progress or Progress()
        self._connection = Connection(self.root, self._progress, _path(ssh_config))

    def __enter__(self) -> Project:
        self._connection.hold()
        return self

    def __exit__(self, *exception: object) -> None:
        self._connection.release()

    def __repr__(self) -> str:
        return f"Project({str(self.root)!r}{f', remote={self.remote!r}' if self.remote else ''})"

    def new(self, name: str, *, kind: str = "elementwise", socs: Names = ()) -> Sequence[Path]:
        """Write an elementwise, reduce, simt or queue operator into a new folder, and return its files."""
        from ascbuild.api.scaffolding import write_operator

        return write_operator(self.root, name, kind, _names(socs), self._progress)

    def list(self) -> Listing:
        """The operators, and whatever is wrong with any of them."""
        from ascbuild.api.describing import list_operators

        with self._open() as workspace:
            return list_operators(workspace)

    def show(self, op: str, *, soc: str | None = None) -> Description:
        """One operator's signature, variants and tiling keys."""
        from ascbuild.api.describing import describe

        with self._open() as workspace:
            return describe(workspace, op, soc)

    def compile(
        self,
        ops: Names = (),
        *,
        toolchain: str = "auto",
        driver: str = "auto",
        socs: Names = (),
        dtypes: Names = (),
        jobs: int | None = None,
        dry_run: bool = False,
        timeout: float | None = None,
        shard: str | None = None,
        cluster: str | None = None,
    ) -> CompileReport:
        """Build what is out of date. An operator that fails is reported, not raised.

        `shard` is like "2/4". `cluster` is the address of a Dask scheduler, whose workers then do the building.
        """
        check_limits(jobs, timeout)
        wanted = tuple(_names(ops)), tuple(_names(socs)), tuple(_names(dtypes)), Shard.parse(shard)
        request = CompileRequest(*wanted, toolchain, driver, jobs, timeout, dry_run)
        if cluster is not None:
            from ascbuild.api.spreading.compiling import compile_on_cluster

            with self._open() as workspace:
                return compile_on_cluster(workspace, cluster, request)
        opener = partial(self._open, ask_device=not (socs or dry_run or toolchain == "cpu"))
        if dry_run or self.remote is not None or self._connection.ssh_config:
            return compile_all(opener, request)
        return compile_locally(self.root, self.build_dir, request, self._progress, opener)

    def package(
        self,
        ops: Names = (),
        *,
        out: StrPath | None = None,
        vendor: str = "customize",
        format: str = "tar.gz",
        toolchain: str = "auto",
        driver: str = "auto",
        socs: Names = (),
        dtypes: Names = (),
        jobs: int | None = None,
        dry_run: bool = False,
        timeout: float | None = None,
    ) -> PackageReport:
        """Compile the operators and those that they depend on, and write verified packages unless one fails."""
        from ascbuild.api.packaging import PackageRequest, package_operators

        check_limits(jobs, timeout)
        place = Path(out).expanduser().resolve() if out else self.build_dir / "packages"
        wanted = _names(ops), _names(socs), _names(dtypes)
        request = PackageRequest(*wanted, toolchain, driver, vendor, format, place, jobs, timeout, dry_run)
        with self._open(ask_device=not (socs or dry_run or toolchain == "cpu")) as workspace:
            return package_operators(workspace, request)

    def run(
        self,
        op: str,
        inputs: Mapping[str, Any],
        attrs: Mapping[str, Any] | None = None,
        *,
        backend: str = "auto",
        device: int | None = None,
        repeat: int | None = None,
        package: StrPath | None = None,
        soc: str | None = None,
        output_dtypes: Mapping[str, str] | None = None,
        output_shapes: Mapping[str, Sequence[int]] | None = None,
        timeout: float | None = None,
        check: bool = True,
        gdb: bool = False,
    ) -> RunResult:
        """Run one operator on NumPy arrays or lists. A crash or a hang comes back as a finding.

        `device` picks an NPU, and `repeat` times that many more launches on it; either makes `auto` mean `npu`.
        With `package`, its binaries run and nothing is compiled. `check` is the cpu backend's checker, and `gdb`
        runs the kernel under gdb on this terminal.
        """
        from ascbuild.api.backends import BackendChoice
        from ascbuild.api.running import run_operator

        check_limits(None, timeout)
        with self._open(package=package) as workspace:
            return run_operator(
                workspace,
                op,
                inputs,
                attrs or {},
                backend=BackendChoice(backend, device, repeat, check, gdb),
                soc=soc,
                output_dtypes=output_dtypes or {},
                output_shapes=output_shapes or {},
                timeout=timeout,
            )

    def test(
        self,
        ops: Names = (),
        *,
        backend: str = "auto",
        device: int | None = None,
        package: StrPath | None = None,
        socs: Names = (),
        dtypes: Names = (),
        keyword: str | None = None,
        cases: StrPath | None = None,
        shapes: Sequence[Sequence[int]] = (),
        max_elements: int = DEFAULT_MAX_ELEMENTS,
        compare: str = "strict",
        golden: str | None = None,
        junit: StrPath | None = None,
        html: StrPath | None = None,
        jobs: int | None = None,
        timeout: float | None = None,
        check: bool = True,
        shard: str | None = None,
        cluster: str | None = None,
    ) -> TestReport:
        """Run each operator's cases and compare the outputs with its golden. See `compile` for the last two."""
        from ascbuild.api.backends import BackendChoice
        from ascbuild.api.repeats import TestRequest
        from ascbuild.api.testing import check_operators
        from ascbuild.testing.report_files import clear_reports

        reports = _path(junit), _path(html)
        clear_reports(*reports, [_path(cases), _path(package), self._connection.ssh_config])
        check_limits(jobs, timeout)
        request = TestRequest(
            _names(dtypes), keyword, _path(cases), shapes, max_elements, compare, golden, *reports, Shard.parse(shard)
        )
        chosen = BackendChoice(backend, device, check=check)
        with self._open(package=package) as workspace:
            return check_operators(
                workspace,
                _names(ops),
                _names(socs),
                request,
                backend=chosen,
                parallel=jobs,
                timeout=timeout,
                cluster=cluster,
            )

    def dry_run(
        self,
        ops: Names = (),
        inputs: Mapping[str, Any] | None = None,
        attrs: Mapping[str, Any] | None = None,
        *,
        backend: str = "auto",
        socs: Names = (),
        dtypes: Names = (),
        output_dtypes: Mapping[str, str] | None = None,
        shard: str | None = None,
    ) -> CompileReport:
        """What `test`, or with `inputs` `run`, would build, upload and launch. Nothing connects to a remote host."""
        from ascbuild.api.running import one_variant, rehearse_launches

        with self._open() as workspace:
            if inputs is None:
                wanted = workspace.jobs(_names(ops), _names(socs), _names(dtypes))
                wanted = own_part(workspace, Shard.parse(shard), _names(ops), *wanted)
                return rehearse_launches(workspace, backend, *wanted)
            job = workspace.one_job(_names(ops)[0], next(iter(_names(socs)), None))
            return rehearse_launches(
                workspace, backend, [one_variant(job, inputs, attrs or {}, output_dtypes or {})], []
            )

    def clean(self) -> bool:
        """Remove what ascbuild made in the build directory. False if there was no build."""
        return folder.remove(self.build_dir, self._progress)

    def clean_remote(self) -> tuple[str, int]:
        """Empty the remote host's store of uploads. Returns its folder there, and the bytes that it held."""
        if self.remote is None:
            raise RequestError("there is no remote host to clean; name one with --remote HOST")
        with self._connection.host(self.remote) as host:
            cleaned = host.call(store.clean)
        return cleaned.folder, cleaned.size

    def doctor(self, *, device: int | None = None) -> Diagnosis:
        """What this machine, or the remote host, can build and run. Leaves nothing in the tree."""
        from tempfile import TemporaryDirectory

        from ascbuild.api.backends import BackendChoice
        from ascbuild.api.doctor import diagnose
        from ascbuild.api.workspace import open_workspace

        with (
            TemporaryDirectory(prefix="ascbuild-") as scratch,
            open_workspace(self.root, Path(scratch), self._progress, self._connection.host(self.remote)) as workspace,
        ):
            return diagnose(workspace, BackendChoice(device=device).device or 0)

    def selftest(
        self,
        report: StrPath | None = None,
        *,
        backend: str = "auto",
        driver: str = "auto",
        soc: str | None = None,
        device: int | None = None,
    ) -> Selftest:
        """Compile, package and launch a new operator of each kind that the chip supports, and write a report.

        The report, by default selftest.txt in the build directory, is meant to be attached to a bug.
        """
        from ascbuild.api.redaction import private_words
        from ascbuild.api.selftest import SelftestRequest, run_selftest, scratch_tree, write_report

        request = SelftestRequest(
            (_path(report) or self.build_dir / "selftest.txt").resolve(), backend, driver, soc, device
        )
        check_output(request.report, [self.root / FILE_NAME, self._connection.ssh_config])
        with self, scratch_tree(self.build_dir, self._progress) as tree:
            diagnosis = self.doctor(device=device)
            with self._connection.host(self.remote) as host:
                private = private_words(host) | {str(tree): "<samples>", str(self.root): "<root>"}
                samples = Project(tree, remote=self.remote, progress=self._progress)
                samples._connection = self._connection
                tested = run_selftest(samples, host, diagnosis, request, self._progress)
        write_report(tested, private)
        return tested

    @contextmanager
    def _open(self, *, ask_device: bool = False, package: StrPath | None = None) -> Iterator[Workspace]:
        from ascbuild.api.workspace import open_workspace

        with (
            os_errors_explained(),
            open_workspace(self.root, self.build_dir, self._progress, self._connection.host(self.remote)) as workspace,
        ):
            if ask_device:
                from ascbuild.api.device_soc import with_device_soc

                workspace = with_device_soc(workspace)
            if package is None:
                yield workspace
            else:
                from ascbuild.api.shipped import with_package

                with with_package(workspace, Path(package).expanduser()) as shipped:
                    yield shipped


def _names(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _path(name: StrPath | None) -> Path | None:
    return Path(name).expanduser() if name else None
