"""Runs calls by interpreting the operator's host code and then its kernel."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ascbuild.backends.base import Execution, Prepared
from ascbuild.backends.call import Call
from ascbuild.backends.cpu.arguments import launch_arguments
from ascbuild.backends.cpu.host_program import HostCode, Tiling
from ascbuild.backends.cpu.protocol import Argument
from ascbuild.backends.findings import Finding
from ascbuild.backends.launching import check_blocks, missing_key
from ascbuild.backends.layout import Layout, lay_out, overwritten
from ascbuild.backends.numpy.cores import Cores
from ascbuild.backends.numpy.host import interpreted, run_host
from ascbuild.backends.numpy.sources import ELSEWHERE, Sources
from ascbuild.builder.plan import Job
from ascbuild.errors import UnsupportedError
from ascbuild.operators import Tree
from ascbuild.source.interpreter.linking import Linked
from ascbuild.source.interpreter.memory import Tensor
from ascbuild.source.interpreter.stops import FaultError, RefusedError
from ascbuild.source.interpreter.values import Address, Ref

# Unwritten memory must not look like a result: this is a huge negative number in every float format.
_UNWRITTEN = 0xFB
_CORES_AT_ONCE = 64


class NumpyBackend:
    name = "numpy"
    soc = None
    # Threads that interpret would only contend for Python's lock.
    gains_from_threads = False

    def __init__(self, tree: Tree) -> None:
        self._sources = Sources(tree)

    def prepare(self, jobs: Sequence[Job]) -> list[Prepared]:
        """Which key to read is known only once tiling has run, so the reading waits for the first call."""
        return [_Operator(job, self._sources) for job in jobs]

    def close(self) -> None:
        """Nothing outlives a call."""


@dataclass(frozen=True)
class _Operator:
    job: Job
    sources: Sources

    def run(self, call: Call, timeout: float) -> Execution:
        try:
            with np.errstate(all="ignore"):
                return self._run(call, timeout)
        except RefusedError as error:
            place = self.sources.place(error.where)
            raise UnsupportedError(f"{place}the numpy backend cannot evaluate {error}; {ELSEWHERE}") from error

    def host_code(self) -> HostCode:
        return interpreted(self.sources.host(self.job))

    def _run(self, call: Call, timeout: float) -> Execution:
        job, variant = self.job, call.signature.variant
        keys = {key.key: key for key in self.sources.keys(job, variant).keys}
        self.sources.check_rules(job, variant)
        tiling, tiled = run_host(self.sources.host(job), job, call, timeout)
        layout = lay_out(job.target, call, tiling.output_shapes)
        if empty := layout.empty_results():
            return Execution(empty, tiled=tiled)
        if tiling.key not in keys:
            return Execution({}, (missing_key(tiling.key, keys),), tiling.key, tiled=tiled)
        if kernel_type := self.sources.keys(job, variant).cube_type(keys[tiling.key]):
            raise UnsupportedError(
                f"tiling key {tiling.key} is a {kernel_type} kernel, and needs cube cores: use the cpu backend"
            )
        check_blocks(job.target, tiling.block_dim)
        kernel = self.sources.kernel(job, variant, keys[tiling.key])
        arguments, positions = launch_arguments(layout, tiling)
        tensors = _tensors(arguments)
        printed: list[bytes] = []
        try:
            self._launch(kernel, tiling, tensors, _most_elements(layout), printed, time.monotonic() + timeout)
            outputs, findings = layout.read([tensors[position].bytes for position in positions])
            pairs = zip(arguments, tensors, strict=True)
            findings += (overwritten(one.name) for one, tensor in pairs if one.role == "in" and tensor.writes)
        except FaultError as fault:
            outputs, findings = {}, [_finding(fault, timeout)]
        text = b"".join(printed).decode(errors="replace")
        return Execution(
            outputs, tuple(findings), tiling.key, tiling.block_dim, text, built_keys=tuple(keys), tiled=tiled
        )

    def _launch(
        self, kernel: Linked, tiling: Tiling, tensors: list[Any], elements: int, printed: list[bytes], deadline: float
    ) -> None:
        *data, workspace, tiling_data = tensors
        user_workspace = Address(workspace, self.job.soc.kernel_workspace_bytes)
        arguments = [*(tensor and Address(tensor, 0) for tensor in data), user_workspace, Address(tiling_data, 0)]
        ub_bytes = self.job.soc.ub_bytes
        for first in range(0, tiling.block_dim, _CORES_AT_ONCE):
            indices = range(first, min(first + _CORES_AT_ONCE, tiling.block_dim))
            cores = Cores(deadline, indices, ub_bytes, list(filter(None, data)), elements)
            cores.printed = printed
            memories = Address(cores.ub, 0), ub_bytes, Address(workspace, 0)
            kernel.enter(cores, Ref(arguments, 0), tiling.key, tiling.block_dim, *memories)


def _tensors(arguments: Sequence[Argument]) -> list[Any]:
    """The memory of each argument, or None for an omitted one."""
    tensors: list[Tensor | None] = []
    for argument in arguments:
        name, role, number, content = argument.name, argument.role, argument.size, argument.content
        if role == "list":
            raise RefusedError("a tensor list")
        if role in ("null", "alias"):
            tensors.append(tensors[number] if role == "alias" else None)
        elif content is not None:
            data = content.reshape(-1).view(np.uint8)
            tensors.append(Tensor(name, data if role == "in" else data.copy(), is_own=role != "in"))
        else:
            # Pages of zeros cost nothing until they are written, and most kernels leave their workspace alone.
            data = np.zeros(number, np.uint8) if role == "workspace" else np.full(number, _UNWRITTEN, np.uint8)
            tensors.append(Tensor(name, data, is_own=True))
    return tensors


def _most_elements(layout: Layout) -> int:
    inputs = (buffer.content.size for buffer in layout.buffers if buffer.content is not None)
    return max([*inputs, *(math.prod(output.shape) for output in layout.outputs)])


def _finding(fault: FaultError, timeout: float) -> Finding:
    message = str(fault)
    if fault.kind == "timeout":
        message = f"the kernel did not return within {timeout:g} s; look for an endless loop, or raise --timeout"
    file, _, line = fault.where.rpartition(":")
    return Finding(fault.kind, message, Path(file) if file else None, int(line) if file else None)
