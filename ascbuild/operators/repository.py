"""What surrounds an operator: its neighbours, shared headers and shared settings."""

import os
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import msgspec

from ascbuild import inventory, reads
from ascbuild.errors import OperatorError
from ascbuild.files import digest, replacing
from ascbuild.operators.folders import Folder, is_source
from ascbuild.operators.shared_headers import SharedHeaders
from ascbuild.source import Reader

_OVERLAYS = ("experimental", "examples")
_ANCHORS = (".1", ".1/.2", ".1/.2/.3", ".1/.2/.3/.4")
_CONFIG = "scripts/kernel/binary_config/ascendc_config.json"
_SHARED_HOST_DIRS = ("common/inc", "common/inc/op_host", "common/inc/op_api")


class KernelConfig(msgspec.Struct):
    """An entry of `ascendc_config.json`."""

    name: str = ""
    compute_units: list[str] = []
    auto_sync: bool | dict[str, bool] = True
    compile_options: dict[str, list[str]] = {}


class Repository:
    """What it keeps serves many operators, so it is read on behalf of all."""

    def __init__(self, path: Path, folders: Callable[[], list[Folder]], reader: Reader, build_dir: Path) -> None:
        self.path = path
        self._find_folders, self._reader = folders, reader
        self.shared_headers = SharedHeaders(path, reader)
        self._stage = build_dir / "stage"
        self._staged: set[Path] = set()

    def host_include_dirs(self, folder: Folder) -> tuple[Path, ...]:
        category = [folder.path.parent] if folder.path.parent.is_relative_to(self.path) else []
        return tuple(dict.fromkeys([*self._shared_host_dirs, *category, folder.host_dir]))

    def kernel_include_dirs(self, folder: Folder) -> tuple[Path, ...]:
        shared = folder.path.parent / "common"
        is_category = shared.parent != self.path and shared.is_relative_to(self.path)
        in_category = [shared] if is_category and reads.is_dir(shared) else []
        return (folder.kernel_dir, *self.staged_include_dirs(folder), *in_category)

    @reads.on_behalf_of(reads.COMMON)
    def staged_include_dirs(self, folder: Folder) -> tuple[Path, ...]:
        """Folders from which `../<op>/x.h` and `../inc/x.h` lead where they do in an installed package."""
        stage = self._stage / f"{self._overlay(folder) or 'main'}-{digest(str(self.path))[:8]}"
        if stage not in self._staged:
            neighbours = [other for other in reversed(self._visible(folder, self._folders)) if not other.is_flat]
            links = {other.path.name: other.kernel_dir for other in neighbours if other.has_kernel_dir}
            _link(stage, links | {"inc": self.path / "common/inc/op_kernel"})
            self._staged.add(stage)
        return tuple(stage / anchor for anchor in _ANCHORS)

    def hosts_of(self, op_type: str, near: Folder) -> list[Folder]:
        """The other folders that register tiling or shape inference for this type, nearest first."""
        return [folder for folder in self._visible(near, self._hosts.get(op_type, [])) if folder != near]

    def dependencies_of(self, folder: Folder) -> list[Folder]:
        """The folders that its CMakeLists.txt names under DEPENDENCIES."""
        names = folder.cmake.dependencies
        return [other for other in self._visible(folder, self._folders) if other.path.name in names] if names else []

    def kernel_config(self, op_type: str, soc: str) -> KernelConfig:
        return next((one for one in self._configs if one.name == op_type and soc in one.compute_units), KernelConfig())

    def _overlay(self, folder: Folder) -> str:
        top = "".join(folder.path.parts[len(self.path.parts) :][:1])
        return top if top in _OVERLAYS else ""

    def _visible(self, near: Folder, folders: list[Folder]) -> list[Folder]:
        """`experimental/` sees itself and then the main tree, which sees only itself."""
        overlays = dict.fromkeys([self._overlay(near), ""])
        return [folder for overlay in overlays for folder in folders if self._overlay(folder) == overlay]

    @cached_property
    @reads.on_behalf_of(reads.COMMON)
    def _folders(self) -> list[Folder]:
        return self._find_folders()

    @cached_property
    @reads.on_behalf_of(reads.COMMON)
    def _shared_host_dirs(self) -> list[Path]:
        return [path for part in ("", *_SHARED_HOST_DIRS) if reads.is_dir(path := self.path / part)]

    @cached_property
    @reads.on_behalf_of(reads.COMMON)
    def _hosts(self) -> dict[str, list[Folder]]:
        hosts = defaultdict(list)
        for folder in self._folders:
            # A folder that is a project of its own does not serve its neighbours.
            if not folder.is_flat and not reads.exists(folder.path / "CMakePresets.json"):
                scans = [self._reader.scan(file) for file in folder.host_files if is_source(file)]
                for op_type in {name for scan in scans for name in scan.tiles + scan.tiling_templates + scan.infers}:
                    hosts[op_type].append(folder)
        return hosts

    @cached_property
    @reads.on_behalf_of(reads.COMMON)
    def _configs(self) -> list[KernelConfig]:
        file = self.path / _CONFIG
        try:
            text = reads.read(file).decode("utf-8-sig") if reads.is_file(file) else "[]"
            return msgspec.json.decode(text, type=list[KernelConfig])
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise OperatorError(f"{file}: {error}") from error


def _link(stage: Path, links: dict[str, Path]) -> None:
    """Bring the links up to date one by one, each by rename, so that two commands can do it at once."""
    if not (anchor := stage / _ANCHORS[-1]).is_dir():
        inventory.claim(anchor)
        anchor.mkdir(parents=True, exist_ok=True)
    present = {entry.name for entry in os.scandir(stage) if entry.is_symlink() and not entry.name.startswith(".")}
    if present - links.keys():
        inventory.discard(stage, sparing={anchor, *(stage / name for name in links)})
    for name, target in links.items():
        if name not in present or (stage / name).readlink() != target:
            with replacing(stage / name) as temporary:
                temporary.symlink_to(target)
