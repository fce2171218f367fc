"""Host code, compiled by g++ against the toolkit, and the libraries of tiling and shape inference."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ascbuild.builder.cann.description import Part, toolchain
from ascbuild.builder.cann.staging import Stage, stage_host_source
from ascbuild.builder.cann.toolkit import Toolkit
from ascbuild.builder.plan import Job, JobPlan, merged
from ascbuild.builder.step import Step
from ascbuild.files import digest

TILING_LIBRARY = "libcust_opmaster_rt2.0.so"
SHAPE_LIBRARY = "libcust_opsproto_rt2.0.so"
# These change what OP_ADD registers, and nothing else.
_ROLE_MACROS = {"tiling": ("-DOP_TILING_LIB",), "shape": ("-DOP_PROTO_LIB",), "definition": ()}


class HostCode:
    def __init__(self, toolkit: Toolkit, folder: Path) -> None:
        self.toolkit, self._folder = toolkit, folder
        self._stages: dict[tuple[object, ...], Stage] = {}

    def libraries(self, jobs: Sequence[Job], folder: Path) -> JobPlan:
        """`host_outputs` has "tiling" and "shape", each if any of the jobs has such code."""
        names = {"tiling": TILING_LIBRARY, "shape": SHAPE_LIBRARY}
        return merged(self.library(jobs, role, folder / name) for role, name in names.items())

    def library(self, jobs: Sequence[Job], role: str, output: Path) -> JobPlan:
        objects = self.objects(jobs, role)
        if not objects.steps:
            return objects
        link = self.link(label(jobs, f"{role} library"), objects.steps, output)
        return replace(objects, steps=(*objects.steps, link), host_outputs={role: output})

    def objects(self, jobs: Sequence[Job], role: str) -> JobPlan:
        """A source that several operators or SoCs share is compiled once."""
        chosen = {source: job for job in reversed(jobs) for source in sources_for(job, role)}
        return merged(self._object(chosen[source], source, role) for source in sorted(chosen))

    def declares_tiling_structs(self, job: Job) -> bool:
        texts = (text for source in sources_for(job, "tiling") for text in self.stage(job, source).files.values())
        return any(b"BEGIN_TILING_DATA_DEF" in text for text in texts)

    def stage(self, job: Job, source: Path, include_dirs: Sequence[Path] | None = None) -> Stage:
        searched = job.target.host_include_dirs if include_dirs is None else include_dirs
        key = (source, searched, *job.target.host_options(source))
        if key not in self._stages:
            folder = self._folder / "host" / digest(repr((key, job.settings.flags)))[:16]
            self._stages[key] = stage_host_source(source, searched, folder / "source")
        return self._stages[key]

    def compile(
        self, label: str, source: Path, folder: Path, output: Path, inputs: Iterable[str], flags: Sequence[str]
    ) -> Step:
        """By its name relative to `folder`, so that `__FILE__` leaves no path of this machine in a package."""
        host = toolchain().host
        argv = [self.toolkit.tool("g++"), *host.flags, *flags]
        argv += self.toolkit.include_flags(host.include_dirs, if_present=True)
        argv += ["-c", "-x", "c++", f"./{os.path.relpath(source, folder)}", "-o", str(output)]
        return self.toolkit.step(label, argv, inputs, [output], folder=str(folder))

    def link(
        self, label: str, members: Sequence[Step], output: Path, part: Part | None = None, *, registers: bool = True
    ) -> Step:
        """Fails on a symbol that nothing defines, but for those that the toolkit takes from the driver."""
        host, objects = toolchain().host, tuple(step.outputs[0] for step in members)
        argv = [self.toolkit.tool("g++"), "-shared", *objects, "-o", str(output), f"-L{self.toolkit.path('lib64')}"]
        argv += ["-Wl,-z,defs", "-Wl,--allow-shlib-undefined"]
        if registers:
            argv += ["-Wl,--whole-archive", *self._flags(host.whole_archives), "-Wl,--no-whole-archive"]
            # libregister is loaded through the library's handle, even when the library calls nothing of it.
            argv += ["-Wl,--no-as-needed", *self._flags(["register"])]
        else:
            # Built-in operators have functions of the same names. Neither side may get the other's.
            argv += ["-Wl,-Bsymbolic", "-Wl,--exclude-libs,ALL"]
        libraries = self._flags([*(part.libraries if part else ()), *host.libraries])
        argv += ["-Wl,--as-needed", "-Wl,--start-group", *libraries, "-Wl,--end-group", "-ldl", "-pthread"]
        return self.toolkit.step(label, argv, objects, [output])

    def _object(self, job: Job, source: Path, role: str) -> JobPlan:
        stage, operator = self.stage(job, source), job.target.operator
        is_definition = source == operator.definition
        output = stage.folder.parent / f"{role if is_definition else 'object'}.o"
        flags = [*toolchain().host.op_host_flags, *(_ROLE_MACROS[role] if is_definition else ())]
        flags += [*job.target.host_options(source), *job.settings.flags]
        name = f"{operator.name} {source.name}"
        return stage.plan(self.compile(name, stage.entry, stage.folder, output, stage.inputs, flags))

    def _flags(self, libraries: Iterable[str]) -> list[str]:
        return [f"-l{name}" for name in libraries if name in self.toolkit.libraries]


def sources_for(job: Job, role: str) -> list[Path]:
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


def label(jobs: Sequence[Job], what: str) -> str:
    return f"{jobs[0].target.operator.name} {jobs[0].soc.name} {what}" if len(jobs) == 1 else what
