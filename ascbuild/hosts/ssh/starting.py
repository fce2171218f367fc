"""The command that starts the runner on a host."""

import shlex
from collections.abc import Sequence

from ascbuild.hosts.runner import loader

_PYTHONS = ("python3", *(f"python3.{minor}" for minor in range(14, 6, -1)), "python")
NO_PYTHON = 97
# The interpreters to try arrive as arguments. Asking each for its version first keeps stdin for the one that fits.
_START = (
    'code=$1; shift; for python in "$@"; do '
    '"$python" -S -c "import sys; sys.exit(sys.version_info < (3, 7))" </dev/null 2>/dev/null '
    f'&& exec "$python" -X utf8 -c "$code"; done; exit {NO_PYTHON}'
)


def start_command(prefix: Sequence[str], python: str | None) -> str:
    """The only text that the login shell ever parses. Everything else travels as data."""
    pythons = [python] if python else _PYTHONS
    return shlex.join([*prefix, "bash", "-c", _START, "ascbuild", loader.BOOTSTRAP, *pythons])
