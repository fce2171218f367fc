"""Lowering calls, lambdas and braced lists."""

from collections.abc import Iterator

from ascbuild.source.initialization import has_destructor
from ascbuild.source.lowering.context import FUNCTIONS, UnloweredError, is_ours, unwrapped
from ascbuild.source.lowering.expressions import Expressions, signature_of
from ascbuild.source.lowering.layouts import bases_of, dtype_of, member_key, pattern_of
from ascbuild.source.nodes import Kind, Node, Type
from ascbuild.source.program import Function, Op

_CHECKED = {"__builtin_add_overflow": "+", "__builtin_sub_overflow": "-", "__builtin_mul_overflow": "*"}


def has_constructor(record: Type) -> bool:
    name = record.declaration.name
    return any(
        member.kind in (Kind.CONSTRUCTOR, Kind.FUNCTION_TEMPLATE)
        and member.name.partition("<")[0] == name
        and not member.cursor.is_default_method()
        for member in pattern_of(record).children
    )


def destructs(record: Type) -> bool:
    """Whether a class of the user's has a destructor that does something. The interpreter runs none."""
    return has_destructor(record) and not is_ours(record.declaration.file)


def _is_copy(constructor: Node) -> bool:
    cursor = constructor.cursor
    return bool(cursor.is_default_method() and (cursor.is_copy_constructor() or cursor.is_move_constructor()))


def _own_constructor(constructor: Node) -> Node:
    """For one that `using Base::Base` made, the base's."""
    wanted = [parameter.type for parameter in constructor.arguments]
    pending = [] if constructor.is_written or constructor.cursor.is_default_method() else [constructor.parent.type]
    for record in pending:
        for member in record.declaration.children:
            if member.kind == Kind.CONSTRUCTOR and [parameter.type for parameter in member.arguments] == wanted:
                return member
        pending += (base for base in bases_of(record) if base.is_concrete)
    if pending:
        raise UnloweredError("a constructor that is inherited from a template")
    return constructor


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
            raise UnloweredError("a lambda in a macro that captures both by copy and by reference")
        is_shared = {capture.referenced: capture.text_before.endswith(b"&") for capture in named}
        copies_unnamed = introducer.startswith(b"[=")
    if b"*this" in node.text_from_start.partition(b"]")[0]:
        raise UnloweredError("a lambda that copies `*this`")
    unnamed = _locals_in(node.children[-1]) if copies_unnamed else ()
    return {used: False for used in unnamed if not node.declares(used)} | is_shared


