"""Lowering one operator's definition, from a unit that may have errors in code that the definition never runs."""

from functools import cached_property

from ascbuild.source.bindings import Kind
from ascbuild.source.lowering.program import Lowering
from ascbuild.source.nodes import Node, Type
from ascbuild.source.program import Function, Op, Program
from ascbuild.source.syntax import FUNCTIONS, bases_of


class DefinitionLowering(Lowering):
    def lower(self, variable: Node) -> Program:
        """Its entry gives the address of this variable at namespace scope."""
        self.layouts.are_arrays_raw = False
        self.never_destroyed.append(variable.type)
        for record in self.never_destroyed:
            self.never_destroyed += (base for base in bases_of(record) if base.is_concrete)
        body = Op("return", args=[self.address(self.variable(variable))])
        self.program.entry = self.add_function(Function(variable.name, body=body))
        self.finish()
        before = self.unit.declarations[: self.unit.declarations.index(variable)]
        earlier = [node for node in before if node.kind == Kind.VARIABLE]
        if any(node in self.statics and not node.type.is_const for node in earlier):
            # The initializer of any earlier variable may have changed that one.
            self.program.startup = [self.static(node) for node in earlier if node.initializer and not node.is_invalid]
        return self.finish()

    def constant(self, node: Node, of: Type | None = None) -> Op | None:
        """Clang would also fold a function from which it has dropped a statement."""
        is_named = self.unit.errors and node.kind in (Kind.NAME, Kind.MEMBER, Kind.CALL, Kind.VARIABLE)
        source = node.referenced if is_named else None
        if source and source.kind in (Kind.VARIABLE, *FUNCTIONS) and source.definition and not source.is_library:
            return None
        return super().constant(node, of)

    def doubt(self, declaration: Node) -> Op | None:
        """Clang drops a statement without a word if it only uses something broken."""
        error = self.unit.error_in(declaration)
        for token in declaration.cursor.get_tokens() if self.unit.errors and self._broken else ():
            if not error and token.kind.name == "IDENTIFIER" and (broken := self._broken.get(token.spelling)):
                error = self.unit.error_in(broken) or self.unit.errors[0]
        return Op("fail", value=[error.text, error.where]) if error else None

    @cached_property
    def _broken(self) -> dict[str, Node]:
        nodes = list(self.unit.declarations)
        nodes += [member for node in nodes if node.kind in (Kind.STRUCT, Kind.CLASS) for member in node.children]
        return {node.name: node for node in nodes if node.is_invalid}
