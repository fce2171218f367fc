"""Copies of the sources that a build reads, in a folder that the toolkit's tools and a remote host can use."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ascbuild import inventory
from ascbuild.builder.plan import JobPlan
from ascbuild.builder.step import Step
from ascbuild.errors import UnavailableError
from ascbuild.files import digest, replacing, shared_cache
from ascbuild.includes import INCLUDE, computed_includes

PLAIN_WORD = re.compile(r"[A-Za-z0-9_./+@,=-]+")
"""What the toolkit's makefiles and scripts, which quote nothing, pass on unchanged."""


def staging_folder(build_dir: Path) -> Path:
    """`cann` in the build directory, unless that path is not plain: then a link there leads to one that is."""
    inside = build_dir / "cann"
    if PLAIN_WORD.fullmatch(str(inside)):
        return inside
    # The toolkit resolves links, so the folder itself has to be elsewhere.
    for parent in (
        shared_cache().resolve() / "stage",
        Path(tempfile.gettempdir(), f"ascbuild-{os.getuid()}").resolve(),
    ):
        if PLAIN_WORD.fullmatch(str(parent)):
            parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if parent.stat().st_uid == os.getuid():
                folder = parent / digest(str(build_dir))[:16]
                if not (folder / inventory.NAME).exists():
                    inventory.start(folder)
                with replacing(inside) as link:
                    link.symlink_to(folder)
                return folder
    raise UnavailableError(
        "CANN cannot build in a path with spaces or special characters; "
        "set ASCBUILD_CACHE_DIR or --build-dir to a plain path of your own"
    )


@dataclass(frozen=True)
class Stage:
    folder: Path
    entry: Path
    files: dict[Path, bytes]
    origins: dict[Path, Path]
    foreign: frozenset[str]
    """The includes that are left for the toolkit or the system to answer."""

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(sorted(map(str, self.files)))

    def plan(self, *steps: Step) -> JobPlan:
        """Writes the copies, and then runs the steps."""
        return JobPlan(self.files, steps, (), {}, self.origins, (self.folder,))


def stage_kernel(entry: Path, name: str, include_dirs: Sequence[Path], folder: Path) -> Stage:
    """The vendor's flat layout: each operator's `op_kernel/` under its name, and shared headers under `common`."""
    own = include_dirs[0].resolve()

    def home(file: Path) -> Path:
        if file.is_relative_to(own):
            return name / file.relative_to(own)
        for parent in file.parents:
            if parent.name == "op_kernel":
                return parent.parent.name / file.relative_to(parent)
        base = next((one for one in map(Path.resolve, include_dirs) if file.is_relative_to(one)), file.parent)
        return "common" / file.relative_to(base)

    return _stage(Sources([entry], include_dirs), folder, home)


def stage_host_source(source: Path, include_dirs: Sequence[Path], folder: Path) -> Stage:
    sources = Sources([source], include_dirs)
    top = os.path.commonpath([file.parent for file in sources.texts])
    return _stage(sources, folder, lambda file: file.relative_to(top))


def stage_headers(headers: Sequence[Path], include_dirs: Sequence[Path], folder: Path) -> Stage:
    """Side by side with all that they include from the tree, so that a caller needs no other folder of it."""
    sources, homes = Sources(headers, include_dirs), dict[Path, Path]()
    for file in dict.fromkeys([*map(_real, headers), *sources.texts]):
        is_taken = Path(file.name) in homes.values()
        homes[file] = Path(str(len(homes)), file.name) if is_taken else Path(file.name)
    return _stage(sources, folder, homes.__getitem__)


class Sources:
    """Files and all that they may include, whatever the conditions around the includes."""

    def __init__(self, entries: Sequence[Path], include_dirs: Sequence[Path]) -> None:
        self.entry = _real(entries[0])
        self.texts: dict[Path, bytes] = {}
        self.found: dict[tuple[Path, bytes], Path] = {}
        self.foreign: set[str] = set()
        self._include_dirs = include_dirs
        waiting = list(map(_real, entries))
        while waiting:
            file = waiting.pop()
            if file not in self.texts:
                self.texts[file] = file.read_bytes()
                waiting += self._included(file)

    def _included(self, file: Path) -> Iterator[Path]:
        for include in INCLUDE.finditer(self.texts[file]):
            name = os.fsdecode(include[2] or include[3])
            folders = (file.parent, *self._include_dirs) if include[2] else self._include_dirs
            paths = (os.path.join(folder, name) for folder in folders)  # noqa: PTH118  (there are very many)
            if path := next(filter(os.path.isfile, paths), None):
                yield self.found.setdefault((file, include[0]), _real(Path(path)))
            else:
                self.foreign.add(name)
        yield from computed_includes(self.texts[file], file.parent)


def _real(file: Path) -> Path:
    """A linked file keeps its place, since that is where a compiler looks for its includes."""
    return file.parent.resolve() / file.name


def _stage(sources: Sources, folder: Path, home: Callable[[Path], Path]) -> Stage:
    origins: dict[Path, Path] = {}
    for file in sources.texts:
        place = folder / home(file)
        origins[folder / digest(str(file.parent))[:8] / file.name if place in origins else place] = file
    places = {file: place for place, file in origins.items()}

    def copy(file: Path) -> bytes:
        """Each include names its staged file by a relative path, so no include folder of the user's is needed."""

        def redirected(include: re.Match[bytes]) -> bytes:
            found = sources.found.get((file, include[0]))
            if found is None:
                return include[0]
            return b'%s"%s"' % (include[1], os.fsencode(os.path.relpath(places[found], places[file].parent)))

        return INCLUDE.sub(redirected, sources.texts[file])

    files = {place: copy(file) for place, file in origins.items()}
    return Stage(folder, places[sources.entry], files, origins, frozenset(sources.foreign))
