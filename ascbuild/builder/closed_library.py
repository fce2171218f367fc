"""Part of the tiling of ops-nn lives in a library that only CANN has. On the CPU, sources of ours take its place.

A repository declares that library's functions in its own headers, and has adapters that load it. Ours are compiled
against those headers, instead of the adapters.
"""

from collections.abc import Sequence
from pathlib import Path

from ascbuild import reads
from ascbuild.operators.shared_headers import TILING_STUBS
from ascbuild.resources import CPU_TOOLCHAIN

_OURS = CPU_TOOLCHAIN / "runtime/host/closed_library"
_ADAPTERS = ("op_cache_tiling.cpp", "runtime_kb_api.cpp", "tbe_tiling_api.cpp")
_LOADER_FILE, _LOADER_CLASS = "legacy_common_manager.cpp", b"LegacyCommonMgr"


def _is_stub(source: Path) -> bool:
    """Other repositories have stubs in the adapters' place, which report success and fill nothing in."""
    return source.name in _ADAPTERS and source.parent.parts[-2:] == TILING_STUBS


def without_closed_library(sources: Sequence[Path]) -> list[Path]:
    """The host sources to link. The loader stays only if another of them uses it."""
    sources = [_OURS / source.name if _is_stub(source) else source for source in sources]
    if not any(source.name == _LOADER_FILE for source in sources):
        return list(sources)
    users = {source for source in sources if source.name != _LOADER_FILE and _LOADER_CLASS in reads.read(source)}
    adapters = {source for source in users if source.name in _ADAPTERS}
    kept = (source for source in sources if source.name != _LOADER_FILE or users != adapters)
    return [_OURS / source.name if source in adapters else source for source in kept]
