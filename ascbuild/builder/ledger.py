"""Whether a step's outputs are current, judged by content.

SCons's own signatures miss edits within a second, damaged outputs and changed compilers, and are lost when it is
killed. So each step leaves a record of its own the moment that it succeeds.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ascbuild import records
from ascbuild.builder.step import Step
from ascbuild.files import Stamp, digest, replacing, stamp_of
from ascbuild.includes import depfile_paths, header_reads
from ascbuild.reads import NO_STAMP, Reads, exists, look


class Basis(msgspec.Struct):
    """What is known of a step before it runs."""

    command: str
    tool: str
    inputs: Reads
    aid: str | None
    """What its aid is made from: empty if it has no aid, and None if that is not known."""


class Record(msgspec.Struct):
    basis: Basis
    headers: Reads
    outputs: Reads
    """An aid that nothing has needed yet has none."""
    origin: str = ""
    """Of an aid, what it is made from."""


class _Origin(msgspec.Struct):
    """The part of an aid's record that the steps that use it read."""

    origin: str


@dataclass(frozen=True)
class Start:
    basis: Basis
    time: int
    """By the file system's clock."""
    stamps: list[Stamp | None]


class Ledger:
    def __init__(self, build_dir: Path) -> None:
        self._folder = build_dir / "ledger"

    def find(self, step: Step) -> Record | None:
        return records.load(self._path(step.outputs[0]), Record)

    def sources(self) -> Iterator[tuple[list[str], list[str]]]:
        """The inputs and the headers of every step that is on record."""
        for record in filter(None, (records.load(file, Record) for file in self._folder.glob("*"))):
            yield list(record.basis.inputs.digests), list(record.headers.digests)

    def last_change(self) -> int:
        """When a record was last written, by the file system's clock. Zero if none ever was."""
        return stamp[-1] if (stamp := stamp_of(str(self._folder))) else 0

    def why(self, step: Step, *, needs_outputs: bool = True, renews: bool = True) -> str | None:
        """Why the step is out of date, or None if it is not. If it `renews`, it saves the stamps that it finds."""
        if not (record := self.find(step)):
            return "there is no record of a successful run"
        basis, outputs = record.basis, record.outputs
        if basis.tool != step.tool:
            return "the compiler or its environment changed"
        if basis.command != _command(step):
            return "its command changed"
        if path := basis.inputs.change():
            return _described(path, basis.inputs)
        if basis.aid != self._origin(step):
            return "a precompiled header changed"
        if path := record.headers.change():
            return _described(path, record.headers)
        if needs_outputs and not outputs.seen:
            return "a step that uses it must run"
        if needs_outputs and (path := outputs.change()):
            return f"its output {path} {'was altered' if exists(path) else 'is missing'}"
        if renews and (basis.inputs.is_renewed or record.headers.is_renewed or outputs.is_renewed):
            records.store(self._path(step.outputs[0]), record)
        return None

    def basis(self, step: Step) -> Basis:
        inputs = Reads.of({path: look(path) for path in step.inputs})
        return Basis(_command(step), step.tool, inputs, self._origin(step))

    def begin(self, step: Step) -> Start:
        """Forgets the step, which is about to run."""
        stamps = list(map(stamp_of, step.inputs))
        with replacing(record := self._path(step.outputs[0])) as empty:
            empty.touch()
        return Start(self.basis(step), record.stat().st_ctime_ns, stamps)

    def witness(self, step: Step, start: Start, written: Mapping[str, str]) -> Record | None:
        """The record of a run that has left its outputs and depfile in `written`.

        None if a file changed meanwhile, because nobody knows which text the compiler saw.
        """
        headers = Reads()
        if step.depfile:
            listed = depfile_paths(Path(written[step.depfile]).read_bytes())
            seen = {path: look(path) for path in listed if path not in step.needs}
            headers = header_reads(seen, step.inputs, seen, (*step.search_dirs, *step.system_dirs))
        stamps = map(stamp_of, {*headers.digests, *headers.candidates} - {*step.inputs})
        if any(not stamp or stamp[-1] >= start.time for stamp in stamps) or start.basis.aid is None:
            return None
        if list(map(stamp_of, step.inputs)) != start.stamps or not all(start.stamps):
            return None
        outputs = {path: (digest(Path(written[path]).read_bytes()), NO_STAMP) for path in step.outputs}
        return Record(start.basis, headers, Reads.of(outputs))

    def keep(self, step: Step, record: Record) -> None:
        if step.is_aid:
            # Its bytes differ from run to run, and its headers are too many to list for every step that uses it.
            sources = record.basis.inputs.digests | record.headers.digests
            named = sorted((step.places.named(path), hashed) for path, hashed in sources.items())
            record.origin = digest(repr((step.places.named_command(step.argv), step.tool, named)))
        records.store(self._path(step.outputs[0]), record)

    def _origin(self, step: Step) -> str | None:
        if not step.aid:
            return ""
        return found.origin if (found := records.load(self._path(step.aid), _Origin)) else None

    def _path(self, output: str) -> Path:
        return self._folder / digest(output)[:32]


def _command(step: Step) -> str:
    return digest(repr((step.commands, step.inputs, step.outputs, step.kernel)))


def _described(path: str, before: Reads) -> str:
    if not exists(path):
        return f"{path} is gone"
    return f"{path} changed" if path in before.digests else f"{path} is new, and an include may find it"
