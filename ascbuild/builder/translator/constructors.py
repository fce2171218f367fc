"""A constexpr constructor may leave a member to its body, as in C++20. For g++ such a member starts as zero."""

from collections.abc import Iterator

from ascbuild.builder.translator.outline import DEVICE_KEYWORDS, Function
from ascbuild.builder.translator.preprocessed import Preprocessed
from ascbuild.builder.translator.tokens import Tokens

_SPECIFIERS = {*DEVICE_KEYWORDS, "constexpr", "explicit", "inline"}
_NO_DATA = {"static", "using", "typedef", "friend", "template", "enum", "static_assert", "{", "=", ":", "("}


def initialise_members(source: Preprocessed) -> None:
    tokens, outline = source.tokens, source.outline
    ends: set[int] = set()
    for constructor in (one for one in outline.functions if _is_constexpr_constructor(tokens, one)):
        listed = {tokens[index] for index in tokens.outermost(constructor.parameters, constructor.inside.start)}
        if constructor.name in listed or (body := outline.class_around(constructor.first)) is None:
            continue
        assigned = set(tokens.words[constructor.inside.start : constructor.last]) - listed
        for member in (one for one in outline.members(body) if not one.functions):
            ends.update(end for name, end in _uninitialised(tokens, member.first, member.last) if name in assigned)
    for end in ends:
        tokens.prepend(end, "{}")


def _is_constexpr_constructor(tokens: Tokens, function: Function) -> bool:
    is_untyped = tokens[function.parameters - 2] in _SPECIFIERS
    return "constexpr" in function.head and is_untyped and bool(function.inside)


def _uninitialised(tokens: Tokens, first: int, last: int) -> Iterator[tuple[str, int]]:
    """Each variable of a member declaration, and the token after its declarator."""
    if "static" in tokens.words[first:last]:
        return
    for piece in tokens.pieces(first, last):
        outer = list(tokens.outermost(piece.start, piece.stop))
        if _NO_DATA.isdisjoint(tokens[index] for index in outer) and (names := list(filter(tokens.is_name, outer))):
            yield tokens[names[-1]], piece.stop
