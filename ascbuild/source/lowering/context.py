"""What the parts of the lowering share: the numbering of functions, statics and locals, and the work still to do."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from ascbuild.resources import TOOLCHAINS
from ascbuild.source.bindings import Kind
from ascbuild.source.lowering.layouts import Layouts
from ascbuild.source.nodes import Node, Type
from ascbuild.source.program import NONE, Function, Layout, Op, Program, Static
from ascbuild.source.syntax import (
    UnreadableError,
    has_destructor,
)
from ascbuild.source.unit import Unit


def is_ours(file: str) -> bool:
    return file.startswith(f"{TOOLCHAINS}/") or "/" not in file


def destructs(record: Type) -> bool:
    """Whether a class of the user's has a destructor that does something. The interpreter runs none."""
    return has_destructor(record) and not is_ours(record.declaration.file)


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
        self._statics: dict[Node, int] = {}
        self._locals: dict[Node, int] = {}
        # Of the function that is being lowered.
        self.result: Type | None = None
        self.in_ours = True

    @abstractmethod
    def expression(self, node: Node) -> Op: ...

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
        if declaration not in self._statics:
            self._statics[declaration] = len(self.program.statics)
            static = Static(qualified_name(declaration), self.layouts.number(declaration.type))
            self.program.statics.append(static)
            self.pending.append(lambda: self.define_static(declaration, static))
        return self._statics[declaration]

    def guarded(self, node: Node, lower: Callable[[], Op]) -> Op:
        """A statement with a construct that has no lowering refuses to run."""
        try:
            op = lower()
        except UnreadableError as error:
            op = Op("refuse", value=str(error))
        if not self.in_ours and not op.where:
            op.where = node.where
        return op
