"""Variables declared `__ubuf__`, or the like, become references into that memory (kernel/declared_arrays.h)."""

from collections.abc import Iterator
from typing import NamedTuple

from ascbuild.builder.translator.outline import ATTRIBUTES, Function, before_template_arguments
from ascbuild.builder.translator.preprocessed import Preprocessed
from ascbuild.builder.translator.tokens import Tokens

CUBE_SPACES = {
    "__cbuf__": "L1",
    "__ca__": "L0A",
    "__cb__": "L0B",
    "__cc__": "L0C",
    "__biasbuf__": "Bias",
    "__fbuf__": "Fixpipe",
}
_STORAGE = ("static", "extern", "inline", "__extension__")
_NOT_VARIABLES = {"typedef", "using", "auto", "return", "template", "operator", "friend"}


class _Statement(NamedTuple):
    whole: range
    """Without the semicolon."""
    specifiers: range
    declarators: list[range]
    space: str | None
    """None for UB."""


def rewrite_arrays(source: Preprocessed) -> None:
    tokens, outline = source.tokens, source.outline
    starts = {one.first for one in outline.declarations if not one.functions}
    done = -1
    for keyword in sorted(index for word in ("__ubuf__", *CUBE_SPACES) for index in tokens.find(word)):
        if keyword < done or not (statement := _statement(tokens, keyword)):
            continue
        done = statement.whole.stop
        function = outline.function_around(keyword)
        if function and keyword in function.inside:
            # A lambda or a constexpr function has no keyword.
            _rewrite(source, statement, is_local=True)
        elif statement.whole.start in starts:
            for name in _rewrite(source, statement, is_local=False):
                for user in outline.functions:
                    if user.is_device and user.first > keyword:
                        _bind(tokens, user, name)


def declarations(tokens: Tokens) -> Iterator[range]:
    """Of the objects that lie in UB."""
    return (found.whole for keyword in tokens.find("__ubuf__") if (found := _statement(tokens, keyword)))


def _statement(tokens: Tokens, keyword: int) -> _Statement | None:
    """The declaration that has this keyword among its specifiers, if it declares an object that lies there."""
    first = keyword
    while tokens[first - 1] not in ("", ";", "{", "}", ":"):
        first = before_template_arguments(tokens, first - 1)
        if tokens[first] == ")" and tokens[tokens.partner(first) - 1] in (*ATTRIBUTES, "decltype"):
            first = tokens.partner(first)
        elif not (tokens.is_name(first) or tokens[first] == "::"):
            return None
    end = next((one for one in tokens.outermost(first, len(tokens)) if tokens[one] in (";", ")", "}")), None)
    if end is None or tokens[end] != ";" or not (pieces := tokens.pieces(first, end)):
        return None
    start = _start_of_declarator(tokens, pieces[0])
    if start is None or start <= keyword or not _NOT_VARIABLES.isdisjoint(tokens.words[first:start]):
        return None
    declarators = [range(start, pieces[0].stop), *pieces[1:]]
    has_object = any(tokens.is_name(one.start) for one in declarators)
    space = CUBE_SPACES.get(tokens[keyword])
    return _Statement(range(first, end), range(first, start), declarators, space) if has_object else None


def _plain(tokens: Tokens, piece: range) -> Iterator[int]:
    """The outermost tokens that are neither attributes nor a template's arguments."""
    skipped = -1
    for index in tokens.outermost(piece.start, piece.stop):
        if tokens[index] in ATTRIBUTES or tokens[index] == "decltype":
            skipped = max(skipped, index + 1)
        elif tokens[index] == "<" and index > skipped:
            skipped = tokens.closing_angle(index) or index
        elif index > skipped:
            yield index


def _start_of_declarator(tokens: Tokens, piece: range) -> int | None:
    name = None
    for index in _plain(tokens, piece):
        if tokens[index] in ("*", "&", "&&", "("):
            return index
        if tokens[index] in ("[", "="):
            break
        name = index if tokens.is_name(index) else name
    return name


def _rewrite(source: Preprocessed, statement: _Statement, *, is_local: bool) -> list[str]:
    """Gives the names. Outside a function, each becomes a function that gives the reference."""
    tokens, (whole, specifiers, declarators, space) = source.tokens, statement
    is_dynamic = "extern" in tokens.words[specifiers.start : specifiers.stop]
    element, attributes = _apart(tokens, specifiers)
    base = f"ascbuild_element_{whole.start}"
    texts, names = [f"typedef {element} {base}"], []
    for declarator in declarators:
        if not tokens.is_name(declarator.start):
            texts.append(f"{base} {tokens.spelled(declarator)}")
            continue
        name, (extents, own) = tokens[declarator.start], _apart(tokens, declarator[1:])
        if any(tokens[index] in ("=", "{", "(") for index in _plain(tokens, declarator)):
            raise source.unsupported(declarator.start, f"an initial value for a variable in {space or 'UB'}")
        if is_dynamic and (space or not extents.replace(" ", "").startswith("[]")):
            raise source.unsupported(declarator.start, f"a variable in {space or 'UB'} that another source defines")
        kind, aligned = f"ascbuild_type_{declarator.start}", f"ascbuild_aligned_{declarator.start}"
        texts.append(f"typedef {base} {kind}{extents}")
        # It tells this declaration from all others too, in each instance of a template.
        texts.append(f"struct {aligned} {{ {attributes} {own} char first; }}")
        place = f"::ascbuild::{'dynamicArray' if is_dynamic else 'declaredArray'}<{kind}, {aligned}>()"
        if space:
            place = f"::ascbuild::cubeArray<::ascbuild::Space::{space}, {kind}, {aligned}>()"
        if is_local:
            texts.append(f"{kind}& {name} = {place}")
        else:
            texts.append(f"inline {kind}& ascbuild_ub_{name}() {{ return {place}; }}")
        names.append(name)
    tokens.erase(whole)
    tokens.replace(whole.start, "; ".join(texts))
    return names


def _apart(tokens: Tokens, part: range) -> tuple[str, str]:
    """What makes the type, and the attributes."""
    attributes = {
        index
        for start in tokens.outermost(part.start, part.stop)
        if tokens[start] in ATTRIBUTES
        for index in range(start, tokens.partner(start + 1) + 1)
    }
    rest = (index for index in part if index not in attributes and tokens[index] not in _STORAGE)
    return tokens.spelled(rest), tokens.spelled(sorted(attributes))


def _bind(tokens: Tokens, function: Function, name: str) -> None:
    """Gives the function a reference of that name, in a block around its body, where its own variables hide it."""
    if function.body is None or any(tokens.find(name, function.parameters, function.body)):
        return
    uses = [use for use in tokens.find(name, function.body, function.last) if tokens[use - 1] not in (".", "->")]
    for use in uses:
        if tokens[use - 1] == "::":
            tokens.replace(use, f"ascbuild_ub_{name}()")
    if any(tokens[use - 1] != "::" for use in uses):
        tokens.append(function.body, f"auto& {name} = ascbuild_ub_{name}(); {{")
        tokens.prepend(function.last, "}")
