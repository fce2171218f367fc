"""Control flow, for the evaluator."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from ascbuild.source.nodes import Kind, Node
from ascbuild.source.values import Braces, Frame, Object, Place, RefusedError, load

_MAX_STEPS = 300_000


@dataclass(frozen=True)
class Jump:
    """A `break`, `continue` or `return` on its way out."""

    kind: int
    value: Any = None


class Statements(ABC):
    def __init__(self) -> None:
        self._steps = 0

    @abstractmethod
    def evaluate(self, node: Node, frame: Frame) -> Any:
        """The expression's value, or its place if it has one."""

    @abstractmethod
    def declare(self, variable: Node, frame: Frame) -> None: ...

    @abstractmethod
    def bind(self, variable: Node, value: Any) -> Place:
        """The place of a variable or parameter that starts with this value."""

    def run(self, node: Node, frame: Frame) -> Jump | None:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise RefusedError(f"still running after {_MAX_STEPS} statements", node.where)
        if node.is_expression:
            self.evaluate(node, frame)
            return None
        parts = node.children
        match node.kind:
            case Kind.BLOCK:
                return self._run_all(parts, frame)
            case Kind.DECLARATIONS if all(part.kind != Kind.UNEXPOSED_DECL for part in parts):
                for part in parts:
                    if part.kind == Kind.VARIABLE:
                        self.declare(part, frame)
                return None
            case Kind.EMPTY:
                return None
            case Kind.BREAK | Kind.CONTINUE | Kind.RETURN:
                return Jump(node.kind, self.evaluate(parts[0], frame) if parts else None)
            case Kind.IF if _is_condition(parts[0]):
                return self._run_all(parts[1:2] if load(self.evaluate(parts[0], frame)) else parts[2:], frame)
            case Kind.SWITCH if len(parts) == 2 and parts[1].kind == Kind.BLOCK:
                return self._switch(load(self.evaluate(parts[0], frame)), parts[1].children, frame)
            case Kind.WHILE if len(parts) == 2:
                return self._loop(parts[0], parts[1], [], frame)
            case Kind.DO:
                return self._loop(parts[1], parts[0], [], frame, test_first=False)
            case Kind.FOR if sum(map(_is_condition, parts[:-1])) == 1:
                # libclang leaves out the empty clauses, so the condition is known by its type.
                at = next(index for index, part in enumerate(parts) if _is_condition(part))
                self._run_all(parts[:at], frame)
                return self._loop(parts[at], parts[-1], parts[at + 1 : -1], frame)
            case Kind.RANGE_FOR if len(parts) == 3 and parts[0].kind == Kind.VARIABLE:
                return self._range_for(parts[0], parts[1], parts[2], frame)
        raise RefusedError("this kind of statement cannot be evaluated", node.where)

    def _run_all(self, statements: list[Node], frame: Frame) -> Jump | None:
        for statement in statements:
            if jump := self.run(statement, frame):
                return jump
        return None

    def _loop(self, test: Node, body: Node, step: list[Node], frame: Frame, *, test_first: bool = True) -> Jump | None:
        while not test_first or load(self.evaluate(test, frame)):
            test_first = True
            jump = self.run(body, frame)
            if jump and jump.kind != Kind.CONTINUE:
                return jump if jump.kind == Kind.RETURN else None
            self._run_all(step, frame)
        return None

    def _range_for(self, variable: Node, source: Node, body: Node, frame: Frame) -> Jump | None:
        items = load(self.evaluate(source, frame))
        if isinstance(items, Braces):
            items = list(map(load, items.items))
        elif isinstance(items, Object) and source.type.library_name == "map":
            items = items.fields["items_"]
        if not isinstance(items, list):
            raise RefusedError(f"a loop over a {source.type.spelling} cannot be evaluated", source.where)
        for index in range(len(items)):
            frame.variables[variable] = self.bind(variable, Place(items, index))
            jump = self.run(body, frame)
            if jump and jump.kind != Kind.CONTINUE:
                return jump if jump.kind == Kind.RETURN else None
        return None

    def _switch(self, value: int, body: list[Node], frame: Frame) -> Jump | None:
        starts: dict[object, int] = {}
        statements: list[Node] = []
        for statement in body:
            while statement.kind in (Kind.CASE, Kind.DEFAULT):
                starts[statement.children[0].constant if statement.kind == Kind.CASE else "default"] = len(statements)
                statement = statement.children[-1]
            statements.append(statement)
        jump = self._run_all(statements[starts.get(value, starts.get("default", len(statements))) :], frame)
        return None if jump and jump.kind == Kind.BREAK else jump


def _is_condition(node: Node) -> bool:
    return node.is_expression and node.type.category == "bool"
