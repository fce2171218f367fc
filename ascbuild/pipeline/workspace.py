"""What every operation starts from: the tree, its settings and its build directory."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ascbuild.builder import folder
from ascbuild.builder.cmake.operators import CMakeProjects
from ascbuild.builder.mirror import Mirror
from ascbuild.builder.plan import Job
from ascbuild.builder.report import Failure
from ascbuild.dtypes import find_dtype
from ascbuild.errors import AscbuildError, OperatorError, RequestError, UnsupportedError, unknown_name
from ascbuild.files import shown, with_shown_paths
from ascbuild.hosts.base import Host
from ascbuild.hosts.local import LocalHost
from ascbuild.operators import Tree
from ascbuild.operators.model import Operator
from ascbuild.pipeline.sharding import Shard
from ascbuild.progress import Progress
from ascbuild.settings import FILE_NAME, ProjectSettings
from ascbuild.socs import Soc, families, find_soc

if TYPE_CHECKING:
    from ascbuild.packaging.package import Package


@dataclass(frozen=True)
class Workspace:
    tree: Tree
    build_dir: Path
    settings: ProjectSettings
    progress: Progress
    host: Host
    """Where kernels run: this machine, or the one that --remote names. It connects when first used."""
    mirror: Mirror | None = None
    """With a remote host, runs the build steps that belong there."""
    device_soc: Soc | None = None
    package: "Package | None" = None
    """With --package: jobs are only what it holds."""
    cmake: CMakeProjects | None = None
    """Without it, no CMake file is executed."""

    def one_job(self, op: str, soc: str | None) -> Job:
        chip = find_soc(soc) if soc else None
        operators = self.tree.select([op])
        if len(operators) > 1:
            paths = ", ".join(shown(operator.path, self.tree.root) for operator in operators[:8])
            raise RequestError(f"'{op}' fits {len(operators)} operators ({paths}); name one")
        self._check_settings(operators)
        return self.job(operators[0], chip or self._default_soc(operators[0]), ())

    def selected(self, ops: Sequence[str]) -> list[Operator]:
        return self.tree.select(ops) if ops or not self.package else self.package.find_in(self.tree)

    def named(self, ops: Sequence[str]) -> set[Operator]:
        """Those that were asked for one by one, and not by a glob."""
        return {op for name in ops if not set("*?[") & set(name) for op in self.tree.select([name])}

    def jobs(self, ops: Sequence[str], socs: Sequence[str], dtypes: Sequence[str]) -> tuple[list[Job], list[Failure]]:
        """An operator that lacks a wanted SoC or dtype is left out; it is an error only if it was named."""
        chips: list[Soc | None] = list({soc.name: soc for soc in map(find_soc, socs)}.values())
        wanted_dtypes = [find_dtype(dtype).name for dtype in dtypes]
        named = self.named(ops)
        jobs: list[Job] = []
        failures: list[Failure] = []
        lacking: list[RequestError] = []
        selected = self.selected(ops)
        self._check_settings(selected)
        for operator in selected:
            reasons, count = [], len(jobs) + len(failures)
            for chip in chips or [*self._shipped_socs(operator)] or [None]:
                try:
                    jobs.append(self.job(operator, chip or self._default_soc(operator), wanted_dtypes))
                except NotOfferedError as error:
                    reasons.append(error)
                except (OperatorError, UnsupportedError) as error:
                    error.args = (with_shown_paths(str(error), self.tree.root),)
                    failures.append(Failure(operator.name, chip.name if chip else "", error, operator=operator))
            if operator in named and len(jobs) + len(failures) == count:
                raise reasons[0]
            lacking += reasons
        if lacking and not jobs and not failures:
            raise RequestError(f"no operator has what was asked for; {lacking[0]}")
        for reason in lacking if len(lacking) <= 5 else [f"{len(lacking)} that lack the SoC or dtype"]:
            self.progress.note(f"left out: {reason}")
        return jobs, failures

    def own_part(
        self, shard: Shard | None, ops: Sequence[str], jobs: list[Job], failures: list[Failure]
    ) -> tuple[list[Job], list[Failure]]:
        """Operators are dealt out in the order of their paths.

        The deal ignores what they support: the default SoC may follow the machine, and all machines must deal alike.
        """
        if shard is None:
            return jobs, failures
        ordered = sorted(self.selected(ops), key=lambda operator: (operator.path.parts, operator.name))
        own = set(ordered[shard.index - 1 :: shard.count])
        self.progress.note(f"shard {shard}: {len(own)} of {len(ordered)} operators")
        return [job for job in jobs if job.target.operator in own], [f for f in failures if f.operator in own]

    def unused_settings(self, seen: Sequence[Operator]) -> list[str]:
        """A message for each [operators.NAME] that names none. The whole tree is read only if there may be one."""
        messages = []
        for name in sorted(self.settings.named.keys() - {operator.name for operator in seen}):
            with suppress(RequestError):
                if name in (operator.name for operator in self.tree.select([name])):
                    continue
            names = [one.name for one in self.tree.operators] + [one.name for one in self.tree.programs]
            if name not in names:
                messages.append(f"[operators.{name}] has no effect: {unknown_name('operator', name, names)}")
        return messages

    def _check_settings(self, seen: Sequence[Operator]) -> None:
        if messages := self.unused_settings(seen):
            raise RequestError(f"{FILE_NAME}: {messages[0]}")

    def _shipped_socs(self, operator: Operator) -> list[Soc]:
        """Those in the package that can run here, newest first."""
        held = self.package.socs(operator.name) if self.package else ()
        return [soc for soc in families() if soc.name in held and self.device_soc in (None, soc)]

    def _default_soc(self, operator: Operator) -> Soc:
        configured = self.settings.for_operator(operator.name, operator.path).soc
        shipped = self._shipped_socs(operator)
        if shipped and not (configured and any(soc.name == find_soc(configured).name for soc in shipped)):
            return shipped[0]
        if configured:
            return find_soc(configured)
        if self.device_soc:
            return self.device_soc
        if operator.socs and not any(soc.name in operator.socs for soc in families()):
            raise UnsupportedError(f"{operator.name} is only for {', '.join(operator.socs)}, which ascbuild lacks")
        return next((soc for soc in families() if soc.name in operator.socs), families()[0])

    def job(self, operator: Operator, soc: Soc, dtypes: Sequence[str]) -> Job:
        if self.package and (reason := self.package.lacks_operator(operator.name, soc.name)):
            raise NotOfferedError(reason)
        settings = self.settings.for_operator(operator.name, operator.path)
        if operator.socs and soc.name not in operator.socs:
            origin = f"; {FILE_NAME} chose that, and --soc overrides it" * (
                soc == (settings.soc and find_soc(settings.soc))
            )
            raise NotOfferedError(
                f"{operator.name} does not support {soc.name}, only {', '.join(operator.socs)}{origin}"
            )
        target = self.tree.target(operator, soc)
        target = self.cmake.completed(target, soc) if self.cmake else target
        include_dirs = tuple(map(Path, settings.include_dirs))
        macros = tuple(flag for flag in settings.flags if flag.startswith(("-D", "-U")))
        target = replace(
            target,
            kernel_include_dirs=target.kernel_include_dirs + include_dirs,
            kernel_options=target.kernel_options + macros,
            host_include_dirs=target.host_include_dirs + include_dirs,
            host_sources=tuple(dict.fromkeys((*target.host_sources, *map(Path, settings.host_sources)))),
        )
        if settings.host_sources or include_dirs:
            target = self.tree.with_value_reads(target)
        variants = tuple(variant for variant in target.variants if not dtypes or any(map(variant.starts_with, dtypes)))
        if not variants:
            tensors = (*target.inputs, *target.outputs)
            others = f"only for {', '.join(dict.fromkeys(tensors[0].dtypes))}" if tensors else "as it has no tensors"
            raise NotOfferedError(f"{operator.name} has no variant for {' or '.join(dtypes)}, {others}")
        if self.package:
            variants = tuple(variant for variant in variants if self.package.kernels(target, variant))
            if not variants:
                raise NotOfferedError(self.package.lacks(target, " or ".join(dtypes) or "matching"))
        return Job(target, soc, variants, settings, self.tree.root if self.package else None)


class NotOfferedError(RequestError):
    """An operator lacks a SoC or a dtype."""


@contextmanager
def open_workspace(
    root: Path,
    build_dir: Path,
    progress: Progress,
    opened: AbstractContextManager[Host] | None = None,
    socs: Sequence[str | None] = (),
) -> Iterator[Workspace]:
    """`opened` gives the host, which is otherwise this machine. `socs` are those that the command asks for."""
    settings = ProjectSettings(root)
    wanted = [find_soc(name).name for name in (socs if any(socs) else [settings.soc]) if name]
    folder.create(build_dir)
    with Tree(root, build_dir, wanted) as tree, opened or LocalHost() as host:
        try:
            mirror, cmake = None if host.is_local else Mirror(host), CMakeProjects(tree, build_dir, progress)
            yield Workspace(tree, build_dir, settings, progress, host, mirror, cmake=cmake)
        except AscbuildError as error:
            error.args = (with_shown_paths(str(error), root),)
            raise
