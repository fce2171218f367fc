"""What libclang's trees stand for where it leaves parts out or unnamed, for the evaluator and the lowering alike."""

import ast
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ascbuild.source.bindings import Kind
from ascbuild.source.nodes import Node, Type

FUNCTIONS = (Kind.FUNCTION, Kind.METHOD, Kind.CONVERSION, Kind.CONSTRUCTOR)
LITERALS = (Kind.INTEGER, Kind.FLOATING, Kind.CHARACTER, Kind.BOOL, Kind.SIZEOF, Kind.PACK_SIZE)
_LABELS = (Kind.CASE, Kind.DEFAULT)


class UnreadableError(Exception):
    """Names a construct whose meaning cannot be told, or kept."""


class If(NamedTuple):
    before: list[Node]
    """The variable that the condition declares, and the statement before the semicolon."""
    test: Node
    then: list[Node]
    otherwise: list[Node]


class For(NamedTuple):
    before: list[Node]
    test: Node | None
    steps: list[Node]
    body: Node


class Switch(NamedTuple):
    chosen: Node
    starts: dict[int | float | None, int]
    """The statement at which each label starts. `default` is None."""
    statements: list[Node]


def unwrapped(node: Node) -> Node:
    while node.kind in (Kind.IMPLICIT, Kind.PARENS) and len(node.operands) == 1:
        node = node.operands[0]
    return node


def text_of(literal: Node) -> bytes:
    if not literal.name.startswith(('"', 'u8"')):
        raise UnreadableError("a wide string")
    return bytes(ast.literal_eval("b" + literal.name.removeprefix("u8")))


def takes_default(argument: Node) -> bool:
    return argument.kind == Kind.IMPLICIT and not argument.children and not argument.has_location


def if_parts(statement: Node) -> If:
    before, parts = [], statement.children
    if parts[0].kind == Kind.VARIABLE:
        before, parts = parts[:1], parts[1:]
    if not _is_condition(parts[0]) or len(parts) > 3 or (_is_condition(parts[1]) and _follows_semicolon(parts[1])):
        if before:
            raise UnreadableError("an `if` that has an initializer and declares its condition")
        before, parts = parts[:1], parts[1:]
    if len(parts) < 2 or not _is_condition(parts[0]):
        raise UnreadableError("an `if` with this condition")
    return If(before, parts[0], parts[1:2], parts[2:])


def for_parts(statement: Node) -> For:
    *clauses, body = statement.children
    # libclang leaves out the empty clauses, so with fewer than three the condition is known by its type.
    tests = [1] if len(clauses) == 3 else [index for index, part in enumerate(clauses) if _is_condition(part)]
    declares = bool(clauses) and clauses[0].kind == Kind.DECLARATIONS
    may_be_step = len(clauses) < 3 and any(unwrapped(clauses[at]).is_assignment for at in tests)
    if len(tests) > 1 or may_be_step or (clauses and not tests and not declares):
        raise UnreadableError("a `for` with these clauses")
    if any(clause.kind == Kind.VARIABLE for clause in clauses):
        raise UnreadableError("a `for` that declares its condition")
    at = tests[0] if tests else int(declares)
    return For(clauses[:at], clauses[at] if tests else None, clauses[at + len(tests) :], body)


def switch_parts(statement: Node) -> Switch:
    parts = statement.children
    if len(parts) != 2 or parts[1].kind != Kind.BLOCK:
        raise UnreadableError("this kind of statement")
    if _follows_semicolon(parts[0]):
        raise UnreadableError("an initializer in a `switch`")
    switch = Switch(parts[0], {}, [])
    for part in parts[1].children:
        while part.kind in _LABELS:
            if len(part.children) > 2:
                raise UnreadableError("a range of cases")
            switch.starts[part.children[0].constant if part.kind == Kind.CASE else None] = len(switch.statements)
            part = part.children[-1]
        if _holds_label(part):
            raise UnreadableError("a case label inside another statement")
        switch.statements.append(part)
    return switch


def _is_condition(node: Node) -> bool:
    return node.is_expression and node.type.category == "bool"


def _follows_semicolon(node: Node) -> bool:
    return node.text_before.endswith(b";")


def _holds_label(statement: Node) -> bool:
    if statement.is_expression or statement.kind in (Kind.SWITCH, Kind.DECLARATIONS):
        return False
    return any(part.kind in _LABELS or _holds_label(part) for part in statement.children)


def body_of(function: Node) -> Node | None:
    return next((child for child in reversed(function.children) if child.kind == Kind.BLOCK), None)


def initializers_of(constructor: Node) -> Iterator[tuple[Node | None, Node]]:
    """Each written initializer, after its field. One for a base, or that delegates, has no field."""
    children = constructor.children
    for before, child in pairwise(children[:1] + children):
        if child.is_expression:
            yield before.referenced if before.kind == Kind.MEMBER_NAME else None, child


def is_plain_copy(constructor: Node) -> bool:
    cursor = constructor.cursor
    return bool(cursor.is_default_method() and (cursor.is_copy_constructor() or cursor.is_move_constructor()))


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
        and not member.cursor.is_default_method()
        for member in pattern_of(record).children
    )


def has_destructor(of: Type) -> bool:
    """Whether it is a class with one that does something."""
    if of.category != "record" or of.library_name:
        return False
    destructors = (member for member in pattern_of(of).children if member.kind == Kind.DESTRUCTOR)
    bodies = (body_of(destructor.definition or destructor) for destructor in destructors)
    return any(body and body.children for body in bodies)
