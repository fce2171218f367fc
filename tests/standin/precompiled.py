"""Makes a stand-in toolkit compile sooner, for the one that most tests share. The others stay as they are."""

import shlex
import subprocess

from ascbuild.builder.cann.description import toolchain
from tests.standin.compilers import device_compiler

_HOST_PRELUDE = "#pragma GCC visibility push(default)\n#include <ascbuild/host/prelude.h>\n#pragma GCC visibility pop\n"
_GXX = """#!/bin/sh
PATH=${{PATH##*{folder}:}}
case "$*" in
    *{mark}*) exec g++ -include {prelude} "$@" -O0;;
    *-Dgoogle=*) exec g++ "$@" -O0;;
esac
exec g++ "$@"
"""


def precompile(root):
    """Every toolkit header starts with these preludes. The host's comes through a g++ in front of the real one."""
    folder, host_flags = root / "precompiled", (*toolchain().host.flags, *toolchain().host.op_host_flags)
    folder.mkdir()
    (prelude := folder / "host.h").write_text(_HOST_PRELUDE)
    commands = [["g++", *host_flags, "-O0", f"-I{root}/include", "-x", "c++-header", prelude, "-o", f"{prelude}.gch"]]
    for arch in ("dav-c220-vec", "dav-c310-vec"):
        (folder / arch).mkdir()
        header, output = root / "include/standin_device.h", folder / arch / "standin_device.h.gch"
        commands.append([*device_compiler(root, arch), f"-I{root}/include", "-x", "c++-header", header, "-o", output])
    for command in commands:
        subprocess.run(command, check=True)
    words = {"mark": host_flags[-1], "folder": str(root / "bin"), "prelude": str(prelude)}
    (root / "bin/g++").write_text(_GXX.format(**{name: shlex.quote(word) for name, word in words.items()}))
    (root / "bin/g++").chmod(0o755)
    return root
