"""Which tensors of an operator go where in the operator that is its backward. Names decide; nothing is guessed."""

import re
from dataclasses import dataclass, replace

from ascbuild.errors import RequestError, unknown_name
from ascbuild.operators.model import Target
from ascbuild.pytorch.portable.interface import Gradient, Interface

_BACKWARD = re.compile(r"\s*([^()]+?)\s*(?:\(\s*((?:\w+\s*=\s*\w+\s*,?\s*)*)\))?\s*")
_GRADIENT_NAMES = ("d{}", "grad{}", "{}grad", "pd{}")
_OF_THE_RESULT = {"dy", "dout", "doutput", "grad", "grads", "gradient", "gradients", "grady", "gradout", "gradoutput"}


@dataclass(frozen=True)
class Backward:
    op: str
    renamed: dict[str, str]
    """For some of its inputs, attributes and outputs, the name that they would have by the convention."""

    @staticmethod
    def parse(text: str) -> "Backward":
        if not (found := _BACKWARD.fullmatch(str(text))) or not isinstance(text, str):
            raise RequestError(f"a backward is the name of an operator, like 'f_grad' or 'f_grad(g=dy)', not {text!r}")
        return Backward(found[1], dict(re.findall(r"(\w+)\s*=\s*(\w+)", found[2] or "")))


def with_gradient(forward: Interface, backward: Interface, target: Target, renamed: dict[str, str]) -> Interface:
    """`target` is the backward's."""
    for one in (forward, backward):
        if any(port.is_written for port in one.inputs):
            raise RequestError(f"{one.name} updates its inputs in place, and PyTorch cannot differentiate with that")
    known = [*(argument.name for argument in backward.arguments), *(output.name for output in backward.outputs)]
    for name in renamed.keys() - set(known):
        raise RequestError(f"in {backward.name}: {unknown_name('name', name, known)}")
    sources = _sources(forward, backward, target, renamed)
    targets = _targets(forward, backward, renamed)
    _check_trusted(forward, backward, sources, renamed)
    return replace(forward, gradient=Gradient(backward.name, sources, targets))


def _check_trusted(
    forward: Interface, backward: Interface, sources: dict[str, tuple[str, int]], renamed: dict[str, str]
) -> None:
    """CANN has many like `(y, dy) -> z`, where `y` is the forward's output for tanh, and its input for asin."""
    conventional = {name for port in forward.inputs for name in _gradient_names(port.name)}
    if any(_plain(output.name) in conventional for output in backward.outputs):
        return
    for name in (argument.name for argument in backward.arguments if argument.role == "input"):
        if _plain(name) in ("x", "y") and sources[name][0] in ("argument", "output") and name not in renamed:
            raise RequestError(
                f"{backward.name} does not call its result d{forward.inputs[0].name}, so its '{name}' may not be that "
                f"of {forward.name}; say which it is, as in '{backward.name}({name}=NAME)', "
                f"with one of: {', '.join(forward.tensor_names)}"
            )


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _gradient_names(name: str) -> list[str]:
    return [pattern.format(_plain(name)) for pattern in _GRADIENT_NAMES]


def _sources(
    forward: Interface, backward: Interface, target: Target, renamed: dict[str, str]
) -> dict[str, tuple[str, int]]:
    tensors = dict.fromkeys(_OF_THE_RESULT, ("gradient", 0))
    tensors |= {name: ("gradient", at) for at, one in enumerate(forward.outputs) for name in _gradient_names(one.name)}
    tensors |= {_plain(output.name): ("output", at) for at, output in enumerate(forward.outputs)}
    by_role = {"input": tensors, "attr": dict[str, tuple[str, int]]()}
    for at, argument in enumerate(forward.arguments):
        by_role.get(argument.role, {})[_plain(argument.name)] = ("argument", at)
    sources = {}
    for name, role, position, _ in (argument for argument in backward.arguments if argument.role in by_role):
        is_optional = (
            target.inputs[position].presence == "optional" if role == "input" else not target.attrs[position].required
        )
        if source := by_role[role].get(_plain(renamed.get(name, name))):
            sources[name] = source
        elif name in renamed or not is_optional:
            own = [one.name for one in forward.arguments if one.role == role]
            own += [f"{start}{one.name}" for one in forward.outputs for start in ("", "d") if role == "input"]
            raise RequestError(
                f"{backward.name} takes '{renamed.get(name, name)}', and {forward.name} has nothing of that name; "
                f"say which it is, as in '{backward.name}({name}=NAME)', with one of: {', '.join(own) or 'none'}"
            )
        elif role == "input":
            sources[name] = ("nothing", 0)
    if not any(kind == "gradient" for kind, _ in sources.values()):
        raise RequestError(
            f"{backward.name} takes no gradient of an output of {forward.name}; "
            f"say which input is one, as in '{backward.name}(NAME=d{forward.outputs[0].name})'"
        )
    return sources


def _targets(forward: Interface, backward: Interface, renamed: dict[str, str]) -> list[int | None]:
    floats = [
        at
        for at, port in enumerate(forward.inputs)
        if not port.numbers and any(re.search("float|complex", row.dtypes[at]) for row in forward.signatures)
    ]
    positions = {name: at for at in floats for name in _gradient_names(forward.inputs[at].name)}
    targets = [positions.get(_plain(renamed.get(output.name, output.name))) for output in backward.outputs]
    if targets == [None] and len(floats) == 1 and backward.outputs[0].name not in renamed:
        return list(floats)
    lost = [one.name for one, at in zip(backward.outputs, targets, strict=True) if at is None]
    if unplaced := [name for name in lost if name in renamed or len(lost) == len(targets)]:
        raise RequestError(
            f"{backward.name} gives '{unplaced[0]}', which names the gradient of no input of {forward.name}; say which "
            f"it is, as in '{backward.name}({unplaced[0]}=NAME)', with one of: "
            f"{', '.join(f'd{forward.inputs[at].name}' for at in floats) or 'none'}"
        )
    return targets
