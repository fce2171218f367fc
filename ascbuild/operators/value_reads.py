"""The inputs that an operator's registrations ask the values of, with `[Tiling]InputsDataDependency`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ascbuild.source import Reader
from ascbuild.source.scan import without_comments


def registered_indices(reader: Reader, op_type: str, sources: Sequence[Path], include_dirs: Sequence[Path]) -> set[int]:
    indices = set()
    for source in sources:
        for word in (word for op, word in reader.scan(source).value_reads if op == op_type):
            if (index := next(_values(word, reader, source, include_dirs), None)) is not None:
                indices.add(index)
    return indices


def _values(word: str, reader: Reader, source: Path, include_dirs: Sequence[Path]) -> Iterator[int]:
    """The word is a number, or a constant that the file or one of its headers sets to one."""
    if number := re.match(r"\d+", word):
        yield int(number[0])
    for file in reader.closure([source], include_dirs):
        if found := re.search(rf"\b{word}(?:\s*[={{]\s*|[ \t]+)(\d+)", without_comments(file.read_bytes())):
            yield int(found[1])
