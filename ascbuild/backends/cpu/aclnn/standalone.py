"""The aclnn functions of built operators as one library, which runs them with neither ascbuild nor a compiler."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild.backends.cpu.aclnn.description import describe, joined, timeout_of
from ascbuild.backends.cpu.aclnn.sources import source_text
from ascbuild.backends.cpu.protocol import Build, Change, observing_words, record_words
from ascbuild.builder.build import BuiltJob
from ascbuild.builder.compiler import description
from ascbuild.builder.cpu import CpuDriver
from ascbuild.builder.plan import JobPlan
from ascbuild.errors import RequestError
from ascbuild.files import digest
from ascbuild.resources import CPU_TOOLCHAIN

_LIBRARY = "libcust_opapi.so"
_LAUNCHER = "cpu/launcher"
# Several such libraries may be in one process, so each shows only its API, and calls only its own.
_EXPORTS = "{ global: acl*; local: *; };\n"


@dataclass(frozen=True)
class Standalone:
    plan: JobPlan
    """It makes the library."""
    files: dict[str, Path]
    """All that the library needs, and itself, by where each must lie below one folder."""
    executables: frozenset[str]
    library: str = _LIBRARY


def plan_standalone(driver: CpuDriver, built_jobs: Sequence[BuiltJob]) -> Standalone:
    types = [built.job.target.operator.type for built in built_jobs]
    if twice := next((one for one in types if types.count(one) > 1), None):
        raise RequestError(f"one library cannot have aclnn{twice} twice; choose one SoC, and one operator of that type")
    files: dict[str, Path] = {}
    text = source_text([(built.job.target, _describe(built, files)) for built in built_jobs])
    folder = driver.folder / "aclnn" / digest(text)[:12]
    source, exports, library = folder / "operators.cpp", folder / "exports.map", folder / _LIBRARY
    flags = [*description().launcher_flags, "-fvisibility=hidden", "-fPIC", "-pthread"]
    common = driver.compile(
        "aclnn library",
        driver.common,
        CPU_TOOLCHAIN / "aclnn/standalone.cpp",
        driver.support / "aclnn.o",
        [*flags, "-c"],
    )
    flags += [*description().library_flags, "-Wl,-Bsymbolic", "-Xlinker", f"--version-script={exports}"]
    setting = driver.setting(folder, folder, ())
    link = driver.compile("aclnn functions", setting, source, library, flags, after=[*common.outputs, "-ldl"])
    link = replace(link, inputs=(*link.inputs, *common.outputs, str(exports)))
    executables = frozenset(name for name in files if not name.endswith(".so"))
    plan = JobPlan({source: text, exports: _EXPORTS}, (common, link), (), {})
    return Standalone(plan, files | {_LIBRARY: library}, executables)


def _describe(built: BuiltJob, files: dict[str, Path]) -> list[str]:
    """The files that it names are added to `files`."""
    assert built.plan
    job, soc = built.job, built.job.soc
    folder = f"cpu/{soc.name}/{job.target.operator.name}"
    files |= {f"{folder}/host": built.plan.host_outputs["host"], _LAUNCHER: built.plan.host_outputs["launcher"]}
    words = describe(job, host=f"{folder}/host", launcher=_LAUNCHER)
    for binary in built.plan.binaries:
        files[path := f"{folder}/{binary.path.name}"] = binary.path
        words += record_words("binary", variant=binary.variant.name, keys=joined(binary.keys), path=path)
    words += record_words(
        "launch",
        kind=soc.vector_kind.name,
        timeout_ms=math.ceil(timeout_of(job) * 1000),
        system_workspace_bytes=soc.kernel_workspace_bytes,
    )
    return words + observing_words(soc, Change(), Build(), check=False, is_debugged=False)
