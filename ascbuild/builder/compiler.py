"""Finding this machine's C++ compiler, and the flags that the CPU toolchain gives it."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ascbuild import reads, records
from ascbuild.capacity import is_tuned, this_cpu
from ascbuild.errors import UnavailableError
from ascbuild.files import digest
from ascbuild.hosts.runner import processes
from ascbuild.resources import CPU_TOOLCHAIN, table_reader

# These change what a compiler finds or runs, so they are part of its identity.
_ENVIRONMENT = ("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "LD_RUN_PATH")
# What `-v` lists, with the folders that do not exist yet.
_INCLUDE_DIR = re.compile(
    r'^ignoring nonexistent directory "(.*)"$|^ (.*)$(?=(?:\n .*)*\nEnd of search list)', re.MULTILINE
)
ENGLISH = {"LC_ALL": "C.UTF-8", "LANGUAGE": ""}
"""For a tool whose messages are parsed."""
_REMEDY = "Install g++ 11 or clang 14, or newer, or set CXX to one."


class _Family(msgspec.Struct, forbid_unknown_fields=True):
    oldest: int
    precompile_flags: tuple[str, ...]
    flags: tuple[str, ...]
    kernel_flags: tuple[str, ...]
    watch_flags: tuple[str, ...]
    prebuilt_flags: tuple[str, ...] = ()


class Description(msgspec.Struct, forbid_unknown_fields=True):
    compilers: tuple[str, ...]
    common_flags: tuple[str, ...]
    kernel_flags: tuple[str, ...]
    library_flags: tuple[str, ...]
    debug_flags: tuple[str, ...]
    host_flags: tuple[str, ...]
    launcher_flags: tuple[str, ...]
    runtime_flags: tuple[str, ...]
    program_flags: tuple[str, ...]
    ascend_flags: tuple[str, ...]
    families: dict[str, _Family]


description = table_reader(CPU_TOOLCHAIN / "toolchain.toml", Description)


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]
    family: str
    version: str
    fingerprint: str
    include_dirs: tuple[str, ...] = ()
    """Where it looks for headers unasked: those of the system, and of $CPATH."""

    @property
    def argv(self) -> tuple[str, ...]:
        """The start of every command line."""
        return (*self.command, *description().common_flags, *description().families[self.family].flags)

    def identity(self, argv: Sequence[str]) -> str:
        return self.fingerprint + (this_cpu() if is_tuned(argv) else "")

    def __str__(self) -> str:
        return f"{self.family} {self.version}"


class NoCompilerError(UnavailableError):
    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.cause}. {_REMEDY}"


def find_compiler(cache_dir: Path) -> Compiler:
    """The compiler that $CXX names, else the first on PATH that is new enough. A known one is not started again."""
    if named := os.environ.get("CXX", "").strip():
        try:
            words = [named] if shutil.which(named) else shlex.split(named)
        except ValueError as error:
            raise NoCompilerError(f"CXX cannot be read as a command ({error})") from None
        if not (path := shutil.which(words[0])):
            raise NoCompilerError(f"CXX names '{words[0]}', which is not a program on this machine")
        return _identify((str(Path(path).absolute()), *words[1:]), cache_dir)
    failure = NoCompilerError(f"no C++ compiler on PATH (looked for {', '.join(description().compilers)})")
    for path in filter(None, map(shutil.which, description().compilers)):
        try:
            return _identify((str(Path(path).absolute()),), cache_dir)
        except NoCompilerError as error:
            failure = error
    raise failure


def _identify(command: tuple[str, ...], cache_dir: Path) -> Compiler:
    # Any word may be a program, as in `ccache g++`.
    programs = list(filter(None, map(shutil.which, command)))
    settings = [os.environ.get(name) for name in _ENVIRONMENT]
    record = cache_dir / f"compiler-{digest(repr((command, programs, settings, this_cpu())))[:16]}"
    compiler = records.remembered(record, Compiler, lambda: _probe(command, programs, settings))
    if int(compiler.version.split(".")[0]) < description().families[compiler.family].oldest:
        raise NoCompilerError(f"{command[0]} is {compiler}, which is too old")
    return compiler


def _probe(command: tuple[str, ...], programs: list[str], settings: list[str | None]) -> Compiler:
    def ask(*arguments: str) -> tuple[str, str]:
        try:
            done = processes.run([*command, *arguments], os.environ | ENGLISH, timeout=60)
        except OSError:
            return "", ""
        return done.stdout.strip(), done.stderr

    macros, log = ask("-x", "c++", "-dM", "-E", "-v", "-")
    if not (identity := read_version(macros)):
        raise NoCompilerError(f"{shlex.join(command)} does not work as a C++ compiler")
    # An upgrade can change these while the driver stays the same. The macros tell which instructions it uses unasked.
    helpers = (shutil.which(ask(f"-print-prog-name={name}")[0]) for name in ("cc1plus", "as", "ld"))
    libraries = (ask(f"-print-file-name={name}")[0] for name in ("libstdc++.so", "libc.so.6"))
    hashes = list(map(reads.hash_of, (*programs, *filter(None, helpers), *filter(os.path.isabs, libraries))))
    include_dirs = tuple(absent or present for absent, present in _INCLUDE_DIR.findall(log))
    return Compiler(command, *identity, digest(repr((command, settings, macros, hashes))), include_dirs)


def read_version(definitions: str) -> tuple[str, str] | None:
    """A compiler's family and version, from what `-dM -E` prints."""
    macros = {words[1]: words[2] for words in map(str.split, definitions.splitlines()) if words[2:]}
    for family, parts in (
        ("clang", ("__clang_major__", "__clang_minor__")),
        ("gcc", ("__GNUC__", "__GNUC_MINOR__")),
    ):
        if parts[0] in macros:
            return family, ".".join(macros[part] for part in parts)
    return None
