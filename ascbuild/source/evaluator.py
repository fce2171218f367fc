"""Evaluates the C++ that definitions are written in, from its syntax tree. What it does not know, it refuses."""

from functools import cached_property
from typing import Any

from ascbuild.source import library
from ascbuild.source.bindings import Kind
from ascbuild.source.initialization import field_default, initialize, zero
from ascbuild.source.nodes import Node, Type
from ascbuild.source.statements import Statements
from ascbuild.source.syntax import (
    FUNCTIONS,
    LITERALS,
    UnreadableError,
    bases_of,
    body_of,
    has_destructor,
    initializers_of,
    is_plain_copy,
    takes_default,
    text_of,
    unwrapped,
)
from ascbuild.source.unit import Unit
from ascbuild.source.values import (
    UNSET,
    Braces,
    Closure,
    Frame,
    Object,
    Place,
    Pointer,
    RefusedError,
    apply_operator,
    as_place,
    convert_scalar,
    copied,
    load,
)

_SCALARS = ("bool", "integer", "float", "pointer")


class Evaluator(Statements):
    def __init__(self, unit: Unit) -> None:
        super().__init__()
        self._unit = unit
        self._statics: dict[Node, Place] = {}
        self._trusted: set[Node] = set()
        self._earlier: list[Node] = []

    def value_of(self, variable: Node) -> Any:
        """The value that a variable at namespace scope starts with."""
        before = self._unit.declarations[: self._unit.declarations.index(variable)]
        self._earlier = [node for node in before if node.kind == Kind.VARIABLE]
        return self._static(variable, Frame({})).get()

    def evaluate(self, node: Node, frame: Frame) -> Any:
        try:
            return self._expression(node, frame)
        except RefusedError as error:
            if error.where is None and not node.is_library:
                error.where = node.where
            raise
        except UnreadableError as error:
            raise RefusedError(f"{error} cannot be evaluated", node.where) from error
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            # An operation met values that it is not defined for, as a division by zero or a null pointer does.
            raise RefusedError(
                "this expression cannot be evaluated", None if node.is_library else node.where
            ) from error

    def declare(self, variable: Node, frame: Frame) -> None:
        if has_destructor(variable.type):
            raise RefusedError("what a destructor does cannot be evaluated", variable.where)
        frame.variables[variable] = self._static(variable, frame) if variable.is_static else self._new(variable, frame)

    def bind(self, variable: Node, value: Any) -> Place:
        return as_place(self._pass(value, variable.type))

    def _pass(self, value: Any, target: Type) -> Any:
        if target.category != "reference":
            return initialize(value, target, self._alone)
        return initialize(value, target.element, self._alone) if isinstance(value, Braces) else value

    def _alone(self, node: Node) -> Any:
        return self.evaluate(node, Frame({}))

    def _new(self, variable: Node, frame: Frame) -> Place:
        if variable.initializer:
            return self.bind(variable, self.evaluate(variable.initializer, frame))
        if variable.is_static:
            return as_place(zero(variable.type, self._alone))
        return as_place(library.repeated(variable.type.length, UNSET) if variable.type.category == "array" else UNSET)

    def _static(self, declared: Node, frame: Frame) -> Place:
        variable = declared.definition or declared
        if not variable.type.is_const:
            # The initializer of any earlier variable may have changed this one.
            earlier, self._earlier = (self._earlier, []) if variable in self._earlier else ([], self._earlier)
            for other in earlier:
                if other.initializer and not other.is_invalid:
                    self._static(other, Frame({}))
        if variable not in self._statics:
            if not declared.definition and not variable.initializer:
                raise RefusedError(f"'{variable.name}' is defined in another file")
            self._trust(variable)
            self._statics[variable] = self._new(variable, frame)
        return self._statics[variable]

    def _trust(self, declaration: Node) -> None:
        """Clang drops a statement that has an error, and does so silently if it only uses something broken."""
        if declaration in self._trusted or not self._unit.errors:
            return
        if error := self._unit.error_in(declaration):
            raise RefusedError(error.text, error.where)
        for token in declaration.cursor.get_tokens() if self._broken else ():
            if token.kind.name == "IDENTIFIER" and (broken := self._broken.get(token.spelling)):
                error = self._unit.error_in(broken) or self._unit.errors[0]
                raise RefusedError(error.text, error.where)
        self._trusted.add(declaration)

    @cached_property
    def _broken(self) -> dict[str, Node]:
        nodes = list(self._unit.declarations)
        nodes += [member for node in nodes if node.kind in (Kind.STRUCT, Kind.CLASS) for member in node.children]
        return {node.name: node for node in nodes if node.is_invalid}

    def _expression(self, node: Node, frame: Frame) -> Any:
        match node.kind:
            case Kind.NAME:
                return self._name(node, frame)
            case Kind.IMPLICIT | Kind.PARENS if len(node.operands) == 1:
                return self._cast(node, frame)
            case Kind.CALL:
                return self._call(node, frame)
            case Kind.STRING:
                return text_of(node).decode(errors="replace")
            case Kind.BRACES:
                braces = Braces([self.evaluate(item, frame) for item in node.operands], node)
                return braces if node.type.category == "void" else initialize(braces, node.type, self._alone)
            case Kind.THIS:
                return Pointer(as_place(frame.this))
            case Kind.MEMBER if node.referenced and node.referenced.kind == Kind.FIELD:
                owner = load(self._owner(node, frame))
                return owner if isinstance(owner, list) else Place(owner.fields, node.name)
            case Kind.MEMBER:
                return self._name(node, frame)
            case Kind.C_CAST | Kind.STATIC_CAST | Kind.CONST_CAST | Kind.FUNCTIONAL_CAST:
                return self._cast(node, frame)
            case Kind.UNARY:
                return self._unary(node, frame)
            case Kind.BINARY | Kind.COMPOUND_ASSIGN:
                return self._binary(node, frame)
            case Kind.CONDITIONAL:
                test, if_true, if_false = node.operands
                return self.evaluate(if_true if load(self.evaluate(test, frame)) else if_false, frame)
            case Kind.SUBSCRIPT:
                start, index = (load(self.evaluate(operand, frame)) for operand in node.operands)
                return start.moved(index).target
            case Kind.LAMBDA:
                return self._closure(node, frame)
            case Kind.NULLPTR | Kind.GNU_NULL:
                return None
            case Kind.THROW:
                raise RefusedError("this throws an exception")
            case kind if kind in LITERALS:
                return convert_scalar(node.constant, node.type)
            case Kind.IMPLICIT if not node.operands and node.constant is not None:
                return convert_scalar(node.constant, node.type)
        raise RefusedError("this kind of expression cannot be evaluated")

    def _name(self, node: Node, frame: Frame) -> Any:
        target = node.referenced
        if target in frame.variables:
            return frame.variables[target]
        if target and target.kind == Kind.ENUM_CONSTANT:
            self._trust(target.parent)
            return target.cursor.enum_value
        if target and target.kind in FUNCTIONS:
            return target
        if target and target.kind == Kind.VARIABLE and target.is_static:
            return self._static(target, Frame({}))
        if node.constant is None:
            raise RefusedError(f"the value of '{node.name}' is not known")
        return node.constant

    def _cast(self, node: Node, frame: Frame) -> Any:
        if node.type.category == "dependent":
            raise RefusedError("this uses something that has an error")
        operand = node.operands[-1]
        value = self.evaluate(operand, frame)
        if node.type.category not in _SCALARS or node.type.spelling == operand.type.spelling:
            return value
        return initialize(value, node.type, self._alone)

    def _unary(self, node: Node, frame: Frame) -> Any:
        operand = self.evaluate(node.operands[0], frame)
        if node.operator == "&":
            return operand if isinstance(operand, Node) else Pointer(operand)
        value = load(operand)
        match node.operator:
            case "*":
                return value if isinstance(value, Node) else value.target
            case "!":
                return not value
            case "+":
                return value
            case "-" | "~":
                return convert_scalar(-value if node.operator == "-" else ~value, node.type)
            case "++" | "--" | "x++" | "x--":
                operand.set(convert_scalar(apply_operator(node.operator[-1], value, 1), node.type))
                return value if node.operator[0] == "x" else operand
        raise RefusedError("this operator cannot be evaluated")

    def _binary(self, node: Node, frame: Frame) -> Any:
        symbol, (left, right) = node.operator, node.operands
        if symbol == "=" or node.kind == Kind.COMPOUND_ASSIGN:
            value, place = load(self.evaluate(right, frame)), self.evaluate(left, frame)
            if symbol != "=":
                value = apply_operator(symbol[:-1], place.get(), value)
            place.set(initialize(value, node.type, self._alone))
            return place
        first = load(self.evaluate(left, frame))
        if symbol in ("&&", "||", ","):
            decided = symbol != "," and bool(first) == (symbol == "||")
            return first if decided else self.evaluate(right, frame)
        return convert_scalar(apply_operator(symbol, first, load(self.evaluate(right, frame))), node.type)

    def _closure(self, node: Node, frame: Frame) -> Closure:
        captures = {field.type.category for field in node.type.fields}
        if "reference" not in captures:
            copies = {name: as_place(copied(place.holder[place.key])) for name, place in frame.variables.items()}
            return Closure(Frame(copies, frame.this))
        if captures - {"reference", "pointer"}:
            raise RefusedError("a lambda that captures both by copy and by reference cannot be evaluated")
        return Closure(Frame(dict(frame.variables), frame.this))

    def _owner(self, member: Node, frame: Frame) -> Any:
        """The object before the dot or arrow of a member."""
        if not member.operands:
            return frame.this
        owner = self.evaluate(member.operands[0], frame)
        return load(owner).target if isinstance(load(owner), Pointer) else owner

    def _call(self, node: Node, frame: Frame) -> Any:
        function, arguments, this = node.referenced, node.arguments, None
        if function and function.kind == Kind.CONSTRUCTOR:
            return self._construct(node, function, frame)
        if function and function.name.startswith("__builtin_") and node.constant is not None:
            return node.constant
        if function is None and node.type.category == "record" and len(arguments) == 1:
            return copied(load(self.evaluate(arguments[0], frame)))  # a copy that the compiler may leave out
        if function is None or function.kind not in FUNCTIONS:
            function = load(self.evaluate(node.operands[0], frame))
        elif len(arguments) > len(function.arguments) and function.name.startswith("operator"):
            this, arguments = self.evaluate(arguments[0], frame), arguments[1:]
        elif node.operands[0].kind == Kind.MEMBER:
            this = self._owner(node.operands[0], frame)
        values = self._arguments(function, arguments, frame)
        if function.name == "operator=" and function.cursor.is_default_method():
            as_place(this).set(copied(load(values[0])))
            return this
        if function.is_library and function.name in ("move", "forward"):
            return values[0]
        body = function.definition
        if function.is_library and (body is None or isinstance(load(this), list)):
            return self._builtin(function, this, [load(value) for value in values])
        if function.cursor.is_virtual_method() or body is None:
            raise RefusedError(f"'{function.name}' is virtual or is defined in another file")
        owner = load(this)
        inner = owner.captured if isinstance(owner, Closure) else Frame({}, owner)
        result = self._enter(body, values, Frame(dict(inner.variables), inner.this))
        if body.result_type.category == "void":
            return None
        if result is UNSET:
            raise RefusedError(f"'{function.name}' ends without returning a value")
        return self._pass(result, body.result_type)

    def _arguments(self, function: Node, arguments: list[Node], frame: Frame) -> list[Any]:
        values = []
        for parameter, argument in zip(function.arguments, arguments, strict=True):
            source = (parameter.initializer if takes_default(argument) else None) or argument
            values.append(self._pass(self.evaluate(source, frame), parameter.type))
        return values

    def _enter(self, function: Node, values: list[Any], frame: Frame) -> Any:
        self._trust(function)
        frame.variables.update(zip(function.arguments, map(as_place, values), strict=True))
        if function.kind == Kind.CONSTRUCTOR:
            self._initialize_members(function, frame)
        body = body_of(function)
        if body is None:
            raise RefusedError(f"'{function.name}' has no body")
        jump = self.run(body, frame)
        return jump.value if jump else UNSET

    def _builtin(self, function: Node, this: Any, args: list[Any]) -> Any:
        owner = load(this)
        if owner is None:
            return library.FUNCTIONS[function.name](*args)
        if isinstance(owner, str):
            return library.call_string(as_place(this), function.name, args)
        if isinstance(owner, list):
            element = function.parent.type.element
            result = library.call_sequence(owner, function.name, args, lambda: zero(element, self._alone))
            if function.name == "insert" and element.category in _SCALARS:
                owner[:] = (convert_scalar(item, element) for item in owner)
            return result
        if function.result_type.element.library_name != function.parent.name:
            return as_place(owner.parts.setdefault((function.name, "".join(args)), Object()))
        owner.record(function.name, args)
        return this

    def _construct(self, node: Node, constructor: Node, frame: Frame, into: Object | None = None) -> Any:
        made, cursor = node.type, constructor.cursor
        values = self._arguments(constructor, node.arguments, frame)
        if is_plain_copy(constructor) and into is None:
            return copied(load(values[0]))
        if made.library_name == "vector":
            items = library.items_from(list(map(load, values)), lambda: zero(made.element, self._alone))
            is_range = bool(values) and isinstance(values[0], Pointer)
            return [initialize(item, made.element, self._alone) for item in items] if is_range else items
        if made.library_name == "string":
            return "".join(map(load, values))
        if made.category == "array" or made.library_name in library.SEQUENCES:
            return zero(made, self._alone)
        this = into or Object()
        body = constructor.definition
        if cursor.is_default_method() and not values:
            self._initialize_members(constructor, Frame({}, this))
        elif body:
            self._enter(body, values, Frame({}, this))
        elif not constructor.is_library:
            raise RefusedError(f"the constructor of {made.spelling} is defined in another file")
        return this

    def _initialize_members(self, constructor: Node, frame: Frame) -> None:
        owner, written = constructor.parent, {}
        bases = [base for base in bases_of(owner.type) if base.is_concrete]
        for member, child in initializers_of(constructor):
            if member:
                written[member.name] = child
            else:
                child = unwrapped(child)
                if child.referenced is None or child.referenced.kind != Kind.CONSTRUCTOR:
                    raise RefusedError("this initializer cannot be evaluated", child.where)
                self._construct(child, child.referenced, frame, into=frame.this)
                if child.type is owner.type:
                    return
                bases.remove(child.type)
        for base in bases:
            frame.this.fields |= zero(base, self._alone).fields
        for field in owner.type.fields:
            if field.type.category == "reference":
                raise RefusedError("a member that is a reference cannot be evaluated", field.where)
            self._trust(field)
            if field.name in written:
                value = initialize(self.evaluate(written[field.name], frame), field.type, self._alone)
            else:
                value = field_default(field, lambda node: self.evaluate(node, frame))
            frame.this.fields[field.name] = value
