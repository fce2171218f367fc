"""What passes between a build and SCons's worker, as one line of JSON each."""

from collections.abc import Callable
from typing import Literal

import msgspec

from ascbuild.builder.cache_space import CacheSpace
from ascbuild.builder.step import Step
from ascbuild.hosts.runner.builds import Ran


class Orders(msgspec.Struct):
    steps: list[Step]
    build_dir: str
    space: CacheSpace
    timeout: float | None
    remote: list[int]
    """The positions of the steps that the parent must run, since it holds the connection to their host."""


class Errand(msgspec.Struct, tag=True):
    """Asks the parent to run such a step."""

    index: int
    written: dict[str, str]
    """The names that the outputs and the depfile have until the step has succeeded."""


Remotely = Callable[[Step, dict[str, str], float | None], Ran]
"""Runs the step of an errand, within a time limit."""


class Outcome(msgspec.Struct, tag=True):
    status: Literal["built", "cached", "up_to_date", "failed"]
    reason: str = ""
    """Why the step was out of date."""
    log: str = ""
    seconds: float = 0.0
    broken_tool: bool = False
    """The command did not get to judge the source: it was killed, timed out, or wrote nothing."""
    unstored: str = ""
    """Why the shared cache could not take the outputs."""
    index: int = 0
    """The step's position in the orders."""
