"""Lowering statements."""

from ascbuild.source.bindings import Kind
from ascbuild.source.lowering.calls import Calls
from ascbuild.source.lowering.context import destructs
from ascbuild.source.nodes import Node
from ascbuild.source.program import Op
from ascbuild.source.syntax import (
    For,
    If,
    UnreadableError,
    bases_of,
    for_parts,
    has_destructor,
    if_parts,
    switch_parts,
    unwrapped,
)


def _block(*statements: Op) -> Op:
    kept = [statement for statement in statements if statement.kind != "block" or statement.args]
    return kept[0] if len(kept) == 1 else Op("block", args=kept)


class Statements(Calls):
    def statement(self, node: Node) -> Op:
        if node.kind == Kind.BLOCK:
            return _block(*map(self.statement, node.children))
        return self.guarded(node, lambda: self._statement(node))

    def _statement(self, node: Node) -> Op:
        if node.is_expression:
            return Op("evaluate", args=[self.expression(node)])
        parts = node.children
        match node.kind:
            case Kind.DECLARATIONS:
                return _block(*map(self._declaration, parts))
            case Kind.VARIABLE:
                return self._declaration(node)
            case Kind.EMPTY:
                return _block()
            case Kind.ATTRIBUTED | Kind.TRY:
                # Nothing is ever caught, since a `throw` is refused.
                return self.statement(parts[0])
            case Kind.BREAK | Kind.CONTINUE:
                return Op("break" if node.kind == Kind.BREAK else "continue")
            case Kind.RETURN:
                return Op("return", args=[self.initial(part, self.result or part.type) for part in parts])
            case Kind.IF:
                return self._if(if_parts(node))
            case Kind.SWITCH:
                chosen, starts, statements = switch_parts(node)
                lowered = [self.expression(chosen), *map(self.statement, statements)]
                return Op("switch", args=lowered, value=list(starts.items()))
            case Kind.WHILE if len(parts) == 2:
                return Op("loop", args=[self.expression(parts[0]), self.statement(parts[1]), _block()], value=True)
            case Kind.DO:
                return Op("loop", args=[self.expression(parts[1]), self.statement(parts[0]), _block()], value=False)
            case Kind.FOR:
                return self._for(for_parts(node))
            case Kind.RANGE_FOR if len(parts) == 3:
                return self._range_for(*parts)
        raise UnreadableError("this kind of statement")

    def starting_value(self, variable: Node) -> Op:
        of, given = variable.type, variable.variable_initializer
        if given is None:
            return self.op("default", of, value=variable.is_static)
        if of.is_const and (self.in_ours or variable.is_static) and (constant := self.constant(variable)):
            return constant
        constructor = given.referenced if given.kind == Kind.CALL else None
        if constructor and constructor.kind == Kind.CONSTRUCTOR and not given.arguments:
            return self.construction(
                given, constructor, zeroes=variable.is_static or given.last_character in (b")", b"}", b"")
            )
        if of.category == "array" and unwrapped(given).kind == Kind.STRING:
            return self.op("copy", of, self.op("text", of, value=self.expression(unwrapped(given)).value))
        return self.initial(given, of)

    def _declaration(self, variable: Node) -> Op:
        is_binding = variable.kind == Kind.UNEXPOSED_DECL and variable.variable_initializer
        if variable.kind != Kind.VARIABLE and not is_binding:
            return _block()
        if variable.is_static:
            return _block() if variable.type.is_const else Op("evaluate", args=[self.variable(variable)])
        if variable.type.known_as == "blame" and has_destructor(variable.type):
            # The interpreter knows the user's line by itself.
            return _block()
        if destructs(variable.type):
            raise UnreadableError(f"the destructor of {variable.type.declaration.name}")
        return self._bound(variable, self.starting_value(variable))

    def _bound(self, variable: Node, value: Op) -> Op:
        declaration = Op("declare", args=[value], value=self.local(variable))
        names = [child for child in variable.children if child.kind == Kind.UNEXPOSED_DECL]
        if variable.kind == Kind.VARIABLE:
            return declaration
        is_reference = variable.type.category == "reference"
        of = variable.type.element if is_reference else variable.type
        whole = self.op("local", variable.type, value=self.local(variable))
        whole = whole if is_reference else self.address(whole)
        if of.category == "array":
            start = self.op("decay", None, whole)
            parts = [Op("element", self.layouts.number(of.element), [start], n) for n in range(of.length)]
        else:
            parts = [self.address(self.field(whole, field)) for field in of.fields]
        if len(parts) != len(names) or of.library_name == "array":
            raise UnreadableError("this structured binding")
        bindings = (Op("declare", args=[part], value=self.local(name)) for name, part in zip(names, parts, strict=True))
        return _block(declaration, *bindings)

    def _if(self, parts: If) -> Op:
        before = list(map(self.statement, parts.before))
        test = (self.constant(parts.test) if self.in_ours else None) or self.expression(parts.test)
        if test.kind == "constant":
            return _block(*before, *map(self.statement, parts.then if test.value else parts.otherwise))
        branches = (_block(*map(self.statement, branch)) for branch in (parts.then, parts.otherwise))
        return _block(*before, Op("if", args=[test, *branches]))

    def _for(self, parts: For) -> Op:
        test = self.expression(parts.test) if parts.test else Op("true")
        loop = Op(
            "loop", args=[test, self.statement(parts.body), _block(*map(self.statement, parts.steps))], value=True
        )
        counter = next((part.children[0] for part in parts.before if part.kind == Kind.DECLARATIONS), None)
        if counter and (kind := counter.markers.get("turns")):
            loop = _counted(kind, loop, self.local(counter))
        return _block(*map(self.statement, parts.before), loop)

    def _range_for(self, variable: Node, source: Node, body: Node) -> Op:
        of, whole = source.type, self.address(self.expression(source))
        if of.library_name in ("map", "unordered_map", "set", "array"):
            whole, of = self.address(self.field(whole, of.fields[0])), of.fields[0].type
        while self.layouts[of].category == "list" and not of.library_name:
            (of,) = bases_of(of)
        if self.layouts[of].category not in ("array", "list"):
            raise UnreadableError(f"a loop over a {of.declaration.name}")
        cursor = self.local(source)
        item = self.op("deref", of.element, Op("local", value=cursor))
        wanted = variable.type.element if variable.type.category == "reference" else variable.type
        if self.layouts[wanted] is not self.layouts[of.element]:
            if self.layouts[wanted].category not in ("number", "pointer", "string"):
                raise UnreadableError("a loop variable of another class than the elements")
            item = self.converted(item, wanted)
        binding = self._bound(variable, self.address(item) if variable.type.category == "reference" else item)
        return self.op("each", of, whole, _block(binding, self.statement(body)), value=cursor)


def _counted(kind: str, loop: Op, variable: int) -> Op:
    """`for (...; variable < end; variable += step)` as an op of its own, with the plain loop to fall back on."""
    test, body, advance = loop.args
    if test.kind != "binary" or test.value != "<" or advance.kind != "evaluate":
        return loop
    counter, step = test.args[0], advance.args[0]
    if counter.kind != "local" or step.kind not in ("step", "update") or step.value != "+":
        return loop
    if not counter.value == step.args[0].value == variable:
        return loop
    return Op(kind, counter.type, [test, body, advance, test.args[1], *step.args[1:]], variable)
