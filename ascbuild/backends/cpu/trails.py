"""From the places that a CPU binary reports to the user's own lines."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import msgspec

from ascbuild.backends.cpu.protocol import Record
from ascbuild.backends.findings import Finding
from ascbuild.builder.places import Places
from ascbuild.errors import UnavailableError, UnsupportedError
from ascbuild.hosts.base import Host
from ascbuild.hosts.runner import programs
from ascbuild.resources import TOOLCHAINS

Locate = Callable[[str], Iterator[tuple[Path, int]]]
Findings = tuple[Finding, ...]


def located(records: Sequence[Record], locate: Locate, places: Places) -> tuple[Findings, Findings]:
    """The faults and the warnings: the first of each kind at each line."""
    faults: dict[object, Finding] = {}
    warnings: dict[object, Finding] = {}
    for record in records:
        file, line = next(locate(record.trail), (None, None))
        message = places.real(record.message)
        if "{there}" in message:
            there = (f"{path.name}:{number}" for path, number in locate(record.related))
            message = message.replace("{there}", next(there, "an earlier call"))
        finding = Finding(
            record.kind, message, file, line, record.core, record.tensor, record.offset, record.is_on_cube
        )
        # One call can leave gaps in several outputs.
        key = (record.kind, file, line, record.kind == "output-unwritten" and record.tensor)
        (warnings if record.is_warning else faults).setdefault(key, finding)
    return tuple(faults.values()), tuple(warnings.values())


def explained(ending: Record, timeout: float, host: Host) -> Record:
    """What stopped a kernel, unless that was the machine's fault."""
    if ending.kind == "environment":
        raise UnavailableError(ending.message if host.is_local else f"on {host.name}: {ending.message}")
    if ending.kind == "timeout":
        advice = f" within {timeout:g} s; look for an endless loop, or raise --timeout"
        return msgspec.structs.replace(ending, message=ending.message + advice)
    return ending


def refuse_if_unsupported(findings: Sequence[Finding], root: Path) -> None:
    """What we lack is no fault of the user's."""
    if findings and all(finding.kind == "unsupported" for finding in findings):
        what = findings[0].message
        refusal = replace(findings[0], message=f"ascbuild does not implement {what}")
        raise UnsupportedError(refusal.describe(root), [what])


def user_lines(
    trail: str, binary: Path, host: Host, places: Places, root: Path = Path(), *, is_among_ours: bool = True
) -> Iterator[tuple[Path, int]]:
    """Each line of `trail` is a `file:line`, or an offset into the binary. A packaged one names sources from `root`."""
    for is_code, group in groupby(trail.splitlines(), lambda place: place.startswith("0x")):
        for text in _source_lines(binary, list(group), host) if is_code else group:
            name, _, line = text.partition(" (discriminator")[0].rpartition(":")
            file = (root / places.real(name)).resolve()
            ours = file.is_relative_to(TOOLCHAINS) or (is_among_ours and file.is_relative_to(binary.parent))
            if line.isdigit() and int(line) and not ours and not name.startswith("/usr/") and file.is_file():
                yield file, int(line)


def _source_lines(binary: Path, offsets: list[str], host: Host) -> list[str]:
    """The host's tools come first, since ours may not read code for its CPU."""
    lines = host.call(programs.source_lines, library=host.upload(binary), offsets=offsets)
    return lines or programs.source_lines(str(binary), offsets) or []
