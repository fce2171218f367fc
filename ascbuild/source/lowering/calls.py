"""Lowering calls of functions and constructors."""

from ascbuild.source.bindings import Kind
from ascbuild.source.lowering.expressions import signature_of
from ascbuild.source.lowering.layouts import dtype_of
from ascbuild.source.lowering.lists import Lists
from ascbuild.source.nodes import Node, Type
from ascbuild.source.program import Op
from ascbuild.source.syntax import FUNCTIONS, UnreadableError, bases_of, unwrapped

_CHECKED = {"__builtin_add_overflow": "+", "__builtin_sub_overflow": "-", "__builtin_mul_overflow": "*"}


def _own_constructor(constructor: Node) -> Node:
    """For one that `using Base::Base` made, the base's."""
    wanted = [parameter.type for parameter in constructor.arguments]
    pending = [] if constructor.is_written or constructor.is_defaulted else [constructor.parent.type]
    for record in pending:
        for member in record.declaration.children:
            if member.kind == Kind.CONSTRUCTOR and [parameter.type for parameter in member.arguments] == wanted:
                return member
        pending += (base for base in bases_of(record) if base.is_concrete)
    if pending:
        raise UnreadableError("a constructor that is inherited from a template")
    return constructor


class Calls(Lists):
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
        elif function.kind != Kind.FUNCTION and not function.is_static_method:
            if function.kind == Kind.CONVERSION and function.parent.is_lambda:
                return self.lambda_function(callee)
            this = self.owner(callee)
        return self._direct(node, function, this, arguments)

    def _direct(self, node: Node, function: Node, this: Op, arguments: list[Node]) -> Op:
        if function.kind == Kind.CONVERSION and dtype_of(function.parent.type):
            return self.converted(self.op("deref", function.parent.type, this), node.type)
        is_foldable = function.name.startswith("__builtin_nan" if arguments else "__builtin_")
        if is_foldable and (constant := self.constant(node)):
            return constant
        values = self._arguments(function, arguments)
        if function.is_library and function.name in ("move", "forward"):
            # Clang knows these two, and never instantiates them.
            return self.op("deref", node.type, values[0])
        if function.name in _CHECKED:
            return self.op("overflows", arguments[2].type.element, *values, value=_CHECKED[function.name])
        if function.name == "operator=" and function.is_defaulted:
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
            raise UnreadableError("this kind of call")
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
            elif parameter.type.known_as == "blame":
                # The interpreter knows the user's line by itself.
                values.append(Op("null"))
            elif parameter.initializer:
                values.append(self.initial(parameter.initializer, parameter.type))
            else:
                raise UnreadableError(f"the default value of '{parameter.name}'")
        return values + [self.expression(extra) for extra in arguments[len(values) :]]

    def construction(self, node: Node, constructor: Node, *, zeroes: bool = True) -> Op:
        made, layout = node.type, self.layouts[node.type]
        if layout.category == "array" or (not node.arguments and constructor.is_defaulted):
            return self.op("default", made, value=zeroes)
        if made.known_as in ("blame", "callback"):
            return Op("null")
        constructor = _own_constructor(constructor)
        values = self._arguments(constructor, node.arguments)
        cursor = constructor.cursor
        if constructor.is_defaulted and (cursor.is_copy_constructor() or cursor.is_move_constructor()):
            return self.op("copy", made, self.op("deref", made, values[0]))
        if layout.category == "number" and [dtype_of(p.type) for p in constructor.arguments] == ["float32"]:
            return self.converted(values[0], made)
        is_inherited = constructor.parent.type.unqualified is not made.unqualified
        return self.op("construct", made, *values, value=[self.function(constructor), is_inherited])
