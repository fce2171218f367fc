"""A division whose result only some branch uses. Kernels that work on devices divide by zero there when the branch is
not taken, as in preparing for a next tile that does not come. So the fault waits until the result is used."""

from ascbuild.builder.translator.outline import Function
from ascbuild.builder.translator.tokens import Tokens

_INTEGERS = {"int", "size_t", *(f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64))}
# Next to one of these, a name is not being declared.
_BEFORE_VALUES = {"=", "==", "!=", "<=", ">=", "+", "-", "/", "%", "?", "+=", "-="}
_AFTER_VALUES = {"==", "!=", "<", "<=", ">=", "+", "-", "*", "/", "%", "?"}


def defer_divisions(tokens: Tokens, function: Function) -> None:
    """Of the form `uint32_t name = left % right;`, with `/` too."""
    inside = range(0) if "constexpr" in function.head else function.inside
    for sign in (index for word in "/%" for index in tokens.find(word, inside.start, inside.stop)):
        before, kind, name, equals, left, _, right, end = (tokens[sign + offset] for offset in range(-5, 3))
        is_plain = before in ";{}" and kind in _INTEGERS and (equals, end) == ("=", ";")
        if (
            is_plain
            and left.isidentifier()
            and right.isidentifier()
            and (uses := _uses_in_branches(tokens, sign, name))
        ):
            record = f"ascbuild_division_{sign}"
            tokens.prepend(sign - 4, f"const ::ascbuild::program::Division {record}({left}, {right}); ")
            tokens.prepend(sign - 1, f"{record}.isByZero ? {kind}() : {kind}(")
            tokens.append(sign + 1, ")")
            for use in uses:
                tokens.prepend(use, f"({record}.use(), ")
                tokens.append(use, ")")


def _uses_in_branches(tokens: Tokens, sign: int, name: str) -> list[int]:
    """All uses of the variable. None unless each is plainly one, and lies in an inner block."""
    uses, depth, index = [], 0, sign
    while depth >= 0 and (word := tokens[index := index + 1]):
        depth += (word == "{") - (word == "}")
        # A lambda would have to capture the record too.
        if word == "[" and not (tokens.is_name(index - 1) or tokens[index - 1] in ")]"):
            return []
        if word == name and tokens[index - 1] not in (".", "->", "::"):
            if depth == 0 or not (tokens[index - 1] in _BEFORE_VALUES or tokens[index + 1] in _AFTER_VALUES):
                return []
            uses.append(index)
    return uses
