"""Compiler flags that keep this machine's folders out of a binary, so that it is the same wherever it is built."""

import os
from pathlib import Path

from ascbuild.operators.model import Target
from ascbuild.resources import TOOLCHAINS


def portable_flags(target: Target, root: Path, build_dir: Path, job_folder: Path) -> tuple[str, ...]:
    """Sources go by their paths from `root`. Debug information is stripped, since shared objects carry theirs."""
    names = {root: ".", TOOLCHAINS: "<ascbuild>", build_dir: "<build>", job_folder: "<generated>"}
    sources = (target.entry_file, *target.host_sources)
    for folder in (*target.kernel_include_dirs, *target.host_include_dirs, *(source.parent for source in sources)):
        if folder.is_relative_to(build_dir):
            # The folders that stand for an installed layout are named after the tree's path.
            names.setdefault(build_dir.joinpath(*folder.relative_to(build_dir).parts[:2]), "<staged>")
        elif not folder.is_relative_to(root):
            names[folder] = os.path.relpath(folder, root)
    # The last match wins.
    return ("-s", *(f"-ffile-prefix-map={folder}/={names[folder]}/" for folder in sorted(names)))
