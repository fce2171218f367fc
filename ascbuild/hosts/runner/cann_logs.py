"""CANN's error messages and logs, cut down to what a person can act on."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Iterable

_SHOWN_LINES = 6
_LINE_CHARACTERS = 400
_LOG_BYTES = 1 << 20
# What CANN puts around every line: level, module, time, source position and thread in front, and position behind.
_DECORATION = re.compile(r"^\[ERROR\].*?\[[\w.]+:\d+\]\s*(\d+ )?|\[FUNC:\w*\]\[FILE:[^]]*\]\[LINE:\d+\]")


def logged_errors(folder: str) -> list[str]:
    """The first errors in the host and device logs under `folder`: the later ones are their echoes."""
    lines: list[str] = []
    for file in sorted(Path(folder).rglob("*.log")):
        with file.open(encoding="utf-8", errors="replace") as stream:
            lines += [line for line in stream.readlines(_LOG_BYTES) if line.startswith("[ERROR]")]
    return readable(lines)


def readable(lines: Iterable[str]) -> list[str]:
    plain = (_DECORATION.sub("", line).strip()[:_LINE_CHARACTERS] for line in lines)
    return [line for line in dict.fromkeys(plain) if line and not line.startswith("TraceBack")][:_SHOWN_LINES]
