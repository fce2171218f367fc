"""The ways in which interpreted code stops early."""

from typing import Any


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

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind
