"""The two sides of a kernel with cube cores. A source that asks which it is on is compiled for each, as on a device.

Both objects go into one binary, so all symbols of the cube's become local, but for the states that the cores share.
"""

import re
from collections.abc import Sequence

CUBE_ONLY_TYPES = {"AIC_ONLY", "MIX_AIC_1_0"}
CUBE_TYPES = {*CUBE_ONLY_TYPES, "MIX_AIC_1_1", "MIX_AIC_1_2"}

_SIDE = re.compile(rb"ASCEND_IS_|g_coreType|SPLIT_CORE_|__DAV_\w*(?:CUBE|VEC)__")
_COMMENT = re.compile(rb"//[^\n]*|/\*.*?\*/", re.DOTALL)
_SERVED = re.compile(rb"\bREGIST_MATMUL_OBJ")
_CUBE_WORK = re.compile(rb"\b(?:Mmad|Fixpipe|LoadData|MatmulImpl|asc_mmad|REGIST_MATMUL_OBJ)\w*\s*[<(]")
_VECTOR_WORK = re.compile(rb"\b(?:VECIN|VECOUT|VECCALC|__ubuf__|ASCEND_IS_AIV|Hardware::UB)\b")
_CUBE_ALONE = re.compile(rb"#\s*define\s+ASCENDC_CUBE_ONLY")


def asks_for_side(texts: Sequence[bytes]) -> bool:
    return any(map(_SIDE.search, texts))


def inferred_type(texts: Sequence[bytes]) -> str | None:
    """For a kernel that declares none. The toolkit goes by the instructions in its binary, and we by its calls."""
    if not any(map(_CUBE_WORK.search, texts)):
        return None
    code = _COMMENT.sub(b"", b"\n".join(texts))
    if not _CUBE_WORK.search(code):
        return None
    has_clients = _SERVED.search(code) and not _CUBE_ALONE.search(code)
    return "MIX_AIC_1_2" if has_clients or _VECTOR_WORK.search(code) else "AIC_ONLY"


def cube_flags(is_clang: bool) -> list[str]:
    """objcopy cannot make a unique symbol local."""
    return ["-fno-gnu-unique"] * (not is_clang)


def localizing(object_file: str, *options: str) -> tuple[str, ...]:
    """The command that changes the cube's object in place."""
    kept = (
        "--wildcard",
        "--keep-global-symbol=_ZN8ascbuild12initialStateI*",
        "--keep-global-symbol=ascbuild_cube_kernel",
    )
    return "objcopy", "--remove-section=.group", *kept, *options, object_file
