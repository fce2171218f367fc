"""The kernel JSON of a binary that the bisheng driver links, in the form that the toolkit's driver writes."""

from typing import Any

from ascbuild.builder.cann import parameters
from ascbuild.builder.cann.description import KernelType
from ascbuild.operators.model import Target, TensorDef, TensorType, Variant

_MAGIC = "RT_DEV_BINARY_MAGIC_ELF"
_BY_SIDE: dict[str, dict[str, Any]] = {
    "vector": {"coreType": "VectorCore", "core_type": "AIV", "intercoreSync": 0, "magic": f"{_MAGIC}_AIVEC"},
    "cube": {"coreType": "AiCore", "core_type": "AIC", "intercoreSync": 0, "magic": f"{_MAGIC}_AICUBE"},
    "mix": {"coreType": "MIX", "intercoreSync": 1, "magic": _MAGIC, "taskRation": "tilingKey"},
    "core": {
        "coreType": "AiCore",
        "magic": _MAGIC,
        "taskRation": "tilingKey",
        "globalworkspace_spec_workspace": {"size": 32, "type": 0},
    },
}


def draft_kernel_json(target: Target, variant: Variant, types: dict[int, KernelType], is_mix: bool) -> dict[str, Any]:
    """All but `sha256` and `opParaSize`, which only the linked binary gives."""
    name = parameters.binary_name(target, variant)
    side = "mix" if is_mix else next(iter(types.values())).sides[0]
    modes = {"optionalInputMode": target.inputs, "optionalOutputMode": target.outputs}
    layout = {mode: "gen_placeholder" for mode, tensors in modes.items() if tensors}
    if any(tensor.presence == "dynamic" for tensor in (*target.inputs, *target.outputs)):
        layout["dynamicParamMode"] = "folded_with_desc"
    initial = map(_initial, target.outputs, variant.outputs)
    return {
        "binFileName": name,
        "binFileSuffix": ".o",
        "kernelName": name,
        "blockDim": -1,
        **_BY_SIDE[side],
        "memoryStamping": [],
        "parameters": [*(None for _ in target.inputs), *initial, None],
        "workspace": {"num": 1, "size": [-1], "type": [0]},
        "kernelList": [{**_typed(key, kind, side), "kernelName": f"{name}_{key}"} for key, kind in types.items()],
        **layout,
        "supportSuperKernel": 1,
        "platformInfo": {"deterministicLevel": 0},
        "compileInfo": {},
        "supportInfo": {
            "implMode": target.impl_mode,
            "int64Mode": False,
            "simplifiedKeyMode": 0,
            "simplifiedKey": parameters.simplified_keys(target, variant),
            **layout,
            **parameters.signature(target, variant),
            "opMode": "dynamic",
            "deterministic": "ignore",
        },
    }


def _typed(key: int, kind: KernelType, side: str) -> dict[str, Any]:
    ratio = {"tilingKey": key, "taskRation": f"{kind.ratio[0]}:{kind.ratio[1]}"}
    if side == "mix":
        return ratio | {"kernelType": "MIX_AIC", "crossCoreSync": int(kind.suffixed)}
    return ratio | {"kernelType": "AiCore"} if side == "core" else {}


def _initial(output: TensorDef, typed: TensorType) -> dict[str, Any] | None:
    for dtype, kind, value in output.initial:
        if dtype == typed.dtype:
            return {"dtype": parameters.vendor_dtype(kind), "init_value": value}
    return None
