"""Address spaces. `reader/rules.h` leaves them on types as they are written, and this follows them through expressions.

A space is None wherever it cannot be told, as for a template's parameter that may have been deduced with one.
"""

from typing import Any

from ascbuild.source import bindings
from ascbuild.source.bindings import Kind
from ascbuild.source.nodes import Node
from ascbuild.source.rules.functions import CASTS, Site, is_api, is_listed, is_users, marks_of
from ascbuild.source.rules.table import Space, table
from ascbuild.source.syntax import unwrapped

NAMES = {"gm": "__gm__ memory", "ubuf": "__ubuf__ memory", "private": "private memory (no qualifier)"}
_UNEXPOSED, _POINTER, _REFERENCE, _TYPEDEF, _AUTO, _ELABORATED, _ATTRIBUTED = 1, 101, 103, 107, 118, 119, 163
_ARRAYS = (112, 114)


def _peeled(written: Any) -> tuple[Any, int]:
    """A type without its typedefs and attributes, and the number of those attributes."""
    count = 0
    while (kind := written._kind_id) in (_ATTRIBUTED, _ELABORATED, _TYPEDEF):
        count += kind == _ATTRIBUTED
        if kind == _TYPEDEF:
            written = bindings.underlying_type(bindings.type_declaration(written))
        else:
            written = (bindings.modified_type if kind == _ATTRIBUTED else bindings.named_type)(written)
    return written, count


def _qualifiers(written: Any) -> tuple[Any, int]:
    """As `_peeled`, and those of an array are those of its elements."""
    bare, count = _peeled(written)
    while bare._kind_id in _ARRAYS:
        bare, more = _peeled(bindings.element_type(bare))
        count += more
    return bare, count


def _space(count: int) -> Space | None:
    return None if count >= 16 or (count > 4 and count % 4) else "ubuf" if count >= 4 else "gm" if count else "private"


def _target(written: Any) -> Any:
    """What a pointer, a reference or an array leads to, where it is written as one."""
    bare, _ = _peeled(written)
    return (
        bindings.pointee(bare)
        if bare._kind_id in (_POINTER, _REFERENCE)
        else bare
        if bare._kind_id in _ARRAYS
        else None
    )


def declared(written: Any, function: Node) -> Space | None:
    """Where a pointer of this type points, in the code of this function."""
    if (target := _target(written)) is None:
        return None
    bare, count = _qualifiers(target)
    if not count and (bare._kind_id == _AUTO or (bare._kind_id == _UNEXPOSED and _may_deduce_space(function))):
        return None
    return _space(count)


def _may_deduce_space(function: Node) -> bool:
    if not (function.template and function.template.kind == Kind.FUNCTION_TEMPLATE):
        return False
    for parameter in function.arguments:
        if parameter.type.category in ("pointer", "reference"):
            target = _target(parameter.written_type)
            bare, count = _qualifiers(parameter.written_type if target is None else target)
            if not count and bare._kind_id in (_UNEXPOSED, _POINTER) and not _is_class(parameter):
                return True
    return False


def _is_class(reference: Node) -> bool:
    return reference.type.category == "reference" and reference.type.element.category == "record"


def points_to(node: Node, function: Node) -> Space | None:
    """Of an expression that is a pointer, or an array that decays to one."""
    node = unwrapped(node)
    if node.type.is_any_array:
        return lies_in(node, function)
    if node.type.category != "pointer":
        return None
    if node.kind in CASTS:
        return declared(node.written_type, function)
    if node.kind in (Kind.NAME, Kind.MEMBER):
        return _variable_points_to(node.referenced, function) if node.referenced else None
    if node.kind == Kind.CALL and (called := node.referenced):
        if is_api(called):
            return table().api.gives.get(called.name)
        return declared(bindings.result_type(called.cursor), called) if is_users(called) else None
    if node.kind == Kind.UNARY and node.operator == "&":
        return lies_in(node.operands[0], function)
    if node.kind == Kind.BINARY and node.operator in "+-":
        return next(filter(None, (points_to(one, function) for one in node.operands)), None)
    return None


def _variable_points_to(variable: Node, function: Node) -> Space | None:
    if variable.type.category == "reference" or not is_users(variable):
        return None
    space = declared(variable.written_type, function)
    if variable.kind == Kind.PARAMETER and "global" in marks_of(function):
        # A kernel's pointers need no qualifier.
        return None if space == "private" else space
    if space is None and variable.kind == Kind.VARIABLE and variable.initializer and not variable.is_static:
        target = _target(variable.written_type)
        is_deduced = _qualifiers(variable.written_type if target is None else target)[0]._kind_id == _AUTO
        if is_deduced:
            return points_to(variable.initializer, function)
    return space


