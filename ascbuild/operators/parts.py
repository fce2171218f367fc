"""Which files play which part in an operator."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import cast

from ascbuild import reads
from ascbuild.errors import OperatorError, RequestError
from ascbuild.operators.bare_kernels import is_launched, needs_definition
from ascbuild.operators.candidates import Candidate, snake_case
from ascbuild.operators.definition import Definition
from ascbuild.operators.enumerators import HOST_MACROS
from ascbuild.operators.folders import Folder, is_source, list_sources
from ascbuild.operators.model import Operator
from ascbuild.operators.repository import Repository
from ascbuild.operators.test_files import find_test_files
from ascbuild.socs import Soc, families
from ascbuild.source import Reader
from ascbuild.source.scan import mentions

_ARCH_FOLDER = re.compile(r"arch\d+")
_SHARED_HEADERS = re.compile(r"(/common|/utils)/inc(?:lude)?(?=/|$)")
_ARCH_SUFFIX = re.compile(r"_arch\d+$")


class Parts:
    def __init__(self, candidate: Candidate, repository: Repository, reader: Reader) -> None:
        self.candidate, self.repository, self._reader = candidate, repository, reader
        self._folder, self._host, self._type = candidate.folder, candidate.host, candidate.type

    @property
    @reads.once
    def host_include_dirs(self) -> tuple[Path, ...]:
        return self._with_shared(self.candidate.definitions, self.repository.host_include_dirs(self._host))

    def _with_shared(self, sources: Sequence[Path], known: Sequence[Path]) -> tuple[Path, ...]:
        return (*known, *self.repository.shared_headers.folders_for(sources, self._host.path, known))

    @property
    def socs(self) -> tuple[str, ...]:
        readable = (one for one in self._definitions.values() if isinstance(one, Definition))
        return tuple(dict.fromkeys(soc for one in readable for soc in one.socs))

    @property
    def unreadable(self) -> list[str]:
        """What is wrong with each definition that cannot be used."""
        if not self.candidate.definitions:
            other_way = ", or launch it from Python with Project.launch" * bool(self._bare_source)
            return [
                f"{self.candidate.name} has a kernel but no definition: no file in {self._host.host_dir} has "
                f"OP_ADD(...). Add an OpDef class that declares its inputs, outputs and SoCs{other_way}."
            ]
        return [one for one in self._definitions.values() if isinstance(one, str)]

    @property
    def is_launched_directly(self) -> bool:
        return bool(self.candidate.lone_kernel) and is_launched(self._folder, self._reader)

    @property
    def _bare_source(self) -> Path | None:
        file = self.candidate.lone_kernel
        return file if file and (self.is_launched_directly or not needs_definition(file, self._reader)) else None

    def definition_file(self, soc: str) -> Path:
        """Of those that name the SoC, one in its arch folder, else the first."""
        naming = [file for file, one in self._definitions.items() if isinstance(one, Definition) and soc in one.socs]
        if not naming and self.unreadable:
            raise OperatorError(self.unreadable[0])
        if not naming:
            raise RequestError(f"{self.candidate.name} does not support {soc}; it has {', '.join(self.socs)}")
        archs = [arch for family in families() if family.name == soc for arch in family.arch_folders]
        return next((file for file in naming if file.parent.name in archs), naming[0])

    def definition(self, soc: str) -> Definition:
        return cast(Definition, self._definitions[self.definition_file(soc)])

    @property
    @reads.once
    def _definitions(self) -> dict[Path, Definition | str]:
        return {file: self._read_definition(file) for file in self.candidate.definitions}

    def _read_definition(self, file: Path) -> Definition | str:
        found = self._reader.definitions(file, self.host_include_dirs, HOST_MACROS)
        if self._type not in found.read:
            reason = found.refused.get(self._type) or found.first_error or f"{file}: its OP_ADD is not compiled"
            return f"cannot read the definition of {self._type}: {reason}"
        definition = Definition(file, found.read[self._type])
        return definition if definition.socs else f'{file} names no SoC; add AICore().AddConfig("<soc>")'

    @property
    @reads.once
    def operator(self) -> Operator:
        kernel_side, scan = self._kernel_side(), self._reader.scan
        host_side = self._own_host_files
        tiling, shapes = self._find(self._tiles), self._find(self._infers)
        used = {name for file in kernel_side for name in scan(file).uses_structs}
        golden, cases = find_test_files(self._folder.path, self.candidate.name)
        if not (golden or cases) and self._host != self._folder and not self._host.has_kernel_dir:
            golden, cases = find_test_files(self._host.path, self.candidate.name)
        return Operator(
            name=self.candidate.name,
            type=self._type,
            path=self._folder.path,
            socs=self.socs,
            kernels=tuple(file for file in kernel_side if self._is_kernel(file)),
            dags=tuple(file for file in kernel_side if "dag" in scan(file).marks),
            tiling_keys=tuple(file for file in kernel_side if "key" in scan(file).marks),
            structs=tuple(
                file
                for file in dict.fromkeys(kernel_side + host_side)
                if "host_struct" in scan(file).marks or used.intersection(scan(file).records)
            ),
            definition=next(iter(self.candidate.definitions), None),
            tiling=tuple(tiling),
            shape_inference=tuple(shapes),
            golden=golden,
            cases=cases,
            bare_source=self._bare_source,
        )

    def entry_function(self, soc: str) -> str:
        return self.definition(soc).config(soc).get("opInterface.value") or snake_case(self._type)

    def entry_file(self, soc: str) -> Path:
        folder, op_file = self._folder, self.definition(soc).config(soc).get("opFile.value")
        named = folder.cmake.kernel_file(self._type, soc) or (op_file and f"{op_file}.cpp")
        file = folder.kernel_dir / (named or f"{snake_case(self._type)}.cpp")
        if not named and len(self.candidate.definitions) > 1:
            twin = folder.kernel_dir / self.definition_file(soc).parent.relative_to(self._host.host_dir) / file.name
            file = twin if reads.is_file(twin) and "entry" in self._reader.scan(twin).marks else file
        if reads.is_file(file) and (named or not folder.is_flat or self._is_kernel(file)):
            return file
        function = self.entry_function(soc)
        holders = [one for one in folder.kernel_files if is_source(one) and function in self._reader.scan(one).entries]
        if not named and len(holders) == 1:
            return holders[0]
        raise OperatorError(
            f"the kernel file of {self._type} for {soc} is missing: {file}. Create it, or name the right one with "
            'ExtendCfgInfo("opFile.value", ...) in the definition or KERNEL_SRC in CMakeLists.txt.'
        )

    @property
    @reads.once
    def linked_include_dirs(self) -> tuple[Path, ...]:
        """Tiling code also finds the host headers of its dependencies by their bare names."""
        known = (*self.host_include_dirs, *(other.host_dir for other in self.repository.dependencies_of(self._host)))
        own = [file for file in self._own_host_files if is_source(file) and self._is_host_code(file)]
        return self._with_shared([*own, *self._find(self._tiles), *self._find(self._infers)], known)

    def host_dirs_for(self, sources: Sequence[Path]) -> tuple[Path, ...]:
        """A neighbour's source, linked for a header's sake, may need folders that the operator's own do not."""
        return self._with_shared(sources, self.linked_include_dirs)

    def kernel_include_dirs(self, entry_file: Path) -> tuple[Path, ...]:
        return self._with_shared([entry_file], self.repository.kernel_include_dirs(self._folder))

    def host_sources(self, soc: Soc) -> tuple[Path, ...]:
        own = [file for file in self._own_host_files if is_source(file) and self._is_built(file, self._host, soc)]
        sources = [file for file in own if file in self.candidate.definitions or self._is_host_code(file)]
        sources += self._find(self._tiles, soc) + self._find(self._infers, soc)
        sources += [
            file
            for other in self.repository.dependencies_of(self._host)
            for file in other.host_files
            if is_source(file) and _serves(file, other, soc) and self._type in self._reader.scan(file).tiling_templates
        ]
        sources = list(dict.fromkeys(sources))
        has_tiling = any(self._type in self._reader.scan(file).tiles for file in sources)

        def link(files: Iterable[Path]) -> bool:
            count = len(sources)
            for file in files:
                is_rival = has_tiling and self._type in self._reader.scan(file).tiles
                if file not in sources and not is_rival and not self._is_replaced(file, soc):
                    sources.append(file)
            return len(sources) > count

        visited: set[Path] = set()
        has_grown = True
        while has_grown:
            closure = self._reader.closure(sources, self.host_dirs_for(sources))
            headers = [file for file in closure if not is_source(file)]
            found = [file for header in headers if header not in visited for file in self._implementing(header)]
            visited.update(headers)
            has_grown = link(found) or link(self._defining_the_rest(headers, sources))
        included = {file for one in sources for file in self._included_sources(one)}
        return tuple(file for file in sources if file not in included)

    def _is_built(self, file: Path, folder: Folder, soc: Soc) -> bool:
        if len(self.candidate.definitions) == 1 or folder != self._host:
            return _serves(file, folder, soc)
        is_beside = file.parent == self.definition_file(soc.name).parent
        return (is_beside or _serves(file, folder, soc)) and not self._is_replaced(file, soc)

    def _is_replaced(self, file: Path, soc: Soc) -> bool:
        """Whether it goes with another SoC's definition, or the folder of this SoC's has a file in its place."""
        if len(self.candidate.definitions) == 1:
            return False
        chosen, top = self.definition_file(soc.name), self._host.host_dir
        others = [one for one in self.candidate.definitions if one != chosen]
        if file in others or any(file.is_relative_to(o.parent) and not chosen.is_relative_to(o.parent) for o in others):
            return True
        if file.is_relative_to(chosen.parent) or not file.is_relative_to(top):
            return False
        beside = [one for one in self._host.host_files if is_source(one) and one.is_relative_to(chosen.parent)]
        roles = [role for role in (self._tiles, self._infers) if role(file)]
        return any(one.name == file.name or any(role(one) for role in roles) for one in beside)

    def _included_sources(self, file: Path) -> list[Path]:
        names = [name for name in self._reader.scan(file).includes if is_source(Path(name))]
        return [(folder / name).resolve() for name in names for folder in (file.parent, *self.host_include_dirs)]

    def _implementing(self, header: Path) -> list[Path]:
        """The host files that have a header's name, or define the members of its classes."""
        scan = self._reader.scan
        return [
            file
            for file in self._sources_near(header)
            if header.stem in (file.stem, _ARCH_SUFFIX.sub("", file.stem))
            or (set(scan(header).records).intersection(scan(file).implements) and self._reaches(file, header))
        ]

    def _defining_the_rest(self, headers: Sequence[Path], sources: Sequence[Path]) -> Iterator[Path]:
        """The host files with the headers' functions that the sources, as they are by then, use and do not define."""
        scan = self._reader.scan
        for header in (header for header in headers if scan(header).prototypes):
            for file in self._sources_near(header):
                offered = set(scan(header).prototypes).intersection(scan(file).functions)
                lacking = offered.difference(*(scan(one).functions for one in sources))
                if any(mentions(reads.read(one), name) for name in lacking for one in sources):
                    yield file

    def _sources_near(self, header: Path) -> list[Path]:
        if {"op_kernel", "op_api"} & set(header.parts[len(self.repository.path.parts) :]):
            return []
        folders = dict.fromkeys([header.parent, Path(_SHARED_HEADERS.sub(r"\1/src", str(header.parent)))])
        files = (file for folder in folders for file in list_sources(folder, recursive=False))
        return [file for file in files if is_source(file) and "entry" not in self._reader.scan(file).marks]

    def _reaches(self, file: Path, header: Path) -> bool:
        """By name, since another operator's file may need include folders that this one lacks."""
        reached = self._reader.closure([file], self.linked_include_dirs)
        includes = (include for one in reached for include in self._reader.scan(one).includes)
        return any(include.rpartition("/")[2] == header.name for include in includes)

    def _is_kernel(self, file: Path) -> bool:
        is_entry = file == self.candidate.lone_kernel or "entry" in self._reader.scan(file).marks
        return is_entry or (is_source(file) and not self._folder.is_flat)

    def _is_host_code(self, file: Path) -> bool:
        by_name = any(word in file.stem for word in ("tiling", "infershape")) or "op_tiling" in file.parts[-4:]
        return by_name and "entry" not in self._reader.scan(file).marks

    def _tiles(self, file: Path) -> bool:
        scan = self._reader.scan(file)
        in_definition = file in self.candidate.definitions and "sets_tiling" in scan.marks
        return in_definition or self._type in scan.tiles + scan.tiling_templates

    def _infers(self, file: Path) -> bool:
        scan = self._reader.scan(file)
        return self._type in scan.infers or (file in self.candidate.definitions and "sets_shape" in scan.marks)

    def _find(self, registers: Callable[[Path], bool], soc: Soc | None = None) -> list[Path]:
        """The operator's own files that register something for its type, and failing that a neighbour's."""

        def within(folder: Folder) -> list[Path]:
            found = [file for file in folder.host_files if is_source(file) and registers(file)]
            return [file for file in found if soc is None or self._is_built(file, folder, soc)]

        found = within(self._host)
        only_templates = registers == self._tiles and not any(
            file in self.candidate.definitions or self._type in self._reader.scan(file).tiles for file in found
        )
        if self._type and (only_templates or not found):
            found += [file for file in list_sources(self._host.path / "op_graph") if registers(file)] or next(
                filter(None, map(within, self.repository.hosts_of(self._type, self._host))), []
            )
        return found

    @property
    @reads.once
    def _own_host_files(self) -> list[Path]:
        files, definitions = self._host.host_files, self.candidate.definitions
        if not self.candidate.shares_folder:
            return files
        # An arch folder may hold the second definitions of many operators.
        homes = [one.parent for one in definitions if one.parent != self._host.host_dir]
        homes = [home for home in homes if len(definitions) == 1 or not _ARCH_FOLDER.fullmatch(home.name)]
        reached = self._reached([one for one in definitions if one.parent not in homes], files)
        return [file for file in files if file in reached or any(map(file.is_relative_to, homes))]

    def _kernel_side(self) -> list[Path]:
        files = self._folder.kernel_files
        if self.candidate.lone_kernel:
            return self._reached([self.candidate.lone_kernel], files)
        if not self.candidate.shares_folder:
            return files
        try:
            entries = [self.entry_file(soc) for soc in self.socs]
        except OperatorError:
            entries = []
        entries = entries or [file for file in files if snake_case(self._type) in self._reader.scan(file).entries]
        return self._reached(entries, files)

    def _reached(self, starts: list[Path], among: list[Path]) -> list[Path]:
        reached = set(self._reader.closure(starts, self.host_include_dirs))
        return [file for file in among if file in reached]


def _serves(file: Path, folder: Folder, soc: Soc) -> bool:
    """Whether a host file is built for this SoC, which only its arch folder can deny."""
    top = file.parts[len(folder.host_dir.parts)]
    if not _ARCH_FOLDER.fullmatch(top):
        return True
    chosen = folder.cmake.tiling_folder(soc.name)
    return top in soc.arch_folders if chosen is None else top == chosen
