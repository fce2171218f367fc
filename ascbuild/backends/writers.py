"""Who wrote an output."""

from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild.backends.call import Array


@dataclass(frozen=True)
class Writers:
    cores: Array
    """For each element, the one core that wrote it. Negative if several did, or none was seen to."""
    tiles: Array
    """Which of that core's tiles it was last part of, from 1. Zero unless it was copied out of UB."""
    core: int | None
    """This and the line are of the last write to the element that was asked about."""
    file: Path | None
    line: int | None

    def repeated(self, times: int, count: int) -> "Writers":
        """For `count` elements, of which each of these stands for so many."""
        return replace(self, cores=self.cores.repeat(times)[:count], tiles=self.tiles.repeat(times)[:count])
