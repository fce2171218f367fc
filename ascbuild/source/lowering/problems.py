"""A unit's errors, and whose fault each is."""

import re

from ascbuild.resources import READER_INCLUDE
from ascbuild.source.lowering.context import is_ours
from ascbuild.source.program import Problem
from ascbuild.source.unit import Diagnostic, Unit

# libclang comes with no standard library, and the reader's own is a small one.
_ABOUT_LIBRARY = re.compile(r"\b(std|nlohmann)::|namespace '(std|nlohmann)'")
_LIBRARY = f"{READER_INCLUDE}/ascbuild/reader/std/"


def problems_of(unit: Unit, *, is_host: bool) -> list[Problem]:
    """An error within the body of a host function of ours is none: only that function is refused."""
    missing = [_missing(error) for error in unit.not_found]
    errors = [e for e in unit.errors if not (is_host and is_ours(e.file) and unit.is_in_body(e))]
    return missing or [
        Problem(error.text, _users_place(error), _is_ours(error, is_host and error is errors[0])) for error in errors
    ]


def _missing(error: Diagnostic) -> Problem:
    # Only the standard library's headers have no extension.
    return Problem(error.text, _users_place(error), "." not in error.text.split("'")[1] or is_ours(error.file))


def _is_ours(error: Diagnostic, is_first_of_host: bool) -> bool:
    """A later error in our headers usually follows from the first."""
    in_library = any(place.file.startswith(_LIBRARY) for place in (error, *error.notes))
    return in_library or bool(_ABOUT_LIBRARY.search(error.text)) or (is_first_of_host and is_ours(error.file))


def _users_place(error: Diagnostic) -> str:
    return next((place.where for place in (error, *error.notes) if not is_ours(place.file)), "")
