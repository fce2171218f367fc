"""Reading a package. Only what its manifest lists is written out, and every byte is checked against it."""

from __future__ import annotations

import gzip
import hashlib
import json
import os
import posixpath
import re
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, cast

from .calls import REQUEST, Failure

FORMAT, FORMAT_VERSION = "ascbuild-package", 2
MANIFEST = "manifest.json"
INSTALLER_PAYLOAD = "package.tar.gz"
VENDOR = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
MAX_BYTES, MAX_MEMBERS = 8 << 30, 200_000
_MAX_READ_BYTES = 64 << 20
_BLOCK_BYTES = 1 << 20
_MANIFEST_MEMBER = re.compile(f"vendors/[^/]+/{re.escape(MANIFEST)}")
_HEADER_LINES = re.compile(rb'^skip="(\d+)"$|head -n (\d+) "\$0"', re.MULTILINE)


class Refusal(Exception):
    """What is wrong with a package, as a phrase."""


@contextmanager
def refusing(name: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Failure(f"{name} cannot be used: {refusal}. Copy it again, or make it again.", REQUEST) from None


def read_manifest(file: Path) -> dict[str, Any]:
    with _archive(file) as archive:
        for name, member in _members(archive):
            if _MANIFEST_MEMBER.fullmatch(name) and member.isreg():
                return parse_manifest(_content(archive, member).read())
    raise Refusal(f"it has no vendors/*/{MANIFEST}, so `ascbuild package` did not make it")


def parse_manifest(text: bytes) -> dict[str, Any]:
    """Checks all that unpacking and installing rely on."""
    try:
        manifest: dict[str, Any] = json.loads(text)
        if manifest["format"] != FORMAT or manifest["format_version"] < 1:
            raise Refusal(f"its {MANIFEST} is not ascbuild's")
        if manifest["format_version"] > FORMAT_VERSION:
            raise Failure(
                f"this package has format version {manifest['format_version']}, and this ascbuild reads up to "
                f"version {FORMAT_VERSION}; upgrade ascbuild"
            )
        if not VENDOR.fullmatch(manifest["vendor"]):
            raise Refusal(f"{manifest['vendor']!r} is not a vendor name")
        if manifest["kind"] not in ("npu", "cpu"):
            raise Refusal(f"{manifest['kind']!r} is not a kind of package")
        _check_paths(manifest["files"], manifest["links"])
        if sum(max(entry["size"], 0) for entry in manifest["files"].values()) > MAX_BYTES:
            raise _too_large()
        if not all(isinstance(entry["sha256"], str) for entry in manifest["files"].values()):
            raise TypeError("a hash is not a string")
        contents(manifest)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise Refusal(f"its {MANIFEST} is malformed ({type(error).__name__}: {error})") from None
    return manifest


def contents(manifest: dict[str, Any]) -> set[tuple[str, str, str]]:
    """The operator, SoC and variant of each kernel."""
    return {(op["name"], op["soc"], kernel["variant"]) for op in manifest["operators"] for kernel in op["kernels"]}


def unpack(file: Path, manifest: dict[str, Any], folder: Path, durable: bool = False) -> None:
    """Writes the vendor's folder as `folder`, which must be new. The caller removes it after a failure."""
    top, files, links = f"vendors/{manifest['vendor']}/", manifest["files"], manifest["links"]
    awaited = {MANIFEST, *files, *links}
    with _archive(file) as archive:
        for name, member in _members(archive):
            if member.isdir():
                continue
            path = name[len(top) :]
            if not name.startswith(top) or path not in awaited:
                raise Refusal(f"it holds {name!r}, which its manifest does not list, or lists only once")
            awaited.remove(path)
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            if path in links and member.issym() and member.linkname == links[path]:
                (folder / path).symlink_to(links[path])
            elif path not in links and member.isreg() and (path == MANIFEST or member.size == files[path]["size"]):
                entry = files.get(path, {})
                hashed = _write(_content(archive, member), folder / path, bool(entry.get("executable")), durable)
                if entry and hashed != entry["sha256"]:
                    raise _altered(path)
            else:
                raise _altered(path)
    if awaited:
        raise Refusal(f"{min(awaited)} is missing from it")


def check_folder(folder: Path) -> dict[str, Any]:
    """The manifest of an installed package whose files are all as they were shipped."""
    if not (folder / MANIFEST).is_file():
        raise Refusal(f"it has no {MANIFEST}, so it is not a vendors/NAME folder that ascbuild installed")
    manifest = parse_manifest((folder / MANIFEST).read_bytes())
    for path, entry in manifest["files"].items():
        if not (folder / path).is_file():
            raise Refusal(f"{path} is missing from it")
        if hashlib.sha256((folder / path).read_bytes()).hexdigest() != entry["sha256"]:
            raise _altered(path)
    return manifest


def _check_paths(files: dict[str, Any], links: dict[str, str]) -> None:
    """Links lead only to listed files and nothing lies below a link, so no path can leave the folder."""
    paths = {MANIFEST, *files, *links}
    if len(paths) != 1 + len(files) + len(links):
        raise Refusal("its manifest lists a path twice")
    for path in paths:
        parts = _parts(path)
        if any("/".join(parts[:end]) in paths for end in range(1, len(parts))):
            raise Refusal(f"{path!r} lies below a link or a file")
    for path, target in links.items():
        if not target.isprintable() or posixpath.normpath(posixpath.join(posixpath.dirname(path), target)) not in files:
            raise Refusal(f"the link {path!r} leads to {target!r}, outside the package")


def _parts(path: str) -> list[str]:
    parts = path.split("/")
    if {"", ".", ".."} & set(parts) or not path.isprintable():
        raise Refusal(f"{path!r} is not a plain relative path, and could land outside the prefix")
    return parts


def _write(source: IO[bytes], path: Path, executable: bool, durable: bool) -> str:
    hashed = hashlib.sha256()
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o755 if executable else 0o644), "wb") as out:
        for block in iter(lambda: source.read(_BLOCK_BYTES), b""):
            hashed.update(block)
            out.write(block)
        if durable:
            out.flush()
            os.fsync(out.fileno())
    return hashed.hexdigest()


