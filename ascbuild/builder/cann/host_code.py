"""The host libraries: tiling, shape inference and the aclnn API, compiled by g++ against the toolkit."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ascbuild.builder.cann.description import toolchain
from ascbuild.builder.cann.failures import MISSING_OPBASE_CODE
from ascbuild.builder.cann.staging import Stage, stage_host_source
from ascbuild.builder.cann.toolkit import Toolkit
from ascbuild.builder.plan import Job, JobPlan, merged
from ascbuild.builder.step import Step
from ascbuild.files import digest
from ascbuild.operators.candidates import snake_case

TILING_LIBRARY = "libcust_opmaster_rt2.0.so"
SHAPE_LIBRARY = "libcust_opsproto_rt2.0.so"
API_LIBRARY = "libcust_opapi.so"
# These change what OP_ADD registers, and nothing else.
_ROLE_MACROS = {"tiling": ("-DOP_TILING_LIB",), "shape": ("-DOP_PROTO_LIB",), "definition": ()}


class HostCode:
    def __init__(self, toolkit: Toolkit, folder: Path) -> None:
        self._toolkit, self._folder = toolkit, folder
        self._stages: dict[tuple[object, ...], Stage] = {}

    def libraries(self, jobs: Sequence[Job], folder: Path) -> JobPlan:
        """`host_outputs` has "tiling" and "shape", each if any of the jobs has such code."""
        names = {"tiling": TILING_LIBRARY, "shape": SHAPE_LIBRARY}
        return merged(self.library(jobs, role, folder / name) for role, name in names.items())

    def library(self, jobs: Sequence[Job], role: str, output: Path) -> JobPlan:
        # A source that several operators or SoCs share is linked once.
        chosen = {source: job for job in reversed(jobs) for source in _sources(job, role)}
        if not chosen:
            return merged([])
        objects = merged(self._object(chosen[source], source, role) for source in sorted(chosen))
        host = toolchain().host
        libraries = ["-Wl,--whole-archive", *self._flags(host.whole_archives), "-Wl,--no-whole-archive"]
        libraries += self._flags(host.libraries)
        link = self._link(_label(jobs, f"{role} library"), objects.steps, output, libraries)
        return replace(objects, steps=(*objects.steps, link), host_outputs={role: output})

    def declares_tiling_structs(self, job: Job) -> bool:
        texts = (text for source in _sources(job, "tiling") for text in self._stage(job, source).files.values())
        return any(b"BEGIN_TILING_DATA_DEF" in text for text in texts)

    def api(self, jobs: Sequence[Job], folder: Path) -> JobPlan:
        """`host_outputs` has "api" and, under its file name, each header. Empty if the toolkit cannot generate them."""
        if "op_build" not in self._toolkit.tools or not jobs:
            return merged([])
        generated, library = folder / "aclnn", folder / API_LIBRARY
        definitions = self.library(jobs, "definition", folder / "libascend_all_ops.so")
        stems = sorted({f"aclnn_{snake_case(job.target.operator.type)}" for job in jobs})
        outputs = tuple(str(generated / f"{stem}{suffix}") for stem in stems for suffix in (".cpp", ".h"))
        socs = ";".join(sorted({job.soc.name for job in jobs}))
        loaded = str(definitions.host_outputs["definition"])
        variables = toolchain().host.api_environment | {"OPS_PRODUCT_NAME": socs}
        generate = self._toolkit.step(
            _label(jobs, "aclnn sources"),
            [self._toolkit.tool("op_build"), loaded, str(generated)],
            [loaded],
            outputs,
            tool=self._toolkit.fingerprint + socs,
            environment=tuple((self._toolkit.environment | variables).items()),
            folder=str(generated),
            empties_folder=True,
        )
        compiles = [
            self._compile(f"{stem}.cpp", generated, f"{stem}.cpp", folder / f"{stem}.o", outputs, ()) for stem in stems
        ]
        link = self._link(_label(jobs, "aclnn library"), compiles, library, self._flags(toolchain().host.api_libraries))
        products = {"api": library} | {f"{stem}.h": generated / f"{stem}.h" for stem in stems}
        return replace(definitions, steps=(*definitions.steps, generate, *compiles, link), host_outputs=products)

    def _stage(self, job: Job, source: Path) -> Stage:
        key = (source, job.target.host_include_dirs, *job.target.host_options(source))
        if key not in self._stages:
            folder = self._folder / "host" / digest(repr((key, job.settings.flags)))[:16]
            self._stages[key] = stage_host_source(source, job.target.host_include_dirs, folder / "source")
        return self._stages[key]

    def _object(self, job: Job, source: Path, role: str) -> JobPlan:
        stage, operator = self._stage(job, source), job.target.operator
        is_definition = source == operator.definition
        output = stage.folder.parent / f"{role if is_definition else 'object'}.o"
        flags = (*(_ROLE_MACROS[role] if is_definition else ()), *job.target.host_options(source), *job.settings.flags)
        name = os.path.relpath(stage.entry, stage.folder)
        step = self._compile(f"{operator.name} {source.name}", stage.folder, name, output, stage.inputs, flags)
        return stage.plan(step)

    def _compile(
        self, label: str, folder: Path, name: str, output: Path, inputs: tuple[str, ...], flags: Sequence[str]
    ) -> Step:
        """By a relative name, so that `__FILE__` leaves no path of this machine in a package."""
        host = toolchain().host
        argv = [self._toolkit.tool("g++"), *host.flags, *flags]
        argv += self._toolkit.include_flags(host.include_dirs, if_present=True)
        argv += ["-c", "-x", "c++", f"./{name}", "-o", str(output)]
        return self._toolkit.step(label, argv, inputs, [output], folder=str(folder))

    def _link(self, label: str, compiles: Sequence[Step], output: Path, libraries: Sequence[str]) -> Step:
        """A symbol may come from a library that only the loading process has, so a missing one is just a warning."""
        objects = tuple(step.outputs[0] for step in compiles)
        argv = [self._toolkit.tool("g++"), "-shared", *objects, "-o", str(output), f"-L{self._toolkit.path('lib64')}"]
        # libregister is loaded through the library's handle, even when the library calls nothing of it.
        argv += ["-Wl,-z,defs", "-Wl,--warn-unresolved-symbols", "-Wl,--no-as-needed", *libraries]
        return self._toolkit.step(label, argv, objects, [output], refuses=MISSING_OPBASE_CODE)

    def _flags(self, libraries: Iterable[str]) -> list[str]:
        return [f"-l{name}" for name in libraries if name in self._toolkit.libraries]


def _sources(job: Job, role: str) -> list[Path]:
    operator, sources = job.target.operator, job.target.host_sources
    if role == "definition":
        # Its callbacks must be there when op_build loads it.
        has_callbacks = operator.definition in (*operator.tiling, *operator.shape_inference)
        return [source for source in sources if has_callbacks or source == operator.definition]
    tiling = {source for source in sources if source in operator.tiling}
    shape = {source for source in sources if source in operator.shape_inference}
    helpers = set(sources) - tiling - shape - {operator.definition}
    if role == "tiling":
        return [*tiling, *helpers] if tiling else []
    if shape & tiling:
        return [*shape, *tiling, *helpers]
    return [*shape, *(source for source in helpers if "tiling" not in source.name)] if shape else []


def _label(jobs: Sequence[Job], what: str) -> str:
    return f"{jobs[0].target.operator.name} {jobs[0].soc.name} {what}" if len(jobs) == 1 else what
