"""What planning must know of a unit's text. It is a guess, which does not evaluate `#if`."""

import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass
from pathlib import Path

from ascbuild import reads
from ascbuild.builder.cpu import THREADS
from ascbuild.builder.programs.options import Options
from ascbuild.builder.translator.brackets import has_brackets
from ascbuild.errors import OperatorError
from ascbuild.includes import INCLUDE, IncludeScanner
from ascbuild.kernel_types import ASKS_FOR_SIDE, inferred_type, signs_in
from ascbuild.resources import forwarding_headers

_CUBE_KERNEL = re.compile(rb"__cube__|__mix__\s*\(\s*1|KERNEL_TYPE_(?:MIX_)?AIC_")
_STUB_HEADER = re.compile(r"aclrtlaunch_\w+\.h")


@dataclass(frozen=True)
class Survey:
    files: tuple[Path, ...]
    """The source, and the user's headers that it may include."""
    with_launches: tuple[Path, ...]
    has_threads: bool
    may_spin: bool
    """A thread that waits for a volatile flag lets the others run only in a watched build."""
    uses_host_api: bool
    """That of tiling, which is a library of its own."""
    stub_headers: tuple[str, ...]
    has_cube_side: bool
    """It has code that only cube cores compile."""


def survey(source: Path, options: Options, scanner: IncludeScanner) -> Survey:
    if not reads.is_file(source):
        raise OperatorError(f"{source} is among the program's sources, and there is no such file")
    starts = [str(source), *(name for name in options.includes if name.startswith("/") and reads.is_file(name))]
    files = map(Path, scanner.reached(starts, tuple(map(str, options.include_dirs))))
    texts = {file: reads.read(file) for file in files}
    for file in (file for file, text in texts.items() if text.startswith((BOM_UTF16_LE, BOM_UTF16_BE))):
        raise OperatorError(f"{file} is saved as UTF-16, which no compiler reads; save it as UTF-8")
    included = {os.fsdecode(quoted or angled) for text in texts.values() for _, quoted, angled in INCLUDE.findall(text)}
    signs = signs_in((whole := b"\n".join(texts.values())).decode(errors="replace"))
    return Survey(
        tuple(texts),
        tuple(file for file, text in texts.items() if b"<<<" in text or has_brackets(text.decode("latin-1"))),
        options.is_simt or any(map(THREADS.search, texts.values())),
        any(b"volatile" in text for text in texts.values()),
        any("ascbuild/host/" in forwarding_headers().get(name, "") for name in included),
        tuple(sorted(filter(_STUB_HEADER.fullmatch, included))),
        ASKS_FOR_SIDE in signs and bool(_CUBE_KERNEL.search(whole) or inferred_type(signs)),
    )
