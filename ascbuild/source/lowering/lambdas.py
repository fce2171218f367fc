"""Lowering lambdas, and turning them into function pointers and `std::function`."""

from collections.abc import Iterator

from ascbuild.source.bindings import Kind
from ascbuild.source.lowering.expressions import Expressions
from ascbuild.source.lowering.layouts import member_key
from ascbuild.source.nodes import Node, Type
from ascbuild.source.program import Function, Op
from ascbuild.source.syntax import UnreadableError, unwrapped


def _locals_in(node: Node) -> Iterator[Node]:
    used = node.referenced if node.kind == Kind.NAME else None
    if used and used.kind in (Kind.VARIABLE, Kind.PARAMETER, Kind.UNEXPOSED_DECL) and not used.is_static:
        yield used
    for child in node.children:
        yield from _locals_in(child)


def _captures(node: Node) -> dict[Node | None, bool]:
    """Whether a lambda captures a variable by reference. Those that it captures so unnamed are left out."""
    named = [child for child in node.children if child.kind == Kind.VARIABLE_NAME]
    ways = {field.type.category == "reference" for field in node.type.fields}
    if len(ways) < 2:
        is_shared, copies_unnamed = {capture.referenced: ways == {True} for capture in named}, ways == {False}
    else:
        # libclang does not tell which field is for which variable, so the text must.
        introducer = node.text_from_start.replace(b" ", b"")
        if not introducer.startswith(b"["):
            raise UnreadableError("a lambda in a macro that captures both by copy and by reference")
        is_shared = {capture.referenced: capture.text_before.endswith(b"&") for capture in named}
        copies_unnamed = introducer.startswith(b"[=")
    if b"*this" in node.text_from_start.partition(b"]")[0]:
        raise UnreadableError("a lambda that copies `*this`")
    unnamed = _locals_in(node.children[-1]) if copies_unnamed else ()
    return {used: False for used in unnamed if not node.declares(used)} | is_shared


class Lambdas(Expressions):
    def closure(self, node: Node) -> Op:
        """It shares every variable of its function, except those that it has its own of."""
        own = {}
        for variable, shares in _captures(node).items():
            if variable is None or variable.kind not in (Kind.VARIABLE, Kind.PARAMETER):
                raise UnreadableError("this kind of lambda capture")
            if variable.initializer and node.declares(variable):
                own[self.local(variable)] = self.initial(variable.initializer, variable.type)
            elif not shares and variable.type.category == "reference":
                original = self.op("deref", variable.type.element, self.variable(variable))
                own[self.local(variable)] = self.address(Op("copy", original.type, [original]))
            elif not shares:
                own[self.local(variable)] = self.variable(variable)
        return self.op("closure", node.type, *own.values(), value=list(own))

    def lambda_function(self, conversion: Node) -> Op:
        """A lambda that is turned into a pointer to a function."""
        written = unwrapped(conversion.operands[0]) if conversion.operands else conversion
        if written.kind != Kind.LAMBDA or conversion.referenced is None:
            raise UnreadableError("turning a named lambda into a function pointer")
        parameters = [child for child in written.children if child.kind == Kind.PARAMETER]
        function = Function("a lambda", [self.local(parameter) for parameter in parameters])
        outer, self.result = self.result, conversion.referenced.result_type.element.result
        function.body = self.statement(written.children[-1])
        self.result = outer
        return Op("function", value=self.add_function(function))

    def as_std_function(self, node: Node, callable_: Op, target: Type) -> Op:
        """What the constructor in the reader's `owners.h` makes, for a list's item, whose conversion is not shown."""
        signature, given = target.arguments[0], node.type
        held = Op("local", value=0)
        if given.category == "record" and given.declaration.is_lambda:
            members = given.declaration.children
            method = next((m for m in members if m.kind == Kind.METHOD and m.name == "operator()"), None)
            if method is None:
                raise UnreadableError("a generic lambda that a list turns into a std::function")
            callable_, called = self.address(callable_), [Op("function", value=self.function(method)), held]
            given = method.type
        else:
            given, called = given.element if given.category == "pointer" else given, [held, Op("null")]
        if given.category != "function" or given.parameters != signature.parameters:
            raise UnreadableError("a list whose item becomes a std::function with other parameters")
        parameters = list(range(len(signature.parameters) + 1))
        result = self.op("call", given.result, *called, *(Op("local", value=number) for number in parameters[1:]))
        if given.result is not signature.result and signature.result.category != "void":
            if not self.layouts[given.result].category == self.layouts[signature.result].category == "number":
                raise UnreadableError("a list whose item becomes a std::function with another result")
            result = self.converted(result, signature.result)
        invoke = self.add_function(Function("std::function::invoke", parameters, body=Op("return", args=[result])))
        keys = list(map(member_key, target.fields))
        return self.op("aggregate", target, callable_, Op("function", value=invoke), value=keys)
