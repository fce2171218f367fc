"""Compile a kernel of a test's own against the CPU headers, and launch it, with no operator around it."""

import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from filelock import FileLock

from ascbuild.backends.cpu.launch import Argument, Checks, launch
from ascbuild.builder.compiler import description, find_compiler
from ascbuild.files import write_file
from ascbuild.resources import CPU_INCLUDE, CPU_TOOLCHAIN
from ascbuild.socs import Soc, find_soc
from ascbuild.spellings import forwarding_headers

WRAPPER = """
#include <ascbuild/kernel/prelude.h>
#include "../kernel.cpp"
template <class... Parameters, size_t... i>
void call(void (*entry)(Parameters...), std::index_sequence<i...>) {
    entry(reinterpret_cast<Parameters>(ascbuild::launch->arguments[i])...);
}
template <class... Parameters>
void call(void (*entry)(Parameters...)) { call(entry, std::index_sequence_for<Parameters...>{}); }
extern "C" __attribute__((visibility("default"))) void ascbuild_kernel(ascbuild::Launch* launch) {
    ascbuild::launch = launch;
    switch (launch->tilingKey) { CASES }
}
"""


class CompileError(Exception):
    pass


@dataclass(frozen=True)
class Library:
    launcher: Path
    path: Path
    soc: Soc
    entries: list
    watched: Path | None = None

    def launch(self, entry, *arrays, cores=1, timeout=60):
        """Every array is an argument that the kernel may read and write.

        The checker is on, but a test of what calls compute need not synchronise its pipes.
        """
        arrays = [np.ascontiguousarray(array) for array in arrays]
        arguments = [Argument(f"arg{i}", "inout", array.nbytes, array) for i, array in enumerate(arrays)]
        launched = self.launch_with(entry, arguments, cores=cores, timeout=timeout)
        return replace(launched, findings=tuple(found for found in launched.findings if found.kind != "missing-sync"))

    def launch_with(self, entry, arguments, cores=1, timeout=60, **checks):
        key, checks = self.entries.index(entry), Checks(watched=self.watched, **checks)
        return launch(self.launcher, self.path, self.soc, key, cores, arguments, timeout, checks=checks)

    def run(self, entry, *arrays, cores=1):
        """The arrays as the kernel left them."""
        launched = self.launch(entry, *arrays, cores=cores)
        assert not launched.findings, launched.findings
        return [launched.buffers[i].view(array.dtype).reshape(array.shape) for i, array in enumerate(arrays)]

    def finding(self, entry, *arrays, cores=1, timeout=60):
        (finding,) = self.launch(entry, *arrays, cores=cores, timeout=timeout).findings
        return finding


class KernelBuilder:
    def __init__(self, shared, temporary):
        self.temporary = temporary
        self.compiler = find_compiler(shared)
        self.launcher = shared / "launcher"
        self.spellings = shared / "spellings"
        with FileLock(shared / "lock"):
            if not self.launcher.exists():
                for name, text in forwarding_headers().items():
                    write_file(self.spellings / name, text)
                source = CPU_TOOLCHAIN / "runtime/launcher/main.cpp"
                self.compile(source, *description().launcher_flags, "-o", self.launcher, "-ldl")

    def compile(self, *arguments):
        command = [*self.compiler.argv, f"-I{self.spellings}", f"-I{CPU_INCLUDE}", *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise CompileError(done.stderr)

    def __call__(self, source, entries, soc="ascend950", flags=(), watched=False):
        """`entries` are C++ names of void functions, such as `add<half>`, whose parameters are all pointers."""
        folder, soc, entries = self.temporary.mktemp("kernel"), find_soc(soc), list(entries)
        cases = "\n".join(f"case {key}: return call(&{entry});" for key, entry in enumerate(entries))
        write_file(folder / "kernel.cpp", source)
        write_file(folder / "build/wrapper.cpp", WRAPPER.replace("CASES", cases))
        macros = [f"-D{name}={value}" for name, value in soc.kernel_macros.items()]
        library = folder / "build/kernel.so"
        family = description().families[self.compiler.family]
        flags = [*description().kernel_flags, *family.kernel_flags, *description().library_flags, *flags]
        self.compile(*flags, *macros, folder / "build/wrapper.cpp", "-o", library)
        if watched:
            flags += family.watch_flags
            self.compile(*flags, *macros, folder / "build/wrapper.cpp", "-o", folder / "build/watched.so")
        return Library(self.launcher, library, soc, entries, folder / "build/watched.so" if watched else None)
