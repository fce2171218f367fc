"""The shared cache's folder, kept below its size limit without locks.

Each writer leaves an empty file whose name has the bytes that it added. Their sum is never less than the true size,
so the entries themselves are only looked over when it passes the limit.
"""

import os
import re
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ascbuild.errors import RequestError
from ascbuild.files import replacing, shared_cache

_DEFAULT_SIZE = "5G"
_SIZE = re.compile(r"\s*(\d{1,15}(?:\.\d+)?)\s*(?:([KMGT])i?)?B?\s*", re.IGNORECASE)
# Only files with such names are ours. The folder may be anywhere, and hold anything else.
_ENTRY = re.compile(r"[0-9a-f]{40}-[0-9a-f]{16}|\.[0-9a-f]{32}\.tmp")
_TALLY = re.compile(r"[0-9]+-[0-9a-f]{32}")
_KEPT_SHARE = 0.8
_MOST_TALLIES = 64
_ABANDONED_SECONDS = 3600


@dataclass(frozen=True)
class CacheSpace:
    folder: str
    limit: int
    """In bytes. Zero turns the cache off."""

    @staticmethod
    def configured() -> "CacheSpace":
        text = os.environ.get("ASCBUILD_CACHE_SIZE") or _DEFAULT_SIZE
        if not (size := _SIZE.fullmatch(text)):
            raise RequestError(f"ASCBUILD_CACHE_SIZE is '{text}'; give a size like 500M or 5G, or 0 for no cache")
        unit = 1024 ** " KMGT".index((size[2] or " ").upper())
        return CacheSpace(str(shared_cache().absolute() / "steps"), int(float(size[1]) * unit))

    def shard(self, key: str) -> Path:
        return Path(self.folder, key[:2])

    def entries(self, key: str) -> list[Path]:
        """The most recently used first."""
        found = []
        with suppress(OSError), os.scandir(self.shard(key)) as entries:
            for entry in (entry for entry in entries if entry.name.startswith(key) and _ENTRY.fullmatch(entry.name)):
                with suppress(OSError):
                    found.append((entry.stat().st_mtime_ns, entry.path))
        return [Path(path) for _, path in sorted(found, reverse=True)]

    def add(self, entry: Path, parts: Sequence[bytes]) -> None:
        """An entry that would push out most others is left out."""
        if (size := sum(map(len, parts))) <= self.limit / 2:
            self._tally(size)
            with replacing(entry) as temporary, temporary.open("wb") as stream:
                stream.writelines(parts)

    def used(self) -> int:
        total = 0
        for path in self._files("??", _ENTRY):
            with suppress(FileNotFoundError):
                total += path.stat().st_size
        return total

    def trim(self) -> None:
        """Removes the entries that have gone unused for longest, if there is too much."""
        tallies = self._files("tally", _TALLY) if self.limit else []
        total = sum(int(tally.name.partition("-")[0]) for tally in tallies)
        if total > self.limit or len(tallies) > _MOST_TALLIES:
            self._tally(self._evict() if total > self.limit else total)
            for tally in tallies:
                tally.unlink(missing_ok=True)

    def _evict(self) -> int:
        """The bytes that remain."""
        entries = []
        for path in self._files("??", _ENTRY):
            with suppress(FileNotFoundError):
                status = path.stat()
                if not path.name.startswith("."):
                    entries.append((status.st_mtime_ns, status.st_size, path))
                elif time.time() - status.st_mtime > _ABANDONED_SECONDS:
                    path.unlink()
        total = sum(size for _, size, _ in entries)
        for _, size, path in sorted(entries):
            if total > self.limit * _KEPT_SHARE:
                path.unlink(missing_ok=True)
                total -= size
        return total

    def _files(self, folders: str, name: re.Pattern[str]) -> list[Path]:
        return [path for path in Path(self.folder).glob(f"{folders}/*") if name.fullmatch(path.name)]

    def _tally(self, size: int) -> None:
        Path(self.folder, "tally").mkdir(parents=True, exist_ok=True)
        Path(self.folder, "tally", f"{size}-{uuid.uuid4().hex}").touch()
