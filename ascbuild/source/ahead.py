"""Reads definitions into the cache on the other CPUs, while the command itself works through them in order.

The helpers start from the far end, and only ever save time: the command reads whatever it does not find cached.
"""

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ascbuild.capacity import default_jobs
from ascbuild.errors import AscbuildError
from ascbuild.hosts.runner import processes
from ascbuild.resources import python_environment
from ascbuild.source.reader import Reader

# A helper takes as long to start as this many files take to read.
_FILES_PER_HELPER = 40
_MAX_HELPERS = 7


@contextmanager
def reading_ahead(
    reader: Reader, definitions: Sequence[tuple[Path, Sequence[Path]]], macros: Mapping[str, str]
) -> Iterator[None]:
    """`definitions` are files, each with its include folders."""
    files = definitions[::-1]
    unread = min(len(files), reader.new_scans)
    count = min(default_jobs() - 1, unread // _FILES_PER_HELPER, _MAX_HELPERS)
    with ExitStack() as stack:
        for index in range(count):
            orders = stack.enter_context(tempfile.TemporaryFile())
            pickle.dump((reader.folder, macros, files[index::count]), orders)
            orders.seek(0)
            command = [sys.executable, "-m", __name__]
            stack.enter_context(processes.started(command, orders, stderr=subprocess.DEVNULL, env=python_environment()))
        yield


def _main() -> None:
    folder, macros, files = pickle.load(sys.stdin.buffer)
    reader = Reader(folder)
    for file, include_dirs in files:
        with suppress(AscbuildError):
            reader.definitions(file, include_dirs, macros)


if __name__ == "__main__":
    _main()
