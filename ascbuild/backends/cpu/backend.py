"""Builds operators with the CPU toolchain and runs calls on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild.backends.base import Execution, Prepared
from ascbuild.backends.call import Array, Call
from ascbuild.backends.cpu.arguments import launch_arguments
from ascbuild.backends.cpu.host_program import host_tensors, run_host_program
from ascbuild.backends.cpu.launch import launch
from ascbuild.backends.findings import Finding
from ascbuild.backends.launching import check_blocks, missing_key
from ascbuild.backends.layout import lay_out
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
        program = plan.host_outputs["host"]
        tiling = run_host_program(program, target, job.soc, *host_tensors(target, call), call.attrs, timeout, self.host)
        layout = lay_out(target, call, tiling.output_shapes)
        if empty := layout.empty_results():
            return Execution(empty)
        library = next((b.path for b in plan.binaries if b.variant == variant and tiling.key in b.keys), None)
        if library is None:
            return Execution({}, (self._missing_key(call, tiling.key),), tiling.key)
        check_blocks(target, tiling.block_dim)
        arguments, positions = launch_arguments(layout, tiling)
        launcher, root = plan.host_outputs["launcher"], job.portable_root or Path()
        launched = launch(launcher, library, job.soc, tiling.key, tiling.block_dim, arguments, timeout, self.host, root)
        results: dict[str, Array] = {}
        findings = list(launched.findings)
        if findings and all(finding.kind == "unsupported" for finding in findings):
            what = findings[0].message
            refusal = replace(findings[0], message=f"ascbuild does not implement {what}")
            raise UnsupportedError(refusal.describe(target.operator.path), [what])
        if launched.buffers:
            results, wrong_shapes = layout.read([launched.buffers[position] for position in positions])
            findings += wrong_shapes
        keys = tuple(key.key for key in self.built.kernels[variant].keys)
        return Execution(results, tuple(findings), tiling.key, tiling.block_dim, launched.printed, built_keys=keys)

    def _missing_key(self, call: Call, key: int) -> Finding:
        declared = {known.key: known for known in self.built.kernels[call.signature.variant].keys}
        if key in declared:
            raise UnsupportedError(f"tiling key {key} is a {declared[key].kernel_type} kernel, and needs cube cores")
        return missing_key(key, declared)
