"""bisheng, ld.lld, llvm-objdump and llvm-objcopy, on top of g++ and binutils."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.standin.programs import start
from tests.standin.whole_programs import compile_program

# __NPU_ARCH__, __CCE_AICORE__ and further macros. For a cube core, cube_side.h changes those of its vector core.
ARCHS = {
    "dav-c310-vec": (3510, 310, "__DAV_C310_VEC__ __DAV_VEC__"),
    "dav-c220-vec": (2201, 220, "__DAV_C220_VEC__ __DAV_VEC__"),
    "dav-m200": (2002, 200, "__DAV_M200__"),
    "dav-m300": (3002, 300, "__DAV_M300__"),
}
_FLAGS = {
    "-c", "-g", "-O0", "-O2", "-O3", "-w", "-Werror", "-std=c++17", "--cce-aicore-only", "--cce-auto-sync",
    "--cce-auto-sync=off", "--cce-disable-kernel-global-attr-check", "--cce-no-dcache-flush", "--cce-mask-opt",
    "--cce-long-call=true", "--cce-simd-vf-fusion=true", "--cce-simd-vf-fusion=false", "-Wno-deprecated-declarations",
}  # fmt: skip
_LLVM_OPTION = re.compile(
    r"-api-deps-filter|--?cce-aicore-((function-)?stack-size|record-overflow|addr-transform|jump-expand|mask-opt"
    r"|dcci-insert-for-scalar|dcci-before-kernel-end|long-call)(=\w+)?"
)
_GXX = [
    "g++", "-std=c++17", "-O1", "-w", "-fpermissive", "-ffp-contract=off", "-fno-strict-aliasing", "-fwrapv",
    "-fsigned-char", "-fno-exceptions", "-fno-rtti", "-fPIC", "-fno-diagnostics-show-option",
    "--param=max-inline-insns-single=0", "--param=early-inlining-insns=2",
    # Our headers record each call's file, which a real device binary does not.
    '-D__builtin_FILE()=""',
]  # fmt: skip


def main():
    name, root, arguments, _ = start()
    if name.startswith("llvm-"):
        os.execvp(name.removeprefix("llvm-"), [name, *arguments])
    sys.exit((_bisheng if name == "bisheng" else _link)(root, arguments))


def device_compiler(root, arch):
    npu_arch, aicore, names = ARCHS[arch]
    macros = [f"__NPU_ARCH__={npu_arch}", f"__CCE_AICORE__={aicore}"]
    flags = [f"-D{macro}" for macro in (*macros, *names.split(), "__aicore__=")]
    return [*_GXX, "-fvisibility=hidden", "-fno-gnu-unique", *flags, f"-I{root}/precompiled/{arch}"]


def _bisheng(root, arguments):
    if not any(word.startswith("--cce-aicore-") for word in arguments):
        return compile_program(root, arguments)
    passed, forced, definitions, sources, values = [], [], [], [], {}
    words = iter(arguments)
    for word in words:
        if word in ("-x", "-o"):
            values[word] = next(words)
        elif word == "-mllvm":
            if not _LLVM_OPTION.fullmatch(option := next(words)):
                return f"bisheng (LLVM option parsing): Unknown command line argument '{option}'"
        elif word.startswith("--cce-aicore-arch="):
            values["arch"] = word.partition("=")[2]
        elif word.startswith("-include"):
            forced.append(word.removeprefix("-include") or next(words))
        elif rename := re.fullmatch(r"-D(\w+)=(\1_\d+_tilingkey)", word):
            # After the system headers, which may declare a function of that name.
            definitions.append(f"#define {rename[1]} {rename[2]}")
        elif key := re.fullmatch(r"-DTILING_KEY_VAR=(\w+)", word):
            # On the command line it would rule out the precompiled header.
            definitions += [f"#define TILING_KEY_VAR {key[1]}", f"#define ASCBUILD_TILING_KEY {key[1]}"]
        elif word.startswith(("-D", "-U", "-I")) or word == "-E":
            passed.append(word)
        elif not word.startswith("-"):
            sources.append(word)
        elif word not in _FLAGS:
            return f"bisheng: error: unknown argument: '{word}'"
    on_cube = values.get("arch", "").endswith("-cube")
    arch = values.get("arch", "").replace("-cube", "-vec")
    if arch not in ARCHS or ("c310" in arch and not list(root.glob("*/asc"))):
        return f"bisheng: error: unsupported architecture '{values.get('arch')}' for --cce-aicore-arch"
    if values.get("-x") != "cce" or "--cce-aicore-only" not in arguments or "-o" not in values or len(sources) != 1:
        return "bisheng: error: expected -x cce, --cce-aicore-only, -o and one source"
    if not any(word.endswith("tikcfw") and Path(word[2:]).is_dir() for word in passed):
        return f"{sources[0]}:1:10: fatal error: 'kernel_operator.h' file not found"
    passed.append(f"-I{root}/include")
    symbols = [word.partition("=")[2] for word in passed if word.startswith("-Dauto_gen_")]
    lines = ["#include <standin_device.h>", *["#include <ascbuild/kernel/cube_side.h>"] * on_cube, *definitions]
    lines += [f'#include "{name}"' for name in (*forced, sources[0])]
    lines += [f"STANDIN_ENTRY({symbol})" for symbol in symbols]
    command = [*device_compiler(root, arch), *passed, "-c", "-x", "c++", "-", "-o", values["-o"]]
    status = subprocess.run(command, input="\n".join(lines) + "\n", text=True).returncode
    if status or "-E" in passed:
        return status
    # The device compiler inlines everything, so the objects of two keys share no function.
    return subprocess.run(["objcopy", "--remove-section=.group", "--localize-hidden", values["-o"]]).returncode


def _link(root, arguments):
    if arguments[:2] != ["-m", "aicorelinux"] or "-o" not in arguments:
        return "ld.lld: error: unknown emulation"
    output = arguments[arguments.index("-o") + 1]
    rest = [word for index, word in enumerate(arguments) if index > 1 and arguments[index - 1] != "-o"]
    objects = [word for word in rest if not word.startswith("-")]
    if unknown := set(rest) - {*objects, "-r", "-Ttext=0", "-q", "-x", "-static", "-o"}:
        return f"ld.lld: error: unknown argument '{min(unknown)}'"
    if missing := [name for name in objects if not Path(name).is_file()]:
        return f"ld.lld: error: cannot open {missing[0]}: No such file or directory"
    command = ["ld", "-r", *objects]
    if "-r" not in rest:
        dispatch = Path(__file__).with_name("dispatch.cpp")
        command = [*_GXX, "-shared", "-Wl,--no-undefined", "-Wl,-Bsymbolic", f"-I{root}/include", dispatch, *objects]
    with tempfile.TemporaryDirectory(dir=Path(output).parent) as scratch:
        status = subprocess.run([*command, "-o", f"{scratch}/linked"]).returncode
        if status == 0:
            Path(scratch, "linked").replace(output)
    return status
