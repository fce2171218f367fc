"""One command of a build, as data."""

from collections.abc import Mapping
from dataclasses import dataclass

from ascbuild.builder.places import Places


@dataclass(frozen=True)
class KernelCheck:
    """A step's outputs are a device binary and its kernel JSON, which must agree."""

    keys: tuple[int, ...] = ()
    """Those that the JSON must list, where they are known beforehand."""
    draft: str = ""
    """When no tool writes the JSON: all of it but the binary's hash and the tiling size, which the log gives."""


@dataclass(frozen=True)
class Step:
    """A command. An argument that equals an output is written under another name, and renamed on success."""

    label: str
    argv: tuple[str, ...]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    tool: str
    """A fingerprint of the programs that run, and of their environment."""
    depfile: str | None = None
    """Where the command lists the headers that it read, in make's syntax."""
    search_dirs: tuple[str, ...] = ()
    """Where a new header could take the place of one that was read."""
    system_dirs: tuple[str, ...] = ()
    """Likewise, but the compiler looks there unasked."""
    then: tuple[tuple[str, ...], ...] = ()
    """Commands that follow `argv` while each succeeds, for tools that change a file in place."""
    environment: tuple[tuple[str, str], ...] = ()
    """Laid over the host's variables. What matters in it is part of `tool`."""
    folder: str | None = None
    """Where the commands run."""
    empties_folder: bool = False
    """The folder is the step's own, and starts empty."""
    kernel: KernelCheck | None = None
    refuses: str | None = None
    """A pattern that fails the step when its log has it, whatever the exit status."""
    places: Places = Places()
    """The folders that may lie elsewhere without changing the outputs."""
    is_shared: bool = False
    """All that decides the outputs is known, so they may go through the shared cache."""
    is_aid: bool = False
    """Its output, a precompiled header, only makes other steps faster, and is not made until one of them must run."""
    aid: str | None = None
    part: str = ""
    """The optional part of a package, such as `op_api`, whose sources it compiles or links."""

    @property
    def needs(self) -> tuple[str, ...]:
        return (*self.inputs, self.aid) if self.aid else self.inputs

    @property
    def commands(self) -> tuple[tuple[str, ...], ...]:
        return (self.argv, *self.then)

    def commands_writing(self, written: Mapping[str, str]) -> list[list[str]]:
        return [[written.get(word, word) for word in argv] for argv in self.commands]
