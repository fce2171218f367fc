"""Gives each `?:` between a value and a literal the type that it has where 16-bit floats are built in.

Ours are classes that convert both ways, which makes it ambiguous. With any other type the cast changes nothing.
"""

import re

from ascbuild.builder.translator.tokens import Tokens

SIXTEEN_BITS = re.compile(r"\b(?:half|b?float16_t|DTYPE_\w+)\b")
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?[fFuUlL]*")
_NOT_IN_VALUES = {"{", "}", ";", "?"}


def type_choices(tokens: Tokens, part: range) -> None:
    for mark in tokens.find("?", part.start, part.stop):
        if tokens.is_replaced(mark):
            continue
        for is_number_first in (False, True):
            reads = (_number, _value) if is_number_first else (_value, _number)
            first = reads[0](tokens, mark + 1)
            second = reads[1](tokens, first.stop + 1) if first and tokens[first.stop] == ":" else None
            if first and second and tokens[second.stop] in (";", ",", ")"):
                _cast(tokens, *((second, first) if is_number_first else (first, second)))
                break


def _cast(tokens: Tokens, value: range, number: range) -> None:
    # An integer becomes a 16-bit float, and a 16-bit float becomes a wider one.
    is_real = not set(tokens.spelled(number)).isdisjoint(".eEf")
    side, helper = (value, "widenedBeside") if is_real else (number, "integerBeside")
    kind = f"decltype(::ascbuild::{helper}({tokens.spelled(value)}, {tokens.spelled(number)}))"
    tokens.prepend(side[0], f" static_cast<{kind}>(")
    tokens.append(side[-1], ")")


def _number(tokens: Tokens, first: int) -> range | None:
    index = first + (tokens[first] == "-")
    if tokens[index] == "float" and tokens[index + 1] == "(" and (inner := _number(tokens, index + 2)):
        return range(first, inner.stop + 1) if tokens[inner.stop] == ")" else None
    return range(first, index + 1) if _NUMBER.fullmatch(tokens[index]) else None


def _value(tokens: Tokens, first: int) -> range | None:
    """A name or parentheses, and any members, template arguments, subscripts and calls after that."""
    index = first + tokens.is_name(first)
    while index > first or tokens[index] == "(":
        if tokens[index] in ("(", "[") and tokens.partner(index) > index:
            index = tokens.partner(index) + 1
        elif tokens[index] in (".", "->", "::") and tokens.is_name(index + 1):
            index += 2
        elif tokens[index] == "<" and tokens[index + 2] == ">":
            index += 3
        else:
            break
    return range(first, index) if _NOT_IN_VALUES.isdisjoint(tokens.words[first:index]) else None
