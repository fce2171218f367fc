"""The chips that ascbuild knows, read from `toolchains/socs.toml`."""

from dataclasses import dataclass, field
from functools import cache

import msgspec

from ascbuild.errors import RequestError, unknown_name
from ascbuild.resources import TOOLCHAINS


@dataclass(frozen=True)
class HostFigures:
    """What only tiling asks about a family. A size is 0 where the chip has no such part."""

    soc_version: int
    """The value of `platform_ascendc::SocVersion`; ascend910_93 reports ASCEND910B."""
    held_back_bytes: int
    """What `GetCoreMemSize` leaves out of UB and L1."""
    register_bytes: int


@dataclass(frozen=True)
class CoreKind:
    name: str
    memories: tuple[str, ...]
    pipes: tuple[str, ...]


@dataclass(frozen=True)
class Soc:
    """One chip. `name` is its family, which definitions and binaries go by; `chip` decides the core counts."""

    name: str
    chip: str
    arch_folders: tuple[str, ...]
    npu_arch: int
    cce_aicore: int
    cube_cores: int
    vector_cores: int
    kinds: tuple[CoreKind, ...]
    memories: dict[str, int] = field(hash=False)
    """The size of each in one core."""
    kernel_workspace_bytes: int
    host_workspace_bytes: int
    macros: tuple[str, ...]
    host: HostFigures
    l2_mib: int
    ordered_vectors: bool = False
    shared_ub_bytes: int = 0

    @property
    def ub_bytes(self) -> int:
        return self.memories["UB"]

    @property
    def split_cores(self) -> bool:
        return len(self.kinds) > 1

    @property
    def vector_kind(self) -> CoreKind:
        return next(kind for kind in self.kinds if "V" in kind.pipes)

    def count(self, kind: CoreKind) -> int:
        return self.vector_cores if kind.name == "vector" else self.cube_cores

    @property
    def kernel_macros(self) -> dict[str, str]:
        """What the device compiler defines when it builds for this chip's vector cores."""
        numbers = {"__NPU_ARCH__": str(self.npu_arch), "__CCE_AICORE__": str(self.cce_aicore)}
        return numbers | dict.fromkeys(self.macros, "1")


class _Cores(msgspec.Struct, forbid_unknown_fields=True):
    cube: int
    vector: int
    chips: list[str]


class _Family(msgspec.Struct, forbid_unknown_fields=True):
    default_chip: str
    arch_folders: tuple[str, ...]
    npu_arch: int
    cce_aicore: int
    kinds: tuple[CoreKind, ...]
    memories: dict[str, int]
    kernel_workspace_bytes: int
    host_workspace_bytes: int
    macros: tuple[str, ...]
    host: HostFigures
    l2_mib: int
    cores: list[_Cores]
    l2_mib_by_chip: dict[str, int] = {}
    ordered_vectors: bool = False
    shared_ub_bytes: int = 0


@cache
def _table() -> dict[str, Soc]:
    """Every family name and full chip name, newest family first."""
    families = msgspec.toml.decode((TOOLCHAINS / "socs.toml").read_bytes(), type=dict[str, _Family])
    table: dict[str, Soc] = {}
    for name, family in families.items():
        shared = msgspec.structs.asdict(family)
        del shared["default_chip"], shared["cores"], shared["l2_mib"], shared["l2_mib_by_chip"]
        chips = {
            chip: Soc(
                name=name,
                chip=chip,
                cube_cores=cores.cube,
                vector_cores=cores.vector,
                l2_mib=family.l2_mib_by_chip.get(chip, family.l2_mib),
                **shared,
            )
            for cores in family.cores
            for chip in cores.chips
        }
        table |= {name: chips[family.default_chip], **chips}
    return table


def families() -> list[Soc]:
    """The default chip of each family, newest first."""
    return [soc for name, soc in _table().items() if name == soc.name]


def foreign_arch_folders(soc: Soc) -> set[str]:
    """The names of folders, such as `arch35`, whose files are only for other chips."""
    return {folder for family in families() for folder in family.arch_folders} - set(soc.arch_folders)


def chip_names() -> list[str]:
    """Those of the families too."""
    return list(_table())


def is_known_chip(name: str) -> bool:
    return name in _table()


def find_soc(name: str) -> Soc:
    """The SoC that a family name or a full chip name means, in any letter case."""
    if name == "Ascend910B":
        raise RequestError(
            "'Ascend910B' is the full name of a first-generation chip, which is not supported. "
            "For the 910B family write ascend910b, or a chip such as Ascend910B1."
        )
    for known, soc in _table().items():
        if known.lower() == name.strip().lower():
            return soc
    raise RequestError(unknown_name("SoC", name, (soc.name for soc in families())))
