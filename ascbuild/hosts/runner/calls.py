"""Calling a function of this package by name, with expected failures as values."""

from __future__ import annotations

import importlib
import sys
import traceback
from typing import Any, Sequence

OPERATOR, REQUEST, UNAVAILABLE = 1, 2, 3


class Failure(Exception):
    """An expected failure. The caller raises it again as the ascbuild error that has this exit status."""

    def __init__(self, message: str, status: int = UNAVAILABLE) -> None:
        super().__init__(message)
        self.status = status


def name_of(member: Any) -> str:
    """The same for a function or class of this package on every host, whatever the package is called there."""
    package, _, module = member.__module__.rpartition(".")
    assert package == __package__, f"{member} is not part of the runner"
    return f"{module}.{member.__name__}"


def named(name: str) -> Any:
    module, _, member = name.partition(".")
    return getattr(importlib.import_module("." + module, __package__), member)


def outside(path: list[str], module: str, function: str, argument: Any) -> Any:
    """For a worker on the caller's own machine: calls a function that is not part of the runner."""
    sys.path[:] = path
    return getattr(importlib.import_module(module), function)(argument)


def answer(function: str, args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    """One of `{value}`, `{failure, status}`, `{os_error, errno}` and, for a fault of ours, `{traceback}`."""
    try:
        return {"value": named(function)(*args, **kwargs)}
    except Failure as failure:
        return {"failure": str(failure), "status": failure.status}
    except OSError as error:
        reason = error.strerror or str(error)
        return {"os_error": f"{error.filename}: {reason}" if error.filename else reason, "errno": error.errno}
    except MemoryError:
        return {"failure": "there is too little memory; try smaller tensors", "status": UNAVAILABLE}
    except Exception:
        return {"traceback": traceback.format_exc()}
