"""The table of a program's types."""

from collections.abc import Callable

from ascbuild.source.bindings import Kind
from ascbuild.source.nodes import Node, Type
from ascbuild.source.program import NONE, Layout, Member
from ascbuild.source.syntax import bases_of, pattern_of

_LISTS = ("vector", "initializer_list")
_FLOAT16_FORMATS = {"<5, 10>": "float16", "<8, 7>": "bfloat16"}


def dtype_of(of: Type) -> str:
    """Empty unless it is a number. The 16-bit floats of our headers count as numbers."""
    if of.category == "bool":
        return "bool"
    if of.category == "integer" and of.bits <= 64:
        return f"{'u' * of.is_unsigned}int{of.bits}"
    if of.category == "float" and of.bits <= 64:
        return f"float{of.bits}"
    if of.known_as == "float16":
        return next((dtype for widths, dtype in _FLOAT16_FORMATS.items() if widths in of.spelling), "")
    return ""


def member_key(field: Node) -> str:
    return field.markers.get("known") or f"{field.parent.name}.{field.name}"


class Layouts:
    def __init__(self, on_record: Callable[[Type, Layout], None]) -> None:
        self.table: list[Layout] = []
        self._numbers: dict[Type, int] = {}
        self._on_record = on_record
        self.are_arrays_raw = True
        """Otherwise only text is, and the use of an element that has no value yet is noticed."""

    def __getitem__(self, of: Type) -> Layout:
        return self.table[self.number(of)]

    def number(self, qualified: Type) -> int:
        of = qualified.unqualified
        if of not in self._numbers:
            self._numbers[of] = len(self.table)
            self.table.append(Layout("other"))
            self._describe(of, self.table[-1])
        return self._numbers[of]

    def _describe(self, of: Type, layout: Layout) -> None:
        layout.size = max(of.bits // 8, 0) if of.category in ("bool", "integer", "float", "record", "array") else 0
        if dtype := dtype_of(of):
            layout.category, layout.name, layout.is_plain = "number", dtype, True
        elif of.category == "void":
            layout.category, layout.size = "void", 1
        elif of.category in ("pointer", "reference", "member"):
            layout.category, layout.size = "pointer", 8
            layout.element = NONE if of.is_null else self.number(of.element)
        elif of.category == "array":
            layout.category, layout.length, layout.element = "array", of.length, self.number(of.element)
            element = self.table[layout.element]
            has_raw_numbers = element.category == "number" and (self.are_arrays_raw or element.name == "int8")
            layout.is_plain, layout.is_raw = element.is_plain, has_raw_numbers or element.is_raw
        elif of.library_name == "string":
            layout.category = "string"
        elif of.library_name in _LISTS:
            layout.category, layout.element = "list", self.number(of.element)
        elif of.category == "record" and of.declaration.is_lambda:
            layout.category = "closure"
        elif of.category == "record" and layout.size:
            self._describe_record(of, layout)

    def _describe_record(self, of: Type, layout: Layout) -> None:
        layout.category, layout.name = "record", of.declaration.name
        bases = bases_of(of)
        layout.bases = [self.number(base) for base in bases if base.is_concrete]
        layout.has_hidden_base = len(layout.bases) < len(bases)
        layout.members = [Member(member_key(field), self.number(field.type), field.offset) for field in of.fields]
        parts = [self.table[member.type] for member in layout.members]
        is_virtual = any(child.is_virtual for child in pattern_of(of).children)
        has_bit_field = any(field.cursor.is_bitfield() for field in of.fields)
        # A lone base starts where the class does. libclang does not give the offsets of others.
        plain_bases = len(bases) == len(layout.bases) <= 1 and all(self.table[base].is_plain for base in layout.bases)
        layout.is_plain = plain_bases and not is_virtual and all(part.is_plain for part in parts)
        is_union = of.declaration.kind == Kind.UNION
        layout.is_raw = layout.is_plain and not bases and bool(parts) and (is_union or all(p.is_raw for p in parts))
        if len(bases) == len(layout.bases) == 1 and not parts and self[bases[0]].category == "list":
            # A class that only adds methods to a vector is kept as one.
            layout.category, layout.element = "list", self[bases[0]].element
        if has_bit_field or (is_union and not layout.is_raw):
            layout.category, layout.is_plain, layout.is_raw = "other", False, False
        else:
            self._on_record(of, layout)
