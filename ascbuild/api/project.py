"""The Python API. The commands are thin callers of it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ascbuild.api.describing import Description, Listing, describe, list_operators
from ascbuild.api.workspace import Workspace, check_limits, open_workspace
from ascbuild.builder import folder
from ascbuild.errors import RequestError
from ascbuild.progress import Progress

if TYPE_CHECKING:
    from ascbuild.api.compiling import CompileReport
    from ascbuild.api.running import RunResult
    from ascbuild.testing.results import TestReport

StrPath = str | os.PathLike[str]
Names = str | Sequence[str]


class Project:
    """A tree of operators. Every method reads the tree afresh, and raises `AscbuildError` for a bad request.

    An operator is given by its name, its type, its path below the root, or a glob; giving none means all.
    Methods import what they need, because NumPy and Jinja2 take longer to load than `list` takes to run.
    """

    def __init__(
        self, root: StrPath = ".", *, build_dir: StrPath | None = None, progress: Progress | None = None
    ) -> None:
        self.root = Path(root).expanduser().resolve()
        if not self.root.is_dir():
            raise RequestError(f"{self.root} is not a folder; point --root at a folder that holds operators")
        self.build_dir = folder.locate(self.root, Path(build_dir).expanduser() if build_dir else None)
        self._progress = progress or Progress()

    def list(self) -> Listing:
        """The operators, and whatever is wrong with any of them."""
        with self._open() as workspace:
            return list_operators(workspace)

    def show(self, op: str, *, soc: str | None = None) -> Description:
        """One operator's signature, variants and tiling keys."""
        with self._open() as workspace:
            return describe(workspace, op, soc)

    def compile(
        self,
        ops: Names = (),
        *,
        toolchain: str = "auto",
        socs: Names = (),
        dtypes: Names = (),
        jobs: int | None = None,
        dry_run: bool = False,
        timeout: float | None = None,
    ) -> CompileReport:
        """Build what is out of date. An operator that fails is reported, not raised."""
        from ascbuild.api.compiling import report_build
        from ascbuild.api.toolchains import choose_driver, make_builder

        check_limits(jobs, timeout)
        with self._open() as workspace:
            wanted, unplanned = workspace.jobs(_names(ops), _names(socs), _names(dtypes))
            driver, builder = choose_driver(workspace, toolchain), make_builder(workspace, jobs, timeout)
            build = builder.plan(driver, wanted) if dry_run else builder.build(driver, wanted)
            return report_build(workspace, driver, build, unplanned)

    def run(
        self,
        op: str,
        inputs: Mapping[str, Any],
        attrs: Mapping[str, Any] | None = None,
        *,
        backend: str = "auto",
        soc: str | None = None,
        output_dtypes: Mapping[str, str] | None = None,
        output_shapes: Mapping[str, Sequence[int]] | None = None,
        timeout: float | None = None,
    ) -> RunResult:
        """Run one operator on NumPy arrays or lists. A crash or a hang comes back as a finding."""
        from ascbuild.api.running import run_operator

        check_limits(None, timeout)
        with self._open() as workspace:
            return run_operator(
                workspace,
                op,
                inputs,
                attrs or {},
                backend=backend,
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
        socs: Names = (),
        dtypes: Names = (),
        keyword: str | None = None,
        cases: StrPath | None = None,
        shapes: Sequence[Sequence[int]] = (),
        jobs: int | None = None,
        timeout: float | None = None,
    ) -> TestReport:
        """Run each operator's cases and compare the outputs with its golden."""
        from ascbuild.api.testing import CaseChoice, check_operators

        check_limits(jobs, timeout)
        choice = CaseChoice(_names(dtypes), keyword, Path(cases) if cases else None, shapes)
        with self._open() as workspace:
            return check_operators(
                workspace, _names(ops), _names(socs), choice, backend=backend, parallel=jobs, timeout=timeout
            )

    def clean(self) -> bool:
        """Remove the build directory. False if there was none."""
        return folder.remove(self.build_dir, self._progress)

    def _open(self) -> AbstractContextManager[Workspace]:
        return open_workspace(self.root, self.build_dir, self._progress)


def _names(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
