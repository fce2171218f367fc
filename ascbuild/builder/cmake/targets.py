"""A configured project's targets and cache, as CMake's file API gives them."""

import json
import os
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from ascbuild.builder.cmake.installation import PACKAGE_DIR

_API = ".cmake/api/v1"
_STUBS = "--launch-headers="
_EMPTY_LIBRARIES = "CMakeFiles/toolkit"
_INCLUDE_FLAGS = ("-I", "-isystem", "-iquote")


class Source(msgspec.Struct, frozen=True):
    path: Path
    real: Path
    """With links followed."""
    language: str
    """As CMake names it: ASC, CXX or C."""
    include_dirs: tuple[Path, ...]
    """Without those of the toolkit."""
    defines: tuple[str, ...]
    options: tuple[str, ...]
    has_stubs: bool
    is_generated: bool


class CMakeTarget(msgspec.Struct, frozen=True):
    name: str
    is_executable: bool
    sources: tuple[Source, ...]
    linked: tuple[str, ...]
    """The project's own targets whose code it takes in."""
    needed: tuple[str, ...]
    """Those that are built before it. A static library takes in nothing, and names its libraries only here."""
    libraries: tuple[str, ...]
    """What it links from outside the project, as names for `-l` or as paths."""
    library_dirs: tuple[Path, ...]


def ask_for_targets(folder: Path) -> None:
    (query := folder / _API / "query").mkdir(parents=True)
    for kind in ("codemodel-v2", "cache-v2"):
        (query / kind).touch()


def read_cache(folder: Path) -> dict[str, dict[str, str]]:
    """The properties of each entry, with its value as VALUE."""
    return {
        entry["name"]: {one["name"]: one["value"] for one in entry["properties"]} | {"VALUE": entry["value"]}
        for entry in _reply(folder, "cache-v2-*")["entries"]
    }


def read_targets(folder: Path, build_dir: Path) -> tuple[CMakeTarget, ...]:
    model = _reply(folder, "codemodel-v2-*")
    top = Path(model["paths"]["source"])
    found = [_load(folder / _API / "reply" / one["jsonFile"]) for one in model["configurations"][0]["targets"]]
    makers = {_at(folder, made["path"]): target["name"] for target in found for made in target.get("artifacts", ())}

    def is_stray(path: Path) -> bool:
        """A recursive glob also finds what earlier builds left in the project, ours or CMake's."""
        return (path.is_relative_to(build_dir) or "CMakeFiles" in path.parts) and not path.is_relative_to(folder)

    targets = (_target(target, top, folder, makers) for target in found if target["type"] != "UTILITY")
    return tuple(replace(one, sources=tuple(s for s in one.sources if not is_stray(s.path))) for one in targets)


def _target(target: dict[str, Any], top: Path, folder: Path, makers: dict[Path, str]) -> CMakeTarget:
    own_folder = folder / target["paths"]["build"]
    sources, library_dirs = [], []
    files = [_at(top, source["path"]) for source in target["sources"] if source["path"].endswith(".o")]
    names = []
    for source in target["sources"]:
        if "compileGroupIndex" in source:
            sources.append(_source(source, target["compileGroups"][source["compileGroupIndex"]], top, own_folder))
    for part in target.get("link", {}).get("commandFragments", ()):
        for word in _words(part["fragment"]):
            if word.startswith("-l"):
                names.append(word[2:])
            elif word.startswith("-L"):
                library_dirs.append(_at(own_folder, word[2:]))
            elif part["role"] == "libraries" and not word.startswith("-"):
                files.append(_at(own_folder, word))
    for file in files:
        if file.is_relative_to(PACKAGE_DIR) or file.parent.match(_EMPTY_LIBRARIES):
            names.append(file.name.removeprefix("lib").partition(".")[0])
        elif file not in makers:
            names.append(str(file))
    return CMakeTarget(
        name=target["name"],
        is_executable=target["type"] == "EXECUTABLE",
        sources=tuple(sources),
        linked=tuple(dict.fromkeys(makers[file] for file in files if file in makers)),
        needed=tuple(one["id"].partition("::@")[0] for one in target.get("dependencies", ())),
        libraries=tuple(dict.fromkeys(names)),
        library_dirs=tuple(one for one in library_dirs if not one.is_relative_to(PACKAGE_DIR)),
    )


def _source(source: dict[str, Any], group: dict[str, Any], top: Path, own_folder: Path) -> Source:
    words = [word for part in group.get("compileCommandFragments", ()) for word in _words(part["fragment"])]
    flagged, defines, options = split_options(words, own_folder)
    folders = dict.fromkeys([*(_at(top, include["path"]) for include in group.get("includes", ())), *flagged])
    return Source(
        path=_at(top, source["path"]),
        real=Path(os.path.realpath(top / source["path"])),
        language=group["language"],
        include_dirs=tuple(one for one in folders if not one.is_relative_to(PACKAGE_DIR)),
        defines=(*(define["define"] for define in group.get("defines", ())), *defines),
        options=tuple(option for option in options if not option.startswith(_STUBS)),
        has_stubs=any(option.startswith(_STUBS) for option in options),
        is_generated=source.get("isGenerated", False),
    )


def split_options(given: Iterable[str], folder: Path) -> tuple[list[Path], list[str], list[str]]:
    """Include folders, definitions, and the other options."""
    folders, defines, others, words = [], [], [], iter(given)
    for word in words:
        if flag := next(filter(word.startswith, _INCLUDE_FLAGS), None):
            folders.append(_at(folder, word.removeprefix(flag) or next(words, "")))
        elif word.startswith("-D"):
            defines.append(word[2:] or next(words, ""))
        else:
            others.append(word)
    return folders, defines, others


def _words(fragment: str) -> Iterator[str]:
    """A fragment is written for the shell, which would refuse one with an open quote."""
    try:
        words = shlex.split(fragment)
    except ValueError:
        words = fragment.split()
    return (word.replace("\\$", "$").replace("\\`", "`") for word in words)


def _at(folder: Path, path: str) -> Path:
    return Path(os.path.normpath(folder / path))


def _reply(folder: Path, pattern: str) -> Any:
    return _load(next((folder / _API / "reply").glob(pattern)))


def _load(file: Path) -> Any:
    return json.loads(file.read_bytes().decode(errors="replace"))
