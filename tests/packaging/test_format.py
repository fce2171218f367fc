"""What is a package and what is not. Nothing is compiled."""

import gzip
import json
import os
import tarfile
from pathlib import Path

import msgspec
import pytest

from ascbuild import RequestError, UnavailableError, install
from ascbuild.hosts.runner import packages
from ascbuild.packaging.package import open_package
from tests.packaging.archives import (
    CPU,
    INDEX,
    LINK,
    TBE,
    TILING,
    as_installer,
    elf,
    members,
    package,
    version_1,
    version_1_cpu,
    write,
)

KERNEL = f"{TBE}/kernel/ascend910b/scale/Scale_0"


def refusal(file):
    """Why it is refused, which must happen before anything is written."""
    before = set(file.parent.rglob("*"))
    with pytest.raises(RequestError) as error:
        install(file, file.parent / "deep/prefix")
    assert set(file.parent.rglob("*")) == before
    assert str(file) in str(error.value)
    return str(error.value)


def test_version_1_opens(tmp_path):
    with open_package(package(tmp_path / "p.tar.gz")) as opened:
        (operator,) = opened.manifest.operators
        assert [(kernel.variant, kernel.keys) for kernel in operator.kernels] == [("float32", (0,)), ("float16", (0,))]
        assert (opened.folder / operator.kernels[0].path).read_bytes() == b"kernel"
        assert (opened.folder / LINK).resolve() == (opened.folder / TILING).resolve()
    assert not opened.folder.exists()


@pytest.mark.parametrize("form", ["tar.gz", "run", "installed"])
@pytest.mark.parametrize("make", [version_1, version_1_cpu])
def test_nothing_of_version_1_is_lost(tmp_path, make, form):
    (_, text), *entries = whole = members(*make())
    source = write(tmp_path / "p.tar.gz", whole)
    if form != "tar.gz":
        source = as_installer(source, tmp_path / "p.run")
    if form == "installed":
        source = Path(install(source, tmp_path).path)
    stored = json.loads(text)
    stored["files"] = {path: {"executable": False} | entry for path, entry in stored["files"].items()}
    with open_package(source) as opened:
        assert holds(json.loads(msgspec.json.encode(opened.manifest)), stored)
        for name, item in entries:
            path = name.removeprefix("vendors/acme/")
            file = opened.folder / path
            assert item == (str(file.readlink()) if isinstance(item, str) else file.read_bytes())
            assert os.access(file, os.X_OK) == stored["files"].get(path, {}).get("executable", False)


