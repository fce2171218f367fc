"""The `__global__` functions of a unit, and what they take."""

from ascbuild.resources import CPU_INCLUDE
from ascbuild.source.bindings import Kind
from ascbuild.source.facts import Entries, Entry, Parameter
from ascbuild.source.lowering.layouts import dtype_of
from ascbuild.source.nodes import Node, Type
from ascbuild.source.unit import Unit


def read_entries(unit: Unit, instance: str) -> Entries:
    """The unit marks `__global__`, and has a variable `ascbuild_instance` that points to `instance`, if any."""
    spellings = _vendors_spellings(unit)
    functions = (node for node in unit.declarations if node.kind in (Kind.FUNCTION, Kind.FUNCTION_TEMPLATE))
    # Bodies are skipped, so a definition ends where a declaration does.
    marked = [node for node in functions if _is_global(node) and not node.is_followed_by(node, b";")]
    defined = [
        Entry(_qualified(node), node.where, is_template=True)
        if node.kind == Kind.FUNCTION_TEMPLATE
        else _entry(_qualified(node), node, node.type, spellings)
        for node in marked
        if not node.template
    ]
    if not instance:
        return Entries(defined)
    pointer = next((node for node in reversed(unit.declarations) if node.name == "ascbuild_instance"), None)
    template = next((node for node in marked if _qualified(node) == instance.partition("<")[0]), None)
    if not pointer or not template or pointer.is_invalid or pointer.type.category != "pointer":
        last = unit.errors[-1] if unit.errors else None
        reasons = [last.text, *(note.text for note in last.notes)] if last else []
        return Entries(defined, refusal=next((one for one in reasons if "ascbuild_instance" not in one), ""))
    return Entries(defined, _entry(instance, template, pointer.type.element, spellings))


def _is_global(function: Node) -> bool:
    """`markers` would miss those of a template, which libclang counts as its function's."""
    is_users = not function.is_library and not function.file.startswith(f"{CPU_INCLUDE}/")
    return is_users and any(child.kind == Kind.ANNOTATION and child.name == "global" for child in function.children)


def _vendors_spellings(unit: Unit) -> dict[str, str]:
    """For each class of ours that stands for a type of the device compiler, such as `half`: its first name."""
    aliases = (node for node in reversed(unit.declarations) if node.kind == Kind.ALIAS)
    named = ((node.type.spelling, _qualified(node)) for node in aliases)
    return {ours: name for ours, name in named if ours.startswith("ascbuild::") and not name.startswith("ascbuild::")}


def _qualified(node: Node) -> str:
    names = []
    while node.kind != Kind.UNIT:
        names.append(node.name)
        node = node.parent
    return "::".join(filter(str.isidentifier, reversed(names)))


def _entry(name: str, function: Node, signature: Type, spellings: dict[str, str]) -> Entry:
    declared = [child for child in function.children if child.kind == Kind.PARAMETER]
    parameters = []
    for index, of in enumerate(signature.parameters):
        node = declared[index] if index < len(declared) else None
        called = (node and node.name) or f"argument {index + 1}"
        is_known = not (node and node.is_invalid)
        parameters.append(_parameter(called, of, spellings) if is_known else Parameter(called, "", "other"))
    return Entry(name, function.where, tuple(parameters))


def _parameter(name: str, of: Type, spellings: dict[str, str]) -> Parameter:
    written = "const " * (of.category == "pointer" and of.element.is_const) + of.unqualified.spelling
    written = written.replace("(anonymous namespace)::", "")
    for ours, vendors in spellings.items():
        written = written.replace(ours, vendors)
    if of.category == "pointer":
        return Parameter(name, written, "pointer", dtype_of(of.element))
    if dtype := dtype_of(of):
        return Parameter(name, written, "number", dtype, of.bits // 8)
    is_struct = of.category == "record" and of.is_concrete
    return Parameter(name, written, "struct", size=of.bits // 8) if is_struct else Parameter(name, written, "other")
