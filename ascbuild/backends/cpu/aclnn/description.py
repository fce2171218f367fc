"""What `toolchains/cpu/aclnn` knows of an operator, as records like those of the launcher's request."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from ascbuild.backends.cpu.host_request import encode_attr, encode_platform
from ascbuild.backends.cpu.protocol import record_words
from ascbuild.backends.in_place import works_in_place
from ascbuild.backends.launching import has_generated_call
from ascbuild.backends.signatures import signature_for, signatures
from ascbuild.builder.plan import Job
from ascbuild.dtypes import DTYPES
from ascbuild.operators.enumerators import FORMAT_IDS
from ascbuild.operators.model import Target, TensorDef

_NONE = -1
_TIMEOUT = 300.0


def describe(job: Job, **more: str) -> list[str]:
    """`more` are further fields of the operator's own record."""
    target = job.target
    words = record_words(
        "operator",
        name=target.operator.name,
        type=target.operator.type,
        seconds=math.ceil(timeout_of(job)),
        platform=encode_platform(job.soc).hex(),
        is_generated=has_generated_call(target),
        # One input with AutoContiguous gets all of them copied.
        copies_views=any(tensor.contiguity == "auto" for tensor in target.inputs),
        has_strict_formats=target.strict_formats,
        launches_empty=target.launches_empty,
        works_in_place=works_in_place(target),
        **more,
    )
    for tensors, is_input in ((target.inputs, True), (target.outputs, False)):
        words += (word for tensor in tensors for word in _port(target, tensor, is_input))
    for attr in target.attrs:
        words += record_words("attr", is_required=attr.required, default=encode_attr(attr, attr.implied).hex())
    for (dtypes, formats), variant in dict(_combinations(job)).items():
        words += record_words("combination", variant=variant, dtypes=dtypes, formats=formats)
    return words


def timeout_of(job: Job) -> float:
    return job.settings.timeout or _TIMEOUT


def joined(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))


def _port(target: Target, tensor: TensorDef, is_input: bool) -> list[str]:
    inputs = {one.name: index for index, one in enumerate(target.inputs)}
    initial = {
        f"initial_{DTYPES[dtype].ge_id}": np.array(value).astype(DTYPES[value_type].numpy()).tobytes().hex()
        for dtype, value_type, value in tensor.initial
        if dtype in DTYPES
    }
    return record_words(
        "port",
        name=tensor.name,
        is_input=is_input,
        presence="required" if tensor.scalar and tensor.presence == "dynamic" else tensor.presence,
        updated=_NONE if is_input else inputs.get(tensor.name, _NONE),
        keeps_strides=is_input and tensor.contiguity == "ignore",
        is_read_by_host=is_input and tensor.name in target.read_by_host,
        is_computed=tensor.computed_shape,
        scalar_like=inputs.get(tensor.scalar_like, _NONE),
        scalar_type=DTYPES[tensor.scalar_type].ge_id if tensor.scalar_type in DTYPES else _NONE,
        **initial,
    )


def _combinations(job: Job) -> Iterator[tuple[tuple[str, str], str]]:
    """The definition's columns that a variant serves, then what only the variants name."""
    target = job.target
    tensors, count = (*target.inputs, *target.outputs), len(target.inputs)
    columns = [*zip(*(zip(tensor.dtypes, tensor.formats, strict=True) for tensor in tensors), strict=True)]
    columns += (tuple((kind.dtype, kind.format) for kind in (*one.inputs, *one.outputs)) for one in job.variants)
    served = {(*one.inputs, *one.outputs) for one in signatures(target)}
    for column in dict.fromkeys(columns):
        dtypes = tuple(dtype for dtype, _ in column)
        if dtypes not in served or not DTYPES.keys() >= set(dtypes):
            continue
        named = [(tensor.name, dtype) for tensor, dtype in zip(tensors, dtypes, strict=True)]
        formats = {tensor.name: layout for tensor, (_, layout) in zip(tensors, column, strict=True)}
        variant = signature_for(target, dict(named[:count]), dict(named[count:]), formats).variant
        if variant in job.variants:
            layouts = joined(FORMAT_IDS[f"FORMAT_{layout}"] for _, layout in column)
            yield (joined(DTYPES[dtype].ge_id for dtype in dtypes), layouts), variant.name
