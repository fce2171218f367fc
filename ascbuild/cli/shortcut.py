"""Reads a plainly written command line by the options' own declarations.

Typer takes as long to set up its validation as a build with nothing to do takes in all. It still gets every line that
is unusual or wrong, so help, completion and messages are all its own.
"""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args, get_origin

from typer.models import ArgumentInfo

_PLAIN_TYPES = (str, int, float, Path, bool)


def plain_values(command: Callable[..., None], words: Sequence[str]) -> dict[str, Any] | None:
    """The command's keyword arguments, or None if the words are for Typer to judge."""
    parameters = inspect.signature(command).parameters.values()
    values = {parameter.name: parameter.default for parameter in parameters}
    by_flag = {flag: parameter for parameter in parameters for flag in _flags(parameter)}
    positional = [parameter for parameter in parameters if isinstance(_declaration(parameter), ArgumentInfo)]
    remaining = iter(words)
    for word in remaining:
        if not (parameter := by_flag.get(word) if word.startswith("-") else next(iter(positional), None)):
            return None
        kind = get_args(parameter.annotation)[0]
        kind = next(iter(get_args(kind)), kind)
        is_list = get_origin(kind) is list
        kind = get_args(kind)[0] if is_list else kind
        text = next(remaining, "-") if word.startswith("-") and kind is not bool else word
        if kind not in _PLAIN_TYPES or (kind is not bool and text.startswith("-")) or not text.isprintable():
            return None
        try:
            value = kind(text)
        except ValueError:
            return None
        values[parameter.name] = [*(values[parameter.name] or ()), value] if is_list else value
        if not word.startswith("-") and not is_list:
            del positional[0]
    return None if any(value is inspect.Parameter.empty for value in values.values()) else values


def _declaration(parameter: inspect.Parameter) -> Any:
    return get_args(parameter.annotation)[1]


def _flags(parameter: inspect.Parameter) -> tuple[str, ...]:
    declared = _declaration(parameter)
    if isinstance(declared, ArgumentInfo) or declared.min is not None or declared.max is not None or declared.callback:
        return ()
    # Within `Annotated`, Typer takes an option's first flag in the place of its default.
    return (declared.default, *declared.param_decls)
