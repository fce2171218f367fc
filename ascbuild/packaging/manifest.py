"""A package's `manifest.json`, as docs/packages.md describes it. Paths are relative to the vendor's folder.

Every release reads every earlier version. Readers ignore fields that they do not know, so a field that is safe to
ignore may be added, with a default; any other change needs a new `format_version`.
"""

from typing import Literal

from msgspec import Struct

from ascbuild.operators.model import Target, Variant

Kind = Literal["npu", "cpu"]


class File(Struct, frozen=True):
    sha256: str
    size: int
    executable: bool = False


class Kernel(Struct, frozen=True):
    variant: str
    types: tuple[str, ...]
    """For each input and then each output, as `variant_types` gives them; then `deterministic`, for such a binary."""
    keys: tuple[int, ...]
    path: str


class Operator(Struct, frozen=True):
    """One operator on one SoC family."""

    name: str
    type: str
    soc: str
    signature: str
    kernels: tuple[Kernel, ...]
    programs: dict[str, str] = {}
    """`host` and `launcher` in a cpu package; `tiling` and perhaps `shapes` in an npu package."""
    dependencies: tuple[str, ...] = ()


class LeftOut(Struct, frozen=True):
    op: str | None
    """None for a part of the whole package."""
    part: str
    reason: str

    def __str__(self) -> str:
        return f"{self.op + ': ' if self.op else ''}{self.part} ({self.reason})"


class Toolchain(Struct, frozen=True):
    name: str
    version: str


class Manifest(Struct, frozen=True):
    format: str
    format_version: int
    ascbuild_version: str
    vendor: str
    kind: Kind
    cpu: str
    toolchain: Toolchain
    socs: tuple[str, ...]
    operators: tuple[Operator, ...]
    left_out: tuple[LeftOut, ...]
    files: dict[str, File]
    links: dict[str, str]


def signature(target: Target) -> str:
    """What the order of a launch's arguments and of tiling's attributes depends on."""
    inputs, outputs = (", ".join(tensor.name for tensor in side) for side in (target.inputs, target.outputs))
    attrs = ", ".join(f"{attr.name}: {attr.type}" for attr in target.attrs)
    return f"({inputs}{'; ' + attrs if attrs else ''}) -> ({outputs})"


def variant_types(variant: Variant) -> tuple[str, ...]:
    tensors = (*variant.inputs, *variant.outputs)
    return tuple("absent" if tensor.absent else f"{tensor.dtype}:{tensor.format}" for tensor in tensors)
