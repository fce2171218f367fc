"""What the shell offers for a value. Nothing here writes a file or reads a source, since it runs on every Tab."""

from collections.abc import Iterable
from pathlib import Path

import typer

from ascbuild.errors import AscbuildError

# Enough for experimental/<category>/<operator>, and it bounds the search in a folder that holds no operators.
_DEPTH = 3


def operators(context: typer.Context) -> list[str]:
    from ascbuild.builder.folder import DEFAULT_NAME
    from ascbuild.operators.folders import find_folders

    root = _root(context)
    folders = find_folders(root, root / DEFAULT_NAME, _DEPTH)
    return sorted({folder.path.name for folder in folders if not folder.is_flat and folder.kernel_dir.is_dir()})


def hosts(context: typer.Context) -> list[str]:
    from ascbuild.settings import ProjectSettings

    try:
        return list(ProjectSettings(_root(context)).hosts)
    except (AscbuildError, OSError):
        return []


def socs() -> Iterable[str]:
    from ascbuild.socs import families

    return [soc.name for soc in families()]


def dtypes() -> Iterable[str]:
    from ascbuild.dtypes import DTYPES

    return DTYPES


def _root(context: typer.Context) -> Path:
    return Path(context.params.get("root") or ".").expanduser().resolve()
