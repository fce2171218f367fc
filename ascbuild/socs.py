"""The chips that ascbuild knows, read from `toolchains/socs.toml`."""

from functools import cache

import msgspec

from ascbuild.errors import RequestError, unknown_name
from ascbuild.resources import TOOLCHAINS


class HostFigures(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What only tiling asks about a family. A size is 0 where the chip has no such part."""

    soc_version: int
    """The value of `platform_ascendc::SocVersion`; ascend910_93 reports ASCEND910B."""
    held_back_bytes: int
    """What `GetCoreMemSize` leaves out of UB and L1."""
    register_bytes: int
    l2_bytes_per_cycle: int
    intrinsics: dict[str, str] = {}
    """The dtypes of those of the cube's instructions by which tiling tells chips apart."""
    cube_and_vector: str = ""
    """Whether the two units are in one core, `fuse`, or `split`."""


class CoreKind(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    memories: tuple[str, ...]
    pipes: tuple[str, ...]


class Soc(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One chip. `name` is its family, which definitions and binaries go by; `chip` decides the core counts."""

    name: str
    chip: str
    arch_folders: tuple[str, ...]
    npu_arch: int
    cce_aicore: int
    cube_cores: int
    vector_cores: int
    kinds: tuple[CoreKind, ...]
    memories: dict[str, int]
    """The size of each in one core."""
    kernel_workspace_bytes: int
    host_workspace_bytes: int
    macros: tuple[str, ...]
    host: HostFigures
    l2_mib: int
    ordered_vectors: bool = False
    thread_cache_bytes: int = 0
    has_infinities: bool = True

    def __hash__(self) -> int:
        return hash(self.chip)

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


@cache
def _table() -> dict[str, Soc]:
    """Every family name and full chip name, newest family first."""
    table: dict[str, Soc] = {}
    for name, family in msgspec.toml.decode((TOOLCHAINS / "socs.toml").read_bytes()).items():
        default_chip, l2_mib = family.pop("default_chip"), family.pop("l2_mib_by_chip", {})
        chips = {}
        for cores in family.pop("cores"):
            counts = {"cube_cores": cores["cube"], "vector_cores": cores["vector"]}
            for chip in cores["chips"]:
                own = {"name": name, "chip": chip, "l2_mib": l2_mib.get(chip, family["l2_mib"])}
                chips[chip] = msgspec.convert(family | counts | own, Soc)
        table |= {name: chips[default_chip], **chips}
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
