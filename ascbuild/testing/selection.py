"""`-k EXPR`: words that a case must contain, joined with and, or, not and parentheses, as in pytest."""

import ast
import re
from collections.abc import Callable

from ascbuild.errors import RequestError

_WORD = re.compile(r"[^\s()]+")


def keyword_filter(expression: str) -> Callable[[str], bool]:
    quoted = _WORD.sub(lambda word: word[0] if word[0] in ("and", "or", "not") else repr(word[0].lower()), expression)

    def holds(node: ast.expr, text: str) -> bool:
        match node:
            case ast.Constant(str(word)):
                return word in text
            case ast.UnaryOp(ast.Not(), operand):
                return not holds(operand, text)
            case ast.BoolOp(operator, operands):
                results = [holds(operand, text) for operand in operands]
                return all(results) if isinstance(operator, ast.And) else any(results)
        raise SyntaxError

    try:
        tree = ast.parse(quoted.strip(), mode="eval").body
        holds(tree, "")
    except (SyntaxError, RecursionError, MemoryError):
        raise RequestError(f"cannot read -k '{expression}'; write it like -k 'float16 and not large'") from None
    return lambda text: holds(tree, text.lower())
