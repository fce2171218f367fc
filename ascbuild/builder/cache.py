"""The shared cache: the outputs of steps, for any checkout whose sources have the same content.

A key covers all that is known before a step runs. Each entry under it lists the headers that one run read, and is a
hit only if this checkout would read the same. An entry is one file, written by rename and verified when it is read:
a line with the hash of the next, a line of JSON, then the outputs. So nothing is ever locked.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from ascbuild import inventory
from ascbuild.builder.cache_space import CacheSpace
from ascbuild.builder.ledger import Basis, Ledger, Record
from ascbuild.builder.places import Places
from ascbuild.builder.step import Step
from ascbuild.files import digest, replacing
from ascbuild.reads import NO_STAMP, Reads

_FORMAT = 2
# Every edit of a header adds an entry under the same key, and a miss reads them all.
_ENTRIES_PER_KEY = 32
_NAMES_FILE = re.compile(r'^(#include "|#line \d+ ")([^"\n]*)', re.MULTILINE)


class _Output(msgspec.Struct):
    size: int
    sha256: str
    is_program: bool


class _Entry(msgspec.Struct):
    key: str
    reads: Reads
    outputs: list[_Output]


class _DamagedError(Exception):
    pass


class Content(NamedTuple):
    data: bytes
    sha256: str
    is_program: bool = False


def look_up(space: CacheSpace, key: str, places: Places) -> tuple[Reads, list[Content]] | None:
    """An entry that read what this checkout has."""
    for path in space.entries(key) if space.limit else ():
        try:
            with path.open("rb") as stream:
                entry = _read_entry(stream, key)
                reads = entry.reads.translated(places.real)
                if reads.change():
                    continue
                contents = [_read_content(stream, output) for output in entry.outputs]
        except _DamagedError:
            with suppress(OSError):
                path.unlink()
        except OSError:
            # It was trimmed meanwhile.
            continue
        else:
            with suppress(OSError):
                os.utime(path)
            return reads, contents
    return None


def deposit(space: CacheSpace, key: str, places: Places, reads: Reads, contents: Sequence[Content]) -> None:
    # In a copy of the tree, an include by full path would still lead to this one.
    if not space.limit or any(places.named(name) != name for name in reads.names):
        return
    reads = reads.translated(places.named)
    outputs = [_Output(len(data), sha256, is_program) for data, sha256, is_program in contents]
    head = msgspec.json.encode(_Entry(key, reads, outputs))
    parts = [digest(head).encode(), b"\n", head, b"\n", *(content.data for content in contents)]
    for old in space.entries(key)[_ENTRIES_PER_KEY - 1 :]:
        old.unlink(missing_ok=True)
    space.add(space.shard(key) / f"{key}-{digest(msgspec.json.encode(reads))[:16]}", parts)


class Cache:
    def __init__(self, space: CacheSpace, ledger: Ledger) -> None:
        self._space, self._ledger = space, ledger

    def restore(self, step: Step, *, needs_outputs: bool = True) -> bool:
        """True if the step is now up to date."""
        basis = self._ledger.basis(step)
        key = self._key(step, basis, needs_outputs)
        if not (found := key and look_up(self._space, key, step.places)):
            return False
        try:
            self._ledger.keep(step, Record(basis, found[0], _unpack(found[1], step)))
        except OSError:
            # The build's disk is full, which running the step will report.
            return False
        return True

    def store(self, step: Step, record: Record) -> None:
        """An aid is also stored without its outputs, for installs elsewhere, which cannot use them."""
        for with_outputs in (True, False) if step.is_aid else (True,):
            if not (key := self._key(step, record.basis, with_outputs)):
                return
            # The hashes are those of the run, so an output that has been altered since is never restored.
            contents = [
                Content(Path(file).read_bytes(), record.outputs.digests[file], os.access(file, os.X_OK))
                for file in step.outputs * with_outputs
            ]
            deposit(self._space, key, step.places, record.headers, contents)

    def _key(self, step: Step, basis: Basis, with_outputs: bool) -> str | None:
        if not (step.is_shared and self._space.limit) or basis.aid is None:
            return None
        hashes = basis.inputs.digests
        inputs = [_named_hash(step, path, hashed) if step.depfile else hashed for path, hashed in hashes.items()]
        # An aid holds the real paths of its headers.
        bound = step.inputs if step.is_aid and with_outputs else ()
        command = step.places.named_command(step.argv)
        return digest(repr((_FORMAT, command, basis.tool, inputs, basis.aid, bound)))[:40] if all(inputs) else None


def _named_hash(step: Step, source: str, hashed: str) -> str | None:
    """A generated source names the user's by its full path."""
    try:
        text = Path(source).read_bytes()
    except OSError:
        return None
    if digest(text) != hashed:
        return None
    return digest(_NAMES_FILE.sub(lambda found: found[1] + step.places.named(found[2]), os.fsdecode(text)))


def _read_entry(stream: BinaryIO, key: str) -> _Entry:
    seal, head = stream.readline().rstrip(b"\n"), stream.readline().rstrip(b"\n")
    if seal != digest(head).encode() or (entry := msgspec.json.decode(head, type=_Entry)).key != key:
        raise _DamagedError
    return entry


def _read_content(stream: BinaryIO, output: _Output) -> Content:
    if digest(data := stream.read(output.size)) != output.sha256:
        raise _DamagedError
    return Content(data, output.sha256, output.is_program)


def _unpack(contents: Sequence[Content], step: Step) -> Reads:
    """The outputs that it wrote. Any others are removed, since they are of an older run."""
    for old in map(Path, step.outputs[len(contents) :]):
        inventory.claim(old)
        old.unlink(missing_ok=True)
    for path, content in zip(step.outputs, contents, strict=False):
        with replacing(Path(path)) as temporary:
            temporary.touch(0o777 if content.is_program else 0o666)
            temporary.write_bytes(content.data)
    return Reads.of({path: (one.sha256, NO_STAMP) for path, one in zip(step.outputs, contents, strict=False)})
