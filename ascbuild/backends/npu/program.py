"""A program on a device. On a remote host, the files that it names go there, and those that it writes come back."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ascbuild.backends.findings import Finding
from ascbuild.backends.launching import indented
from ascbuild.backends.programs import Ending, Invocation
from ascbuild.builder.cann.toolkit import Toolkit
from ascbuild.errors import RequestError
from ascbuild.hosts.base import Host
from ascbuild.hosts.runner import device_programs, folders, processes

MOST_BYTES = 1 << 30
_STRING = re.compile(rb'"([^"\\\n%{]{1,255})')
_KERNEL_ERROR = re.compile(r"(?i)(?:ai ?core|aivec|vector core).*(?:error|exception)|kernel execute failed")
_DATA_FOLDERS = ("input", "output")


@dataclass(frozen=True)
class DevicePrograms:
    host: Host
    toolkit: Toolkit
    device: int | None

    def run(self, executable: Path, sources: Iterable[Path], invocation: Invocation) -> Ending:
        """`sources` tell which files it may read."""
        host, folder = self.host, invocation.folder
        place = str(folder) if host.is_local else self._send(sources, invocation)
        argv = [host.upload(executable), *invocation.arguments]
        ran = host.call(device_programs.run, argv, place, self.toolkit.environment, self.device, invocation.timeout)
        if not host.is_local:
            self._bring_back(place, folder)
        output = processes.text(bytes(ran.printed))
        if invocation.is_attached:
            sys.stdout.write(output)
        if ran.status is None:
            advice = "look for an endless loop or a wait that nothing ends, or raise --timeout"
            finding = Finding("timeout", f"the program did not end within {invocation.timeout:g} s; {advice}")
            return Ending(None, output, (finding,))
        # Most programs never look at what a wait for their kernel returns.
        if any(map(_KERNEL_ERROR.search, ran.errors)):
            return Ending(ran.status, output, (Finding("device-fault", f"a kernel failed{indented(ran.errors)}"),))
        return Ending(ran.status, output)

    def _send(self, sources: Iterable[Path], invocation: Invocation) -> str:
        folder = invocation.folder
        paths = dict.fromkeys(_named_paths(sources, invocation))
        files = [path for path in paths if path.is_file()]
        if sum(file.stat().st_size for file in files) > MOST_BYTES:
            raise RequestError(f"the files that the program names hold over {MOST_BYTES >> 30} GiB; run it on the host")
        top = self.host.scratch()
        uploads = dict(zip((str(file.relative_to(folder)) for file in files), self.host.upload_all(files), strict=True))
        made = [str(path.relative_to(folder)) for path in paths if path.is_dir()]
        self.host.call(device_programs.lay_out, top, made, uploads)
        return top

    def _bring_back(self, top: str, folder: Path) -> None:
        for name, content in self.host.call(device_programs.written_below, top).items():
            if _is_visible_below(folder / name, folder):
                folders.write(str(folder / name), memoryview(content))
        self.host.call(folders.remove, top)


def _named_paths(sources: Iterable[Path], invocation: Invocation) -> Iterator[Path]:
    """The working folder may hold anything, so only what a string in the sources or an argument names leaves it."""
    folder = invocation.folder
    names = [os.fsdecode(name) for source in sources for name in _STRING.findall(source.read_bytes())]
    names += (word.rpartition("=")[2] for word in invocation.arguments)
    for name in dict.fromkeys((*names, *_DATA_FOLDERS)):
        path = Path(os.path.normpath(folder / name.replace("\0", "")))
        if not _is_visible_below(path, folder):
            continue
        if os.path.isfile(path):  # noqa: PTH113  (a string may be too long for a name, at which pathlib raises)
            yield path
        elif os.path.isdir(path):  # noqa: PTH112
            yield path
            has_data = name in _DATA_FOLDERS or name.endswith("/") or name in invocation.arguments
            yield from (one for one in sorted(path.rglob("*")) if has_data and _is_visible_below(one, folder))
        elif "/" in name and path.parent != folder and os.path.isdir(path.parent):  # noqa: PTH112
            yield path.parent


def _is_visible_below(path: Path, folder: Path) -> bool:
    parts = path.relative_to(folder).parts if path.is_relative_to(folder) else ()
    return bool(parts) and not any(part.startswith(".") for part in parts)
