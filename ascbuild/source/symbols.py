"""The names that a file defines for other files, and those that it expects of them, by a scan of its text."""

import re
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?:^[ \t]*\#(?:.*\\\r?\n)*.*|//.*|/\*[\s\S]*?\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|(\w+|::|\S)""",
    re.MULTILINE,
)
_WORD = re.compile(r"[A-Za-z_]\w*")
_PRIVATE = {"static", "using", "typedef", "static_assert"}
_TYPES = {"struct", "class", "union", "enum"}


class Symbols(NamedTuple):
    """Functions and variables, without their namespace or class."""

    defined: frozenset[str]
    declared: frozenset[str]
    """Outside any class."""
    mentioned: frozenset[str]


def symbols_of(source: bytes) -> Symbols:
    text = source.decode("utf-8-sig", "replace")
    defined, declared = set[str](), set[str]()
    statement, depth = list[str](), 0
    for token in filter(None, _TOKEN.findall(text)):
        if depth:
            depth += (token == "{") - (token == "}")
        elif token not in ("{", "}", ";"):
            statement.append(token)
        else:
            # An unnamed namespace is passed over, as a body is.
            opens_scope = statement == ["extern"] or "namespace" in statement[:-1]
            depth = int(token == "{" and not opens_scope)
            end = next((index for index, word in enumerate(statement) if word in ("(", "=", "[")), len(statement))
            head, after = statement[:end], "".join(statement[end : end + 1])
            if not opens_scope and _names_a_symbol(head, after):
                is_declaration = token == ";" and after != "=" and (after == "(" or "extern" in head)
                (declared if is_declaration else defined).add(head[-1])
            statement = []
    return Symbols(frozenset(defined), frozenset(declared), frozenset(_WORD.findall(text)))


def _names_a_symbol(head: list[str], after: str) -> bool:
    is_type = bool(_TYPES & set(head)) and not after
    return len(head) > 1 and not is_type and _PRIVATE.isdisjoint(head) and bool(_WORD.fullmatch(head[-1]))
