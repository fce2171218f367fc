"""Lowering a unit: its functions, constructors and statics from the roots down, or else its errors."""

import re
from itertools import pairwise

from ascbuild.resources import READER_INCLUDE
from ascbuild.source.bindings import Kind
from ascbuild.source.lowering.context import destructs, is_ours
from ascbuild.source.lowering.expressions import signature_of
from ascbuild.source.lowering.statements import Statements
from ascbuild.source.nodes import Node, Type
from ascbuild.source.program import Function, Layout, Op, Problem, Program, Static
from ascbuild.source.syntax import FUNCTIONS, UnreadableError, bases_of, body_of, has_constructor, pattern_of, unwrapped
from ascbuild.source.unit import Diagnostic, Unit

# libclang comes with no standard library, and the reader's own is a small one.
_ABOUT_LIBRARY = re.compile(r"\b(std|nlohmann)::|namespace '(std|nlohmann)'")
_LIBRARY = f"{READER_INCLUDE}/ascbuild/reader/std/"


def lower_unit(unit: Unit, *, is_host: bool) -> Program:
    """The entry and all that it reaches; for a host, also what another unit can reach."""
    if problems := _problems(unit, is_host=is_host):
        return Program(problems=problems)
    lowering = Lowering(unit)
    for node in unit.declarations:
        if node.kind == Kind.FUNCTION and node.markers.get("known") == "entry":
            lowering.program.entry = lowering.function(node)
        elif is_host and node.kind in (*FUNCTIONS, Kind.VARIABLE) and node.definition is node:
            lowering.export(node)
    return lowering.finish()


def _problems(unit: Unit, *, is_host: bool) -> list[Problem]:
    """An error within the body of a host function of ours is none: only that function is refused."""
    missing = [_missing(error) for error in unit.not_found]
    errors = [e for e in unit.errors if not (is_host and is_ours(e.file) and unit.is_in_body(e))]
    return missing or [
        Problem(error.text, _users_place(error), _is_our_fault(error, is_host and error is errors[0]))
        for error in errors
    ]


def _missing(error: Diagnostic) -> Problem:
    # Only the standard library's headers have no extension.
    return Problem(error.text, _users_place(error), "." not in error.text.split("'")[1] or is_ours(error.file))


def _is_our_fault(error: Diagnostic, is_first_of_host: bool) -> bool:
    """A later error in our headers usually follows from the first."""
    in_library = any(place.file.startswith(_LIBRARY) for place in (error, *error.notes))
    return in_library or bool(_ABOUT_LIBRARY.search(error.text)) or (is_first_of_host and is_ours(error.file))


def _users_place(error: Diagnostic) -> str:
    return next((place.where for place in (error, *error.notes) if not is_ours(place.file)), "")


def _refusal(function: Node) -> str | None:
    owner = function.parent.markers if function.parent.kind in (Kind.CLASS, Kind.STRUCT) else {}
    return (owner | function.markers).get("refused")


def _may_need_setup(layout: Layout) -> bool:
    return layout.category in ("record", "array") or bool(layout.bases)


