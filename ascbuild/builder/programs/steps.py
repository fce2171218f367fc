"""The steps that make the parts of a program for the CPU: the libraries that all share, objects, and the link."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ascbuild.builder.cmake.installation import PACKAGE_DIR
from ascbuild.builder.compiler import description
from ascbuild.builder.cpu import SIMT_ARCH, CpuDriver, Setting
from ascbuild.builder.programs.options import Options, macro_flags, macro_header
from ascbuild.builder.programs.recipe import Unit
from ascbuild.builder.step import Step
from ascbuild.errors import OperatorError
from ascbuild.platform_figures import platforms_header
from ascbuild.resources import CPU_INCLUDE, CPU_TOOLCHAIN, PACKAGE, json_include
from ascbuild.socs import Soc
from ascbuild.source.rules.table import PURE_SIMT


class Steps:
    """What the steps need besides the user's sources gathers in `files`."""

    def __init__(self, driver: CpuDriver) -> None:
        self._driver, self._compiler = driver, driver.compiler
        self._family = description().families[driver.compiler.family]
        self.folder = driver.support / "programs"
        self.files = dict[Path, str | bytes](driver.support_files)
        # With it, a program that is started by hand finds the Python that reports its findings.
        self.files[self.folder / "supervisor"] = f"{sys.executable}\n{PACKAGE.parent}\n"

    @cached_property
    def runtime(self) -> Step:
        flags = (*description().launcher_flags, *description().runtime_flags)
        return self._library("ACL runtime", CPU_TOOLCHAIN / "acl/runtime.cpp", "libascbuild_acl.so", flags)

    @cached_property
    def host_api(self) -> Step:
        source, platforms = CPU_TOOLCHAIN / "program/host_api.cpp", self.folder / "platforms.h"
        self.files[platforms] = platforms_header()
        flags = (*description().host_flags, "-include", str(platforms))
        return self._library("host API", source, "libascbuild_host.so", flags)

    @cached_property
    def atomics(self) -> Step:
        source, output = CPU_TOOLCHAIN / "program/atomics.cpp", self.folder / "atomics.o"
        return self._driver.compile("host atomics", self._driver.common, source, output, ("-O1", "-fPIC", "-c"))

    def _library(self, label: str, source: Path, name: str, flags: Sequence[str]) -> Step:
        flags = (*flags, "-shared", "-fPIC", "-pthread", f"-Wl,-soname,{name}")
        return self._driver.compile(label, self._driver.common, source, self.folder / name, flags, after=["-ldl"])

    def host_object(self, label: str, setting: Setting, unit: Unit, options: Options, output: Path) -> Step:
        flags = [*description().program_flags, *options.flags, *macro_flags(options.macros)]
        flags += [word for header in options.includes for word in ("-include", header)]
        flags += [f"-idirafter{json_include()}", "-c", "-x", unit.language]
        searched = (*options.include_dirs, self._driver.spellings)
        step = self._driver.compile(label, setting, unit.source, output, flags, searched)
        if unit.language == "c":
            step = replace(step, argv=tuple(word for word in step.argv if not word.startswith("-std=c++")))
        return replace(step, search_dirs=(*step.search_dirs, str(json_include())))

    def ascend_object(
        self, label: str, setting: Setting, soc: Soc, unit: Unit, options: Options, output: Path, is_watched: bool
    ) -> list[Step]:
        """Its step, after that of the precompiled prelude if it can use one."""
        if options.is_simt and soc.npu_arch != SIMT_ARCH:
            raise OperatorError(f"{unit.source} is compiled with --enable-simt, and {soc.name} has no SIMT threads")
        flags = self._ascend_flags(soc, options, is_watched)
        name = f"{soc.name}{'-simt' * options.is_simt}{'-watched' * is_watched}"
        prelude, aids = CPU_INCLUDE / "ascbuild/program/prelude.h", []
        if (own := [*options.flags, *macro_flags(options.early_macros)]) == ["-DNDEBUG=1"]:
            # Every Release build has it, so it gets a prelude of its own.
            flags, own, name = [*flags, *own], [], f"{name}-release"
        if not own:
            self.files[prelude := self.folder / f"{name}.h"] = "#include <ascbuild/program/prelude.h>\n"
            aids.append(self._driver.precompile(f"program headers {name}", "program", prelude, flags))
        macros, host_macros = output.with_suffix(".macros.h"), self.folder / f"{soc.name}-host.h"
        self.files[macros] = macro_header(options.macros)
        undefined = dict.fromkeys((*_device_macros(soc), "SPLIT_CORE_VEC"))
        self.files[host_macros] = macro_header({**undefined, "__NPU_HOST__": "1"})
        stubs = [str(stubs_of(output))] * bool(unit.stubs)
        words = ["--prelude", str(prelude), "--macros", str(macros), *["--stubs", *stubs] * bool(stubs)]
        words += ["--host-macros", str(host_macros)] * options.runs_host_code
        words += self._translator_options(soc, unit, options)
        flags += [*own, f"-idirafter{json_include()}"]
        searched = (*options.include_dirs, self._driver.spellings)
        step = self._driver.translate(label, setting, unit.source, output, words, flags, searched)
        step = replace(
            step,
            inputs=(*step.inputs, str(macros), str(host_macros)),
            outputs=(*step.outputs, *stubs),
            search_dirs=(*step.search_dirs, str(json_include())),
            aid=aids[0].outputs[0] if aids else None,
        )
        return [*aids, step]

    def _ascend_flags(self, soc: Soc, options: Options, is_watched: bool) -> list[str]:
        # The translator compiles preprocessed text, for which -Wp has no effect, and it links nothing.
        watching = [flag.removeprefix("-Wp,") for flag in self._family.watch_flags if flag != "-fno-threadsafe-statics"]
        flags = [*description().program_flags, *description().ascend_flags, *self._family.kernel_flags]
        flags += [*watching, "-U__SANITIZE_THREAD__"] * is_watched
        macros = {**_device_macros(soc), "ASCBUILD_SYSTEM_WORKSPACE_BYTES": str(soc.kernel_workspace_bytes)}
        return [*flags, *macro_flags({**macros}), *[f"-D{PURE_SIMT}"] * options.is_simt]

    def _translator_options(self, soc: Soc, unit: Unit, options: Options) -> list[str]:
        switches = {
            "--split-cores": soc.split_cores,
            "--auto-sync": options.auto_sync,
            "--cleans-at-end": options.cleans_at_end,
        }
        words = [f"--chip={soc.chip}", *(switch for switch, is_on in switches.items() if is_on)]
        if unit.stubs and options.macros.get("HAVE_WORKSPACE") is not None:
            words.append(f"--workspace-from-end={1 + (options.macros.get('HAVE_TILING') is not None)}")
        return words + [word for header in options.includes for word in ("--include", header)]

    def link(self, label: str, setting: Setting, parts: Sequence[Step], flags: Sequence[str], output: Path) -> Step:
        """`parts` make objects and our libraries, which it finds from wherever the build directory lies."""
        inputs = tuple(part.outputs[0] for part in parts)
        argv = (*self._compiler.command, "-pie", "-pthread", "-Wl,--no-as-needed", *inputs, *flags)
        argv += (f"-Wl,-rpath,$ORIGIN/{os.path.relpath(self.folder, output.parent)}", "-o", str(output))
        files = tuple(flag for flag in flags if flag.startswith("/"))
        step = self._driver.step(label, setting, argv, (*inputs, *files), output)
        # No record tells which file an -l found.
        return replace(step, is_shared=step.is_shared and set(flags) <= {"-lm", "-ldl", "-lpthread", "-lstdc++"})


def stubs_of(object_file: Path) -> Path:
    """The header that declares `aclrtlaunch_NAME` for each kernel in it."""
    return object_file.with_suffix(".stubs.h")


def library_flags(libraries: Sequence[str]) -> list[str]:
    """Ours stand in for the toolkit's."""

    def name(library: str) -> str:
        return Path(library).name.partition(".")[0].removeprefix("lib") if "/" in library else library

    toolkits = (PACKAGE_DIR / "toolkit_libraries.txt").read_text().split()
    own = (library for library in libraries if name(library) not in toolkits)
    return [library if "/" in library else f"-l{library}" for library in own]


def _device_macros(soc: Soc) -> dict[str, str]:
    return soc.kernel_macros | {"__NPU_DEVICE__": "1"}
