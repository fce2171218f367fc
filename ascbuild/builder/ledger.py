"""Whether a step's outputs are current, judged by content.

SCons's own signatures miss edits within a second, damaged outputs and changed compilers, and are lost when it is
killed. So each step leaves a record of its own the moment that it succeeds.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ascbuild import inventory
from ascbuild.builder.reads import Reads, Survey
from ascbuild.builder.step import Step
from ascbuild.files import FileHashes, Stamp, digest, stamp_of, write_file


class Basis(msgspec.Struct):
    """What is known of a step before it runs."""

    command: str
    tool: str
    inputs: dict[str, str | None]
    aid: str | None
    """What its aid is made from: empty if it has no aid, and None if that is not known."""


class Record(msgspec.Struct):
    basis: Basis
    reads: Reads
    outputs: dict[str, str]
    """Their hashes. An aid that nothing has needed yet has none."""


class _Origin(msgspec.Struct):
    """The part of an aid's record that the steps that use it read."""

    origin: str


class _AidRecord(Record):
    origin: str


@dataclass(frozen=True)
class Start:
    basis: Basis
    time: int
    """By the file system's clock."""
    stamps: list[Stamp | None]


class Ledger:
    def __init__(self, build_dir: Path, hashes: FileHashes) -> None:
        self._folder = build_dir / "ledger"
        self.hashes = hashes
        self.survey = Survey(hashes)

    def find(self, step: Step) -> Record | None:
        try:
            return msgspec.json.decode(self._path(step.outputs[0]).read_bytes(), type=Record)
        except (OSError, ValueError, msgspec.DecodeError):
            return None

    def why(self, step: Step, *, needs_outputs: bool = True) -> str | None:
        """Why the step is out of date, or None if it is not."""
        if not (record := self.find(step)):
            return "there is no record of a successful run"
        before, now = record.basis, self.basis(step)
        if before.tool != now.tool:
            return "the compiler or its environment changed"
        if before.command != now.command:
            return "its command changed"
        for path, hashed in now.inputs.items():
            if not hashed or before.inputs.get(path) != hashed:
                return f"{path} {'changed' if hashed else 'is gone'}"
        if now.aid is None or before.aid != now.aid:
            return "a precompiled header changed"
        if change := self.survey.change(step, record.reads):
            return change
        for path in step.outputs if needs_outputs else ():
            if path not in record.outputs:
                return "a step that uses it must run"
            if not (hashed := self.hashes.of(path)) or hashed != record.outputs[path]:
                return f"its output {path} {'was altered' if hashed else 'is missing'}"
        return None

    def basis(self, step: Step) -> Basis:
        command = digest(repr((step.commands, step.inputs, step.outputs, step.kernel)))
        inputs = {path: self.hashes.of(path) for path in step.inputs}
        return Basis(command, step.tool, inputs, self._origin(step.aid) if step.aid else "")

    def begin(self, step: Step) -> Start:
        """Forgets the step, which is about to run."""
        stamps = list(map(stamp_of, step.inputs))
        record = self._path(step.outputs[0])
        inventory.claim(record)
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_bytes(b"")
        return Start(self.basis(step), record.stat().st_ctime_ns, stamps)

    def witness(self, step: Step, start: Start, written: Mapping[str, Path]) -> Record | None:
        """The record of a run that has left its outputs and depfile in `written`.

        None if a file changed meanwhile, because nobody knows which text the compiler saw.
        """
        reads = Survey(self.hashes).take(step, written[step.depfile]) if step.depfile else Reads()
        stamps = map(stamp_of, (*reads.headers, *reads.candidates))
        if any(not stamp or stamp[-1] >= start.time for stamp in stamps) or start.basis.aid is None:
            return None
        if list(map(stamp_of, step.inputs)) != start.stamps:
            return None
        return Record(start.basis, reads, {path: digest(written[path].read_bytes()) for path in step.outputs})

    def keep(self, step: Step, record: Record) -> None:
        if step.is_aid:
            # Its bytes differ from run to run, and its headers are too many to list for every step that uses it.
            sources = record.basis.inputs | record.reads.headers
            named = sorted((step.places.named(path), hashed) for path, hashed in sources.items())
            origin = digest(repr((step.places.named_command(step.argv), step.tool, named)))
            record = _AidRecord(record.basis, record.reads, record.outputs, origin)
        write_file(self._path(step.outputs[0]), msgspec.json.encode(record))

    def _origin(self, aid: str) -> str | None:
        try:
            return msgspec.json.decode(self._path(aid).read_bytes(), type=_Origin).origin
        except (OSError, ValueError, msgspec.DecodeError):
            return None

    def _path(self, output: str) -> Path:
        return self._folder / f"{digest(output)[:32]}.json"
