"""Lowering initializers, above all braced lists."""

from ascbuild.source.bindings import Kind
from ascbuild.source.lowering.context import destructs
from ascbuild.source.lowering.lambdas import Lambdas
from ascbuild.source.lowering.layouts import member_key
from ascbuild.source.nodes import Node, Type
from ascbuild.source.program import Op
from ascbuild.source.syntax import UnreadableError, bases_of, has_constructor, unwrapped


class Lists(Lambdas):
    def initial(self, node: Node, target: Type) -> Op:
        if target.category == "reference":
            is_list = unwrapped(node).kind == Kind.BRACES
            return self.address(self.initial(node, target.element) if is_list else self.expression(node))
        if unwrapped(node).kind == Kind.BRACES:
            return self._listed(unwrapped(node), target)
        return self.expression(node)

    def _item(self, node: Node, target: Type) -> Op:
        """libclang shows a list's items as they were typed, without the conversions that clang adds."""
        op = self.initial(node, target)
        if target.category == "reference" or unwrapped(node).kind == Kind.BRACES:
            return op
        given, wanted = self.layouts[node.type], self.layouts[target]
        if given is wanted or self.layouts.number(target) in given.bases or target.known_as == "any_number":
            return op
        if target.library_name == "function":
            return (
                self.op("default", target, value=True) if node.type.is_null else self.as_std_function(node, op, target)
            )
        if node.type.category == "function":
            return op
        if given.category == "array" and wanted.category in ("pointer", "string"):
            op, given = Op("decay", args=[self.address(op)]), self.layouts[target]
            return self.converted(op, target) if wanted.category == "string" else op
        if {given.category, wanted.category} <= {"number", "pointer"} or wanted.category == "string":
            return self.converted(op, target)
        raise UnreadableError(f"a list whose item becomes a {wanted.name or wanted.category} unasked")

    def _listed(self, braces: Node, target: Type) -> Op:
        items, layout = braces.operands, self.layouts[target]
        if not items:
            return self.op("default", target, value=True)
        is_whole = len(items) == 1 and items[0].kind != Kind.BRACES and self.layouts[items[0].type] is layout
        if len(items) == 1 and (is_whole or layout.category in ("number", "pointer", "string")):
            return self.op("copy", target, self._item(items[0], target))
        if layout.category in ("array", "list") and not layout.bases:
            return self.op("items", target, *(self._item(item, target.element) for item in items))
        if target.library_name == "array" and items[0].kind != Kind.BRACES:
            whole = self._listed(braces, target.fields[0].type)
            return self.op("aggregate", target, whole, value=[member_key(target.fields[0])])
        if target.library_name == "map":
            pairs = self.op("sorted", target.fields[0].type, self._listed(braces, target.fields[0].type))
            return self.op("aggregate", target, pairs, value=[member_key(target.fields[0])])
        is_aggregate = layout.category == "record" and (target.library_name == "pair" or not has_constructor(target))
        if not is_aggregate or layout.has_hidden_base:
            self.untyped_lists[braces] = target.spelling
            return self.op("refuse", target, value=f"a nested list that constructs a {layout.name or layout.category}")
        return self._aggregate(items, target)

    def _aggregate(self, items: list[Node], target: Type) -> Op:
        if destructs(target):
            raise UnreadableError(f"the destructor of {target.declaration.name}")
        bases = bases_of(target)
        fields = target.fields[:1] if target.declaration.kind == Kind.UNION else target.fields
        parts = [("", base) for base in bases] + [(member_key(field), field.type) for field in fields]
        if len(items) > len(parts):
            raise UnreadableError("a list that leaves out its inner braces")
        given: dict[int, Op] = {}
        position = -1
        for item in items:
            position += 1
            if item.kind == Kind.IMPLICIT and item.children and item.children[0].kind == Kind.MEMBER_NAME:
                designated, item, *more = item.children
                if more or designated.referenced not in fields:
                    raise UnreadableError("a nested designator")
                position = len(bases) + target.fields.index(designated.referenced)
                parts += [(member_key(field), field.type) for field in target.fields[len(parts) - len(bases) :]]
            given[position] = self._item(item, parts[position][1])
        for position, (_, of) in enumerate(parts if target.declaration.kind != Kind.UNION else ()):
            default = fields[position - len(bases)].default_value if position >= len(bases) else None
            if position not in given:
                value = self.initial(default, of) if default else self.op("default", of, value=True)
                given[position] = Op("inside", value.type, [value])
        return self.op("aggregate", target, *given.values(), value=[parts[position][0] for position in given])
