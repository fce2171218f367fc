"""The variables that a project offers, and those of the user's that it ignores."""

import re
from collections.abc import Mapping
from pathlib import Path

import msgspec

from ascbuild import reads
from ascbuild.builder.cmake.trace import Call
from ascbuild.errors import RequestError, unknown_name

_NAME = re.compile(r"[\w.+-]+(:[A-Z]+)?")
_UNUSED = re.compile(r"Manually-specified variables were not used by the project:\n\n((?: +.+\n)+)")
_MENTIONED = re.compile(rb"\$\{(\w+)\}|\bDEFINED\s+(\w+)")
_CMAKES_OWN = ("CMAKE_", "PROJECT_")


class Variable(msgspec.Struct, frozen=True):
    """One that the project itself declares, with `option` or `set(... CACHE ...)`."""

    name: str
    value: str
    help: str
    choices: tuple[str, ...]
    """Its STRINGS property."""


def check_names(variables: Mapping[str, str]) -> None:
    for name, value in variables.items():
        if not _NAME.fullmatch(name) or name.startswith("ASCBUILD_"):
            raise RequestError(f"'{name}' cannot be the name of a project's CMake variable; write -D NAME=VALUE")
        if "\n" in value or "\0" in value:
            raise RequestError(f"the value of {name} must be one line, since CMake keeps no more")


def own_variables(calls: list[Call], cache: Mapping[str, Mapping[str, str]]) -> tuple[Variable, ...]:
    names = dict.fromkeys(call.arguments[0] for call in calls if _declares(call))
    entries = ((name, cache[name]) for name in names if name in cache)
    return tuple(
        Variable(name, one["VALUE"], one.get("HELPSTRING", ""), tuple(filter(None, one.get("STRINGS", "").split(";"))))
        for name, one in entries
    )


def idle_variables(given: Mapping[str, str], errors: str, calls: list[Call]) -> dict[str, str]:
    """A message for each that the project never read, or that it sets to something else whatever it is given."""
    unused = found[1].split() if (found := _UNUSED.search(errors)) else []
    messages = {}
    for spelling, value in given.items():
        if (name := spelling.partition(":")[0]) in unused:
            known = (one for one in _known_names(calls) if one != name)
            messages[name] = f"-D {name} has no effect: {unknown_name('CMake variable', name, known)}"
        for call in (call for call in calls if call.command == "set" and call.arguments[:1] == (name,)):
            is_cached = "CACHE" in call.arguments
            values = call.arguments[1 : call.arguments.index("CACHE") if is_cached else None]
            if value not in ";".join(values) and (not is_cached or "FORCE" in call.arguments):
                messages[name] = f"{call.file}:{call.line}: the project sets {name} itself, which overrides -D {name}"
    return messages


def _declares(call: Call) -> bool:
    is_cached = call.command == "set" and "CACHE" in call.arguments and "INTERNAL" not in call.arguments
    return is_cached or call.command == "option"


def _known_names(calls: list[Call]) -> list[str]:
    texts = (reads.read(Path(file)) for file in dict.fromkeys(call.file for call in calls) if reads.is_file(file))
    mentioned = (b"".join(names).decode() for text in texts for names in _MENTIONED.findall(text))
    # What the project sets outright is no choice of the user's.
    tested = {word for call in calls if call.command == "if" and "DEFINED" in call.arguments for word in call.arguments}
    fixed = {call.arguments[0] for call in calls if call.command == "set" and call.arguments}
    others = (name for name in mentioned if name in tested or not (name in fixed or name.startswith(_CMAKES_OWN)))
    return [*(call.arguments[0] for call in calls if _declares(call)), *others]
