"""A Python wheel: a package's tree in `<module>/vendors/<vendor>`, beside the code that serves it to PyTorch."""

import base64
import csv
import hashlib
import io
import keyword
import re
import stat
import sys
import time
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from ascbuild.builder.templates import render
from ascbuild.errors import RequestError
from ascbuild.hosts.runner import packages
from ascbuild.hosts.runner.packages import MANIFEST, Refusal
from ascbuild.packaging.contents import FIXED_TIME, Contents, as_json
from ascbuild.version import VERSION

# The canonical form of PEP 440, without the local part, which is ours.
_VERSION = re.compile(r"N(\.N)*((a|b|rc)N)?(\.postN)?(\.devN)?".replace("N", "(0|[1-9][0-9]*)"))
# Importing the wheel would replace one of these, or add to its operators.
_TAKEN = {"ascbuild", "aten", "c10d", "inductor", "npu", "numpy", "prim", "prims", "quantized", "torch", "torch_npu"}
_MANIFEST_MEMBER = re.compile(rf"\w+/vendors/[^/]+/{re.escape(MANIFEST)}")
_RECORD_MEMBER = re.compile(r"[^/]+\.dist-info/RECORD")


@dataclass(frozen=True)
class Wheel:
    vendor: str
    version: str

    def __post_init__(self) -> None:
        name = self.module
        if keyword.iskeyword(name) or name in sys.stdlib_module_names or name.lower() in _TAKEN or name.endswith("_"):
            raise RequestError(
                f"a wheel is imported by its vendor's name, and {name!r} will not do; choose another --vendor"
            )
        if not _VERSION.fullmatch(self.version):
            raise RequestError(f"{self.version!r} is not the version of a wheel; write it like 1.2, 1.2rc1 or 1.2.dev3")

    @property
    def module(self) -> str:
        return self.vendor.replace("-", "_")

    @property
    def package(self) -> str:
        """The vendor's folder, from the module's."""
        return f"vendors/{self.vendor}"

    def file_name(self, contents: Contents, socs: Sequence[str]) -> str:
        return f"{self._stem(contents, socs)}-{_tag(contents)}.whl"

    def _local_version(self, contents: Contents, socs: Sequence[str]) -> str:
        """As PyTorch's own wheels tell their devices apart."""
        return f"{self.version}+{'.'.join([contents.kind, *socs]).replace('_', '.')}"

    def _stem(self, contents: Contents, socs: Sequence[str]) -> str:
        return f"{re.sub('_+', '_', self.module).lower()}-{self._local_version(contents, socs)}"

    def write(self, contents: Contents, extras: Mapping[str, object], schemas: Sequence[str], file: Path) -> None:
        """Its bytes depend on nothing but the arguments. `extras` are JSON files in the module's folder."""
        manifest, top = contents.manifest(), f"{self.module}/{self.package}"
        info = f"{self._stem(contents, manifest.socs)}.dist-info"
        values = {"module": self.module, "kind": contents.kind, "version": self._local_version(contents, manifest.socs)}
        values |= {"tag": _tag(contents), "ascbuild_version": VERSION}
        sources = (one for one in files("ascbuild").joinpath("pytorch/portable").iterdir() if one.name.endswith(".py"))
        members = {f"{top}/{path}": data for path, data in {MANIFEST: as_json(manifest), **contents.files}.items()}
        members |= {f"{self.module}/_runtime/{source.name}": source.read_bytes() for source in sources}
        members |= {f"{self.module}/{name}": as_json(document) for name, document in extras.items()}
        members[f"{self.module}/__init__.py"] = render("wheel/__init__.py.j2", **values).encode()
        members = dict(sorted(members.items()))
        for name in ("METADATA", "WHEEL"):
            members[f"{info}/{name}"] = render(f"wheel/{name}.j2", schemas=schemas, **values).encode()
        record = io.StringIO()
        rows = [(path, _hash(data), len(data)) for path, data in members.items()]
        csv.writer(record, lineterminator="\n").writerows([*rows, (f"{info}/RECORD", "", "")])
        members[f"{info}/RECORD"] = record.getvalue().encode()
        executables = {f"{top}/{path}" for path in contents.executables}
        with zipfile.ZipFile(file, "w") as archive:
            for path, data in members.items():
                member = zipfile.ZipInfo(path, time.gmtime(FIXED_TIME)[:6])
                member.external_attr = (stat.S_IFREG | (0o755 if path in executables else 0o644)) << 16
                archive.writestr(member, data, zipfile.ZIP_DEFLATED, 6)


def _tag(contents: Contents) -> str:
    """Its libraries are reached through ctypes, so any Python will do."""
    return f"py3-none-linux_{contents.cpu}"


def _hash(data: bytes) -> str:
    return f"sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')}"


def is_wheel(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(4) == b"PK\3\4"


def unpack_wheel(file: Path, folder: Path) -> dict[str, Any]:
    """Checks every member against RECORD, writes the vendor's folder as `folder`, and gives its manifest."""
    try:
        with zipfile.ZipFile(file) as archive:
            members = _read_members(archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, csv.Error) as error:
        raise Refusal(f"it is cut short, damaged, or not a package at all ({error})") from None
    if not (name := next(filter(_MANIFEST_MEMBER.fullmatch, members), None)):
        raise Refusal(f"it has no vendors/*/{MANIFEST}, so `ascbuild package` did not make it")
    manifest, top = packages.parse_manifest(members[name]), name.removesuffix(MANIFEST)
    held = {path.removeprefix(top): data for path, data in members.items() if path.startswith(top)}
    if strays := held.keys() - {MANIFEST, *manifest["files"]}:
        raise Refusal(f"it holds {top + min(strays)!r}, which its manifest does not list")
    for path, data in held.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
        (folder / path).chmod(0o755 if manifest["files"].get(path, {}).get("executable") else 0o644)
    return packages.check_folder(folder)


def _read_members(archive: zipfile.ZipFile) -> dict[str, bytes]:
    listed = archive.infolist()
    if len(listed) > packages.MAX_MEMBERS or sum(member.file_size for member in listed) > packages.MAX_BYTES:
        raise Refusal("it is larger than a package may be")
    members = {member.filename: archive.read(member) for member in listed}
    if not (record := next(filter(_RECORD_MEMBER.fullmatch, members), None)):
        raise Refusal("it has no RECORD, so it is not a wheel")
    hashes = {
        path: hashed for path, hashed, _ in csv.reader(members.pop(record).decode().splitlines()) if path != record
    }
    for path in sorted({*hashes, *members}):
        if path not in members:
            raise Refusal(f"{path} is missing from it")
        if hashes.get(path) != _hash(members[path]):
            raise Refusal(f"{path} was altered: it is not what RECORD says")
    return members
