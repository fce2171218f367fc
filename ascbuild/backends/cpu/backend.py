"""Runs calls on operators that the CPU toolchain has built, here or for a package."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from ascbuild.backends.base import Execution, Prepared
from ascbuild.backends.call import Array, Call
from ascbuild.backends.cpu.arguments import launch_arguments
from ascbuild.backends.cpu.debugger import AT_TILING, at_host_fault, run_under_gdb
from ascbuild.backends.cpu.host_program import HostCode, Tiling, ask, logged
from ascbuild.backends.cpu.host_request import encode_call
from ascbuild.backends.cpu.launch import Launcher
from ascbuild.backends.cpu.protocol import NAMED, Dialect, Request, Traced
from ascbuild.backends.cpu.replays import Outcome
from ascbuild.backends.cpu.trails import refuse_if_unsupported
from ascbuild.backends.findings import Finding
from ascbuild.backends.launching import check_blocks, check_tiling_size, missing_key
from ascbuild.backends.layout import lay_out
from ascbuild.backends.writers import Writers
from ascbuild.builder.build import BuiltJob
from ascbuild.builder.cann.parameters import auto_sync, cleans_cache_at_end
from ascbuild.builder.plan import Job, JobPlan
from ascbuild.builder.wrappers import entry_symbol, largest_tiling_struct
from ascbuild.dtypes import is_packed
from ascbuild.errors import UnsupportedError
from ascbuild.hosts.base import Host
from ascbuild.operators.model import Target

_KEPT_TILINGS = 64


@dataclass(frozen=True)
class CpuBackend:
    build: Callable[[Sequence[Job]], Sequence[BuiltJob]]
    host: Host
    check: bool = True
    gdb: bool | Literal["tiling"] = False
    dialect: Dialect = NAMED
    name = "cpu"
    soc = None
    gains_from_threads = True

    def prepare(self, jobs: Sequence[Job]) -> list[Prepared]:
        built_jobs = self.build(jobs)
        # One batch now, instead of a round trip for each file as cases come to need it.
        self.host.upload_all([path for built in built_jobs for path in built.products if path.exists()])
        return [_Operator(built, self) for built in built_jobs]

    def close(self) -> None:
        """Each launch has a process of its own, so nothing is left to end."""


@dataclass(frozen=True)
class _Operator:
    built: BuiltJob
    backend: CpuBackend
    tilings: dict[bytes, Tiling] = field(default_factory=dict)
    """By question. A model asks the same few again and again, and each answer takes a process."""
    threaded: set[tuple[Path, int]] = field(default_factory=set)

    def run(self, call: Call, timeout: float) -> Execution:
        job, plan, variant = self.built.job, self.built.plan, call.signature.variant
        target, backend = job.target, self.backend
        if plan is None or variant in self.built.broken:
            raise self.built.error or AssertionError
        question = encode_call(target, job.soc, call, timeout)
        if len(self.tilings) > _KEPT_TILINGS:
            self.tilings.clear()
        tiling = self.tilings[question] = self.tilings.get(question) or self._tiling(plan, question, timeout)
        tiled = tiling.tiled(partial(logged, backend.host, plan.host_outputs["host"], question, timeout, plan.places))
        layout = lay_out(target, call, tiling.output_shapes)
        if empty := layout.empty_results():
            return Execution(empty, tiled=tiled)
        binaries = [b for b in plan.binaries if b.variant == variant]
        if self.built.binary_for and (late := self.built.binary_for(variant, tiling.key)):
            binaries.append(late)
        binary = next((b for b in binaries if tiling.key in b.keys), None)
        if binary is None:
            return Execution({}, (self._missing_key(call, tiling.key),), tiling.key, tiled=tiled)
        check_blocks(target, tiling.block_dim)
        if struct_size := largest_tiling_struct(b.path for b in binaries):
            check_tiling_size(target, len(tiling.data), struct_size + 8)
        arguments, positions = launch_arguments(layout, tiling)
        request = Request(binary.path, job.soc, tiling.key, tiling.block_dim, arguments, timeout, backend.check)
        entry = entry_symbol(target) if backend.gdb is True else None
        request = replace(request, auto_sync=auto_sync(target), watched=binary.watched, debugged_entry=entry)
        request = replace(request, claimed_ub_bytes=tiling.claimed_ub_bytes, cleans_at_end=cleans_cache_at_end(target))
        program, root = plan.host_outputs["launcher"], job.portable_root or Path()
        launcher = Launcher(program, backend.host, root, plan.places, backend.dialect, self.threaded)
        takes_indices = any(one is not None and one.dtype.kind in "iu" and one.itemsize > 1 for one in call.inputs)
        launched = launcher.launch(replace(request, takes_indices=takes_indices))
        results: dict[str, Array] = {}
        # An output that nothing writes has no line of its own.
        findings = [
            _at_entry(f, target) if f.kind == "output-unwritten" and not f.file else f for f in launched.findings
        ]
        refuse_if_unsupported(findings, target.operator.path)
        if launched.buffers:
            results, wrong_shapes = layout.read([launched.buffers[position] for position in positions])
            findings += wrong_shapes
            # An optional output with no shape that nothing writes is one that these attributes leave out.
            optional = (tensor.name for tensor in target.outputs if tensor.presence == "optional")
            unwritten = {finding.tensor for finding in findings if finding.kind == "output-unwritten"}
            absent = unwritten.intersection(optional, tiling.shapeless, results)
            findings = [one for one in findings if not (one.kind == "output-unwritten" and one.tensor in absent)]
            results = {name: array.reshape(-1)[:0] if name in absent else array for name, array in results.items()}
        keys = tuple(key.key for key in self.built.kernels[variant].keys)
        held = dict(zip(layout.results, positions, strict=True))
        places = {layout.buffers[n].name: held[n] for n in held} | {
            one.name: held[one.buffer] for one in layout.outputs
        }
        return Execution(
            results,
            tuple(findings),
            tiling.key,
            tiling.block_dim,
            launched.printed,
            built_keys=keys,
            stats=launched.stats,
            warnings=launched.warnings,
            used_cube=launched.used_cube,
            tiled=tiled,
            trace=partial(_trace, launcher, request, launched, results, places),
        )

    def _tiling(self, plan: JobPlan, question: bytes, timeout: float) -> Tiling:
        """gdb gets a run of its own, and the answer comes from one that nobody has disturbed."""
        program, files = plan.host_outputs["host"], {"request": question, "answer": b""}
        if self.backend.gdb == "tiling":
            run_under_gdb([str(program), *files], files, (), AT_TILING)
        answer = ask(self.backend.host, program, question, timeout, plan.places)
        if answer.has_faulted and self.backend.gdb is True:
            run_under_gdb([str(program), *files], files, (), at_host_fault(answer.has_hung))
        if answer.has_faulted and not answer.has_hung:
            # What it logs on the way may tell why.
            again = ask(self.backend.host, program, question, timeout, plan.places, logs=True)
            answer.records["note"] = again.records["note"]
        return answer.tiling(self.built.job.target)

    def host_code(self) -> HostCode:
        if self.built.plan is None or self.built.lacks_host:
            raise self.built.error or AssertionError
        return HostCode.of(self.backend.host, self.built.plan.host_outputs["host"])

    def _missing_key(self, call: Call, key: int) -> Finding:
        declared = {known.key: known for known in self.built.kernels[call.signature.variant].keys}
        if key in declared:
            raise UnsupportedError(f"tiling key {key} is a {declared[key].kernel_type} kernel, and needs cube cores")
        return _at_entry(missing_key(key, declared), self.built.job.target)


def _trace(
    launcher: Launcher,
    request: Request,
    first: Outcome,
    results: Mapping[str, Array],
    positions: Mapping[str, int],
    elements: Mapping[str, int],
) -> dict[str, Writers]:
    names = {positions[name]: name for name in elements if name in positions and name in results}
    # Two 4-bit elements have the writer of their byte.
    shares = {at: 1 + is_packed(results[name].dtype.name) for at, name in names.items()}
    traced = [
        Traced(at, results[name].itemsize, -(-results[name].size // shares[at]), elements[name] // shares[at])
        for at, name in names.items()
    ]
    found = launcher.trace(replace(request, traced=traced), first)
    return {names[at]: writers.repeated(shares[at], results[names[at]].size) for at, writers in found.items()}


def _at_entry(finding: Finding, target: Target) -> Finding:
    lines = target.entry_file.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    declares = re.compile(rf"\b{re.escape(target.entry_function)}\s*\(").search
    return replace(
        finding, file=target.entry_file, line=next((n for n, text in enumerate(lines, 1) if declares(text)), 1)
    )
