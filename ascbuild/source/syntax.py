"""What libclang's trees stand for where it leaves parts out or unnamed."""

from ascbuild.source.bindings import Kind
from ascbuild.source.nodes import Node, Type

FUNCTIONS = (Kind.FUNCTION, Kind.METHOD, Kind.CONVERSION, Kind.CONSTRUCTOR)


class UnreadableError(Exception):
    """Names a construct whose meaning cannot be told, or kept."""


def unwrapped(node: Node) -> Node:
    while node.kind in (Kind.IMPLICIT, Kind.PARENS) and len(node.operands) == 1:
        node = node.operands[0]
    return node


def body_of(function: Node) -> Node | None:
    return next((child for child in reversed(function.children) if child.kind == Kind.BLOCK), None)


def pattern_of(record: Type) -> Node:
    """What lists a class's members. Those of a template's instance are not listed, so it is the template."""
    declaration = record.declaration
    template = None if declaration.children and declaration.is_written else declaration.template
    while template and not template.definition and template.template:
        template = template.template
    return (template.definition or template) if template else declaration


def bases_of(record: Type) -> list[Type]:
    return [child.type for child in pattern_of(record).children if child.kind == Kind.BASE]


def has_constructor(record: Type) -> bool:
    return any(
        member.kind in (Kind.CONSTRUCTOR, Kind.FUNCTION_TEMPLATE)
        and member.name.partition("<")[0] == record.declaration.name
        and not member.is_defaulted
        for member in pattern_of(record).children
    )
