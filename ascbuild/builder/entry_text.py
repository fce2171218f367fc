"""Rewrites what only the device's compiler reads in an operator's entry file. Every line keeps its number.

An operator's host code is never run, and its kernel may be built on a host that has no translator. So this works on the
one file, not preprocessed.
"""

import re
from pathlib import Path

from ascbuild.builder.translator.choices import SIXTEEN_BITS, type_choices
from ascbuild.builder.translator.launches import launches_in
from ascbuild.builder.translator.outline import Outline
from ascbuild.builder.translator.tokens import Tokens

_RUNTIME_NAME = re.compile(r"acl(?:rt)?[A-Z]")


def rewritten(file: Path) -> str | None:
    """The text to compile in the file's place, or None if it will do as it is."""
    original = text = file.read_text(encoding="utf-8-sig", errors="replace")
    if "<<<" in text:
        text = _without_launches(_without_runtime(text))
    if "?" in text and SIXTEEN_BITS.search(text):
        tokens = Tokens(text)
        type_choices(tokens, range(len(tokens)))
        text = tokens.edited()
    return None if text == original else text


def _without_launches(text: str) -> str:
    """A launch is in host code, which a kernel cannot call.

    It becomes a call: of the kernel where that has template arguments, else of a trap, as a launch may leave them out.
    """
    tokens = Tokens(text, in_macros=True)
    for launch in launches_in(tokens):
        tokens.erase(launch.settings)
        if launch.kernel and tokens.is_name(launch.kernel[-1]) and tokens[launch.kernel.start - 1] != "#":
            tokens.erase(launch.kernel)
            tokens.replace(launch.kernel.start, "[](auto&&...) { __builtin_trap(); }")
    return tokens.edited()


def _without_runtime(text: str) -> str:
    """Host functions that use the ACL runtime keep only their directives, since no kernel library links it."""
    tokens = Tokens(text)
    for function in Outline(tokens).functions:
        if not function.is_device and any(_RUNTIME_NAME.match(tokens[index]) for index in function.inside):
            tokens.erase(function.inside)
            tokens.append(function.inside.start - 1, "__builtin_trap();")
    return tokens.edited()
