"""`Project.torch_op`."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from ascbuild.errors import UnavailableError
from ascbuild.pipeline.resident import Resident
from ascbuild.pytorch.gradients import Backward, with_gradient
from ascbuild.settings import check_limits


@dataclass(frozen=True)
class TorchRequest:
    op: str
    backward: str | None
    soc: str | None
    timeout: float | None


def register_operator(resident: Resident, request: TorchRequest) -> Callable[..., Any]:
    check_limits(None, request.timeout)
    backward = None if request.backward is None else Backward.parse(request.backward)
    if not find_spec("torch"):
        raise UnavailableError("torch_op needs PyTorch; install it with `pip install 'ascbuild[torch]'`")
    from ascbuild.pytorch.engine import ProjectEngine
    from ascbuild.pytorch.operators import TorchOp

    engine = ProjectEngine(resident, request.op, request.soc, request.timeout)
    if not backward:
        return TorchOp(engine.interface, engine, None)
    other = ProjectEngine(resident, backward.op, request.soc, request.timeout)
    interface = with_gradient(engine.interface, other.interface, other.target, backward.renamed)
    return TorchOp(interface, engine, TorchOp(other.interface, other, None))
