"""Tiles and launches CANN's binaries on a device. Whatever happens on the device's side goes through its host."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ascbuild.backends.base import Execution, Prepared
from ascbuild.backends.call import Array, Call
from ascbuild.backends.cpu.host_program import HostCode
from ascbuild.backends.findings import Finding
from ascbuild.backends.launching import check_blocks, check_tiling_size, has_generated_call, missing_key
from ascbuild.backends.layout import Buffer, Layout, lay_out, overwritten
from ascbuild.backends.npu.device import Device, Launched
from ascbuild.backends.npu.kernel_json import KernelJson, read_kernel_json
from ascbuild.backends.npu.shapes import ShapeInference
from ascbuild.backends.tiled import Tiled
from ascbuild.builder.build import BuiltJob
from ascbuild.builder.plan import Job
from ascbuild.errors import OperatorError, UnavailableError
from ascbuild.operators.model import Target, Variant
from ascbuild.socs import Soc, families

# What aclnn gives the tiling of a binary whose JSON has no opParaSize.
_UNSTATED_ROOM = 8192
_UNREHEARSED = Finding(
    "aclnn-unchecked",
    "tiling does not run against ascbuild's CPU headers, so this launch does not show that it copes with a null "
    "CompileInfo, nor that it calls SetNeedAtomic for an InitValue; call the installed package through aclnn to see",
)


@dataclass(frozen=True)
class NpuBackend:
    device: Device
    build: Callable[[Sequence[Job]], Sequence[BuiltJob]]
    """Gives files on this machine, whichever host built them. Each `K.o` has its `K.json` beside it."""
    shape_inference: Callable[[Sequence[Job], bool], list[ShapeInference]]
    """It runs on this machine. The flag asks for tiling too."""
    repeat: int = 0
    """How many timed launches follow each call's own."""
    name = "npu"
    gains_from_threads = True

    @property
    def soc(self) -> Soc:
        return self.device.soc

    def prepare(self, jobs: Sequence[Job]) -> list[Prepared]:
        return [*self.operators(jobs)]

    def operators(self, jobs: Sequence[Job]) -> list["NpuOperator"]:
        refusals = [soc_mismatch(job.soc, self.soc, str(self.device)) for job in jobs]
        served = [job for job, refusal in zip(jobs, refusals, strict=True) if not refusal]
        built = iter(self.build(served) if served else ())
        every = [BuiltJob(job, {}, None, why) if why else next(built) for job, why in zip(jobs, refusals, strict=True)]
        inferences = iter(self.shape_inference([one.job for one in every if _binaries(one)], False))
        return [NpuOperator(self, one, next(inferences) if _binaries(one) else None) for one in every]

    def close(self) -> None:
        self.device.close()


def soc_mismatch(wanted: Soc, real: Soc, device: str = "the device") -> UnavailableError | None:
    """A family's name stands for any of its chips."""
    is_family = wanted in families()
    if wanted == real or (is_family and wanted.name == real.name):
        return None
    return UnavailableError(
        f"{device} is {real.chip} ({real.name}), and cannot run what is meant for "
        f"{wanted.name if is_family else wanted.chip}; use --soc {real.name}, or --backend cpu"
    )


def _binaries(built: BuiltJob) -> dict[Variant, Path]:
    return {
        one.variant: one.path for one in (built.plan.binaries if built.plan else ()) if one.variant not in built.broken
    }


