"""Compiles what `hosts/runner/acl.py` declares through ctypes, as assertions, against a toolkit's own headers."""

import ctypes
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ascbuild.builder.cann.description import declarations
from ascbuild.builder.cann.toolkit import Toolkit
from ascbuild.builder.templates import render
from ascbuild.errors import AscbuildError, UnavailableError
from ascbuild.hosts.base import Host
from ascbuild.hosts.runner import acl, processes

_LAUNCH_CALLS = {"aclrtLaunchKernelWithHostArgs", "rtKernelLaunchWithHandleV2"}
_SECONDS = 300


def check_declarations(host: Host, toolkit: Toolkit) -> str:
    """Says what holds, or raises. What the headers do not name is left out, since releases differ."""

    def compile_claims(claims: list[str], *options: str) -> processes.Completed:
        with tempfile.TemporaryDirectory(prefix="ascbuild-") as folder:
            source = Path(folder, "declarations.cpp")
            source.write_text(
                render("cann/templates/declarations.cpp.j2", headers=declarations().headers, claims=claims)
            )
            flags = ["-std=c++14", "-w", *toolkit.include_flags(declarations().include_dirs), *options]
            return host.call(processes.run, [toolkit.tool("g++"), *flags, host.upload(source)], timeout=_SECONDS)

    headers = compile_claims([], "-E", "-dD")
    declared = set(re.findall(r"\w+", headers.stdout))
    if headers.status or "aclInit" not in declared or declared.isdisjoint(_LAUNCH_CALLS):
        raise UnavailableError(f"g++ reads no headers for the runtime's launch calls in {toolkit}\n{headers.stderr}")
    claims = [claim for names, claim in _claims() if names <= declared]
    if (compiled := compile_claims(claims, "-fsyntax-only")).status:
        raise AscbuildError(f"ascbuild's declarations differ from the headers of {toolkit}\n{compiled.stderr}")
    absent = sorted({name for names, _ in _claims() for name in names} - declared)
    return f"{len(claims)} assertions hold" + f"; the headers lack {', '.join(absent)}" * bool(absent)


def _claims() -> Iterator[tuple[set[str], str]]:
    """Each C++ expression that must be true, after the names that it needs."""
    functions = {name: (ctypes.c_int, *parameters) for name, parameters in acl.CALLS.items()}
    for name, parts in (functions | dict.fromkeys(acl.TEXT_CALLS, (ctypes.c_char_p,))).items():
        yield {name}, f"COUNT({name}) == {len(parts)}"
        yield from (({name}, _is_like(f"PART({name}, {index})", part)) for index, part in enumerate(parts))
    for name, constant in declarations().constants.items():
        yield {name}, f"{name} == {getattr(acl, constant)}"
    for name, (our_name, members) in declarations().structures.items():
        ours = getattr(acl, our_name)
        yield {name}, f"sizeof({name}) == {ctypes.sizeof(ours)}"
        for member, our_member in members.items():
            yield {name, member}, f"offsetof({name}, {member}) == {getattr(ours, our_member).offset}"
            yield {name, member}, f"sizeof({name}::{member}) == {getattr(ours, our_member).size}"


def _is_like(c_type: str, ours: Any) -> str:
    if issubclass(ours, ctypes._Pointer):
        return f"pointsAt<{c_type}, {ctypes.sizeof(ours._type_)}>"
    is_pointer = ours in (ctypes.c_void_p, ctypes.c_char_p)
    return f"isPointer<{c_type}>" if is_pointer else f"isInteger<{c_type}, {ctypes.sizeof(ours)}>"
