"""A text scan that tells which files deserve a look. It sees every `#if` branch, and nothing that macros hide."""

import re
from collections.abc import Iterable

import msgspec

from ascbuild.kernel_types import signs_in

# Patterns start with a literal where they can, which makes the search several times as fast.
_COMMENT_OR_STRING = re.compile(r'(//[^\r\n]*|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/|"[^"\\\n]*(?:\\.[^"\\\n]*)*")')
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\n]+)')
_DEFINES = re.compile(r"OP_ADD(?<!\wOP_ADD)\s*\(\s*(\w+)")
_REGISTERS = re.compile(r"IMPL_OP(\w*)\s*\(\s*(\w+)([^;]*)")
_VALUE_READS = re.compile(r"InputsDataDependency\s*\(\s*\{([^}]*)\}")
_LAST_WORD = re.compile(r"(\w+)\s*(?:,|$)")
_TILING_TEMPLATE = re.compile(r'TILING_TEMPLATE\w*\s*\(\s*"?(\w+)')
_ENTRY = re.compile(r"__global__[^;{}]*?\bvoid\s+(\w+)\s*\(")
_PATTERNS = {
    "main": re.compile(r"main(?<![\w.>:]main)\s*\([^()]*\)\s*(?:try\s*|->\s*\w+\s*)?\{"),
    "constant_key": re.compile(r"constexpr\s*\([^;{]*TILING_KEY_(?:IS|LIST)\b"),
    "defines_aicore": re.compile(r"__aicore__\s*\[\s*aicore\s*\]"),
    "entry_body": re.compile(r"__global__[^;{}]*\{"),
    "ub_variable": re.compile(r"__ubuf__(?:[^;(){}*&]|\(\w+\))*[\[;]|__ubuf__(?<=[ \t]__ubuf__)[ \t]*\r?$", re.M),
}
_ENTRY_PARAMETERS = re.compile(r"__global__[^;{}]*?\bvoid\s+[\w#]+\s*\(([^(){};]*)\)")
_MACRO = re.compile(r"#[ \t]*define[ \t]+(\w+)(?:\(([^)]*)\))?((?:\\\r?\n|[^\n])*)")
_PASTED_NAME = re.compile(r"__global__[^;{}]*?\bvoid[\s\\]+(\w+(?:\s*##\s*\w+)*)\s*\(")
_RECORDS = [re.compile(word + r"\s+(?:alignas\(\w+\)\s*)?(\w+)\s*(?:final\s*)?[{:]") for word in ("struct", "class")]
_SIGNATURE = re.compile(r"\n(\w[^\n(=]*)\(")
_FREE_FUNCTION = re.compile(r"\n(?!static|inline)\w[^\n(=;]*[ *&](\w+)\([^;{}]*\)\s*([;{])")
_USES_STRUCTS = [
    re.compile(start + r"\s*(?:\w+::)*(\w+)")
    for start in (r"TILING_DEFAULT\(", r"_STRUCT(?:_SEL)?\(", r'_FOR_TILINGKEY\(\s*"[^;]*",')
]
_TYPE_WORDS = [re.compile(rf"{start}(?<!\w{start})\w*") for start in ("DTYPE", "ORIG", "FORMAT")]
_COMPUTED_INCLUDE = re.compile(r"#[ \t]*include[ \t]+\w")
_ASSERT = re.compile(r"(?:ASSERT|ASCENDC_ASSERT|ASCENDC_DEBUG_ASSERT)\s*\(")
_ASSERT_BEFORE_ELSE = re.compile(r"ASSERT\s*\([^;{}]*\)\s*;\s*else\b")
_STATEMENT_MAY_FOLLOW = re.compile(
    r"(?:[;{}:\\]|\b(?:else|do|[A-Z][A-Z\d_]*\(\))|\b(?:if|for|while|constexpr)\s*\(\))$"
)
_MARKS = {
    "entry": "__global__",
    "launch": "<<<",
    "stub_launch": "ACLRT_LAUNCH_KERNEL",
    "stub_header": "aclrtlaunch_",
    "dag": "DAGSch",
    "key": "ASCENDC_TPL_ARGS_DECL",
    "host_struct": "BEGIN_TILING_DATA_DEF",
    "registers_struct": "REGISTER_TILING_DATA_CLASS",
    "sets_tiling": "SetTiling(",
    "sets_shape": "SetInferShape(",
    "reads_tiling": "GET_TILING_DATA",
}


