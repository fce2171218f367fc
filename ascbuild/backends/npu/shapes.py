"""Output shapes for a device launch. CANN has no C entry point for shape inference, so our CPU host build runs it.

Only shapes and a verdict come from that build: tiling data made with our headers must never reach a CANN binary.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild.backends.call import UNKNOWN_RANK, Call, Shape
from ascbuild.backends.cpu.host_program import HostCode, ask
from ascbuild.backends.cpu.host_request import encode_call
from ascbuild.backends.launching import has_generated_call
from ascbuild.builder.build import Builder, BuiltJob
from ascbuild.builder.compiler import find_compiler
from ascbuild.builder.cpu import CpuDriver
from ascbuild.builder.places import Places
from ascbuild.builder.plan import Job, JobPlan
from ascbuild.errors import AscbuildError, UnavailableError, UnsupportedError
from ascbuild.files import digest
from ascbuild.hosts.local import LocalHost
from ascbuild.operators.model import Kernel, Variant


@dataclass(frozen=True)
class ShapeInference:
    job: Job
    program: Path | AscbuildError
    """The host program, or why there is none."""
    places: Places = Places()

    def host_code(self) -> HostCode:
        if not isinstance(self.program, Path):
            raise self.program
        return HostCode.of(LocalHost(), self.program, is_partial=True)

    def shapes(self, call: Call, timeout: float) -> tuple[Sequence[Sequence[Shape]], bool | None]:
        """The operator's own shapes where its inference runs here, else those that the call gives.

        With them, whether outputs get their `InitValue`, or None if tiling does not run here. The toolkit's entry point
        for tiling always passes a CompileInfo and starts with SetNeedAtomic on, so it cannot show a generated call.
        """
        target, obstacle = self.job.target, self.program
        if isinstance(obstacle, Path):
            request = encode_call(target, self.job.soc, call, timeout, tiles=has_generated_call(target))
            answer = ask(LocalHost(), obstacle, request, timeout, self.places)
            if not (failure := answer.failure(target)):
                return answer.output_shapes(target), "unfilled" not in answer.records
            has_shapes = "tiling" in answer.records["stage"]
            if not isinstance(failure, UnsupportedError) and (not has_shapes or "null_compile_info" in answer.records):
                raise failure
            if has_shapes:
                return answer.output_shapes(target), None
            obstacle = failure
        for tensor in target.outputs:
            if UNKNOWN_RANK in (call.given_shapes(tensor) or [UNKNOWN_RANK]):
                raise UnsupportedError(
                    f"the shape of output '{tensor.name}' must be given, with --output-shape {tensor.name}=SHAPE or "
                    f"in the case, because ascbuild cannot run the operator's shape inference here: {obstacle}"
                )
        return [call.given_shapes(tensor) or () for tensor in target.outputs], None


def build_shape_inference(
    builder: Builder, jobs: Sequence[Job], wants_tiling: bool = False, like: CpuDriver | None = None
) -> list[ShapeInference]:
    """On this machine, wherever `builder` would run its steps, unless it is to be built where `like` builds."""
    builder, folder = (builder, like.folder.parent) if like else (replace(builder, mirror=None), builder.folder)
    try:
        compiler = like.compiler if like else find_compiler(builder.folder / "cpu")
        driver = _ShapeDriver(compiler, builder.tree.root, folder, is_local=folder == builder.folder)
    except UnavailableError as error:
        return [ShapeInference(job, error) for job in jobs]

    def programs(wanted: Sequence[Job]) -> list[ShapeInference]:
        built = builder.build(driver, [replace(job, variants=()) for job in wanted]).jobs if wanted else ()
        return list(map(_inference, built))

    # Tiling sources are the slowest to compile and the likeliest to need what only CANN has. They are tried first where
    # they are wanted or a generated call is to be rehearsed, and otherwise only if the rest does not link without them.
    tries = [
        (job, _without_tiling(job)) if wants_tiling or has_generated_call(job.target) else (_without_tiling(job), job)
        for job in jobs
    ]
    found = programs([first for first, _ in tries])
    failed = [i for i, one in enumerate(found) if not isinstance(one.program, Path) and tries[i][0] != tries[i][1]]
    for index, program in zip(failed, programs([tries[index][1] for index in failed]), strict=True):
        found[index] = program
    return [replace(one, job=job) for job, one in zip(jobs, found, strict=True)]


def _inference(built: BuiltJob) -> ShapeInference:
    if built.error:
        return ShapeInference(built.job, built.error)
    assert built.plan
    return ShapeInference(built.job, built.plan.host_outputs["host"], built.plan.places)


def _without_tiling(job: Job) -> Job:
    operator = job.target.operator
    unwanted = set(operator.tiling) - {*operator.shape_inference, operator.definition}
    sources = tuple(source for source in job.target.host_sources if source not in unwanted)
    return replace(job, target=replace(job.target, host_sources=sources))


class _ShapeDriver(CpuDriver):
    """Plans the host program alone, from the objects that the CPU build uses too."""

    def plan(self, job: Job, kernels: dict[Variant, Kernel]) -> JobPlan:
        whole = super().plan(job, kernels)
        sources = [whole.places.named(str(file)) for file in job.target.host_sources]
        launcher, usual = whole.host_outputs["launcher"], whole.host_outputs["host"]
        program = usual.with_name(f"shapes-{digest(repr(sources))[:8]}")
        steps = [
            replace(step, argv=(*step.argv[:-1], str(program)), outputs=(str(program),))
            if step.outputs == (str(usual),)
            else step
            for step in whole.steps
            if step.outputs != (str(launcher),)
        ]
        return JobPlan(whole.files, tuple(steps), (), {"host": program}, places=whole.places)
