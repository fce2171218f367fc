"""Operators that compile in a moment, and whose binaries show which text they were made from."""

import re
from pathlib import Path

from ascbuild import Progress, Project
from ascbuild.files import write_file

LOGGING_COMPILER = Path(__file__).with_name("compiler.sh")

DEFINITION = """#include "register/op_def_registry.h"
#include "side.h"
namespace ops {
struct TYPE : OpDef {
    explicit TYPE(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
        AICore().AddConfig("ascend950");
    }
};
OP_ADD(TYPE);
}
"""
KERNEL = """#include "inner/outer.h"
#ifndef EXTRA
#define EXTRA 0
#endif
struct Tiling { int count; };
__attribute__((used)) static const char mark[] = "mark:" MARK ";";
extern "C" __global__ __aicore__ void NAME(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(Tiling);
    y[0] = EXTRA; // BODY
}
"""


def write_marked(root, name, mark="first"):
    """Returns the operator's folder. Its kernel takes MARK from op_kernel/mark.h, through inner/outer.h."""
    folder = root / name
    write_file(folder / f"op_host/{name}_def.cpp", DEFINITION.replace("TYPE", name.title()))
    write_file(folder / "op_host/side.h", "static const int side = 0;\n")
    write_file(folder / f"op_kernel/{name}.cpp", KERNEL.replace("NAME", name))
    write_file(folder / "op_kernel/inner/outer.h", '#include "mark.h"\n')
    set_mark(folder / "op_kernel/mark.h", mark)
    return folder


def set_mark(header, mark):
    header.parent.mkdir(parents=True, exist_ok=True)
    header.write_text(f'#define MARK "{mark}"\n')


def marks(report):
    """What the kernels of a build without failures hold."""
    assert not report.failures, report.failures
    return {mark.decode() for one in report.artifacts for mark in re.findall(rb"mark:(\w+);", one.path.read_bytes())}


class Told(Progress):
    def __init__(self):
        self.notes, self.reasons = [], {}

    def note(self, message):
        self.notes.append(message)

    def explain(self, step, reason):
        self.reasons[step] = reason


def compile_tree(root, *ops, progress=None, build_dir=None, **options):
    return Project(root, build_dir=build_dir, progress=progress).compile(ops, toolchain="cpu", **options)
