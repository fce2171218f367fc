"""Compiler output, cut down to errors that start with the user's own file and line."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ascbuild.errors import AscbuildError, OperatorError, UnavailableError, UnsupportedError
from ascbuild.files import shown

_LOCATED = re.compile(r"^(?:In file included from | +from )?(?P<file>/.+?):(?P<line>\d+)(?::\d+)?[:,]\s*(?P<text>.*)$")
_ERROR = re.compile(r"^(?:fatal )?error: (.*)")
_UNDEFINED = re.compile(r"undefined (?:reference to|symbol:?) .*|multiple definition of [^;]*")
_CRASH = re.compile(r"internal compiler error: .*")
_UNDECLARED = re.compile("was not declared|undeclared identifier|no template named")
_BAD_ARGUMENTS = re.compile("too (few|many) arguments|cannot convert|no matching function")
_SHOWN_ERRORS = 8
_SHOWN_LOG_LINES = 20

Place = tuple[Path, int]


@dataclass
class _Error:
    message: str
    places: list[Place] = field(default_factory=list)
    """Where it was raised, then the instantiations that led there."""
    includes: list[Place] = field(default_factory=list)
    is_linkers: bool = False


@dataclass(frozen=True)
class Entry:
    """The kernel that generated code includes and calls."""

    file: Path
    name: str
    argument_count: int
    defined: tuple[str, ...]
    """The entries that the file seems to have."""
    generated_in: Path

    def fault(self, message: str) -> str:
        """What is wrong with the file, given an error in the generated code."""
        is_named = re.search(rf"\b{self.name}(_entry)?\b", message)
        if is_named and _UNDECLARED.search(message):
            others = ", ".join(name for name in self.defined if name != self.name)
            found = f"; it has {others}" if others else ""
            return f"the operator's entry must be a __global__ function named {self.name}, outside any namespace{found}"
        if is_named or _BAD_ARGUMENTS.search(message):
            return (
                f"{self.name} must take {self.argument_count} GM_ADDR parameters (the inputs, the outputs, the "
                f"workspace and the tiling data), and the tiling key's template arguments, if any: {message}"
            )
        return f"after the end of this file: {message}"


def explain(
    logs: Iterable[str],
    root: Path,
    is_ours: Callable[[Path], bool],
    missing_name: Callable[[str], str | None] = lambda _: None,
    entry: Entry | None = None,
    *,
    blames_us: bool = False,
) -> AscbuildError:
    """One error for the failed steps of an operator. A line that fails for several dtypes is shown once.

    `missing_name` gives what the toolchain lacks, where that is the cause of a message with its quoted line.
    With an `entry`, an error that passes through none of the user's lines is put down to it, or else to ascbuild. With
    none, that is so only if it `blames_us`.
    """
    texts: dict[Place | str, str] = {}
    missing_features: dict[str, str] = {}
    around_entry: dict[str, None] = {}
    our_faults: dict[str, None] = {}
    for log in logs:
        if crash := _CRASH.search(log):
            return UnavailableError(f"the compiler crashed ({crash[0]}); -v shows where. Set CXX to another compiler")
        errors = _errors(log)
        for error in errors:
            place = next((place for place in error.places + error.includes if not is_ours(place[0])), None)
            prefix = f"{shown(place[0], root)}:{place[1]}: " if place else ""
            quoted = _quote(place or next(iter(error.places), None))
            if feature := missing_name(error.message + quoted):
                missing_features.setdefault(feature, f"{prefix}ascbuild does not implement {feature}")
            elif place or error.is_linkers or not (entry or blames_us):
                texts.setdefault(place or error.message, f"{prefix}error: {error.message}{quoted if place else ''}")
            elif entry and any(file.is_relative_to(entry.generated_in) for file, _ in error.places):
                around_entry[f"{shown(entry.file, root)}: error: {entry.fault(error.message)}"] = None
            else:
                file, line = error.places[0]
                our_faults[f"{file.name}:{line}: {error.message}"] = None
        if not errors:
            tail = "\n".join(log.strip().splitlines()[-_SHOWN_LOG_LINES:]) or "the compiler failed without a message"
            texts.setdefault(tail, tail)
    # Other errors usually follow from what is missing, and those outside the user's lines from any other.
    lines = list((missing_features or texts).values()) or list(around_entry)[:1]
    if our_faults and not lines:
        return UnavailableError(
            f"ascbuild's own code does not compile ({next(iter(our_faults))}). Unless a flag or macro of yours "
            "changes it, this is a fault of ascbuild's; -v shows the compiler's whole output"
        )
    if len(lines) > _SHOWN_ERRORS:
        lines[_SHOWN_ERRORS:] = [f"... and {len(lines) - _SHOWN_ERRORS} more; -v shows the compiler's whole output"]
    text = "\n".join(lines)
    return UnsupportedError(text, missing_features) if missing_features else OperatorError(text)


def has_errors(log: str) -> bool:
    return bool(_errors(log))


def _errors(log: str) -> list[_Error]:
    """g++ gives the way to an error before it, and only when that changes; clang gives it after, in notes."""
    errors: list[_Error] = []
    leading: list[Place] = []
    includes: list[Place] = []
    for line in log.splitlines():
        located = _LOCATED.match(line)
        place = [(Path(located["file"]).resolve(), int(located["line"]))] if located else []
        text = located["text"] if located else ""
        if error := _ERROR.match(text):
            errors.append(_Error(error[1], place + leading, includes))
        elif undefined := _UNDEFINED.search(line):
            errors.append(_Error(undefined[0], place, is_linkers=True))
        elif text.startswith("note:"):
            if errors and ("requested here" in text or "macro" in text):
                errors[-1].places += place
        elif line.lstrip().startswith(("In file included from ", "from ")):
            includes = place + includes * line.startswith(" ")
        elif ": In " in line or ": At " in line:
            leading = []
        else:
            leading += place
    return errors


def _quote(place: Place | None) -> str:
    if place is None or not place[0].is_file():
        return ""
    lines = place[0].read_text(encoding="utf-8-sig", errors="replace").split("\n")
    return f"\n{place[1]:6} | {lines[place[1] - 1].strip()}" if 0 < place[1] <= len(lines) else ""
