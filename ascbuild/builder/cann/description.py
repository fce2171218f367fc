"""The data under `toolchains/cann/`."""

import msgspec

from ascbuild.resources import TOOLCHAINS, table_reader

Words = tuple[str, ...]


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class _OpCommon(_Table, frozen=True):
    spellings: Words
    include_dirs: Words


class _HostCode(_Table, frozen=True):
    flags: Words
    op_host_flags: Words
    include_dirs: Words
    whole_archives: Words
    libraries: Words
    driver_stub_dirs: Words
    op_build_environment: dict[str, str]


class Part(_Table, frozen=True):
    folders: Words
    flags: Words
    tree_dirs: Words
    include_dirs: Words = ()
    libraries: Words = ()
    unbuilt: dict[str, str] = {}


class _Programs(_Table, frozen=True):
    standard: str
    include_dirs: Words
    tiling_libraries: Words


class Toolchain(_Table, frozen=True):
    kernel_include_dirs: Words
    op_common: _OpCommon
    host: _HostCode
    parts: dict[str, Part]
    programs: _Programs


class Opc(_Table, frozen=True):
    arguments: Words
    packages: dict[str, dict[str, str]]
    environment: dict[str, str]


class Release(_Table, frozen=True):
    marker: str
    include_dirs: Words
    common_header: str
    compile_macros: Words
    link_flags: Words
    version_header: str = ""


class KernelType(_Table, frozen=True):
    sides: Words
    meta: int
    ratio: tuple[int, int]
    suffixed: bool = False
    macros: Words = ()


class Chip(_Table, frozen=True):
    optimise: str
    archs: dict[str, str]
    flags: Words
    last_flags: Words = ()
    arch_macros: Words = ()
    type_macros: dict[str, str] = {}
    replaced_options: dict[str, str] = {}
    impl_mode_macro: bool = False
    workspace_offset: bool = False
    binary_records: bool = False
    ffts: bool = False
    run_config: bool = False
    overflow_status: bool = False


class Bisheng(_Table, frozen=True):
    auto_sync: Words
    preprocess: Words
    releases: tuple[Release, ...]
    kernel_types: dict[str, KernelType]
    kernel_json: dict[str, dict[str, object]]
    chips: dict[str, Chip]


class Declarations(_Table, frozen=True):
    include_dirs: Words
    headers: Words
    constants: dict[str, str]
    structures: dict[str, tuple[str, dict[str, str]]]


declarations = table_reader(TOOLCHAINS / "cann/declarations.toml", Declarations)
toolchain = table_reader(TOOLCHAINS / "cann/toolchain.toml", Toolchain)
opc = table_reader(TOOLCHAINS / "cann/opc.toml", Opc)
bisheng = table_reader(TOOLCHAINS / "cann/bisheng.toml", Bisheng)


def probes() -> list[str]:
    """The paths that only some toolkits have."""
    of_releases = (path for release in bisheng().releases for path in (release.marker, release.version_header) if path)
    host, of_parts = toolchain().host, (path for part in toolchain().parts.values() for path in part.include_dirs)
    return [*toolchain().op_common.include_dirs, *host.include_dirs, *host.driver_stub_dirs, *of_parts, *of_releases]
