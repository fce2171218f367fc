"""Where Kitware's CMake is, and our package for it."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ascbuild.errors import UnavailableError
from ascbuild.resources import TOOLCHAINS

PACKAGE_DIR = TOOLCHAINS / "cmake"
"""It holds our `ASC` package, and stands in for the toolkit's folder."""


@cache
def cmake_home() -> Path:
    """That of the `cmake` package from PyPI, which is not imported: it would read the list of all its files."""
    spec = find_spec("cmake")
    if spec and spec.origin and (home := Path(spec.origin).resolve().parent / "data").is_dir():
        return home
    raise UnavailableError("this project needs CMake, and its Python package is missing; run `pip install cmake`")


def cmake_program() -> Path:
    return cmake_home() / "bin" / "cmake"
