"""Imports this package from memory, so that a host needs nothing installed and no free disk to start it.

A fresh interpreter runs `BOOTSTRAP`, which reads `payload(...)` from its standard input and executes this file.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import shlex
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, Sequence

PACKAGE = "ascbuild_runner"
# One line with no quote or backslash, which every login shell passes on unchanged.
BOOTSTRAP = (
    "import sys; sys.path[:] = filter(None, sys.path); import json; "
    "code, texts, entry = json.loads(sys.stdin.buffer.readline().decode()); exec(code)"
)
_PYTHONS = ("python3", *(f"python3.{minor}" for minor in range(14, 6, -1)), "python")
NO_PYTHON = 97
# The interpreters to try arrive as arguments. Asking each for its version first keeps stdin for the one that fits.
_START = (
    'code=$1; shift; for python in "$@"; do '
    '"$python" -S -c "import sys; sys.exit(sys.version_info < (3, 7))" </dev/null 2>/dev/null '
    f'&& exec "$python" -X utf8 -c "$code"; done; exit {NO_PYTHON}'
)


class _Importer:
    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = sources

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        if package != PACKAGE or (module or "__init__") not in self.sources:
            return None
        return importlib.util.spec_from_loader(name, self, is_package=not module)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self.get_source(module.__name__), module.__name__, "exec", dont_inherit=True), vars(module))

    def get_source(self, name: str) -> str:
        return self.sources[name.partition(".")[2] or "__init__"]


def sources() -> dict[str, str]:
    """The text of each module of this package."""
    if __package__ == PACKAGE:
        importer: Any = __spec__.loader
        return dict(importer.sources)
    return {file.stem: file.read_text(encoding="utf-8") for file in sorted(Path(__file__).parent.glob("*.py"))}


def start_command(prefix: Sequence[str], python: str | None) -> str:
    """The only text that the login shell ever parses. Everything else travels as data."""
    pythons = [python] if python else _PYTHONS
    return shlex.join([*prefix, "bash", "-c", _START, "ascbuild", BOOTSTRAP, *pythons])


def payload(module: str, arguments: dict[str, Any]) -> bytes:
    """What makes `BOOTSTRAP` call `main(**arguments)` of a module."""
    texts = sources()
    return json.dumps([texts["loader"] + "\nstart(texts, entry)", texts, [module, arguments]]).encode() + b"\n"


def start(texts: dict[str, str], entry: tuple[str, dict[str, Any]]) -> None:
    sys.meta_path.insert(0, _Importer(texts))
    importlib.import_module(f"{PACKAGE}.{entry[0]}").main(**entry[1])
