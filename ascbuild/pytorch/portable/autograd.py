"""An operator's backward: a call of another operator, or an error for each gradient that nothing gives."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import torch

from .calls import all_arguments, members_of
from .interface import Interface


class Formula:
    """`backward` is the operator that `interface.gradient` names, and `remedy` says how to name one."""

    def __init__(self, namespace: str, interface: Interface, backward: Callable[..., Any] | None, remedy: str) -> None:
        self._interface, self._backward, self._remedy = interface, backward, remedy
        self._sources = interface.gradient.sources if interface.gradient else {}
        self._missing = _missing_gradient(namespace)

    def setup_context(
        self, ctx: Any, inputs: Sequence[Any], output: Any, keyword_only_inputs: dict[str, Any] | None = None
    ) -> None:
        outputs = output if len(self._interface.returned) > 1 else [output]
        known = {"argument": all_arguments(self._interface, inputs, keyword_only_inputs or {}), "output": outputs}
        tensors: list[torch.Tensor] = []

        def saved(value: Any) -> Any:
            if isinstance(value, torch.Tensor):
                tensors.append(value)
                return _Saved(len(tensors) - 1)
            return list(map(saved, value)) if isinstance(value, list | tuple) else value

        ctx.given = {name: saved(known[kind][at]) for name, (kind, at) in self._sources.items() if kind in known}
        ctx.save_for_backward(*tensors)
        ctx.likenesses = [
            [(one.shape, one.dtype) for one in members_of(value) if isinstance(one, torch.Tensor)] for value in inputs
        ]
        if self._sources:
            # Their gradients would be dropped without a word.
            taken = {at for kind, at in self._sources.values() if kind == "gradient"}
            ctx.mark_non_differentiable(
                *(one for at, out in enumerate(outputs) if at not in taken for one in members_of(out))
            )

    def refuse_recording(self, ctx: Any, inputs: Sequence[Any], **_: Any) -> None:
        """For an operator that works in place. A parameter has no history that would go wrong."""
        if any(isinstance(one, torch.Tensor) and not one.is_leaf for value in inputs for one in members_of(value)):
            raise RuntimeError(
                f"{self._interface.name} updates its inputs in place, so gradients cannot pass through it; "
                "detach them, or call it under torch.no_grad()"
            )

    def backward(self, ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        found = self._computed(ctx, gradients)
        any_gradient = next(one for gradient in gradients for one in members_of(gradient) if one is not None)

        def gradient_of(position: int, member: int) -> torch.Tensor:
            if position in found:
                return members_of(found[position])[member]
            name, gradient = self._interface.name, self._interface.gradient
            message = f"{name} has no backward; {self._remedy}"
            if gradient:
                wanted = self._interface.inputs[position].name
                message = f"{gradient.operator}, the backward of {name}, gives no gradient for '{wanted}'; detach it"
            return self._missing(any_gradient, *ctx.likenesses[position][member], message)

        return tuple(
            [gradient_of(position, member) if one else None for member, one in enumerate(needed)]
            if isinstance(needed, list)
            else gradient_of(position, 0)
            if needed
            else None
            for position, needed in enumerate(ctx.needs_input_grad)
        )

    def _computed(self, ctx: Any, gradients: Sequence[Any]) -> dict[int | None, Any]:
        if not (self._backward and self._interface.gradient):
            return {}
        tensors, targets = ctx.saved_tensors, self._interface.gradient.targets

        def restored(value: Any) -> Any:
            if isinstance(value, _Saved):
                return tensors[value.index]
            return list(map(restored, value)) if isinstance(value, list) else value

        given = {name: restored(value) for name, value in ctx.given.items()}
        given |= {name: gradients[at] for name, (kind, at) in self._sources.items() if kind == "gradient"}
        given |= {name: None for name, (kind, _) in self._sources.items() if kind == "nothing"}
        results = self._backward(**given)
        return dict(zip(targets, results if len(targets) > 1 else [results], strict=True))


class _Saved:
    def __init__(self, index: int) -> None:
        self.index = index


@cache
def _missing_gradient(namespace: str) -> torch.library.CustomOpDef:
    """An operator that raises when it runs.

    `torch.compile` traces the backward of any model that has parameters, even if it will never be run.
    """

    def fail(after: torch.Tensor, size: Sequence[int], dtype: torch.dtype, message: str) -> torch.Tensor:
        raise RuntimeError(message)

    operator = torch.library.custom_op(f"{namespace}::_missing_gradient", fail, mutates_args=())
    operator.register_fake(lambda after, size, dtype, message: after.new_empty(size, dtype=dtype))
    return operator
