"""Where a source's declarations and functions start and end, and which of them are device code."""

from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from ascbuild.builder.translator.tokens import Tokens

DEVICE_KEYWORDS = {
    *("__global__", "__aicore__", "__vector__", "__cube__", "__host_aicore__", "__callee__"),
    *("__simd_vf__", "__simd_callee__", "__simt_vf__", "__simt_callee__"),
}
"""program/keywords.h leaves these and the following in the preprocessed text."""
KEYWORDS_WITH_ARGUMENTS = {"__mix__", "__launch_bounds__", "__maxnreg__", "__ascbuild_kernel_type"}
ATTRIBUTES = {"__attribute__", "__attribute", "alignas", "__align__"}
# Parentheses after one of these are not a function's parameters.
_NOT_FUNCTIONS = {
    *ATTRIBUTES,
    *KEYWORDS_WITH_ARGUMENTS,
    *("decltype", "typeof", "__typeof__", "static_assert", "requires", "explicit"),
}
CLASS_KEYS = ("class", "struct", "union")


class Function(NamedTuple):
    name: str
    first: int
    parameters: int
    """The opening parenthesis."""
    body: int | None
    """The opening brace."""
    last: int
    head: frozenset[str]
    """The words before its parameters."""
    is_device: bool

    @property
    def is_kernel(self) -> bool:
        return "__global__" in self.head

    @property
    def inside(self) -> range:
        return range(0) if self.body is None else range(self.body + 1, self.last)


class Declaration(NamedTuple):
    """One that is in no class or function. The start and the end of a namespace count as one each."""

    first: int
    last: int
    functions: list[Function]
    """Itself, or its members."""

    @property
    def function(self) -> Function | None:
        return self.functions[0] if self.functions and self.functions[0].first == self.first else None


class Outline:
    """It knows no names, so it goes by brackets and keywords alone."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self._device_members: set[tuple[str, str]] = set()
        self.declarations = list(self._declarations(0, len(tokens), ""))
        self.functions = [function for declaration in self.declarations for function in declaration.functions]

    def function_around(self, index: int) -> Function | None:
        return next((one for one in self.functions if one.first <= index <= one.last), None)

    def members(self, body: int) -> Iterator[Declaration]:
        """Of the class with that opening brace. Each starts after any `public:` or its kin."""
        first, end = body + 1, self.tokens.partner(body)
        while first < end:
            if self.tokens[first + 1] == ":":
                first += 2
            else:
                yield (member := self._declaration(first, end, ""))
                first = member.last + 1

    def class_around(self, index: int) -> int | None:
        """The opening brace of the class in which a member starts here."""
        tokens = self.tokens
        first = self.declarations[bisect(self.declarations, index, key=lambda one: one.first) - 1].first
        while (index := index - 1) > first:
            if tokens[index] == "{":
                return index
            index = min(index, tokens.partner(index))
        return None

    def _declarations(self, first: int, end: int, owner: str) -> Iterator[Declaration]:
        while first < end:
            yield (declaration := self._declaration(first, end, owner))
            first = declaration.last + 1

    def _declaration(self, first: int, end: int, owner: str) -> Declaration:
        tokens = self.tokens
        members: list[Function] = []
        parameters = class_key = None
        angles, is_value, is_operator, has_initializers = 0, False, False, False
        for index in tokens.outermost(first, end):
            word, previous = tokens[index], tokens[index - 1]
            if word in (";", "}"):
                if parameters is None or members:
                    return Declaration(first, index, members)
                return Declaration(first, index, [self._function(first, parameters, None, index, owner)])
            if is_value:
                continue
            if word == "{":
                if self._opens_namespace(first, index):
                    return Declaration(first, index, [])
                last = max(index, tokens.partner(index))
                if angles and previous == ")" and parameters is None:
                    # A `<` was a comparison.
                    parameters = tokens.partner(index - 1)
                if parameters is not None and not (has_initializers and previous not in (")", "}", "...")):
                    return Declaration(first, last, [self._function(first, parameters, index, last, owner)])
                if class_key is not None and not angles:
                    inner = self._declarations(index + 1, last, tokens[class_key + 1])
                    members += [function for member in inner for function in member.functions]
            elif parameters is not None:
                has_initializers = has_initializers or word == ":"
                # The parentheses may have been those of a macro, in text that is not preprocessed.
                if word == "(" and not has_initializers and tokens[index - 2] in ("void", "int"):
                    parameters = index
            elif word == "(" and not angles and previous not in _NOT_FUNCTIONS:
                parameters = None if previous == "operator" else index
            elif is_operator or word == "operator":
                is_operator = True
            elif word in ("<", ">"):
                angles = max(0, angles + (word == "<") - (word == ">"))
            elif not angles:
                is_value = word == "="
                class_key = index if word in CLASS_KEYS and previous != "enum" else class_key
        return Declaration(first, end - 1, members)

    def _opens_namespace(self, first: int, brace: int) -> bool:
        is_linkage = self.tokens[brace - 2] == "extern" and self.tokens[brace - 1].startswith('"')
        return is_linkage or "namespace" in self.tokens.words[first:brace]

    def _function(self, first: int, parameters: int, body: int | None, last: int, owner: str) -> Function:
        tokens = self.tokens
        named = before_template_arguments(tokens, parameters - 1)
        if tokens[named - 1] == "::":
            owner = tokens[before_template_arguments(tokens, named - 2)]
        head, member = frozenset(tokens.words[first:parameters]), (owner, tokens[named])
        # A member's definition need not repeat the keywords of its declaration.
        is_device = bool(head & DEVICE_KEYWORDS) or (tokens[named - 1] == "::" and member in self._device_members)
        if is_device:
            self._device_members.add(member)
        return Function(tokens[named], first, parameters, body, last, head, is_device)


def before_template_arguments(tokens: Tokens, index: int) -> int:
    """The name before the `<...>` that ends here, or this token itself."""
    depth, other = 0, index
    while tokens[index] == ">" and tokens[other] not in ("", ";", "{", "("):
        if not (depth := depth + (tokens[other] == ">") - (tokens[other] == "<")):
            return other - 1
        other = min(other, tokens.partner(other)) - 1
    return index
