"""An operator's entry in `aic-<soc>-ops-info.json`, in which every value is a string."""

from typing import Any

from ascbuild.builder.cann.parameters import initial_values, vendor_dtype
from ascbuild.operators.candidates import snake_case
from ascbuild.operators.model import AttrDef, Target, TensorDef

_ATTR_TYPES = {
    "list_bool": "listBool",
    "list_int": "listInt",
    "list_float": "listFloat",
    "list_list_int": "listListInt",
}
_DEFAULTS = {"prebuildPattern.value": "Opaque", "coreType.value": "AiCore"}


def op_file(target: Target) -> str:
    return dict(target.config).get("opFile.value") or snake_case(target.operator.type)


def ops_info_entry(target: Target) -> dict[str, dict[str, str]]:
    entry = {f"input{index}": _tensor(tensor) for index, tensor in enumerate(target.inputs)}
    entry |= {f"output{index}": _tensor(tensor) for index, tensor in enumerate(target.outputs)}
    if target.attrs:
        entry["attr"] = {"list": ",".join(attr.name for attr in target.attrs)}
    entry |= {f"attr_{attr.name}": _attr(attr) for attr in target.attrs}
    named = {"opFile.value": op_file(target), "opInterface.value": target.entry_function}
    for key, value in (_DEFAULTS | dict(target.config) | named).items():
        group, _, leaf = key.partition(".")
        entry.setdefault(group, {})[leaf] = value
    return entry


def _tensor(tensor: TensorDef) -> dict[str, str]:
    entry = {
        "name": tensor.name,
        "dtype": ",".join(map(vendor_dtype, tensor.dtypes)),
        "format": ",".join(tensor.formats),
        "unknownshape_format": ",".join(tensor.unknown_shape_formats),
        "shape": "all",
        "paramType": tensor.presence,
        "valueDepend": tensor.value_dependence,
        "initValue": initial_values(tensor),
        "outputShapeDependOnCompute": "true" if tensor.computed_shape else "",
    }
    return {key: value for key, value in entry.items() if value}


def _attr(attr: AttrDef) -> dict[str, str]:
    entry = {"type": _ATTR_TYPES.get(attr.type, attr.type), "value": "all"}
    if attr.required:
        return entry | {"paramType": "required"}
    return entry | {"paramType": "optional", "defaultValue": _text(attr.implied)}


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_text, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
