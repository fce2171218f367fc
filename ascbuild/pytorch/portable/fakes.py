"""The outputs of a call whose tensors have no values, as while `torch.compile` traces."""

import math
from collections.abc import Callable, Iterable

import torch

from .calls import Call, Engine, Member, Question, Shapes
from .symbolic import shapes_for, with_present_sizes

_TRIAL_VALUES: tuple[Callable[[int], Iterable[int]], ...] = (
    range,
    lambda count: [0] * count,
    lambda count: [1] * count,
)


def fake_outputs(call: Call, engine: Engine) -> list[list[torch.Tensor]]:
    interface = call.interface
    if not interface.returned:
        return []
    question = call.question(has_values=False)
    example = None if call.shapes else _example_if_values_matter(call, with_present_sizes(question), engine)
    shapes = call.shapes or example or shapes_for(question, engine.infer)
    if isinstance(shapes, Exception):
        raise shapes
    outputs = []
    for position in interface.returned:
        members = shapes[position]
        if example or interface.outputs[position].is_computed:
            members = tuple(tuple(torch.library.get_ctx().new_dynamic_size() for _ in shape) for shape in members)
        outputs.append([torch.empty(shape, dtype=call.output_dtype(position), device=call.device) for shape in members])
    return outputs


def _example_if_values_matter(call: Call, question: Question, engine: Engine) -> Shapes | None:
    """Host code is given some tensors' values, but often only tiling reads them. Made-up values show which it is."""
    trials = [_filled(call, question, values) for values in _TRIAL_VALUES]
    if trials[0] == question:
        return None
    blind, *answers = engine.infer([question, *trials])
    accepted = [shapes for shapes in answers if not isinstance(shapes, Exception)]
    if not isinstance(blind, Exception) and all(shapes == blind for shapes in accepted):
        return None
    if len({tuple(len(shape) for members in shapes for shape in members) for shapes in accepted}) != 1:
        # Unless the whole graph was asked for, this makes PyTorch leave the call out of it.
        torch.library.get_ctx().new_dynamic_size()
        names = " and ".join(f"'{port.name}'" for port in call.interface.inputs if port.is_read)
        raise engine.refusal(
            f"the ranks of the outputs of {call.interface.name} are not known without the values of {names}; "
            "give those as lists, which the definition's ValueDepend allows, or call it outside torch.compile"
        )
    return accepted[0]


def _filled(call: Call, question: Question, values: Callable[[int], Iterable[int]]) -> Question:
    def filled(member: Member) -> Member:
        return member._replace(values=tuple(values(math.prod(member.shape)))) if member.values is None else member

    pairs = zip(call.interface.inputs, question.inputs, strict=True)
    return question._replace(inputs=tuple(tuple(map(filled, own)) if port.is_read else own for port, own in pairs))
