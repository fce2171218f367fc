"""Reads what the numpy backend runs: an operator's host code, and its kernel for one variant and key."""

import threading
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from ascbuild.backends.numpy.device import KERNEL_NATIVES
from ascbuild.backends.numpy.host import HOST_NATIVES
from ascbuild.builder.missing import missing_name
from ascbuild.builder.plan import Job
from ascbuild.builder.rules import Rules, as_error
from ascbuild.builder.templates import render
from ascbuild.builder.ub_variables import variable_in_ub
from ascbuild.errors import AscbuildError, OperatorError, UnsupportedError
from ascbuild.files import shown
from ascbuild.operators import Tree
from ascbuild.operators.kernels import kernel_macros, macros_after
from ascbuild.operators.model import Kernel, TilingKey, Variant
from ascbuild.resources import CPU_TOOLCHAIN
from ascbuild.source.interpreter.linking import Linked
from ascbuild.source.program import Program

ELSEWHERE = "--backend cpu, with g++ or clang installed, would run it"
_HOST_RUNTIME = CPU_TOOLCHAIN / "runtime/host"
_SHOWN_PROBLEMS = 8
# A linked program takes megabytes, and a tree has hundreds. Cases come operator by operator.
_REMEMBERED = 48

T = TypeVar("T")


class Sources:
    """Remembers the latest results and failures. Safe to use from several threads."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._rules = tree, Rules(tree)
        self._lock = threading.RLock()
        self._known: dict[Hashable, Any] = {}

    def place(self, where: str) -> str:
        """`file:line: ` as the user would write it, or nothing."""
        file, _, line = where.rpartition(":")
        return f"{shown(Path(file), self._tree.root)}:{line}: " if where else ""

    def keys(self, job: Job, variant: Variant) -> Kernel:
        return self._once(("keys", id(job), variant), lambda: self._tree.kernel(job.target, variant, job.soc))

    def check_rules(self, job: Job, variant: Variant) -> None:
        """Under all of its keys, as a compile would."""

        def check() -> None:
            subjects = self._rules.subjects(job, {variant: self.keys(job, variant)}).get(variant, ())
            if breaches := [breach for subject in subjects for breach in self._rules.breaches(subject)]:
                raise as_error(breaches, self._tree.root)

        self._once(("rules", id(job), variant), check)

    def host(self, job: Job) -> Linked:
        def read() -> Linked:
            target, macros = job.target, macros_after((*job.target.host_options(), *job.settings.flags), {})
            own = self._host_programs(target.host_sources, target.host_include_dirs, macros)
            runtime = self._once("runtime", lambda: self._host_programs(sorted(_HOST_RUNTIME.glob("*.cpp")), (), {}))
            return Linked(self._checked([*runtime, *own]), HOST_NATIVES)

        return self._once(("host", id(job)), read)

    def kernel(self, job: Job, variant: Variant, key: TilingKey) -> Linked:
        def read() -> Linked:
            target, kernel = job.target, self.keys(job, variant)
            if variable := variable_in_ub(self._tree.reader, target):
                raise UnsupportedError(
                    f"{self.place(variable)}the numpy backend has no __ubuf__ variables; {ELSEWHERE}"
                )
            macros = kernel_macros(target, variant, job.soc)
            if kernel.reads_key_macro:
                macros["TILING_KEY_VAR"] = f"{key.key}UL"
            shape_buffer = any(output.computed_shape for output in target.outputs)
            text = render(
                "reader/kernel.cpp.j2",
                entry_file=target.entry_file,
                entry=target.entry_function,
                argument_count=len(target.inputs) + len(target.outputs) + shape_buffer + 2,
                structs=kernel.host_structs,
                tiling_struct=kernel.struct_read_under(key),
                key=key,
            )
            program = self._tree.reader.program(text, target.kernel_include_dirs, macros, is_host=False)
            return Linked(self._checked([program]), KERNEL_NATIVES)

        return self._once(("kernel", id(job), variant, key.key), read)

    def _host_programs(self, sources: Sequence[Path], folders: Sequence[Path], macros: dict[str, str]) -> list[Program]:
        texts = (f'#include <ascbuild/host/prelude.h>\n#include "{source}"\n' for source in sources)
        return [self._tree.reader.program(text, folders, macros, is_host=True) for text in texts]

    def _checked(self, programs: Sequence[Program]) -> Sequence[Program]:
        """Clang drops what it cannot parse without a word, so after any error nothing is evaluated."""
        problems = list(dict.fromkeys(problem for program in programs for problem in program.problems))
        # Other errors usually follow from what is missing.
        for problem in problems:
            if feature := missing_name(problem.text):
                raise UnsupportedError(f"{self.place(problem.where)}ascbuild does not implement {feature}", [feature])
        if lacking := next((problem for problem in problems if problem.is_ours), None):
            cause = f"{self.place(lacking.where)}{lacking.text}"
            raise UnsupportedError(f"{cause}. The numpy backend has only part of the standard library; {ELSEWHERE}")
        if problems:
            lines = [f"{self.place(problem.where)}error: {problem.text}" for problem in problems[:_SHOWN_PROBLEMS]]
            raise OperatorError("\n".join(lines))
        return programs

    def _once(self, key: Hashable, read: Callable[[], T]) -> T:
        with self._lock:
            if key not in self._known:
                try:
                    self._known[key] = read()
                except AscbuildError as error:
                    self._known[key] = error
            known = self._known[key] = self._known.pop(key)
            if len(self._known) > _REMEMBERED:
                del self._known[next(iter(self._known))]
        if isinstance(known, AscbuildError):
            raise known
        return known  # type: ignore[no-any-return]
