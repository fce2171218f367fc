"""What a program prints, kept as it comes."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TextIO

_KEPT_BYTES = 4 << 20
"""Of the start, and as many of the end."""
# What the program has left running may hold a pipe open for ever.
_LAST_SECONDS = 2


class Transcript:
    """The block must outlast the program."""

    def __init__(self, rewrite: Callable[[str], str]) -> None:
        self._rewrite = rewrite
        self._head, self._tail, self._dropped = bytearray(), bytearray(), 0
        self._lock = threading.Lock()
        self._showing: set[int] = set()
        self._readers: list[threading.Thread] = []

    def __enter__(self) -> "Transcript":
        return self

    def __exit__(self, *_: object) -> None:
        for reader in self._readers:
            reader.join(_LAST_SECONDS)
            # A slow reader of our own output is worth waiting for.
            while reader.is_alive() and self._showing:
                reader.join(_LAST_SECONDS)

    def follow(self, pipe: IO[bytes], shown: TextIO | None) -> None:
        reader = threading.Thread(target=self._read, args=(os.dup(pipe.fileno()), shown), daemon=True)
        self._readers.append(reader)
        reader.start()

    @property
    def text(self) -> str:
        with self._lock:
            gap = f"\n[{self._dropped} bytes of output are left out]\n".encode() if self._dropped else b""
            return self._rewrite((self._head + gap + self._tail).decode(errors="replace"))

    @property
    def is_cut(self) -> bool:
        return bool(self._dropped)

    def _read(self, descriptor: int, shown: TextIO | None) -> None:
        # If our own reader goes, as `head` does, the program meets a closed pipe too.
        with open(descriptor, "rb", buffering=0) as pipe, suppress(BrokenPipeError):
            while data := pipe.read(1 << 16):
                self._keep(data)
                if shown:
                    self._showing.add(descriptor)
                    self._show(data, shown)
                    self._showing.discard(descriptor)

    def _keep(self, data: bytes) -> None:
        with self._lock:
            room = _KEPT_BYTES - len(self._head)
            self._head += data[:room]
            self._tail += data[room:]
            excess = max(len(self._tail) - _KEPT_BYTES, 0)
            del self._tail[:excess]
            self._dropped += excess

    def _show(self, data: bytes, shown: TextIO) -> None:
        if hasattr(shown, "buffer"):
            shown.flush()
            shown.buffer.write(os.fsencode(self._rewrite(os.fsdecode(data))))
        else:
            shown.write(self._rewrite(data.decode(errors="replace")))
        shown.flush()
