"""`--shard I/N`: one machine's part of the operators."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ascbuild.errors import RequestError

if TYPE_CHECKING:
    from ascbuild.builder.plan import Job
    from ascbuild.builder.report import Failure
    from ascbuild.pipeline.workspace import Workspace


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


def own_part(
    workspace: Workspace, shard: Shard | None, ops: Sequence[str], jobs: list[Job], failures: list[Failure]
) -> tuple[list[Job], list[Failure]]:
    """Operators are dealt out in the order of their paths.

    The deal ignores what they support: the default SoC may follow the machine, and all machines must deal alike.
    """
    if shard is None:
        return jobs, failures
    ordered = sorted(workspace.selected(ops), key=lambda operator: (operator.path.parts, operator.name))
    own = set(ordered[shard.index - 1 :: shard.count])
    workspace.progress.note(f"shard {shard}: {len(own)} of {len(ordered)} operators")
    return [job for job in jobs if job.target.operator in own], [f for f in failures if f.operator in own]
