"""Goes through the user's functions, as instantiated, and judges what it sees by the table."""

import gc
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ascbuild.source.bindings import Kind
from ascbuild.source.nodes import Node, Type
from ascbuild.source.rules import calls, features, scalars, spaces
from ascbuild.source.rules.functions import CALLABLES, CASTS, Sighting, Site, code_of, functions_in, is_users, marks_of
from ascbuild.source.rules.table import Breach, table
from ascbuild.source.syntax import body_of, pattern_of
from ascbuild.source.unit import Unit

_PROBE = "ascbuild_entries"
_REDEFINED = re.compile(r"(?:redefinition|(?:inline|static) declaration) of '(\w+)'")
# Only a template's arguments are below a name.
_UNEVALUATED = (
    Kind.NAME,
    Kind.SIZEOF,
    Kind.STATIC_ASSERT,
    Kind.TYPEDEF,
    Kind.ALIAS,
    Kind.STRUCT,
    Kind.CLASS,
    Kind.UNION,
)


def breaches_in(unit: Unit, soc: str, *, is_pure_simt: bool = False) -> list[Breach]:
    """`unit` is from `reader/rules.cpp.j2`. A line gives only the first rule of the table that it breaks."""
    walk, rules = Walk(unit), table().rules
    found: dict[tuple[str, int], str] = {}
    order = list(rules)
    # bisheng lets the host and the device each have a function, of which libclang keeps only the first.
    namesakes = {name for error in unit.errors for name in _REDEFINED.findall(error.text)}
    for name, node, site, names in sorted(walk.sightings, key=lambda sighting: order.index(sighting.rule)):
        rule = rules[name]
        if is_pure_simt and name not in table().pure_simt:
            continue
        if name in ("host-call", "device-call") and names[0] in namesakes:
            continue
        # A function for both sides may be called only on the host.
        if_emitted = rule.if_emitted or (site.code != "host" and "host" in marks_of(site.function))
        if rule.holds(soc, site.code) and (not if_emitted or (site.is_live and site.function in walk.emitted)):
            found.setdefault((node.file, node.cursor.location.line), rule.says.format(*names, soc=soc))
    for error in unit.errors:
        if (unread := features.unread_name(error)) and any(map(error.lies_in, walk.device_functions)):
            found.setdefault((error.file, error.line), rules[unread[0]].says.format(unread[1]))
    return [Breach(os.path.realpath(file), line, message) for (file, line), message in sorted(found.items()) if line]