def holds(read, stored):
    """A later release may add fields."""
    if isinstance(stored, dict):
        return all(holds(read[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return all(holds(*pair) for pair in zip(read, stored, strict=True))
    return read == stored


def test_unknown_fields_and_another_order_of_members_do_not_matter(tmp_path):
    manifest, files = version_1()
    entries = [(f"./{name}", item) for name, item in reversed(members(manifest | {"added_later": 1}, files))]
    assert install(write(tmp_path / "p.tar.gz", entries), tmp_path).operators == ("scale",)


def test_a_newer_version_asks_for_an_upgrade(tmp_path):
    manifest = {"format": "ascbuild-package", "format_version": 3, "all else": "differs"}
    file = write(tmp_path / "p.tar.gz", [("vendors/acme/manifest.json", json.dumps(manifest).encode())])
    with pytest.raises(UnavailableError, match=r"format version 3.*upgrade ascbuild"):
        install(file, tmp_path)


def test_every_truncation_is_refused(tmp_path):
    file = package(tmp_path / "p.tar.gz")
    whole = file.read_bytes()
    for length in (*range(0, len(whole), 53), *range(len(whole) - 9, len(whole))):
        file.write_bytes(whole[:length])
        assert "cut short" in refusal(file)


def test_a_flipped_bit_is_refused(tmp_path):
    file = package(tmp_path / "p.tar.gz")
    whole = file.read_bytes()
    for position in (*range(40, len(whole) - 20, 41), len(whole) - 6):
        file.write_bytes(whole[:position] + bytes([whole[position] ^ 4]) + whole[position + 1 :])
        refusal(file)


def special(kind, target=""):
    member = tarfile.TarInfo()
    member.type, member.linkname = kind, target
    return member


@pytest.mark.parametrize(
    ("path", "item", "message"),
    [
        (f"{KERNEL}.o", b"KERNEL", "was altered"),
        (f"{KERNEL}.o", b"kernel, longer", "was altered"),
        (f"{KERNEL}.o", None, "is missing"),
        (f"{KERNEL}.o", "../../elsewhere", "was altered"),
        (f"{KERNEL}.o", special(tarfile.LNKTYPE, "vendors/acme/version.info"), "was altered"),
        (f"{KERNEL}.o", special(tarfile.FIFOTYPE), "was altered"),
        (LINK, "../../../../../..", "was altered"),
        ("extra", b"", "does not list"),
        ("../../../escaped", b"", "outside the prefix"),
        ("manifest.json", None, "did not make it"),
        ("manifest.json", b"[", "malformed"),
        ("manifest.json", b'{"format": "ascbuild-package", "format_version": "1"}', "malformed"),
    ],
)
def test_members_must_match_the_manifest(tmp_path, path, item, message):
    entries = dict(members(*version_1())) | {f"vendors/acme/{path}": item}
    kept = [entry for entry in entries.items() if entry[1] is not None]
    assert message in refusal(write(tmp_path / "p.tar.gz", kept))


def test_absolute_and_repeated_members_are_refused(tmp_path):
    entries = members(*version_1())
    assert "outside the prefix" in refusal(write(tmp_path / "p.tar.gz", [*entries, (f"{tmp_path}/escaped", b"")]))
    assert "only once" in refusal(write(tmp_path / "p.tar.gz", [*entries, entries[1]]))


@pytest.mark.parametrize(
    ("changes", "files", "message"),
    [
        ({}, {"../../escaped": b""}, "outside the prefix"),
        ({"links": {"out": "../.."}}, {}, "outside the package"),
        ({"links": {"out": "../acme/version.info"}}, {}, "outside the package"),
        ({"links": {"out": "/version.info"}}, {}, "outside the package"),
        ({"links": {"out": "version.info"}}, {"out/file": b""}, "below a link"),
        ({"vendor": ".."}, {}, "not a vendor name"),
        ({"files": {"big": {"sha256": "", "size": 9 << 30}}, "links": {}}, {}, "8 GiB"),
        ({"socs": 3}, {}, "malformed"),
    ],
)
def test_a_manifest_cannot_allow_what_is_unsafe(tmp_path, changes, files, message):
    manifest, usual = version_1()
    assert message in refusal(write(tmp_path / "p.tar.gz", members(manifest | changes, usual | files)))


def test_sizes_are_bounded_whatever_the_manifest_says(tmp_path, monkeypatch):
    header = tarfile.TarInfo("name")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 1 << 30
    file = tmp_path / "p.tar.gz"
    file.write_bytes(gzip.compress(header.tobuf()))
    assert "larger than a package may be" in refusal(file)
    monkeypatch.setattr(packages, "MAX_BYTES", 1 << 20)
    file.write_bytes(package(file).read_bytes() + gzip.compress(bytes(4 << 20)))
    assert "larger than a package may be" in refusal(file)


def binary(files, number):
    return files[INDEX]["Scale"]["binaryList"][number]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda files: files.pop(f"{KERNEL}.json"), "Scale_0.json, and lacks it"),
        (lambda files: files[f"{KERNEL}.json"].update(sha256="0"), "not the binary that its JSON describes"),
        (lambda files: binary(files, 0).update(binPath="ascend910b/gone.o"), "gone.o, and lacks it"),
        (lambda files: binary(files, 0).update(simplifiedKey=["Scale/d=0,p=1/0,2/0,2"]), "no d=0,p=0 key"),
        (lambda files: binary(files, 0).update(simplifiedKey=binary(files, 1)["simplifiedKey"]), "share the key"),
        (lambda files: binary(files, 0).update(coreType=-1), "core type"),
        (lambda files: binary(files, 0).update(multiKernelType=1), "type and ratio of every key"),
        (lambda files: files[INDEX].clear(), "lacks Scale"),
        (lambda files: files[f"{TBE}/kernel/config/ascend910b/scale.json"]["binList"].pop(), "disagree"),
        (lambda files: files.update({TILING: elf("aarch64" if CPU == "x86_64" else "x86_64")}), "is built for"),
    ],
)
def test_what_the_vendors_loader_only_warns_of_is_refused(tmp_path, spoil, message):
    manifest, files = version_1()
    spoil(files)
    assert message in refusal(write(tmp_path / "p.tar.gz", members(manifest, files)))