class Scan(msgspec.Struct, frozen=True, omit_defaults=True):
    includes: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()
    entries: tuple[str, ...] = ()
    entry_macros: tuple[tuple[str, str], ...] = ()
    """Each macro with `__global__` in it, and a glob for the names of the entries that it makes."""
    takes_values: bool = False
    """An entry has a parameter that is no pointer, which no definition can give it."""
    defines: tuple[str, ...] = ()
    """Operator types, as are the next three."""
    tiles: tuple[str, ...] = ()
    tiling_templates: tuple[str, ...] = ()
    infers: tuple[str, ...] = ()
    value_reads: tuple[tuple[str, str], ...] = ()
    """An operator type, and an index of its `InputsDataDependency`: a number or a constant's name."""
    records: tuple[str, ...] = ()
    """The classes and structs that the file defines."""
    implements: tuple[str, ...] = ()
    """The classes whose members it defines."""
    prototypes: tuple[str, ...] = ()
    """The functions outside classes that it only declares."""
    functions: tuple[str, ...] = ()
    """Those that it defines for other files too."""
    uses_structs: tuple[str, ...] = ()
    needs_empty_assert: bool = False
    """It has an ASSERT where no statement can stand, which a build for the device expands to nothing."""
    type_words: tuple[str, ...] = ()
    """Each starts the name of any dtype or format macro that the file can reach, by pasting or by an unseen include."""
    core_signs: tuple[str, ...] = ()
    """See `kernel_types`."""


def _without_comments(source: bytes) -> str:
    parts = _COMMENT_OR_STRING.split(source.decode(errors="replace"))
    return " ".join(part for part in parts if part and not part.startswith(("//", "/*")))


def scan_text(source: bytes) -> Scan:
    text = _without_comments(source)
    signatures = (line.split("::") for line in _SIGNATURE.findall(text))
    registered = _REGISTERS.findall(text)
    functions = _FREE_FUNCTION.findall(text)
    return Scan(
        includes=_unique(_INCLUDE.findall(text)),
        marks=(
            *(mark for mark, word in _MARKS.items() if word in text),
            *(mark for mark, pattern in _PATTERNS.items() if pattern.search(text)),
        ),
        entries=_unique(_ENTRY.findall(text)),
        entry_macros=_entry_macros(text) if "__global__" in text else (),
        takes_values=_takes_values(text),
        defines=_unique(_DEFINES.findall(text)),
        tiles=_unique(op for macro, op, chain in registered if "TILING" in macro or ".Tiling(" in chain),
        tiling_templates=_unique(_TILING_TEMPLATE.findall(text)),
        infers=_unique(op for _, op, chain in registered if "InferShape(" in chain),
        value_reads=tuple(
            (op, word)
            for _, op, chain in registered
            for word in _LAST_WORD.findall(",".join(_VALUE_READS.findall(chain)))
        ),
        records=_unique(name for pattern in _RECORDS for name in pattern.findall(text)),
        implements=_unique(names[-2].rpartition(" ")[2] for names in signatures if len(names) > 1),
        prototypes=_unique(name for name, end in functions if end == ";"),
        functions=_unique(name for name, end in functions if end == "{"),
        uses_structs=_unique(name for pattern in _USES_STRUCTS for name in pattern.findall(text)),
        needs_empty_assert="ASSERT" in text and _needs_empty_assert(text),
        type_words=("",) if _COMPUTED_INCLUDE.search(text) else type_words(text),
        core_signs=signs_in(text),
    )


def _entry_macros(text: str) -> tuple[tuple[str, str], ...]:
    found = []
    for macro, parameters, body in _MACRO.findall(text):
        if "__global__" in body:
            variables = re.findall(r"\w+", parameters)
            names = [re.findall(r"\w+", name) for name in _PASTED_NAME.findall(body)] or [["*"]]
            found += [(macro, "".join("*" if part in variables else part for part in name)) for name in names]
    return tuple(found)


def _takes_values(text: str) -> bool:
    parameters = (one for listed in _ENTRY_PARAMETERS.findall(text) for one in listed.split(","))
    return any(re.search(r"\b(?:u?int(?:\d+_t)?|unsigned|float|half|bool|size_t)\s+\w+\s*$", one) for one in parameters)


def _needs_empty_assert(text: str) -> bool:
    for found in _ASSERT.finditer(text):
        before = text[: found.start()]
        if before[-1:].isspace() and (before := before.rstrip()):
            line = before.rpartition("\n")[2].strip()
            if _ASSERT_BEFORE_ELSE.match(text, text.index("ASSERT", found.start())):
                return True
            if not line.startswith("#") and not _STATEMENT_MAY_FOLLOW.search(_without_last_arguments(before)[-80:]):
                return True
    return False


def _without_last_arguments(text: str) -> str:
    """Empties the parentheses that the text ends with, if any."""
    depth = 0
    for index in reversed(range(len(text) * text.endswith(")"))):
        depth += (text[index] == ")") - (text[index] == "(")
        if not depth:
            return text[:index] + "()"
    return text


def type_words(text: str) -> tuple[str, ...]:
    return _unique(word for pattern in _TYPE_WORDS for word in pattern.findall(text))


def mentions(source: bytes, word: str) -> bool:
    return bool(re.search(rf"\b{word}\b", _without_comments(source)))


def constant_in(source: bytes, word: str) -> int | None:
    """The number that the word is, or that the source sets it to."""
    found = re.match(r"(\d+)", word) or re.search(rf"\b{word}(?:\s*[={{]\s*|[ \t]+)(\d+)", _without_comments(source))
    return int(found[1]) if found else None


def _unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
