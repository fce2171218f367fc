"""One call of an operator, checked against its definition."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascbuild.dtypes import DTYPES
from ascbuild.errors import RequestError, unknown_name
from ascbuild.operators.model import AttrDef, Target, TensorDef, Variant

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
    """In the definition's order; None for an omitted optional input."""
    attrs: dict[str, Any]
    output_shapes: dict[str, Shape]
    """Used only when the operator has no shape inference."""


def signatures(target: Target) -> list[Signature]:
    """Every dtype combination that a variant serves: the definition's columns, then variants outside them."""
    tensors = (*target.inputs, *target.outputs)
    columns = list(zip(*(tensor.dtypes for tensor in tensors), strict=False))
    columns += [tuple(tensor.dtype for tensor in (*v.inputs, *v.outputs)) for v in target.variants]
    # Arrays are plain row-major data, so ND variants come first.
    variants = sorted(target.variants, key=lambda v: sum(t.format != "ND" for t in (*v.inputs, *v.outputs)))
    found = []
    for column in dict.fromkeys(columns):
        for variant in variants:
            if all(t.accepts(dtype) for t, dtype in zip((*variant.inputs, *variant.outputs), column, strict=False)):
                found.append(Signature(column[: len(target.inputs)], column[len(target.inputs) :], variant))
                break
    return found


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


def make_call(
    target: Target,
    inputs: Mapping[str, Any],
    attrs: Mapping[str, Any],
    output_dtypes: Mapping[str, str],
    output_shapes: Mapping[str, Shape],
) -> Call:
    """An input that is not an array, such as `[0, 2]`, takes the first dtype that the operator offers and it fits."""
    _check_names("input", inputs, target.inputs)
    _check_names("output", {**output_dtypes, **output_shapes}, target.outputs)
    given = {name: value for name, value in inputs.items() if value is not None}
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
    for name, array in arrays.items():
        check_shape(name, array.shape)
    native = {name: np.asarray(array, array.dtype.newbyteorder("="), order="C") for name, array in arrays.items()}
    ordered = tuple(native.get(tensor.name) for tensor in target.inputs)
    return Call(offered[0], ordered, complete_attrs(target, attrs), dict(output_shapes))


def check_shape(name: str, shape: Any) -> Shape:
    sizes = tuple(shape) if isinstance(shape, tuple | list) else (shape,)
    if not all(type(size) is int and size >= 0 for size in sizes):
        raise RequestError(f"the shape of '{name}' must be whole numbers from 0 up, not {list(sizes)}")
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
        elif attr.default is not None:
            attrs[attr.name] = _typed(attr.type, attr.default)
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
