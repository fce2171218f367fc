"""The commands that CMake ran, and from them all that it looked at. Its file API tells only of the files that it
included, and of none when the project fails."""

import json
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ascbuild import reads
from ascbuild.builder.cmake.installation import PACKAGE_DIR, cmake_home

_ENVIRONMENT = re.compile(rb"ENV\{([^${}]*)(\$?)")
_FILE_TESTS = ("EXISTS", "IS_DIRECTORY", "IS_SYMLINK", "IS_READABLE", "IS_WRITABLE", "IS_EXECUTABLE")
_FILE_READERS = ("READ", "STRINGS", "SIZE", "MD5", "SHA1", "SHA256", "SHA512", "COPY", "COPY_FILE", "INSTALL")
_SOURCE_LISTS = ("add_executable", "add_library", "target_sources")
# A shell changes these between commands.
_VOLATILE = frozenset(("_", "OLDPWD", "PWD", "SHLVL", "COLUMNS", "LINES"))


class Call(NamedTuple):
    command: str
    arguments: tuple[str, ...]
    """With variables expanded, and lists taken apart."""
    file: str
    line: int
    folder: str
    """CMAKE_CURRENT_SOURCE_DIR, where relative paths start."""

    @property
    def is_ours(self) -> bool:
        # A variable's watcher is traced as a call from the file that touched the variable.
        return self.file.startswith(f"{PACKAGE_DIR}/") or self.command.startswith("_ascbuild")

    @property
    def downloads(self) -> bool:
        fetches = self.command in ("fetchcontent_makeavailable", "fetchcontent_populate")
        return fetches or (self.command == "file" and self.arguments[:1] in (("DOWNLOAD",), ("UPLOAD",)))


def read_calls(trace: Path, binary_dir: Path) -> list[Call]:
    """Those outside CMake's own modules, and outside what it generates for itself."""
    skipped = (f"{cmake_home()}/", f"{binary_dir}/CMakeFiles/")
    calls, folders = [], dict[int, str]()
    for line in trace.read_bytes().splitlines()[1:] if trace.exists() else ():
        try:
            entry = json.loads(line.decode(errors="replace"))
        except ValueError:
            # CMake was ended as it wrote.
            break
        # `frame` counts from the folder's own CMakeLists.txt, and `global_frame` from the top one.
        depth = entry["global_frame"] - entry["frame"]
        if entry["frame"] == 1:
            folders[depth] = entry["file"].rpartition("/")[0]
        if not entry["file"].startswith(skipped) and ":EVAL" not in entry["file"]:
            arguments = tuple(word for argument in entry["args"] for word in argument.split(";") if word)
            calls.append(Call(entry["cmd"].lower(), arguments, entry["file"], entry["line"], folders.get(depth, "/")))
    return calls


def look_again(calls: list[Call], binary_dir: Path, has_failed: bool) -> set[str]:
    """Puts what the calls looked at on record, and gives the names of the environment variables that they may read.

    No source's text is on record, so that an edit of one does not start CMake.
    """
    names = set[str]()
    for file in dict.fromkeys(call.file for call in calls):
        if not Path(file).is_relative_to(binary_dir) and reads.is_file(file):
            for name, is_computed in _ENVIRONMENT.findall(reads.read(Path(file))):
                names.update(os.environ.keys() - _VOLATILE if is_computed else [os.fsdecode(name)])
    for call in calls:
        for path, part in _looks(call, has_failed):
            if (full := Path(os.path.normpath(Path(call.folder, path)))).is_relative_to(binary_dir):
                continue
            if part == "text":
                reads.look(str(full))
            elif part == "presence":
                is_listed = os.path.isfile(full) and not full.name.startswith(".")  # noqa: PTH113  (it may be too long)
                reads.look(str(full.parent if is_listed else full))
            else:
                _look_at_matches(Path("/"), full.parts[1:], part == "matches below", binary_dir)
        if call.command.startswith("find_") and call.arguments[:1] != ("ASC",):
            names.update(("PATH", "CMAKE_PREFIX_PATH", *(f"{call.arguments[0]}_{end}" for end in ("ROOT", "DIR"))))
        elif call.command == "execute_process":
            names.update(("PATH", "PYTHONPATH"))
    return names


def _looks(call: Call, has_failed: bool) -> Iterator[tuple[str, str]]:
    """Each path, and what counted about it."""
    first, rest = "".join(call.arguments[:1]), call.arguments[1:]
    if call.command in ("if", "elseif", "while"):
        yield from ((path, "presence") for test, path in zip(call.arguments, rest, strict=False) if test in _FILE_TESTS)
    elif call.command == "file" and first in ("GLOB", "GLOB_RECURSE"):
        yield from ((pattern, "matches" if first == "GLOB" else "matches below") for pattern in rest[1:])
    elif call.command == "file" and first in _FILE_READERS:
        for path in rest[: rest.index("DESTINATION") if "DESTINATION" in rest else 1]:
            yield from _whole(Path(call.folder, path))
    elif call.command == "file" and first == "GENERATE" and "INPUT" in rest[:-1]:
        yield rest[rest.index("INPUT") + 1], "text"
    elif call.command in ("configure_file", "aux_source_directory") or (call.command == "include" and "." in first):
        yield first, "text"
    elif call.command == "add_subdirectory":
        yield f"{first}/CMakeLists.txt", "text"
    elif call.command in ("set", "list") and "CMAKE_MODULE_PATH" in call.arguments[:2] and not call.is_ours:
        yield from ((path, "text") for path in rest if "/" in path)
    elif call.command == "execute_process":
        # A script, or a file that it is given. What else a program reads cannot be known.
        yield from ((path, "text") for path in rest if _is_small_file(Path(call.folder, path)))
    elif call.command in ("find_file", "find_path", "find_library", "find_program", "find_package"):
        yield from ((path, "presence") for path in rest if path.startswith("/"))
    elif call.command in _SOURCE_LISTS and has_failed:
        yield from ((path, "presence") for path in rest)


def _whole(path: Path) -> Iterator[tuple[str, str]]:
    yield from ((file, "text") for file in (str(path), *reads.files_below(str(path))))


def _is_small_file(path: Path) -> bool:
    return os.path.isfile(path) and path.stat().st_size < 1 << 20  # noqa: PTH113  (an argument may be too long a name)


def _look_at_matches(folder: Path, parts: tuple[str, ...], goes_below: bool, binary_dir: Path) -> None:
    """Lists each folder that a glob lists."""
    while parts[1:] and not set(parts[0]) & set("*?["):
        folder, parts = folder / parts[0], parts[1:]
    for entry in reads.entries(folder) if parts else ():
        if entry.is_dir and not binary_dir.is_relative_to(below := folder / entry.name):
            if parts[1:] and fnmatchcase(entry.name, parts[0]):
                _look_at_matches(below, parts[1:], goes_below, binary_dir)
            elif not parts[1:] and goes_below and not entry.is_link:
                _look_at_matches(below, parts, goes_below, binary_dir)
