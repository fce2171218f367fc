"""Files, folders and absent paths whose stamps vouch for a result, so that it need not be worked out again."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import msgspec

from ascbuild.files import Stamp, digest, has_coarse_clock, is_settled, stamp_of


class Watch(msgspec.Struct):
    """Paths are bytes, since a tree may hold names that are not UTF-8."""

    stamps: dict[bytes, Stamp] = {}
    listings: dict[bytes, str] = {}
    """For some folders, a digest of their visible names, which an editor's or another tool's hidden files spare."""
    presence: dict[bytes, bool] = {}
    is_trusted: bool = True
    """False if something changed while the result was being made."""

    def holds(self) -> bool:
        return (
            self.is_trusted
            and all(
                stamp_of(path) == stamp or (path in self.listings and self.listings[path] == _listing(path))
                for path, stamp in self.stamps.items()
            )
            and all(bool(stamp_of(path)) == is_there for path, is_there in self.presence.items())
        )


class Watcher:
    """Fills watches once the result has been made. A path that `common` has is left out of the others."""

    def __init__(self, common: Watch, build_dir: Path, started: int) -> None:
        """`started` is the file system's time before anything was read."""
        self.common, self._inside, self._started = common, f"{build_dir}/", started
        self._stamp = cache(stamp_of)
        self._is_generated = cache(lambda folder: f"{os.path.realpath(folder)}/".startswith(self._inside))
        self._common_stamps = set(common.stamps.values())

    def expect(self, watch: Watch, paths: Iterable[str]) -> None:
        """Paths that were there."""
        for path in paths:
            if (key := os.fsencode(path)) in self.common.stamps:
                continue
            stamp = self._stamp(path)
            if not (stamp and (is_settled(stamp[-1], self._started) or self._is_ours(path, stamp))):
                watch.is_trusted = False
                continue
            watch.stamps[key] = stamp
            if watch is self.common:
                self._common_stamps.add(stamp)
                watch.listings |= {key: listing} if (listing := _listing(key)) else {}

    def notice(self, watch: Watch, paths: Iterable[str]) -> None:
        """Paths that were looked for. The folders of the build directory change with every build, and are left out."""
        absent = []
        for path in paths:
            if not self._stamp(path):
                absent.append(path)
            elif not (path.startswith(self._inside) and self._is_generated(path)):
                self.expect(watch, [path])
        own_stamps = set(watch.stamps.values())
        for path in absent:
            parent, _, name = path.rpartition("/")
            while parent and not self._stamp(parent):
                parent, _, name = parent.rpartition("/")
            stamp = self._stamp(parent)
            is_covered = stamp in own_stamps or stamp in self._common_stamps or self._is_generated(parent)
            if name.startswith(".") or not is_covered:
                watch.presence[os.fsencode(f"{parent}/{name}")] = False

    def renew(self, paths: Sequence[str]) -> None:
        """Common paths that this build may have rewritten."""
        for path in paths:
            self.common.stamps.pop(os.fsencode(path), None)
        self.expect(self.common, paths)

    def note_presence(self, paths: Iterable[Path]) -> None:
        self.common.presence |= {bytes(path): bool(stamp_of(str(path))) for path in paths}

    def _is_ours(self, path: str, stamp: Stamp) -> bool:
        """Under the lock, only this build writes there. A coarse clock could still hide later damage."""
        folder = path.rpartition("/")[0]
        is_safe = is_settled(stamp[-1]) or not has_coarse_clock(stamp[-1])
        return is_safe and path.startswith(self._inside) and self._is_generated(folder)


def _listing(folder: bytes) -> str | None:
    try:
        with os.scandir(folder) as entries:
            visible = (entry for entry in entries if not entry.name.startswith((b".", b"__pycache__")))
            return digest(repr(sorted((entry.name, entry.is_dir()) for entry in visible)))
    except OSError:
        return None
