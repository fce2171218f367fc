"""Explicit specialisations inside a class, which the device compiler takes and g++ does not.

That of a member class becomes a partial one, on an added parameter. That of a member function becomes a template of its
own, which exists only for those arguments, while the primary exists for all others.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ascbuild.builder.translator.outline import CLASS_KEYS, Declaration, before_template_arguments
from ascbuild.builder.translator.preprocessed import Preprocessed, SourceError
from ascbuild.builder.translator.tokens import Tokens

_ADDED = "ascbuild_added"


class _Member(NamedTuple):
    """A member template, or a specialisation of one."""

    declaration: Declaration
    parameters: list[range]
    """The template's."""
    closing: int
    """The `>` after those."""
    name: str
    arguments: range | None
    """What a specialisation has between `<` and `>` after its name."""
    inputs: range | None
    """A function's parameters."""


def rewrite_specializations(source: Preprocessed) -> None:
    """It comes after the keywords are erased."""
    tokens = source.tokens
    for body in dict.fromkeys(_classes_with_specializations(source)):
        members = [one for declaration in source.outline.members(body) if (one := _member(tokens, declaration))]
        for name in dict.fromkeys(one.name for one in members if not one.parameters):
            namesakes = [one for one in members if one.name == name]
            (_rewrite_class if namesakes[0].inputs is None else _rewrite_function)(source, namesakes)


def _classes_with_specializations(source: Preprocessed) -> Iterator[int]:
    """The opening brace of each."""
    tokens = source.tokens
    for index in tokens.find("template"):
        if tokens[index + 1] == "<" and tokens[index + 2] == ">" and (body := source.outline.class_around(index)):
            yield body


def _member(tokens: Tokens, declaration: Declaration) -> _Member | None:
    first = declaration.first
    if tokens[first] != "template" or not (closing := tokens.closing_angle(first + 1)):
        return None
    parameters = tokens.pieces(first + 2, closing)
    if declaration.function:
        opening = declaration.function.parameters
        named = before_template_arguments(tokens, opening - 1)
        start = next(tokens.find("operator", closing, opening), named)
        arguments = range(named + 2, opening - 1) if named != opening - 1 else None
        inputs = range(opening + 1, tokens.partner(opening))
        return _Member(declaration, parameters, closing, "".join(tokens.words[start : named + 1]), arguments, inputs)
    if tokens[closing + 1] not in CLASS_KEYS:
        return None
    end = tokens.closing_angle(closing + 3) if tokens[closing + 3] == "<" else None
    return _Member(
        declaration, parameters, closing, tokens[closing + 2], range(closing + 4, end) if end else None, None
    )


def _rewrite_class(source: Preprocessed, namesakes: list[_Member]) -> None:
    tokens = source.tokens
    primary = namesakes[0]
    if primary.arguments is not None or _has_pack(tokens, primary):
        raise _refusal(source, namesakes[-1])
    for one in namesakes:
        default = " = void" * (one is primary)
        tokens.prepend(one.closing, f"{', ' * bool(one.parameters)}class {_ADDED}{default}")
        if one.arguments is not None:
            left_out = primary.parameters[len(tokens.pieces(one.arguments.start, one.arguments.stop)) :]
            defaults = "".join(f", {tokens.spelled(_default(tokens, piece))}" for piece in left_out)
            tokens.prepend(one.arguments.stop, f"{defaults}, {_ADDED}")


