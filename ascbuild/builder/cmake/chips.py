"""The ways in which projects and bisheng's options name a chip."""

from collections.abc import Sequence

from ascbuild.errors import RequestError, UnsupportedError
from ascbuild.socs import Soc, families, find_soc

_ARCH, _CHIP = "--npu-arch=", "--npu-soc="
_DEFAULT = "ascend910b"
"""The toolkit's guide starts every project with dav-2201, which ascend910_93 has too."""


def presets_for(soc: Soc) -> dict[str, str]:
    return {"CMAKE_ASC_ARCHITECTURES": f"dav-{soc.npu_arch}", "SOC_VERSION": soc.chip, "ASCEND_COMPUTE_UNIT": soc.name}


def is_chip_option(option: str) -> bool:
    return option.startswith((_ARCH, _CHIP))


def chip_of(options: Sequence[str], wanted: Soc | None) -> Soc:
    """As for bisheng, the last arch counts, and overrides a chip. `wanted` is taken if it has that arch."""
    arch, name = (_last(options, prefix) for prefix in (_ARCH, _CHIP))
    try:
        named = find_soc(name) if name else None
    except RequestError as error:
        raise UnsupportedError(f"the project is for a chip that ascbuild lacks: {error}") from None
    arch = arch or (f"dav-{named.npu_arch}" if named else "")
    for soc in filter(None, (wanted, named, find_soc(_DEFAULT), *families())):
        if arch in ("", f"dav-{soc.npu_arch}"):
            return soc
    known = ", ".join(sorted({f"dav-{soc.npu_arch}" for soc in families()}))
    raise UnsupportedError(f"ascbuild does not implement the arch '{arch}'. It has {known}.")


def _last(options: Sequence[str], prefix: str) -> str:
    return next((option.removeprefix(prefix) for option in reversed(options) if option.startswith(prefix)), "")
