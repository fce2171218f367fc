"""Registers an operator with `torch.library`."""

import hashlib
from collections.abc import Callable
from typing import Any

import torch

from .autograd import Formula
from .calls import Call, Engine, bind
from .fakes import fake_outputs
from .interface import Interface


def register(
    qualified_name: str, interface: Interface, engine: Engine, backward: Callable[..., Any] | None, remedy: str
) -> dict[str, torch.library.CustomOpDef]:
    """Each overload. It replaces an operator of that name. `remedy` says how to name a backward."""

    def kernel(outputs_of: Callable[[Call], list[list[torch.Tensor]]]) -> Callable[..., Any]:
        def called(*args: Any, **kwargs: Any) -> Any:
            outputs = zip(interface.returned, outputs_of(bind(interface, args, kwargs, engine.refusal)), strict=True)
            results = tuple(members if interface.outputs[at].is_list else members[0] for at, members in outputs)
            return results if len(results) > 1 else results[0] if results else None

        return called

    written = [
        one.name for one in interface.arguments if one.role == "input" and interface.inputs[one.position].is_written
    ]
    formula = Formula(qualified_name.partition("::")[0], interface, backward, remedy)
    tag_compile_caches(repr((qualified_name, interface)))
    overloads = {}
    for overload, schema in interface.schemas.items():
        name = f"{qualified_name}.{overload}" if overload else qualified_name
        operator = torch.library.custom_op(name, kernel(engine.run), mutates_args=written, schema=schema)
        operator.register_fake(kernel(lambda call: fake_outputs(call, engine)))
        if written:
            # `register_autograd` takes no such operator, and PyTorch would differentiate as if it had not run.
            operator._setup_context_fn = formula.refuse_recording
        else:
            operator.register_autograd(formula.backward, setup_context=formula.setup_context)
        overloads[overload] = operator
    return overloads


def tag_compile_caches(basis: str) -> None:
    """`torch.compile` keeps graphs on disk under operators' names, and would not notice a new shape or backward."""
    tag = f"+{hashlib.sha256(basis.encode()).hexdigest()[:12]}"
    config = torch.compiler.config
    # Last, since going back to an earlier state of an operator is a change too.
    config.cache_key_tag = config.cache_key_tag.replace(tag, "") + tag
