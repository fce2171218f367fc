"""Where the shipped toolchain data lives."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries the folder inside the package; a checkout has it beside the package.
TOOLCHAINS = _PACKAGE / "toolchains" if (_PACKAGE / "toolchains").is_dir() else _PACKAGE.parent / "toolchains"
CPU_TOOLCHAIN = TOOLCHAINS / "cpu"
CPU_INCLUDE = CPU_TOOLCHAIN / "include"