def lies_in(node: Node, function: Node) -> Space | None:
    """Of an object."""
    node = unwrapped(node)
    if node.kind == Kind.NAME and (variable := node.referenced) and variable.kind in (Kind.VARIABLE, Kind.PARAMETER):
        if variable.type.category == "reference":
            space = declared(variable.written_type, function)
            return None if space == "private" else space
        count = _qualifiers(variable.written_type)[1]
        return None if variable.is_static and not count else _space(count)
    if not node.operands:
        return None
    base = node.operands[0]
    if node.kind == Kind.MEMBER and (member := node.referenced) and member.kind == Kind.FIELD:
        is_pointer = base.type.category == "pointer"
        return None if member.type.category == "reference" else (points_to if is_pointer else lies_in)(base, function)
    is_indirect = node.kind == Kind.SUBSCRIPT or (node.kind == Kind.UNARY and node.operator == "*")
    return points_to(base, function) if is_indirect else None


def _check_flow(rule: str, value: Node, wanted: Space | None, site: Site, *names: str) -> None:
    if wanted and (given := points_to(value, site.function)) and given != wanted:
        site.see(rule, value, *names, NAMES[given], NAMES[wanted])


def check_cast(node: Node, site: Site) -> None:
    if node.type.category == "pointer" and node.operands:
        value, wanted = node.operands[-1], declared(node.written_type, site.function)
        _check_flow("space-cast", value, wanted, site)
        is_stored_address = value.type.category == "integer" and lies_in(value, site.function) in ("gm", "ubuf")
        if wanted == "private" and is_stored_address:
            site.see("stack-address", node)


def check_assignment(node: Node, site: Site) -> None:
    if node.type.category == "pointer" and node.operator == "=":
        place, value = node.operands
        _check_flow("space-conversion", value, points_to(place, site.function), site)


def check_return(node: Node, site: Site) -> None:
    if site.result and node.operands and node.operands[0].type.category == "pointer":
        wanted = declared(bindings.result_type(site.result.cursor), site.function)
        _check_flow("space-conversion", node.operands[0], wanted, site)


def check_variable(node: Node, site: Site) -> None:
    if node.type.category == "pointer":
        _check_one_space(node, site)
        if node.initializer:
            _check_flow("space-conversion", node.initializer, declared(node.written_type, site.function), site)


def check_signature(function: Node, site: Site) -> None:
    """The guide forbids a space on a result too, but a shipped kernel has one."""
    for parameter in function.arguments:
        if parameter.type.category == "pointer":
            _check_one_space(parameter, site)
        elif parameter.type.category != "reference" and _peeled(parameter.written_type)[1]:
            site.see("space-on-value", parameter, f"'{parameter.name}'")


def _check_one_space(pointer: Node, site: Site) -> None:
    target = _target(pointer.written_type)
    if target is not None and 4 < (count := _qualifiers(target)[1]) < 16 and count % 4:
        site.see("two-spaces", pointer, f"'{pointer.name}'")


def check_arguments(arguments: list[Node], called: Node, site: Site) -> None:
    for position, (parameter, argument) in enumerate(zip(called.arguments, arguments, strict=False)):
        if argument.type.category == "pointer" or argument.type.is_any_array:
            if is_users(called):
                is_pointer = parameter.type.category == "pointer"
                wanted = declared(parameter.written_type, called) if is_pointer else None
            else:
                listed = next((space for entry, space in table().api.takes.items() if is_listed(called, entry)), None)
                wanted = next(iter(listed[position:]), None) if isinstance(listed, list) else listed
            _check_flow("space-argument", argument, wanted, site, called.name)


def check_copy(node: Node, called: Node, site: Site) -> None:
    """The members that the compiler makes for a struct take only one in private memory."""
    of, arguments = called.parent.name, node.arguments
    if called.name == "operator=" and arguments and (space := lies_in(arguments[0], site.function)) in ("gm", "ubuf"):
        site.see("struct-store", node, of, NAMES[space])
    elif arguments and (space := lies_in(arguments[-1], site.function)) in ("gm", "ubuf"):
        site.see("struct-load", node, of, NAMES[space])
