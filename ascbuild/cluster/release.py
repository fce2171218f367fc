"""Which ascbuild this is. Plans and results travel as pickles, so both sides need the very same one."""

from ascbuild.files import digest
from ascbuild.resources import PACKAGE, TOOLCHAINS
from ascbuild.version import VERSION

_SUFFIXES = {PACKAGE: (".py",), TOOLCHAINS: (".h", ".cpp", ".toml", ".j2")}


def release() -> str:
    """The version, with a digest of the code that tells two checkouts of one version apart."""
    files = sorted(
        (str(file.relative_to(top)), digest(file.read_bytes()))
        for top, suffixes in _SUFFIXES.items()
        for file in top.rglob("[!.]*")
        if file.suffix in suffixes
    )
    return f"{VERSION} ({digest(repr(files))[:8]})"
