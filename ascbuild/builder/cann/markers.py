"""The markers that the toolkit's headers leave in preprocessed text, as the records that `operators` understands."""

import re
from collections.abc import Iterator

from ascbuild.source import Message

_LINE_MARKER = re.compile(r'#(?:line)? *(\d+) "(.*)"')
# The toolkit's own driver ignores what comes from these.
_IGNORED_FILES = re.compile(r"\b(bisheng_compiler|ccec_compiler|tikcpp/tikcfw|gnu/bits|include/c\+\+)\b")
_TEMPLATE = re.compile(r"@@ASCENDC_TPL_(ARGS_DECL_\w*|LISTS)@@ *= *\{(.*)")
_ITEM = re.compile(r"@@ *(\{)|@@ASCENDC_TPL_(\w+?)_(?:DECL|SEL)_?(.*?)@@ *= *\{([^{}]*)\}")
_BINDING = re.compile(r"([19])00000000 *\+[( ]*(\d+)")
_PLAIN = {
    "keys": re.compile(r"g_tilingKey == \(([^()]*|\([^()]*\))\)"),
    "default_type": re.compile(r"__enable_feature_for_compile_default *= *(\w+)"),
    "type": re.compile(r"__enable_feature_for_compile_(\d+)[a-zA-Z]* *= *(\w+)"),
    "default_struct": re.compile(r"__enable_custom_tiling +([\w:<>]+) *= *default"),
    "no_struct": re.compile(r"(__enable_no_register_custom_tiling)"),
    "deterministic": re.compile(r"__enable_feature_for_compile_deterministic *= *(1)\b"),
}
_KEYED_STRUCT = re.compile(r"__enable_custom_tiling +([\w:<>]+) *= *\"")


def read_markers(text: str) -> list[Message]:
    """A `struct` record holds only the struct's name: its condition decides nothing but the room for tiling data."""
    records = []
    for where, line in _marked_lines(text):
        if template := _TEMPLATE.search(line):
            kind = "selections" if template[1] == "LISTS" else "declaration"
            records.append(Message(kind, " ".join(_items(template[2])), where))
        for kind, pattern in (*_PLAIN.items(), ("struct", _KEYED_STRUCT)):
            records += [Message(kind, ", ".join(found.groups()), where) for found in pattern.finditer(line)]
    return list(dict.fromkeys(records))


def _marked_lines(text: str) -> Iterator[tuple[str, str]]:
    file, number, ignored = "", 0, False
    for line in text.split("\n"):
        number += 1
        if line.startswith("#") and (marker := _LINE_MARKER.match(line)):
            file, number, ignored = marker[2], int(marker[1]) - 1, bool(_IGNORED_FILES.search(marker[2]))
        elif not ignored and ("@@" in line or "__enable_" in line or "g_tilingKey" in line):
            yield f"{file}:{number}", line


def _items(text: str) -> Iterator[str]:
    for opening, kind, name, values in _ITEM.findall(text):
        if opening:
            yield '@ARGS "";'
        elif kind == "TILING_STRUCT":
            yield f'@{kind} "" {name};'
        else:
            words = (
                f"{'inputs' if bound[1] == '1' else 'outputs'}:{bound[2]}" if (bound := _BINDING.search(word)) else word
                for word in values.split(",")
            )
            yield f'@{kind} "{name}" {",".join(words)};'
