"""What a program's aclnn calls need of ascbuild. A variant is built only when a call first asks for it."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild.backends.cpu.aclnn.description import joined
from ascbuild.backends.cpu.host_program import Tiling, ask
from ascbuild.backends.cpu.protocol import Build
from ascbuild.backends.cpu.runtime_link import Refusal, Tiled
from ascbuild.backends.launching import check_tiling_size, missing_key
from ascbuild.builder.build import BuiltJob
from ascbuild.builder.cann.parameters import auto_sync, cleans_cache_at_end
from ascbuild.builder.plan import Job
from ascbuild.builder.wrappers import largest_tiling_struct
from ascbuild.errors import HostCodeError, ShapeRejectedError, UnsupportedError
from ascbuild.hosts.local import LocalHost
from ascbuild.settings import MAX_TIMEOUT

_TILING_ERROR, _NO_KERNEL = 561002, 561003


@dataclass(frozen=True)
class OperatorService:
    jobs: Sequence[Job]
    build: Callable[[Job], BuiltJob]
    timeout: float

    def tile(self, op_type: str, variant_name: str, question: bytes) -> Tiled | Refusal:
        """An operator that does not build, or whose tiling crashes, raises as it does in `run`."""
        job = next(job for job in self.jobs if job.target.operator.type == op_type)
        variant = next(variant for variant in job.variants if variant.name == variant_name)
        built, target = self.build(replace(job, variants=(variant,))), job.target
        if built.plan is None or variant in built.broken:
            raise built.error or AssertionError
        try:
            answer = ask(LocalHost(), built.plan.host_outputs["host"], question, self.timeout, built.plan.places)
            tiling = answer.tiling(target)
        except ShapeRejectedError as error:
            return Refusal(_TILING_ERROR, f"{error}{_hint(job)}")
        except HostCodeError as error:
            raise HostCodeError(f"{error}{_hint(job)}") from None
        binaries = [one for one in built.plan.binaries if one.variant == variant]
        if built.binary_for and (late := built.binary_for(variant, tiling.key)):
            binaries.append(late)
        if (binary := next((one for one in binaries if tiling.key in one.keys), None)) is None:
            declared = [key.key for key in built.kernels[variant].keys]
            if tiling.key in declared:
                raise UnsupportedError(f"tiling key {tiling.key} needs cube cores, and {job.soc.name} has none")
            finding = missing_key(tiling.key, declared)
            return Refusal(_NO_KERNEL, finding.message, finding.kind)
        if struct_size := largest_tiling_struct(one.path for one in binaries):
            check_tiling_size(target, len(tiling.data), struct_size + 8)
        printed = {"printed": answer.printed.replace("\0", "")}
        library = binary.watched or binary.path
        build = Build(auto_sync(target), cleans_cache_at_end(target), claimed_bytes=tiling.claimed_ub_bytes)
        return Tiled(library, built.plan.places, build, _fields(job, tiling, library) | printed)


def save_built(built_jobs: Sequence[BuiltJob], file: Path) -> None:
    """For a supervisor in another process."""
    file.write_bytes(pickle.dumps(built_jobs))


def load_service(file: Path) -> OperatorService:
    by_type = {built.job.target.operator.type: built for built in pickle.loads(file.read_bytes())}
    jobs = [built.job for built in by_type.values()]
    return OperatorService(jobs, lambda job: by_type[job.target.operator.type], MAX_TIMEOUT)


def _fields(job: Job, tiling: Tiling, library: Path) -> dict[str, str | int]:
    return {
        "library": str(library),
        "key": tiling.key,
        "blocks": tiling.block_dim,
        "data": tiling.data.hex(),
        "workspaces": joined(tiling.workspace_sizes),
        "fills_outputs": tiling.clears_outputs,
        "system_workspace_bytes": job.soc.kernel_workspace_bytes,
    }


def _hint(job: Job) -> str:
    names = (one.name for one in job.target.inputs if one.name in job.target.read_by_host and not one.value_dependent)
    return "".join(
        f"\n  aclnn leaves the values of '{name}' on the device, where tiling cannot read them; give that input "
        "ValueDepend(REQUIRED) in the definition"
        for name in names
    )
