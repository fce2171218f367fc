"""Lowering statements."""

from ascbuild.source.bindings import Kind
from ascbuild.source.lowering.calls import Calls
from ascbuild.source.lowering.context import destructs
from ascbuild.source.nodes import Node
from ascbuild.source.program import Op
from ascbuild.source.syntax import UnreadableError, bases_of, unwrapped

_LABELS = (Kind.CASE, Kind.DEFAULT)


def _block(*statements: Op) -> Op:
    kept = [statement for statement in statements if statement.kind != "block" or statement.args]
    return kept[0] if len(kept) == 1 else Op("block", args=kept)


class Statements(Calls):
    def statement(self, node: Node) -> Op:
        if node.kind == Kind.BLOCK:
            return self._all(node.children)
        return self.guarded(node, self._statement)

    def _statement(self, node: Node) -> Op:
        if node.is_expression:
            return self.expression(node)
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
                return self.op("return", self.result, *(self.initial(part, self.result or part.type) for part in parts))
            case Kind.IF:
                return self._if(parts)
            case Kind.SWITCH if len(parts) == 2 and parts[1].kind == Kind.BLOCK:
                return self._switch(*parts)
            case Kind.WHILE if len(parts) == 2:
                return Op("loop", args=[self.expression(parts[0]), self.statement(parts[1]), _block()], value=True)
            case Kind.DO:
                return Op("loop", args=[self.expression(parts[1]), self.statement(parts[0]), _block()], value=False)
            case Kind.FOR:
                return self._for(parts[:-1], parts[-1])
            case Kind.RANGE_FOR if len(parts) == 3:
                return self._range_for(*parts)
        raise UnreadableError("this kind of statement")

    def starting_value(self, variable: Node) -> Op:
        of, given = variable.type, variable.initializer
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
        is_binding = variable.kind == Kind.UNEXPOSED_DECL and variable.initializer
        if variable.kind != Kind.VARIABLE and not is_binding:
            return _block()
        if variable.is_static:
            return _block() if variable.type.is_const else self.variable(variable)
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

    def _all(self, statements: list[Node]) -> Op:
        return _block(*map(self.statement, statements))

    def _if(self, parts: list[Node]) -> Op:
        # Before the condition may stand a variable that it declares, or a statement and a semicolon.
        at = int(parts[0].kind == Kind.VARIABLE)
        first, second, *rest = parts[at:]
        if not _is_condition(first) or len(rest) > 1 or (_is_condition(second) and _follows_semicolon(second)):
            if at:
                raise UnreadableError("an `if` that has an initializer and declares its condition")
            at = 1
        condition, *branches = parts[at:]
        if not branches or not _is_condition(condition):
            raise UnreadableError("an `if` with this condition")
        before = self._all(parts[:at])
        test = (self.constant(condition) if self.in_ours else None) or self.expression(condition)
        if test.kind == "constant":
            return _block(before, self._all(branches[:1] if test.value else branches[1:]))
        return _block(before, Op("if", args=[test, self._all(branches[:1]), self._all(branches[1:])]))

    def _switch(self, chosen: Node, body: Node) -> Op:
        """Its value has the statement at which each label starts. `default` is None."""
        if _follows_semicolon(chosen):
            raise UnreadableError("an initializer in a `switch`")
        switch = Op("switch", args=[self.expression(chosen)], value=[])
        for index, part in enumerate(body.children):
            while part.kind in _LABELS:
                if len(part.children) > 2:
                    raise UnreadableError("a range of cases")
                switch.value.append((part.children[0].constant if part.kind == Kind.CASE else None, index))
                part = part.children[-1]
            if _holds_label(part):
                raise UnreadableError("a case label inside another statement")
            switch.args.append(self.statement(part))
        return switch

    def _for(self, clauses: list[Node], body: Node) -> Op:
        # libclang leaves out the empty clauses, so with fewer than three the condition is known by its type.
        tests = [1] if len(clauses) == 3 else [index for index, part in enumerate(clauses) if _is_condition(part)]
        declares = bool(clauses) and clauses[0].kind == Kind.DECLARATIONS
        may_be_step = len(clauses) < 3 and any(_is_assignment(unwrapped(clauses[at])) for at in tests)
        if len(tests) > 1 or may_be_step or (clauses and not tests and not declares):
            raise UnreadableError("a `for` with these clauses")
        if any(clause.kind == Kind.VARIABLE for clause in clauses):
            raise UnreadableError("a `for` that declares its condition")
        at = tests[0] if tests else int(declares)
        test = self.expression(clauses[at]) if tests else Op("one")
        loop = Op("loop", args=[test, self.statement(body), self._all(clauses[at + len(tests) :])], value=True)
        if declares and (kind := (counter := clauses[0].children[0]).markers.get("turns")):
            loop = _counted(kind, loop, self.local(counter))
        return _block(self._all(clauses[:at]), loop)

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


def _is_condition(node: Node) -> bool:
    return node.is_expression and node.type.category == "bool"


def _follows_semicolon(node: Node) -> bool:
    return node.text_before.endswith(b";")


def _holds_label(statement: Node) -> bool:
    if statement.is_expression or statement.kind in (Kind.SWITCH, Kind.DECLARATIONS):
        return False
    return any(part.kind in _LABELS or _holds_label(part) for part in statement.children)


def _is_assignment(node: Node) -> bool:
    return node.kind == Kind.COMPOUND_ASSIGN or (node.kind == Kind.BINARY and node.operator == "=")


def _counted(kind: str, loop: Op, variable: int) -> Op:
    """`for (...; variable < end; variable += step)` as an op of its own, with the plain loop to fall back on."""
    match loop.args:
        case [
            Op("binary", _, [Op("local") as counter, end], "<"),
            _,
            Op("update", _, [Op("local") as stepped, step], "+"),
        ] if counter.value == stepped.value == variable:
            return Op(kind, counter.type, [*loop.args, end, step], variable)
    return loop
