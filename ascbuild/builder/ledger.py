"""Whether a step's outputs are current, judged by content.

SCons's own signatures miss edits within a second, damaged outputs and changed compilers, and are lost when it is
killed. So each step leaves a record of its own the moment that it succeeds.
"""

import os
import re
from pathlib import Path

import msgspec

from ascbuild.builder.plan import Step
from ascbuild.files import FileHashes, digest, write_file

_DEPFILE_WORD = re.compile(r"(?:\\[ #]|\S)+")


class _Record(msgspec.Struct):
    command: str
    hashes: dict[str, str | None]
    spellings: list[str]
    """The names under which the headers may have been included."""
    candidates: str
    """A digest of all the files that answer to those names."""


class Ledger:
    def __init__(self, folder: Path, hashes: FileHashes) -> None:
        self._folder = folder
        self._hashes = hashes
        self._listings: dict[str, set[str]] = {}

    def is_current(self, step: Step) -> bool:
        try:
            record = msgspec.json.decode(self._path(step).read_bytes(), type=_Record)
        except (OSError, msgspec.DecodeError):
            return False
        return (
            record.command == _command(step)
            and all(hashed and self._hashes.of(path) == hashed for path, hashed in record.hashes.items())
            and record.candidates == digest(repr(self._candidates(step, list(record.hashes), record.spellings)))
        )

    def begin(self, step: Step) -> tuple[int, dict[str, str | None]]:
        """Forget the step. Returns the file system's time and the inputs' hashes, for `record`."""
        inputs = {path: self._hashes.of(path) for path in step.inputs}
        record = self._path(step)
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_bytes(b"")
        return record.stat().st_ctime_ns, inputs

    def record(self, step: Step, started: int, inputs: dict[str, str | None]) -> None:
        headers = [path for path in _read_depfile(step.depfile) if path not in inputs] if step.depfile else []
        hashes = inputs | {path: self._hashes.of(path) for path in (*headers, *step.outputs)}
        spellings = sorted(_spellings(step, [*step.inputs, *headers]))
        candidates = self._candidates(step, list(hashes), spellings)
        # Nobody knows which text the compiler saw of a header that changed while it ran.
        if not any(_changed_since(path, started) for path in (*headers, *candidates)):
            record = _Record(_command(step), hashes, spellings, digest(repr(candidates)))
            write_file(self._path(step), msgspec.json.encode(record))

    def _path(self, step: Step) -> Path:
        return self._folder / f"{digest(step.outputs[0])[:32]}.json"

    def _candidates(self, step: Step, files: list[str], spellings: list[str]) -> list[str]:
        by_first_part: dict[str, list[str]] = {}
        for spelling in spellings:
            by_first_part.setdefault(spelling.partition("/")[0], []).append(spelling)
        return sorted(
            path
            for folder in _searched(step, files)
            for first in self._listing(folder) & by_first_part.keys()
            for spelling in by_first_part[first]
            if os.path.isfile(path := f"{folder}/{spelling}")  # noqa: PTH113
        )

    def _listing(self, folder: str) -> set[str]:
        if folder not in self._listings:
            try:
                self._listings[folder] = {"..", *os.listdir(folder)}  # noqa: PTH208
            except OSError:
                self._listings[folder] = set()
        return self._listings[folder]


def _command(step: Step) -> str:
    return digest(repr((step.commands, step.inputs, step.outputs, step.tool, step.kernel)))


def _searched(step: Step, files: list[str]) -> set[str]:
    """A quoted include is first looked for beside the file that makes it."""
    if not step.depfile:
        return set()
    sources = (path for path in files if path not in step.outputs and not path.startswith("/usr/"))
    return {*step.search_dirs, *(path.rpartition("/")[0] for path in sources)}


def _spellings(step: Step, files: list[str]) -> set[str]:
    folders = _searched(step, files)
    spellings = {path.rpartition("/")[2] for path in files}
    spellings.update(path[len(folder) + 1 :] for path in files for folder in folders if path.startswith(folder + "/"))
    return spellings


def _changed_since(path: str, started: int) -> bool:
    try:
        return Path(path).stat().st_ctime_ns >= started
    except OSError:
        return True


def _read_depfile(depfile: str) -> list[str]:
    rule = os.fsdecode(Path(depfile).read_bytes()).replace("\\\n", " ").partition(": ")[2]
    return [word.replace("\\ ", " ").replace("\\#", "#").replace("$$", "$") for word in _DEPFILE_WORD.findall(rule)]
