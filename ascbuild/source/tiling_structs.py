"""The structs that `toolchains/reader/ascbuild/reader/tiling_data.h` annotates."""

from ascbuild.source.bindings import Kind
from ascbuild.source.facts import TilingField, TilingStructs
from ascbuild.source.nodes import Node
from ascbuild.source.unit import Unit


def read_tiling_structs(unit: Unit) -> TilingStructs:
    structs = TilingStructs({}, {}, {})
    for node in unit.declarations:
        markers = node.markers if node.kind in (Kind.STRUCT, Kind.VARIABLE) else {}
        if "register" in markers:
            op, struct = markers["register"].split(maxsplit=1)
            structs.registered.setdefault(op, struct.rpartition("::")[2])
        elif "tiling" in markers:
            fields = [child for child in node.children if child.kind == Kind.FIELD]
            if error := unit.error_in(node):
                structs.refused[node.name] = str(error)
            elif invalid := next((field for field in fields if field.is_invalid), None):
                structs.refused[node.name] = f"{invalid.where}: the length of this field cannot be read"
            else:
                structs.fields[node.name] = [_field(field) for field in fields if field.markers]
    return structs


def _field(node: Node) -> TilingField:
    ((shape, type_name),) = node.markers.items()
    return TilingField(
        node.name.removesuffix("_"), type_name, node.type.length if shape == "array" else None, shape == "struct"
    )
