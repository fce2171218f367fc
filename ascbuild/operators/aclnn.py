"""The aclnn functions that CANN's op_build generates from a definition: their names and their parameters."""

import re
from dataclasses import dataclass
from typing import Literal

from ascbuild.errors import OperatorError
from ascbuild.operators.candidates import snake_case
from ascbuild.operators.model import AttrDef, Target, TensorDef

Kind = Literal[
    "tensor", "tensor_list", "scalar", "scalar_list", "int_array", "float_array", "bool_array",
    "int", "float", "bool", "str",
]  # fmt: skip

_C_TYPES: dict[Kind, str] = {
    "tensor": "aclTensor *",
    "tensor_list": "aclTensorList *",
    "scalar": "aclScalar *",
    "scalar_list": "aclScalarList *",
    "int_array": "aclIntArray *",
    "float_array": "aclFloatArray *",
    "bool_array": "aclBoolArray *",
    "int": "int64_t ",
    "float": "double ",
    "bool": "bool ",
    "str": "char *",
}
_ATTR_KINDS: dict[str, Kind] = {
    "int": "int",
    "float": "float",
    "bool": "bool",
    "str": "str",
    "list_int": "int_array",
    "list_float": "float_array",
    "list_bool": "bool_array",
}
_INTEGERS = {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}


@dataclass(frozen=True)
class Parameter:
    name: str
    """As the header has it, such as `biasOptional`."""
    role: Literal["input", "attr", "output"]
    index: int
    """Among the definition's inputs, attributes or outputs."""
    kind: Kind
    is_optional: bool = False
    """It may be null. An attribute then has its default."""
    is_const: bool = True
    updates: int | None = None
    """Of an input: the output of the same name, which is written in its place."""

    @property
    def c_type(self) -> str:
        """A name may follow it directly."""
        c_type = _C_TYPES[self.kind]
        return "const " * (self.is_const and c_type.startswith("acl")) + c_type

    @property
    def declaration(self) -> str:
        return self.c_type + self.name


@dataclass(frozen=True)
class Function:
    """A pair: `planner(parameters..., workspaceSize, executor)`, then `name(workspace, size, executor, stream)`."""

    name: str
    planner: str
    header: str
    parameters: tuple[Parameter, ...]

    @property
    def declarations(self) -> tuple[str, str]:
        """Of the planner, and of the function that launches."""
        own = "".join(f"{parameter.declaration}, " for parameter in self.parameters)
        return (
            f"aclnnStatus {self.planner}({own}uint64_t *workspaceSize, aclOpExecutor **executor)",
            f"aclnnStatus {self.name}(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor, "
            "aclrtStream stream)",
        )


def function_of(target: Target, *, takes_tensors: bool = False) -> Function:
    """The latest version, which has every parameter.

    An input whose values host code reads is an array on the host. With `takes_tensors` it is a tensor, as in the
    second planner that such an operator has.
    """
    has_second = any(tensor.value_dependent for tensor in target.inputs)
    return _function(target, _versions(target)[-1], takes_tensors and has_second)


def functions_of(target: Target) -> tuple[Function, ...]:
    """Every planner that is defined. Two may share the function that launches."""
    versions = [_function(target, version, False) for version in _versions(target)]
    return tuple(dict.fromkeys((*versions, function_of(target, takes_tensors=True))))


def headers_of(target: Target) -> tuple[str, ...]:
    """One for each version. Unlike the functions, they are known for any definition."""
    return tuple(_header(target, version) for version in _versions(target))


def _versions(target: Target) -> list[int]:
    return sorted({0, *(tensor.version for tensor in target.inputs), *(attr.version for attr in target.attrs)})


def _prefix(target: Target) -> str:
    return "aclnnInner" if target.aclnn_type == "aclnn_inner" else "aclnn"


def _header(target: Target, version: int) -> str:
    return f"{_prefix(target)}_{snake_case(target.operator.type)}{f'_v{version}' * bool(version)}.h"


def _function(target: Target, version: int, takes_tensors: bool) -> Function:
    name = f"{_prefix(target)}{target.operator.type}{f'V{version}' * bool(version)}"
    inputs = (_input(target, at, takes_tensors) for at, one in enumerate(target.inputs) if one.version <= version)
    attrs = (_attr(target, at, one) for at, one in enumerate(target.attrs) if one.version <= version)
    updated = {tensor.name for tensor in target.inputs}
    outputs = (_output(target, at) for at, one in enumerate(target.outputs) if one.name not in updated)
    planner = f"{name}{'Tensor' * takes_tensors}GetWorkspaceSize"
    return Function(name, planner, _header(target, version), (*inputs, *attrs, *outputs))


def _input(target: Target, index: int, takes_tensors: bool) -> Parameter:
    tensor = target.inputs[index]
    updates = next((at for at, output in enumerate(target.outputs) if output.name == tensor.name), None)
    is_optional = tensor.presence == "optional"
    name = _camel_case(tensor.name) + "Ref" * (updates is not None) + "Optional" * is_optional
    kind = _array_kind(target, tensor) if tensor.value_dependent and not takes_tensors else _tensor_kind(tensor)
    return Parameter(name, "input", index, kind, is_optional, _is_const(target, name, kind), updates)


def _output(target: Target, index: int) -> Parameter:
    tensor = target.outputs[index]
    kind, is_optional = _tensor_kind(tensor), tensor.presence == "optional"
    name = ("out" if len(target.outputs) == 1 else f"{_camel_case(tensor.name)}Out") + "Optional" * is_optional
    return Parameter(name, "output", index, kind, is_optional, _is_const(target, name, kind))


def _attr(target: Target, index: int, attr: AttrDef) -> Parameter:
    if attr.type not in _ATTR_KINDS:
        raise OperatorError(
            f"{target.operator.name} can have no generated aclnn function: its attribute '{attr.name}' is a list of "
            "lists; make it a ListInt, or write the function by hand"
        )
    is_optional = not attr.required and attr.type not in ("int", "float", "bool")
    name = _camel_case(attr.name) + "Optional" * is_optional
    return Parameter(name, "attr", index, _ATTR_KINDS[attr.type], is_optional)


def _tensor_kind(tensor: TensorDef) -> Kind:
    if tensor.scalar:
        return "scalar" if tensor.scalar == "scalar" else "scalar_list"
    return "tensor_list" if tensor.presence == "dynamic" else "tensor"


def _array_kind(target: Target, tensor: TensorDef) -> Kind:
    dtypes = set(tensor.dtypes)
    if tensor.scalar or not (dtypes in ({"float32"}, {"bool"}) or dtypes <= _INTEGERS):
        raise OperatorError(
            f"{target.operator.name} can have no generated aclnn function: its input '{tensor.name}' has ValueDepend, "
            "and so must be no Scalar, and have only float32, only bool, or only integer dtypes"
        )
    return "int_array" if dtypes <= _INTEGERS else "bool_array" if "bool" in dtypes else "float_array"


def _is_const(target: Target, name: str, kind: Kind) -> bool:
    """One output whose shape the kernel computes takes `const` from every tensor."""
    if kind == "tensor" and any(output.computed_shape for output in target.outputs):
        return False
    return not (kind in ("tensor", "tensor_list") and name[1:].endswith("Ref"))


def _camel_case(name: str) -> str:
    return name[:1].lower() + re.sub("_(.?)", lambda found: found[1].upper(), name[1:])
