"""Lowering statements."""

from ascbuild.source.lowering.calls import Calls, destructs
from ascbuild.source.lowering.context import UnloweredError, qualified_name, unwrapped
from ascbuild.source.nodes import Kind, Node
from ascbuild.source.program import Op


def _block(*statements: Op) -> Op:
    kept = [statement for statement in statements if statement.kind != "block" or statement.args]
    return kept[0] if len(kept) == 1 else Op("block", args=kept)


def _is_condition(node: Node) -> bool:
    return node.is_expression and node.type.category == "bool"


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
                return self._if(parts)
            case Kind.SWITCH if len(parts) == 2 and parts[1].kind == Kind.BLOCK:
                return self._switch(parts[0], parts[1].children)
            case Kind.WHILE if len(parts) == 2:
                return Op("loop", args=[self.expression(parts[0]), self.statement(parts[1]), _block()], value=True)
            case Kind.DO:
                return Op("loop", args=[self.expression(parts[1]), self.statement(parts[0]), _block()], value=False)
            case Kind.FOR:
                return self._for(parts[:-1], parts[-1])
            case Kind.RANGE_FOR if len(parts) == 3:
                return self._range_for(*parts)
        raise UnloweredError("this kind of statement")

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
        if variable.type.category == "record" and qualified_name(variable.type.declaration) == "ascbuild::OnBehalfOf":
            # The interpreter knows the user's line by itself.
            return _block()
        if destructs(variable.type):
            raise UnloweredError(f"the destructor of {variable.type.declaration.name}")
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
            raise UnloweredError("this structured binding")
        bindings = (Op("declare", args=[part], value=self.local(name)) for name, part in zip(names, parts, strict=True))
        return _block(declaration, *bindings)

    def _if(self, parts: list[Node]) -> Op:
        before = []
        if parts[0].kind == Kind.VARIABLE:
            before.append(self._declaration(parts[0]))
            parts = parts[1:]
        if (
            not _is_condition(parts[0])
            or len(parts) > 3
            or (_is_condition(parts[1]) and parts[1].text_before[-1:] == b";")
        ):
            before.append(self.statement(parts[0]))
            parts = parts[1:]
        test = (self.constant(parts[0]) if self.in_ours else None) or self.expression(parts[0])
        if test.kind == "constant":
            return _block(*before, *map(self.statement, parts[1:2] if test.value else parts[2:]))
        branches = [self.statement(parts[1]), _block(*map(self.statement, parts[2:]))]
        return _block(*before, Op("if", args=[test, *branches]))

    def _switch(self, chosen: Node, body: list[Node]) -> Op:
        if chosen.text_before.endswith(b";"):
            raise UnloweredError("an initializer in a `switch`")
        labels: list[tuple[int | float | None, int]] = []
        statements: list[Op] = []
        for statement in body:
            while statement.kind in (Kind.CASE, Kind.DEFAULT):
                if len(statement.children) > 2:
                    raise UnloweredError("a range of cases")
                labels.append(
                    (statement.children[0].constant if statement.kind == Kind.CASE else None, len(statements))
                )
                statement = statement.children[-1]
            statements.append(self.statement(statement))
        if not self.in_ours and any(map(_has_nested_label, body)):
            raise UnloweredError("a case label inside another statement")
        return Op("switch", args=[self.expression(chosen), *statements], value=labels)

    def _for(self, clauses: list[Node], body: Node) -> Op:
        # libclang leaves out the empty clauses, so with fewer than three the condition is known by its type.
        tests = [1] if len(clauses) == 3 else [index for index, part in enumerate(clauses) if _is_condition(part)]
        declares = bool(clauses) and clauses[0].kind == Kind.DECLARATIONS
        if len(tests) > 1 or len(clauses) > 3 or (clauses and not tests and not declares):
            raise UnloweredError("a `for` with these clauses")
        if tests and (not _is_condition(clauses[tests[0]]) or unwrapped(clauses[tests[0]]).is_assignment):
            raise UnloweredError("a `for` with these clauses")
        at = tests[0] if tests else int(declares)
        test = self.expression(clauses[at]) if tests else Op("true")
        steps = [self.statement(clause) for clause in clauses[at + len(tests) :]]
        loop = Op("loop", args=[test, self.statement(body), _block(*steps)], value=True)
        if declares and (kind := self.loops.get(clauses[0].children[0].name)):
            loop = _counted(kind, loop, self.local(clauses[0].children[0]))
        return _block(*map(self.statement, clauses[:at]), loop)

    def _range_for(self, variable: Node, source: Node, body: Node) -> Op:
        of, whole = source.type, self.address(self.expression(source))
        if of.library_name in ("map", "unordered_map", "set", "array"):
            whole, of = self.address(self.field(whole, of.fields[0])), of.fields[0].type
        if self.layouts[of].category not in ("array", "list"):
            raise UnloweredError(f"a loop over a {of.declaration.name}")
        cursor = self.local(source)
        item = self.op("deref", of.element, Op("local", value=cursor))
        wanted = variable.type.element if variable.type.category == "reference" else variable.type
        if self.layouts[wanted] is not self.layouts[of.element]:
            if self.layouts[wanted].category not in ("number", "pointer", "string"):
                raise UnloweredError("a loop variable of another class than the elements")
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


def _has_nested_label(statement: Node) -> bool:
    while statement.kind in (Kind.CASE, Kind.DEFAULT):
        statement = statement.children[-1]
    if statement.is_expression or statement.kind in (Kind.SWITCH, Kind.DECLARATIONS):
        return False
    return any(part.kind in (Kind.CASE, Kind.DEFAULT) or _has_nested_label(part) for part in statement.children)