class Walk:
    def __init__(self, unit: Unit) -> None:
        self.sightings: list[Sighting] = []
        self.device_functions: list[Node] = []
        self.emitted: set[Node] = set()
        """The functions that the compiler would make code for."""
        self._uses: dict[Node, list[tuple[Node, Node, Site]]] = defaultdict(list)
        """For each function: a function that it uses, the expression, and where that is."""
        self._classes: set[Type] = set()
        functions = dict(functions_in(unit.top_level))
        if not any(map(_is_intact_probe, functions)):
            return
        self.device_functions = [one for one in functions if code_of(marks_of(one)) != "host" and one.name != _PROBE]
        defined = [one for one, is_pattern in functions.items() if not is_pattern and one.definition is one]
        self._entries = [one for one in defined if marks_of(one) & {"simt_vf", "simd_vf"}]
        with _collector_paused():
            for function in defined:
                if function.name != _PROBE and not function.is_defaulted:
                    self._function(function)
                    vars(function).pop("children", None)
        self._follow_calls(defined)

    def _function(self, function: Node) -> None:
        site = Site(function, code_of(marks_of(function)), self.sightings, function)
        if site.code == "host":
            if not function.parent.is_lambda and not function.is_constexpr:
                for node in function.load():
                    if node.kind == Kind.CALL:
                        calls.check_host_call(node, site)
            return
        function.load()
        calls.check_signature(function, site)
        spaces.check_signature(function, site)
        if function.kind != Kind.FUNCTION:
            self._class(function, function.parent.type, site)
        # A stack, because a chain of `else if` over tiling keys may be deeper than Python can recurse.
        pending = [(child, site) for child in function.children if child.kind >= Kind.IMPLICIT]
        while pending:
            node, site = pending.pop()
            if node.kind == Kind.IMPLICIT:
                pending += [(child, site) for child in node.children]
            elif node.kind in (Kind.IF, Kind.LAMBDA):
                pending += (_branches if node.kind == Kind.IF else _lambda_body)(node, site)
            elif self._visit(node, site):
                pending += [(child, site) for child in node.children]

    def _visit(self, node: Node, site: Site) -> bool:
        """Whether what is below it runs."""
        kind = node.kind
        if kind == Kind.NAME:
            calls.check_name(node, site)
        elif kind in (Kind.BINARY, Kind.COMPOUND_ASSIGN, Kind.UNARY):
            scalars.check_operator(node, site)
            if kind == Kind.BINARY:
                spaces.check_assignment(node, site)
        elif kind == Kind.CALL:
            if used := calls.check_call(node, site, self._entries):
                self._uses[site.function].append((used.definition or used, node, site))
        elif kind == Kind.VARIABLE:
            return self._variable(node, site)
        elif kind in CASTS:
            scalars.check_cast(node, site)
            spaces.check_cast(node, site)
        elif kind == Kind.RETURN:
            spaces.check_return(node, site)
        elif kind in features.EXPRESSIONS:
            features.check_expression(node, site)
        return kind not in _UNEVALUATED

    def _variable(self, node: Node, site: Site) -> bool:
        of = node.type
        if of.is_const and (node.constant is not None or node.is_constexpr):
            return False
        spaces.check_variable(node, site)
        if of.library_name:
            features.check_library_use(node, of.declaration, site)
        elif of.category == "record" and is_users(of.declaration):
            self._class(node, of, site)
            for member in pattern_of(of).children:
                if member.kind == Kind.DESTRUCTOR and not member.is_defaulted and code_of(marks_of(member)) == "host":
                    calls.check_callee(node, member, site)
        return True

    def _class(self, node: Node, of: Type, site: Site) -> None:
        if of not in self._classes:
            self._classes.add(of)
            features.check_class(node, of, site)

    def _follow_calls(self, defined: list[Node]) -> None:
        """Depth first, from the kernels and from the instances that only our own templates use."""
        used = {function for uses in self._uses.values() for function, _, _ in uses}
        roots = [
            one
            for one in defined
            if "global" in (marks := marks_of(one))
            or (one.template and one not in used and not one.is_constexpr and "host" not in marks)
        ]
        path: dict[Node | None, Iterator[tuple[Node, Node, Site]]] = {}
        for root in roots:
            self.emitted.add(root)
            path[root] = iter(self._uses[root])
            while path:
                if (use := next(path[next(reversed(path))], None)) is None:
                    path.popitem()
                    continue
                function, node, site = use
                if not site.is_live or (function in self.emitted and function not in path) or node.constant is not None:
                    continue
                if function in path:
                    site.see("recursion", node, function.name)
                else:
                    self.emitted.add(function)
                    path[function] = iter(self._uses[function])


@contextmanager
def _collector_paused() -> Iterator[None]:
    """It would take as long as the walk, to look over nodes that are all in use."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _is_intact_probe(function: Node) -> bool:
    if function.kind != Kind.FUNCTION or function.name != _PROBE or not function.arguments:
        return False
    return "aicore" in function.markers and spaces.declared(function.arguments[0].written_type, function) == "gm"


def _branches(node: Node, site: Site) -> list[tuple[Node, Site]]:
    children = node.children
    if children[0].kind == Kind.DECLARATIONS and "scope" in children[0].children[0].markers:
        return [(children[-1], replace(site, code="scope") if site.code == "core" else site)]
    if not children[0].is_expression or (value := children[0].constant) is None:
        branch = site if site.is_in_branch else replace(site, is_in_branch=True)
        return [(children[0], site), *((child, branch) for child in children[1:])]
    dead = replace(site, is_live=False)
    return list(zip(children[1:], (site, dead) if value else (dead, site), strict=False))


def _lambda_body(node: Node, site: Site) -> list[tuple[Node, Site]]:
    """A generic one is walked as its instances."""
    call = next((one for one in node.type.declaration.children if one.kind in CALLABLES), None)
    code = code_of(marks_of(call)) if call else "host"
    inside = replace(site, result=None, code=site.code if code == "host" else code)
    return [(body, inside)] if (body := body_of(node)) else []
