"""`--shard I/N`: one machine's part of the operators."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ascbuild.errors import RequestError


@dataclass(frozen=True)
class Shard:
    index: int
    count: int

    @staticmethod
    def parse(text: str | None) -> Shard | None:
        if text is None:
            return None
        numbers = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
        if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]):
            raise RequestError(f"--shard takes I/N with I from 1 to N, like 2/4, not '{text}'")
        return Shard(int(numbers[1]), int(numbers[2]))

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"
