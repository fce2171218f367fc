"""Which rule holds where, read from `toolchains/device_rules.toml`."""

from typing import Literal

import msgspec

from ascbuild.resources import TOOLCHAINS, table_reader

TABLE = TOOLCHAINS / "device_rules.toml"
PURE_SIMT = "ASCBUILD_PURE_SIMT"
"""The macro that stands for `--enable-simt`."""

Code = Literal["core", "simt", "simd", "scope", "shared", "host"]
Space = Literal["gm", "ubuf", "private"]


class Rule(msgspec.Struct, forbid_unknown_fields=True):
    says: str
    socs: list[str] | None = None
    code: list[Code] | None = None
    if_emitted: bool = False
    in_editor: list[str] | None = None

    def holds(self, soc: str, code: Code) -> bool:
        return (self.socs is None or soc in self.socs) and (self.code is None or code in self.code)


class Library(msgspec.Struct, forbid_unknown_fields=True):
    allowed: set[str]
    heap: set[str]
    unread_c: set[str]
    unread_std: set[str]


class Api(msgspec.Struct, forbid_unknown_fields=True):
    takes: dict[str, Space | list[Space]]
    gives: dict[str, Space]
    core_classes: set[str]
    core_only: list[str]
    simd_only: list[str]
    simt_only: list[str]
    also_on_core: set[str]
    launches: set[str]


class Table(msgspec.Struct, forbid_unknown_fields=True):
    pure_simt: set[str]
    rules: dict[str, Rule]
    library: Library
    api: Api


table = table_reader(TABLE, Table)


class Breach(msgspec.Struct, frozen=True):
    file: str
    line: int
    message: str
