"""In a child process that is then ended: running a data script, and seeing which arrays become which files."""

import io
import os
import random
import re
import runpy
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from ascbuild.backends.call import Array
from ascbuild.errors import OperatorError
from ascbuild.testing.user_code import SlowCodeError, UserFile


@dataclass
class Written:
    files: dict[str, Array | None] = field(default_factory=dict)
    """By path below the scratch folder. None for one whose bytes are not those of one array that was seen."""
    values: dict[str, list[Any]] = field(default_factory=dict)
    """The different values that the variables asked for had, whenever an array was written or a function ended."""


@dataclass(frozen=True)
class ScriptEnd:
    problem: str
    """What it raised, or its exit status. Empty if it ended well."""
    printed: str
    dtypes: dict[Path, np.dtype]
    """Of each file that it wrote with `tofile`."""


class _Watcher:
    """`tofile` is a method of a built-in type, which cannot be replaced, but a profiler is told of each call."""

    def __init__(self, script: Path, scratch: Path, root: Path, names: frozenset[str], copies: bool = True) -> None:
        self._copies = copies
        self._script, self._scratch, self._root, self._names = str(script), scratch, root, names
        self._seen: list[tuple[Path | None, Array]] = []
        self._is_writing = False
        self.values: dict[str, list[Any]] = {}

    def on_call(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "return" and self._names and frame.f_code.co_filename == self._script:
            self._note_variables(frame)
        elif event.startswith("c_") and function.__name__ in ("tofile", "tobytes"):
            self._is_writing = event == "c_call" and isinstance(function.__self__, np.ndarray | np.generic)
            if self._is_writing:
                array = function.__self__
                self._seen.append((None, np.array(array, order="C") if self._copies else np.empty(0, array.dtype)))
                self._note_variables(frame)

    def on_audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int) or not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            return
        path = Path(os.fsdecode(arguments[0])).resolve()
        if path.is_relative_to(self._root) and not path.is_relative_to(self._scratch):
            raise PermissionError(f"{path} is in your tree; write to a relative path")
        if self._is_writing:
            self._seen[-1] = path, self._seen[-1][1]

    def dtypes(self) -> dict[Path, np.dtype]:
        return {path: array.dtype for path, array in self._seen if path}

    def array_in(self, file: Path) -> Array | None:
        content = file.read_bytes()
        alike = [(path, array) for path, array in self._seen if array.tobytes() == content]
        arrays = [array for path, array in alike if path == file][-1:] or [a for path, a in alike if path is None]
        return arrays[0] if len({(array.shape, array.dtype) for array in arrays}) == 1 else None

    def _note_variables(self, frame: FrameType) -> None:
        for name, value in frame.f_locals.items():
            if (key := plain_name(name)) in self._names and (value := _literal(value)) is not None:
                known = self.values.setdefault(key, [])
                # Two are enough to show that there is no one value.
                known += [value] * (len(known) < 2 and value not in known)


def plain_name(name: str) -> str:
    return name.replace("_", "").lower()


def _literal(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist() if value.size <= 64 else None
    if isinstance(value, list | tuple):
        items = [_literal(item) for item in value]
        return None if None in items else items
    return value if type(value) in (bool, int, float, str) else None


def watch(script: UserFile, scratch: Path, root: Path, names: frozenset[str], seed: int) -> Written:
    """`script` is a copy below `scratch`. It starts in the folder above its own, as from a sample's `run.sh`."""
    before = set(scratch.rglob("*"))
    watcher = _Watcher(script.path, scratch, root, names)
    _execute(script, (), script.path.parent.parent, seed, watcher, True)
    files = sorted(file for file in set(scratch.rglob("*")) - before if file.is_file())
    return Written({str(file.relative_to(scratch)): watcher.array_in(file) for file in files}, watcher.values)


def run_script(
    script: UserFile, arguments: Sequence[str], working: Path, scratch: Path, root: Path, seed: int, sees_arrays: bool
) -> ScriptEnd:
    """For a program, which reads and writes the files itself. `script` is a copy below `scratch`."""
    watcher, printed, problem = _Watcher(script.path, scratch, root, frozenset(), False), io.StringIO(), ""
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            _execute(script, arguments, working, seed, watcher, sees_arrays)
    except SlowCodeError:
        raise
    except OperatorError as error:
        problem = re.sub(r"it raised SystemExit: (?=-?\d+$)", "it ended with exit status ", str(error))
    return ScriptEnd(problem, printed.getvalue(), watcher.dtypes())


def _execute(
    script: UserFile, arguments: Sequence[str], working: Path, seed: int, watcher: _Watcher, sees_arrays: bool
) -> None:
    os.chdir(working)
    sys.argv, sys.dont_write_bytecode = [str(script.path), *arguments], True
    sys.path.insert(0, str(script.path.parent))
    random.seed(seed)
    np.random.seed(seed % (1 << 32))
    sys.addaudithook(watcher.on_audit)
    with script.blamed("it"):
        sys.setprofile(watcher.on_call if sees_arrays else None)
        try:
            runpy.run_path(str(script.path), run_name="__main__")
        except SystemExit as ending:
            if ending.code:
                raise
        finally:
            sys.setprofile(None)
