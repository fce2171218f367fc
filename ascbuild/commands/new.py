"""`new`: a small, complete operator or program to start from (`toolchains/scaffold`)."""

import keyword
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from ascbuild.builder.templates import render
from ascbuild.commands.prototypes import Prototype, read_prototype
from ascbuild.dtypes import DTYPES
from ascbuild.errors import RequestError, os_errors_explained, unknown_name
from ascbuild.files import read_limited, write_file
from ascbuild.progress import Progress
from ascbuild.resources import TOOLCHAINS
from ascbuild.settings import FILE_NAME, ProjectSettings
from ascbuild.socs import find_soc
from ascbuild.testing.case_table import MAX_FILE_BYTES

_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
_MAX_NAME_LENGTH = 64
_SKELETON, PROGRAM = "new", "program"
_SCALARS = {"bool": "bool", "int": "int64_t", "float": "float"}


class _Kind(msgspec.Struct, forbid_unknown_fields=True):
    socs: list[str]
    files: dict[str, str]
    selftest_shapes: tuple[dict[str, tuple[int, ...]], ...] = ()
    """For a kind whose inputs cannot all have one shape."""


class _Catalogue(msgspec.Struct, forbid_unknown_fields=True):
    reserved: str
    shared: dict[str, str]
    kinds: dict[str, _Kind]
    skeleton: _Kind
    program: _Kind

    def kinds_for(self, family: str) -> list[str]:
        return [name for name, kind in self.kinds.items() if family in kind.socs]


def catalogue() -> _Catalogue:
    return msgspec.toml.decode((TOOLCHAINS / "scaffold/kinds.toml").read_bytes(), type=_Catalogue)


@os_errors_explained()
def write_operator(
    root: Path, name: str, kind: str | None, socs: Sequence[str], progress: Progress, source: Path | None = None
) -> list[Path]:
    """The files written. The operator's folder appears whole or not at all, and never in place of another."""
    known = catalogue()
    if source and kind is not None:
        raise RequestError("--from writes a kernel with no arithmetic, which is of no kind yet; drop --kind")
    wanted = list(dict.fromkeys(find_soc(soc).name for soc in socs or filter(None, [ProjectSettings(root).soc])))
    if kind is None:
        fitting = (one for one in known.kinds if set(wanted) <= set(known.kinds[one].socs))
        kind = _SKELETON if source else next(fitting)
    kinds = known.kinds | {PROGRAM: known.program}
    if not source and kind not in kinds:
        raise RequestError(unknown_name("kind", kind, kinds))
    chosen = known.skeleton if source else kinds[kind]
    if not _NAME.fullmatch(name) or len(name) > _MAX_NAME_LENGTH:
        raise RequestError(
            f"'{name}' cannot name an operator; use up to {_MAX_NAME_LENGTH} lower-case letters, digits and single "
            "underscores, like my_gelu"
        )
    if name in known.reserved.split():
        raise RequestError(f"'{name}' already means something in C++ or in a tree's layout; try {name}_custom")
    families = _families(known, kind, chosen.socs, wanted, bool(socs), progress)
    folder = root / name
    if folder.exists() or folder.is_symlink():
        raise RequestError(f"{folder} already exists; choose another name")
    values: dict[str, Any] = {"name": name, "type": name.title().replace("_", ""), "kind": kind, "socs": families}
    values["older_socs"] = [family for family in families if not find_soc(family).split_cores]
    values["archs"] = list(dict.fromkeys(f"dav-{find_soc(family).npu_arch}" for family in families))
    prototype = read_prototype(source, name) if source else None
    values |= _names_in(prototype, known.reserved.split()) if prototype else {"prototype": None, "fields": ()}
    files: dict[str, str | bytes] = {
        path.replace("NAME", name): render(f"scaffold/{template}", **values)
        for path, template in (chosen.files if kind == PROGRAM else known.shared | chosen.files).items()
    }
    for found_as, file in prototype.files if prototype else ():
        files[f"tests/assets/{found_as}"] = read_limited(file, str(file), MAX_FILE_BYTES)
    with tempfile.TemporaryDirectory(dir=root, prefix=".ascbuild-new-") as scratch:
        for path, content in files.items():
            write_file(Path(scratch, name, path), content)
        Path(scratch, name).rename(folder)
    return sorted(folder / path for path in files)


def _names_in(prototype: Prototype, reserved: Sequence[str]) -> dict[str, Any]:
    """For the templates: what its parameters are called where their own names will not do."""
    inputs = [tensor.name for tensor in prototype.inputs]
    # As in the DTYPE_ macros.
    outputs = [tensor.name + "_ref" * (tensor.name in inputs) for tensor in prototype.outputs]
    fields = [
        (attr, attr.type in _SCALARS and attr.name + "_" * (attr.name in (*reserved, "count") or attr.name.isupper()))
        for attr in prototype.attrs
    ]
    attrs = [attr.name for attr in prototype.attrs if not keyword.iskeyword(attr.name) and attr.name != "kwargs"]
    parameters = [name + "_" * (keyword.iskeyword(name) or name == "kwargs") for name in inputs]
    return {
        "prototype": prototype,
        "tensors": list(zip((*prototype.inputs, *prototype.outputs), (*inputs, *outputs), strict=True)),
        "fields": fields,
        "parameters": [*parameters, *["*"] * bool(attrs), *attrs],
        "scalars": _SCALARS,
        "dtypes": DTYPES,
    }


def _families(
    known: _Catalogue, kind: str, offered: list[str], wanted: list[str], is_asked: bool, progress: Progress
) -> list[str]:
    """Those asked for, else the project's if this kind has it, else the kind's own default."""
    for family in (family for family in wanted if family not in offered):
        remedy = f"; for {family} use --kind {' or '.join(others)}" if (others := known.kinds_for(family)) else ""
        problem = f"{kind} operators need {' or '.join(offered)}, not {family}{remedy}"
        if is_asked:
            raise RequestError(problem)
        progress.note(f"warning: {problem}. {FILE_NAME} chooses {family}, so give commands --soc {offered[0]}")
        return offered[:1]
    return wanted or offered[:1]
