"""The dtype and format combinations to compile: from a `*_binary.json`, or else the definition's columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from ascbuild import reads
from ascbuild.dtypes import ALIASES
from ascbuild.errors import OperatorError
from ascbuild.operators.enumerators import DTYPE_NAMES, FORMAT_NAMES
from ascbuild.operators.model import TensorDef, TensorType, Variant

_MAX_NAME = 80


class _Tensor(msgspec.Struct):
    dtype: str
    format: str = "ND"
    dtype_match_mode: str = ""


_Slot = _Tensor | list[_Tensor] | None


class _Binary(msgspec.Struct):
    inputs: list[_Slot] | None = None
    outputs: list[_Slot] | None = None


class _Binaries(msgspec.Struct):
    op_list: list[_Binary]


def from_definition(inputs: Sequence[TensorDef], outputs: Sequence[TensorDef]) -> tuple[Variant, ...]:
    """Columns that differ only in optional tensors collapse to the first."""
    tensors = [*inputs, *outputs]
    variants: dict[object, Variant] = {}
    for column in range(len(tensors[0].dtypes) if tensors else 1):
        types = tuple(TensorType(tensor.name, tensor.dtypes[column], tensor.formats[column]) for tensor in tensors)
        key = tuple(typed for typed, tensor in zip(types, tensors, strict=True) if tensor.presence != "optional")
        variants.setdefault(key, Variant("", types[: len(inputs)], types[len(inputs) :]))
    return _named(list(variants.values()))


def from_binary_json(file: Path, inputs: Sequence[TensorDef], outputs: Sequence[TensorDef]) -> tuple[Variant, ...]:
    try:
        binaries = msgspec.json.decode(reads.read(file).decode("utf-8-sig"), type=_Binaries).op_list
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise OperatorError(f"{file}: {error}. Repair it, or delete it to use the definition's dtype lists.") from error
    variants = (Variant("", _types(file, one.inputs, inputs), _types(file, one.outputs, outputs)) for one in binaries)
    return _named(list(dict.fromkeys(variants)))


def _types(file: Path, slots: list[_Slot] | None, tensors: Sequence[TensorDef]) -> tuple[TensorType, ...]:
    listed = [next(iter(slot), None) if isinstance(slot, list) else slot for slot in slots or []]
    types = []
    for tensor, given in zip(tensors, listed + [None] * len(tensors), strict=False):
        if given is None:
            types.append(TensorType(tensor.name, tensor.dtypes[0], tensor.formats[0], absent=True))
            continue
        dtype = ALIASES.get(given.dtype, given.dtype)
        if dtype not in DTYPE_NAMES.values() or given.format not in FORMAT_NAMES.values():
            raise OperatorError(f"{file}: '{tensor.name}' has an unknown dtype or format: {dtype}, {given.format}")
        types.append(TensorType(tensor.name, dtype, given.format, given.dtype_match_mode == "DtypeByte"))
    return tuple(types)


def _named(variants: list[Variant]) -> tuple[Variant, ...]:
    """Each variant under the shortest of its names that no other has; a number settles the rest."""
    options = [_names(variant) for variant in variants]
    uses = Counter(name for names in options for name in set(names))
    numbers: Counter[str] = Counter()
    named = []
    for variant, names in zip(variants, options, strict=True):
        name = next((name for name in names if uses[name] == 1 and len(name) <= _MAX_NAME), None)
        if name is None:
            numbers[names[0]] += 1
            name = f"{names[0]}-{numbers[names[0]]}" if numbers[names[0]] > 1 else names[0]
        named.append(replace(variant, name=name))
    return tuple(named)


def _names(variant: Variant) -> list[str]:
    tensors = [tensor for tensor in variant.inputs + variant.outputs if not tensor.absent]
    dtypes = [tensor.dtype for tensor in tensors] or ["default"]
    formats = _distinct(tensor.format for tensor in tensors if tensor.format != "ND")
    return ["-".join(words) for words in (_distinct(dtypes), _distinct(dtypes) + formats, dtypes, dtypes + formats)]


def _distinct(words: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(words))
