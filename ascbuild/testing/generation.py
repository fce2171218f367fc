"""Cases made from an operator's definition, and their names. `search` decides which of them are valid."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ascbuild.backends.call import UNKNOWN_RANK, Shape, list_name, member_names
from ascbuild.backends.signatures import Signature
from ascbuild.builder.plan import Job
from ascbuild.dtypes import DTYPES, is_coarse, is_packed
from ascbuild.operators.model import Target
from ascbuild.socs import Soc
from ascbuild.testing.cases import Case, TensorSpec
from ascbuild.testing.conventions import Argument, guesses, has_convention, names_dtype
from ascbuild.testing.data import SPECIAL_VALUES, USUAL_INTEGERS
from ascbuild.testing.magnitudes import enlarged
from ascbuild.testing.notation import parse_range

BLOCK_BYTES = 32
REGISTER_BYTES = 256
SMALL_TILE_BYTES = 16384
TINY_ELEMENTS = 1024
"""So few fit in one tile of one core, and leave most of a kernel untried."""
LIST_LENGTH = 2
SPECIAL_SHAPE = (2, 3, 5, 11)
TAGS = (*SPECIAL_VALUES, "large", "equal", "refilled", "scalar", "all")
"""The words that names are made of, beside dtypes, sizes, and the names of attributes and inputs."""
_LIST_LENGTH_ATTRS = ("N", "num_split")
# Four axes also suit operators whose tiling takes no other rank.
_SEVERAL_AXES: tuple[Shape, ...] = ((3, 333), (1, 1, 1, 1), (2, 3, 5, 7), (4, 8, 33, 129))
# With guessed arguments: the longest axis first and in the middle, equal sizes, even sizes, and five axes.
_SHAPES_FOR_GUESSES: tuple[Shape, ...] = ((333, 3), (3, 130, 5), (3, 3, 3), (8, 6, 10, 4), (2, 4, 3, 5, 16))
_NAMED_SHAPES = 3


def usual_shapes(job: Job, signature: Signature) -> Iterator[Shape]:
    """For an operator whose inputs all have one shape. With 4-bit tensors, the last axis counts in pairs."""
    factor = 1 + has_packed(signature)
    return ((*rows, length * factor) for *rows, length in _usual_shapes(job, signature))


def _usual_shapes(job: Job, signature: Signature) -> Iterator[Shape]:
    width, cores = width_of(signature), job.soc.count(job.soc.vector_kind)
    yield from ((0,), (1,))
    for boundary in (BLOCK_BYTES, REGISTER_BYTES, SMALL_TILE_BYTES, cores * REGISTER_BYTES):
        yield from ((boundary // width + step,) for step in (-1, 0, 1))
    yield from (*_SEVERAL_AXES, (many_tiles(job.soc, width),), *_SHAPES_FOR_GUESSES * bool(unset_arguments(job)))


def unchecked_cases(job: Job, signature: Signature) -> list[Case]:
    """For when no valid case is known. None if an argument has no value to try."""
    shapes = dict.fromkeys(usual_shapes(job, signature)) if all(map(has_convention, unset_arguments(job))) else ()
    return [uniform_case(job, signature, shape) for shape in shapes]


def many_tiles(soc: Soc, width: int) -> int:
    """Tiles are the operator's own choice, but no tile of an input is over half of UB, so each core takes several."""
    return soc.count(soc.vector_kind) * (soc.ub_bytes // 2) // width + 7


def has_packed(signature: Signature) -> bool:
    return any(map(is_packed, (*signature.inputs, *signature.outputs)))


def width_of(signature: Signature) -> int:
    first = DTYPES.get((*signature.inputs, *signature.outputs, "")[0])
    return max(first.bits // 8, 1) if first else 1


def uniform_case(job: Job, signature: Signature, shape: Shape, others: Mapping[str, Shape] | None = None) -> Case:
    """Inputs have the one shape, but for `others`. Optional ones are left out, and arguments go by their names."""
    shapes = {tensor.name: shape for tensor in job.target.inputs if tensor.presence != "optional"} | dict(others or {})
    known = list(filter(has_convention, unset_arguments(job)))
    first, *rest = (assembled(job, signature, shapes, values) for values in guesses(known, shape))
    return named(replace(first, fallbacks=tuple(rest)), signature, shape=shape)


def unset_arguments(job: Job) -> list[Argument]:
    target, settings = job.target, job.settings
    # What only a registration names may be data, which stays random unless its name says otherwise.
    constants = (t for t in target.inputs if t.value_dependent or (t.name in target.read_by_host and has_convention(t)))
    inputs = (tensor for tensor in constants if tensor.presence != "optional")
    attrs = (attr for attr in target.attrs if attr.required and attr.default is None)
    given = list_lengths(target, LIST_LENGTH) | settings.attrs
    return [*(t for t in inputs if t.name not in settings.inputs), *(a for a in attrs if a.name not in given)]


def list_lengths(target: Target, length: int) -> dict[str, Any]:
    has_list = any(tensor.presence == "dynamic" for tensor in (*target.inputs, *target.outputs))
    return {attr.name: length for attr in target.attrs if has_list and attr.name in _LIST_LENGTH_ATTRS}


def assembled(job: Job, signature: Signature, shapes: Mapping[str, Shape], guessed: dict[str, Any]) -> Case:
    """`shapes` are by input or by member of a list, and `guessed` has constant inputs and attributes."""
    target, fixed = job.target, guessed | job.settings.inputs
    inputs = {}
    for tensor, dtype in zip(target.inputs, signature.inputs, strict=True):
        members = {name: shape for name, shape in shapes.items() if list_name(name) == tensor.name != name}
        if tensor.name in fixed:
            value = fixed[tensor.name]
            inputs[tensor.name] = TensorSpec(np.asarray(value, object).shape, dtype, constant=value)
        elif members or tensor.name in shapes:
            members = members or dict.fromkeys(member_names(tensor, LIST_LENGTH), shapes[tensor.name])
            spec = _drawn(job, tensor.name, dtype)
            inputs |= {name: replace(spec, shape=members[name]) for name in sorted(members, key=lambda n: (len(n), n))}
    length = max((int(name.rpartition(".")[2]) + 1 for name in inputs if list_name(name) != name), default=LIST_LENGTH)
    outputs = {tensor.name: dtype for tensor, dtype in zip(target.outputs, signature.outputs, strict=True)}
    # A caller must give a required attribute, but some definitions state a value for it all the same.
    stated = {attr.name: attr.default for attr in target.attrs if attr.required and attr.default is not None}
    stated |= {attr.name: guessed[attr.name] for attr in target.attrs if attr.name in guessed}
    lists = (tensor for tensor in target.outputs if tensor.presence == "dynamic")
    counted = {member: UNKNOWN_RANK for tensor in lists for member in member_names(tensor, length)}
    attrs = stated | list_lengths(target, length) | job.settings.attrs
    return Case("", inputs, attrs, outputs, counted, origin="generated", guessed=guessed)


def _drawn(job: Job, name: str, dtype: str) -> TensorSpec:
    """A range with a symbol has to wait for a form."""
    terms = parse_range(job.settings.ranges[name]) if name in job.settings.ranges else ()
    if terms and not any(term.symbol for term in terms):
        return TensorSpec((), dtype, tuple(term.plus for term in terms), order="any")
    return TensorSpec((), dtype, _usual_values(dtype))


def _usual_values(dtype: str) -> tuple[int, ...]:
    return USUAL_INTEGERS if "int" in dtype else ()


def in_signature(case: Case, target: Target, signature: Signature) -> Case:
    """With the usual data. An attribute that names an output's dtype follows it."""
    dtypes = dict(zip((tensor.name for tensor in target.inputs), signature.inputs, strict=True))
    outputs = dict(zip((tensor.name for tensor in target.outputs), signature.outputs, strict=True))
    inputs = {
        name: TensorSpec(spec.shape, dtype := dtypes[list_name(name)], _usual_values(dtype), spec.constant)
        for name, spec in case.inputs.items()
    }
    numbers = {
        DTYPES[before].ge_id: DTYPES[outputs[name]].ge_id
        for name, before in reversed(case.output_dtypes.items())
        if before in DTYPES and outputs[name] in DTYPES
    }
    attrs = dict(case.attrs)
    for attr in filter(names_dtype, target.attrs):
        if (number := attrs.get(attr.name, attr.implied)) in numbers and numbers[number] != number:
            attrs[attr.name] = numbers[number]
    guessed = {name: attrs.get(name, value) for name, value in case.guessed.items()}
    return replace(case, inputs=inputs, attrs=attrs, output_dtypes=outputs, guessed=guessed, fallbacks=())


def prefix_of(signature: Signature) -> str:
    dtypes = (*signature.inputs, *signature.outputs)
    return dtypes[0] if len(set(dtypes)) == 1 else "-".join(dtypes)


def named(case: Case, signature: Signature, tag: str = "", shape: Shape | None = None) -> Case:
    """By its dtypes and its first few different shapes. `shape` is the bare one that gives the case again."""
    shapes = list(dict.fromkeys(spec.shape for spec in case.drawn.values())) or ([] if shape is None else [shape])
    sizes = ("x".join(map(str, sizes)) or "scalar" for sizes in shapes[:_NAMED_SHAPES])
    return case.everywhere(name="-".join(filter(None, [prefix_of(signature), *sizes, tag])), shape=shape)


def with_unusual_values(case: Case, signature: Signature, job: Job, has_special: bool) -> Iterator[Case]:
    """Special values go where any float is valid, and large ones where the sign is all that matters."""
    floats = {n: s for n, s in case.drawn.items() if s.dtype in DTYPES and DTYPES[s.dtype].is_float}
    floats = {n: s for n, s in floats.items() if list_name(n) not in job.settings.ranges and not is_coarse(s.dtype)}
    # Where no input takes all floats, as for a logarithm, what comes of the others is still defined.
    is_alone = len({spec.shape for spec in case.drawn.values()}) == 1
    chosen = [name for name, spec in floats.items() if not spec.value_range] or list(floats) * is_alone
    kinds = [kind for kind in SPECIAL_VALUES if job.soc.has_infinities or kind not in ("nan", "inf")]
    for kind in kinds if chosen and has_special else ():
        special = {name: replace(floats[name], special=kind) for name in chosen}
        yield case.with_inputs(special).everywhere(name=f"{prefix_of(signature)}-{kind}", shape=None)
    if large := enlarged(case, floats):
        yield case.with_inputs(large).everywhere(name=f"{prefix_of(signature)}-large", shape=None, is_enlarged=True)
