"""Tells a compiler error about a part of Ascend C that the CPU headers lack from one about a user's mistake."""

import re
from difflib import get_close_matches
from functools import cache

import msgspec

from ascbuild.resources import CPU_INCLUDE, CPU_TOOLCHAIN, table_reader

API_TABLE = CPU_TOOLCHAIN / "api.toml"

_QUOTES = str.maketrans("\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}", "''")
# A `static_assert` in our headers has no way out but the compiler's message.
_NOT_IMPLEMENTED = re.compile(r".*?ascbuild does not implement ([^\"\n]*)")
_NO_HEADER = re.compile(r"(.+): No such file or directory|'(.+)' file not found")
_LAUNCH = re.compile(r"\w\s*<<<")
_RUNTIME_NAME = re.compile(
    r"acl(rtc?|prof|mdl|nn|op|tdt|dvpp|blas|grph)?[A-Z]|ACL_(PROF|MODEL|RT|EVENT|STREAM|DEV|MEM)_"
)
_HOST_HEADER = re.compile(
    r"(acl|aclnn|aclnnop|hccl|ge|graph|register|exe_graph|runtime|tensor_api|c_api|aicpu|catlass|pto|torch|torch_npu"
    r"|ATen|c10|pybind11|tensorflow)/|aclnn_\w+\.h|aicpu_api\.h"
)
_UNLINKED = re.compile(r"undefined (?:reference to .|symbol:? )((?:acl(?:rt|nn|mdl|prof)?|rt)[A-Z]\w*)")
_PRIVATE_HEADER = re.compile(r"(impl/)?dav_\w+/|impl/(basic_api|adv_api|simt_api)/")
# C++ that the device compiler accepts, and that our way of declaring things cannot.
_IDIOMS = {
    "?: between a 16-bit float and a number of another type": re.compile(
        r"(operands to '\?:' have different types|conditional expression is ambiguous).*(Float16<|'half'|'bfloat16_t')"
    ),
    "constants named like the macros of <climits>": re.compile(
        r"expected unqualified-id.*\n.*\bconst(expr)? \w+ U?(INT|LONG|LLONG)_M(AX|IN) *="
    ),
    "pointers to Ascend C calls": re.compile(
        r"cannot convert '<unresolved overloaded function type>' to '\w+ \(\*\)\(const AscendC::LocalTensor"
    ),
}
# As g++ words it, and then clang.
_UNDECLARED = [
    re.compile(pattern)
    for pattern in (
        r"'(?P<name>\w+)' is not a member of '(?P<owner>[^']+)'",
        r"'(?P<name>\w+)' in (?:namespace )?'(?P<owner>[^']+)'.* does not name a",
        r"'(?P<owner>[^']+)'(?: \{aka '(?P<alias>[^']+)'\})? has no member named '(?P<name>\w+)'",
        r"'(?:(?P<owner>[\w:]+)::)?(?P<name>\w+)' (?:(?:was not|has not been) declared|does not name|is not a name)",
        r"no (?:member|type|template) named '(?P<name>\w+)'(?: in (?:namespace )?'(?P<owner>[^']+)')?",
        r"(?:use of undeclared identifier|unknown type name) '(?P<name>\w+)'",
    )
]
_SCOPES = {"AscendC": "", "Reg": "Reg::", "MicroAPI": "Reg::", "Simt": "Simt::", "Std": "Std::"}
_HOST_SCOPES = {"ge", "gert", "platform_ascendc", "matmul_tiling", "Base", "Vec", "Placeholder", "ReduceOpTmpl"}


class Family(msgspec.Struct, frozen=True):
    """Names with spaces between. A member or an enumerator starts with a dot."""

    implemented: str
    missing: str


class ApiTable(msgspec.Struct, frozen=True):
    families: dict[str, Family]
    headers: dict[str, str]
    """The file names in each folder."""


api_table = table_reader(API_TABLE, ApiTable)


def missing_name(message: str) -> str | None:
    """The vendor's call or header that a compiler's error message is about, if the CPU toolchain lacks it."""
    if _LAUNCH.search(message) and not _NOT_IMPLEMENTED.match(message):
        return "kernel launches with <<<...>>>"
    return _missing(message)


def missing_in_program(message: str) -> str | None:
    """The same for a program, which may also link the toolkit's libraries, or use a framework."""
    plain = message.translate(_QUOTES)
    if (found := _NO_HEADER.match(plain)) and _HOST_HEADER.match(header := found[1] or found[2]):
        return header
    return found[1] if (found := _UNLINKED.match(plain)) else _missing(message)


def _missing(message: str) -> str | None:
    if found := _NOT_IMPLEMENTED.match(message):
        return found[1]
    message = message.translate(_QUOTES)
    if idiom := next((name for name, pattern in _IDIOMS.items() if pattern.match(message)), None):
        return idiom
    if found := _NO_HEADER.match(message):
        header = found[1] or found[2]
        if _PRIVATE_HEADER.match(header):
            return header
        # The toolkit has the high-level headers under all three folders, and matmul's under none too.
        folder, _, file = re.sub(r"^lib/|^tiling/(?=\w+/)|^(?=matmul/)", "adv_api/", header).rpartition("/")
        return header if file in api_table().headers.get(folder, "").split() else None
    if found := next(filter(None, (pattern.match(message) for pattern in _UNDECLARED)), None):
        parts = found.groupdict()
        return _look_up(parts["name"], parts.get("alias") or parts.get("owner"))
    return None


def _look_up(name: str, owner: str | None) -> str | None:
    implemented, missing = _names()
    if owner is None and _RUNTIME_NAME.match(name):
        return None if name in runtime_names() or _is_misspelled(name) else name
    if owner is None:
        spellings = (scope + name for scope in _SCOPES.values())
        meant = next((spelling for spelling in spellings if spelling in implemented or spelling in missing), None)
        # One that we have is undeclared only for want of a namespace, or on a chip that lacks it.
        return meant if meant in missing else None
    scope = re.split("[: ]", owner.partition("<")[0])[-1]
    if scope in _SCOPES or scope in _HOST_SCOPES:
        spelling = _SCOPES.get(scope, "") + name
        return spelling if spelling in missing else None
    is_vendors = any(prefix + scope in implemented for prefix in _SCOPES.values())
    return f"{scope}::{name}" if is_vendors and f".{name}" in missing else None


def _is_misspelled(name: str) -> bool:
    """By a letter. The runtime's own names differ by more, or as Get and Set do, or by a digit."""
    near = get_close_matches(name, runtime_names(), cutoff=1 - 1.1 / len(name))
    return any(abs(len(one) - len(name)) <= 1 and one[:8] == name[:8] for one in near) and not re.search(r"\d", name)


@cache
def runtime_names() -> frozenset[str]:
    texts = (header.read_text() for header in (CPU_INCLUDE / "ascbuild/acl").glob("*.h"))
    return frozenset(name for text in texts for name in re.findall(r"\b(?:acl|ACL_)\w+", re.sub("//.*", "", text)))


@cache
def _names() -> tuple[set[str], set[str]]:
    families = api_table().families.values()
    implemented = {name for family in families for name in family.implemented.split()}
    return implemented, {name for family in families for name in family.missing.split()}
