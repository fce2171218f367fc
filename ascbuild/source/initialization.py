"""Giving a value the type that its context asks for.

libclang shows a braced list as it was typed, without the conversions that clang adds, so they are made here.
"""

from collections.abc import Callable
from typing import Any

from ascbuild.source.library import SEQUENCES, repeated
from ascbuild.source.nodes import Node, Type
from ascbuild.source.syntax import (
    bases_of,
    has_constructor,
)
from ascbuild.source.values import Braces, Object, RefusedError, convert_scalar, copied, load

Evaluate = Callable[[Node], Any]


class UntypedBracesError(RefusedError):
    """These lists call a constructor, which libclang shows only if the class is named before each."""

    def __init__(self, lists: list[Node], target: Type) -> None:
        super().__init__(f"cannot tell which constructor of {target.spelling} this list calls", lists[0].where)
        self.lists, self.type_name = lists, target.spelling


def initialize(value: Any, target: Type, evaluate: Evaluate) -> Any:
    """A new value of the target type. `evaluate` gives the values of default member initializers."""
    value = load(value)
    if isinstance(value, Braces):
        return _from_braces(value, target, evaluate)
    if target.category not in ("record", "array"):
        return convert_scalar(value, target)
    if isinstance(value, int | float) or (isinstance(value, str) and _has_constructor(target)):
        raise RefusedError(f"this conversion to {target.spelling} cannot be evaluated")
    return copied(value)


def zero(target: Type, evaluate: Evaluate) -> Any:
    """What `T{}` gives."""
    if target.category == "array" or target.library_name == "array":
        return repeated(target.length, zero(target.element, evaluate))
    if target.library_name in SEQUENCES:
        return []
    if target.library_name == "string":
        return ""
    if target.category != "record":
        return convert_scalar(0, target)
    if _has_constructor(target) and not target.library_name:
        raise RefusedError(f"the implicit call of a constructor of {target.spelling} cannot be evaluated")
    return Object({field.name: field_default(field, evaluate) for field in target.fields})


def field_default(field: Node, evaluate: Evaluate) -> Any:
    if field.initializer:
        return initialize(evaluate(field.initializer), field.type, evaluate)
    return zero(field.type, evaluate)


def _has_constructor(target: Type) -> bool:
    """A base may have one, too."""
    is_class = target.category == "record" and target.library_name != "string"
    return is_class and (has_constructor(target) or bool(bases_of(target)))


def _from_braces(braces: Braces, target: Type, evaluate: Evaluate) -> Any:
    items = braces.items
    if target.category == "array" or target.library_name in SEQUENCES:
        return _sequence(items, target, evaluate)
    if target.category != "record" or target.library_name == "string":
        if len(items) > 1:
            raise RefusedError(f"this list cannot be evaluated as a {target.spelling}")
        return initialize(items[0], target, evaluate) if items else zero(target, evaluate)
    if _has_constructor(target):
        raise UntypedBracesError([braces.node], target)
    given = {
        field.name: initialize(item, field.type, evaluate)
        for field, item in zip(target.fields[: len(items)], items, strict=True)
    }
    return Object(given | {field.name: field_default(field, evaluate) for field in target.fields[len(items) :]})


def _sequence(items: list[Any], target: Type, evaluate: Evaluate) -> list[Any]:
    element = target.element
    if len(items) == 1:
        only = load(items[0])
        holds_lists = element.category == "array" or element.library_name in SEQUENCES
        if target.library_name == "array" and isinstance(only, Braces):
            items = only.items
        elif isinstance(only, list) and not holds_lists:
            items = only
    try:
        values = [initialize(item, element, evaluate) for item in items]
    except UntypedBracesError as error:
        if error.type_name == element.spelling:
            error.lists = [item.node for item in items if isinstance(item, Braces)]
        raise
    if (target.category == "array" or target.library_name == "array") and len(values) < target.length:
        values += repeated(target.length - len(values), zero(element, evaluate))
    return values
