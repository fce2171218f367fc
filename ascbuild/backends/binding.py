"""Makes a call from a user's arguments, checking them against the operator's definition."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ascbuild.backends.call import Array, Call, Shape, check_shape, list_name
from ascbuild.backends.signatures import matching_signatures
from ascbuild.dtypes import DTYPES
from ascbuild.errors import RequestError, UnsupportedError, unknown_name
from ascbuild.operators.model import AttrDef, Target, TensorDef
from ascbuild.packing import under_our_name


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
    arrays = {name: _array(value) for name, value in given.items() if isinstance(value, np.ndarray | np.generic)}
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


def complete_attrs(target: Target, given: Mapping[str, Any]) -> dict[str, Any]:
    """Typed values for the given attributes, and defaults for the rest."""
    _check_names("attribute", given, target.attrs)
    attrs = {}
    for attr in target.attrs:
        if given.get(attr.name) is not None:
            try:
                attrs[attr.name] = typed(attr.type, given[attr.name])
            except (TypeError, OverflowError):
                kind = attr.type.replace("list_", "list of ")
                raise RequestError(f"attribute '{attr.name}' must be {kind}, not {given[attr.name]!r}") from None
        elif attr.required:
            raise RequestError(f"attribute '{attr.name}' ({attr.type}) is required; give it with -a {attr.name}=VALUE")
        else:
            attrs[attr.name] = typed(attr.type, attr.implied)
    return attrs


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
            lists[name] = tuple(_native(name, _array(member)) for member in members)
    return lists


def _array(value: Any) -> Array:
    return under_our_name(np.asarray(value))


def _native(name: str, array: Array) -> Array:
    check_shape(name, array.shape)
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")


def typed(kind: str, value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if kind.startswith("list_"):
        items = value if isinstance(value, tuple | list) else [value]
        return [typed(kind.removeprefix("list_"), item) for item in items]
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
    if dtype not in DTYPES:
        return False
    if DTYPES[dtype].is_float and not DTYPES[dtype].is_coarse:
        return True
    with np.errstate(invalid="ignore"), suppress(UnsupportedError):
        return bool((numbers.astype(DTYPES[dtype].numpy()) == numbers).all())
    return False
