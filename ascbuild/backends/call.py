"""One call of an operator, checked against its definition."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascbuild.dtypes import DTYPES
from ascbuild.errors import RequestError, unknown_name
from ascbuild.operators.model import AttrDef, Target, TensorDef, TensorType, Variant

Array = NDArray[Any]
Shape = tuple[int, ...]

MAX_RANK = 25
MAX_ELEMENTS = 1 << 31


@dataclass(frozen=True)
class Signature:
    """The dtype of every tensor of the definition, and the variant that serves them."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    variant: Variant


@dataclass(frozen=True)
class Call:
    signature: Signature
    inputs: tuple[Array | None, ...]
    """In the definition's order; None for an omitted optional input, and the first member of a tensor list."""
    attrs: dict[str, Any]
    output_shapes: dict[str, Shape]
    """Used only when the operator has no shape inference, and to count the members of an output list."""
    lists: dict[str, tuple[Array, ...]] = field(default_factory=dict)
    formats: dict[str, str] = field(default_factory=dict)
    """By tensor name, where a case states them."""

    def members(self, target: Target) -> list[tuple[Array, ...]]:
        """For each input of the definition: no, one or several tensors."""
        pairs = zip(target.inputs, self.inputs, strict=True)
        return [self.lists.get(tensor.name, () if array is None else (array,)) for tensor, array in pairs]

    def format_of(self, tensor: TensorType) -> str:
        return self.formats.get(tensor.name, tensor.format)

    def given_shapes(self, output: TensorDef) -> tuple[Shape, ...] | None:
        shapes = tuple(shape for name, shape in self.output_shapes.items() if list_name(name) == output.name)
        return shapes or None


def member_names(tensor: TensorDef, count: int) -> list[str]:
    """Members of a tensor list go by `NAME.0`, `NAME.1` and so on."""
    return (
        [f"{tensor.name}.{index}" for index in range(count)] if tensor.presence == "dynamic" else [tensor.name][:count]
    )


def list_name(member: str) -> str:
    name, _, index = member.rpartition(".")
    return name if index.isdigit() and name else member


def signatures(target: Target) -> Sequence[Signature]:
    """Every dtype combination that a variant serves: the definition's columns, then variants that serve none."""
    return _signatures(target.inputs, target.outputs, target.variants)


@lru_cache(maxsize=16)
def _signatures(
    inputs: tuple[TensorDef, ...], outputs: tuple[TensorDef, ...], variants: tuple[Variant, ...]
) -> Sequence[Signature]:
    tensors = (*inputs, *outputs)
    columns = zip(*(tensor.dtypes for tensor in tensors), strict=False)
    served = {column: _closest(tensors, variants, column, {}) for column in columns}
    for variant in (variant for variant in variants if variant not in served.values()):
        served.setdefault(tuple(kind.dtype for kind in (*variant.inputs, *variant.outputs)), variant)
    count = len(inputs)
    return [Signature(column[:count], column[count:], variant) for column, variant in served.items() if variant]


def _closest(
    tensors: Sequence[TensorDef], variants: Sequence[Variant], dtypes: Sequence[str], formats: Mapping[str, str]
) -> Variant | None:
    """As in CANN, optional tensors never rule a binary out. Formats default to ND, which arrays are."""
    distances = {}
    for variant in variants:
        kinds = (*variant.inputs, *variant.outputs)
        refusing = [t for t, kind, dtype in zip(tensors, kinds, dtypes, strict=False) if not kind.accepts(dtype)]
        if all(tensor.presence == "optional" for tensor in refusing):
            distances[variant] = len(refusing), sum(kind.format != formats.get(kind.name, "ND") for kind in kinds)
    return min(distances, key=distances.__getitem__, default=None)


