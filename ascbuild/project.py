"""The Python API. The commands are thin callers of it.

Methods import what they need, because NumPy and Jinja2 take longer to load than `list` takes to run.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ascbuild.builder import folder
from ascbuild.errors import RequestError
from ascbuild.pipeline.build_request import BuildRequest
from ascbuild.pipeline.connection import Connection
from ascbuild.pipeline.session import Session
from ascbuild.pipeline.sharding import Shard
from ascbuild.progress import Progress
from ascbuild.settings import DEFAULT_MAX_ELEMENTS

if TYPE_CHECKING:
    from ascbuild.builder.report import CompileReport
    from ascbuild.commands.doctor import Diagnosis
    from ascbuild.commands.list import Listing
    from ascbuild.commands.package import PackageReport
    from ascbuild.commands.run import RunResult
    from ascbuild.commands.run_program import ProgramResult
    from ascbuild.commands.selftest import Selftest
    from ascbuild.commands.show import Description
    from ascbuild.commands.watch import Round
    from ascbuild.pipeline.backend_choice import BackendChoice
    from ascbuild.pipeline.resident import Resident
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
        progress = progress or Progress()
        self._connection = Connection(self.root, progress, _path(ssh_config))
        self._session = Session(self.root, self.build_dir, remote, progress, self._connection)
        self._residents: dict[BackendChoice, Resident] = {}

    def __enter__(self) -> Project:
        self._connection.hold()
        return self

    def __exit__(self, *exception: object) -> None:
        self._connection.release()
        for resident in self._residents.values():
            resident.close()

    def __repr__(self) -> str:
        return f"Project({str(self.root)!r}{f', remote={self.remote!r}' if self.remote else ''})"

    def new(
        self, name: str, *, kind: str | None = None, socs: Names = (), prototype: StrPath | None = None
    ) -> Sequence[Path]:
        """Write an elementwise, reduce, simt, queue or matmul operator, or a program, and return its files.

        With `prototype`, msopgen's JSON file or a cann-bench proto.yaml, it has those parameters and no arithmetic.
        """
        from ascbuild.commands.new import write_operator

        return write_operator(self.root, name, kind, _names(socs), self._session.progress, _path(prototype))

    def list(self) -> Listing:
        """The operators, and whatever is wrong with any of them."""
        from ascbuild.commands.list import list_operators

        return list_operators(self._session)

    def show(self, op: str, *, soc: str | None = None) -> Description:
        """One operator's signature, variants and tiling keys."""
        from ascbuild.commands.show import describe

        return describe(self._session, op, soc)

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
        variables: Mapping[str, str] | None = None,
    ) -> CompileReport:
        """Build what is out of date. An operator that fails is reported, not raised.

        `shard` is like "2/4". `cluster` is the address of a Dask scheduler, whose workers then do the building.
        `variables` are those of programs' CMake projects.
        """
        from ascbuild.commands.compile import compile_operators

        wanted = _names(ops), _names(socs), _names(dtypes)
        given = tuple((variables or {}).items())
        request = BuildRequest(*wanted, toolchain, driver, jobs, timeout, dry_run, Shard.parse(shard), given)
        return compile_operators(self._session, request, cluster)

    def package(
        self,
        ops: Names = (),
        *,
        out: StrPath | None = None,
        vendor: str = "customize",
        format: str = "tar.gz",
        wheel_version: str | None = None,
        backward: Mapping[str, str] | None = None,
        leave_out: Names = (),
        toolchain: str = "auto",
        driver: str = "auto",
        socs: Names = (),
        dtypes: Names = (),
        jobs: int | None = None,
        dry_run: bool = False,
        timeout: float | None = None,
    ) -> PackageReport:
        """Compile the operators and those that they depend on, and write verified packages unless one fails.

        A "wheel" is for PyTorch. For some of its operators, `backward` names the one that gives their gradients.
        """
        from ascbuild.commands.package import PackageRequest, package_operators

        build = BuildRequest(_names(ops), _names(socs), _names(dtypes), toolchain, driver, jobs, timeout, dry_run)
        place = (_path(out) or self.build_dir / "packages").resolve()
        return package_operators(
            self._session,
            PackageRequest(build, vendor, format, place, wheel_version, backward or {}, _names(leave_out)),
        )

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
        gdb: bool | Literal["tiling"] = False,
        show_tiling: bool = False,
    ) -> RunResult:
        """Run one operator on NumPy arrays, PyTorch tensors or lists. A crash or a hang comes back as a finding.

        `device` picks an NPU, and `repeat` times that many more launches on it; either makes `auto` mean `npu`.
        With `package`, its binaries run and nothing is compiled. `check` is the cpu backend's checker, and `gdb`
        runs the kernel, or tiling, under gdb on this terminal. `show_tiling` fills `tiling` even with no finding.
        """
        from ascbuild.commands.run import Arguments, RunRequest, run_operator
        from ascbuild.pipeline.backend_choice import BackendChoice

        arguments = Arguments(inputs, attrs or {}, output_dtypes or {}, output_shapes or {})
        choice = BackendChoice(backend, device, repeat, check, gdb, show_tiling)
        return run_operator(self._session, RunRequest(op, soc, arguments, choice, _path(package), timeout))

    def torch_op(
        self,
        op: str,
        *,
        backward: str | None = None,
        backend: str = "auto",
        device: int | None = None,
        soc: str | None = None,
        timeout: float | None = None,
        check: bool = True,
    ) -> Callable[..., Any]:
        """The operator as a function of PyTorch tensors, registered as `torch.ops.ascbuild.<op>`. A finding raises.

        `backward` names the operator that gives its gradients. Each call compiles again if a source has changed.
        With `remote`, the login lasts until a `with` block on the project ends, or else until the process does.
        """
        from ascbuild.commands.torch_op import TorchRequest, register_operator
        from ascbuild.pipeline.backend_choice import BackendChoice
        from ascbuild.pipeline.resident import Resident

        choice = BackendChoice(backend, device, check=check)
        resident = self._residents.setdefault(choice, Resident(self._session, choice))
        return register_operator(resident, TorchRequest(op, backward, soc, timeout))

    def run_program(
        self,
        file: StrPath,
        arguments: Sequence[str] = (),
        *,
        variables: Mapping[str, str] | None = None,
        backend: str = "auto",
        device: int | None = None,
        soc: str | None = None,
        timeout: float | None = None,
        check: bool = True,
        gdb: bool = False,
        folder: StrPath = ".",
        attached: bool = False,
    ) -> ProgramResult:
        """Build the program in a source file, or one that `list` names, and run it in `folder`.

        `variables` are CMake's. An `attached` program reads this process's input, and its output is shown as it comes.
        """
        from ascbuild.commands.run_program import ProgramRequest, run_program
        from ascbuild.pipeline.backend_choice import BackendChoice

        choice, place = BackendChoice(backend, device, None, check, gdb), Path(folder).expanduser().resolve()
        wanted = os.fspath(file), [*map(str, _names(arguments))], variables or {}, soc
        return run_program(self._session, ProgramRequest(*wanted, choice, timeout, place, attached))

    def is_program(self, name: str) -> bool:
        """Whether the name is for `run_program`, and not for `run`."""
        from ascbuild.commands.run_program import is_program

        return is_program(self._session, name)

    def launch(
        self,
        entry: str,
        blocks: int,
        *arguments: Any,
        threads: int | None = None,
        backend: str = "auto",
        soc: str | None = None,
        device: int | None = None,
        check: bool = True,
        timeout: float | None = None,
    ) -> RunResult:
        """Launch a `__global__` function that has no definition, such as `"scale"` or `"scale<half, 2>"`.

        Arrays and CPU tensors are its global memory, and are updated in place unless there is a finding. `None` is a
        null pointer, a number takes its parameter's type, and bytes or a structured scalar are a struct.
        `threads` is for a pure SIMT kernel.
        """
        from ascbuild.commands.launch import LaunchRequest, launch_kernel
        from ascbuild.pipeline.backend_choice import BackendChoice

        choice = BackendChoice(backend, device, check=check)
        return launch_kernel(self._session, LaunchRequest(entry, blocks, threads, arguments, soc, choice, timeout))

    def test(
        self,
        ops: Names = (),
        *,
        backend: str = "auto",
        device: int | None = None,
        package: StrPath | None = None,
        launch: str = "auto",
        socs: Names = (),
        dtypes: Names = (),
        keyword: str | None = None,
        cases: StrPath | None = None,
        shapes: Sequence[Sequence[int | str] | Mapping[str, Sequence[int | str]]] = (),
        ranges: Mapping[str, Sequence[float | str]] | None = None,
        seed: int = 0,
        max_elements: int = DEFAULT_MAX_ELEMENTS,
        compare: str = "strict",
        golden: str | Path | Callable[..., object] | None = None,
        junit: StrPath | None = None,
        html: StrPath | None = None,
        jobs: int | None = None,
        timeout: float | None = None,
        check: bool = True,
        shard: str | None = None,
        cluster: str | None = None,
        show_tiling: bool = False,
        variables: Mapping[str, str] | None = None,
        _within: Collection[Path] | None = None,
    ) -> TestReport:
        """Run operators' cases against their goldens, and programs in each scenario. See also `compile`.

        `launch` is how an npu `package` is run: through `aclnn`, `direct`, or by `auto` the first where it can be.
        """
        from ascbuild.commands.test import TestRequest, check_operators
        from ascbuild.pipeline.backend_choice import BackendChoice
        from ascbuild.testing.golden_choice import GoldenChoice
        from ascbuild.testing.report_files import clear_reports
        from ascbuild.testing.suites import CaseChoice

        reports = _path(junit), _path(html)
        clear_reports(*reports, [_path(cases), _path(package), self._connection.ssh_config])
        chosen = CaseChoice(
            _names(dtypes),
            keyword,
            _path(cases),
            [shapes] if isinstance(shapes, Mapping) else shapes,
            max_elements,
            GoldenChoice(golden, _path(cases)),
            seed,
            ranges or {},
        )
        choice = BackendChoice(backend, device, check=check, shows_tiling=show_tiling, launch=launch)
        wanted = _names(ops), _names(socs), chosen, choice, _path(package)
        request = TestRequest(*wanted, compare, *reports, jobs, timeout, Shard.parse(shard), cluster)
        return check_operators(self._session, replace(request, variables=variables or {}, within=_within))

    def watch(self, ops: Names = (), *, whole: bool = False, **options: Any) -> Generator[Round, None, None]:
        """`test` with those options, and again after each edit: what that affects, or with `whole` everything."""
        from ascbuild.commands.watch import WatchRequest, watch
        from ascbuild.testing.golden_choice import GoldenChoice

        files = [_path(options.get(name)) for name in ("cases", "package")]
        given = [*filter(None, files), *GoldenChoice(options.get("golden"), files[0]).files]
        is_whole = bool(whole or options.get("junit") or options.get("html"))
        request = WatchRequest(_names(ops), options.get("variables") or {}, given, is_whole)
        with self:
            yield from watch(self._session, request, lambda within: self.test(ops, **options, _within=within))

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
        variables: Mapping[str, str] | None = None,
    ) -> CompileReport:
        """What `test`, or with `inputs` `run`, would build, upload and launch. Nothing connects to a remote host."""
        from ascbuild.commands.dry_run import plan_run, plan_test
        from ascbuild.commands.run import Arguments

        if inputs is None:
            wanted, given = (_names(ops), _names(socs), _names(dtypes)), tuple((variables or {}).items())
            request = BuildRequest(*wanted, "auto", "auto", None, None, True, Shard.parse(shard), given)
            return plan_test(self._session, request, backend)
        arguments = Arguments(inputs, attrs or {}, output_dtypes or {}, {})
        return plan_run(self._session, _names(ops)[0], next(iter(_names(socs)), None), arguments, backend)

    def clean(self) -> bool:
        """Remove what ascbuild made in the build directory. False if there was no build."""
        from ascbuild.commands.clean import clean_build

        return clean_build(self._session)

    def clean_remote(self) -> tuple[str, int]:
        """Empty the remote host's store of uploads. Returns its folder there, and the bytes that it held."""
        from ascbuild.commands.clean import clean_uploads

        return clean_uploads(self._session)

    def doctor(self, *, device: int | None = None) -> Diagnosis:
        """What this machine, or the remote host, can build and run. Leaves nothing in the tree."""
        from ascbuild.commands.doctor import diagnose

        return diagnose(self._session, device)

    def selftest(
        self,
        report: StrPath | None = None,
        *,
        backend: str = "auto",
        driver: str = "auto",
        soc: str | None = None,
        device: int | None = None,
    ) -> Selftest:
        """Compile, package and launch a new operator of each vector kind for the chip, and write a report.

        The report, by default selftest.txt in the build directory, is meant to be attached to a bug.
        """
        from ascbuild.commands.selftest import SelftestRequest, run_selftest

        file = (_path(report) or self.build_dir / "selftest.txt").resolve()
        with self:
            return run_selftest(self._session, SelftestRequest(file, backend, driver, soc, device))


def _names(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _path(name: StrPath | None) -> Path | None:
    return Path(name).expanduser() if name else None
