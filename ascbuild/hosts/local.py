"""This machine as a host. Runner functions are called in this process, and nothing starts until it is needed."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ascbuild.hosts.base import Host
from ascbuild.hosts.runner import programs
from ascbuild.hosts.runner.calls import answer


class LocalHost(Host):
    name = "this machine"
    is_local = True

    def __init__(self) -> None:
        super().__init__()
        self._scratch: list[str] = []
        self._programs = programs.Group()

    def close(self) -> None:
        self._programs.end()
        while self._workers:
            self._workers.pop().kill()
        while self._scratch:
            shutil.rmtree(self._scratch.pop(), ignore_errors=True)

    def _answer(self, call: list[Any]) -> dict[str, Any]:
        programs.group.set(self._programs)
        return answer(*call)

    def upload_all(self, files: Sequence[Path]) -> list[str]:
        return [str(file.absolute()) for file in files]

    def scratch(self) -> str:
        folder = tempfile.mkdtemp(prefix="ascbuild-")
        self._scratch.append(folder)
        return folder