@dataclass(frozen=True)
class NpuOperator:
    backend: NpuBackend
    built: BuiltJob
    inference: ShapeInference | None

    def host_code(self) -> HostCode:
        """Our CPU build of it, so that a device gets the cases that a laptop does."""
        return self.backend.shape_inference([self.built.job], True)[0].host_code()

    def parts(self, call: Call) -> tuple[Path, ShapeInference]:
        """The call's binary and what gives its shapes. Raises what kept them from being built."""
        binary = _binaries(self.built).get(call.signature.variant)
        if not (binary and self.inference):
            raise self.built.error or AssertionError
        return binary, self.inference

    def run(self, call: Call, timeout: float) -> Execution:
        target, (binary, inference) = self.built.job.target, self.parts(call)
        assert self.built.plan
        if not (library := self.built.plan.host_outputs.get("tiling")):
            raise OperatorError(f"{target.operator.name} has no tiling code, and a launch needs it")
        device, kernel = self.backend.device, read_kernel_json(binary)
        shapes, clears = inference.shapes(call, timeout)
        layout = lay_out(target, call, shapes)
        if empty := layout.empty_results():
            return Execution(empty)
        warnings = (_UNREHEARSED,) if clears is None and has_generated_call(target) else ()
        with device.turn:
            uploaded = device.host.upload(library)
            tiling, said = device.tiler.tile(uploaded, target, kernel, call, layout.outputs, timeout)
            tiled = Tiled(tiling.key, tiling.blocks, tuple(tiling.workspace_sizes), bytes(tiling.data), said.splitlines)
            if tiling.key not in kernel.keys:
                return Execution(
                    {}, (missing_key(tiling.key, kernel.keys),), tiling.key, warnings=warnings, tiled=tiled
                )
            kernel.check_launchable(tiling.key)
            check_blocks(target, tiling.blocks)
            check_tiling_size(target, len(tiling.data), kernel.op_para_size or _UNSTATED_ROOM)
            if clears is None:
                clears = tiling.clears_outputs or not has_generated_call(target)
            buffers = _tensor_buffers(target, kernel, layout, clears)
            buffers += _add_workspaces(device.soc, kernel, layout, tiling.workspace_sizes)
            launched = device.launch(
                timeout,
                self.backend.repeat,
                kernel={
                    "path": device.host.upload(binary),
                    "magic": kernel.magic_number,
                    "takes_sync_address": kernel.takes_sync_address(device.soc),
                },
                tiling=vars(tiling),
                buffers=buffers,
                slots=layout.slots,
                results=layout.results,
            )
        results, findings = read_results(layout, launched)
        times, printed = tuple(launched.times), launched.printed
        return Execution(
            results,
            tuple(findings),
            tiling.key,
            tiling.blocks,
            printed,
            times,
            kernel.keys,
            warnings=warnings,
            used_cube=kernel.uses_cube(device.soc, tiling.key),
            tiled=tiled,
        )


def device_buffers(layout: Layout) -> list[dict[str, Any]]:
    """As `hosts/runner/device.py` takes them."""
    buffers: list[dict[str, Any]] = [{"size": buffer.size} for buffer in layout.buffers]
    for planned, buffer in zip(buffers, layout.buffers, strict=True):
        if buffer.content is not None:
            planned["content"] = buffer.content.reshape(-1).view(np.uint8).data
    return buffers


def _tensor_buffers(target: Target, kernel: KernelJson, layout: Layout, clears_outputs: bool) -> list[dict[str, Any]]:
    buffers = device_buffers(layout)
    for output in layout.outputs if clears_outputs else ():
        argument = len(target.inputs) + target.outputs.index(output.definition)
        buffers[output.buffer]["fill"] = kernel.initial_value(argument)
    return buffers


def _add_workspaces(soc: Soc, kernel: KernelJson, layout: Layout, sizes: list[int]) -> list[dict[str, Any]]:
    """As in aclnn, none is zeroed, and an empty one is a null pointer. Each one's guard reaches past byte `watched`."""
    first, *others = sizes or [0]
    if 1 + len(others) > max(kernel.workspace.num, 1):
        raise OperatorError(
            f"tiling asks for {1 + len(others)} workspaces, and the kernel takes {kernel.workspace.num}. CANN passes "
            "them all, so the kernel would read one as its tiling data; call GetWorkspaceSizes(1)."
        )
    # The kernel's pointer lies past the system's part, even if tiling forgot to ask for that.
    spaces = [{"size": first + kernel.debug_bytes, "watched": soc.kernel_workspace_bytes + kernel.debug_bytes}]
    spaces += ({"size": size, "watched": 0} for size in others)
    layout.slots += (layout.add(Buffer("workspace", space["size"])) if space["size"] else None for space in spaces)
    return [space for space in spaces if space["size"]]


def read_results(layout: Layout, launched: Launched) -> tuple[dict[str, Array], list[Finding]]:
    """The outputs, which are none if the launch failed or wrote out of bounds."""
    if launched.finding:
        return {}, [launched.finding]
    findings = [
        Finding("global-out-of-bounds", f"write at byte {offset} of '{buffer.name}', which has {buffer.size} bytes")
        for buffer, offset in zip(layout.buffers, launched.overruns, strict=True)
        if offset is not None
    ]
    if findings:
        return {}, findings
    outputs, findings = layout.read([np.frombuffer(result, np.uint8) for result in launched.results])
    return outputs, findings + [overwritten(layout.buffers[number].name) for number in launched.overwritten]
