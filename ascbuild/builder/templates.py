"""Generated sources and pages come from the Jinja2 templates under `toolchains/`."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from ascbuild.errors import OperatorError, RequestError
from ascbuild.resources import TOOLCHAINS


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TOOLCHAINS),
        autoescape=select_autoescape(["html.j2"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(header=_header, identifier=_identifier, python=ascii)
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
