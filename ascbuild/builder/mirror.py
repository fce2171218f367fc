"""Build steps that run on a remote host.

SCons and the ledger stay here and decide what runs. A stale step's files are placed on the host under their local
paths, below one folder; its outputs and log come back with that folder taken off. So the host keeps no build state,
and its upload store is what saves sending anything twice.
"""

import os
import re
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ascbuild.builder.compiler import ENGLISH
from ascbuild.builder.orders import Remotely
from ascbuild.builder.step import Step
from ascbuild.capacity import cpu_identity, is_tuned, this_cpu
from ascbuild.errors import UnavailableError
from ascbuild.files import digest
from ascbuild.hosts.base import Host
from ascbuild.hosts.runner import builds, processes, store
from ascbuild.includes import IncludeScanner, depfile_of, depfile_paths

MIRROR = "$MIRROR"
"""In a step's arguments, stands for the folder on the host."""
_PREFIX_MAP = re.compile(r"-f(?:file|debug)-prefix-map=(?=/)")
_SEARCH_OPTION = re.compile("-I|-idirafter")
_NO_ROOM = re.compile(r"No space left on device|Disk quota exceeded|File size limit exceeded|File too large")


class Mirror:
    def __init__(self, host: Host) -> None:
        self.host = host
        self._folder: str | None = None
        self._allowed: re.Pattern[str] | None = None

    def take_over(self, folder: Path, allowed: re.Pattern[str] | None = None) -> None:
        """From now on, steps that write below `folder` run on the host. `allowed` is what their paths must fit."""
        self._folder, self._allowed = str(folder), allowed

    @property
    def is_used(self) -> bool:
        return self._folder is not None

    def runs(self, step: Step) -> bool:
        return self._folder is not None and step.outputs[0].startswith(self._folder + "/")

    def check_portable(self, steps: Sequence[Step]) -> None:
        """What is built here is sent to the host later."""
        if tuned := next((step for step in steps if not self.runs(step) and is_tuned(step.argv)), None):
            theirs = self.host.call(processes.run, ["cat", "/proc/cpuinfo"]).stdout.splitlines(keepends=True)
            if cpu_identity(theirs) != this_cpu():
                raise UnavailableError(
                    f"{tuned.label} would be tuned for this machine's CPU, and {self.host.name} has another; "
                    "take the =native option out of CXX and out of the flags in ascbuild.toml"
                )

    def sources(self, steps: Sequence[Step], scanner: IncludeScanner) -> list[Path]:
        """What the steps read and do not make themselves."""
        made = {output for step in steps for output in step.outputs}
        needed = (file for step in steps if self.runs(step) for file in _needed(step, scanner))
        return [Path(file) for file in dict.fromkeys(needed) if file not in made]

    @contextmanager
    def serving(self, steps: Sequence[Step]) -> Iterator[Remotely]:
        """What runs those of the steps that belong on the host."""
        assert self._folder
        scanner = IncludeScanner()
        name = "build-" + digest(socket.gethostname() + self._folder)[:16]
        base = self.host.call(store.stable_folder, name=name)
        if self._allowed and not self._allowed.fullmatch(base):
            raise UnavailableError(
                f"CANN cannot build in {base} on {self.host.name}, because of its spaces or special characters; "
                'give a plain path as folder = "..." under [hosts.NAME] in ascbuild.toml'
            )
        self.host.upload_all(self.sources(steps, scanner))
        yield _Site(self.host, base, self._folder, scanner).run
        self.host.call(store.let_go, name=name)


class _Site:
    def __init__(self, host: Host, base: str, folder: str, scanner: IncludeScanner) -> None:
        self._host, self._base, self._folder, self._scanner = host, base, folder, scanner

    def run(self, step: Step, written: dict[str, str], timeout: float | None) -> builds.Ran:
        wanted, environment = written.values(), dict(step.environment) | ENGLISH
        folder = step.folder or self._folder
        self._place(step, [folder, *step.search_dirs, *(str(Path(file).parent) for file in wanted)])
        ran, files = self._host.call(
            builds.run_and_collect,
            commands=[[self._there(word, step) for word in argv] for argv in step.commands_writing(written)],
            environment={name: self._there(value, step) for name, value in environment.items()},
            folder=self._base + folder,
            wanted=[self._base + file for file in wanted],
            timeout=timeout,
        )
        log = ran.log.replace(self._base, "")
        if ran.status and (no_room := _NO_ROOM.search(log)):
            raise self._host.no_room(f"{step.label}: {no_room[0]}")
        for name, (content, mode) in files.items():
            file = name.removeprefix(self._base)
            Path(file).write_bytes(self._own_headers(content) if file == step.depfile else content)
            Path(file).chmod(mode | 0o600)
        return builds.Ran(ran.program, ran.status, log, ran.timed_out)

    def _place(self, step: Step, folders: Sequence[str]) -> None:
        files = _needed(step, self._scanner)
        self._host.call(
            builds.place,
            mirror=self._base,
            files=dict(zip(map(os.path.normpath, files), self._host.upload_all(list(map(Path, files))), strict=True)),
            redirected=[os.path.normpath(file) for file in files if file in self._scanner.with_absolute_includes],
            made=list(folders),
            emptied=step.folder if step.empties_folder else None,
        )

    def _there(self, word: str, step: Step) -> str:
        if word in step.inputs:
            return self._base + word
        if (option := _SEARCH_OPTION.match(word)) and word[option.end() :] in step.search_dirs:
            return option[0] + self._base + word[option.end() :]
        if option := _PREFIX_MAP.match(word):
            return option[0] + self._base + word[option.end() :]
        if self._folder in word:
            return word.replace(self._folder, self._base + self._folder)
        return word.replace(MIRROR, self._base)

    def _own_headers(self, depfile: bytes) -> bytes:
        """The host's headers are left out: they are part of the tool's fingerprint, and do not exist here."""
        paths = depfile_paths(bytes(depfile))
        return depfile_of(path.removeprefix(self._base) for path in paths if path.startswith(self._base))


def _needed(step: Step, scanner: IncludeScanner) -> list[str]:
    """Only a step with a depfile reads more than its inputs."""
    return scanner.reached(step.inputs, step.search_dirs) if step.depfile else list(dict.fromkeys(step.inputs))
