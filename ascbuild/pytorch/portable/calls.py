"""A call as PyTorch makes it, sorted into the definition's inputs, attributes and outputs."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, cast

import torch

from .interface import Interface, Signature

Shape = tuple[Any, ...]
"""While PyTorch traces, a size may be a `SymInt`."""
Shapes = tuple[tuple[Shape, ...], ...]
"""For each output of the definition, the shapes of its members."""

_MOST_REMEMBERED = 1 << 14
_NATURAL_DTYPES = {bool: "bool", int: "int64", float: "float32", complex: "complex64"}


class Member(NamedTuple):
    shape: Shape
    values: tuple[Any, ...] | None = None


class Question(NamedTuple):
    """All that shape inference sees."""

    signature: int
    inputs: tuple[tuple[Member, ...], ...]
    attrs: tuple[Any, ...]
    counts: tuple[int, ...]
    """How many members each output has."""


@dataclass(frozen=True)
class Call:
    interface: Interface
    signature: int
    inputs: list[list[Any]]
    """The members of each: tensors, or one `Member` for an input that was given as numbers."""
    attrs: tuple[Any, ...]
    counts: tuple[int, ...]
    device: torch.device
    shapes: Shapes | None
    """As the caller gave them, for an operator that has no shape inference."""

    @property
    def types(self) -> Signature:
        return self.interface.signatures[self.signature]

    def output_dtype(self, position: int) -> torch.dtype:
        return torch_dtype(self.types.dtypes[len(self.inputs) + position])

    def question(self, *, has_values: bool) -> Question:
        def described(member: Any, is_read: bool) -> Member:
            if isinstance(member, Member):
                return member
            return Member(tuple(member.shape), tuple(member.flatten().tolist()) if is_read and has_values else None)

        pairs = zip(self.interface.inputs, self.inputs, strict=True)
        inputs = tuple(tuple(described(member, port.is_read) for member in members) for port, members in pairs)
        return Question(self.signature, inputs, self.attrs, self.counts)


class Engine(Protocol):
    """What runs an operator."""

    @property
    def refusal(self) -> type[Exception]:
        """For a call that does not fit the operator."""

    def infer(self, questions: Sequence[Question]) -> list[Shapes | Exception]:
        """What the operator's shape inference answers to each."""

    def run(self, call: Call) -> list[list[torch.Tensor]]:
        """Updates the inputs that the kernel writes. Gives the members of each output that is returned."""


class Remembered:
    """Asks each question once, and all that are new together."""

    def __init__(self, ask: Callable[[Sequence[Question]], list[Shapes | Exception]]) -> None:
        self._ask, self._known = ask, dict[Question, Shapes]()

    def __call__(self, questions: Sequence[Question]) -> list[Shapes | Exception]:
        answers: dict[Question, Shapes | Exception | None] = {one: self._known.get(one) for one in questions}
        if new := [question for question, answer in answers.items() if answer is None]:
            answers |= zip(new, self._ask(new), strict=True)
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            self._known |= {one: answer for one in new if isinstance(answer := answers[one], tuple)}
        return [cast("Shapes | Exception", answers[question]) for question in questions]


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.").replace("e8m0fnu", "e8m0")


def torch_dtype(name: str) -> torch.dtype:
    return getattr(torch, name.replace("e8m0", "e8m0fnu"))


