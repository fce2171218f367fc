"""The process that makes one call on a worker.

Goldens and libclang run here rather than in Dask's process, so that a crash costs one operator, and so that a call
can be cancelled: Dask cannot stop a thread.
"""

import os
import pickle
import sys
import traceback
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ascbuild.cluster import relocation
from ascbuild.errors import AscbuildError, UnavailableError
from ascbuild.hosts.runner import processes
from ascbuild.progress import Progress
from ascbuild.resources import TOOLCHAINS


class _Notes(Progress):
    def __init__(self) -> None:
        self.lines: list[str] = []

    def note(self, message: str) -> None:
        self.lines.append(message)


@dataclass(frozen=True)
class Place:
    """What a call has to itself on a worker."""

    mirror: Path
    """The client's files lie below it, under their whole paths."""
    build_dir: Path
    jobs: int
    device: int | None
    progress: _Notes = field(default_factory=_Notes)


@dataclass(frozen=True)
class Reply:
    value: Any
    """What the call returned, or the AscbuildError that it raised."""
    notes: list[str]


def main(reply_file: str) -> None:
    place, call, client_build_dir, client_toolchains = pickle.load(sys.stdin.buffer)
    processes.end_with_parent()
    try:
        value = relocation.loads(call, str(place.mirror))(place)
    except AscbuildError as error:
        value = error
    except (OSError, MemoryError) as error:
        value = UnavailableError(str(error) or "there is too little memory")
    except Exception:
        value = UnavailableError(f"ascbuild itself failed; please report it.\n{traceback.format_exc()}")
    folders = {str(place.mirror): "", str(place.build_dir): client_build_dir, str(TOOLCHAINS): client_toolchains}
    Path(reply_file).write_bytes(relocation.dumps(Reply(value, place.progress.lines), folders))
    sys.stdout.flush()
    # Threads that still run cases would keep an ordinary exit waiting.
    processes.kill_tree(os.getpid())
    os._exit(0)
