"""The names and numbers that definitions use, from `toolchains/op_def.toml`."""

import msgspec

from ascbuild.dtypes import DTYPES
from ascbuild.operators.model import AttrType
from ascbuild.resources import TOOLCHAINS


class _Table(msgspec.Struct):
    formats: list[str]
    scalar_types: list[str]
    other_dtypes: dict[int, str]
    flags: dict[str, str]
    attr_types: dict[str, AttrType]


OP_DEF = msgspec.toml.decode((TOOLCHAINS / "op_def.toml").read_bytes(), type=_Table)
DTYPE_NAMES = {dtype.ge_id: dtype.name for dtype in DTYPES.values()} | OP_DEF.other_dtypes
DTYPE_IDS = {DTYPES[name].ge_name if name in DTYPES else f"DT_{name.upper()}": n for n, name in DTYPE_NAMES.items()}
FORMAT_NAMES = dict(enumerate(OP_DEF.formats))
FORMAT_IDS = {f"FORMAT_{name}": number for number, name in FORMAT_NAMES.items()}

HOST_MACROS = {
    macro: ",".join(f"{name}={number}" for name, number in ids.items())
    for macro, ids in (("ASCBUILD_DATA_TYPES", DTYPE_IDS), ("ASCBUILD_FORMATS", FORMAT_IDS))
}
"""What fills the enumerations in the reader's `op_def.h`."""
