"""Which cores a kernel runs on, as far as its text tells. The translator imports this, and has no site packages."""

import re
from collections.abc import Collection

CUBE_ONLY_TYPES = {"AIC_ONLY", "MIX_AIC_1_0"}
CUBE_TYPES = {*CUBE_ONLY_TYPES, "MIX_AIC_1_1", "MIX_AIC_1_2"}
ASKS_FOR_SIDE = "asks for side"
"""The sign of a source that is compiled once for each kind of core."""
NO_CLIENTS = "no clients"
"""That of one whose Matmul is called on cube cores themselves."""

# Each pattern starts with plain text, which is far faster to search for.
_SIGNS = {
    ASKS_FOR_SIDE: ("ASC(?:END)?_IS_", "g_coreType", "SPLIT_CORE_", r"__DAV_\w*(?:CUBE|VEC)__"),
    "cube": (r"Mmad(?<!\wMmad)(?:Params\b|\s*[<(])", r"MatmulImpl\s*<", "asc_mmad", "REGIST_MATMUL_OBJ"),
    "vector": (r"VEC(?:IN|OUT|CALC)\b", "__ubuf__", "_IS_AIV", "Hardware::UB"),
    "clients": ("REGIST_MATMUL_OBJ",),
    NO_CLIENTS: (r"define\s+ASCENDC_CUBE_ONLY",),
}
_PATTERNS = {sign: list(map(re.compile, patterns)) for sign, patterns in _SIGNS.items()}


def signs_in(code: str) -> tuple[str, ...]:
    return tuple(sign for sign, patterns in _PATTERNS.items() if any(one.search(code) for one in patterns))


def inferred_type(signs: Collection[str]) -> str | None:
    """For a kernel that declares none. The toolkit goes by the instructions in its binary, and we by its calls."""
    if "cube" not in signs:
        return None
    has_clients = "clients" in signs and NO_CLIENTS not in signs
    return "MIX_AIC_1_2" if has_clients or "vector" in signs else "AIC_ONLY"
