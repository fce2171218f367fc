"""`compile_commands.json`, with which clangd reads an operator's files against our headers.

The build's own commands would not serve: they compile a generated wrapper, not the file that is open, and they name
precompiled headers or a device compiler that clangd cannot use.
"""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import msgspec

from ascbuild.builder.build import BuiltJob
from ascbuild.builder.compiler import description
from ascbuild.builder.cpu import SPELLINGS
from ascbuild.builder.templates import render
from ascbuild.builder.wrappers import wrapper_source
from ascbuild.errors import AscbuildError
from ascbuild.files import digest, write_file, write_files
from ascbuild.includes import IncludeScanner
from ascbuild.operators.model import Kernel, TilingKey
from ascbuild.resources import CPU_INCLUDE, RESERVED, forwarding_headers, json_include
from ascbuild.socs import Soc, foreign_arch_folders
from ascbuild.source.rules.table import table

# Any other option may be one that only g++ or the device compiler knows.
_PORTABLE_FLAG = re.compile(r"-[DUI].|-std=")
_UNREAD_KERNEL = Kernel((), (), False, ())


class _Entry(msgspec.Struct):
    directory: str
    file: str
    arguments: list[str]


def write_compile_commands(jobs: Sequence[BuiltJob], build_dir: Path) -> list[Path]:
    """Files that these jobs do not use keep their entries. A file that several use takes the first one's.

    While the paths that it returns stay as they are, so does all that was written.
    """
    database, folder = build_dir / "compile_commands.json", build_dir / "editor"
    write_files((f"{build_dir}/{SPELLINGS}/{name}", text) for name, text in forwarding_headers().items())
    try:
        old = {entry.file: entry for entry in msgspec.json.decode(database.read_bytes(), type=list[_Entry])}
    except (OSError, msgspec.DecodeError):
        old = {}
    scanner = IncludeScanner()
    entries = old | {entry.file: entry for built in reversed(jobs) for entry in _entries(built, folder, scanner)}
    if entries != old or not old:
        lines = [msgspec.json.encode(entries[file]) for file in sorted(entries) if Path(file).exists()]
        write_file(database, b"[\n" + b",\n".join(lines) + b"\n]\n")
    return [database, folder]


def _entries(built: BuiltJob, folder: Path, scanner: IncludeScanner) -> Iterator[_Entry]:
    """The host's, then the kernel's, which replace them for a header that both sides include."""
    job, target = built.job, built.job.target
    spellings, foreign = folder.parent / SPELLINGS, foreign_arch_folders(job.soc)
    common = ["clang++", *description().common_flags, *description().families["clang"].flags]
    common = [flag for flag in common if flag != "-w"] + ["-isystem", str(CPU_INCLUDE)]
    own = list(filter(_PORTABLE_FLAG.match, job.settings.flags))
    host = [
        *dict.fromkeys(target.host_options()),
        *own,
        *_includes(spellings / RESERVED, *target.host_include_dirs, spellings),
        "-include",
        "ascbuild/host/prelude.h",
    ]
    host.append(f"-idirafter{json_include()}")
    kernel = ["-fno-exceptions", "-fno-rtti"]
    kernel += [f"-D{name}={value}" for name, value in (job.soc.kernel_macros | job.variants[0].macros).items()]
    kernel += [*(option for option in target.kernel_options if option.startswith(("-D", "-U"))), *own]
    kernel += [*_includes(*target.kernel_include_dirs, spellings), "-include", _preamble(built, folder)]
    for sources, include_dirs, flags in (
        (target.host_sources, target.host_include_dirs, host),
        ((target.entry_file,), target.kernel_include_dirs, kernel),
    ):
        for name in scanner.reached(list(map(str, sources)), tuple(map(str, include_dirs))):
            file = Path(os.path.normpath(name))
            if file in sources or (file.is_relative_to(target.operator.path) and file.parent.name not in foreign):
                arguments = [*common, *flags, "-x", "c++" if file in sources else "c++-header", "-c", str(file)]
                # JSON cannot hold a path that is not UTF-8.
                if "".join(arguments).isprintable():
                    yield _Entry(str(target.operator.path), str(file), arguments)


def _includes(*folders: Path) -> list[str]:
    return [f"-I{folder}" for folder in dict.fromkeys(folders)]


def _preamble(built: BuiltJob, folder: Path) -> str:
    """A header with all that precedes the entry file in a build for the CPU."""
    job, operator = built.job, built.job.target.operator
    header = folder / f"{operator.name}-{digest(str(operator.path))[:8]}-{job.soc.name}.h"
    kernel = built.kernels.get(job.variants[0])
    # A kernel with a syntax error cannot be read, and what was known before is then the best guess.
    if kernel or not header.exists():
        kernel = kernel or _UNREAD_KERNEL
        try:
            source = wrapper_source(job, kernel, list(kernel.keys or [TilingKey(0)]))
        except AscbuildError:  # The build has reported it.
            return "ascbuild/kernel/prelude.h"
        write_file(header, _warnings(job.soc) + source.partition(f'#include "{job.target.entry_file}"')[0])
    return str(header)


@cache
def _warnings(soc: Soc) -> str:
    """A rule that does not hold on this SoC says nothing."""
    shown = {name: rule for name, rule in table().rules.items() if rule.in_editor is not None}
    says = {
        name: rule.says.format(*rule.in_editor or (), soc=soc.name) * rule.holds(soc.name, "core")
        for name, rule in shown.items()
    }
    return render("reader/editor.h.j2", rules=says)