class Lowering(Statements):
    def finish(self) -> Program:
        while self.pending:
            self.pending.pop()()
        return self.program

    def export(self, node: Node) -> None:
        in_header = is_ours(node.file) and node.file.endswith(".h")
        if node.kind != Kind.VARIABLE:
            if node.is_external and not node.is_inline and not in_header:
                self.function(node)
        elif not in_header and node.type.is_concrete and (node.is_external or node.constant is None):
            self.program.startup.append(self.static(node))

    def define_function(self, declaration: Node, function: Function) -> None:
        self._enter(declaration, declaration.result_type)
        function.parameters = [self.local(parameter) for parameter in declaration.arguments]
        function.result = self.layouts.number(declaration.result_type)
        function.is_lambda = declaration.parent.is_lambda
        if declaration.is_external and not declaration.is_inline and not declaration.template:
            function.symbol = declaration.symbol
        body = declaration.definition and body_of(declaration)
        if reason := _refusal(declaration):
            function.body = Op("refuse", value=reason)
        elif body is None or "native" in declaration.markers:
            function.name = declaration.markers.get("native", function.name)
            function.parameter_types = [self.layouts.number(parameter.type) for parameter in declaration.arguments]
            function.template_values = declaration.template_values
            if declaration.is_library and declaration.kind != Kind.FUNCTION:
                function.parameter_types.insert(0, self.layouts.number(declaration.parent.type))
            function.symbol = "" if body or declaration.is_library else declaration.symbol
        elif doubt := self.doubt(declaration):
            function.body = doubt
        elif declaration.kind == Kind.CONSTRUCTOR:
            members = self.guarded(declaration, lambda _: self._members(declaration.parent.type, declaration))
            function.body = Op("block", args=[members, self.statement(body)])
        else:
            function.body = self.statement(body)

    def define_static(self, declaration: Node, static: Static) -> None:
        self._enter(declaration, None)
        is_local = declaration.parent.kind in FUNCTIONS
        if (declaration.parent if is_local else declaration).is_external:
            is_own = declaration.type.is_const and (is_local or declaration.is_inline)
            static.symbol = "" if is_own else declaration.symbol
        if declaration.definition or declaration.initializer:
            static.initial = self.doubt(declaration) or self.guarded(declaration, self.starting_value)

    def plan_setup(self, record: Type, layout: Layout) -> None:
        parts = [self.layouts.table[n] for n in (*layout.bases, *(member.type for member in layout.members))]
        members = pattern_of(record).children
        is_idle = not any(_may_need_setup(part) and not (part.category == "array" and part.is_raw) for part in parts)
        is_idle = is_idle and not any(m.is_virtual or (m.kind == Kind.FIELD and m.default_value) for m in members)
        if is_idle and not has_constructor(record) and not destructs(record):
            return
        function = Function(f"{layout.name}::{layout.name}")
        layout.setup = self.add_function(function)

        def define() -> None:
            self._enter(record.declaration, None)
            function.body = self.guarded(record.declaration, lambda _: self._default_construction(record))

        self.pending.append(define)

    def _enter(self, declaration: Node, result: Type | None) -> None:
        self.result, self.in_ours = result, is_ours(declaration.file)

    def _default_construction(self, record: Type) -> Op:
        pattern = pattern_of(record)
        for member in pattern.children:
            if member.kind != Kind.CONSTRUCTOR or member.is_defaulted:
                continue
            parameters = [child for child in member.children if child.kind == Kind.PARAMETER]
            if not all(parameter.initializer for parameter in parameters):
                continue
            if pattern is record.declaration:
                values = [self.initial(p.initializer, p.type) for p in parameters if p.initializer]
                return Op("call", args=[Op("function", value=self.function(member)), Op("this"), *values])
            if parameters or any(child.kind != Kind.BLOCK or child.children for child in member.children):
                raise UnreadableError(f"the implicit call of a constructor of the template {record.declaration.name}")
        return self._members(record, None)

    def _members(self, record: Type, constructor: Node | None) -> Op:
        """What a constructor does before its body."""
        if destructs(record) and record not in self.never_destroyed:
            raise UnreadableError(f"the destructor of {record.declaration.name}")
        written, steps = {}, []
        bases = [base.unqualified for base in bases_of(record) if base.is_concrete]
        # An initializer follows the name of its field. One for a base, or that delegates, follows none.
        for before, child in pairwise([constructor, *constructor.children] if constructor else ()):
            if before.kind == Kind.MEMBER_NAME:
                written[before.referenced] = child
            elif child.is_expression and child.type.category == "record":
                made = child.type.unqualified
                steps.append(Op("base", args=[self.initial(unwrapped(child), made)]))
                if made is record.unqualified:
                    return steps[-1]
                bases = [base for base in bases if base is not made]
        steps[:0] = (self.op("setup", base, Op("this")) for base in bases)
        methods = [child for child in pattern_of(record).children if child.is_virtual and child.kind == Kind.METHOD]
        if methods and pattern_of(record) is not record.declaration:
            raise UnreadableError("a template with virtual methods")
        if table := {signature_of(m): self.function(m) for m in methods if not m.cursor.is_pure_virtual_method()}:
            steps.append(Op("override", value=table))
        for field in record.fields:
            place = self.field(Op("this"), field)
            if source := written.get(field) or field.default_value:
                steps.append(Op("initialize", args=[place, self._member_value(source, field.type)]))
            elif _may_need_setup(self.layouts[field.type]) and record.declaration.kind != Kind.UNION:
                steps.append(self.op("setup", field.type, self.address(place)))
        return Op("block", args=steps)

    def _member_value(self, source: Node, of: Type) -> Op:
        is_empty_parentheses = source.kind == Kind.IMPLICIT and not source.children and source.constant is None
        return self.op("default", of, value=True) if is_empty_parentheses else self.initial(source, of)
