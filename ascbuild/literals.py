"""Python-style literals, as case files and the command line write them. Nothing is evaluated."""

import ast
import math
import warnings
from dataclasses import dataclass
from typing import Any

from ascbuild.errors import RequestError

MAX_LENGTH = 1 << 20
MAX_DEPTH = 16
_WORDS = {"inf": math.inf, "nan": math.nan, "true": True, "false": False, "none": None, "null": None}


def parse_literal(text: str) -> Any:
    """Numbers, strings, tuples, lists and dicts, with `inf`, `nan`, `float('inf')`, and `-0` for negative zero."""
    if len(text) > MAX_LENGTH:
        raise RequestError(f"a value of {len(text)} characters is over the limit of {MAX_LENGTH}")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _value(ast.parse(text.strip(), mode="eval").body, 0)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        shown = text if len(text) <= 80 else text[:77] + "..."
        raise RequestError(f"cannot read '{shown}' as a value; write it like 2.5, 'text', [0, 2] or (4, 8)") from None


def _value(node: ast.expr | None, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise RequestError(f"a value is nested more than {MAX_DEPTH} deep")
    match node:
        case ast.Constant(value) if value is None or isinstance(value, int | float | str):
            return value
        case ast.Name(word) if word.lower() in _WORDS:
            return _WORDS[word.lower()]
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand, depth + 1) or -0.0
        case ast.UnaryOp(ast.UAdd(), operand):
            return +_value(operand, depth + 1)
        case ast.Call(ast.Name("float"), [argument], []):
            return float(_value(argument, depth + 1))
        case ast.Tuple(items) | ast.List(items):
            return tuple(_value(item, depth + 1) for item in items)
        case ast.Dict(keys, values):
            return {_value(key, depth + 1): _value(item, depth + 1) for key, item in zip(keys, values, strict=True)}
    raise ValueError


@dataclass(frozen=True)
class Typed:
    """A value as it was typed on the command line, before it is known whether it should be text."""

    text: str

    def read(self, as_text: bool) -> Any:
        quoted = self.text[:1] in ("'", '"')
        return self.text if as_text and not quoted else parse_literal(self.text)
