"""Control flow, for the evaluator."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from ascbuild.source.bindings import Kind
from ascbuild.source.nodes import Node
from ascbuild.source.syntax import (
    UnreadableError,
    for_parts,
    if_parts,
    switch_parts,
)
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
        try:
            return self._statement(node, frame)
        except UnreadableError as error:
            raise RefusedError(f"{error} cannot be evaluated", node.where) from error

    def _statement(self, node: Node, frame: Frame) -> Jump | None:
        parts = node.children
        match node.kind:
            case Kind.BLOCK:
                return self._run_all(parts, frame)
            case Kind.DECLARATIONS if all(part.kind != Kind.UNEXPOSED_DECL for part in parts):
                for part in parts:
                    if part.kind == Kind.VARIABLE:
                        self.declare(part, frame)
                return None
            case Kind.VARIABLE:
                self.declare(node, frame)
                return None
            case Kind.EMPTY:
                return None
            case Kind.BREAK | Kind.CONTINUE | Kind.RETURN:
                return Jump(node.kind, self.evaluate(parts[0], frame) if parts else None)
            case Kind.IF:
                before, test, then, otherwise = if_parts(node)
                self._run_all(before, frame)
                return self._run_all(then if load(self.evaluate(test, frame)) else otherwise, frame)
            case Kind.SWITCH:
                chosen, starts, statements = switch_parts(node)
                start = starts.get(load(self.evaluate(chosen, frame)), starts.get(None, len(statements)))
                jump = self._run_all(statements[start:], frame)
                return None if jump and jump.kind == Kind.BREAK else jump
            case Kind.WHILE if len(parts) == 2:
                return self._loop(parts[0], parts[1], [], frame)
            case Kind.DO:
                return self._loop(parts[1], parts[0], [], frame, test_first=False)
            case Kind.FOR:
                loop = for_parts(node)
                self._run_all(loop.before, frame)
                return self._loop(loop.test, loop.body, loop.steps, frame)
            case Kind.RANGE_FOR if len(parts) == 3 and parts[0].kind == Kind.VARIABLE:
                return self._range_for(parts[0], parts[1], parts[2], frame)
        raise UnreadableError("this kind of statement")

    def _run_all(self, statements: list[Node], frame: Frame) -> Jump | None:
        for statement in statements:
            if jump := self.run(statement, frame):
                return jump
        return None

    def _loop(
        self, test: Node | None, body: Node, step: list[Node], frame: Frame, *, test_first: bool = True
    ) -> Jump | None:
        while not test_first or not test or load(self.evaluate(test, frame)):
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
