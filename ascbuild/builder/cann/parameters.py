"""A variant in the vendor's terms: its parameter file, its binary's name, its options and its kernel JSON."""

import json
import shlex
from collections.abc import Iterable
from typing import Any

from ascbuild.builder.cann.description import KernelType, bisheng
from ascbuild.dtypes import DTYPES
from ascbuild.errors import OperatorError
from ascbuild.files import digest
from ascbuild.operators.enumerators import DTYPE_NAMES, FORMAT_IDS
from ascbuild.operators.model import Target, TensorDef, TensorType, Variant

_DTYPE_IDS = {name: number for number, name in DTYPE_NAMES.items()}
_PRECISION_IDS = {"high_performance": 1, "high_precision": 2}
# Attributes do not select a binary, so any value of the right type will do.
_BLANK_ATTRS = {"str": "", "int": 0, "float": 0.0, "bool": False, "list_list_int": [[]]}


def signature(target: Target, variant: Variant) -> dict[str, Any]:
    sides = {"inputs": (target.inputs, variant.inputs), "outputs": (target.outputs, variant.outputs)}
    described: dict[str, Any] = {
        side: [_tensor(index, *pair) for index, pair in enumerate(zip(*tensors, strict=True))]
        for side, tensors in sides.items()
    }
    attrs = [{"name": attr.name, "dtype": attr.type, "value": _BLANK_ATTRS.get(attr.type, [])} for attr in target.attrs]
    return described | ({"attrs": attrs} if attrs else {})


def _tensor(index: int, defined: TensorDef, typed: TensorType) -> Any:
    tensor = {
        "name": defined.name,
        "index": index,
        "dtype": vendor_dtype(typed.dtype),
        "format": typed.format,
        "paramType": defined.presence,
        "shape": [-2],
        "format_match_mode": "FormatAgnostic",
    } | ({"dtype_match_mode": "DtypeByte"} if typed.any_of_width else {})
    return [tensor] if defined.presence == "dynamic" else tensor


def vendor_dtype(name: str) -> str:
    return "double" if name == "float64" else name


def initial_values(tensor: TensorDef) -> str | None:
    """An `InitValue`, in the form with one value for each dtype, which can say all that the shorter ones can."""
    values = {
        vendor_dtype(dtype): {"type": vendor_dtype(kind), "value": value} for dtype, kind, value in tensor.initial
    }
    return json.dumps({"is_list": True, **values}) if values else None


def binary_name(target: Target, variant: Variant) -> str:
    identity = json.dumps([signature(target, variant), variant.macros])
    return f"{target.operator.type}_{digest(identity)[:32]}"


def parameter_file(target: Target, variant: Variant) -> str:
    binary = {"bin_filename": binary_name(target, variant), **signature(target, variant)}
    return json.dumps({"op_type": target.operator.type, "op_list": [binary]}, indent=2)


def macro_flags(variant: Variant) -> list[str]:
    return [f"-D{name}={value}" for name, value in variant.macros.items()]


def impl_macro(target: Target) -> str:
    if target.impl_mode not in _PRECISION_IDS:
        raise OperatorError(
            f"{target.operator.name} has IMPL_MODE {target.impl_mode}; use {' or '.join(_PRECISION_IDS)}"
        )
    return f"-D{target.impl_mode.upper()}=1"


def kernel_options(target: Target) -> list[str]:
    """One option an item, as the toolkit's driver wants them: `-mllvm` stays together with its value."""
    options: list[str] = []
    for option in target.kernel_options:
        for word in shlex.split(option) if " -" in option and not {'"', "'"} & set(option) else [option]:
            if options[-1:] == ["-mllvm"]:
                options[-1] += f" {word}"
            else:
                options.append(word)
    return options


def auto_sync(target: Target) -> bool:
    return target.auto_sync and "--cce-auto-sync=off" not in kernel_options(target)


def cleans_cache_at_end(target: Target) -> bool:
    """Otherwise the kernel ends by discarding its data cache."""
    discarding = {"--cce-no-dcache-flush", "-mllvm -cce-aicore-dcci-before-kernel-end=false"}
    return discarding.isdisjoint(kernel_options(target))


def simplified_keys(target: Target, variant: Variant) -> list[str]:
    """What the runtime finds this binary by, with and without determinism, in its own and the default precision."""
    precisions, tail = (_PRECISION_IDS[target.impl_mode], 0), key_tail(keyed_tensors(target, variant))
    return [f"{target.operator.type}/d={d},p={p}{tail}" for d in (0, 1) for p in precisions]


def keyed_tensors(target: Target, variant: Variant) -> list[TensorType]:
    tensors = zip((*target.inputs, *target.outputs), (*variant.inputs, *variant.outputs), strict=True)
    return [typed for defined, typed in tensors if defined.presence != "optional"]


def key_tail(tensors: Iterable[TensorType]) -> str:
    return "".join(f"/{_DTYPE_IDS[_key_dtype(one)]},{FORMAT_IDS[f'FORMAT_{one.format}']}" for one in tensors)


def _key_dtype(tensor: TensorType) -> str:
    bits = DTYPES[tensor.dtype].bits if tensor.any_of_width and tensor.dtype in DTYPES else 0
    return f"int{bits}" if bits in (8, 16, 32, 64) else tensor.dtype


def draft_kernel_json(target: Target, variant: Variant, types: dict[int, KernelType], is_mix: bool) -> dict[str, Any]:
    """As the toolkit's driver writes it, but for `sha256` and `opParaSize`, which only the linked binary gives."""
    name = binary_name(target, variant)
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
        **bisheng().kernel_json[side],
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
            "simplifiedKey": simplified_keys(target, variant),
            **layout,
            **signature(target, variant),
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
            return {"dtype": vendor_dtype(kind), "init_value": value}
    return None
