"""Builds operators with the CPU toolchain and runs calls on them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ascbuild.backends.base import Execution, Prepared
from ascbuild.backends.call import MAX_ELEMENTS, Call, Shape
from ascbuild.backends.cpu.host_program import HostOutput, HostTensor, Tiling, run_host_program
from ascbuild.backends.cpu.launch import Argument, launch
from ascbuild.backends.findings import Finding
from ascbuild.builder.build import Builder, BuiltJob
from ascbuild.builder.cpu import CpuDriver
from ascbuild.builder.plan import Job, JobPlan
from ascbuild.dtypes import DTYPES
from ascbuild.errors import OperatorError, UnsupportedError

_MAX_BLOCKS = 65535


@dataclass(frozen=True)
class CpuBackend:
    builder: Builder
    driver: CpuDriver
    name = "cpu"

    def prepare(self, jobs: Sequence[Job]) -> list[Prepared]:
        return [_Operator(built) for built in self.builder.build(self.driver, jobs).jobs]


@dataclass(frozen=True)
class _Operator:
    built: BuiltJob

    def run(self, call: Call, timeout: float) -> Execution:
        job, plan, variant = self.built.job, self.built.plan, call.signature.variant
        if plan is None or variant in self.built.broken:
            raise self.built.error or AssertionError
        for tensor in (*job.target.inputs, *job.target.outputs):
            if tensor.presence == "dynamic" or tensor.computed_shape:
                feature = "has a shape that the kernel computes" if tensor.computed_shape else "is a tensor list"
                raise UnsupportedError(f"'{tensor.name}' {feature}, which the cpu backend cannot pass yet")
        tiling = self._tile(plan, call, timeout)
        shapes = [self._output_shape(position, tiling) for position in range(len(job.target.outputs))]
        dtypes = [DTYPES[name].numpy() for name in call.signature.outputs]
        names = [tensor.name for tensor in job.target.outputs]
        # As on the device, nothing is launched for outputs that are all empty.
        if shapes and not any(map(math.prod, shapes)):
            return Execution({n: np.empty(s, d) for n, s, d in zip(names, shapes, dtypes, strict=True)})
        library = next((b.path for b in plan.binaries if b.variant == variant and tiling.key in b.keys), None)
        if library is None:
            return Execution({}, (self._missing_key(call, tiling.key),), tiling.key)
        if tiling.block_dim > _MAX_BLOCKS:
            raise OperatorError(f"tiling asks for {tiling.block_dim} blocks, and a launch takes at most {_MAX_BLOCKS}")
        sizes = [math.prod(shape) * dtype.itemsize for shape, dtype in zip(shapes, dtypes, strict=True)]
        arguments, positions = self._arguments(call, tiling, sizes)
        launcher = plan.host_outputs["launcher"]
        launched = launch(launcher, library, job.soc, tiling.key, tiling.block_dim, arguments, timeout)
        outputs = {
            name: launched.buffers[position][:size].view(dtype).reshape(shape)
            for name, position, size, shape, dtype in zip(names, positions, sizes, shapes, dtypes, strict=True)
            if position in launched.buffers
        }
        return Execution(outputs, launched.findings, tiling.key, tiling.block_dim, launched.printed)

    def _tile(self, plan: JobPlan, call: Call, timeout: float) -> Tiling:
        job, variant = self.built.job, call.signature.variant
        inputs = [
            [
                HostTensor(
                    array.dtype.name, array.shape, kind.format, array.tobytes() if tensor.value_dependent else None
                )
            ]
            if array is not None
            else []
            for tensor, kind, array in zip(job.target.inputs, variant.inputs, call.inputs, strict=True)
        ]
        outputs = [
            HostOutput(
                dtype, kind.format, (call.output_shapes[kind.name],) if kind.name in call.output_shapes else None
            )
            for kind, dtype in zip(variant.outputs, call.signature.outputs, strict=True)
        ]
        return run_host_program(plan.host_outputs["host"], job.target, job.soc, inputs, outputs, call.attrs, timeout)

    def _output_shape(self, position: int, tiling: Tiling) -> Shape:
        shape = tiling.output_shapes[position][0]
        if min(shape, default=0) < 0 or math.prod(filter(None, shape)) > MAX_ELEMENTS:
            name = self.built.job.target.outputs[position].name
            raise OperatorError(f"shape inference gave output '{name}' the shape {list(shape)}, which no tensor has")
        return shape

    def _missing_key(self, call: Call, key: int) -> Finding:
        declared = {known.key: known for known in self.built.kernels[call.signature.variant].keys}
        if key in declared:
            raise UnsupportedError(f"tiling key {key} is a {declared[key].kernel_type} kernel, and needs cube cores")
        listed = ", ".join(map(str, list(declared)[:16])) + ", ..." * (len(declared) > 16)
        return Finding("tiling-key-missing", f"tiling chose key {key}, but the kernel was built for {listed or 'none'}")

    def _arguments(self, call: Call, tiling: Tiling, output_sizes: list[int]) -> tuple[list[Argument], list[int]]:
        """The kernel's arguments, and the position among them of each output's memory."""
        target = self.built.job.target
        sizes = {tensor.name: size for tensor, size in zip(target.outputs, output_sizes, strict=True)}
        arguments = []
        # An output named like an input is that input, updated in place.
        in_place = {}
        for tensor, array in zip(target.inputs, call.inputs, strict=True):
            if array is None:
                arguments.append(Argument(tensor.name, "null"))
            elif tensor.name in sizes and sizes[tensor.name] <= array.nbytes:
                in_place[tensor.name] = len(arguments)
                arguments.append(Argument(tensor.name, "inout", array.nbytes, array))
            else:
                arguments.append(Argument(tensor.name, "in", array.nbytes, array))
        positions = []
        for name, size in sizes.items():
            positions.append(in_place.get(name, len(arguments)))
            arguments.append(
                Argument(name, "alias", in_place[name]) if name in in_place else Argument(name, "out", size)
            )
        arguments.append(Argument("workspace", "workspace", next(iter(tiling.workspace_sizes), 0)))
        arguments.append(Argument("tiling data", "in", len(tiling.data), np.frombuffer(tiling.data, np.uint8)))
        return arguments, positions