def _rewrite_function(source: Preprocessed, namesakes: list[_Member]) -> None:
    tokens = source.tokens
    exceptions: dict[int, list[str]] = {}
    for one in (one for one in namesakes if not one.parameters):
        primary = _primary(source, one, namesakes)
        assert one.arguments and primary.inputs is not None
        names = [tokens[_head(tokens, piece)[-1]] for piece in primary.parameters]
        # The primary's names could hide others here.
        fresh = {name: f"ascbuild_{name}" for name in names}
        heads, own, others = [], [], []
        arguments = map(tokens.spelled, tokens.pieces(one.arguments.start, one.arguments.stop))
        for name, piece, argument in zip(names, primary.parameters, arguments, strict=True):
            is_deduced = any(tokens.find(name, primary.inputs.start, primary.inputs.stop))
            default = argument if is_deduced else _renamed(tokens, _default(tokens, piece), fresh)
            heads.append(_renamed(tokens, _head(tokens, piece), fresh) + f" = {default}" * bool(default))
            is_type = len(_head(tokens, piece)) == 2 and tokens[piece.start] in ("class", "typename")
            test = "::ascbuild::isSame<{}, {}>" if is_type else "({} == ({}))"
            own.append(test.format(fresh[name], argument))
            others.append(test.format(name, argument))
        tokens.prepend(one.closing, f"{', '.join(heads)}, ::ascbuild::EnableIf<({' && '.join(own)})> = 0")
        if _is_static(tokens, primary) and not _is_static(tokens, one):
            tokens.append(one.closing, " static ")
        tokens.erase(range(one.arguments.start - 1, one.arguments.stop + 1))
        exceptions.setdefault(primary.closing, []).append(" && ".join(others))
    for closing, tests in exceptions.items():
        tokens.prepend(closing, f", ::ascbuild::EnableIf<!({' || '.join(tests)})> = 0")


def _primary(source: Preprocessed, member: _Member, namesakes: list[_Member]) -> _Member:
    tokens = source.tokens

    def count(listed: range | None) -> int:
        return len(tokens.pieces(listed.start, listed.stop)) if listed else 0

    fitting = [
        one
        for one in namesakes
        if one.parameters
        and (len(one.parameters), count(one.inputs)) == (count(member.arguments), count(member.inputs))
    ]
    if len(fitting) != 1 or _has_pack(tokens, fitting[0]) or _is_defined_outside(source, fitting[0]):
        raise _refusal(source, member)
    heads = [_head(tokens, piece) for piece in fitting[0].parameters]
    if any(len(head) < 2 or tokens[head.start] == "template" or not tokens.is_name(head[-1]) for head in heads):
        raise _refusal(source, member)
    return fitting[0]


def _is_defined_outside(source: Preprocessed, primary: _Member) -> bool:
    tokens, declared = source.tokens, primary.declaration.functions[0]
    owner = next(one for one in source.outline.declarations if one.first <= declared.first <= one.last)
    key = next(index for index in range(owner.first, declared.first) if tokens[index] == "{")
    names = {tokens[index + 1] for index in range(owner.first, key) if tokens[index] in CLASS_KEYS} - set("<>,=")
    outside = (one.function for one in source.outline.declarations if one.first > owner.last)
    return declared.body is None and any(
        one.name == declared.name and tokens[before_template_arguments(tokens, index - 1)] in names
        for one in outside
        if one
        for index in list(tokens.find("::", one.first, one.parameters))[-1:]
    )


def _head(tokens: Tokens, parameter: range) -> range:
    """Without its default."""
    return range(parameter.start, next(tokens.find("=", parameter.start, parameter.stop), parameter.stop))


def _default(tokens: Tokens, parameter: range) -> range:
    return range(_head(tokens, parameter).stop + 1, parameter.stop)


def _renamed(tokens: Tokens, part: range, fresh: dict[str, str]) -> str:
    def word(index: int) -> str:
        is_apart = index > part.start and tokens.starts[index] != tokens.end(index - 1)
        return " " * is_apart + (
            tokens[index] if tokens[index - 1] == "::" else fresh.get(tokens[index], tokens[index])
        )

    return "".join(map(word, part))


def _has_pack(tokens: Tokens, member: _Member) -> bool:
    return any(tokens.find("...", member.declaration.first, member.closing))


def _is_static(tokens: Tokens, member: _Member) -> bool:
    return "static" in tokens.words[member.closing : member.inputs.start if member.inputs is not None else 0]


def _refusal(source: Preprocessed, member: _Member) -> SourceError:
    what = f"this specialisation of {member.name} inside its class with g++; set CXX=clang++"
    return source.unsupported(member.declaration.first, what)
