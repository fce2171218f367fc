"""The inputs whose values an operator's host code reads."""

import re
from collections.abc import Iterator
from pathlib import Path

from ascbuild.operators.model import Target

_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_DEPENDENCY = re.compile(r"InputsDataDependency\s*\(\s*\{([^}]*)\}")


def inputs_read_by_host(target: Target) -> set[str]:
    """The definition says so with `ValueDepend`, or a registration with `[Tiling]InputsDataDependency`."""
    registered = {index for source in target.host_sources for index in _indices(source, target.operator.type)}
    return {tensor.name for index, tensor in enumerate(target.inputs) if tensor.value_dependent or index in registered}


def _indices(source: Path, op_type: str) -> Iterator[int]:
    """Each is a number, or a constant that the file or a header beside it sets to one."""
    if b"InputsDataDependency" not in source.read_bytes():
        return
    code = _code(source)
    registrations = "".join(re.findall(rf"IMPL_OP\w*\s*\(\s*{re.escape(op_type)}\s*\)[^;]*", code))
    for word in re.findall(r"(\w+)\s*,", ",".join([*_DEPENDENCY.findall(registrations), ""])):
        if number := re.match(r"\d+", word):
            yield int(number[0])
            continue
        constant = re.compile(rf"\b{word}(?:\s*[={{]\s*|[ \t]+)(\d+)").search
        headers = (constant(_code(header)) for header in sorted(source.parent.glob("*.h")))
        if found := constant(code) or next(filter(None, headers), None):
            yield int(found[1])


def _code(file: Path) -> str:
    return _COMMENT.sub("", file.read_text(encoding="utf-8-sig", errors="replace"))