def matching_signatures(
    target: Target, input_dtypes: Mapping[str, str], output_dtypes: Mapping[str, str]
) -> list[Signature]:
    def fits(tensors: Sequence[TensorDef], dtypes: Sequence[str], wanted: Mapping[str, str]) -> bool:
        return all(wanted.get(tensor.name, dtype) == dtype for tensor, dtype in zip(tensors, dtypes, strict=True))

    known = signatures(target)
    found = [s for s in known if fits(target.inputs, s.inputs, input_dtypes)]
    if found := [s for s in found if fits(target.outputs, s.outputs, output_dtypes)]:
        return found
    asked = ", ".join(f"{name}={dtype}" for name, dtype in (*input_dtypes.items(), *output_dtypes.items()))
    names = ", ".join(tensor.name for tensor in target.inputs)
    offered = dict.fromkeys(
        f"({', '.join(s.inputs)})" + (f" -> ({', '.join(s.outputs)})" if output_dtypes else "") for s in known
    )
    raise RequestError(f"{target.operator.name} has no variant for {asked}. For ({names}) it has {', '.join(offered)}.")


def in_formats(target: Target, signature: Signature, formats: Mapping[str, str]) -> Signature:
    """The same dtypes, served by the variant that is closest to these formats."""
    variant = _closest(
        (*target.inputs, *target.outputs), target.variants, (*signature.inputs, *signature.outputs), formats
    )
    return replace(signature, variant=variant or signature.variant)


def _gather_lists(target: Target, inputs: Mapping[str, Any]) -> dict[str, tuple[Array, ...]]:
    """A list comes as a sequence of arrays, or member by member."""
    lists = {}
    for name in (tensor.name for tensor in target.inputs if tensor.presence == "dynamic"):
        keys = [key for key in inputs if list_name(key) == name and key != name]
        if set(keys) != {f"{name}.{index}" for index in range(len(keys))}:
            raise RequestError(f"number the members of input '{name}' from {name}.0 up, without gaps")
        whole = inputs.get(name, [inputs[f"{name}.{index}"] for index in range(len(keys))])
        members = whole if isinstance(whole, list | tuple) else [whole]
        if not all(isinstance(member, np.ndarray) for member in members):
            raise RequestError(f"input '{name}' is a tensor list; give each member a dtype, like {name}.0=[1,2]:int32")
        if len({member.dtype.name for member in members}) > 1:
            raise RequestError(f"the members of input '{name}' must all have one dtype")
        if members:
            lists[name] = tuple(_native(name, member) for member in members)
    return lists


def _native(name: str, array: Array) -> Array:
    check_shape(name, array.shape)
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")


def make_call(
    target: Target,
    inputs: Mapping[str, Any],
    attrs: Mapping[str, Any],
    output_dtypes: Mapping[str, str],
    output_shapes: Mapping[str, Shape],
) -> Call:
    """An input that is not an array, such as `[0, 2]`, takes the first dtype that the operator offers and it fits."""
    lists = _gather_lists(target, inputs)
    given = {name: value for name, value in inputs.items() if value is not None and list_name(name) not in lists}
    given |= {name: members[0] for name, members in lists.items()}
    _check_names("input", given, target.inputs)
    _check_names("output", {**output_dtypes, **dict.fromkeys(map(list_name, output_shapes))}, target.outputs)
    for tensor in target.inputs:
        if tensor.presence != "optional" and tensor.name not in given:
            example = "[0]" if tensor.value_dependent else f"{tensor.dtypes[0]}[4,1000]"
            raise RequestError(f"input '{tensor.name}' is missing; give it like -i '{tensor.name}={example}'")
    arrays = {name: np.asarray(value) for name, value in given.items() if isinstance(value, np.ndarray | np.generic)}
    literals = {name: _numbers(name, value) for name, value in given.items() if name not in arrays}
    offered = matching_signatures(target, {name: array.dtype.name for name, array in arrays.items()}, output_dtypes)
    positions = {tensor.name: position for position, tensor in enumerate(target.inputs)}
    for name, numbers in literals.items():
        fitting = [signature for signature in offered if _fits(numbers, signature.inputs[positions[name]])]
        if not fitting:
            raise RequestError(f"the values of input '{name}' do not fit {offered[0].inputs[positions[name]]}")
        dtype = fitting[0].inputs[positions[name]]
        offered = [signature for signature in fitting if signature.inputs[positions[name]] == dtype]
        arrays[name] = numbers.astype(DTYPES[dtype].numpy())
    for position, tensor in enumerate(target.outputs):
        if len(choices := list(dict.fromkeys(signature.outputs[position] for signature in offered))) > 1:
            raise RequestError(
                f"output '{tensor.name}' can be {' or '.join(choices)}; choose with --output-dtype {tensor.name}=DTYPE"
            )
    ordered = tuple(_native(t.name, arrays[t.name]) if t.name in arrays else None for t in target.inputs)
    return Call(offered[0], ordered, complete_attrs(target, attrs), dict(output_shapes), lists)


