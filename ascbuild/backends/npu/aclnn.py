"""Calls an installed package's aclnn functions, so that what runs is what its callers get."""

import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ascbuild.backends.base import Execution, Prepared
from ascbuild.backends.call import Array, Call
from ascbuild.backends.cpu.host_program import HostCode
from ascbuild.backends.findings import Finding
from ascbuild.backends.launching import ending, indented, last_lines, rejected
from ascbuild.backends.layout import SHAPE_WORDS, Buffer, Layout, lay_out
from ascbuild.backends.npu.backend import NpuBackend, NpuOperator, device_buffers, read_results
from ascbuild.backends.npu.kernel_json import read_kernel_json
from ascbuild.backends.npu.workers import STARTUP_SECONDS
from ascbuild.builder.plan import Job
from ascbuild.dtypes import DTYPES, FORMAT_IDS
from ascbuild.errors import OperatorError, UnsupportedError
from ascbuild.hosts.base import Reply, WorkerLostError
from ascbuild.hosts.runner import aclnn, cann_logs
from ascbuild.operators.aclnn import Parameter
from ascbuild.operators.model import Target
from ascbuild.packaging.api_headers import Declared
from ascbuild.socs import Soc

# Invalid parameters; shape inference or tiling that failed.
_REJECTIONS = {161002, 561001, 561002}
_NO_BINARY = 561003
_ARRAY_DTYPES = {"aclIntArray*": "int64", "aclFloatArray*": "float32", "aclBoolArray*": "bool"}


class _NotPlannedError(Exception):
    pass


@dataclass(frozen=True)
class AclnnBackend:
    direct: NpuBackend
    """Its device was opened with the package installed."""
    library: str
    """On the device's host."""
    function: Callable[[Job], Declared | str]
    is_strict: bool
    """What aclnn cannot be asked is unsupported, and not launched directly."""
    name = "npu"
    gains_from_threads = True

    @property
    def soc(self) -> Soc:
        return self.direct.soc

    def prepare(self, jobs: Sequence[Job]) -> list[Prepared]:
        return [_Operator(self, direct, self.function(direct.built.job)) for direct in self.direct.operators(jobs)]

    def close(self) -> None:
        self.direct.close()


@dataclass(frozen=True)
class _Operator:
    backend: AclnnBackend
    direct: NpuOperator
    function: Declared | str

    def host_code(self) -> HostCode:
        return self.direct.host_code()

    def run(self, call: Call, timeout: float) -> Execution:
        if isinstance(self.function, str):
            return self._run_directly(call, timeout, self.function)
        target, (binary, inference) = self.direct.built.job.target, self.direct.parts(call)
        layout = lay_out(target, call, inference.shapes(call, timeout)[0])
        if obstacle := _obstacle(target, self.function, call, layout):
            return self._run_directly(call, timeout, obstacle)
        arguments = [(c_type, _value(target, call, layout, one, c_type)) for one, c_type in self.function.parameters]
        try:
            execution = self._call(self.function.name, arguments, layout, timeout)
        except _NotPlannedError as error:
            # A hand-written function has one status for any step that fails, such as a tiling that rejects the inputs.
            with suppress(OperatorError, UnsupportedError):
                self.direct.run(call, timeout)
            raise OperatorError(str(error)) from None
        return replace(execution, used_cube=read_kernel_json(binary).uses_cube(self.backend.soc))

    def _call(self, name: str, arguments: list[tuple[str, Any]], layout: Layout, timeout: float) -> Execution:
        device = self.backend.direct.device
        computed = [output.buffer for output in layout.outputs if output.definition.computed_shape]
        # The launcher keeps the computed shapes in its own workspace.
        tensors = replace(layout, buffers=layout.buffers[: layout.shape_buffer], shape_buffer=None)
        with device.turn:
            planned = self._plan(name, arguments, tensors, timeout)
            if "error" in planned.value:
                launched = device.failed(planned, timeout)
            else:
                watched = device.soc.kernel_workspace_bytes
                launched = device.request(
                    aclnn.launch, timeout, results=tensors.results, computed=computed, watched=watched
                )
        if computed and not launched.finding:
            launched = replace(launched, results=[*launched.results, _as_written(launched.shapes)])
        workspace = [Buffer("workspace", size)] if (size := planned.value.get("workspace")) else []
        outputs, findings = read_results(replace(layout, buffers=tensors.buffers + workspace), launched)
        return Execution(outputs, tuple(findings), printed=planned.printed + launched.printed, function=name)

    def _plan(
        self, name: str, arguments: list[tuple[str, Any]], tensors: Layout, timeout: float
    ) -> Reply[dict[str, Any]]:
        """The first phase. Raises what is the function's own doing."""
        device, library, stage = self.backend.direct.device, self.backend.library, f"{name}GetWorkspaceSize"
        # The first call loads the libraries of every operator that CANN has.
        limit = timeout + STARTUP_SECONDS * (library not in device.loaded)
        try:
            reply = device.ask(
                aclnn.plan, limit, library=library, name=name, arguments=arguments, buffers=device_buffers(tensors)
            )
        except WorkerLostError as lost:
            what = ending(None if lost.timed_out else lost.status, limit)
            raise OperatorError(f"{stage} {what}{indented(last_lines(lost.printed))}") from None
        device.loaded.add(library)
        if "refused" not in reply.value:
            return reply
        _, code, details = reply.value["refused"]
        lines = indented([*cann_logs.readable(details.splitlines()), *last_lines(reply.printed)])
        if code in _REJECTIONS:
            raise rejected(f"{stage}, with status {code},", lines)
        cause = "found no binary for these dtypes and formats" if code == _NO_BINARY else "failed"
        raise _NotPlannedError(f"{stage} {cause} (status {code}); --launch direct runs the kernel without it{lines}")

    def _run_directly(self, call: Call, timeout: float, reason: str) -> Execution:
        if self.backend.is_strict:
            raise UnsupportedError(f"this cannot go through aclnn: {reason}; drop --launch aclnn")
        execution = self.direct.run(call, timeout)
        warning = Finding("aclnn-bypassed", f"launched directly, because {reason}")
        return replace(execution, warnings=(*execution.warnings, warning))


