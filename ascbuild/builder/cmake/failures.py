"""Why a project did not configure, in its own words."""

import re
from pathlib import Path
from typing import Literal

import msgspec

from ascbuild.builder.cmake.trace import Call
from ascbuild.errors import AscbuildError, OperatorError, UnavailableError, UnsupportedError

TRUST = "ASCBUILD_TRUST_CMAKE"
"""The environment variable that lets a project's CMake files download, and write where they like."""
_CONFINED = (
    "While ascbuild evaluates a project, nothing may use the network or write outside the build directory. "
    f"Set {TRUST}=1 to allow both."
)
_ERROR = re.compile(
    r"^CMake Error(?: (?:at|in) (.+?)(?::(\d+)(?: \(\w+\))?)?)?:(.*(?:\n(?:  .*|Call Stack .*|))*)", re.M
)
_INDIRECT = re.compile(r":EVAL:\d+|:DEFERRED")
_CALLER = re.compile(r"^  (.+):(\d+) \(\w+\)$", re.M)
_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(.+)'")
_DENIED = re.compile(r"Permission denied|[Ff]ailed to create|problem creating|[Cc]ould not open file for write")


class ConfigureError(OperatorError):
    """CMake could not configure the project."""


class Fault(msgspec.Struct, frozen=True):
    kind: Literal["project", "download", "write", "unavailable", "unsupported"]
    message: str

    def error(self) -> AscbuildError:
        if self.kind == "unsupported":
            return UnsupportedError(self.message)
        return ConfigureError(self.message) if self.kind == "project" else UnavailableError(self.message)


def first_fault(errors: str, calls: list[Call], project: Path, top: Path, is_confined: bool) -> Fault:
    """CMake goes on after most errors, and the later ones follow from the first. Its paths start at `top`."""
    if not (found := _ERROR.search(_INDIRECT.sub("", errors))):
        return Fault("project", f"CMake failed on {project / 'CMakeLists.txt'}: {errors.strip()[-500:]}")
    body, _, stack = found[3].partition("Call Stack")
    paragraphs = [" ".join(paragraph.split()) for paragraph in body.split("\n\n") if paragraph.strip()]
    text = " ".join(paragraphs)
    frames = [(str(top / file), int(line or 0)) for file, line in [(found[1] or "", found[2]), *_CALLER.findall(stack)]]
    own = {(call.file, call.line): call for call in calls if not call.is_ours}
    callers = [own[frame] for frame in frames if frame in own]
    file, line = next((frame for frame in frames if frame in own), frames[0])
    place = f"{file}:{line}" if line else str(project / "CMakeLists.txt")
    if "ascbuild does not implement" in text:
        return Fault("unsupported", f"{place}: {text}")
    if is_confined and (download := next((call for call in calls if call.downloads), None)):
        return Fault("download", f"{stopped_download(download)}\nThe project then failed at {place}: {text}")
    if is_confined and _DENIED.search(errors):
        return Fault("write", f"{place}: {text}\n{_CONFINED}")
    if callers and callers[0].command == "find_package":
        return Fault(
            "unavailable",
            f"{place}: the project needs the CMake package {callers[0].arguments[0]}, which is not to be had on this "
            f"machine. Install it, or give its folder with -D CMAKE_PREFIX_PATH=FOLDER. CMake says: {paragraphs[0]}",
        )
    if module := _NO_MODULE.search(errors):
        return Fault(
            "unavailable", f"{place}: {text} (The Python that the project runs lacks {module[1]}: install it.)"
        )
    ran_program = is_confined and any(call.command == "execute_process" for call in own.values())
    return Fault("project", f"{place}: {text}" + f"\nThe project ran a program. {_CONFINED}" * ran_program)


def stopped_download(call: Call) -> str:
    return f"{call.file}:{call.line}: the project downloads. {_CONFINED}"
