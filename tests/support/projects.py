"""Small operator trees written on the fly, and the `ascbuild` program as a user runs it."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.starter import Starters

REPOSITORY = Path(__file__).resolve().parents[2]
OPS = REPOSITORY / "ops"

# y = x * factor, by a queue kernel. Its tiling rejects more than four axes.
SCALE = {
    "op_host/NAME_def.cpp": """#include "register/op_def_registry.h"
namespace ops {
class TYPE : public OpDef {
public:
    explicit TYPE(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Attr("factor").AttrType(OPTIONAL).Float(2.0);
        AICore().AddConfig("ascend910b");
        AICore().AddConfig("ascend950");
    }
};
OP_ADD(TYPE);
}
""",
    "op_host/NAME_tiling.cpp": """#include "log/log.h"
#include "register/op_impl_registry.h"
#include "../op_kernel/tiling_data.h"
static ge::graphStatus Tile(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    OP_CHECK_IF(shape.GetDimNum() > 4, OP_LOGE(context, "at most four axes"), return ge::GRAPH_FAILED);
    ScaleTiling* tiling = context->GetTilingData<ScaleTiling>();
    tiling->count = shape.GetShapeSize();
    tiling->factor = *context->GetAttrs()->GetFloat(0);
    context->SetBlockDim(tiling->count > TILE ? 4 : 1);
    context->SetTilingKey(0);
    return ge::GRAPH_SUCCESS;
}
static ge::graphStatus Infer(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}
struct NoInfo {};
static ge::graphStatus Parse(gert::TilingParseContext*) { return ge::GRAPH_SUCCESS; }
IMPL_OP_OPTILING(TYPE).Tiling(Tile).TilingParse<NoInfo>(Parse);
IMPL_OP_INFERSHAPE(TYPE).InferShape(Infer);
""",
    "op_kernel/tiling_data.h": """#pragma once
#include <cstdint>
constexpr int64_t TILE = 1024;
struct ScaleTiling { int64_t count; float factor; };
""",
    "op_kernel/compute.h": """#pragma once
#include "kernel_operator.h"
template <typename T>
__aicore__ inline void Compute(AscendC::LocalTensor<T> y, AscendC::LocalTensor<T> x, float factor, int32_t count) {
    AscendC::Muls(y, x, static_cast<T>(factor), count);
}
""",
    "op_kernel/NAME.cpp": """#include "compute.h"
#include "tiling_data.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void NAME(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(ScaleTiling);
    GET_TILING_DATA(data, tiling);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, 1, TILE * sizeof(DTYPE_X));
    pipe.InitBuffer(out, 1, TILE * sizeof(DTYPE_X));
    GlobalTensor<DTYPE_X> source, result;
    source.SetGlobalBuffer((__gm__ DTYPE_X*)x);
    result.SetGlobalBuffer((__gm__ DTYPE_X*)y);
    for (int64_t start = GetBlockIdx() * TILE; start < data.count; start += GetBlockNum() * TILE) {
        const int32_t count = data.count - start < TILE ? data.count - start : TILE;
        const DataCopyExtParams copy{1, static_cast<uint32_t>(count * sizeof(DTYPE_X)), 0, 0, 0};
        LocalTensor<DTYPE_X> a = in.AllocTensor<DTYPE_X>();
        DataCopyPad(a, source[start], copy, DataCopyPadExtParams<DTYPE_X>{});
        in.EnQue(a);
        a = in.DeQue<DTYPE_X>();
        LocalTensor<DTYPE_X> b = out.AllocTensor<DTYPE_X>();
        Compute(b, a, data.factor, count);
        in.FreeTensor(a);
        out.EnQue(b);
        b = out.DeQue<DTYPE_X>();
        DataCopyPad(result[start], b, copy);
        out.FreeTensor(b);
    }
}
""",
    "tests/assets/golden.py": """__golden__ = {"kernel": {"NAME": "golden"}}
def golden(x, factor, **kwargs):
    return x.astype("float64") * factor
""",
}


def write_scale(root, name="scale"):
    """Writes the operator under `root`, and returns its folder."""
    folder = root / name
    for path, text in SCALE.items():
        file = folder / path.replace("NAME", name)
        file.parent.mkdir(parents=True, exist_ok=True)
        op_type = name.title().replace("_", "")
        for written in ("class TYPE", "explicit TYPE", "(TYPE)"):
            text = text.replace(written, written.replace("TYPE", op_type))
        file.write_text(text.replace("NAME", name))
    return folder


def edit(file, old, new):
    """Replaces text, and returns the number of the line where it was."""
    text = file.read_text()
    assert old in text, f"{file} lacks {old!r}"
    file.write_text(text.replace(old, new, 1))
    return text[: text.index(old)].count("\n") + 1


def refuse_early(entry_file):
    """The cpu toolchain then turns the kernel down before it compiles anything."""
    text = entry_file.read_text().replace("TPipe", "Pipe")
    entry_file.write_text(f'{text}#include "c_api/asc_simd.h"\n__ubuf__ int given[1] = {{1}};\n')


@dataclass(frozen=True)
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def command_line(*arguments):
    return [sys.executable, "-m", "ascbuild", *map(str, arguments)]


def environment(**changes):
    # NumPy would otherwise start threads that no test uses, and that a fork does not keep.
    usual = {"PYTHONPATH": str(REPOSITORY), "ASCBUILD_TRACEBACK": "1", "OPENBLAS_NUM_THREADS": "1"}
    return os.environ | usual | changes


_STARTERS = Starters(environment())


def ascbuild(*arguments, cwd=None, **variables):
    """Runs the program in a child process. No run may end in a traceback."""
    folder, variables = Path(cwd or "").absolute(), {k: str(v) for k, v in environment(**variables).items()}
    if not (ended := _STARTERS.run(list(map(str, arguments)), folder, variables)):
        streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        done = subprocess.run(command_line(*arguments), cwd=folder, env=variables, **streams)
        ended = done.returncode, done.stdout, done.stderr
    finished = Finished(*ended)
    assert "Traceback" not in finished.err, finished.err
    return finished
