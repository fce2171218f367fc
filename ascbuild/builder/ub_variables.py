"""Which operators declare a `__ubuf__` variable that is wrong as a plain C++ one. Only they need the translator."""

import re
from collections.abc import Iterator

from ascbuild import reads
from ascbuild.builder.translator.arrays import declarations
from ascbuild.builder.translator.outline import Outline
from ascbuild.builder.translator.preprocessed import ENCODING
from ascbuild.builder.translator.tokens import Tokens
from ascbuild.operators.model import Target
from ascbuild.source import Reader

_STARTS_THREADS = {"VF_CALL", "asc_vf_call", "asc_call_vf"}
_IN_MACRO = re.compile(r"(?m)^[ \t]*#[ \t]*define[ \t]+\w+(?:\\\r?\n|.)*?[ \t]__ubuf__(?:[ \t]*\r?$|[\w \t:<>#]+[\[;])")


def variable_in_ub(reader: Reader, target: Target) -> str:
    """The file and line of the first. Empty if there is none."""
    scans = {file: reader.scan(file) for file in reader.closure([target.entry_file], target.kernel_include_dirs)}
    uses_c_api = any(name.startswith("c_api/") for scan in scans.values() for name in scan.includes)
    for file in (file for file, scan in scans.items() if "ub_variable" in scan.marks):
        text = reads.read(file).decode(ENCODING)
        for position in _positions(text, uses_c_api):
            line = text.count("\n", 0, position) + 1
            return f"{file}:{line}"
    return ""


def _positions(text: str, uses_c_api: bool) -> Iterator[int]:
    """A function that starts threads runs once on its core. They share its stack, which no call of the C API takes."""
    tokens = Tokens(text)
    outline = Outline(tokens)
    for declared in declarations(tokens):
        function = outline.function_around(declared.start)
        starts_threads = function and any(tokens[index] in _STARTS_THREADS for index in function.inside)
        if uses_c_api or not starts_threads or {"extern", "static"} & {tokens[index] for index in declared}:
            yield tokens.starts[declared.start]
    yield from (found.start() for found in _IN_MACRO.finditer(text))
