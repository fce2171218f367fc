"""What SCons's worker is sent, and what it sends back for each step."""

from dataclasses import dataclass
from typing import Literal

from ascbuild.builder.cache_space import CacheSpace
from ascbuild.builder.relay import Relay
from ascbuild.builder.step import Step


@dataclass(frozen=True)
class Orders:
    steps: tuple[Step, ...]
    build_dir: str
    space: CacheSpace
    timeout: float | None
    relay: Relay | None = None


@dataclass(frozen=True)
class Outcome:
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
