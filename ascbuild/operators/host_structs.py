"""The `BEGIN_TILING_DATA_DEF` structs that an operator's host code registers."""

from pathlib import Path

from ascbuild.errors import OperatorError
from ascbuild.operators.enumerators import HOST_MACROS
from ascbuild.operators.model import Target, TilingStruct
from ascbuild.source import Reader, TilingStructs


def read_host_structs(reader: Reader, target: Target) -> tuple[tuple[TilingStruct, ...], dict[int, str], str | None]:
    """The structs, each after those that it contains; the one for each key that has its own; and the default."""
    found = _declared(reader, target)
    op_type = target.operator.type
    suffixes = {name.removeprefix(f"{op_type}_"): struct for name, struct in found.registered.items()}
    by_key = {int(suffix): struct for suffix, struct in suffixes.items() if suffix.isdecimal()}
    default = found.registered.get(op_type)
    ordered: dict[str, TilingStruct] = {}

    def add(name: str, outer: tuple[str, ...]) -> None:
        if name in found.fields and name not in ordered and name not in outer:
            for field in found.fields[name]:
                add(field.type, (*outer, name))
            ordered[name] = TilingStruct(name, tuple(found.fields[name]))
        elif name in found.refused and name not in found.fields:
            raise OperatorError(f"cannot read the tiling struct {name}: {found.refused[name]}")

    for name in filter(None, [default, *by_key.values()]):
        add(name, ())
    return tuple(ordered.values()), by_key, default


def _declared(reader: Reader, target: Target) -> TilingStructs:
    merged = TilingStructs({}, {}, {})
    covered: set[Path] = set()
    for source in target.host_sources:
        reached = reader.closure([source], target.host_include_dirs)
        holders = {file for file in reached if {"host_struct", "registers_struct"} & set(reader.scan(file).marks)}
        if holders - covered:
            covered |= holders
            found = reader.tiling_structs(source, target.host_include_dirs, HOST_MACROS)
            merged = TilingStructs(
                found.fields | merged.fields, found.refused | merged.refused, found.registered | merged.registered
            )
    return merged
