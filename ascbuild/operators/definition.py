"""What the calls in an operator's definition mean."""

import math
import struct
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from ascbuild.errors import OperatorError
from ascbuild.operators.enumerators import DTYPE_NAMES, FORMAT_IDS, FORMAT_NAMES, OP_DEF
from ascbuild.operators.model import AttrDef, AttrType, Presence, TensorDef
from ascbuild.source import Recording

_OPTIONAL, _REQUIRED, _DYNAMIC = 1, 2, 3
_PRESENCE: dict[int, Presence] = {_REQUIRED: "required", _DYNAMIC: "dynamic"}
_FOLLOWS = {"dtypes": (0, 1), "formats": (0, 2)}
_MAX_COLUMNS = 100_000


@dataclass(frozen=True)
class _Values:
    """A tensor's dtypes or formats: one for each column, or choices that multiply the columns."""

    items: tuple[int, ...]
    are_choices: bool


@dataclass(frozen=True)
class _Tensor:
    name: str
    is_input: bool
    presence: Presence = "required"
    dtypes: _Values | None = None
    formats: _Values | None = None
    follows: tuple[str, int] | None = None
    value_dependence: str = ""
    unknown_shape_formats: tuple[int, ...] = ()
    computed_shape: bool = False
    initial: tuple[tuple[str | None, float], ...] = ()
    """One type and value, or one for each listed dtype. No type means the tensor's own."""
    scalar: str = ""
    scalar_type: str = ""
    scalar_like: str = ""
    contiguity: str = ""
    version: int = 0


class Definition:
    def __init__(self, file: Path, recording: Recording) -> None:
        self._file, self._recording = file, recording
        cores = [part.recording for part in recording.parts if part.method == "AICore"]
        self._configs = {
            str(call.args[0]): call.objects[0] if call.objects else Recording([], [], {"has_defaults": True})
            for core in cores
            for call in core.calls
            if call.method == "AddConfig"
        }
        self.socs = tuple(self._configs)
        self.communicates = any(part.method == "MC2" for part in recording.parts)
        self.strict_formats = bool(_last(recording, "FormatMatchMode"))
        self.launches_empty = any(_last(core, "LaunchWithZeroEleOutputTensors") for core in cores)

    def config(self, soc: str) -> dict[str, str]:
        """A config that was made from a SoC's name starts with every flag set; any other starts empty."""
        recording, items = self._configs[soc], {}
        if recording.fields.get("has_defaults"):
            items = dict.fromkeys(OP_DEF.flags.values(), "true") | {OP_DEF.flags["NeedCheckSupportFlag"]: "false"}
        for call in recording.calls:
            if call.method in OP_DEF.flags:
                items[OP_DEF.flags[call.method]] = "true" if call.args[0] else "false"
            elif call.method == "ExtendCfgInfo":
                items[call.args[0]] = call.args[1]
        return items

    def attrs(self) -> tuple[AttrDef, ...]:
        return tuple(self._attr(part.name, part.recording) for part in self._recording.parts if part.method == "Attr")

    def tensors(self, soc: str) -> tuple[tuple[TensorDef, ...], tuple[TensorDef, ...]]:
        """The inputs and the outputs on this SoC, with lists of one length."""
        merged: dict[tuple[str, str], _Tensor] = {}
        for part in self._recording.parts + self._configs[soc].parts:
            if part.method in ("Input", "Output"):
                tensor = _read_tensor(_Tensor(part.name, part.method == "Input"), part.recording)
                if general := merged.get((part.method, part.name)):
                    tensor = replace(
                        tensor,
                        dtypes=tensor.dtypes or general.dtypes,
                        formats=tensor.formats or general.formats,
                        follows=tensor.follows or (None if tensor.dtypes else general.follows),
                        value_dependence=tensor.value_dependence or general.value_dependence,
                        unknown_shape_formats=tensor.unknown_shape_formats or general.unknown_shape_formats,
                        initial=tensor.initial or general.initial,
                        scalar=general.scalar,
                        scalar_type=general.scalar_type,
                        scalar_like=general.scalar_like,
                        version=general.version,
                    )
                merged[part.method, part.name] = tensor
        tensors = sorted(merged.values(), key=lambda tensor: not tensor.is_input)
        columns = self._columns(tensors, soc)
        defined = [
            TensorDef(
                tensor.name,
                tensor.presence,
                tuple(DTYPE_NAMES.get(number, "undefined") for number in columns[tensor, "dtypes"]),
                tuple(FORMAT_NAMES.get(number, "RESERVED") for number in columns[tensor, "formats"]),
                tensor.computed_shape,
                _initial(tensor, columns[tensor, "dtypes"]),
                tensor.value_dependence,
                tuple(FORMAT_NAMES.get(number, "RESERVED") for number in tensor.unknown_shape_formats),
                tensor.scalar,
                tensor.scalar_type,
                tensor.scalar_like,
                tensor.contiguity,
                tensor.version,
            )
            for tensor in tensors
        ]
        inputs = sum(tensor.is_input for tensor in tensors)
        return tuple(defined[:inputs]), tuple(defined[inputs:])

    def _columns(self, tensors: list[_Tensor], soc: str) -> dict[tuple[_Tensor, str], list[int]]:
        leaders = {
            (tensor, what): (self._leader(tensor, what, tensors), what) for tensor in tensors for what in _FOLLOWS
        }
        lists: dict[tuple[_Tensor, str], _Values] = {}
        for tensor, what in leaders.values():
            if tensor.dtypes is None and what == "dtypes":
                raise OperatorError(f"{self._file}: '{tensor.name}' has no dtypes on {soc}; give it DataType or Follow")
            lists[tensor, what] = getattr(tensor, what) or _Values((FORMAT_IDS["FORMAT_ND"],), are_choices=True)
        lengths = {
            len(v.items): f"'{t.name}' has {len(v.items)} {w}" for (t, w), v in lists.items() if not v.are_choices
        }
        if len(lengths) > 1:
            raise OperatorError(
                f"{self._file}: on {soc}, {' but '.join(lengths.values())}. "
                "Each position is one combination, so make the lists equally long."
            )
        choices = {key: values.items for key, values in lists.items() if values.are_choices}
        length = next(iter(lengths), 1)
        if length * math.prod(map(len, choices.values())) > _MAX_COLUMNS:
            raise OperatorError(f"{self._file}: the lists make over {_MAX_COLUMNS} combinations; tie them with Follow")
        picks = list(product(range(length), *choices.values()))
        slots = {key: slot for slot, key in enumerate(choices, 1)}
        columns = {
            key: [pick[slots[key]] for pick in picks]
            if values.are_choices
            else [values.items[pick[0]] for pick in picks]
            for key, values in lists.items()
        }
        return {key: columns[leader] for key, leader in leaders.items()}

    def _leader(self, tensor: _Tensor, what: str, tensors: list[_Tensor]) -> _Tensor:
        """The tensor at the end of a chain of `Follow`."""
        for _ in tensors:
            if not tensor.follows or tensor.follows[1] not in _FOLLOWS[what]:
                return tensor
            name = tensor.follows[0]
            leader = next((other for other in tensors if other.name == name and other is not tensor), None)
            if leader is None:
                raise OperatorError(f"{self._file}: '{tensor.name}' follows '{name}', which is not declared")
            tensor = leader
        raise OperatorError(f"{self._file}: '{tensor.name}' follows itself; give it a DataType list")

    def _attr(self, name: str, recording: Recording) -> AttrDef:
        typed = [call for call in recording.calls if call.method in OP_DEF.attr_types]
        if not typed:
            raise OperatorError(f"{self._file}: attribute '{name}' has no type; add .Int(), .Float() or the like")
        kind = OP_DEF.attr_types[typed[-1].method]
        default = typed[-1].args[0] if typed[-1].args else None
        options = [call.args[0] for call in recording.calls if call.method == "AttrType"]
        return AttrDef(name, kind, options[-1:] != [_OPTIONAL], _default(default, kind), _last(recording, "Version"))


