"""The command line that repeats one case."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ascbuild.api.sharding import Shard
from ascbuild.api.workspace import Workspace
from ascbuild.backends.call import Shape
from ascbuild.builder.folder import DEFAULT_NAME
from ascbuild.builder.plan import Job
from ascbuild.errors import RequestError
from ascbuild.files import shown
from ascbuild.settings import DEFAULT_MAX_ELEMENTS
from ascbuild.socs import families
from ascbuild.testing.suites import Suite


@dataclass(frozen=True)
class TestRequest:
    dtypes: Sequence[str]
    keyword: str | None
    file: Path | None
    shapes: Sequence[Sequence[int]]
    max_elements: int
    method: str
    golden: str | None
    junit: Path | None
    html: Path | None
    shard: Shard | None = None

    def named_golden(self) -> tuple[Path, str | None] | None:
        """`FILE:FUNCTION`, or a file that registers its golden."""
        if self.golden is None:
            return None
        name, _, function = self.golden.rpartition(":")
        has_function = name and function.isidentifier()
        file = Path(name if has_function else self.golden)
        if not file.is_file():
            raise RequestError(f"--golden takes FILE:FUNCTION, and there is no file {file}")
        return file.resolve(), function if has_function else None


def case_command(given_shapes: Sequence[Sequence[int]], suite: Suite, case: str, shape: Shape | None) -> str:
    shapes = given_shapes if shape is None else [shape]
    words = [word for sizes in shapes for word in ("--shape", ",".join(map(str, sizes)) or "()")]
    return shlex.join([*suite.command, *words, "-k", case])


def suite_command(workspace: Workspace, job: Job, request: TestRequest) -> list[str]:
    """All but the choice of backend and of case."""
    operator, soc = job.target.operator, job.soc
    root, here = workspace.tree.root, Path.cwd()
    try:
        unique = workspace.tree.select([operator.name]) == [operator]
    except RequestError:
        unique = False
    command = ["ascbuild", "test", operator.name if unique else shown(operator.path, root)]
    if root != here:
        command += ["--root", shown(root, here)]
    if workspace.build_dir != root / DEFAULT_NAME:
        command += ["--build-dir", shown(workspace.build_dir, here)]
    command += workspace.host.arguments
    if workspace.package:
        command += ["--package", str(workspace.package.source)]
    if request.file:
        command += ["--cases", str(request.file)]
    if request.golden:
        command += ["--golden", request.golden]
    if request.method != "strict":
        command += ["--compare", request.method]
    if request.max_elements != DEFAULT_MAX_ELEMENTS:
        command += ["--max-elements", str(request.max_elements)]
    return [*command, "--soc", soc.name if soc in families() else soc.chip]
