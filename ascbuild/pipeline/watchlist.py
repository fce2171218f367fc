"""The files that a test run rested on, and which operators and programs an edit of each affects."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import watchfiles

from ascbuild import reads
from ascbuild.builder.ledger import Ledger
from ascbuild.files import Stamp, stamp_of
from ascbuild.resources import PACKAGE

# Goldens, case files and scripts are read in other processes, and leave no record. Logs and reports must not count.
_CODE = (".h", ".hh", ".hpp", ".inc", ".inl", ".c", ".cc", ".cpp", ".cxx", ".asc", ".py", ".sh", ".toml", ".cmake")
_TABLES = (".csv", ".yaml", ".yml", "CMakeLists.txt", "README.md")
_TEST_DATA = (".json", ".npy", ".npz", ".bin")
_FOLDER: Stamp = (0, 0, 0, 0)
# An editor may save in several steps.
_QUIET_MS = 15
_FIRST_LOOK_MS = 200


class Watchlist:
    """It forgets no file, since a step that fails leaves no record of its headers."""

    def __init__(self, root: Path, build_dir: Path, given: Iterable[Path]) -> None:
        """`given` are the files that the request names."""
        self._root, self._build_dir, self._homes = f"{root}/", f"{build_dir}/", set[str]()
        self._readers = defaultdict[str, set[str]](set)
        self._stamps: dict[str, dict[str, Stamp]] = {str(root): {}}
        self._note(map(str, given), [])

    def update(self, homes: Iterable[Path], books: reads.Books, start_ns: int) -> set[str]:
        """Takes in a run of what lies in `homes`, and gives the paths that have changed since its start."""
        self._homes = {f"{home}/" for home in homes}
        known = {path: stamp for stamps in self._stamps.values() for path, stamp in stamps.items()}
        for owner, notes in books.items():
            self._note(notes, [owner] if owner else [])
        for inputs, headers in Ledger(Path(self._build_dir)).sources():
            self._note([*inputs, *headers], inputs)
        folders = {*self._stamps, *(folder for home in self._homes for folder in self._below(home[:-1]))}
        folders |= {path.rpartition("/")[0] or "/" for path in self._readers}
        self._stamps = {folder: self._look(folder) for folder in folders}
        now = {path: stamp for stamps in self._stamps.values() for path, stamp in stamps.items()}
        new = {path for path in now.keys() - known.keys() if (stamp := stamp_of(path)) and stamp[-1] >= start_ns}
        return new | {path for path, stamp in known.items() if now.get(path) != stamp}

    def wait(self) -> set[str]:
        """The paths that have changed, once there are any."""
        stop = threading.Event()
        # The library would turn every signal that the main thread gets into a Ctrl-C.
        with ThreadPoolExecutor(1) as pool:
            try:
                return pool.submit(self._wait, stop).result()
            finally:
                stop.set()

    def affected(self, changed: Iterable[str]) -> set[Path] | None:
        """Their folders, or None for all. Only a file that none has read and none holds may concern any of them."""
        homes = set[str]()
        for path in changed:
            own = {*self._homes_of(path), *self._readers.get(path, ())}
            if not own or reads.COMMON in own:
                return None
            homes |= own
        return set(map(Path, homes))

    def _note(self, paths: Iterable[str], readers: Iterable[str]) -> None:
        homes = {home for reader in readers for home in self._homes_of(os.path.realpath(reader) + "/")} or {
            reads.COMMON
        }
        for path in map(os.path.realpath, paths):
            if not path.startswith((self._build_dir, f"{PACKAGE}/")) and not os.path.isdir(path):  # noqa: PTH112
                # Discovery looks at every operator's files, on behalf of all.
                self._readers[path] |= homes - {reads.COMMON} if self._homes_of(path) else homes

    def _homes_of(self, path: str) -> list[str]:
        return [home for home in self._homes if path.startswith(home)]

    def _below(self, home: str) -> Iterator[str]:
        for folder, names, files in os.walk(home):
            names[:] = [name for name in names if self._counts(f"{folder}/{name}", is_dir=True)]
            for link in (path for name in (*names, *files) if (path := Path(folder, name)).is_symlink()):
                self._note(reads.files_below(str(link)) if link.is_dir() else [str(link)], [home])
            yield folder

    def _counts(self, path: str, *, is_dir: bool) -> bool:
        name = path.rpartition("/")[2]
        if path in self._readers:
            return True
        if name.startswith((".", "__pycache__")) or f"{path}/" == self._build_dir or not path.startswith(self._root):
            return False
        is_data = name.endswith(_TEST_DATA) and "/tests/" in path[len(self._root) - 1 :]
        return is_dir or is_data or name.endswith((*_CODE, *_TABLES))

    def _look(self, folder: str) -> dict[str, Stamp]:
        with suppress(OSError), os.scandir(folder) as entries:
            counted = [entry for entry in entries if self._counts(entry.path, is_dir=entry.is_dir())]
            return {one.path: stamp for one in counted if (stamp := _FOLDER if one.is_dir() else stamp_of(one.path))}
        return {}

    def _wait(self, stop: threading.Event) -> set[str]:
        """Events say only where to look. The first look is everywhere, for what happened before they began."""
        present = [folder for folder in self._stamps if Path(folder).is_dir()]
        unseen, changed = set(self._stamps), set[str]()
        for events in watchfiles.watch(
            *present,
            watch_filter=None,
            recursive=False,
            ignore_permission_denied=True,
            stop_event=stop,
            step=_QUIET_MS,
            rust_timeout=_FIRST_LOOK_MS,
            yield_on_timeout=True,
        ):
            unseen |= {folder for _, path in events for folder in (path, str(Path(path).parent))} & self._stamps.keys()
            while unseen:
                before = self._stamps[folder := unseen.pop()]
                self._stamps[folder] = self._look(folder)
                changed |= {path for path, _ in before.items() ^ self._stamps[folder].items()}
            if changed:
                break
        return changed
