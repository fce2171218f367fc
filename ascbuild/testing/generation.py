"""Cases made from an operator's definition, for when it ships none. A case's name says all that is in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ascbuild.backends.call import UNKNOWN_RANK, Shape, member_names
from ascbuild.backends.signatures import Signature, signatures
from ascbuild.builder.plan import Job
from ascbuild.dtypes import DTYPES
from ascbuild.errors import RequestError, unknown_name
from ascbuild.socs import Soc
from ascbuild.testing.cases import Case, TensorSpec
from ascbuild.testing.conventions import Argument, guesses, has_convention
from ascbuild.testing.data import SPECIAL_VALUES, USUAL_INTEGERS

_BLOCK_BYTES = 32
_REGISTER_BYTES = 256
_SMALL_TILE_BYTES = 16384
_LIST_LENGTH = 2
_LIST_LENGTH_ATTRS = ("N", "num_split")
# Four axes also suit operators whose tiling takes no other rank.
_SEVERAL_AXES: tuple[Shape, ...] = ((3, 333), (1, 1, 1, 1), (2, 3, 5, 7), (4, 8, 33, 129))
# With guessed arguments: the longest axis first and in the middle, equal sizes, even sizes, and five axes.
_SHAPES_FOR_GUESSES: tuple[Shape, ...] = ((333, 3), (3, 130, 5), (3, 3, 3), (8, 6, 10, 4), (2, 4, 3, 5, 16))
_SPECIAL_SHAPE = (2, 3, 5, 11)


def generate_cases(job: Job, shapes: Sequence[Shape]) -> list[Case]:
    """Every dtype combination at the given shapes, else at the boundaries and with special values.

    All inputs have the one shape, and optional ones are left out.
    """
    target, settings = job.target, job.settings
    unset = _unset_arguments(job)
    strangers = {
        kind: f"ascbuild.toml, for {target.operator.name}: {unknown_name(kind, name, known)}"
        for kind, names, known in (
            ("attribute", settings.attrs, [attr.name for attr in target.attrs]),
            ("input", settings.inputs, [tensor.name for tensor in target.inputs]),
        )
        for name in names
        if name not in known
    }
    if unknown := [argument for argument in unset if not has_convention(argument)]:
        names = ", ".join(
            f"{'attrs' if argument in target.attrs else 'inputs'}.{argument.name}" for argument in unknown
        )
        message = f"cannot invent {names}; set that in ascbuild.toml, or add a case file"
        return [Case("generated", obstacle=("skipped", "\n".join([message, *strangers.values()])))]
    if "input" in strangers:
        raise RequestError(strangers["input"])
    if strangers:
        return [Case("generated", obstacle=("error", strangers["attribute"]))]
    cases = []
    for signature in signatures(target):
        first = DTYPES.get((*signature.inputs, *signature.outputs, "")[0])
        width = max(first.bits // 8, 1) if first else 1
        usual = (*_shapes(job.soc, width), *_SHAPES_FOR_GUESSES * bool(unset))
        cases += [generated_case(job, signature, shape) for shape in dict.fromkeys(shapes or usual)]
        if not shapes and any(dtype in DTYPES and DTYPES[dtype].is_float for dtype in signature.inputs):
            ordinary = generated_case(job, signature, _SPECIAL_SHAPE)
            cases += [_with_special(ordinary, kind) for kind in SPECIAL_VALUES]
    return cases


def generated_case(job: Job, signature: Signature, shape: Shape) -> Case:
    first, *others = (_case(job, signature, shape, values) for values in guesses(_unset_arguments(job), shape))
    return replace(first, fallbacks=tuple(others))


def _unset_arguments(job: Job) -> list[Argument]:
    target, settings = job.target, job.settings
    # What only a registration names may be data, which stays random unless its name says otherwise.
    constants = (t for t in target.inputs if t.value_dependent or (t.name in target.read_by_host and has_convention(t)))
    inputs = (tensor for tensor in constants if tensor.presence != "optional")
    attrs = (attr for attr in target.attrs if attr.required and attr.default is None)
    given = _list_lengths(job) | settings.attrs
    return [*(t for t in inputs if t.name not in settings.inputs), *(a for a in attrs if a.name not in given)]


def _list_lengths(job: Job) -> dict[str, Any]:
    target = job.target
    has_list = any(tensor.presence == "dynamic" for tensor in (*target.inputs, *target.outputs))
    return {attr.name: _LIST_LENGTH for attr in target.attrs if has_list and attr.name in _LIST_LENGTH_ATTRS}


def _case(job: Job, signature: Signature, shape: Shape, guessed: dict[str, Any]) -> Case:
    target, fixed = job.target, guessed | job.settings.inputs
    inputs = {}
    for tensor, dtype in zip(target.inputs, signature.inputs, strict=True):
        if tensor.name in fixed:
            value = fixed[tensor.name]
            inputs[tensor.name] = TensorSpec(np.asarray(value, object).shape, dtype, constant=value)
        elif tensor.presence != "optional":
            spec = TensorSpec(shape, dtype, USUAL_INTEGERS if "int" in dtype else ())
            inputs |= dict.fromkeys(member_names(tensor, _LIST_LENGTH), spec)
    dtypes = (*signature.inputs, *signature.outputs)
    name = f"{dtypes[0] if len(set(dtypes)) == 1 else '-'.join(dtypes)}-{'x'.join(map(str, shape)) or 'scalar'}"
    outputs = {tensor.name: dtype for tensor, dtype in zip(target.outputs, signature.outputs, strict=True)}
    # A caller must give a required attribute, but some definitions state a value for it all the same.
    stated = {attr.name: attr.default for attr in target.attrs if attr.required and attr.default is not None}
    stated |= {attr.name: guessed[attr.name] for attr in target.attrs if attr.name in guessed}
    lists = (tensor for tensor in target.outputs if tensor.presence == "dynamic")
    members = {member: UNKNOWN_RANK for tensor in lists for member in member_names(tensor, _LIST_LENGTH)}
    attrs = stated | _list_lengths(job) | job.settings.attrs
    return Case(name, inputs, attrs, outputs, members, shape=shape, origin="generated", guessed=guessed)


def _shapes(soc: Soc, width: int) -> Iterator[Shape]:
    cores = soc.count(soc.vector_kind)
    yield from ((0,), (1,))
    for boundary in (_BLOCK_BYTES, _REGISTER_BYTES, _SMALL_TILE_BYTES, cores * _REGISTER_BYTES):
        yield from ((boundary // width + step,) for step in (-1, 0, 1))
    yield from _SEVERAL_AXES
    # Tiles are the operator's own choice, but no tile of an input is over half of UB, so each core takes several.
    yield (cores * (soc.ub_bytes // 2) // width + 7,)


def _with_special(case: Case, kind: str) -> Case:
    inputs = {
        name: replace(spec, special=kind) if spec.dtype in DTYPES and DTYPES[spec.dtype].is_float else spec
        for name, spec in case.inputs.items()
    }
    fallbacks = tuple(_with_special(other, kind) for other in case.fallbacks)
    return replace(case, name=f"{case.name.rpartition('-')[0]}-{kind}", inputs=inputs, fallbacks=fallbacks)
