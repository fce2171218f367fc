"""Builds operators with the CPU toolchain and runs calls on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ascbuild.backends.base import Execution, Prepared
from ascbuild.backends.call import Call
from ascbuild.backends.cpu.host_program import Tiling, host_tensors, run_host_program
from ascbuild.backends.cpu.launch import Argument, launch
from ascbuild.backends.findings import Finding
from ascbuild.backends.launching import Output, check_blocks, empty_results, missing_key, plan_outputs
from ascbuild.builder.build import Builder, BuiltJob
from ascbuild.builder.cpu import CpuDriver
from ascbuild.builder.plan import Job
from ascbuild.errors import UnsupportedError
from ascbuild.hosts.base import Host


@dataclass(frozen=True)
class CpuBackend:
    builder: Builder
    driver: CpuDriver
    host: Host
    name = "cpu"
    soc = None

    def prepare(self, jobs: Sequence[Job]) -> list[Prepared]:
        return prepare_built(self.builder.build(self.driver, jobs).jobs, self.host)

    def close(self) -> None:
        """Each launch has a process of its own, so nothing is left to end."""


def prepare_built(built_jobs: Sequence[BuiltJob], host: Host) -> list[Prepared]:
    # One batch now, instead of a round trip for each file as cases come to need it.
    host.upload_all([path for built in built_jobs for path in built.products if path.exists()])
    return [_Operator(built, host) for built in built_jobs]


@dataclass(frozen=True)
class _Operator:
    built: BuiltJob
    host: Host

    def run(self, call: Call, timeout: float) -> Execution:
        job, plan, variant = self.built.job, self.built.plan, call.signature.variant
        target = job.target
        if plan is None or variant in self.built.broken:
            raise self.built.error or AssertionError
        for tensor in (*target.inputs, *target.outputs):
            if tensor.presence == "dynamic" or tensor.computed_shape:
                feature = "has a shape that the kernel computes" if tensor.computed_shape else "is a tensor list"
                raise UnsupportedError(f"'{tensor.name}' {feature}, which the cpu backend cannot pass yet")
        program = plan.host_outputs["host"]
        tiling = run_host_program(program, target, job.soc, *host_tensors(target, call), call.attrs, timeout, self.host)
        outputs = plan_outputs(target, call, [shapes[0] for shapes in tiling.output_shapes])
        if empty := empty_results(outputs):
            return Execution(empty)
        library = next((b.path for b in plan.binaries if b.variant == variant and tiling.key in b.keys), None)
        if library is None:
            return Execution({}, (self._missing_key(call, tiling.key),), tiling.key)
        check_blocks(target, tiling.block_dim)
        arguments, positions = self._arguments(call, tiling, outputs)
        launcher, root = plan.host_outputs["launcher"], job.portable_root or Path()
        launched = launch(launcher, library, job.soc, tiling.key, tiling.block_dim, arguments, timeout, self.host, root)
        results = {
            output.name: output.read(launched.buffers[position])
            for output, position in zip(outputs, positions, strict=True)
            if position in launched.buffers
        }
        return Execution(results, launched.findings, tiling.key, tiling.block_dim, launched.printed)

    def _missing_key(self, call: Call, key: int) -> Finding:
        declared = {known.key: known for known in self.built.kernels[call.signature.variant].keys}
        if key in declared:
            raise UnsupportedError(f"tiling key {key} is a {declared[key].kernel_type} kernel, and needs cube cores")
        return missing_key(key, declared)

    def _arguments(self, call: Call, tiling: Tiling, outputs: list[Output]) -> tuple[list[Argument], list[int]]:
        """The kernel's arguments, and the position among them of each output's memory."""
        updated = {output.in_place for output in outputs}
        arguments = [
            Argument(tensor.name, "null")
            if array is None
            else Argument(tensor.name, "inout" if position in updated else "in", array.nbytes, array)
            for position, (tensor, array) in enumerate(zip(self.built.job.target.inputs, call.inputs, strict=True))
        ]
        positions = []
        for output in outputs:
            if output.in_place is None:
                positions.append(len(arguments))
                arguments.append(Argument(output.name, "out", output.size))
            else:
                positions.append(output.in_place)
                arguments.append(Argument(output.name, "alias", output.in_place))
        arguments.append(Argument("workspace", "workspace", next(iter(tiling.workspace_sizes), 0)))
        arguments.append(Argument("tiling data", "in", len(tiling.data), np.frombuffer(tiling.data, np.uint8)))
        return arguments, positions
