"""Tiling for the real chip, by the operator's CANN-built library, in a worker on the device's host."""

import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ascbuild.backends.call import Array, Call, Shape
from ascbuild.backends.launching import rejected
from ascbuild.backends.layout import Output
from ascbuild.backends.npu.kernel_json import KernelJson
from ascbuild.backends.npu.workers import STARTUP_SECONDS, WorkerSlot, indented, last_lines
from ascbuild.builder.cann.parameters import vendor_dtype
from ascbuild.errors import AscbuildError, OperatorError, RequestError
from ascbuild.hosts.base import WorkerLostError
from ascbuild.hosts.runner import tiling
from ascbuild.operators.model import Target, TensorDef
from ascbuild.socs import Soc

_DEFAULT_CAPACITY = 16 * 1024
# On 310P `GetCoreNum` counts AI cores, and on every other chip vector cores.
_COUPLED_ARCH = 2002


@dataclass(frozen=True)
class Tiling:
    key: int
    blocks: int
    data: bytearray
    workspace_sizes: list[int]
    clears_outputs: bool
    schedule_mode: int
    local_memory: int


class Tiler:
    """Keeps the last library loaded. Each other one gets a new process, so that no two operators share one."""

    def __init__(self, slot: WorkerSlot, soc: Soc) -> None:
        self._slot, self._soc = slot, soc
        self._loaded: str | None = None

    def tile(
        self, library: str, target: Target, kernel: KernelJson, call: Call, outputs: Sequence[Output], timeout: float
    ) -> Tiling:
        stage = f"the tiling of {target.operator.name}"
        core_type = "AiCore" if self._soc.npu_arch == _COUPLED_ARCH else "VectorCore"
        request = _request(target, kernel, call, outputs, core_type)
        try:
            if self._loaded != library:
                self._loaded = None
                self._slot.start().request(
                    tiling.load, STARTUP_SECONDS, library=library, chip=self._soc.chip, core_type="AiCore"
                )
                self._loaded = library
            reply = self._slot.current().request(tiling.tile, timeout, **request)
        except WorkerLostError as lost:
            self._slot.raise_if_interrupted(lost)
            waited, self._loaded = timeout if self._loaded else STARTUP_SECONDS, None
            raise _lost(stage, lost, waited) from None
        if "refused" in reply.value:
            details = indented([*reply.value["refused"], *last_lines(reply.printed)])
            raise rejected(stage, details)
        return Tiling(**reply.value)


def _request(
    target: Target, kernel: KernelJson, call: Call, outputs: Sequence[Output], core_type: str
) -> dict[str, Any]:
    variant, read = call.signature.variant, target.read_by_host
    inputs = [
        _entry(
            tensor,
            [
                _tensor(kind.name, array.dtype.name, array.shape, call.format_of(kind))
                | _values(array, tensor.name in read)
                for array in arrays
            ],
        )
        for tensor, kind, arrays in zip(target.inputs, variant.inputs, call.members(target), strict=True)
    ]
    capacity = max(kernel.op_para_size, _DEFAULT_CAPACITY)
    extra = [_attr("ascendc_op_para_size", "int", capacity)] if capacity > _DEFAULT_CAPACITY else []
    return {
        "op_type": target.operator.type,
        "compile_info": kernel.compile_info | {"_sgt_cube_vector_core_type": core_type},
        "inputs": inputs,
        "outputs": [
            _entry(
                tensor,
                [
                    _tensor(kind.name, o.dtype.name, o.shape, call.format_of(kind))
                    for o in outputs
                    if o.definition == tensor
                ],
            )
            for tensor, kind in zip(target.outputs, variant.outputs, strict=True)
        ],
        "attrs": _attrs(target, call.attrs, extra),
        "capacity": capacity,
    }


def _entry(tensor: TensorDef, members: list[dict[str, Any]]) -> Any:
    return members if tensor.presence == "dynamic" else next(iter(members), None)


def _tensor(name: str, dtype: str, shape: Shape, layout: str) -> dict[str, Any]:
    sizes = list(shape)
    dtype = vendor_dtype(dtype)
    return {"name": name, "dtype": dtype, "shape": sizes, "ori_shape": sizes, "format": layout, "ori_format": layout}


def _values(array: Array, is_read: bool) -> dict[str, Any]:
    if not is_read:
        return {}
    return {"const_value": array.astype(int if array.dtype == bool else array.dtype).ravel().tolist()}


def _attr(name: str, kind: str, value: Any) -> dict[str, Any]:
    return {"name": name, "dtype": kind, "value": value}


def _attrs(target: Target, values: Mapping[str, Any], extra: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Tiling reads attributes by position, so only the last ones can be left without a value."""
    attrs = list(target.attrs)
    while attrs and attrs[-1].name not in values and not extra:
        attrs.pop()
    for attr in attrs:
        if attr.name not in values:
            raise RequestError(
                f"attribute '{attr.name}' has no default, and CANN's tiling needs a value; "
                f"give it with -a {attr.name}=VALUE"
            )
    return [_attr(attr.name, attr.type, values[attr.name]) for attr in attrs] + extra


def _lost(stage: str, lost: WorkerLostError, timeout: float) -> AscbuildError:
    if lost.timed_out or lost.status is None:
        what = f"did not return within {timeout:g} s"
    elif lost.status < 0:
        what = f"crashed: {signal.strsignal(-lost.status)}"
    else:
        what = f"ended the program with exit status {lost.status}"
    return OperatorError(f"{stage} {what}{indented(last_lines(lost.printed))}")
