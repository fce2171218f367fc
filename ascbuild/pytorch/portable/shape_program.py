"""Asks a package's program for output shapes, which an aclnn function expects its caller to know.

A request is a sequence of little-endian 64-bit integers and length-prefixed byte strings. An answer has one record a
line: a tag, a space, and the value in hexadecimal.
"""

import re
import struct
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .calls import Member, Question, Shapes
from .interface import Interface

_SECONDS = 60
_UNKNOWN_RANK = (-2,)
_SCALAR, _LIST = 1, 2
_STRUCT_CODES = {
    "bool": "?", "int": "q", "float": "f", "float16": "e", "float32": "f", "float64": "d",
    "int8": "b", "int16": "h", "int32": "i", "int64": "q", "uint8": "B", "uint16": "H", "uint32": "I", "uint64": "Q",
}  # fmt: skip
_UNSHAPED = ("no_shape", "unset_shape", "open_shape")


@dataclass(frozen=True)
class ShapeProgram:
    program: Path
    interface: Interface
    type: str
    attr_types: list[str]
    platform: dict[str, dict[str, Any]]
    ids: dict[str, int]
    """CANN's number for each dtype and format."""

    def __call__(self, questions: Sequence[Question]) -> list[Shapes | Exception]:
        answers: list[Shapes | Exception] = []
        # One that hangs leaves the rest unanswered.
        while len(answers) < len(questions):
            answers += map(self._shapes, self._run(b"".join(map(self._request, questions[len(answers) :]))))
        return answers

    def _run(self, requests: bytes) -> list[str]:
        with tempfile.TemporaryDirectory(prefix="shapes-") as folder:
            request, answer = Path(folder, "request"), Path(folder, "answer")
            request.write_bytes(requests)
            try:
                ran = subprocess.run([self.program, request, answer], capture_output=True, cwd=folder, check=False)
            except OSError as error:
                raise RuntimeError(f"cannot run {self.program}: {error.strerror}; install the wheel again") from None
            if not answer.exists():
                raise RuntimeError(f"{self.program} does not run here: {ran.stderr.decode(errors='replace').strip()}")
            return re.split(r"(?m)^ended \w+\n", answer.read_text())

    def _shapes(self, answer: str) -> Shapes | Exception:
        records = defaultdict(list)
        for line in answer.split("\n")[:-1]:
            tag, _, digits = line.partition(" ")
            records[tag].append(bytes.fromhex(digits[: len(digits) // 2 * 2]).decode(errors="replace").rstrip())
        if "done" in records:
            shapes = [tuple(map(int, record.split())) for record in records["shape"]]
            return tuple(tuple(one[1:] for one in shapes if one[0] == at) for at in range(len(self.interface.outputs)))
        stage = f"the shape inference of {self.interface.name}"
        if name := next((records[tag][0] for tag in _UNSHAPED if tag in records), None):
            return RuntimeError(f"nothing gives a shape for output '{name}'. {self.interface.shape_remedy}")
        outcome = "rejected these inputs" if "rejected" in records else "crashed, hung or cannot run without CANN"
        details = dict.fromkeys((*records["error"], *records["fault"], *records["unsupported"]))
        return RuntimeError("\n  ".join([f"{stage} {outcome}{':' * bool(details)}", *details]))

    def _request(self, question: Question) -> bytes:
        interface = self.interface
        types = interface.signatures[question.signature]
        outputs = [
            [Member(_UNKNOWN_RANK)] * count if output.updates is None else question.inputs[output.updates]
            for output, count in zip(interface.outputs, question.counts, strict=True)
        ]
        rows = zip(interface.tensor_names, [*question.inputs, *outputs], *types, strict=True)
        ports = [
            _text(name) + _sequence(self._tensor(member, dtype, layout) for member in members)
            for name, members, dtype, layout in rows
        ]
        sections = (
            _text(label) + _sequence(_text(key) + _text(str(value)) for key, value in figures.items())
            for label, figures in self.platform.items()
        )
        no_tiling, as_generated_call, no_origins = _integer(0), _integer(1), _integer(0) * 2
        return b"".join(
            (
                _integer(_SECONDS) + no_tiling + _sequence(sections) + _text(self.type),
                _sequence(ports[: len(interface.inputs)]) + _sequence(ports[len(interface.inputs) :]),
                _sequence(map(_attr, self.attr_types, question.attrs)) + as_generated_call + no_origins,
            )
        )

    def _tensor(self, member: Member, dtype: str, layout: str) -> bytes:
        has_values = member.values is not None and dtype in _STRUCT_CODES
        values = _integer(has_values) + (_packed(dtype, member.values or ()) if has_values else b"")
        return _integer(self.ids[dtype]) + _integer(self.ids[layout]) + _sequence(map(_integer, member.shape)) + values


def _integer(value: int) -> bytes:
    return struct.pack("<q", value)


def _sized(content: bytes) -> bytes:
    return _integer(len(content)) + content


def _text(value: str) -> bytes:
    return _sized(value.encode())


def _sequence(items: Iterable[bytes]) -> bytes:
    parts = list(items)
    return b"".join([_integer(len(parts)), *parts])


def _packed(kind: str, values: Sequence[Any]) -> bytes:
    # In native mode a number beyond float32 becomes infinite, as in C, and is no error.
    return _sized(struct.pack(f"{len(values)}{_STRUCT_CODES[kind]}", *(map(int, values) if "int" in kind else values)))


def _attr(kind: str, value: Any) -> bytes:
    if kind.startswith("list_"):
        return _integer(_LIST) + _integer(len(value)) + _packed(kind.removeprefix("list_"), value)
    return _integer(_SCALAR) + (_text(value) if kind == "str" else _packed(kind, [value]))
