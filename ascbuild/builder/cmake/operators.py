"""What the CMake project around an operator adds to it: include folders, definitions and sources."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from ascbuild import reads
from ascbuild.errors import UnavailableError
from ascbuild.files import with_shown_paths
from ascbuild.operators import Tree
from ascbuild.operators.model import Target
from ascbuild.progress import Progress
from ascbuild.socs import Soc

if TYPE_CHECKING:
    from ascbuild.builder.cmake.configuration import Configuration

_LIST = "CMakeLists.txt"
_COMMAND = rb"(?im)^(?:\xef\xbb\xbf)?\s*(?:%s)\s*\("
_STARTS_PROJECT = re.compile(_COMMAND % b"project|cmake_minimum_required")
_MAKES_LIBRARY = re.compile(_COMMAND % b"add_library")
_VENDOR_MARKS = ("build.sh", "cmake/opbuild.cmake")


class CMakeProjects:
    """CMake is asked at most once for each project and chip, and only about an operator that lies in a project."""

    def __init__(self, tree: Tree, build_dir: Path, progress: Progress) -> None:
        self._tree, self._build_dir, self._progress = tree, build_dir, progress
        self._tops: dict[Path, tuple[Path, ...] | None] = {}
        self._configurations: dict[tuple[Path, Soc], Configuration | None] = {}

    def completed(self, target: Target, soc: Soc) -> Target:
        """By the outermost project that builds the operator, since an inner one may rest on its variables."""
        with reads.on_behalf_of(target.operator.path):
            for top in self._projects_around(target.operator.path) or ():
                from ascbuild.builder.cmake.additions import with_additions

                configured = self._configured(top, soc)
                if configured and (completed := with_additions(target, configured, self._tree.reader)):
                    return self._tree.with_value_reads(completed)
        return target

    def _projects_around(self, folder: Path) -> tuple[Path, ...] | None:
        """Outermost first. None in one of the vendor's trees, which need CANN to configure, and whose ways we know."""
        if _is_last(folder):
            outer: tuple[Path, ...] | None = ()
        elif folder.parent in self._tops:
            outer = self._tops[folder.parent]
        else:
            with reads.on_behalf_of(reads.COMMON):
                outer = self._tops[folder.parent] = self._projects_around(folder.parent)
        if outer is None or not _is_project(folder, is_outermost=not outer):
            return outer
        return None if all((folder / mark).exists() for mark in _VENDOR_MARKS) else (*outer, folder)

    @reads.on_behalf_of(reads.COMMON)
    def _configured(self, top: Path, soc: Soc) -> "Configuration | None":
        from ascbuild.builder.cmake.configuration import configure_operators

        if (top, soc) not in self._configurations:
            try:
                configured = configure_operators(top, self._build_dir, soc)
                reason = configured.fault.message if configured.fault else ""
            except UnavailableError as error:
                reason = str(error)
            if reason and all(other != top for other, _ in self._configurations):
                reason = with_shown_paths(reason.partition("\n")[0], self._tree.root)
                self._progress.note(f"CMake cannot configure {top}, so that project's settings do not count: {reason}")
            self._configurations[top, soc] = None if reason else configured
        return self._configurations[top, soc]


def _is_project(folder: Path, is_outermost: bool) -> bool:
    """Within another project, one that does not call itself a project needs the other's variables."""
    text = reads.read(folder / _LIST) if reads.is_file(folder / _LIST) else b""
    return bool(_STARTS_PROJECT.search(text) or (is_outermost and _MAKES_LIBRARY.search(text)))


def _is_last(folder: Path) -> bool:
    """A file above a repository is not the repository's. In a folder like /tmp, it could be anybody's."""
    return folder == folder.parent or os.path.lexists(folder / ".git") or bool(folder.parent.stat().st_mode & 0o1000)
