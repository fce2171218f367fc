"""The CPU driver: the operator's own sources, compiled against our implementation of the Ascend C headers."""

import ctypes
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from msgspec import structs

from ascbuild.builder.compiler import Compiler, description
from ascbuild.builder.plan import Binary, Job, JobPlan, Step
from ascbuild.builder.portable import portable_flags
from ascbuild.builder.templates import render
from ascbuild.errors import UnsupportedError
from ascbuild.files import digest
from ascbuild.operators.model import Kernel, Target, TilingKey, Variant
from ascbuild.resources import CPU_INCLUDE, CPU_TOOLCHAIN
from ascbuild.spellings import forwarding_headers

_CUBE_KERNEL_TYPES = {"AIC_ONLY", "MIX_AIC_1_0", "MIX_AIC_1_1", "MIX_AIC_1_2"}
_SIMT_ARCH = 3510
_KERNEL_SUFFIXES = (".h", ".hpp", ".cpp", ".cc", ".asc")
_MACRO_FLAG = re.compile("-[DU]")
_THREADS = re.compile(rb"__simt_vf__|Simt::|threadIdx")


class CpuDriver:
    name = "cpu"

    def __init__(self, compiler: Compiler, build_dir: Path, *, precompile: bool = True) -> None:
        self.compiler = compiler
        self._folder = build_dir / "cpu"
        self._support = self._folder / "support"
        self._spellings = self._support / "include"
        self._host_prelude = self._support / "prelude" / "prelude.h"
        self._precompiled = self._host_prelude.with_suffix(".h.gch") if precompile else None
        self._launcher = self._support / "launcher"
        self.watches_threads = False
        """Whether a SIMT kernel gets the second build that the checker needs."""
        self.for_debugger = False

    @property
    def notice(self) -> str:
        return f"built with {self.compiler} for this CPU; these binaries cannot be loaded on an NPU"

    def plan(self, job: Job, kernels: dict[Variant, Kernel]) -> JobPlan:
        operator = job.target.operator
        folder = self._folder / f"{operator.name}-{digest(f'{operator.path}/{operator.type}')[:8]}"
        own_flags = job.settings.flags
        if job.portable_root:
            folder /= "portable"
            portable = portable_flags(job.target, job.portable_root, self._folder.parent, folder)
            job = replace(job, settings=structs.replace(job.settings, flags=(*job.settings.flags, *portable)))
        files = dict(self._support_files)
        host_program = folder / job.soc.name / "host"
        steps = [*self._support_steps, *self._host_steps(job, folder / "objects", host_program)]
        binaries = []
        watches = self.watches_threads and job.soc.npu_arch == _SIMT_ARCH and _has_threads(job.target)
        for variant, kernel in kernels.items():
            # Other flags can bring in headers that the scan for a variant's macros has not seen.
            model = (all(map(_MACRO_FLAG.match, own_flags)) and kernel.compiled_as) or variant
            groups = _key_groups(kernel)
            for keys in groups:
                stem = model.name if len(groups) == 1 else f"{model.name}.{keys[0].key}"
                stem += ".debug" * self.for_debugger
                wrapper, library = folder / job.soc.name / f"{stem}.cpp", folder / job.soc.name / f"{stem}.so"
                watched = library.with_suffix(".watched.so") if watches else None
                if wrapper not in files:
                    files[wrapper] = wrapper_source(job, kernel, keys)
                    steps += self._kernel_steps(job, model, wrapper, library, files, watched=False)
                    steps += self._kernel_steps(job, model, wrapper, watched, files, watched=True) if watched else []
                binaries.append(Binary(variant, tuple(key.key for key in keys), library, watched))
        outputs = {"launcher": self._launcher, "host": host_program}
        return JobPlan(files, tuple(dict.fromkeys(steps)), tuple(binaries), outputs)

    def _kernel_steps(
        self, job: Job, variant: Variant, wrapper: Path, library: Path, files: dict[Path, str], *, watched: bool
    ) -> list[Step]:
        """The library's step, after that of the precompiled prelude, which is added to `files`, if it can use one."""
        family = description().families[self.compiler.family]
        flags = [*description().kernel_flags, *family.watch_flags * watched, *_defines(job.soc.kernel_macros)]
        own = [option for option in job.target.kernel_options if _MACRO_FLAG.match(option)]
        own += [*job.settings.flags, *description().debug_flags * self.for_debugger]
        steps = []
        # Clang would take a precompiled header that the operator's own macros should have changed.
        if self._precompiled and not own:
            prelude = self._support / "prelude" / f"{job.soc.name}{'-watched' * watched}.h"
            files[prelude] = "#include <ascbuild/kernel/prelude.h>\n"
            header = [*flags, *family.precompile_flags, "-x", "c++-header"]
            steps.append(self._compile(f"kernel headers {prelude.stem}", prelude, Path(f"{prelude}.gch"), header))
            flags += ["-include", str(prelude)]
        flags += [*_defines(variant.macros), *own, *description().library_flags]
        label = f"{job.target.operator.name} {job.soc.name} {wrapper.stem}{' watched' * watched}"
        needs = [step.outputs[0] for step in steps]
        return [*steps, self._compile(label, wrapper, library, flags, job.target.kernel_include_dirs, needs=needs)]

    @cached_property
    def _support_files(self) -> dict[Path, str]:
        files = {self._spellings / name: text for name, text in forwarding_headers().items()}
        return files | {self._host_prelude: "#include <ascbuild/host/prelude.h>\n"}

    @cached_property
    def _support_steps(self) -> list[Step]:
        """The precompiled host prelude, the launcher, then the objects of the host runtime."""
        flags = [*description().host_flags, *description().families[self.compiler.family].precompile_flags]
        header = [*flags, "-x", "c++-header"]
        # Packages carry these objects, so their messages must not name the folder that ascbuild is installed in.
        unnamed = [f"-fmacro-prefix-map={CPU_TOOLCHAIN}/=<ascbuild>/"]
        launcher_source = CPU_TOOLCHAIN / "runtime/launcher/main.cpp"
        return [
            *(self._compile("host headers", self._host_prelude, gch, header) for gch in [self._precompiled] if gch),
            self._compile("launcher", launcher_source, self._launcher, description().launcher_flags, after=["-ldl"]),
            *(
                self._host_object(
                    f"host runtime {source.name}", source, self._support / f"{source.stem}.o", unnamed, ()
                )
                for source in sorted((CPU_TOOLCHAIN / "runtime/host").glob("*.cpp"))
            ),
        ]

    def _host_steps(self, job: Job, folder: Path, program: Path) -> list[Step]:
        name, include_dirs = job.target.operator.name, job.target.host_include_dirs
        steps = []
        for source in job.target.host_sources:
            # SoCs that compile a source alike share its object.
            output = folder / f"{source.stem}-{digest(repr((source, include_dirs)))[:8]}.o"
            steps.append(self._host_object(f"{name} {source.name}", source, output, job.settings.flags, include_dirs))
        objects = tuple(path for step in (*steps, *self._support_steps) for path in step.outputs if path.endswith(".o"))
        argv = (*self.compiler.command, *job.settings.flags, *objects, "-o", str(program))
        label = f"{name} {job.soc.name} host program"
        return [*steps, Step(label, argv, objects, (str(program),), self.compiler.fingerprint)]

    def _host_object(
        self, label: str, source: Path, output: Path, flags: Sequence[str], include_dirs: Sequence[Path]
    ) -> Step:
        flags = [*description().host_flags, *flags, "-include", str(self._host_prelude), "-c", "-x", "c++"]
        # As in the vendor's host builds, the toolkit's header wins over a repository's of the same name.
        include_dirs = (self._spellings, *include_dirs)
        return self._compile(
            label, source, output, flags, include_dirs, needs=[str(self._precompiled or self._host_prelude)]
        )

    def _compile(
        self,
        label: str,
        source: Path,
        output: Path,
        flags: Sequence[str],
        include_dirs: Sequence[Path] = (),
        *,
        needs: Sequence[str] = (),
        after: Sequence[str] = (),
    ) -> Step:
        search_dirs = tuple(dict.fromkeys(map(str, (*include_dirs, self._spellings, CPU_INCLUDE))))
        depfile = f"{output}.d"
        argv = (*self.compiler.argv, *flags, *(f"-I{folder}" for folder in search_dirs))
        argv += ("-MD", "-MT", "output", "-MF", depfile, str(source), "-o", str(output), *after)
        return Step(label, argv, (str(source), *needs), (str(output),), self.compiler.fingerprint, depfile, search_dirs)


