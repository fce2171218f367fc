"""Progress for transfers that turn out to be long."""

import time

from ascbuild.files import size_text
from ascbuild.progress import Progress

_QUIET_SECONDS = 2.0


class Meter:
    """Notes, not a bar, because transfers happen on several threads while another activity has the bar."""

    def __init__(self, progress: Progress, activity: str, total: int) -> None:
        self._progress, self._activity, self._total = progress, activity, total
        self._done, self._noted = 0, time.monotonic()

    def advance(self, count: int) -> None:
        self._done += count
        if time.monotonic() - self._noted >= _QUIET_SECONDS:
            self._noted = time.monotonic()
            self._progress.note(f"{self._activity}: {size_text(self._done)} of {size_text(self._total)}")
