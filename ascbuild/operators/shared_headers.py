"""The include folders that a repository's build gives to its sources, as far as its files tell with nothing run."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ascbuild import reads
from ascbuild.resources import forwarding_headers
from ascbuild.source import Reader

_CUSTOMARY = ("include", "inc", "common/include", "common/inc", "utils/include", "utils/inc")
# What follows a variable or `-I` in a build file, such as the `utils/kernel` of `${SOURCES}/utils/kernel`.
_FOLDER = re.compile(r"(?:[})]/|-I\s*)([\w.-]+(?:/[\w.-]+)*)")
_BUILD_FILES = ("CMakeLists.txt", "Makefile", "build.sh")
# Stand-ins for the toolkit, and the private parts of other operators.
_NOT_SHARED = {"stub", "tests", "op_host", "op_api"}
# But this alone declares what the toolkit's closed tiling libraries define.
TILING_STUBS = ("stub", "op_tiling")


class SharedHeaders:
    """It offers a folder only for an include that nothing else answers, so no header that is found is displaced."""

    def __init__(self, top: Path, reader: Reader) -> None:
        self._top, self._reader = top, reader
        self._named: dict[Path, list[str]] = {}

    def folders_for(self, sources: Iterable[Path], home: Path, known: Sequence[Path]) -> tuple[Path, ...]:
        """What must follow `known` for the includes of these sources, which belong to the folder `home`."""
        sources, found = list(sources), list[Path]()
        while folder := next(self._answering(sources, home, (*known, *found)), None):
            found.append(folder)
        return tuple(found)

    def _answering(self, sources: list[Path], home: Path, searched: Sequence[Path]) -> Iterator[Path]:
        for file in self._reader.closure(sources, searched):
            for name in self._reader.scan(file).includes:
                may_be_shared = "." in name and name not in forwarding_headers() and not name.startswith(("/", "../"))
                if may_be_shared and not any(reads.is_file(f"{one}/{name}") for one in (file.parent, *searched)):
                    yield from (folder for folder in self._candidates(home) if reads.is_file(folder / name))

    def _candidates(self, home: Path) -> Iterator[Path]:
        """Nearest first. A variable may stand for any folder from that of its file up."""
        levels = [level for level in (home, *home.parents) if level.is_relative_to(self._top)]
        for index, level in enumerate(levels):
            named = (Path(os.path.normpath(base / one)) for one in self._named_in(level) for base in levels[index:])
            inside = (folder for folder in named if folder.is_relative_to(self._top))
            for folder in dict.fromkeys([*inside, *(level / name for name in _CUSTOMARY)]):
                parts = folder.relative_to(self._top).parts
                if folder.is_relative_to(home) or _NOT_SHARED.isdisjoint(parts) or parts[-2:] == TILING_STUBS:
                    yield folder

    @reads.on_behalf_of(reads.COMMON)
    def _named_in(self, level: Path) -> list[str]:
        if level not in self._named:
            modules = (level / "cmake" / entry.name for entry in reads.entries(level / "cmake"))
            files = [*(level / name for name in _BUILD_FILES), *(one for one in modules if one.suffix == ".cmake")]
            texts = (reads.read(file).decode(errors="replace") for file in files if reads.is_file(file))
            names = (name for text in texts for name in _FOLDER.findall(text))
            self._named[level] = list(dict.fromkeys(names))
        return self._named[level]
