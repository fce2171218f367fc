"""The ways in which interpreted code stops early."""

from collections.abc import Callable
from typing import Any

# What the interpreter runs into when code does something that it has no model of.
_UNMODELLED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class StopError(Exception):
    where = ""
    """The user's innermost statement, filled in on the way out."""


class RefusedError(StopError):
    """Names a construct that cannot be evaluated faithfully."""


class DivergedError(RefusedError):
    """One value was needed where lanes differ. A batch of tiles can be split by `values` and run again."""

    def __init__(self, what: str, values: Any) -> None:
        super().__init__(f"{what} that differs between threads, tiles or cores")
        self.values = values


class FaultError(StopError):
    """The code did something wrong, as it would on any backend."""

    def __init__(self, kind: str, message: str, where: str = "") -> None:
        super().__init__(message)
        self.kind, self.where = kind, where


def blaming(where: str, run: Callable[..., Any], *arguments: Any) -> Any:
    """Whatever stops `run` is placed at this line, unless it has a line already."""
    try:
        return run(*arguments)
    except StopError as error:
        error.where = error.where or where
        raise
    except (RecursionError, *_UNMODELLED) as error:
        refusal = RefusedError("calls that nest this deeply" if isinstance(error, RecursionError) else "this statement")
        refusal.where = where
        raise refusal from error
