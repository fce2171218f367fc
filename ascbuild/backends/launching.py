"""The rules of a launch that hold for every backend that runs a compiled kernel."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascbuild.backends.call import MAX_ELEMENTS, Array, Call, Shape
from ascbuild.backends.findings import Finding
from ascbuild.dtypes import DTYPES
from ascbuild.errors import OperatorError
from ascbuild.operators.model import Target

_MAX_BLOCKS = 65535
_LISTED_KEYS = 16


@dataclass(frozen=True)
class Output:
    name: str
    dtype: np.dtype[Any]
    shape: Shape
    in_place: int | None
    """The position of the input whose memory it is: an output named like an input updates that input."""

    @property
    def size(self) -> int:
        """In bytes."""
        return math.prod(self.shape) * self.dtype.itemsize

    def read(self, memory: Array) -> Array:
        return memory[: self.size].view(self.dtype).reshape(self.shape)


def plan_outputs(target: Target, call: Call, shapes: Sequence[Shape]) -> list[Output]:
    inputs = {t.name: (i, array) for i, (t, array) in enumerate(zip(target.inputs, call.inputs, strict=True))}
    outputs = []
    for tensor, dtype_name, shape in zip(target.outputs, call.signature.outputs, shapes, strict=True):
        if min(shape, default=0) < 0 or math.prod(filter(None, shape)) > MAX_ELEMENTS:
            raise OperatorError(
                f"shape inference gave output '{tensor.name}' the shape {list(shape)}, which no tensor has"
            )
        dtype = DTYPES[dtype_name].numpy()
        position, array = inputs.get(tensor.name, (None, None))
        fits = array is not None and math.prod(shape) * dtype.itemsize <= array.nbytes
        outputs.append(Output(tensor.name, dtype, shape, position if fits else None))
    return outputs


def empty_results(outputs: Sequence[Output]) -> dict[str, Array]:
    """The outputs if all are empty, in which case CANN launches nothing; otherwise none."""
    if any(output.size for output in outputs):
        return {}
    return {output.name: np.empty(output.shape, output.dtype) for output in outputs}


def no_blocks(target: Target) -> OperatorError:
    name = target.operator.name
    return OperatorError(f"the tiling of {name} asked for 0 cores; it must call SetBlockDim with at least 1")


def check_blocks(target: Target, blocks: int) -> None:
    if blocks == 0:
        raise no_blocks(target)
    if blocks > _MAX_BLOCKS:
        raise OperatorError(f"tiling asks for {blocks} blocks, and a launch takes at most {_MAX_BLOCKS}")


def missing_key(key: int, built: Collection[int]) -> Finding:
    listed = ", ".join(map(str, list(built)[:_LISTED_KEYS])) + ", ..." * (len(built) > _LISTED_KEYS)
    return Finding("tiling-key-missing", f"tiling chose key {key}, but the kernel was built for {listed or 'none'}")
