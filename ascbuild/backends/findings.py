"""What went wrong inside a kernel."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascbuild.files import shown


@dataclass(frozen=True)
class Finding:
    """A fault in a kernel: a crash, a hang, or something that the checker saw."""

    kind: str
    message: str
    file: Path | None = None
    line: int | None = None
    core: int | None = None
    tensor: str | None = None
    """The name of an input or output, `workspace`, or `UB`."""
    offset: int | None = None
    """In bytes from the start of `tensor`."""
    is_on_cube: bool = False
    """Then `core` counts among the cube cores."""

    def describe(self, root: Path) -> str:
        place = f"{shown(self.file, root)}:{self.line}: " if self.file else ""
        core = f", {'cube ' * self.is_on_cube}core {self.core}" if self.core is not None else ""
        return f"{place}{self.message} [{self.kind}{core}]"

    def as_json(self, root: Path) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if value is not False}
        return fields | {"file": self.file and shown(self.file, root)}
