"""The tree of a cpu package. It shares no path with the vendor's, so CANN finds nothing in it to load."""

from collections.abc import Sequence

from ascbuild.builder.build import BuiltJob
from ascbuild.packaging.contents import Contents
from ascbuild.packaging.manifest import Kernel, LeftOut, variant_types


def add_cpu_tree(contents: Contents, built_jobs: Sequence[BuiltJob]) -> None:
    for built in built_jobs:
        assert built.plan
        name, soc = built.job.target.operator.name, built.job.soc.name
        folder, kernels = f"cpu/{soc}/{name}", []
        for binary in built.plan.binaries:
            path = contents.add(f"{folder}/{binary.path.name}", binary.path)
            kernels.append(Kernel(binary.variant.name, variant_types(binary.variant), binary.keys, path))
        programs = {
            "host": contents.add(f"{folder}/host", built.plan.host_outputs["host"], executable=True),
            "launcher": contents.add("cpu/launcher", built.plan.host_outputs["launcher"], executable=True),
        }
        contents.add_operator(built.job, kernels, programs)
        declared = {key.key for kernel in built.kernels.values() for key in kernel.keys}
        if cube := sorted(declared - {key for kernel in kernels for key in kernel.keys}):
            part = f"tiling keys {', '.join(map(str, cube))} on {soc}"
            contents.left_out.append(LeftOut(name, part, f"{soc} has no cube cores"))
