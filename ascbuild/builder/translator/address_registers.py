"""An address register of the C API follows the loops around it, so its call is given their counters."""

import re

from ascbuild.builder.translator.preprocessed import Preprocessed
from ascbuild.builder.translator.tokens import Tokens

_CALLS = [f"asc_{name}_reg_b{bits}" for name in ("update_addr", "create_iter") for bits in (8, 16, 32)]
_HEADED = ("for", "while", "if", "switch")
_MOST_LOOPS = 4


def pass_counters(source: Preprocessed) -> None:
    """A call in a loop with no counter of its own is left as it is, and says so if it runs."""
    tokens = source.tokens
    for call in (index for name in _CALLS for index in tokens.find(name)):
        if tokens[call + 1] != "(" or not (function := source.outline.function_around(call)):
            continue
        loops = [
            start
            for start in range(function.inside.start, call)
            if tokens[start] in ("for", "while", "do") and call < _last_of_statement(tokens, start)
        ]
        counters = [_counter(tokens, loop) for loop in loops[-_MOST_LOOPS:]]
        if all(counters) and len(set(counters)) == len(counters):
            tokens.append(call + 1, f"::ascbuild::c_api::Counters({', '.join(counters)}), ")


def _last_of_statement(tokens: Tokens, first: int) -> int:
    if tokens[first] == "{":
        return tokens.partner(first)
    if tokens[first] == "do":
        return _last_of_statement(tokens, _last_of_statement(tokens, first + 1) + 1)
    if tokens[first] not in _HEADED:
        return next((one for one in tokens.outermost(first, len(tokens)) if tokens[one] in (";", "}")), len(tokens))
    head = first + 1 + (tokens[first + 1] == "constexpr")
    last = _last_of_statement(tokens, tokens.partner(head) + 1)
    return _last_of_statement(tokens, last + 2) if tokens[first] == "if" and tokens[last + 1] == "else" else last


def _counter(tokens: Tokens, loop: int) -> str:
    """The variable that a `for` loop's last clause starts by stepping, if it has one."""
    if tokens[loop] != "for":
        return ""
    end = tokens.partner(loop + 1)
    clauses = [one for one in tokens.outermost(loop + 2, end) if tokens[one] == ";"]
    step = "".join(tokens.words[clauses[-1] + 1 : end]) if len(clauses) == 2 else ""
    found = re.match(r"\+\+(\w+)(?:,|$)|(\w+)(?:\+\+|\+=|=)", step)
    return (found[1] or found[2]) if found else ""
