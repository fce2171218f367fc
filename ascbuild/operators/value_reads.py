"""The inputs whose values an operator's host code reads."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ascbuild.operators.model import Target
from ascbuild.source import Reader
from ascbuild.source.scan import without_comments


def with_value_reads(reader: Reader, target: Target) -> Target:
    """The definition says so with `ValueDepend`, or a registration with `[Tiling]InputsDataDependency`."""
    registered = {
        _index(word, reader, source, target.host_include_dirs)
        for source in target.host_sources
        for op_type, word in reader.scan(source).value_reads
        if op_type == target.operator.type
    }
    read = (tensor.name for index, tensor in enumerate(target.inputs) if tensor.value_dependent or index in registered)
    return replace(target, read_by_host=tuple(read))


def _index(word: str, reader: Reader, source: Path, include_dirs: Sequence[Path]) -> int | None:
    """The word is a number, or a constant that the file or one of its headers sets to one."""
    if number := re.match(r"\d+", word):
        return int(number[0])
    for file in reader.closure([source], include_dirs):
        if found := re.search(rf"\b{word}(?:\s*[={{]\s*|[ \t]+)(\d+)", without_comments(file.read_bytes())):
            return int(found[1])
    return None
