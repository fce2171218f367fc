"""This machine as a host. Runner functions are called in this process, and nothing starts until it is needed."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ascbuild.hosts.base import Host, HostLostError
from ascbuild.hosts.runner.calls import answer


class LocalHost(Host):
    name = "this machine"
    is_local = True

    def __init__(self) -> None:
        super().__init__()
        self._scratch: list[str] = []

    def close(self) -> None:
        self.children.end()
        while self._scratch:
            shutil.rmtree(self._scratch.pop(), ignore_errors=True)

    def _answer(self, call: list[Any]) -> dict[str, Any]:
        with self.children.collecting():
            answered = answer(*call)
        # A program that `close` ended must not take the blame for it.
        if self.children.is_ended:
            raise HostLostError("the run was interrupted")
        return answered

    def upload_all(self, files: Sequence[Path]) -> list[str]:
        return [str(file.absolute()) for file in files]

    def scratch(self) -> str:
        folder = tempfile.mkdtemp(prefix="ascbuild-")
        self._scratch.append(folder)
        return folder
