"""`[aicore]` and `[host, aicore]`, which is what the toolkit's `__aicore__` and `__host_aicore__` stand for."""

import re

from ascbuild.builder.translator.tokens import LITERAL

_MENTION = re.compile(r"aicore[ \t]*(?:\]|,[ \t]*host\b)")
_BOTH = r"\[[ \t]*(?:host[ \t]*,[ \t]*aicore|aicore[ \t]*,[ \t]*host)[ \t]*\]"
_ALONE = r"\[[ \t]*aicore[ \t]*\]"
_SPECIFIER = r"\b(?:inline|__inline__|__forceinline__|__global__|static|constexpr)[ \t]*"
# A subscript follows no specifier, and is followed by no name but an operator's.
_BRACKETS = re.compile(
    rf"{LITERAL}|(?P<both>{_BOTH})|(?P<specifier>{_SPECIFIER}){_ALONE}|(?P<alone>{_ALONE})(?=\s*(?!and\b|or\b)[A-Za-z_])"
)


def has_brackets(text: str) -> bool:
    return bool(_MENTION.search(text))


def with_keywords(text: str) -> str:
    """Each becomes its keyword."""

    def keyword(found: re.Match[str]) -> str:
        if found.lastgroup is None:
            return found[0]
        return " __host_aicore__ " if found["both"] else f"{found['specifier'] or ''} __aicore__ "

    if not has_brackets(text):
        return text
    return "\n".join(_BRACKETS.sub(keyword, line) if "aicore" in line else line for line in text.split("\n"))
