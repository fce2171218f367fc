"""Where ascbuild's own code and its shipped toolchain data live."""

import os
import sys
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent

# A wheel carries the folder inside the package; a checkout has it beside the package.
TOOLCHAINS = PACKAGE / "toolchains" if (PACKAGE / "toolchains").is_dir() else PACKAGE.parent / "toolchains"
CPU_TOOLCHAIN = TOOLCHAINS / "cpu"
CPU_INCLUDE = CPU_TOOLCHAIN / "include"
READER_INCLUDE = TOOLCHAINS / "reader"


@cache
def json_include() -> Path:
    """The folder that has `nlohmann/json.hpp`, which CANN supplies to host code."""
    from nlohmann_json import get_include

    return Path(get_include()).resolve()


def python_environment() -> dict[str, str]:
    """For a child interpreter that must import what this one does, wherever it starts."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
