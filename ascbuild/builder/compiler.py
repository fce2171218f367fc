"""Finding this machine's C++ compiler, and the flags that the CPU toolchain gives it."""

import os
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from ascbuild.capacity import is_tuned, this_cpu
from ascbuild.errors import UnavailableError
from ascbuild.files import FileHashes, digest, write_file
from ascbuild.hosts.runner import processes
from ascbuild.resources import CPU_TOOLCHAIN

# These change what a compiler finds or runs, so they are part of its identity.
_ENVIRONMENT = ("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "LD_RUN_PATH")
_REMEDY = "Install g++ 11 or clang 14, or newer, or set CXX to one."


class _Family(msgspec.Struct, forbid_unknown_fields=True):
    oldest: int
    precompile_flags: tuple[str, ...]
    flags: tuple[str, ...]
    kernel_flags: tuple[str, ...]
    watch_flags: tuple[str, ...]


class Description(msgspec.Struct, forbid_unknown_fields=True):
    compilers: tuple[str, ...]
    common_flags: tuple[str, ...]
    kernel_flags: tuple[str, ...]
    library_flags: tuple[str, ...]
    debug_flags: tuple[str, ...]
    host_flags: tuple[str, ...]
    launcher_flags: tuple[str, ...]
    families: dict[str, _Family]


@cache
def description() -> Description:
    return msgspec.toml.decode((CPU_TOOLCHAIN / "toolchain.toml").read_bytes(), type=Description)


@dataclass(frozen=True)
class _Probe:
    family: str
    version: str
    helpers: tuple[str, ...]
    """The programs and libraries that the driver uses, which an upgrade can change while the driver stays the same."""
    macros: str
    """A digest of those that it predefines, which tell the instructions that it uses unasked."""


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]
    family: str
    version: str
    fingerprint: str

    @property
    def argv(self) -> tuple[str, ...]:
        """The start of every command line."""
        return (*self.command, *description().common_flags, *description().families[self.family].flags)

    def identity(self, argv: Sequence[str]) -> str:
        return self.fingerprint + (this_cpu() if is_tuned(argv) else "")

    def __str__(self) -> str:
        return f"{self.family} {self.version}"


def find_compiler(cache_dir: Path) -> Compiler:
    """The compiler that $CXX names, else the first on PATH that is new enough. A known one is not started again."""
    if named := os.environ.get("CXX", "").strip():
        try:
            words = [named] if shutil.which(named) else shlex.split(named)
        except ValueError as error:
            raise UnavailableError(f"CXX cannot be read as a command ({error}). {_REMEDY}") from None
        if not (path := shutil.which(words[0])):
            raise UnavailableError(f"CXX names '{words[0]}', which is not a program on this machine. {_REMEDY}")
        return _identify((str(Path(path).absolute()), *words[1:]), cache_dir)
    failure = UnavailableError(f"no C++ compiler on PATH (looked for {', '.join(description().compilers)}). {_REMEDY}")
    for path in filter(None, map(shutil.which, description().compilers)):
        try:
            return _identify((str(Path(path).absolute()),), cache_dir)
        except UnavailableError as error:
            failure = error
    raise failure


def _identify(command: tuple[str, ...], cache_dir: Path) -> Compiler:
    hashes = FileHashes(cache_dir / "hashes.json")
    # Any word may be a program, as in `ccache g++`.
    programs = [hashes.of(path) for path in map(shutil.which, command) if path]
    identity = digest(repr((command, programs, [os.environ.get(name) for name in _ENVIRONMENT])))
    record = cache_dir / f"compiler-{digest(identity + this_cpu())[:16]}.json"
    try:
        probe = msgspec.json.decode(record.read_bytes(), type=_Probe)
    except (OSError, msgspec.DecodeError):
        probe = _probe(command)
        write_file(record, msgspec.json.encode(probe))
    if int(probe.version.split(".")[0]) < description().families[probe.family].oldest:
        raise UnavailableError(f"{command[0]} is {probe.family} {probe.version}, which is too old. {_REMEDY}")
    fingerprint = digest(repr((identity, probe.macros, [hashes.of(helper) for helper in probe.helpers])))
    hashes.save()
    return Compiler(command, probe.family, probe.version, fingerprint)


def _probe(command: tuple[str, ...]) -> _Probe:
    def ask(*arguments: str) -> str:
        try:
            return processes.run([*command, *arguments], timeout=60).stdout
        except OSError:
            return ""

    if not (identity := read_version(macros := ask("-x", "c++", "-dM", "-E", "-"))):
        raise UnavailableError(f"{shlex.join(command)} does not work as a C++ compiler. {_REMEDY}")
    helpers = (shutil.which(ask(f"-print-prog-name={name}").strip()) for name in ("cc1plus", "as", "ld"))
    libraries = (ask(f"-print-file-name={name}").strip() for name in ("libstdc++.so", "libc.so.6"))
    return _Probe(*identity, (*filter(None, helpers), *filter(os.path.isabs, libraries)), digest(macros))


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
