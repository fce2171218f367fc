"""An operator's definition as a PyTorch schema."""

import json
import keyword
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ascbuild.backends.binding import typed
from ascbuild.backends.in_place import works_in_place
from ascbuild.backends.signatures import Signature as DtypeSignature
from ascbuild.backends.signatures import signatures
from ascbuild.builder.plan import Job
from ascbuild.errors import UnsupportedError
from ascbuild.operators.model import AttrDef, Target, TensorDef
from ascbuild.pytorch.portable.interface import TENSOR_OVERLOAD, Argument, Input, Interface, Output, Signature

_INTEGERS = {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
_IN_PYTORCH = {
    *_INTEGERS, "bool", "float16", "bfloat16", "float32", "float64", "complex32", "complex64", "complex128",
    "float8_e5m2", "float8_e4m3fn", "float8_e8m0",
}  # fmt: skip
_PLAIN_TEXT = re.compile(r"[\w .,:+-]*", re.ASCII)


class _Declared(NamedTuple):
    argument: Argument
    type: str
    default: str | None
    """As the schema writes it."""


def identifier(name: str) -> str:
    plain = re.sub(r"\W", "_", name, flags=re.ASCII)
    return f"_{plain}" if not plain[:1].isalpha() and plain[:1] != "_" else plain + "_" * keyword.iskeyword(plain)


def usable_signatures(job: Job) -> list[DtypeSignature]:
    """Those of the job's variants whose outputs and required inputs PyTorch can hold."""
    target = job.target

    def is_usable(signature: DtypeSignature) -> bool:
        needed = (
            dtype for one, dtype in zip(target.inputs, signature.inputs, strict=True) if one.presence != "optional"
        )
        return signature.variant in job.variants and {*needed, *signature.outputs} <= _IN_PYTORCH

    return list(filter(is_usable, signatures(target)))


def interface_of(job: Job) -> Interface:
    target, usable = job.target, usable_signatures(job)
    if not usable:
        dtypes = {dtype for one in signatures(target) for dtype in (*one.inputs, *one.outputs)} - _IN_PYTORCH
        raise UnsupportedError(
            f"every variant of {target.operator.name} has a tensor of {' or '.join(sorted(dtypes)) or 'no dtype'}, "
            "which ascbuild cannot exchange with PyTorch"
        )
    names = [tensor.name for tensor in target.inputs]
    inputs = [_input(target, tensor) for tensor in target.inputs]
    outputs = [
        Output(
            one.name,
            one.presence == "dynamic",
            one.computed_shape,
            names.index(one.name) if one.name in names else None,
        )
        for one in target.outputs
    ]
    results = ", ".join("Tensor" + "[]" * output.is_list for output in outputs if output.updates is None)
    schemas, arguments = {}, list[Argument]()
    for overload in ("", TENSOR_OVERLOAD)[: 1 + any(port.numbers for port in inputs)]:
        own = [
            *_declared_inputs(target, inputs, bool(overload)),
            *map(_declared_attr, target.attrs, range(len(target.attrs))),
        ]
        declared = _named_apart([*own, *_declared_choices(target, inputs, outputs, usable)])
        schemas[overload] = (
            f"({_parameters(declared)}) -> {f'({results})' if ',' in results or not results else results}"
        )
        arguments = [one.argument for one in declared]
    rows = [
        Signature([*one.inputs, *one.outputs], [kind.format for kind in (*one.variant.inputs, *one.variant.outputs)])
        for one in usable
    ]
    return Interface(identifier(target.operator.name), inputs, outputs, arguments, schemas, rows)


def _input(target: Target, tensor: TensorDef) -> Input:
    """What an aclnn caller gives as numbers on the host is numbers here too, so that no call waits for a device."""
    numbers, dtypes = {"scalar": "Scalar", "scalar_list": "Scalar[]"}.get(tensor.scalar, ""), set(tensor.dtypes)
    is_output = any(output.name == tensor.name for output in target.outputs)
    if tensor.value_dependent and not numbers and tensor.presence != "dynamic" and not is_output:
        numbers = "int[]" if dtypes <= _INTEGERS else {"bool": "bool[]", "float32": "float[]"}.get("|".join(dtypes), "")
    is_list, is_read = tensor.presence == "dynamic" and not numbers, tensor.name in target.read_by_host
    converted_to = tensor.scalar_type or tensor.scalar_like
    return Input(tensor.name, is_list, numbers, converted_to, is_read, works_in_place(target) and not numbers)


def _declared_inputs(target: Target, inputs: Sequence[Input], takes_tensors: bool) -> Iterator[_Declared]:
    for position, (tensor, port) in enumerate(zip(target.inputs, inputs, strict=True)):
        kind = "Tensor" + f"(a{position}!)" * port.is_written + "[]" * port.is_list
        kind = (kind if takes_tensors else port.numbers or kind) + "?" * (tensor.presence == "optional")
        # As in PyTorch's own schemas, one that comes before a required tensor must be given, if only as None.
        may_be_left_out = all(later.presence == "optional" for later in target.inputs[position:])
        yield _Declared(Argument(tensor.name, "input", position, None), kind, "None" if may_be_left_out else None)


def _declared_attr(attr: AttrDef, position: int) -> _Declared:
    kind = attr.type.rpartition("_")[2] + "[]" * attr.type.count("list_")
    if attr.required:
        return _Declared(Argument(attr.name, "attr", position, None), kind, None)
    default = typed(attr.type, attr.implied)
    argument, written = Argument(attr.name, "attr", position, default), _literal(default)
    return _Declared(argument, kind + "?" * (written is None), written or "None")


def _literal(value: Any) -> str | None:
    """None if a schema cannot say it."""
    if isinstance(value, list):
        items = [None if isinstance(item, list) else _literal(item) for item in value]
        return None if None in items else f"[{', '.join(map(str, items))}]"
    if isinstance(value, str):
        return json.dumps(value) if _PLAIN_TEXT.fullmatch(value) else None
    if isinstance(value, float) and math.isfinite(value):
        # The shortest that gives the same float32.
        return next(repr(float(text)) for n in range(9) if typed("float", float(text := f"{value:.{n}e}")) == value)
    return repr(value) if math.isfinite(value) and value > -(2**63) else None


def _declared_choices(
    target: Target, inputs: Sequence[Input], outputs: Sequence[Output], usable: Sequence[DtypeSignature]
) -> Iterator[_Declared]:
    """What the caller of an aclnn function says by the outputs that it allocates, where the inputs leave it open."""
    required = [at for at, tensor in enumerate(target.inputs) if tensor.presence != "optional"]
    takes_shapes = not (target.operator.shape_inference or any(one.is_list and one.updates is None for one in outputs))
    for position, output in enumerate(outputs):
        found: dict[tuple[str, ...], set[str]] = {}
        for signature in usable:
            found.setdefault(tuple(signature.inputs[at] for at in required), set()).add(signature.outputs[position])
        if any(len(dtypes) > 1 for dtypes in found.values()):
            yield _Declared(Argument(f"{output.name}_dtype", "dtype", position, None), "ScalarType?", "None")
        if output.is_list and output.updates is None:
            has_usual = any(port.is_list for port in inputs)
            argument = Argument(f"{output.name}_count", "count", position, None)
            yield _Declared(argument, "int" + "?" * has_usual, "None" if has_usual else None)
        if takes_shapes and output.updates is None:
            yield _Declared(Argument(f"{output.name}_shape", "shape", position, None), "SymInt[]?", "None")


def _named_apart(declared: Sequence[_Declared]) -> list[_Declared]:
    # A call's first parameter has this name.
    taken, renamed = {"self"}, []
    for one in declared:
        name = identifier(one.argument.name)
        while name in taken:
            name += "_"
        taken.add(name)
        renamed.append(one._replace(argument=one.argument._replace(name=name)))
    return renamed


def _parameters(declared: Sequence[_Declared]) -> str:
    """From the first that is required after one with a default, they are given by name."""
    words, has_default = [], False
    for argument, kind, default in declared:
        if "*" not in words and (argument.role not in ("input", "attr") or (has_default and default is None)):
            words.append("*")
        has_default = has_default or default is not None
        words.append(f"{kind} {argument.name}" + (f"={default}" if default else ""))
    return ", ".join(words)