class Calls(Expressions):
    def call(self, node: Node) -> Op:
        function, arguments = node.referenced, node.arguments
        if function and function.kind == Kind.CONSTRUCTOR:
            return self.construction(node, function)
        if function is None and node.type.category == "record" and len(node.operands) == len(arguments) == 1:
            return self.expression(arguments[0])  # a copy that the compiler may leave out
        if not node.operands:
            return self.op("default", node.type, value=True)
        callee = unwrapped(node.operands[0])
        is_operator = function and function.kind == Kind.METHOD and len(arguments) > len(function.arguments)
        is_operator = is_operator and not (function and function.is_variadic)
        if function is None or function.kind not in FUNCTIONS:
            return self._indirect(node, callee)
        if callee.kind == Kind.CALL and not function.name.startswith("operator"):
            # In `f()(x)`, libclang names `f`.
            return self._indirect(node, callee)
        this = Op("null")
        if is_operator:
            this, arguments = self.address(self.expression(arguments[0])), arguments[1:]
        elif function.kind != Kind.FUNCTION and not function.cursor.is_static_method():
            if function.kind == Kind.CONVERSION and function.parent.is_lambda:
                return self._lambda_function(callee)
            this = self.owner(callee)
        return self._direct(node, function, this, arguments)

    def _direct(self, node: Node, function: Node, this: Op, arguments: list[Node]) -> Op:
        if function.kind == Kind.CONVERSION and dtype_of(function.parent.type):
            return self.converted(self.op("deref", function.parent.type, this), node.type)
        if function.name.startswith("__builtin_") and not arguments and (constant := self.constant(node)):
            return constant
        if function.name.startswith("__builtin_nan") and (constant := self.constant(node)):
            return constant
        values = self._arguments(function, arguments)
        if function.is_ours and function.name in ("move", "forward"):
            # Clang knows these two, and never instantiates them.
            return self.op("deref", node.type, values[0])
        if function.name in _CHECKED:
            return self.op("overflows", arguments[2].type.element, *values, value=_CHECKED[function.name])
        if function.name == "operator=" and function.cursor.is_default_method():
            of = function.parent.type
            return self.op("assign", of, self.op("deref", of, this), self.op("deref", of, values[0]))
        if this.kind == "null" and (folded := self.folded(node, Op("call", args=values))).kind == "constant":
            return folded
        if function.is_virtual and node.is_dynamic_call:
            callee = Op("virtual", value=signature_of(function))
        else:
            callee = Op("function", value=self.function(function))
        return self._result(node, function.result_type, [callee, this, *values])

    def _indirect(self, node: Node, callee: Node) -> Op:
        this, pointer = Op("null"), node.operands[0]
        if callee.kind == Kind.BINARY and callee.operator in (".*", "->*"):
            owner, pointer = callee.operands
            this = self.expression(owner) if callee.operator == "->*" else self.address(self.expression(owner))
        signature = pointer.type if pointer.type.category == "function" else pointer.type.element
        if signature.category != "function":
            raise UnloweredError("this kind of call")
        values = [self.initial(value, of) for value, of in zip(node.arguments, signature.parameters, strict=False)]
        values += map(self.expression, node.arguments[len(values) :])
        return self._result(node, signature.result, [self.expression(pointer), this, *values])

    def _result(self, node: Node, declared: Type, args: list[Op]) -> Op:
        op = self.op("call", declared, *args)
        return self.op("deref", node.type, op) if declared.category == "reference" else op

    def _arguments(self, function: Node, arguments: list[Node]) -> list[Op]:
        values = []
        for parameter, argument in zip(function.arguments, arguments, strict=False):
            if argument.kind != Kind.IMPLICIT or argument.children or argument.has_location:
                values.append(self.initial(argument, parameter.type))
            elif parameter.type.category == "record" and parameter.type.declaration.name == "Site":
                # The interpreter knows the user's line by itself.
                values.append(Op("null"))
            elif parameter.initializer:
                values.append(self.initial(parameter.initializer, parameter.type))
            else:
                raise UnloweredError(f"the default value of '{parameter.name}'")
        return values + [self.expression(extra) for extra in arguments[len(values) :]]

    def construction(self, node: Node, constructor: Node, *, zeroes: bool = True) -> Op:
        made, layout = node.type, self.layouts[node.type]
        if layout.category == "array" or (not node.arguments and constructor.cursor.is_default_method()):
            return self.op("default", made, value=zeroes)
        if layout.name == "Site":
            return Op("null")
        constructor = _own_constructor(constructor)
        values = self._arguments(constructor, node.arguments)
        if _is_copy(constructor):
            return self.op("copy", made, self.op("deref", made, values[0]))
        if layout.category == "number" and [dtype_of(p.type) for p in constructor.arguments] == ["float32"]:
            return self.converted(values[0], made)
        is_inherited = constructor.parent.type.unqualified is not made.unqualified
        return self.op("construct", made, *values, value=[self.function(constructor), is_inherited])

    def initial(self, node: Node, target: Type) -> Op:
        if target.category == "reference":
            is_list = unwrapped(node).kind == Kind.BRACES
            return self.address(self.initial(node, target.element) if is_list else self.expression(node))
        if unwrapped(node).kind == Kind.BRACES:
            return self._listed(unwrapped(node).operands, target)
        return self.expression(node)

    def _item(self, node: Node, target: Type) -> Op:
        """libclang shows a list's items as they were typed, without the conversions that clang adds."""
        op = self.initial(node, target)
        if target.category == "reference" or unwrapped(node).kind == Kind.BRACES:
            return op
        given, wanted = self.layouts[node.type], self.layouts[target]
        if given is wanted or self.layouts.number(target) in given.bases or node.type.category == "function":
            return op
        if given.category == "array" and wanted.category in ("pointer", "string"):
            op, given = Op("decay", args=[self.address(op)]), self.layouts[target]
            return self.converted(op, target) if wanted.category == "string" else op
        if {given.category, wanted.category} <= {"number", "pointer"} or wanted.category == "string":
            return self.converted(op, target)
        raise UnloweredError(f"a list whose item becomes a {wanted.name or wanted.category} unasked")

    def _listed(self, items: list[Node], target: Type) -> Op:
        layout = self.layouts[target]
        if not items:
            return self.op("default", target, value=True)
        is_whole = len(items) == 1 and items[0].kind != Kind.BRACES and self.layouts[items[0].type] is layout
        if len(items) == 1 and (is_whole or layout.category in ("number", "pointer", "string")):
            return self.op("copy", target, self._item(items[0], target))
        if layout.category in ("array", "list"):
            return self.op("items", target, *(self._item(item, target.element) for item in items))
        if target.library_name == "array" and items[0].kind != Kind.BRACES:
            whole = self._listed(items, target.fields[0].type)
            return self.op("aggregate", target, whole, value=[member_key(target.fields[0])])
        if target.library_name == "map":
            pairs = self.op("sorted", target.fields[0].type, self._listed(items, target.fields[0].type))
            return self.op("aggregate", target, pairs, value=[member_key(target.fields[0])])
        is_aggregate = layout.category == "record" and (target.library_name == "pair" or not has_constructor(target))
        if not is_aggregate or layout.has_hidden_base:
            raise UnloweredError(f"a nested list that constructs a {layout.name or layout.category}")
        return self._aggregate(items, target)

    def _aggregate(self, items: list[Node], target: Type) -> Op:
        if destructs(target):
            raise UnloweredError(f"the destructor of {target.declaration.name}")
        bases = bases_of(target)
        fields = target.fields[:1] if target.declaration.kind == Kind.UNION else target.fields
        parts = [("", base) for base in bases] + [(member_key(field), field.type) for field in fields]
        if len(items) > len(parts):
            raise UnloweredError("a list that leaves out its inner braces")
        given: dict[int, Op] = {}
        position = -1
        for item in items:
            position += 1
            if item.kind == Kind.IMPLICIT and item.children and item.children[0].kind == Kind.MEMBER_NAME:
                designated, item, *more = item.children
                if more or designated.referenced not in fields:
                    raise UnloweredError("a nested designator")
                position = len(bases) + target.fields.index(designated.referenced)
                parts += [(member_key(field), field.type) for field in target.fields[len(parts) - len(bases) :]]
            given[position] = self._item(item, parts[position][1])
        for position, (_, of) in enumerate(parts if target.declaration.kind != Kind.UNION else ()):
            default = fields[position - len(bases)].default_value if position >= len(bases) else None
            if position not in given:
                value = self.initial(default, of) if default else self.op("default", of, value=True)
                given[position] = Op("inside", value.type, [value])
        return self.op("aggregate", target, *given.values(), value=[parts[position][0] for position in given])

    def closure(self, node: Node) -> Op:
        """It shares every variable of its function, except those that it has its own of."""
        own = {}
        for variable, shares in _captures(node).items():
            if variable is None or variable.kind not in (Kind.VARIABLE, Kind.PARAMETER):
                raise UnloweredError("this kind of lambda capture")
            if variable.initializer and node.declares(variable):
                own[self.local(variable)] = self.initial(variable.initializer, variable.type)
            elif not shares and variable.type.category == "reference":
                original = self.op("deref", variable.type.element, self.variable(variable))
                own[self.local(variable)] = self.address(Op("copy", original.type, [original]))
            elif not shares:
                own[self.local(variable)] = self.variable(variable)
        return self.op("closure", node.type, *own.values(), value=list(own))

    def _lambda_function(self, conversion: Node) -> Op:
        """A lambda that is turned into a pointer to a function."""
        written = unwrapped(conversion.operands[0]) if conversion.operands else conversion
        if written.kind != Kind.LAMBDA or conversion.referenced is None:
            raise UnloweredError("turning a named lambda into a function pointer")
        parameters = [child for child in written.children if child.kind == Kind.PARAMETER]
        function = Function("a lambda", [self.local(parameter) for parameter in parameters])
        outer, self.result = self.result, conversion.referenced.result_type.element.result
        function.body = self.statement(written.children[-1])
        self.result = outer
        return Op("function", value=self.add_function(function))
