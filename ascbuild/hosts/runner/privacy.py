"""What a report must not say about this machine."""

from __future__ import annotations

import getpass
import os
import re
from contextlib import suppress

SECRET_NAME = re.compile(
    r"TOKEN|SECRET|PASS(?:WORD|WD|PHRASE|\b)|CREDENTIAL|COOKIE|AUTH|PROXY|KEY\b|KEY_ID|_[AS]K\b", re.I
)
# A shorter value is a setting such as 1 or true, and would turn up everywhere.
_SHORTEST_SECRET = 6


def private_words() -> dict[str, str]:
    """Each word or path, and what to write in its place."""
    node = os.uname().nodename
    words = {node: "<host>", node.partition(".")[0]: "<host>", os.path.expanduser("~"): "~"}  # noqa: PTH111
    with suppress(KeyError, OSError):
        words[getpass.getuser()] = "<user>"
    for name, value in os.environ.items():
        if SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET:
            words[value] = "<secret>"
    return words
