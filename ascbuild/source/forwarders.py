"""The one-line headers that lead from an include's spelling to the header of ours that answers it."""

from pathlib import Path
from typing import Literal

import msgspec

from ascbuild.files import digest, write_file
from ascbuild.resources import READER_INCLUDE
from ascbuild.spellings import forwarding_headers

Purpose = Literal["definition", "kernel", "program"]
"""A definition sees only the reader's headers, a kernel also the CPU toolchain's, and a program more of `std`."""


class Forwarders:
    def __init__(self, purpose: Purpose, parent: Path) -> None:
        self._texts = _table("spellings.toml")
        if purpose == "program":
            self._texts |= _table("program.toml")
        if purpose != "definition":
            self._texts |= forwarding_headers()
        self.folder = parent / f"include-{digest(msgspec.json.encode(self._texts))[:12]}"
        self._is_written = False

    def write(self) -> None:
        if not self._is_written:
            for spelling, text in self._texts.items():
                write_file(self.folder / spelling, text)
            self._is_written = True


def _table(name: str) -> dict[str, str]:
    table = msgspec.toml.decode((READER_INCLUDE / name).read_bytes(), type=dict[str, list[str]])
    return {spelling: f"#include <{ours}>\n" for ours, spellings in table.items() for spelling in spellings}
