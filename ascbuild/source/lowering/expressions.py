"""Lowering expressions other than calls."""

import ast

from ascbuild.source.bindings import Kind
from ascbuild.source.lowering.context import Context
from ascbuild.source.lowering.layouts import member_key
from ascbuild.source.nodes import Node, Type
from ascbuild.source.program import NONE, Op
from ascbuild.source.syntax import FUNCTIONS, UnreadableError, unwrapped

_LITERALS = (Kind.INTEGER, Kind.FLOATING, Kind.CHARACTER, Kind.BOOL, Kind.SIZEOF, Kind.PACK_SIZE)
_CASTS = (Kind.C_CAST, Kind.STATIC_CAST, Kind.CONST_CAST, Kind.FUNCTIONAL_CAST, Kind.REINTERPRET_CAST)
_ARITHMETIC = ("bool", "integer", "float")
_PLACES = ("local", "static", "deref", "member")


def signature_of(method: Node) -> str:
    """The same for a virtual method and for those that override it."""
    return f"{method.name}({', '.join(p.type.spelling for p in method.arguments)}){method.cursor.is_const_method()}"


class Expressions(Context):
    def expression(self, node: Node) -> Op:
        match node.kind:
            case Kind.IMPLICIT:
                return self._implicit(node)
            case Kind.NAME:
                return self._name(node)
            case Kind.CALL:
                return self.call(node)
            case Kind.PARENS:
                return self.expression(node.operands[0])
            case Kind.MEMBER:
                return self._member(node)
            case Kind.BINARY | Kind.COMPOUND_ASSIGN:
                return self._binary(node)
            case Kind.UNARY:
                return self._unary(node)
            case kind if kind in _LITERALS and (constant := self.constant(node)):
                return constant
            case kind if kind in _CASTS and node.operands:
                return self._cast(node)
            case Kind.BIT_CAST:
                return self.op("bits", node.type, self.expression(node.operands[-1]))
            case Kind.CONDITIONAL:
                test = self.expression(node.operands[0])
                if test.kind == "constant":
                    return self.expression(node.operands[1 if test.value else 2])
                return self.op("choose", node.type, test, *map(self.expression, node.operands[1:]))
            case Kind.SUBSCRIPT if node.operands[0].type.category == "pointer":
                start, index = map(self.expression, node.operands)
                return self.op("deref", node.type, Op("move", start.type, [start, index], 1))
            case Kind.THIS:
                return self.op("this", node.type)
            case Kind.NULLPTR | Kind.GNU_NULL:
                return self.op("null", node.type)
            case Kind.STRING:
                if not node.name.startswith(('"', 'u8"')):
                    raise UnreadableError("a wide string")
                return self.op("text", node.type, value=ast.literal_eval("b" + node.name.removeprefix("u8")).hex())
            case Kind.BRACES:
                return self.initial(node, node.type)
            case Kind.LAMBDA:
                return self.closure(node)
            case Kind.NEW:
                return self._new(node)
            case Kind.DELETE:
                return self.op("sequence", None, self.expression(node.operands[0]), Op("null"))
            case Kind.THROW:
                return Op("refuse", value="throwing an exception")
        raise UnreadableError("this kind of expression")

    def constant(self, node: Node, of: Type | None = None) -> Op | None:
        of = of or node.type
        value = node.constant if of.category in _ARITHMETIC else None
        if value is None:
            return None
        # JSON has no infinity.
        return self.op("constant", of, value=float(value).hex() if of.category == "float" else value)

    def folded(self, node: Node, op: Op) -> Op:
        """Clang would also fold `(++i, 1)`, so it is asked only where every operand is a constant."""
        is_pure = all((arg.args[0] if arg.kind == "address" else arg).kind == "constant" for arg in op.args)
        return (self.constant(node) if is_pure else None) or op

    def converted(self, op: Op, target: Type) -> Op:
        """A number or a pointer as another."""
        number = self.layouts.number(target)
        return op if op.type == number else Op("convert", number, [op])

    def owner(self, member: Node) -> Op:
        """The address of the object before the dot or arrow."""
        # The other operands are template arguments.
        owner = next((operand for operand in member.operands if operand.starts_with(member)), None)
        if owner is None:
            return Op("this")
        return self.expression(owner) if owner.type.category == "pointer" else self.address(self.expression(owner))

    def field(self, owner: Op, field: Node) -> Op:
        if field.parent.is_anonymous_member:
            raise UnreadableError("a member of an anonymous union or struct")
        described = [member_key(field), field.offset, self.layouts.number(field.parent.type)]
        return self.doubt(field) or self.op("member", field.type, owner, value=described)

    def variable(self, variable: Node) -> Op:
        if variable.is_static:
            return self.op("static", variable.type, value=self.static(variable))
        return self.op("local", variable.type, value=self.local(variable))

    def _followed(self, op: Op, declared: Type) -> Op:
        return self.op("deref", declared.element, op) if declared.category == "reference" else op

    def _name(self, node: Node) -> Op:
        target = node.referenced
        if target is None or target.kind == Kind.TEMPLATE_VALUE:
            if not node.operands:
                raise UnreadableError(f"the name '{node.name}'")
            return self.constant(node) or self.expression(node.operands[-1])
        if target.kind == Kind.ENUM_CONSTANT and target not in self.enumerators:
            # A definition is mostly long lists of these.
            self.enumerators[target] = self.doubt(target.parent) or self.constant(node)
        if enumerator := self.enumerators.get(target):
            return enumerator
        if target.kind in FUNCTIONS:
            if target.is_virtual:
                return self.op("virtual", node.type, value=signature_of(target))
            return self.op("function", node.type, value=self.function(target))
        # An instance of a variable template has no kind of its own.
        is_variable = target.kind == Kind.VARIABLE or (target.kind == Kind.UNEXPOSED_DECL and target.is_static)
        if is_variable and target.type.is_const and (constant := self.constant(node)):
            return constant
        if is_variable or target.kind == Kind.PARAMETER:
            return self._followed(self.variable(target), target.type)
        if target.kind == Kind.UNEXPOSED_DECL:
            return self.op("deref", node.type, Op("local", value=self.local(target)))
        raise UnreadableError(f"the name '{node.name}'")

    def _member(self, node: Node) -> Op:
        target = node.referenced
        if target and target.kind == Kind.FIELD:
            return self._followed(self.field(self.owner(node), target), target.type)
        if target and target.kind in (Kind.VARIABLE, Kind.ENUM_CONSTANT):
            return self._name(node)
        raise UnreadableError(f"the member '{node.name}'")

    def _implicit(self, node: Node) -> Op:
        operands = node.operands
        if node.type.category == "dependent":
            raise UnreadableError("something that has an error")
        if len(operands) == 2 and node.type.category == "array":
            return self.op("copy", node.type, self.expression(operands[0]))
        if len(operands) == 1 and node.type.library_name == "initializer_list" and operands[0].type.category == "array":
            return self.initial(unwrapped(operands[0]), node.type)
        # A conversion has the extent of its operand. Anything else here is a construct that libclang does not name.
        if len(operands) == 1 and (self.in_ours or node.has_extent_of(operands[0])):
            return self._conversion(node, operands[0])
        if constant := self.constant(node):
            return constant
        if not operands and node.last_character == b")":
            return self.op("default", node.type, value=True)
        if len(operands) == 1 and operands[0].kind == Kind.STRING:
            return self.expression(operands[0])
        raise UnreadableError("this kind of expression")

    def _conversion(self, node: Node, operand: Node) -> Op:
        op, source, target = self.expression(operand), operand.type, node.type
        if source is target or target.category in ("record", "array", "function") or source.category == "function":
            return op
        if target.category == "void":
            return self.op("sequence", target, op, Op("null"))
        if source.category == "array":
            return self.op("decay", target, self.address(op))
        if op.kind == "constant" and (constant := self.constant(node)):
            return constant
        return self.converted(op, target)

    def _cast(self, node: Node) -> Op:
        operand = node.operands[-1]
        if operand.kind == Kind.BRACES:
            return self.initial(operand, node.type)
        source, target = operand.type.unqualified, node.type.unqualified
        if node.kind in (Kind.C_CAST, Kind.REINTERPRET_CAST) and source is not target and target.category != "void":
            # A conversion would first read its operand, which shows as an implicit node.
            inner = operand
            while inner.kind == Kind.PARENS:
                inner = inner.operands[0]
            if inner.kind != Kind.IMPLICIT and (place := self.expression(inner)).kind in _PLACES:
                pointer = Op("reinterpret", NONE, [self.address(place)], [place.type, self.layouts.number(target)])
                return self.op("deref", target, pointer)
        return self._conversion(node, operand)

    def _unary(self, node: Node) -> Op:
        operand, symbol = self.expression(node.operands[0]), node.operator
        match symbol:
            case "*" | "&" if operand.kind in ("function", "virtual") or node.type.category == "function":
                return operand
            case "*":
                return self.op("deref", node.type, operand)
            case "&":
                return self.op("address", node.type, operand)
            case "+" | "extension":
                return self.folded(node, self.op("copy", node.type, operand))
            case "-" | "~" | "!":
                return self.folded(node, self.op("unary", node.type, operand, value=symbol))
            case "++" | "--" | "x++" | "x--":
                kind = "update" if len(symbol) == 2 else "poststep"
                return self.op(kind, node.type, operand, self.op("one", node.type), value=symbol[-1])
        raise UnreadableError(f"the operator {symbol}")

    def _binary(self, node: Node) -> Op:
        symbol, (first, second) = node.operator, node.operands
        left = self.expression(first)
        if symbol in ("&&", "||") and left.kind == "constant":
            return left if bool(left.value) == (symbol == "||") else self.expression(second)
        right = self.initial(second, first.type) if symbol == "=" else self.expression(second)
        if symbol == "=":
            return self.op("assign", node.type, left, right)
        if node.kind == Kind.COMPOUND_ASSIGN:
            return self.op("update", node.type, left, right, value=symbol[:-1])
        if symbol == ",":
            return self.op("sequence", node.type, left, right)
        if symbol in ("&&", "||"):
            return self.op("logical", node.type, left, right, value=symbol)
        if symbol in (".*", "->*"):
            raise UnreadableError("a pointer to a data member")
        if node.type.category == "pointer":
            pointer, steps = (left, right) if first.type.category == "pointer" else (right, left)
            return self.op("move", node.type, pointer, steps, value=-1 if symbol == "-" else 1)
        return self.folded(node, self.op("binary", node.type, left, right, value=symbol))

    def _new(self, node: Node) -> Op:
        made = node.type.element
        operands = [operand for operand in node.operands if operand.type.library_name != "nothrow_t"]
        if any(operand.type.category == "pointer" for operand in operands):
            raise UnreadableError("placement new")
        if node.last_character == b"]" or (operands and node.is_followed_by(operands[0], b"]")):
            if any(operand.kind == Kind.BRACES and operand.operands for operand in operands):
                raise UnreadableError("a new array with listed elements")
            return self.op("allocate", node.type, self.expression(operands[0]), value=node.last_character != b"]")
        value = self.initial(operands[-1], made) if operands else self.op("default", made, value=False)
        return self.op("address", node.type, self.op("copy", made, value))
