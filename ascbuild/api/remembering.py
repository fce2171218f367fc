"""What the last `compile` of a request came to, and the stamps that vouch for it.

While they hold, the request is answered from here, before the modules that read and plan are even imported.
"""

import os
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ascbuild.api.compile_report import Artifact, CompileReport, CompileRequest
from ascbuild.builder.compiler import find_compiler
from ascbuild.builder.step import Step
from ascbuild.builder.watch import Watch
from ascbuild.capacity import this_cpu
from ascbuild.errors import UnavailableError
from ascbuild.files import digest, write_file
from ascbuild.hosts.runner import toolkit
from ascbuild.progress import Progress
from ascbuild.resources import PACKAGE
from ascbuild.version import VERSION

_KEPT_REQUESTS = 16


class Done(msgspec.Struct):
    """A job."""

    folder: str
    op: str
    type: str
    soc: str
    steps: list[str]
    """By their first outputs."""
    artifacts: list[tuple[str, str, str]]
    """The variant, path and hash of each."""
    warnings: list[str]


class Memory(msgspec.Struct):
    toolchain: str
    """Changes with anything in the environment that would change the steps."""
    notes: list[str] = []
    jobs: list[Done] = []
    unplanned: list[tuple[str, str]] = []
    """The operators and SoCs that did not get as far as a job. Their folders always count as changed."""
    steps: dict[str, Step] = {}
    common: Watch = msgspec.field(default_factory=Watch)
    """What any job may depend on."""
    folders: dict[str, Watch] = {}
    """What only the jobs of one operator's folder depend on."""

    def changed_folders(self) -> list[str]:
        return [folder for folder, watch in self.folders.items() if not watch.holds()]

    def repeat_notes(self, progress: Progress) -> None:
        for note in (*self.notes, *dict.fromkeys(warning for job in self.jobs for warning in job.warnings)):
            progress.note(note)

    def report(self) -> CompileReport:
        """As if every step were up to date."""
        artifacts = tuple(
            Artifact(job.op, job.soc, variant, Path(path), sha256)
            for job in self.jobs
            for variant, path, sha256 in job.artifacts
        )
        steps = tuple(self.steps[name] for name in dict.fromkeys(name for job in self.jobs for name in job.steps))
        return CompileReport("cpu", 0, 0, len(steps), 0, artifacts, (), steps)


@dataclass(frozen=True)
class Keeper:
    root: Path
    build_dir: Path
    request: CompileRequest

    def recall(self) -> Memory | None:
        """None unless all that the jobs have in common is unchanged."""
        try:
            seal, _, payload = self._file.read_bytes().partition(b"\n")
            memory = msgspec.msgpack.decode(payload, type=Memory) if seal == digest(payload).encode() else None
        except (OSError, msgspec.DecodeError):
            return None
        return memory if memory and memory.common.holds() and memory.toolchain == self.toolchain() else None

    def keep(self, memory: Memory) -> None:
        payload = msgspec.msgpack.encode(memory)
        write_file(self._file, digest(payload).encode() + b"\n" + payload)
        files = sorted(self._file.parent.glob("*.msgpack"), key=lambda file: file.stat().st_mtime_ns)
        for old in files[:-_KEPT_REQUESTS]:
            old.unlink()

    def toolchain(self) -> str | None:
        """None unless the request would now be built with this machine's C++ compiler."""
        request = self.request
        if request.driver != "auto" or request.toolchain not in ("auto", "cpu"):
            return None
        if request.toolchain == "auto" and toolkit.is_installed():
            return None
        try:
            compiler = find_compiler(self.build_dir / "cpu")
        except UnavailableError:
            return None
        return digest(repr((compiler.fingerprint, this_cpu(), os.environ.get("ASCEND_HOME_PATH"))))

    @property
    def _file(self) -> Path:
        request = self.request
        asked = (request.ops, request.socs, request.dtypes, request.shard, request.toolchain, request.driver)
        name = digest(repr((VERSION, PACKAGE, self.root, self.build_dir, asked)))[:16]
        return self.build_dir / "compiled" / f"{name}.msgpack"
