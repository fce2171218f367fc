"""The two sides of a kernel with cube cores. A source that asks which it is on is compiled for each, as on a device.

Both objects go into one binary, so all symbols of the cube's become local, but for the states that the cores share.
"""

import re

from ascbuild.builder.translator.preprocessed import ENCODING, Preprocessed
from ascbuild.kernel_types import NO_CLIENTS, signs_in

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
SECTION_FLAGS = ("-ffunction-sections", "-fdata-sections")
"""With these, an object's relocations show what each function uses."""
_SYMBOL = re.compile(r"^[0-9a-f]+ .{7} (\S+)\t[0-9a-f]+ +(?:\.\w+ )?(\S+)$", re.MULTILINE)
_RELOCATIONS = re.compile(r"^RELOCATION RECORDS FOR \[(\.(?:text|data|rodata).*)\]:\n((?:.+\n)+)", re.MULTILINE)
_TARGET = re.compile(r"^[0-9a-f]+ +\S+ +([^\s+-]+)", re.MULTILINE)
# In kernel/cube/multiply.h and program/launch.h.
_PRODUCT, _KERNEL = "_ZN8ascbuild4cube11multiplyAdd", "_ZN8ascbuild7program6OnCubeI"


def signs_of(source: Preprocessed, *, in_comments: bool) -> set[str]:
    """Of its text as written, since an `#if` may keep some for the other side."""
    text = b"\n".join(source.texts).decode(ENCODING)
    signs = set(signs_in(text if in_comments else _COMMENT.sub("", text))) - {NO_CLIENTS}
    # kernel/matmul/api.h shows whether the macro was in force.
    return signs | ({NO_CLIENTS} if "using Matmul = MatmulImpl<" in source.tokens.text else set())


def cube_flags(is_clang: bool) -> list[str]:
    """objcopy cannot make a unique symbol local."""
    return ["-fno-gnu-unique"] * (not is_clang)


def multiplying_kernels(listing: str) -> str:
    """Their symbols, from what `objdump -t -r` prints of the cube's object. The toolkit too goes by the binary."""
    sections = {name: section for section, name in _SYMBOL.findall(listing)}
    users: dict[str, list[str]] = {}
    for section, records in _RELOCATIONS.findall(listing):
        for target in set(_TARGET.findall(records)):
            users.setdefault(sections.get(target, target), []).append(section)
    pending = [section for name, section in sections.items() if name.startswith(_PRODUCT)]
    reaching = set(pending)
    while pending:
        pending += (found := set(users.get(pending.pop(), ())) - reaching)
        reaching |= found
    return " ".join(name for name, section in sections.items() if name.startswith(_KERNEL) and section in reaching)


def localizing(object_file: str, *options: str) -> tuple[str, ...]:
    """The command that changes the cube's object in place."""
    kept = (
        "--wildcard",
        "--keep-global-symbol=_ZN8ascbuild12initialStateI*",
        "--keep-global-symbol=_ZN8ascbuild7runningE",
        "--keep-global-symbol=ascbuild_cube_kernel",
    )
    return "objcopy", "--remove-section=.group", *kept, *options, object_file


def sharing(symbols: str) -> list[str]:
    """Options for that, by which both sides have the same `__gm__` variables. `symbols` is as `nm -P` lists them."""
    variables = re.findall(r"^(\S+) [BD] ", symbols, re.MULTILINE)
    return [f"--{option}-symbol={name}" for name in variables for option in ("keep-global", "weaken")]
