"""The parts of an operator that a package does not hold."""

from collections.abc import Collection, Iterator, Sequence

from ascbuild.builder.cann.description import toolchain
from ascbuild.builder.cann.part_sources import API, GRAPH, PartSources
from ascbuild.builder.plan import Job
from ascbuild.operators.model import Target
from ascbuild.packaging.binary_keys import unserved_dtypes
from ascbuild.packaging.manifest import Kind, LeftOut

_AI_CPU = "op_kernel_aicpu"


def generates_api(target: Target) -> bool:
    if target.aclnn_type:
        return target.aclnn_type == "aclnn"
    return not any(_has(target, folder) for folder in toolchain().parts[API].folders)


def omissions(jobs: Sequence[Job], kind: Kind, can_generate: bool, parts: Collection[str] = ()) -> Iterator[LeftOut]:
    """`parts` are those of toolchain.toml that the package holds."""
    why_not = "this is a cpu package" if kind == "cpu" else "it was not wanted in this package"
    if kind == "cpu":
        yield LeftOut(None, "NPU binaries, CANN's host libraries and the aclnn API", "this is a cpu package")
    else:
        yield LeftOut(None, "kernel sources", "a graph cannot compile its own binaries, as for static shapes")
        if GRAPH not in parts or not can_generate:
            yield LeftOut(
                None, "generated graph prototypes", why_not if can_generate else "the toolkit has no op_build"
            )
    for job in jobs:
        target, name = job.target, job.target.operator.name
        for part, described in toolchain().parts.items():
            if part in parts:
                unbuilt = PartSources(target, part).unbuilt().items()
                yield from (LeftOut(name, f"{part}/{source.name}", reason) for source, reason in unbuilt)
            else:
                yield from (
                    LeftOut(name, f"{folder}/", why_not) for folder in described.folders if _has(target, folder)
                )
        if _has(target, _AI_CPU):
            yield LeftOut(name, f"{_AI_CPU}/", "ascbuild does not build AI CPU kernels")
        if others := [variant.name for variant in target.variants if variant not in job.variants]:
            yield LeftOut(name, f"variants {', '.join(others)} on {target.soc}", "--dtype did not choose them")
        if unserved := unserved_dtypes(target):
            listed = ", ".join(f"({', '.join(column)})" for column in unserved)
            yield LeftOut(name, f"dtypes {listed} on {target.soc}", "its *_binary.json lists no binary for them")
        if kind == "cpu":
            continue
        if generates_api(target) and not can_generate:
            yield LeftOut(name, "the generated aclnn API", "the toolkit has no op_build")
        elif target.aclnn_type and not generates_api(target) and not PartSources(target, API):
            yield LeftOut(name, "the generated aclnn API", f"its ACLNNTYPE is {target.aclnn_type}")


def _has(target: Target, folder: str) -> bool:
    return any((target.operator.path / folder).glob("*"))
