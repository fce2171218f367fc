"""What goes into a package, and the archive that holds it."""

import gzip
import io
import posixpath
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import msgspec

from ascbuild.builder.plan import Job
from ascbuild.errors import OperatorError
from ascbuild.files import digest
from ascbuild.hosts.runner.packages import FORMAT, FORMAT_VERSION, MANIFEST
from ascbuild.packaging.manifest import File, Kernel, Kind, LeftOut, Manifest, Operator, Toolchain, signature
from ascbuild.version import VERSION

# 2020-01-01. GNU tar warns about a time of 0.
FIXED_TIME = 1577836800


@dataclass
class Contents:
    """Files are read as they are added, so a build that follows cannot part them from their hashes."""

    vendor: str
    kind: Kind
    cpu: str
    toolchain: Toolchain
    left_out: list[LeftOut]
    operators: list[Operator] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    executables: set[str] = field(default_factory=set)
    links: dict[str, str] = field(default_factory=dict)

    def add(self, path: str, content: Path | bytes, executable: bool = False) -> str:
        data = content.read_bytes() if isinstance(content, Path) else content
        if self.files.setdefault(path, data) != data:
            raise OperatorError(f"two operators both need the file {path}; package them under different vendors")
        if executable:
            self.executables.add(path)
        return path

    def add_json(self, path: str, document: object) -> str:
        return self.add(path, as_json(document))

    def add_link(self, path: str, file: str) -> None:
        self.links[path] = posixpath.relpath(f"/{file}", f"/{posixpath.dirname(path)}")

    def add_operator(self, job: Job, kernels: Iterable[Kernel], programs: dict[str, str]) -> None:
        target, operator = job.target, job.target.operator
        self.operators.append(
            Operator(
                operator.name, operator.type, target.soc, signature(target), (*kernels,), programs, target.dependencies
            )
        )

    def manifest(self) -> Manifest:
        return Manifest(
            format=FORMAT,
            # Version 2 differs only in the launcher, so earlier releases can still read an npu package.
            format_version=FORMAT_VERSION if self.kind == "cpu" else 1,
            ascbuild_version=VERSION,
            vendor=self.vendor,
            kind=self.kind,
            cpu=self.cpu,
            toolchain=self.toolchain,
            socs=tuple(sorted({operator.soc for operator in self.operators})),
            operators=tuple(sorted(self.operators, key=lambda operator: (operator.name, operator.soc))),
            left_out=tuple(sorted(set(self.left_out), key=lambda one: (one.op or "", one.part, one.reason))),
            files={
                path: File(digest(data), len(data), path in self.executables)
                for path, data in sorted(self.files.items())
            },
            links=dict(sorted(self.links.items())),
        )

    def write(self, file: Path) -> None:
        """A tar.gz whose bytes depend on nothing but these contents."""
        manifest, top = self.manifest(), f"vendors/{self.vendor}"
        files = {MANIFEST: as_json(manifest), **dict(sorted(self.files.items()))}
        folders = {str(folder) for path in (*files, *self.links) for folder in PurePosixPath(top, path).parents}
        with (
            file.open("wb") as raw,
            gzip.GzipFile(filename="", mode="wb", compresslevel=6, fileobj=raw, mtime=0) as compressed,
            tarfile.open(fileobj=compressed, mode="w", format=tarfile.PAX_FORMAT, encoding="utf-8") as archive,
        ):
            for folder in sorted(folders - {"."}):
                archive.addfile(_member(folder, tarfile.DIRTYPE, 0o755))
            for path, data in files.items():
                member = _member(f"{top}/{path}", tarfile.REGTYPE, 0o755 if path in self.executables else 0o644)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
            for path, target in manifest.links.items():
                member = _member(f"{top}/{path}", tarfile.SYMTYPE, 0o777)
                member.linkname = target
                archive.addfile(member)


def _member(name: str, kind: bytes, mode: int) -> tarfile.TarInfo:
    member = tarfile.TarInfo(name)
    member.type, member.mode, member.mtime = kind, mode, FIXED_TIME
    return member


def as_json(document: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"