def _last(recording: Recording, method: str) -> int:
    """The argument of the latest such call, or 0."""
    return next((int(call.args[0]) for call in reversed(recording.calls) if call.method == method), 0)


def _default(value: Any, kind: AttrType) -> Any:
    if isinstance(value, list):
        return tuple(_default(item, kind) for item in value)
    return _shortest(float(value)) if "float" in kind and value is not None else value


def _shortest(value: float) -> float:
    """The number as it was typed: 0.1, not the 0.10000000149 that a float holds."""
    candidates = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return next((short for short in candidates if struct.pack("f", short) == struct.pack("f", value)), value)


def _read_tensor(tensor: _Tensor, recording: Recording) -> _Tensor:
    stated: dict[str, Any] = {}
    for call in recording.calls:
        match call.method, call.args:
            case "ParamType", [option]:
                stated.update(presence=_PRESENCE.get(option, "optional"))
            case "DataType" | "DataTypeList", [items] if items:
                stated.update(dtypes=_Values(tuple(items), call.method == "DataTypeList"))
            case "Format" | "FormatList", [items] if items:
                stated.update(formats=_Values(tuple(items), call.method == "FormatList"))
            case "Follow", [name, what]:
                stated.update(follows=(name, what))
            case "To", [str(name)]:
                stated.update(follows=(name, _FOLLOWS["dtypes"][1]), scalar_like=name)
            case "To", [dtype]:
                stated.update(dtypes=_Values((dtype,), are_choices=True), scalar_type=DTYPE_NAMES.get(dtype, ""))
            case "Scalar" | "ScalarList", _:
                stated.update(scalar="scalar" if call.method == "Scalar" else "scalar_list")
            case "AutoContiguous" | "IgnoreContiguous", _:
                stated.update(contiguity="auto" if call.method == "AutoContiguous" else "ignore")
            case "Version", [version]:
                stated.update(version=version)
            case "ValueDepend", [option, _]:
                stated.update(value_dependence={_OPTIONAL: "optional", _REQUIRED: "required"}.get(option, ""))
            case "UnknownShapeFormat", [items] if items:
                stated.update(unknown_shape_formats=tuple(items))
            case "OutputShapeDependOnCompute", _:
                stated.update(computed_shape=True)
            case "InitValue", [int(value)]:
                stated.update(initial=((None, value),))
            case "InitValue", args:
                scalars = args[0] if args else [call.objects[0].fields]
                stated.update(initial=tuple(map(_scalar, scalars)))
    return replace(tensor, **stated)


def _scalar(fields: dict[str, Any]) -> tuple[str, float]:
    kind, value = OP_DEF.scalar_types[fields.get("type", 0)], fields.get("value", 0)
    return kind, float(value) if "float" in kind else int(value if isinstance(value, int) else float(value))


def _initial(tensor: _Tensor, columns: list[int]) -> tuple[tuple[str, str, float], ...]:
    numbers = tensor.dtypes.items if tensor.dtypes else columns
    names = [DTYPE_NAMES.get(number, "undefined") for number in numbers]
    scalars = tensor.initial * len(names) if len(tensor.initial) == 1 else tensor.initial
    return tuple(
        dict.fromkeys((name, kind or name, value) for name, (kind, value) in zip(names, scalars, strict=False))
    )
