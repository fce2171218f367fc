"""Compile a kernel of a test's own against the CPU headers, and launch it, with no operator around it."""

import os
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ascbuild import Project
from ascbuild.backends.cpu.launch import Launcher
from ascbuild.backends.cpu.protocol import Argument, Request
from ascbuild.builder.compiler import description
from ascbuild.files import write_file
from ascbuild.resources import CPU_INCLUDE
from ascbuild.socs import Soc, find_soc
from tests.support.projects import edit, write_scale

WRAPPER = """
#include <ascbuild/kernel/prelude.h>
#include "../kernel.cpp"
template <class... Parameters, size_t... i>
void call(void (*entry)(Parameters...), std::index_sequence<i...>) {
    entry(reinterpret_cast<Parameters>(ascbuild::running->arguments[i])...);
}
template <class... Parameters>
void call(void (*entry)(Parameters...)) { call(entry, std::index_sequence_for<Parameters...>{}); }
extern "C" __attribute__((visibility("default"))) void ascbuild_kernel(ascbuild::Context* context) {
    ascbuild::running = context;
    switch (context->tilingKey) { CASES }
}
"""

_SUIT_PRECOMPILED = {"-O1", "-fsyntax-only"}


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

    def launch_with(self, entry, arguments, cores=1, timeout=60, **options):
        key = self.entries.index(entry)
        request = Request(self.path, self.soc, key, cores, arguments, timeout, watched=self.watched, **options)
        return Launcher(self.launcher).launch(request)

    def run(self, entry, *arrays, cores=1):
        """The arrays as the kernel left them."""
        launched = self.launch(entry, *arrays, cores=cores)
        assert not launched.findings, launched.findings
        return [launched.buffers[i].view(array.dtype).reshape(array.shape) for i, array in enumerate(arrays)]

    def finding(self, entry, *arrays, cores=1, timeout=60):
        (finding,) = self.launch(entry, *arrays, cores=cores, timeout=timeout).findings
        return finding


def build_support(root):
    """What all operators share, as ascbuild builds it."""
    if not root.exists():
        # Headers are precompiled only for a source that the cache has not seen.
        edit(write_scale(root) / "op_kernel/tiling_data.h", "#pragma once", f"#pragma once // {os.urandom(8).hex()}")
        report = Project(root).compile(toolchain="cpu", socs=["ascend950", "ascend910b"], dtypes="float32")
        assert not report.failures, report.failures
    return root / ".ascbuild/cpu/support"


class KernelBuilder:
    def __init__(self, compiler, support, temporary):
        self.compiler, self.support, self.temporary = compiler, support, temporary
        self.launcher, self.spellings = support / "launcher", support / "include"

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
        prelude = self.support / f"prelude/{soc.name}.h"
        precompiled = ["-include", prelude] if prelude.exists() and set(flags) <= _SUIT_PRECOMPILED else []
        flags = [*description().kernel_flags, *family.kernel_flags, *description().library_flags, *flags]
        self.compile(*flags, *precompiled, *macros, folder / "build/wrapper.cpp", "-o", library)
        if watched:
            flags += family.watch_flags
            self.compile(*flags, *macros, folder / "build/wrapper.cpp", "-o", folder / "build/watched.so")
        return Library(self.launcher, library, soc, entries, folder / "build/watched.so" if watched else None)
