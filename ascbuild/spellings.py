"""The vendor's include spellings, each answered by headers of ours (`toolchains/cpu/spellings/*.toml`)."""

from functools import cache

import msgspec

from ascbuild.resources import CPU_TOOLCHAIN


@cache
def forwarding_headers() -> dict[str, str]:
    """The text of a forwarding header for each spelling."""
    headers: dict[str, str] = {}
    for table in sorted((CPU_TOOLCHAIN / "spellings").glob("*.toml")):
        for ours, spellings in msgspec.toml.decode(table.read_bytes(), type=dict[str, list[str]]).items():
            for spelling in spellings:
                headers[spelling] = headers.get(spelling, "") + f"#include <{ours}>\n"
    return headers
