"""The sources of `op_api/`, `op_graph/` and `framework/`: an operator's own, and those that it borrows."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from ascbuild.builder.cann.description import toolchain
from ascbuild.builder.cann.staging import Sources
from ascbuild.operators.model import Target

API, GRAPH, FRAMEWORK = "op_api", "op_graph", "framework"
_SOURCES, _HEADERS = (".cpp", ".cc", ".cxx"), (".h", ".hpp")
_NOT_SHIPPED = {"tests", "test", "examples", "stub", "build", "op_kernel"}
_OVERLAY, _SHARED = "experimental", "common"
_DECLARED = re.compile(rb"(\w+)\s*\([^;{}]*\)\s*;")
_DEFINED = re.compile(rb"(\w+)\s*\([^;{}]*\)\s*\{")
_FRAMEWORK_TYPE = re.compile(rb"FrameworkType\s*\(\s*(?:\w+::)*(TENSORFLOW|ONNX|CAFFE)\b")


class TreeSources:
    """Walks each tree once, and only if it is asked."""

    def __init__(self) -> None:
        self._by_stem: dict[Path, dict[str, list[Path]]] = {}

    def named(self, top: Path, stem: str) -> list[Path]:
        if top not in self._by_stem:
            self._by_stem[top] = defaultdict(list)
            for file in _files_in(top):
                if file.suffix in _SOURCES:
                    self._by_stem[top][file.stem].append(file)
        return self._by_stem[top][stem]


class PartSources:
    """One part of one operator."""

    def __init__(self, target: Target, name: str, tree: TreeSources | None = None) -> None:
        self._name, self._part, self._home = name, toolchain().parts[name], target.operator.path
        self._folders = [self._home / folder for folder in self._part.folders if (self._home / folder).is_dir()]
        self._levels = [level for level in (self._home, *self._home.parents) if level in target.host_include_dirs]
        shared = (level / folder for level in self._levels for folder in self._part.tree_dirs)
        self.include_dirs = tuple(
            dict.fromkeys([*self._folders, *filter(Path.is_dir, shared), *target.host_include_dirs])
        )
        # A tree that moved the folder may have left a copy behind in the later one.
        places = {file.relative_to(one.resolve()): file for one in reversed(self._folders) for file in _files_in(one)}
        files = sorted(places.values())
        self.headers = [file for file in files if file.suffix in _HEADERS]
        self._sources = [file for file in files if file.suffix in _SOURCES]
        self._top = next((level for level in reversed(self._levels) if (level / _SHARED).is_dir()), None)
        self._scans: dict[Path, Sources] = {}
        self._tree = tree or TreeSources()

    def __bool__(self) -> bool:
        return bool(self._sources or self.headers)

    def own(self) -> list[Path]:
        return [source for source in self._sources if not self._obstacle(source)]

    def frameworks(self, source: Path) -> set[str]:
        """Those that a plugin's source registers with. One that names none serves all the others."""
        named = {one: _FRAMEWORK_TYPE.findall(one.read_bytes()) for one in self._sources}
        return {name.decode().lower() for name in named[source] or chain(*named.values())}

    def unbuilt(self) -> dict[Path, str]:
        """Why each of its other sources is left out."""
        return {source: reason for source in self._sources if (reason := self._obstacle(source))}

    def borrowed(self, users: list[Path]) -> list[Path]:
        """The sources that may define what the headers of `users` declare, such as another operator's `l0op` function.

        The vendor's build compiles those of the whole tree. A link takes from these only what it lacks.
        """
        found, waiting = dict.fromkeys(self._sources), list(users)
        while waiting:
            for header in self._read(waiting.pop()).texts:
                source = self._definer(header) if header.suffix in _HEADERS else None
                if source and source not in found and not self._obstacle(source):
                    found[source] = None
                    waiting.append(source)
        return [source for source in found if source not in self._sources]

    def _definer(self, header: Path) -> Path | None:
        """The source of its name: beside it, or else the nearest that defines a function which it declares."""
        if self._name not in header.parts and _SHARED not in self._below_top(header):
            return None
        if beside := next(filter(Path.is_file, map(header.with_suffix, _SOURCES)), None):
            return beside
        hidden, declared = {_OVERLAY} - self._below_top(self._home), set(_DECLARED.findall(header.read_bytes()))
        named = self._tree.named(self._top, header.stem) if self._top else []
        for source in sorted(named, key=lambda one: -len(os.path.commonpath([one, self._home]))):
            place = self._below_top(source)
            if (
                place & {self._name, _SHARED}
                and not place & hidden
                and declared & {*_DEFINED.findall(source.read_bytes())}
            ):
                return source
        return None

    def _below_top(self, path: Path) -> set[str]:
        return set(path.relative_to(self._top).parts) if self._top and path.is_relative_to(self._top) else set()

    def _obstacle(self, source: Path) -> str | None:
        if self._name == FRAMEWORK and source in self._sources and not self.frameworks(source):
            return "no FrameworkType says which framework it is for"
        reasons = self._part.unbuilt.items()
        foreign = sorted(self._read(source).foreign) if reasons else ()
        return next(
            (f"{why}: {name}" for pattern, why in reasons for name in foreign if re.fullmatch(pattern, name)), None
        )

    def _read(self, source: Path) -> Sources:
        if source not in self._scans:
            self._scans[source] = Sources([source], self.include_dirs)
        return self._scans[source]


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in _NOT_SHIPPED and not name.startswith("."))
        real = Path(parent).resolve()
        yield from (real / name for name in sorted(names) if not name.startswith("."))
