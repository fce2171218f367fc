"""The preprocessor's output, of which only the user's parts are read."""

import os
import re
from bisect import bisect
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ascbuild.builder.translator.brackets import with_keywords
from ascbuild.builder.translator.outline import Outline
from ascbuild.builder.translator.tokens import Tokens

MARKER = re.compile(r'^# (\d+) "((?:\\.|[^"\\\n])*)"([ \d]*)\n', re.MULTILINE)
"""The number of the next line, its file, and flags: 1 as the file is entered, and 3 if it is a system header."""
_ESCAPE = re.compile(r"\\([0-7]{3}|.)")
ENCODING = "latin-1"
"""It keeps every byte, whatever the sources' own encodings."""


class SourceError(Exception):
    def __init__(self, file: str, line: int, message: str) -> None:
        """Its text is as a compiler's."""
        super().__init__(f"{file}:{line}:1: error: {message}")
        self.line, self.message = line, message


class _Part(NamedTuple):
    start: int
    end: int
    file: str
    """As a marker spells it."""
    line: int


class Preprocessed:
    def __init__(self, text: str, our_folders: Sequence[str]) -> None:
        self.our_folders, text = our_folders, with_keywords(text)
        self.libraries: set[str] = set()
        """The system's headers and ours, as markers spell them."""
        self._parts: list[_Part] = []
        ours = tuple(f"{folder}/" for folder in our_folders)
        markers = list(MARKER.finditer(text))
        for marker, end in zip(markers, [*(one.start() for one in markers[1:]), len(text)], strict=False):
            line, file, flags = marker.groups()
            if "1" in flags and ("3" in flags or path_of(file).startswith(ours)):
                self.libraries.add(file)
            if file not in self.libraries and not file.startswith("<"):
                self._parts.append(_Part(marker.end(), end, file, int(line)))
        self.tokens = Tokens(text, (part[:2] for part in self._parts))
        self.outline = Outline(self.tokens)

    @property
    def files(self) -> set[str]:
        """The user's."""
        return {path_of(part.file) for part in self._parts}

    @cached_property
    def texts(self) -> list[bytes]:
        """Those files as they are written."""
        files = (Path(os.fsdecode(file.encode(ENCODING))) for file in self.files)
        return [file.read_bytes() for file in files if file.is_file()]

    def is_users(self, position: int) -> bool:
        part = self._part_before(position)
        return part.start <= position < part.end

    def place(self, index: int) -> tuple[str, int]:
        part = self._part_before(start := self.tokens.starts[index])
        return part.file, part.line + self.tokens.text.count("\n", part.start, start)

    def marker(self, index: int) -> str:
        """Puts the text that follows on that token's line."""
        file, line = self.place(index)
        return f'\n# {line} "{file}"\n'

    def marker_in_ours(self, header: str) -> str:
        file = re.sub(r'["\\]', r"\\\g<0>", f"{self.our_folders[0]}/{header}")
        return f'\n# 1 "{file}"\n'

    def error(self, index: int, message: str) -> SourceError:
        file, line = self.place(index)
        return SourceError(path_of(file), line, message)

    def unsupported(self, index: int, what: str) -> SourceError:
        return self.error(index, f"ascbuild does not implement {what}")

    def _part_before(self, position: int) -> _Part:
        return self._parts[bisect(self._parts, position, key=lambda part: part.start) - 1]


def path_of(spelled: str) -> str:
    """Each character of the result is one byte of the path."""
    return _ESCAPE.sub(lambda found: chr(int(found[1], 8)) if found[1][1:] else found[1], spelled)