def whole_sizes(name: str, shape: Any) -> Shape:
    given = shape if isinstance(shape, tuple | list) else (shape,)
    sizes = tuple(int(size) if isinstance(size, np.integer) else size for size in given)
    if not all(type(size) is int and size >= 0 for size in sizes):
        raise RequestError(f"the shape of '{name}' must be whole numbers from 0 up, not {list(sizes)}")
    return sizes


def check_shape(name: str, shape: Any) -> Shape:
    sizes = whole_sizes(name, shape)
    if len(sizes) > MAX_RANK or math.prod(filter(None, sizes)) > MAX_ELEMENTS:
        raise RequestError(f"'{name}' {list(sizes)} is over the limit of {MAX_RANK} axes and {MAX_ELEMENTS} elements")
    return sizes


def complete_attrs(target: Target, given: Mapping[str, Any]) -> dict[str, Any]:
    """Typed values for the given attributes, and defaults for the rest."""
    _check_names("attribute", given, target.attrs)
    attrs = {}
    for attr in target.attrs:
        if given.get(attr.name) is not None:
            try:
                attrs[attr.name] = _typed(attr.type, given[attr.name])
            except (TypeError, OverflowError):
                kind = attr.type.replace("list_", "list of ")
                raise RequestError(f"attribute '{attr.name}' must be {kind}, not {given[attr.name]!r}") from None
        elif attr.required:
            raise RequestError(f"attribute '{attr.name}' ({attr.type}) is required; give it with -a {attr.name}=VALUE")
        else:
            attrs[attr.name] = _typed(attr.type, attr.implied)
    return attrs


def _typed(kind: str, value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if kind.startswith("list_"):
        items = value if isinstance(value, tuple | list) else [value]
        return [_typed(kind.removeprefix("list_"), item) for item in items]
    if kind == "str" and isinstance(value, str):
        return value
    if isinstance(value, int | float):
        if kind == "float":
            # The operator receives a C float, so the golden must see the same number.
            with np.errstate(over="ignore"):
                return float(np.float32(value))
        if kind == "bool" and value in (0, 1):
            return bool(value)
        if kind == "int" and abs(value) <= 2**63 and value == int(value) < 2**63:
            return int(value)
    raise TypeError


def _check_names(kind: str, given: Mapping[str, Any], known: Sequence[TensorDef | AttrDef]) -> None:
    names = [item.name for item in known]
    for name in given:
        if name not in names:
            raise RequestError(unknown_name(kind, name, names))


def _numbers(name: str, value: Any) -> Array:
    try:
        numbers = np.asarray(value)
    except ValueError:
        raise RequestError(f"the rows of input '{name}' differ in length") from None
    if numbers.dtype.kind not in "biuf":
        raise RequestError(f"input '{name}' must hold numbers, not {value!r}")
    return numbers


def _fits(numbers: Array, dtype: str) -> bool:
    if dtype not in DTYPES or DTYPES[dtype].bits < 8:
        return False
    with np.errstate(invalid="ignore"):
        return DTYPES[dtype].is_float or bool((numbers.astype(DTYPES[dtype].numpy()) == numbers).all())
