"""The launcher's records (`launcher/report.h`) as findings at the user's own lines."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ascbuild.backends.findings import Finding
from ascbuild.builder.places import Places
from ascbuild.hosts.base import Host
from ascbuild.hosts.runner import programs
from ascbuild.resources import TOOLCHAINS

_FIELDS = 7


@dataclass(frozen=True)
class Record:
    kind: str
    message: str
    core: int | None = None
    tensor: str | None = None
    offset: int | None = None
    trail: tuple[str, ...] = ()
    """The places to blame, innermost first: each a `file:line`, or an offset into the library."""
    related: tuple[str, ...] = ()
    """The same for the place that the message calls {there}."""


def read_records(report: bytes) -> list[Record]:
    fields = iter(report.decode(errors="replace").split("\0")[:-1])
    return [
        Record(
            kind,
            message,
            int(core) if int(core) >= 0 else None,
            tensor or None,
            int(offset) if tensor else None,
            tuple(trail.splitlines()),
            tuple(related.splitlines()),
        )
        for kind, message, core, tensor, offset, trail, related in zip(*[fields] * _FIELDS, strict=False)
    ]


@dataclass(frozen=True)
class Sources:
    """Where a library's code came from. A packaged one names its sources from `root`."""

    library: Path
    host: Host
    root: Path
    places: Places

    def findings(self, records: Iterable[Record]) -> tuple[Finding, ...]:
        """The first of each kind at each line."""
        found: dict[object, Finding] = {}
        for record in records:
            file, line = next(self._user_lines(record.trail), (None, None))
            message = self.places.real(record.message)
            if "{there}" in message:
                there = (f"{path.name}:{number}" for path, number in self._user_lines(record.related))
                message = message.replace("{there}", next(there, "an earlier call"))
            finding = Finding(record.kind, message, file, line, record.core, record.tensor, record.offset)
            # One call can leave gaps in several outputs.
            found.setdefault((record.kind, file, line, record.kind == "output-unwritten" and record.tensor), finding)
        return tuple(found.values())

    def _user_lines(self, trail: Iterable[str]) -> Iterator[tuple[Path, int]]:
        for place in trail:
            for text in self._source_lines(place) if place.startswith("0x") else [place]:
                name, _, line = text.partition(" (discriminator")[0].rpartition(":")
                file = (self.root / self.places.real(name)).resolve()
                ours = file.is_relative_to(TOOLCHAINS) or file.is_relative_to(self.library.parent)
                if line.isdigit() and int(line) and not ours and not name.startswith("/usr/") and file.is_file():
                    yield file, int(line)

    def _source_lines(self, offset: str) -> list[str]:
        """The host's tools come first, since ours may not read code for its CPU."""
        lines = self.host.call(programs.source_lines, library=self.host.upload(self.library), offset=offset)
        return lines or programs.source_lines(str(self.library), offset) or []
