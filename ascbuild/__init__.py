"""Discover, compile, run and test Ascend C operators. Start from `Project`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ascbuild.errors import (
    AscbuildError,
    OperatorError,
    RequestError,
    ShapeRejectedError,
    UnavailableError,
    UnsupportedError,
)
from ascbuild.progress import Progress

if TYPE_CHECKING:
    from ascbuild.api.installing import install
    from ascbuild.api.project import Project

__all__ = [
    "AscbuildError",
    "OperatorError",
    "Progress",
    "Project",
    "RequestError",
    "ShapeRejectedError",
    "UnavailableError",
    "UnsupportedError",
    "install",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts quickly.
    if name == "Project":
        return import_module("ascbuild.api.project").Project
    if name == "install":
        return import_module("ascbuild.api.installing").install
    raise AttributeError(f"module 'ascbuild' has no attribute {name!r}")
