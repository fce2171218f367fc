"""What each kind of function may take and call."""

from ascbuild.source.bindings import Kind
from ascbuild.source.nodes import Node, Type
from ascbuild.source.rules import scalars, spaces
from ascbuild.source.rules.features import check_library_use, members_of
from ascbuild.source.rules.functions import (
    CALLABLES,
    Site,
    class_name,
    code_of,
    is_api,
    is_conversion,
    is_listed,
    is_users,
    marks_of,
)
from ascbuild.source.rules.table import table

_KEYWORDS = {"simt": "__simt_callee__", "simd": "__simd_callee__", "shared": "__callee__"}
_CODE_NAMES = {"simt": "SIMT", "simd": "vector-function", "shared": "__callee__"}


def check_signature(function: Node, site: Site) -> None:
    marks, returns = marks_of(function), function.result_type.category != "void"
    if "global" in marks:
        if returns or function.kind != Kind.FUNCTION or "host" in marks:
            site.see("kernel-signature", function, function.name)
        for parameter in function.arguments:
            of = parameter.type
            is_in_ub = spaces.declared(parameter.written_type, function) == "ubuf"
            if is_in_ub or of.category == "reference" or (of.category == "record" and not _is_copied_as_bytes(of)):
                site.see("kernel-parameter", parameter, f"'{parameter.name}'")
    elif marks & {"simt_vf", "simd_vf"}:
        if returns:
            site.see("vf-result", function, function.name)
        for parameter in function.arguments:
            _check_vf_parameter(parameter, site)


def _is_copied_as_bytes(of: Type) -> bool:
    """The guide asks for plain old data, but the toolkit's samples give members default values."""

    def is_special(member: Node) -> bool:
        if member.kind == Kind.FIELD:
            return member.type.category == "record" and not _is_copied_as_bytes(member.type)
        if member.kind == Kind.DESTRUCTOR and not member.is_defaulted:
            return True
        return member.kind in (Kind.METHOD, Kind.DESTRUCTOR) and member.is_virtual

    return of.is_plain or not (of.library_name or any(map(is_special, members_of(of))))


def _check_vf_parameter(parameter: Node, site: Site) -> None:
    """One page of the guide forbids a struct by value, and three allow it."""
    of, name = parameter.type, f"'{parameter.name}'"
    space = spaces.declared(parameter.written_type, site.function)
    if of.category == "reference":
        if space not in ("gm", "ubuf"):
            site.see("vf-reference", parameter, name)
    elif of.category == "pointer" and (space == "private" or (space == "gm" and site.code == "simd")):
        site.see("vf-pointer", parameter, name, "__gm__ or " * (site.code == "simt") + "__ubuf__ memory")


def check_call(node: Node, site: Site, entries: list[Node]) -> Node | None:
    """Gives the function of the user's that runs, if one does. `entries` are their vector and SIMT functions."""
    called = node.referenced
    if called is None or called.kind not in CALLABLES:
        if called and called.type.category == "pointer":
            site.see("simt-indirect-call", node)
        return None
    if is_api(called):
        return _check_api_call(node, called, site, entries)
    if not is_users(called):
        check_library_use(node, called, site)
        return None
    if called.is_defaulted or (called.kind == Kind.CONSTRUCTOR and not called.is_written):
        spaces.check_copy(node, called, site)
        return None
    if called.name.startswith("__") and not called.definition:  # One that is built in is declared at its first use.
        return None
    if called.is_virtual:
        site.see("virtual-function", node, called.name)
    check_callee(node, called, site)
    is_operator = called.kind == Kind.METHOD and called.name.startswith("operator")
    spaces.check_arguments(node.arguments[is_operator and len(node.arguments) > len(called.arguments) :], called, site)
    return called


def check_callee(node: Node, called: Node, site: Site) -> None:
    marks = marks_of(called)
    code, name, keyword = code_of(marks), called.name.partition("<")[0], _KEYWORDS.get(site.code, "__aicore__")
    if code == "host":
        if not (called.parent.is_lambda or called.is_constexpr):
            site.see("host-call", node, name, keyword)
    elif "simt_vf" in marks:
        site.see("simt-direct-call", node, name)
    elif site.code in _CODE_NAMES:
        if (code not in (site.code, "shared") or "simd_vf" in marks) and not called.is_constexpr:
            site.see("vf-calls", node, name, keyword, _CODE_NAMES[site.code])
    elif code == "simt":
        site.see("simt-only", node, name)
    elif code == "simd" and "simd_vf" not in marks and site.code == "core":
        site.see("simd-only", node, name)


def check_host_call(node: Node, site: Site) -> None:
    """This also finds a DAG's functor that lacks its keyword, though only our own code calls that."""
    if not (called := node.referenced) or called.kind not in CALLABLES or called.is_defaulted:
        return
    if is_users(called):
        marks = marks_of(called)
        is_device = code_of(marks) != "host" and not marks & {"host", "global"}
    else:
        is_device = is_api(called) and _is_for_core(called)
    if is_device and not called.is_constexpr:
        site.see("device-call", node, called.name, site.function.name.partition("<")[0])


def _is_for_core(call: Node) -> bool:
    if any(is_listed(call, entry) for entry in table().api.core_only):
        return call.kind == Kind.FUNCTION
    classes = {call.parent.name, *(class_name(parameter.type) for parameter in call.arguments)}
    return bool(classes & table().api.core_classes) and not call.is_defaulted


def check_name(node: Node, site: Site) -> None:
    named = None if site.code == "simt" else node.referenced
    if named and named.kind == Kind.VARIABLE and named.name in table().api.simt_only and is_api(named):
        site.see("simt-only", node, named.name)


def _check_api_call(node: Node, called: Node, site: Site, entries: list[Node]) -> Node | None:
    api = table().api
    if is_conversion(called):
        scalars.check_float16_call(node, called, site)
        return None
    if called.name in api.launches:
        if site.code in _CODE_NAMES:
            site.see("vf-api", node, called.name, _CODE_NAMES[site.code])
        if started := _started(called, entries):
            spaces.check_arguments(node.arguments[len(node.arguments) - len(started.arguments) :], started, site)
        return started
    if site.code in _CODE_NAMES and _is_for_core(called):
        site.see("vf-api", node, called.name, _CODE_NAMES[site.code])
    if site.code == "core" and called.kind == Kind.FUNCTION and any(is_listed(called, one) for one in api.simd_only):
        site.see("simd-only", node, called.name)
    is_outside = site.code != "simt" and called.kind == Kind.FUNCTION and called.name not in api.also_on_core
    if is_outside and any(is_listed(called, entry) for entry in api.simt_only):
        site.see("simt-only", node, called.name)
    spaces.check_arguments(node.arguments, called, site)
    return None


def _started(launch: Node, entries: list[Node]) -> Node | None:
    """libclang gives no template argument that is a function, but its symbol is part of the instance's."""
    symbol = launch.symbol
    held = (entry for entry in entries if entry.symbol.partition("@")[2] in symbol)
    return max(held, key=lambda entry: len(entry.symbol), default=None)
