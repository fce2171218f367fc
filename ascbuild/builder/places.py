"""Names that stand for this machine's folders, in binaries and in the shared cache, so that both serve any checkout."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ascbuild.resources import TOOLCHAINS, json_include

_PREFIX_MAP = re.compile(r"-f\w+-prefix-map=")
_PATH_OPTION = re.compile(rf"(?:-I|-idirafter|{_PREFIX_MAP.pattern})?(?=/)")


@dataclass(frozen=True)
class Places:
    pairs: tuple[tuple[str, str], ...] = ()
    """Each folder and its name, both ending in a slash. Inner folders come first."""

    @staticmethod
    def of(names: Mapping[Path, str]) -> "Places":
        folders = sorted(names, key=lambda folder: (-len(folder.parts), names[folder]))
        return Places(tuple((f"{folder}/", f"/<{names[folder]}>/") for folder in folders))

    def named(self, path: str) -> str:
        inside = path + "/"
        for folder, name in self.pairs:
            if inside.startswith(folder):
                return name[:-1] + path[len(folder) - 1 :]
        return path

    def named_command(self, argv: Iterable[str]) -> list[str]:
        """The order of the prefix maps only tells how deep the folders lie."""
        words = list(map(self._named_word, argv))
        return sorted(words, key=lambda word: word if _PREFIX_MAP.match(word) else "")

    def _named_word(self, word: str) -> str:
        """A path in any other option, such as a macro's value, could end up in the output."""
        if not (option := _PATH_OPTION.match(word)):
            return word
        rest = word[option.end() :]
        path = rest.rpartition("=")[0] if option[0].endswith("=") else rest
        return option[0] + self.named(path) + rest[len(path) :]

    def real(self, text: str) -> str:
        """A path, or what a binary has reported, with this machine's folders back in it."""
        if "/<" in text:
            for folder, name in self.pairs:
                text = text.replace(name[:-1], folder[:-1])
        return text


def own_folders(build_dir: Path) -> dict[Path, str]:
    return {TOOLCHAINS: "ascbuild", json_include(): "json", build_dir: "build"}


def job_folders(root: Path, operator: Path, build_dir: Path, generated: Path, used: Iterable[Path]) -> dict[Path, str]:
    """`used` are the folders that the job's sources and headers lie in."""
    names = {operator: "operator", root: "root", **own_folders(build_dir), generated: "generated"}
    for folder in used:
        if folder.is_relative_to(build_dir):
            # The folders that stand for an installed layout are named after the tree's path.
            names.setdefault(build_dir.joinpath(*folder.relative_to(build_dir).parts[:2]), "staged")
        elif not folder.is_relative_to(root):
            names.setdefault(folder, f"outside-{len(names)}")
    return names


def naming_flags(places: Places, working_dir: Path) -> tuple[str, ...]:
    """Debug information also has the compiler's working folder. The last match wins, so inner ones come last."""
    flags = {folder: f"-ffile-prefix-map={folder}={name}" for folder, name in reversed(places.pairs)}
    flags |= {str(working_dir): f"-fdebug-prefix-map={working_dir}=/<build>"} if flags else {}
    return tuple(flags[folder] for folder in sorted(flags, key=lambda folder: folder.count("/")))


def packaging_flags(names: Mapping[Path, str], root: Path) -> tuple[str, ...]:
    """A package's sources go by their paths from `root`. It is stripped, since the host runtime's objects are not."""

    def name(folder: Path) -> str:
        is_users = names[folder].startswith(("root", "operator", "outside"))
        return os.path.relpath(folder, root) if is_users else f"<{names[folder]}>"

    folders = sorted(names, key=lambda folder: (len(folder.parts), names[folder]))
    return ("-s", *(f"-ffile-prefix-map={folder}/={name(folder)}/" for folder in folders))
