"""One source to one object file."""

import argparse
import gc
import os
import re
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from ascbuild.builder.translator import sides
from ascbuild.builder.translator.host_pass import merged
from ascbuild.builder.translator.kernels import KernelOptions, types_of
from ascbuild.builder.translator.preprocessed import ENCODING, MARKER, Preprocessed, SourceError
from ascbuild.builder.translator.stubs import header
from ascbuild.builder.translator.translation import translate, with_arrays_in_ub
from ascbuild.kernel_types import ASKS_FOR_SIDE, CUBE_ONLY_TYPES, CUBE_TYPES

_MACRO = re.compile(r"^#(?:undef|define) (\w+)", re.MULTILINE)
# What `-dI` leaves of an include that the preprocessor followed, and the marker of the file that it found.
_FOLLOWED_INCLUDE = re.compile(r'^#include [<"]([^>"\n]+)[>"].*\n(?:# .*"[ 34]*\n|\n)*# 1 "(.*)" 1', re.MULTILINE)
_INCLUDE = re.compile(r"^#include.*", re.MULTILINE)
_NAME = re.compile(r"\b[A-Za-z_]\w*", re.ASCII)
_NEVER_MACROS = {
    *("defined", "and", "or", "not", "xor", "compl", "bitand", "bitor"),
    *("and_eq", "or_eq", "not_eq", "xor_eq"),
}