def members_of(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def all_arguments(interface: Interface, args: Sequence[Any], kwargs: dict[str, Any]) -> list[Any]:
    """The dispatcher leaves out those that have their default."""
    given = [*args, *(kwargs.get(argument.name) for argument in interface.arguments[len(args) :])]
    return [one.default if value is None else value for one, value in zip(interface.arguments, given, strict=True)]


def bind(interface: Interface, args: Sequence[Any], kwargs: dict[str, Any], refusal: type[Exception]) -> Call:
    by_role: dict[str, dict[int, Any]] = defaultdict(dict)
    for argument, value in zip(interface.arguments, all_arguments(interface, args, kwargs), strict=True):
        by_role[argument.role][argument.position] = value
    inputs = [
        [Member((len(value),), tuple(value)) if isinstance(value, list) else Member((), (value,))]
        if port.numbers and not (value is None or isinstance(value, torch.Tensor))
        else members_of(value)
        for port, value in zip(interface.inputs, by_role["input"].values(), strict=True)
    ]
    try:
        signature = _signature(interface, inputs, by_role["dtype"])
        counts, device = _counts(interface, inputs, by_role["count"]), _device(interface, inputs)
        shapes = _given_shapes(interface, inputs, by_role["shape"])
    except ValueError as error:
        raise refusal(f"{interface.name} {error}") from None
    return Call(interface, signature, inputs, _frozen(list(by_role["attr"].values())), counts, device, shapes)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def _device(interface: Interface, inputs: list[list[Any]]) -> torch.device:
    """Values that are wanted on the host may as well be there."""
    pairs = zip(interface.inputs, inputs, strict=True)
    devices = {one.device for port, members in pairs for one in members if not port.numbers}
    if len(devices) > 1:
        raise ValueError(f"needs its tensors on one device, and has them on {' and '.join(sorted(map(str, devices)))}")
    return devices.pop() if devices else torch.get_default_device()


def _counts(interface: Interface, inputs: list[list[Any]], given: dict[int, int | None]) -> tuple[int, ...]:
    lists = (members for port, members in zip(interface.inputs, inputs, strict=True) if port.is_list)
    usual, counts = len(next(lists, ())), []
    for position, output in enumerate(interface.outputs):
        count = given.get(position)
        if count is not None and count < 1:
            raise ValueError(f"cannot give {count} tensors as '{output.name}'; ask for 1 or more")
        if output.updates is not None:
            counts.append(len(inputs[output.updates]))
        else:
            counts.append((count or usual) if output.is_list else 1)
    return tuple(counts)


def _given_shapes(interface: Interface, inputs: list[list[Any]], given: dict[int, list[Any] | None]) -> Shapes | None:
    if all(shape is None for shape in given.values()):
        return None
    shapes = []
    for position, output in enumerate(interface.outputs):
        if output.updates is not None:
            shapes.append(tuple(tuple(member.shape) for member in inputs[output.updates]))
        elif (shape := given[position]) is None or any(size < 0 for size in shape):
            raise ValueError(f"needs the shape of '{output.name}', as sizes from 0 up")
        else:
            shapes.append((tuple(shape),))
    return tuple(shapes)


def _signature(interface: Interface, inputs: list[list[Any]], output_dtypes: dict[int, Any]) -> int:
    names = interface.tensor_names
    wanted = {len(inputs) + at: dtype_name(dtype) for at, dtype in output_dtypes.items() if dtype is not None}
    numbers = {
        at: members[0].values or () for at, members in enumerate(inputs) if members and type(members[0]) is Member
    }
    for position, members in enumerate(inputs):
        if position not in numbers and members:
            if len({member.dtype for member in members}) > 1:
                raise ValueError(f"needs one dtype for all the members of '{names[position]}'")
            wanted[position] = dtype_name(members[0].dtype)
    dtypes = {index: signature.dtypes for index, signature in enumerate(interface.signatures)}
    offered = {index: row for index, row in dtypes.items() if all(row[at] == wanted[at] for at in wanted)}
    if not offered:
        shown = sorted(wanted)
        asked = ", ".join(f"{names[at]}={wanted[at]}" for at in shown)
        rows = dict.fromkeys(f"({', '.join(row[at] for at in shown)})" for row in dtypes.values())
        raise ValueError(
            f"has no variant for {asked}. For ({', '.join(names[at] for at in shown)}) it has {', '.join(rows)}."
        )
    for position, values in numbers.items():
        if not (fitting := {index: row for index, row in offered.items() if _fits(values, row[position])}):
            kinds = " or ".join(dict.fromkeys(row[position] for row in offered.values()))
            raise ValueError(f"takes '{names[position]}' as {kinds}, which {list(values)} does not fit")
        to, first = interface.inputs[position].converted_to, next(iter(fitting.values()))
        best = first[names.index(to)] if to in names else to or _NATURAL_DTYPES.get(type(next(iter(values), 0)))
        best = best if any(row[position] == best for row in fitting.values()) else first[position]
        offered = {index: row for index, row in fitting.items() if row[position] == best}
    for argument in (argument for argument in interface.arguments if argument.role == "dtype"):
        position = len(inputs) + argument.position
        if len(choices := dict.fromkeys(row[position] for row in offered.values())) > 1:
            raise ValueError(f"can give '{names[position]}' as {' or '.join(choices)}; choose with {argument.name}=")
    return next(iter(offered))


def _fits(values: Sequence[Any], name: str) -> bool:
    if "float" in name or "complex" in name:
        return "complex" in name or not any(isinstance(value, complex) for value in values)
    limits = None if name == "bool" else torch.iinfo(torch_dtype(name))
    least, most = (limits.min, limits.max) if limits else (0, 1)
    return all(not isinstance(value, complex) and least <= value <= most and value % 1 == 0 for value in values)