def _obstacle(target: Target, function: Declared, call: Call, layout: Layout) -> str | None:
    """Why the function cannot be asked for what the call means."""
    members = call.members(target)
    if call.origins or call.output_origins:
        return "aclnn takes no tensor's original shape or format"
    for parameter, c_type in function.parameters:
        if parameter.role == "attr":
            continue
        slot = _slot(target, layout, parameter)
        if parameter.kind == "tensor_list" and not slot:
            return f"aclnn takes no empty list for {parameter.name}"
        if parameter.updates is not None and layout.slots[len(target.inputs) + parameter.updates] != slot:
            return f"aclnn writes an output over {parameter.name}, and their shapes differ"
        if parameter.role == "input" and not c_type.startswith("aclTensor") and members[parameter.index]:
            array, wanted = members[parameter.index][0], _ARRAY_DTYPES.get(c_type)
            fits = array.size == 1 if c_type == "aclScalar*" else array.ndim == 1
            if len(members[parameter.index]) > 1 or not fits or (wanted and array.dtype.name != wanted):
                form = "one number" if c_type == "aclScalar*" else f"one list of {wanted or 'numbers'}"
                return f"{function.name} takes {parameter.name} as {form}"
    return None


def _slot(target: Target, layout: Layout, parameter: Parameter) -> Any:
    return layout.slots[parameter.index + len(target.inputs) * (parameter.role == "output")]


def _value(target: Target, call: Call, layout: Layout, parameter: Parameter, c_type: str) -> Any:
    """As `hosts/runner/aclnn.py` takes it."""
    if parameter.role == "attr":
        value = call.attrs[target.attrs[parameter.index].name]
        as_scalar = c_type == "aclScalar*"
        return _scalar(np.array(value, np.float32 if parameter.kind == "float" else np.int64)) if as_scalar else value
    if (slot := _slot(target, layout, parameter)) is None:
        return None
    variant = call.signature.variant
    if parameter.role == "input":
        kind, arrays = variant.inputs[parameter.index], call.members(target)[parameter.index]
        if c_type.startswith("aclScalar"):
            return _scalar(arrays[0]) if c_type == "aclScalar*" else list(map(_scalar, arrays[0]))
        if c_type in _ARRAY_DTYPES:
            return arrays[0].tolist()
        tensors = [(array.dtype.name, array.shape) for array in arrays]
    else:
        kind, defined = variant.outputs[parameter.index], target.outputs[parameter.index]
        tensors = [(output.dtype.name, output.shape) for output in layout.outputs if output.definition == defined]
    numbers = [number for number, _ in slot] if isinstance(slot, list) else [slot]
    described = [
        {"buffer": number, "shape": shape, "dtype": DTYPES[dtype].ge_id, "format": FORMAT_IDS[call.format_of(kind)]}
        for number, (dtype, shape) in zip(numbers, tensors, strict=True)
    ]
    return described if isinstance(slot, list) else described[0]


def _scalar(number: Array) -> dict[str, Any]:
    return {"bytes": number.tobytes(), "dtype": DTYPES[number.dtype.name].ge_id}


def _as_written(shapes: Sequence[Sequence[int]]) -> bytearray:
    """The buffer in which a kernel reports the shapes that it computed."""
    rows = ([len(shape), *shape, *[0] * SHAPE_WORDS][:SHAPE_WORDS] for shape in shapes)
    return bytearray(b"".join(struct.pack(f"<{SHAPE_WORDS}q", *row) for row in rows))
