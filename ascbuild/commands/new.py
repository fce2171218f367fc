"""`new`: a small, complete operator to start from (`toolchains/scaffold`)."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec

from ascbuild.builder.templates import render
from ascbuild.errors import RequestError, os_errors_explained, unknown_name
from ascbuild.files import write_file
from ascbuild.progress import Progress
from ascbuild.resources import TOOLCHAINS
from ascbuild.settings import FILE_NAME, ProjectSettings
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

    def kinds_for(self, family: str) -> list[str]:
        return [name for name, kind in self.kinds.items() if family in kind.socs]


def catalogue() -> _Catalogue:
    return msgspec.toml.decode((TOOLCHAINS / "scaffold/kinds.toml").read_bytes(), type=_Catalogue)


@os_errors_explained()
def write_operator(root: Path, name: str, kind: str, socs: Sequence[str], progress: Progress) -> list[Path]:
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
    families = _families(known, kind, socs, root, progress)
    folder = root / name
    if folder.exists() or folder.is_symlink():
        raise RequestError(f"{folder} already exists; choose another name")
    values = {"name": name, "type": name.title().replace("_", ""), "kind": kind, "socs": families}
    files = {
        path.replace("NAME", name): template for path, template in (known.shared | known.kinds[kind].files).items()
    }
    with tempfile.TemporaryDirectory(dir=root, prefix=".ascbuild-new-") as scratch:
        for path, template in files.items():
            write_file(Path(scratch, name, path), render(f"scaffold/{template}", **values))
        Path(scratch, name).rename(folder)
    return sorted(folder / path for path in files)


def _families(known: _Catalogue, kind: str, socs: Sequence[str], root: Path, progress: Progress) -> list[str]:
    """Those asked for, else the project's if this kind has it, else the kind's own default."""
    offered = known.kinds[kind].socs
    wanted = list(dict.fromkeys(find_soc(soc).name for soc in socs or filter(None, [ProjectSettings(root).soc])))
    for family in (family for family in wanted if family not in offered):
        remedy = f"; for {family} use --kind {' or '.join(others)}" if (others := known.kinds_for(family)) else ""
        problem = f"{kind} operators need {' or '.join(offered)}, not {family}{remedy}"
        if socs:
            raise RequestError(problem)
        progress.note(f"warning: {problem}. {FILE_NAME} chooses {family}, so give commands --soc {offered[0]}")
        return offered[:1]
    return wanted or offered[:1]
