"""`new`: a small, complete operator to start from (`toolchains/scaffold`)."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec

from ascbuild.builder.templates import render
from ascbuild.errors import RequestError, unknown_name
from ascbuild.files import write_file
from ascbuild.resources import TOOLCHAINS
from ascbuild.socs import find_soc

_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
_MAX_NAME_LENGTH = 64


class _Kind(msgspec.Struct, forbid_unknown_fields=True):
    socs: list[str]
    files: dict[str, str]


class _Catalogue(msgspec.Struct, forbid_unknown_fields=True):
    reserved: str
    shared: dict[str, str]
    kinds: dict[str, _Kind]


def catalogue() -> _Catalogue:
    return msgspec.toml.decode((TOOLCHAINS / "scaffold/kinds.toml").read_bytes(), type=_Catalogue)


def write_operator(root: Path, name: str, kind: str, socs: Sequence[str]) -> list[Path]:
    """The files written. The operator's folder appears whole or not at all, and never in place of another."""
    known = catalogue()
    if kind not in known.kinds:
        raise RequestError(unknown_name("kind", kind, known.kinds))
    if not _NAME.fullmatch(name) or len(name) > _MAX_NAME_LENGTH:
        raise RequestError(
            f"'{name}' cannot name an operator; use up to {_MAX_NAME_LENGTH} lower-case letters, digits and single "
            "underscores, like my_gelu"
        )
    if name in known.reserved.split():
        raise RequestError(f"'{name}' already means something in C++ or in a tree's layout; try {name}_custom")
    chosen = known.kinds[kind]
    families = list(dict.fromkeys(find_soc(soc).name for soc in socs)) or chosen.socs[:1]
    for family in (family for family in families if family not in chosen.socs):
        others = [other for other, described in known.kinds.items() if family in described.socs]
        remedy = f"; for {family} use --kind {' or '.join(others)}" if others else ""
        raise RequestError(f"a {kind} operator needs {' or '.join(chosen.socs)}, not {family}{remedy}")
    folder = root / name
    if folder.exists() or folder.is_symlink():
        raise RequestError(f"{folder} already exists; choose another name")
    values = {"name": name, "type": name.title().replace("_", ""), "kind": kind, "socs": families}
    files = {path.replace("NAME", name): template for path, template in (known.shared | chosen.files).items()}
    with tempfile.TemporaryDirectory(dir=root, prefix=".ascbuild-new-") as scratch:
        for path, template in files.items():
            write_file(Path(scratch, name, path), render(f"scaffold/{template}", **values))
        Path(scratch, name).rename(folder)
    return sorted(folder / path for path in files)
