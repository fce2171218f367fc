"""Generated sources and pages come from the Jinja2 templates under `toolchains/`."""

import math
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ascbuild.errors import OperatorError, RequestError
from ascbuild.resources import TOOLCHAINS

if TYPE_CHECKING:
    from jinja2 import Environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

    environment = Environment(
        loader=FileSystemLoader(TOOLCHAINS),
        autoescape=select_autoescape(["html.j2"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(header=_header, identifier=_identifier, literal=_literal, python=ascii)
    return environment


def _header(path: Path) -> str:
    # An #include has no escapes.
    if any(character in str(path) for character in '"\n\r'):
        raise RequestError(f"C++ cannot include {str(path)!r}; rename it without quotes and line breaks")
    return f'"{path}"'


def _identifier(name: str) -> str:
    if not name.isidentifier():
        raise OperatorError(f"{name!r} is not a valid C++ name; check the operator's definition")
    return name


def _literal(value: Any) -> str:
    """In C++, for an attribute's value."""
    if isinstance(value, list):
        return "{" + ", ".join(map(_literal, value)) + "}"
    if isinstance(value, str):
        content = value.encode(errors="replace")
        return '"' + "".join(chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in content) + '"'
    if isinstance(value, float) and not math.isfinite(value):
        return f"{'-' * (value < 0)}std::numeric_limits<float>::{'quiet_NaN' if math.isnan(value) else 'infinity'}()"
    if isinstance(value, float):
        # The fewest digits that give the same float.
        nearby = (float(f"{value:.{digits}g}") for digits in range(1, 18))
        return f"{next(one for one in nearby if abs(one - value) <= abs(value) * 2**-25)!r}f"
    return f"{value + 1} - 1" if value == -(2**63) else str(value).lower()