def _members(archive: tarfile.TarFile) -> Iterator[tuple[str, tarfile.TarInfo]]:
    for count, member in enumerate(archive, 1):
        if count > MAX_MEMBERS or member.size > MAX_BYTES:
            raise _too_large()
        name = member.name[2:] if member.name.startswith("./") else member.name
        if name != ".":
            _parts(name)
            if member.issparse():
                raise _altered(name)
            yield name, member


def _content(archive: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    return cast("IO[bytes]", archive.extractfile(member))


@contextmanager
def _archive(file: Path) -> Iterator[tarfile.TarFile]:
    with ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(file.open("rb"))
        try:
            # An installer is read, never run: makeself's script says after how many lines its tar file starts.
            head = stream.read(_BLOCK_BYTES)
            lines = _HEADER_LINES.search(head) if head.startswith(b"#!") else None
            stream.seek(len(head) - len(head.split(b"\n", int(lines[1] or lines[2]))[-1]) if lines else 0)
            if lines:
                outer = stack.enter_context(tarfile.open(fileobj=stream, mode="r:"))
                payload = [one for name, one in _members(outer) if name == INSTALLER_PAYLOAD and one.isreg()]
                if not payload:
                    raise Refusal("it is an installer that `ascbuild package` did not make")
                stream = _content(outer, payload[0])
            expanded = stack.enter_context(_Expanded(fileobj=stream, mode="rb"))
            yield stack.enter_context(tarfile.open(fileobj=expanded, mode="r:"))
            # The checksum and the length come last.
            while expanded.read(_BLOCK_BYTES):
                pass
        except (tarfile.TarError, EOFError, zlib.error, ValueError, RecursionError, OSError) as error:
            if isinstance(error, OSError) and error.errno:
                raise
            raise Refusal(f"it is cut short, damaged, or not a package at all ({error})") from None


class _Expanded(gzip.GzipFile):
    """Bounded, because tarfile reads a header whole, however long it claims to be."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= _MAX_READ_BYTES or self.tell() > MAX_BYTES:
            raise _too_large()
        return super().read(size)


def _too_large() -> Refusal:
    return Refusal(
        f"it is larger than a package may be: {MAX_BYTES >> 30} GiB unpacked, {MAX_MEMBERS} members, "
        f"{_MAX_READ_BYTES >> 20} MiB of manifest"
    )


def _altered(path: str) -> Refusal:
    return Refusal(f"{path} was altered: it is not what the manifest records")
