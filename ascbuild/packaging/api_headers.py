"""The aclnn function that a package's headers declare for an operator, generated or hand-written."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild.errors import OperatorError
from ascbuild.operators.aclnn import Parameter, function_of
from ascbuild.operators.model import AttrDef, Target, TensorDef

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_PLANNER = re.compile(r"\baclnnStatus\s+(aclnn\w+)GetWorkspaceSize\s*\(([^()]*)\)")
_DECORATION = re.compile(r"(ref|out)?(optional)?$")
_INTEGERS = {"int", "aclDataType", *(f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64))}
# The C types that can carry each kind of parameter.
_CARRIERS = {
    "tensor": {"aclTensor*"},
    "tensor_list": {"aclTensorList*"},
    "scalar": {"aclScalar*", "aclTensor*"},
    "scalar_list": {"aclScalarList*", "aclTensor*"},
    "int_array": {"aclIntArray*"},
    "float_array": {"aclFloatArray*"},
    "bool_array": {"aclBoolArray*"},
    "int": {*_INTEGERS, "aclScalar*"},
    "float": {"double", "float", "aclScalar*"},
    "bool": {"bool"},
    "str": {"char*"},
}


@dataclass(frozen=True)
class Declared:
    name: str
    """Of the function that launches. Its planner adds `GetWorkspaceSize`."""
    parameters: tuple[tuple[Parameter, str], ...]
    """What each stands for in the definition, and its C type without `const` or spaces."""


def declared_function(headers: Iterable[Path], target: Target) -> Declared | str:
    """The one that is named for the operator and takes what its definition has, or else why there is none."""
    texts = (_COMMENT.sub(" ", header.read_text(errors="replace")) for header in headers)
    declared = {name: list(map(_split, own.split(",")[:-2])) for text in texts for name, own in _PLANNER.findall(text)}
    try:
        function = function_of(replace(target, aclnn_type="aclnn"))
    except OperatorError:
        return "aclnn has no parameters for what its definition takes"
    if function.name not in declared:
        return f"the package has no {function.name}"
    given = declared[function.name]
    order = _order(target, function.parameters, [name for _, name in given])
    if order is None or not all(_carries(c_type, one) for one, (c_type, _) in zip(order, given, strict=True)):
        taken = ", ".join(name for _, name in given)
        return f"{function.name} takes ({taken}), which ascbuild cannot match with the definition"
    return Declared(function.name, tuple((one, c_type) for one, (c_type, _) in zip(order, given, strict=True)))


def _split(declaration: str) -> tuple[str, str]:
    """A parameter's type and its name, which may be absent."""
    words = [word for word in re.findall(r"\w+|\*", declaration) if word != "const"]
    has_name = len(words) > 1 and words[-1] != "*"
    return "".join(words[:-1] if has_name else words), words[-1] if has_name else ""


def _order(target: Target, wanted: Sequence[Parameter], names: Sequence[str]) -> list[Parameter] | None:
    """By name where a name is the definition's. The others must stand in the definition's order."""
    if len(names) != len(wanted):
        return None
    sides: dict[str, Sequence[TensorDef | AttrDef]] = {
        "input": target.inputs,
        "attr": target.attrs,
        "output": target.outputs,
    }
    known = {_plain(name): one for one in wanted for name in (one.name, sides[one.role][one.index].name)}
    named = [known.get(_plain(name)) for name in names]
    if len({*named} - {None}) != sum(one is not None for one in named):
        return None
    rest = iter(one for one in wanted if one not in named)
    order = [one or next(rest) for one in named]
    # Once one has moved, the place of a nameless one says nothing.
    return order if None not in named or order == list(wanted) else None


def _plain(name: str) -> str:
    lower = name.replace("_", "").lower()
    return _DECORATION.sub("", lower, count=1) or lower


def _carries(c_type: str, parameter: Parameter) -> bool:
    is_read_by_host = parameter.role == "input" and parameter.kind.endswith("_array")
    return c_type in _CARRIERS[parameter.kind] or (is_read_by_host and c_type == "aclTensor*")
