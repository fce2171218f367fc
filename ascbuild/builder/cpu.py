"""The CPU driver: the operator's own sources, compiled against our implementation of the Ascend C headers."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from ascbuild import kernel_types, reads
from ascbuild.builder.closed_library import without_closed_library
from ascbuild.builder.compiler import Compiler, description
from ascbuild.builder.entry_text import rewritten
from ascbuild.builder.places import Places, job_folders, naming_flags, own_folders, packaging_flags
from ascbuild.builder.plan import Binary, Job, JobPlan
from ascbuild.builder.step import Step
from ascbuild.builder.translator.sides import cube_flags, localizing
from ascbuild.builder.wrappers import key_groups, sides_of, wrapper_source
from ascbuild.errors import UnsupportedError
from ascbuild.files import digest
from ascbuild.operators.model import Kernel, Target, Variant
from ascbuild.resources import CPU_INCLUDE, CPU_TOOLCHAIN, PACKAGE, RESERVED, forwarding_headers, json_include

SPELLINGS = "cpu/support/include"
"""Where a build directory has the forwarding headers."""
SIMT_ARCH = 3510
_TRANSLATOR = PACKAGE / "builder/translator"
_KERNEL_SUFFIXES = (".h", ".hpp", ".cpp", ".cc", ".asc")
_MACRO_FLAG = re.compile("-[DU]")
# Any other option may bring in a file or a folder that no depfile tells of.
_SELF_CONTAINED_FLAG = re.compile(
    r"-(?:[DUOgm]|std=|W(?![alp],)|w$|f(?!plugin|profile|auto-profile|use-ld|.*list|.*-map))"
)
THREADS = re.compile(rb"__simt_vf__|Simt::|threadIdx")


@dataclass(frozen=True)
class Setting:
    """What the steps of one job, or those that all jobs share, have in common."""

    places: Places
    naming: tuple[str, ...]
    """The flags that keep real folders out of the outputs."""
    is_shared: bool


class CpuDriver:
    name = "cpu"

    def __init__(self, compiler: Compiler, root: Path, build_dir: Path, *, is_local: bool = True) -> None:
        """On another machine, nothing is precompiled, which would be too large to bring back, and nothing is shared."""
        self.compiler = compiler
        self._root, self._build_dir, self._is_local = root, build_dir, is_local
        self.folder = build_dir / "cpu"
        self.support = self.folder / "support"
        self.spellings = build_dir / SPELLINGS
        self._host_prelude = self.support / "prelude" / "prelude.h"
        self._launcher = self.support / "launcher"
        # Steps run in the build directory, and $CPATH may have relative folders.
        self.system_dirs = tuple(str(build_dir / folder) for folder in compiler.include_dirs)
        places = self._places(own_folders(build_dir))
        self.common = Setting(places, naming_flags(places, build_dir), is_local)
        self.watches_threads = False
        """Whether a SIMT kernel gets the second build that the checker needs."""
        self.for_debugger = False

    @property
    def notice(self) -> str:
        return f"built with {self.compiler} for this CPU; these binaries cannot be loaded on an NPU"

    def plan(self, job: Job, kernels: dict[Variant, Kernel]) -> JobPlan:
        operator = job.target.operator
        folder = self.folder / f"{operator.name}-{digest(f'{operator.path}/{operator.type}')[:8]}"
        if job.portable_root:
            folder /= "portable"
        setting = self._job_setting(job, folder)
        files = dict(self.support_files)
        host_program = folder / job.soc.name / ("host" + ".debug" * self.for_debugger)
        steps = [*self._support_steps, *self._host_steps(job, setting, folder / "objects", host_program)]
        binaries = []
        watches = self.watches_threads and job.soc.npu_arch == SIMT_ARCH and _has_threads(job.target)
        # Other flags can bring in headers that the scan for a variant's macros has not seen.
        may_share = all(map(_MACRO_FLAG.match, job.settings.flags))
        entry_text = rewritten(job.target.entry_file)
        if entry_text:
            # The text is compiled from the wrapper, but its includes are looked for beside the entry file.
            include_dirs = (job.target.entry_file.parent, *job.target.kernel_include_dirs)
            job = replace(job, target=replace(job.target, kernel_include_dirs=include_dirs))
        for variant, kernel in kernels.items():
            model = (may_share and kernel.compiled_as) or variant
            groups = key_groups(kernel, job)
            for keys in groups:
                stem = model.name if len(groups) == 1 else f"{model.name}.{keys[0].key}"
                stem = stem if job.key is None else f"{model.name}.only-{job.key}"
                stem += ".debug" * self.for_debugger
                wrapper, library = folder / job.soc.name / f"{stem}.cpp", folder / job.soc.name / f"{stem}.so"
                watched = library.with_suffix(".watched.so") if watches else None
                if wrapper not in files:
                    files[wrapper] = wrapper_source(job, kernel, keys, kernel.unused_macros * may_share, entry_text)
                    cube = library.with_suffix(".cube.o") if len(sides_of(kernel, keys[0])) == 2 else None
                    for output in filter(None, (cube, library, watched)):
                        steps += self._kernel_steps(
                            job, setting, model, wrapper, output, files, output == watched, cube
                        )
                binaries.append(Binary(variant, tuple(key.key for key in keys), library, watched))
        outputs = {"launcher": self._launcher, "host": host_program}
        return JobPlan(files, tuple(dict.fromkeys(steps)), tuple(binaries), outputs, places=setting.places)

    def _job_setting(self, job: Job, folder: Path) -> Setting:
        target = job.target
        used = [*target.kernel_include_dirs, *target.host_include_dirs]
        used += (source.parent for source in (target.entry_file, *target.host_sources))
        setting = self.setting(target.operator.path, folder, used, is_portable=bool(job.portable_root))
        return replace(setting, is_shared=self._is_local and all(map(_SELF_CONTAINED_FLAG.match, job.settings.flags)))

    def setting(self, home: Path, generated: Path, used: Iterable[Path], *, is_portable: bool = False) -> Setting:
        """`used` are the folders that the sources and headers lie in."""
        names = job_folders(self._root, home, self._build_dir, generated, dict.fromkeys(used))
        places = self._places(names)
        naming = packaging_flags(names, self._root) if is_portable else naming_flags(places, self._build_dir)
        return Setting(places, naming, self._is_local)

    def _places(self, names: dict[Path, str]) -> Places:
        # Clang ends a prefix map's folder at its first `=`.
        is_unnameable = self.compiler.family == "clang" and any("=" in str(folder) for folder in names)
        return Places() if is_unnameable else Places.of(names)

    def _kernel_steps(
        self,
        job: Job,
        setting: Setting,
        variant: Variant,
        wrapper: Path,
        library: Path,
        files: dict[Path, str],
        watched: bool,
        cube: Path | None,
    ) -> list[Step]:
        """The library's step, after those of the precompiled prelude, which is added to `files`, if it can use one.

        `cube` is the object with its code for cube cores, if any. It may be the `library` to make.
        """
        family = description().families[self.compiler.family]
        flags = [*description().kernel_flags, *family.kernel_flags, *family.watch_flags * watched]
        flags += _defines(job.soc.kernel_macros)
        own = [option for option in job.target.kernel_options if _MACRO_FLAG.match(option)]
        own += [*job.settings.flags, *description().debug_flags * self.for_debugger]
        if self.for_debugger:
            # gdb must find the sources by the names in the library.
            setting = replace(setting, places=Places(), naming=())
        aids, prebuilt = [], []
        own += ["-DASCBUILD_DECLARES_ARRAYS"] * bool(job.ub_variable)
        # Clang would take a precompiled header that the operator's own macros should have changed.
        if self._is_local and not own:
            prelude = self.support / "prelude" / f"{job.soc.name}{'-watched' * watched}.h"
            files[prelude] = "#include <ascbuild/kernel/prelude.h>\n"
            if family.prebuilt_flags and not watched:
                source, output = CPU_TOOLCHAIN / "kernel/prebuilt.cpp", prelude.with_suffix(".o")
                prebuilt.append(
                    self.compile(f"kernel runtime {job.soc.name}", self.common, source, output, [*flags, "-c"])
                )
                flags += family.prebuilt_flags
            aids.append(self.precompile(f"kernel headers {prelude.stem}", "kernel", prelude, flags))
            flags += ["-include", str(prelude)]
        flags += [*_defines(variant.macros), *own]
        label = f"{job.target.operator.name} {job.soc.name} {wrapper.stem}{' watched' * watched}"
        searched = (*job.target.kernel_include_dirs, self.spellings)
        if job.ub_variable and cube:
            raise UnsupportedError(f"{job.ub_variable}: ascbuild does not implement this variable in a mixed kernel")
        if job.ub_variable:
            return self._translated_steps(job, label, setting, wrapper, library, flags, searched)
        if library == cube:
            flags += ["-DASCBUILD_CUBE_SIDE", *cube_flags(self.compiler.family == "clang"), "-c"]
            step = self.compile(f"{label} for cube cores", setting, wrapper, cube, flags, searched)
            step = replace(step, then=(localizing(str(cube)),))
        else:
            linked = [*([str(cube)] if cube else []), *(step.outputs[0] for step in prebuilt)]
            flags += description().library_flags
            step = self.compile(label, setting, wrapper, library, flags, searched, after=linked)
            step = replace(step, inputs=(*step.inputs, *linked))
        step = replace(step, inputs=(*step.inputs, str(job.target.entry_file)))
        return [*aids, *prebuilt, replace(step, aid=aids[0].outputs[0]) if aids else step]

    def _translated_steps(
        self,
        job: Job,
        label: str,
        setting: Setting,
        wrapper: Path,
        library: Path,
        flags: Sequence[str],
        searched: Sequence[Path],
    ) -> list[Step]:
        if not self._is_local:
            raise UnsupportedError(
                f"{job.ub_variable}: ascbuild does not implement this __ubuf__ variable on another machine's CPU; "
                "drop --remote"
            )
        output, headers = library.with_suffix(".o"), CPU_INCLUDE / "ascbuild"
        # The translator compiles preprocessed text, for which -Wp has no effect.
        flags = [flag.removeprefix("-Wp,") for flag in flags]
        options = ["--prelude", str(headers / "kernel/prelude.h"), "--macros", str(headers / "program/keywords.h")]
        step = self.translate(label, setting, wrapper, output, options, flags, searched)
        step = replace(step, inputs=(*step.inputs, str(job.target.entry_file)))
        argv = (*self.compiler.command, str(output), *job.settings.flags, *description().library_flags, *setting.naming)
        return [step, self.step(f"{label} link", setting, (*argv, "-o", str(library)), (str(output),), library)]

    def translate(
        self,
        label: str,
        setting: Setting,
        source: Path,
        output: Path,
        options: Sequence[str],
        flags: Sequence[str],
        include_dirs: Sequence[Path],
    ) -> Step:
        """It makes an object. The `options` are the translator's, and the `flags` the compiler's."""
        search_dirs, depfile = tuple(dict.fromkeys(map(str, (*include_dirs, CPU_INCLUDE)))), f"{output}.d"
        argv: tuple[str, ...] = (sys.executable, "-I", "-S", str(_TRANSLATOR), "--source", str(source))
        argv += ("--output", str(output))
        argv += (*options, *["--clang"] * (self.compiler.family == "clang"), "--depfile", depfile)
        argv += ("--ours", str(CPU_INCLUDE), "--ours", str(self.spellings), "--", *self.compiler.argv, *flags)
        argv += (*setting.naming, *(f"-I{folder}" for folder in search_dirs))
        step = self.step(label, setting, argv, (str(source),), output)
        tool = digest(step.tool + self._translator_version)
        return replace(step, tool=tool, depfile=depfile, search_dirs=search_dirs, system_dirs=self.system_dirs)

    @cached_property
    def _translator_version(self) -> str:
        return repr([reads.hash_of(file) for file in (*reads.files_below(str(_TRANSLATOR)), kernel_types.__file__)])

    @cached_property
    def support_files(self) -> dict[Path, str]:
        return _forwarders(self.spellings) | {self._host_prelude: "#include <ascbuild/host/prelude.h>\n"}

    @cached_property
    def _support_steps(self) -> list[Step]:
        """The precompiled host prelude, the launcher, then the objects of the host runtime."""
        prelude = self.precompile("host headers", "host", self._host_prelude, description().host_flags)
        source, flags = CPU_TOOLCHAIN / "launcher/main.cpp", description().launcher_flags
        return [
            *[prelude] * self._is_local,
            self.compile("launcher", self.common, source, self._launcher, flags, after=["-ldl"]),
            *(
                self._host_object(f"host runtime {file.name}", self.common, file, self.support / f"{file.stem}.o")
                for file in sorted((CPU_TOOLCHAIN / "runtime/host").glob("*.cpp"))
            ),
        ]

    def _host_steps(self, job: Job, setting: Setting, folder: Path, program: Path) -> list[Step]:
        name, include_dirs, flags = job.target.operator.name, job.target.host_include_dirs, job.settings.flags
        searched = [setting.places.named(str(path)) for path in include_dirs]
        compiling, own = setting, flags
        if self.for_debugger:
            folder, own = folder / "debug", (*flags, *description().debug_flags)
            compiling = replace(setting, places=Places(), naming=())
        steps = []
        for source in without_closed_library(job.target.host_sources):
            # SoCs that compile a source alike share its object.
            output = folder / f"{source.stem}-{digest(repr((setting.places.named(str(source)), searched)))[:8]}.o"
            if defines := job.target.host_options(source):
                output = output.with_stem(f"{output.stem}-{digest(repr(defines))[:8]}")
            label = f"{name} {source.name}"
            steps.append(self._host_object(label, compiling, source, output, (*defines, *own), include_dirs))
        objects = tuple(path for step in (*steps, *self._support_steps) for path in step.outputs if path.endswith(".o"))
        argv = (*self.compiler.command, *flags, *setting.naming, *objects, "-o", str(program))
        return [*steps, self.step(f"{name} {job.soc.name} host program", setting, argv, objects, program)]

    def _host_object(
        self,
        label: str,
        setting: Setting,
        source: Path,
        output: Path,
        flags: Sequence[str] = (),
        include_dirs: Sequence[Path] = (),
    ) -> Step:
        flags = [*description().host_flags, *flags, "-include", str(self._host_prelude), "-c", "-x", "c++"]
        # Searched last of all, so that a copy in the tree, on $CPATH or in the system wins.
        flags.append(f"-idirafter{json_include()}")
        searched = (self.spellings / RESERVED, *include_dirs, self.spellings)
        step = self.compile(label, setting, source, output, flags, searched)
        step = replace(step, search_dirs=(*step.search_dirs, str(json_include())))
        if self._is_local:
            return replace(step, aid=f"{self._host_prelude}.gch")
        return replace(step, inputs=(*step.inputs, str(self._host_prelude)))

    def precompile(self, label: str, side: str, prelude: Path, flags: Sequence[str]) -> Step:
        """It reads nothing from the build directory, so that one precompiled header serves them all."""
        flags = [*flags, *description().families[self.compiler.family].precompile_flags, "-x", "c++-header"]
        source = CPU_INCLUDE / "ascbuild" / side / "prelude.h"
        return replace(self.compile(label, self.common, source, Path(f"{prelude}.gch"), flags), is_aid=True)

    def compile(
        self,
        label: str,
        setting: Setting,
        source: Path,
        output: Path,
        flags: Sequence[str],
        include_dirs: Sequence[Path] = (),
        *,
        after: Sequence[str] = (),
    ) -> Step:
        search_dirs = tuple(dict.fromkeys(map(str, (*include_dirs, CPU_INCLUDE))))
        depfile = f"{output}.d"
        argv = (*self.compiler.argv, *flags, *setting.naming, *(f"-I{folder}" for folder in search_dirs))
        argv += ("-MD", "-MT", "output", "-MF", depfile, str(source), "-o", str(output), *after)
        step = self.step(label, setting, argv, (str(source),), output)
        return replace(step, depfile=depfile, search_dirs=search_dirs, system_dirs=self.system_dirs)

    def step(self, label: str, setting: Setting, argv: tuple[str, ...], inputs: tuple[str, ...], output: Path) -> Step:
        tool = self.compiler.identity(argv)
        return Step(label, argv, inputs, (str(output),), tool, places=setting.places, is_shared=setting.is_shared)


@lru_cache(4)
def _forwarders(folder: Path) -> dict[Path, str]:
    """Making a thousand paths takes a good part of a call that builds nothing."""
    return {folder / name: text for name, text in forwarding_headers().items()}


def _defines(macros: Mapping[str, str]) -> list[str]:
    return [f"-D{name}={value}" for name, value in macros.items()]


def _has_threads(target: Target) -> bool:
    """A guess from the text, which costs a needless compile or the checks of raw pointers when it is wrong."""
    folders = {target.entry_file.parent, *(path.parent for path in target.operator.kernels)}
    sources = (path for folder in folders for path in folder.rglob("*") if path.suffix in _KERNEL_SUFFIXES)
    return any(THREADS.search(path.read_bytes()) for path in sources if path.is_file())
