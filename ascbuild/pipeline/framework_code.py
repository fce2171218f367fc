"""Takes the PyTorch host code out of a source that also has kernels, so that they compile with no PyTorch headers."""

import re
from collections.abc import Sequence
from pathlib import Path

from ascbuild import reads
from ascbuild.builder.translator.outline import Declaration, Outline
from ascbuild.builder.translator.preprocessed import ENCODING
from ascbuild.builder.translator.tokens import Tokens
from ascbuild.source import Reader

_HEADER = re.compile(r"(?:torch|torch_npu|ATen|c10|pybind11|nanobind)/|Python\.h$")
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]', re.MULTILINE)
_NAMESPACES = {"at", "at_npu", "c10", "c10_npu", "torch", "torch_npu", "py", "pybind11", "nanobind"}
_MACRO_OR_TYPE = re.compile(r"(?:TORCH|PYBIND11|AT|C10|NB)_[A-Z]|Py(?:[A-Z][a-z]|_|MODINIT)")


def without_framework(source: Path, include_dirs: Sequence[Path], reader: Reader) -> bytes | None:
    """The source with every line in its place, or None if it includes no framework."""
    if not _reaches_framework(source, include_dirs, reader):
        return None

    def kept(include: re.Match[str]) -> str:
        header = next(filter(reads.is_file, (one / include[1] for one in (source.parent, *include_dirs))), None)
        is_hosts = header and _reaches_framework(header, include_dirs, reader) and not _has_device_code(header)
        return "" if is_hosts or _HEADER.match(include[1]) else include[0]

    makers = {name for file in reader.closure([source], include_dirs) for name, _ in reader.scan(file).entry_macros}
    tokens = _without_calls(_text(source), makers)
    for declaration in _framework_code(Outline(tokens)):
        tokens.erase(range(declaration.first, declaration.last + 1))
    return _INCLUDE.sub(kept, tokens.edited()).encode(ENCODING)


def _text(file: Path) -> str:
    return reads.read(file).removeprefix(b"\xef\xbb\xbf").decode(ENCODING)


def _without_calls(text: str, macros: set[str]) -> Tokens:
    """A macro that makes an entry needs no semicolon, and would read as the start of what follows it."""
    whole, edges = Tokens(text), [0]
    for index, word in enumerate(whole.words):
        last = whole.partner(index + 1)
        if word in macros and whole[index + 1] == "(" and whole[last + 1] != "{" and whole.starts[index] >= edges[-1]:
            edges += [whole.starts[index], whole.end(last)]
    return Tokens(text, zip(edges[::2], [*edges[1::2], len(text)], strict=True))


def _reaches_framework(file: Path, include_dirs: Sequence[Path], reader: Reader) -> bool:
    return any(
        _HEADER.match(name) for one in reader.closure([file], include_dirs) for name in reader.scan(one).includes
    )


def _has_device_code(file: Path) -> bool:
    return any(function.is_device for function in Outline(Tokens(_text(file))).functions)


def _framework_code(outline: Outline) -> list[Declaration]:
    """The declarations that use a framework's names, and those that use theirs in turn."""
    tokens, erased, names = outline.tokens, list[Declaration](), set[str]()

    def is_frameworks(index: int) -> bool:
        is_scope = tokens[index + 1] == "::" or (tokens[index - 1] in ("namespace", "=") and tokens[index + 1] == ";")
        return (
            (is_scope and tokens[index] in _NAMESPACES)
            or tokens[index] in names
            or bool(_MACRO_OR_TYPE.match(tokens[index]))
        )

    left = [
        one for one in outline.declarations if tokens[one.last] != "{" and not any(f.is_device for f in one.functions)
    ]
    while found := [one for one in left if any(map(is_frameworks, range(one.first, one.last + 1)))]:
        erased += found
        left = [one for one in left if one not in found]
        names.update(filter(None, (_declared_name(tokens, one) for one in found)))
    return erased


def _declared_name(tokens: Tokens, declaration: Declaration) -> str | None:
    """Of a function, a class or an alias."""
    if declaration.function:
        return declaration.function.name
    keyed = (
        index
        for index in tokens.outermost(declaration.first, declaration.last)
        if tokens[index] in ("class", "struct", "using")
    )
    return next((tokens[index + 1] for index in keyed if tokens[index + 2] in ("{", ":", "=", "final")), None)