def _defines(macros: Mapping[str, str]) -> list[str]:
    return [f"-D{name}={value}" for name, value in macros.items()]


def _has_threads(target: Target) -> bool:
    """A guess from the text, which costs a needless compile or the checks of raw pointers when it is wrong."""
    folders = {target.entry_file.parent, *(path.parent for path in target.operator.kernels)}
    sources = (path for folder in folders for path in folder.rglob("*") if path.suffix in _KERNEL_SUFFIXES)
    return any(_THREADS.search(path.read_bytes()) for path in sources if path.is_file())


def _key_groups(kernel: Kernel) -> list[list[TilingKey]]:
    """Keys share a library unless the preprocessor tells them apart."""
    groups: dict[int | str | None, list[TilingKey]] = {}
    for key in kernel.keys:
        if key.kernel_type not in _CUBE_KERNEL_TYPES:
            groups.setdefault(key.key if kernel.reads_key_macro else kernel.struct_read_under(key), []).append(key)
    if kernel.keys and not groups:
        raise UnsupportedError(
            f"the kernel's type is {kernel.keys[0].kernel_type}, and the cpu toolchain has no cube cores"
        )
    return list(groups.values())


def entry_symbol(target: Target) -> str:
    """The entry's name in a library: the wrapper renames one that the C library has too."""
    return target.entry_function + "_entry" * hasattr(ctypes.CDLL(None), target.entry_function)


def wrapper_source(job: Job, kernel: Kernel, keys: list[TilingKey]) -> str:
    target = job.target
    shape_buffer = any(output.computed_shape for output in target.outputs)
    return render(
        "cpu/templates/kernel.cpp.j2",
        entry_file=target.entry_file,
        entry=target.entry_function,
        is_c_function=entry_symbol(target) != target.entry_function,
        argument_count=len(target.inputs) + len(target.outputs) + shape_buffer + 2,
        structs=kernel.host_structs,
        tiling_struct=kernel.struct_read_under(keys[0]),
        keys=keys,
        reads_key_macro=kernel.reads_key_macro,
    )