class _CompilerError(Exception):
    """The compiler has printed why. The argument is its exit status."""


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    # It would look over millions of tokens again and again, and this process is short.
    gc.disable()
    try:
        _compile(options)
    except SourceError as error:
        sys.stderr.buffer.write(f"{error}\n".encode(ENCODING))
        return 1
    except _CompilerError as error:
        status: int = error.args[0]
        if status < 0:
            os.kill(os.getpid(), -status)
        return status
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="ascbuild's translator", allow_abbrev=False)
    for name in ("source", "output", "prelude"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--chip", help="a program's. An operator has none, and only its arrays are rewritten")
    parser.add_argument("--macros", required=True, help="a header that follows the prelude")
    parser.add_argument("--host-macros", help="one that follows it in the host's pass, if host code is to run")
    parser.add_argument("--ours", action="append", default=[], help="a folder of headers that are not rewritten")
    parser.add_argument("--include", action="append", default=[], help="a header of the user's to start with")
    parser.add_argument("--depfile")
    parser.add_argument("--stubs", help="a header to write, which declares aclrtlaunch_NAME for each kernel")
    parser.add_argument("--workspace-from-end", type=int, default=0)
    for name in ("clang", "split-cores", "auto-sync", "cleans-at-end"):
        parser.add_argument(f"--{name}", action="store_true")
    parser.add_argument("compiler", nargs="+")
    return parser


def _compile(options: argparse.Namespace) -> None:
    kernels = KernelOptions(options.split_cores, options.auto_sync, options.cleans_at_end, options.workspace_from_end)
    # Device code and our own headers may object to the host's pass, which takes nothing from them.
    for_host = cache(lambda: _preprocess(options, ["-include", options.host_macros, "-dI"], is_lenient=True))
    source = _read(options, for_host)
    found = types_of(source, kernels).values() if options.chip else ()
    types, is_open = {one.name for one in found}, any(one.is_open for one in found)
    if types.isdisjoint(CUBE_TYPES) or not (is_open or ASKS_FOR_SIDE in sides.signs_of(source, in_comments=True)):
        _build(options, source, kernels, options.output)
        return
    listed = source.files
    for_cube = _read(options, for_host, "-include", f"{options.ours[0]}/ascbuild/program/cube_side.h")
    if options.depfile:
        _extend_rule(Path(options.depfile), listed - for_cube.files)
    if types <= CUBE_ONLY_TYPES and not is_open:
        _build(options, for_cube, kernels, options.output)
        return
    kernels = kernels._replace(source_id=zlib.crc32(" ".join(source.tokens.words).encode(ENCODING)))
    with tempfile.TemporaryDirectory(dir=Path(options.output).parent) as folder:
        vector, cube = f"{folder}/vector.o", f"{folder}/cube.o"
        _build(options, for_cube, kernels._replace(side="Cube"), cube, *sides.SECTION_FLAGS * is_open)
        multiplying = sides.multiplying_kernels(_run(["objdump", "-t", "-r", cube], "")) if is_open else ""
        _build(options, source, kernels._replace(side="Vector", multiplying=multiplying), vector)
        # The host's objects are made once, by the vector side.
        once = (f"--remove-section={name}" for name in (".init_array", ".fini_array"))
        _run(sides.localizing(cube, *once, *sides.sharing(_run(["nm", "-P", cube], ""))), "")
        _run(["ld", "-r", vector, cube, "-o", options.output], "")


def _build(options: argparse.Namespace, source: Preprocessed, kernels: KernelOptions, output: str, *own: str) -> None:
    if options.chip:
        text, stubs = translate(source, kernels, has_stubs=bool(options.stubs), is_clang=options.clang)
        text += f'\nextern "C" const char ascbuild_chip[] = "{options.chip}";\n'
    else:
        text, stubs = with_arrays_in_ub(source, is_clang=options.clang), []
    language = ["-x", "c++-cpp-output"]
    if options.clang:
        # It reads a precompiled header only with the macros in it, which must not expand a second time.
        names = sorted(set(_NAME.findall(text)) - _NEVER_MACROS)
        text = "".join(f"#undef {name}\n" for name in names) + text
        language = ["-include", options.prelude, "-x", "c++"]
    flags = sides.cube_flags(options.clang) if kernels.side == "Cube" else []
    _run([*options.compiler, *flags, *own, *language, "-c", "-", "-o", output], text)
    if options.stubs and kernels.side != "Cube":
        Path(options.stubs).write_text(header(stubs), ENCODING)


def _read(options: argparse.Namespace, for_host: Callable[[], Preprocessed], *side: str) -> Preprocessed:
    listing = ["-MD", "-MF", options.depfile, "-MT", "output"] if options.depfile else []
    device = _preprocess(options, [*side, *listing])
    if not (options.host_macros and _asks_for_side(device, Path(options.host_macros))):
        return device
    host = for_host()
    if host.tokens.words == device.tokens.words and host.libraries <= device.libraries:
        return device
    followed = _FOLLOWED_INCLUDE.finditer(host.tokens.text)
    headers = [one[1] for one in followed if host.is_users(one.start()) and one[2] in host.libraries - device.libraries]
    if includes := [word for name in headers for word in ("-include", os.fsdecode(name.encode(ENCODING)))]:
        device = _preprocess(options, [*side, *includes, *listing])
    if options.depfile:
        _extend_rule(Path(options.depfile), host.files - device.files)
    return Preprocessed(_INCLUDE.sub("", merged(device, host)), device.our_folders)


def _preprocess(options: argparse.Namespace, flags: Sequence[str], *, is_lenient: bool = False) -> Preprocessed:
    own_includes = [word for name in options.include for word in ("-include", name)]
    argv = [*options.compiler, "-E", *["-fpch-preprocess"] * (not options.clang), "-include", options.prelude]
    text = _run(
        [*argv, "-include", options.macros, *flags, *own_includes, "-x", "c++", options.source],
        "",
        is_lenient=is_lenient,
    )
    if options.clang:
        # It has spelled out the prelude, which is far faster to read precompiled.
        name = _as_bytes(Path(options.macros).name)
        start = next(marker.start() for marker in MARKER.finditer(text) if marker[2].endswith(name))
        text = "".join((text[: text.index("\n")], '\n# 1 "<built-in>" 1\n', text[start:]))
    return Preprocessed(text, list(map(_as_bytes, options.ours)))


def _asks_for_side(source: Preprocessed, host_macros: Path) -> bool:
    """Whether one of the user's files has a macro that tells the two passes apart."""
    names = [name.encode() for name in _MACRO.findall(host_macros.read_text())]
    return any(name in text for text in source.texts for name in names)


def _extend_rule(depfile: Path, paths: set[str]) -> None:
    words = (re.sub("([ #])", r"\\\1", path).replace("$", "$$") for path in sorted(paths) if path.startswith("/"))
    depfile.write_text(" ".join((depfile.read_text(ENCODING).rstrip(), *words)) + "\n", ENCODING)


def _as_bytes(path: str) -> str:
    return os.fsencode(path).decode(ENCODING)


def _run(argv: Sequence[str], text: str, *, is_lenient: bool = False) -> str:
    """If it `is_lenient`, only an error that cuts the output short counts."""
    is_read = is_lenient or argv[0] == "objdump"
    environment = os.environ | {"LC_ALL": "C.UTF-8", "LANGUAGE": ""} if is_read else None
    errors = subprocess.PIPE if is_lenient else None
    try:
        done = subprocess.run(argv, input=text.encode(ENCODING), stdout=subprocess.PIPE, stderr=errors, env=environment)
    except FileNotFoundError:
        sys.stderr.write(f"error: {argv[0]} is not on PATH; a mixed kernel needs binutils\n")
        raise _CompilerError(1) from None
    if done.returncode and not (is_lenient and done.returncode == 1 and b"fatal error: " not in done.stderr):
        sys.stderr.buffer.write(done.stderr or b"")
        raise _CompilerError(done.returncode)
    return done.stdout.decode(ENCODING)
