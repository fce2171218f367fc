"""What the parts of the lowering share: the numbering of functions, statics and locals, and the work still to do."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from msgspec.structs import replace

from ascbuild.resources import TOOLCHAINS
from ascbuild.source.bindings import Kind
from ascbuild.source.lowering.layouts import Layouts
from ascbuild.source.nodes import Node, Type
from ascbuild.source.program import NONE, Function, Layout, Op, Program, Static
from ascbuild.source.syntax import UnreadableError, body_of, pattern_of
from ascbuild.source.unit import Unit


def is_ours(file: str) -> bool:
    return file.startswith(f"{TOOLCHAINS}/") or "/" not in file


def destructs(record: Type) -> bool:
    """Whether a class of the user's has a destructor that does something. The interpreter runs none."""
    if record.category != "record" or is_ours(record.declaration.file):
        return False
    destructors = (member for member in pattern_of(record).children if member.kind == Kind.DESTRUCTOR)
    bodies = (body_of(destructor.definition or destructor) for destructor in destructors)
    return any(body and body.children for body in bodies)


def qualified_name(declaration: Node) -> str:
    """A lambda's call operator goes by the name of the function around it."""
    names: list[str] = []
    while declaration.kind != Kind.UNIT:
        if declaration.is_lambda:
            names.clear()
        elif declaration.name:
            is_class_named = declaration.kind == Kind.CONSTRUCTOR
            names.append(declaration.name.partition("<")[0] if is_class_named else declaration.name)
        declaration = declaration.parent
    return "::".join(reversed(names))


class Context(ABC):
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.layouts = Layouts(self.plan_setup)
        self.program = Program(self.layouts.table)
        self.pending: list[Callable[[], None]] = []
        self._functions: dict[Node, int] = {}
        self.statics: dict[Node, int] = {}
        self.enumerators: dict[Node, Op | None] = {}
        self._locals: dict[Node, int] = {}
        self.never_destroyed: list[Type] = []
        self.untyped_lists: dict[Node, str] = {}
        """Nested braces that call a constructor which libclang does not show, with the name of its class."""
        # Of the function that is being lowered.
        self.result: Type | None = None
        self.in_ours = True

    @abstractmethod
    def call(self, node: Node) -> Op: ...

    @abstractmethod
    def closure(self, node: Node) -> Op: ...

    @abstractmethod
    def statement(self, node: Node) -> Op: ...

    @abstractmethod
    def initial(self, node: Node, target: Type) -> Op:
        """The value that something of the target type starts with, given this initializer."""

    @abstractmethod
    def plan_setup(self, record: Type, layout: Layout) -> None: ...

    @abstractmethod
    def define_function(self, declaration: Node, function: Function) -> None: ...

    @abstractmethod
    def define_static(self, declaration: Node, static: Static) -> None: ...

    def op(self, kind: str, of: Type | None, *args: Op, value: object = None) -> Op:
        return Op(kind, self.layouts.number(of) if of else NONE, list(args), value)

    def address(self, place: Op) -> Op:
        return place.args[0] if place.kind == "deref" else Op("address", NONE, [place])

    def local(self, variable: Node) -> int:
        return self._locals.setdefault(variable, len(self._locals))

    def function(self, declared: Node) -> int:
        declaration = declared.definition or declared
        if declaration not in self._functions:
            function = Function(qualified_name(declaration))
            self._functions[declaration] = self.add_function(function)
            self.pending.append(lambda: self.define_function(declaration, function))
        return self._functions[declaration]

    def add_function(self, function: Function) -> int:
        self.program.functions.append(function)
        return len(self.program.functions) - 1

    def static(self, declared: Node) -> int:
        declaration = declared.definition or declared
        if declaration not in self.statics:
            self.statics[declaration] = len(self.program.statics)
            static = Static(qualified_name(declaration))
            self.program.statics.append(static)
            self.pending.append(lambda: self.define_static(declaration, static))
        return self.statics[declaration]

    def doubt(self, declaration: Node) -> Op | None:
        """What stands for a declaration with an error. Clang drops the statement that has it."""
        error = self.unit.error_in(declaration)
        return Op("refuse", value=f"{qualified_name(declaration)} ({error.text})") if error else None

    def guarded(self, node: Node, lower: Callable[[Node], Op]) -> Op:
        """A statement with a construct that has no lowering refuses to run."""
        try:
            op = lower(node)
        except UnreadableError as error:
            op = Op("refuse", value=str(error))
        return op if self.in_ours or op.where else replace(op, where=node.where)
