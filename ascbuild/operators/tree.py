"""A tree of operators. Nothing is read until it is asked for."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ascbuild import reads, records
from ascbuild.errors import AscbuildError, OperatorError, RequestError, unknown_name
from ascbuild.files import digest
from ascbuild.operators import variants
from ascbuild.operators.bare_kernels import entry_sources
from ascbuild.operators.candidates import Candidate, find_candidates
from ascbuild.operators.communication import communicates, out_of_scope
from ascbuild.operators.enumerators import HOST_MACROS
from ascbuild.operators.folders import Folder, find_folders, is_source, repository_among
from ascbuild.operators.kernels import Kernels, read_dags
from ascbuild.operators.model import Kernel, Operator, Problem, Target, Variant
from ascbuild.operators.parts import Parts
from ascbuild.operators.programs import Program, find_programs, matching
from ascbuild.operators.repository import Repository
from ascbuild.resources import PACKAGE
from ascbuild.socs import Soc, families
from ascbuild.source import Dag, Reader
from ascbuild.source.ahead import reading_ahead

# experimental/<category>/<operator> is the deepest that an operator lies in its repository.
_REPOSITORY_DEPTH = 3


class _Listing(NamedTuple):
    operators: tuple[Operator, ...]
    problems: tuple[Problem, ...]
    programs: tuple[Program, ...]


class Tree:
    """A context manager that saves its caches on exit. It reads a file once, so make one for each command.

    All that it looks at goes through `reads`: on behalf of an operator's folder where only that one rests on it.
    """

    def __init__(self, root: Path, build_dir: Path, socs: Sequence[str] = ()) -> None:
        """`socs` are the families that the command is for. They choose among operators that share a name."""
        self._socs = socs
        self.root, self._build_dir = root.resolve(), build_dir.resolve()
        if not self.root.is_dir():
            raise RequestError(f"{root} is not a folder; give --root a folder that holds operators")
        self.reader = Reader(self._build_dir / "read")
        self._candidates: dict[Folder, list[Candidate]] = {}
        self._parts: dict[tuple[Path, str], Parts] = {}
        self._repositories: dict[Path, Repository] = {}
        self._kernels: dict[object, Kernels] = {}

    def __enter__(self) -> "Tree":
        return self

    def __exit__(self, *_: object) -> None:
        self.reader.save()

    @cached_property
    def operators(self) -> tuple[Operator, ...]:
        """Every operator that has a kernel, broken ones too."""
        found = [self._parts_of(candidate) for candidate in self._candidates_in(self._folders)]
        definitions = [(file, parts.host_include_dirs) for parts in found for file in parts.candidate.definitions]
        with reading_ahead(self.reader, definitions, HOST_MACROS):
            return tuple(map(self._operator, found))

    @cached_property
    @reads.on_behalf_of(reads.COMMON)
    def programs(self) -> tuple[Program, ...]:
        return tuple(find_programs(self._folders, self.reader))

    @property
    def has_operators(self) -> bool:
        return any(self._candidates_in([folder]) for folder in self._folders)

    def is_operator_folder(self, name: str) -> bool:
        """Tells, with no source read, that a name need not be looked for among the programs."""
        return any(folder.path.name == name and folder.names_its_operator for folder in self._folders)

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(Problem(op.path, message) for op in self.operators for message in self._faults(op))

    def listing(self) -> _Listing:
        """Remembered for as long as nothing that it rests on changes."""

        def read() -> _Listing:
            records.look_at_ourselves()
            return _Listing(self.operators, self.problems, self.programs)

        file = self.reader.folder / f"listing-{digest(str(self.root))[:16]}"
        return records.remembered(file, _Listing, read, digest(str(PACKAGE)))

    def select(self, patterns: Sequence[str]) -> list[Operator]:
        """The operators that names, types, paths or globs stand for; all of them if there are no patterns."""
        if not self.has_operators:
            if self.programs:
                raise RequestError(f"{self.root} has only programs, which `list`, `compile`, `run` and `test` take")
            raise RequestError(
                f"no operators in {self.root}. Looked for folders with a .cpp file under op_kernel/, and for .cpp or "
                ".asc files with a __global__ function, outside hidden folders and tests/. Give the tree with --root, "
                "or start an operator with `ascbuild new NAME`."
            )
        if not patterns:
            return list(self.operators)
        chosen = dict.fromkeys(candidate for pattern in patterns for candidate in self._match(pattern))
        return [self._operator(self._parts_of(candidate)) for candidate in chosen]

    def _operator(self, parts: Parts) -> Operator:
        with reads.on_behalf_of(parts.candidate.folder.path):
            return parts.operator

    def target(self, operator: Operator, soc: Soc) -> Target:
        with reads.on_behalf_of(operator.path):
            return self.with_value_reads(self._target(operator, soc))

    def with_value_reads(self, target: Target) -> Target:
        """The definition declares one with `ValueDepend`, or a registration with `[Tiling]InputsDataDependency`."""
        with reads.on_behalf_of(target.operator.path):
            registered = {
                self.reader.constant(word, source, target.host_include_dirs)
                for source in target.host_sources
                for op_type, word in self.reader.scan(source).value_reads
                if op_type == target.operator.type
            }
        read = (one.name for index, one in enumerate(target.inputs) if one.value_dependent or index in registered)
        return replace(target, read_by_host=tuple(read))

    def _target(self, operator: Operator, soc: Soc) -> Target:
        parts = self._parts[operator.path, operator.name]
        definition, folder = parts.definition(soc.name), parts.candidate.folder
        entry_file = parts.entry_file(soc.name)
        include_dirs = parts.kernel_include_dirs(entry_file)
        if definition.communicates or communicates(entry_file, include_dirs, self.reader):
            raise out_of_scope(operator.name)
        inputs, outputs = definition.tensors(soc.name)
        binaries = self._binary_json(parts, soc.name)
        listed = variants.from_binary_json(binaries, inputs, outputs) if binaries else ()
        settings = folder.cmake.kernel_settings(operator.type, soc.name)
        config = parts.repository.kernel_config(operator.type, soc.name)
        options = settings.get("OPTIONS") or config.compile_options.get(soc.name, [])
        auto_sync = config.auto_sync.get(soc.name, True) if isinstance(config.auto_sync, dict) else config.auto_sync
        host_sources = parts.host_sources(soc)
        return Target(
            operator=replace(operator, definition=parts.definition_file(soc.name)),
            soc=soc.name,
            inputs=inputs,
            outputs=outputs,
            attrs=definition.attrs(),
            variants=listed or variants.from_definition(inputs, outputs),
            entry_file=entry_file,
            entry_function=parts.entry_function(soc.name),
            kernel_include_dirs=include_dirs,
            kernel_options=(*options, *folder.cmake.project_options(operator.type, soc.name)),
            auto_sync=auto_sync and "false" not in map(str.lower, settings.get("AUTO_SYNC", [])),
            host_sources=host_sources,
            host_include_dirs=(*parts.host_dirs_for(host_sources), *parts.repository.staged_include_dirs(folder)),
            dependencies=folder.cmake.dependencies,
            config=tuple(definition.config(soc.name).items()),
            aclnn_type=folder.cmake.aclnn_type(operator.name),
            bypasses_inner_call=folder.cmake.aclnn_type(operator.name) == "aclnn_inner" and folder.launches_by_hand,
            strict_formats=definition.strict_formats,
            launches_empty=definition.launches_empty,
            impl_mode=(settings.get("IMPL_MODE") or ["high_performance"])[0].partition(",")[0],
        )

    def bare_sources(self) -> dict[Path, str]:
        """The sources with `__global__` functions and no definition, each with its operator's or program's name."""
        found = {
            file: program.name for program in self.programs for file in entry_sources(program.sources, self.reader)
        }
        candidates = self._candidates_in(one for one in self._folders if not one.names_its_operator)
        for candidate in (one for one in candidates if not one.definitions):
            own = [candidate.lone_kernel] if candidate.lone_kernel else candidate.folder.kernel_files
            found |= dict.fromkeys(entry_sources(list(filter(is_source, own)), self.reader), candidate.name)
        return found

    def defines(self, name: str) -> bool:
        return any(one.definitions and one.name == name for one in self._candidates_in(self._folders))

    def folder_of(self, source: Path) -> Folder:
        holders = [one for one in self._folders if source.is_relative_to(one.path)]
        return holders[-1] if holders else Folder(source.parent, is_flat=True)

    def bare_include_dirs(self, source: Path, configured: Sequence[Path]) -> tuple[Path, ...]:
        """For a source that is compiled with no definition."""
        folder = self.folder_of(source)
        with reads.on_behalf_of(folder.path):
            known = (folder.kernel_dir, *configured)
            return (*known, *self._repository(folder).shared_headers.folders_for([source], folder.path, known))

    def kernel(self, target: Target, variant: Variant, soc: Soc) -> Kernel:
        key = (target.entry_file, target.operator.name, target.kernel_include_dirs, target.kernel_options, soc.chip)
        with reads.on_behalf_of(target.operator.path):
            if key not in self._kernels:
                self._kernels[key] = Kernels(self.reader, target, soc)
            return self._kernels[key].of(variant)

    def dags(self, target: Target, variant: Variant, soc: Soc) -> tuple[Dag, ...]:
        """The DAGs that the entry uses. Empty if they cannot be read."""
        try:
            kernel = self.kernel(target, variant, soc)
        except AscbuildError:
            return ()
        return read_dags(self.reader, target, variant, kernel, soc)

    def _faults(self, operator: Operator) -> list[str]:
        parts = self._parts[operator.path, operator.name]
        faults = [] if parts.is_launched_directly else parts.unreadable
        try:
            for name in operator.socs:
                parts.definition(name).attrs()
            for soc in families():
                if soc.name in operator.socs:
                    parts.definition(soc.name).tensors(soc.name)
                    parts.entry_file(soc.name)
        except OperatorError as error:
            faults.append(str(error))
        if operator.definition and not operator.tiling:
            faults.append(f"no tiling is registered for {operator.type}; add IMPL_OP_OPTILING({operator.type})")
        return faults

    @staticmethod
    def _binary_json(parts: Parts, soc: str) -> Path | None:
        folder = parts.candidate.host.host_dir / "config" / soc
        files = [folder / entry.name for entry in reads.entries(folder) if entry.name.endswith("_binary.json")]
        named = [file for file in files if file.name == f"{parts.candidate.name}_binary.json"]
        return next(iter(named if named or parts.candidate.shares_folder else files), None)

    def _match(self, pattern: str) -> list[Candidate]:
        path = Path(os.path.normpath(self.root / pattern))
        at_path = self._candidates_in(folder for folder in self._folders if folder.path == path)
        if at_path and ("/" in pattern or len(at_path) == 1):
            return at_path
        # A folder that is named for another operator need not be read.
        likely = (folder for folder in self._folders if folder.path.name == pattern or not folder.names_its_operator)
        found = [] if "/" in pattern else [one for one in self._candidates_in(likely) if one.name == pattern]
        found = found or [
            one for one in self._candidates_in(self._folders) if pattern and pattern in (one.name, one.type)
        ]
        if len(found) > 1 and (narrowed := self._one_for_each_soc(found)):
            return narrowed
        if len(found) > 1:
            paths = ", ".join(self._relative(one) for one in found)
            raise RequestError(f"'{pattern}' fits {len(found)} operators: {paths}. Give one of these paths.")
        if found:
            return found
        known = self._candidates_in(self._folders)
        spellings = {one: (one.name, one.type or one.name, self._relative(one)) for one in known}
        found = [one for one in known if pattern and one.folder.path.is_relative_to(path)]
        found = found or [one for one in known if any(fnmatchcase(name, pattern) for name in spellings[one])]
        if not found and matching(self.programs, pattern, self.root):
            raise RequestError(f"'{pattern}' is a program, which only `compile`, `run` and `test` take")
        if not found:
            known_names = (names[2 * ("/" in pattern)] for names in spellings.values())
            raise RequestError(unknown_name("operator", pattern, (*known_names, *(one.name for one in self.programs))))
        return found

    @reads.on_behalf_of(reads.COMMON)
    def _one_for_each_soc(self, namesakes: list[Candidate]) -> list[Candidate]:
        """Empty if the SoCs leave a doubt, as a definition that cannot be read does."""
        if not self._socs or any(self._parts_of(one).unreadable for one in namesakes):
            return []
        serving = [[one for one in namesakes if soc in self._parts_of(one).socs] for soc in self._socs]
        return [] if any(len(some) > 1 for some in serving) else [one for some in serving for one in some]

    def _relative(self, candidate: Candidate) -> str:
        return str(candidate.folder.path.relative_to(self.root))

    @cached_property
    @reads.on_behalf_of(reads.COMMON)
    def _folders(self) -> list[Folder]:
        return find_folders(self.root, self._build_dir)

    def _candidates_in(self, folders: Iterable[Folder]) -> list[Candidate]:
        found = []
        for folder in folders:
            if folder not in self._candidates:
                with reads.on_behalf_of(folder.path):
                    candidates = find_candidates(folder, self.reader, self._folders)
                self._candidates[folder] = [one for one in candidates if not self._is_in_program(one)]
            found += self._candidates[folder]
        return found

    def _is_in_program(self, candidate: Candidate) -> bool:
        if candidate.definitions:
            return False
        kernels = {candidate.lone_kernel} if candidate.lone_kernel else set(candidate.folder.kernel_files)
        return any(not kernels.isdisjoint(program.sources) for program in self.programs)

    def _parts_of(self, candidate: Candidate) -> Parts:
        key = (candidate.folder.path, candidate.name)
        if key not in self._parts:
            self._parts[key] = Parts(candidate, self._repository(candidate.folder), self.reader)
        return self._parts[key]

    def _repository(self, folder: Folder) -> Repository:
        above = folder.path.parents[:_REPOSITORY_DEPTH]
        top = repository_among(above)
        top = top or next((one for one in above if self.root.is_relative_to(one) and reads.exists(one / ".git")), None)
        depth = _REPOSITORY_DEPTH
        if top is None:
            # With nothing to mark a repository, an operator's own folder still has its siblings.
            top, depth = (self.root.parent, 1) if folder.path == self.root else (self.root, -1)
        if top not in self._repositories:

            def folders() -> list[Folder]:
                return self._folders if top == self.root else find_folders(top, self._build_dir, depth)

            self._repositories[top] = Repository(top, folders, self.reader, self._build_dir)
        return self._repositories[top]
