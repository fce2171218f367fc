"""The packages that are installed on this machine."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from . import installing, packages
from .calls import Failure


def find(toolkit: str | None) -> list[dict[str, Any]]:
    """Those that ASCEND_CUSTOM_OPP_PATH names, then those in the default prefix, then the toolkit's own."""
    named = [Path(name).resolve() for name in os.environ.get("ASCEND_CUSTOM_OPP_PATH", "").split(":") if name]
    ours = _below(installing.default_prefix())
    theirs = _below(Path(toolkit, "opp")) if toolkit else []
    return [
        dict(_describe(folder), path=str(folder), is_hidden=folder not in named + theirs)
        for folder in dict.fromkeys(named + ours + theirs)
    ]


def _below(prefix: Path) -> list[Path]:
    return sorted(folder.resolve() for folder in prefix.glob("vendors/[!.]*") if folder.is_dir())


def _describe(folder: Path) -> dict[str, Any]:
    """With no `kind` and no `problem`, another tool made it."""
    try:
        if not folder.is_dir():
            return {"problem": "there is no such folder; take it out of ASCEND_CUSTOM_OPP_PATH"}
        if not (folder / packages.MANIFEST).exists():
            return {}
        manifest = packages.check_folder(folder)
    except packages.Refusal as refusal:
        return {"problem": f"{refusal}; install it again"}
    except (Failure, OSError) as error:
        return {"problem": str(error)}
    kernels = packages.contents(manifest)
    names, socs = (sorted({kernel[part] for kernel in kernels}) for part in (0, 1))
    return {"kind": manifest["kind"], "operators": names, "socs": socs}
