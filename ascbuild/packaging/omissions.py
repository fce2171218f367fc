"""The parts of an operator that a package does not hold."""

from collections.abc import Iterator, Sequence

from ascbuild.builder.plan import Job
from ascbuild.operators.model import Target
from ascbuild.packaging.manifest import Kind, LeftOut

_HAND_WRITTEN_API = ("op_api", "op_host/op_api")
_UNBUILT_FOLDERS = {
    **dict.fromkeys(_HAND_WRITTEN_API, "ascbuild does not build hand-written aclnn functions"),
    "framework": "ascbuild does not build framework plugins",
    "op_graph": "ascbuild does not build graph prototypes or fusion passes",
    "op_kernel_aicpu": "ascbuild does not build AI CPU kernels",
}


def generates_api(target: Target) -> bool:
    if target.aclnn_type:
        return target.aclnn_type == "aclnn"
    return not any(_has(target, folder) for folder in _HAND_WRITTEN_API)


def omissions(jobs: Sequence[Job], kind: Kind, can_generate_api: bool) -> Iterator[LeftOut]:
    if kind == "cpu":
        yield LeftOut(None, "NPU binaries, CANN's host libraries and the aclnn API", "this is a cpu package")
    else:
        yield LeftOut(None, "kernel sources and op_proto.h", "graph mode and compiling at run time would need them")
    for job in jobs:
        target, name = job.target, job.target.operator.name
        for folder, reason in _UNBUILT_FOLDERS.items():
            if _has(target, folder):
                yield LeftOut(name, f"{folder}/", reason)
        if others := [variant.name for variant in target.variants if variant not in job.variants]:
            yield LeftOut(name, f"variants {', '.join(others)} on {target.soc}", "--dtype did not choose them")
        if kind == "cpu":
            continue
        if not generates_api(target):
            reason = f"its ACLNNTYPE is {target.aclnn_type}" if target.aclnn_type else "it has a hand-written one"
            yield LeftOut(name, "the generated aclnn API", reason)
        elif not can_generate_api:
            yield LeftOut(name, "the generated aclnn API", "the toolkit has no op_build")


def _has(target: Target, folder: str) -> bool:
    return any((target.operator.path / folder).glob("*"))
