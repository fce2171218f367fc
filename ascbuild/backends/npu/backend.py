"""Tiles and launches CANN's binaries on a device. Whatever happens on the device's side goes through its host."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ascbuild.backends.base import Execution, Prepared
from ascbuild.backends.call import Call
from ascbuild.backends.findings import Finding
from ascbuild.backends.launching import check_blocks, check_tiling_size, has_generated_call, missing_key
from ascbuild.backends.layout import Layout, lay_out
from ascbuild.backends.npu.device import Device
from ascbuild.backends.npu.kernel_json import KernelJson, read_kernel_json
from ascbuild.backends.npu.memory import plan_memory
from ascbuild.backends.npu.shapes import ShapeInference
from ascbuild.builder.build import BuiltJob
from ascbuild.builder.plan import Job
from ascbuild.errors import OperatorError, UnavailableError
from ascbuild.operators.model import Variant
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
    shape_inference: Callable[[Sequence[Job]], list[ShapeInference]]
    """It runs on this machine."""
    repeat: int = 0
    """How many timed launches follow each call's own."""
    name = "npu"
    gains_from_threads = True

    @property
    def soc(self) -> Soc:
        return self.device.soc

    def prepare(self, jobs: Sequence[Job]) -> list[Prepared]:
        refusals = [soc_mismatch(job.soc, self.soc, str(self.device)) for job in jobs]
        served = [job for job, refusal in zip(jobs, refusals, strict=True) if not refusal]
        built = iter(self.build(served) if served else ())
        every = [BuiltJob(job, {}, None, why) if why else next(built) for job, why in zip(jobs, refusals, strict=True)]
        inferences = iter(self.shape_inference([one.job for one in every if _binaries(one)]))
        return [_Operator(self, one, next(inferences) if _binaries(one) else None) for one in every]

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
class _Operator:
    backend: NpuBackend
    built: BuiltJob
    inference: ShapeInference | None
    _uploaded: dict[Path, str] = field(default_factory=dict)

    def run(self, call: Call, timeout: float) -> Execution:
        target, binary = self.built.job.target, _binaries(self.built).get(call.signature.variant)
        if not (binary and self.inference and self.built.plan):
            raise self.built.error or AssertionError
        if not (library := self.built.plan.host_outputs.get("tiling")):
            raise OperatorError(f"{target.operator.name} has no tiling code, and a launch needs it")
        kernel = read_kernel_json(binary)
        shapes, clears_outputs = self.inference.shapes(call, timeout)
        layout = lay_out(target, call, shapes)
        if empty := layout.empty_results():
            return Execution(empty)
        with self.backend.device.turn:
            done = self._launch(binary, library, kernel, call, layout, clears_outputs, timeout)
        is_unrehearsed = clears_outputs is None and has_generated_call(target)
        return replace(done, warnings=(_UNREHEARSED,)) if is_unrehearsed else done

    def _launch(
        self,
        binary: Path,
        library: Path,
        kernel: KernelJson,
        call: Call,
        layout: Layout,
        clears: bool | None,
        timeout: float,
    ) -> Execution:
        target, device = self.built.job.target, self.backend.device
        tiling = device.tiler.tile(self._on_host(library), target, kernel, call, layout.outputs, timeout)
        if tiling.key not in kernel.keys:
            return Execution({}, (missing_key(tiling.key, kernel.keys),), tiling.key)
        kernel.check_launchable(tiling.key)
        check_blocks(target, tiling.blocks)
        check_tiling_size(target, len(tiling.data), kernel.op_para_size or _UNSTATED_ROOM)
        if clears is None:
            clears = tiling.clears_outputs or not has_generated_call(target)
        memory = plan_memory(target, device.soc, kernel, layout, tiling.workspace_sizes, clears)
        launched = device.launch(
            timeout,
            self.backend.repeat,
            kernel={
                "path": self._on_host(binary),
                "magic": kernel.magic_number,
                "takes_sync_address": kernel.takes_sync_address(device.soc),
            },
            tiling=vars(tiling),
            buffers=memory.buffers,
            slots=memory.slots,
            results=layout.results,
        )
        results, findings = ({}, [launched.finding]) if launched.finding else memory.read(launched)
        times, keys = tuple(launched.times), kernel.keys
        return Execution(results, tuple(findings), tiling.key, tiling.blocks, launched.printed, times, keys)

    def _on_host(self, file: Path) -> str:
        if file not in self._uploaded:
            self._uploaded[file] = self.backend.device.host.upload(file)
        return self._uploaded[file]
