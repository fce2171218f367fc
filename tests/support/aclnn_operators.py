"""Two operators that have, between them, every kind of parameter that an aclnn function can have."""

from tests.operators.trees import definition, write

_FLOAT = ".DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND})"
_HOST = """#include <cstring>
#include "log/log.h"
#include "../op_kernel/data.h"
"""
_DATA = """#pragma once
#include <cstdint>
struct Data { int64_t count, parts, stride; float shift; };
"""
_KERNEL = """#include "kernel_operator.h"
#include "data.h"
using namespace AscendC;
template <class T = float>
__aicore__ inline GlobalTensor<T> at(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}
"""

# y = x * gain + sum(parts) + bias + sum(picks) + shift * sum(steps), and state += x. `mode` plants a fault.
_BLEND_TILING = """static ge::graphStatus Tile(gert::TilingContext* context) {
    const auto is = [=](const char* mode) { return std::strcmp(context->GetAttrs()->GetStr(1), mode) == 0; };
    OP_CHECK_IF(is("reject"), OP_LOGE(context, "no such blend"), return ge::GRAPH_FAILED);
    Data* data = is("crash") ? nullptr : context->GetTilingData<Data>();
    data->count = context->GetOutputShape(0)->GetStorageShape().GetShapeSize();  // @tiling
    data->count += is("overrun") ? 64 : is("long") ? 3 : -is("short");
    data->parts = context->GetComputeNodeInfo()->GetInputInstanceInfo(1)->GetInstanceNum();
    data->stride = is("spin") ? 0 : 1;
    data->shift = 0;
    const auto* steps = context->GetAttrs()->GetListInt(2);
    for (size_t i = 0; i < steps->GetSize(); ++i) {
        data->shift += *context->GetAttrs()->GetFloat(0) * steps->GetData()[i];
    }
    const gert::Tensor* picks = context->GetRequiredInputTensor(4);
    data->shift += picks->GetData<int64_t>()[0];
    context->GetWorkspaceSizes(1)[0] = (16 << 20) + 64;
    context->SetBlockDim(1);
    context->SetTilingKey(is("key") ? 9 : 1);
    return ge::GRAPH_SUCCESS;
}
"""
_BLEND = f"""
    Input("x"){_FLOAT}.AutoContiguous();
    Input("parts").ParamType(DYNAMIC){_FLOAT};
    Input("bias").ParamType(OPTIONAL){_FLOAT};
    Input("gain").Scalar().To("x");
    Input("picks").ValueDepend(REQUIRED).DataType({{ge::DT_INT64}}).Format({{ge::FORMAT_ND}});
    Input("state"){_FLOAT};
    Output("y"){_FLOAT};
    Output("state"){_FLOAT};
    Attr("shift").Float();
    Attr("mode").AttrType(OPTIONAL).String("plain");
    Attr("steps").AttrType(OPTIONAL).ListInt({{1, 2}}).Version(2);
    AICore().SetTiling(Tile).AddConfig("ascend910b");
"""
_BLEND_KERNEL = """extern "C" __global__ __aicore__ void blend(GM_ADDR x, GM_ADDR parts, GM_ADDR bias, GM_ADDR gain,
        GM_ADDR picks, GM_ADDR state, GM_ADDR y, GM_ADDR updated, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(Data);
    GET_TILING_DATA(data, tiling);
    if (TILING_KEY_IS(1)) {
        ListTensorDesc list(parts);
        at(GetUserWorkspace(workspace)).SetValue(15, data.shift + at<int64_t>(picks).GetValue(1));
        for (int64_t i = 0; i < data.count; i += data.stride) {
            float sum = at(x).GetValue(i) * at(gain).GetValue(0) + at(workspace).GetValue(15);  // @load
            for (int k = 0; k < data.parts; ++k) {
                sum += at((GM_ADDR)list.GetDataPtr<float>(k)).GetValue(i);
            }
            at(y).SetValue(i, sum + (bias ? at(bias).GetValue(i) : 0));  // @store
            at(updated).SetValue(i, at(state).GetValue(i) + at(x).GetValue(i));  // @update
        }
    }
}
"""

# The positive elements of a vector of any stride, and 10 more than their count.
_POSITIVES_TILING = """static ge::graphStatus Tile(gert::TilingContext* context) {
    Data* data = context->GetTilingData<Data>();
    data->count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    data->stride = context->InputIsView(0) ? context->GetInputStride(0)->GetStride(0) : 1;
    context->SetBlockDim(1);
    context->SetNeedAtomic(true);
    return ge::GRAPH_SUCCESS;
}
"""
_POSITIVES = f"""
    Input("x"){_FLOAT}.IgnoreContiguous();
    Input("unused").ParamType(OPTIONAL){_FLOAT};
    Output("kept"){_FLOAT}.OutputShapeDependOnCompute();
    Output("tally"){_FLOAT}.InitValue({{ScalarType::FLOAT32, 10.0f}});
    AICore().SetTiling(Tile).AddConfig("ascend910b");
"""
_POSITIVES_KERNEL = """extern "C" __global__ __aicore__ void positives(GM_ADDR x, GM_ADDR unused, GM_ADDR kept,
        GM_ADDR tally, GM_ADDR shapes, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(Data);
    GET_TILING_DATA(data, tiling);
    int64_t count = 0;
    for (int64_t i = 0; i < data.count; ++i) {
        if (const float value = at(x).GetValue(i * data.stride); value > 0) {
            at(kept).SetValue(count++, value);
        } else if (value == -100) {
            at(x).SetValue(i * data.stride, 0);  // @scribble
        }
    }
    at(tally).SetValue(0, at(tally).GetValue(0) + count);
    at<uint64_t>(shapes).SetValue(0, 1);
    at<uint64_t>(shapes).SetValue(1, count);
}
"""


def write_operators(root):
    for name, tiling, body, kernel in (
        ("blend", _BLEND_TILING, _BLEND, _BLEND_KERNEL),
        ("positives", _POSITIVES_TILING, _POSITIVES, _POSITIVES_KERNEL),
    ):
        host = definition(name.title(), body, _HOST + tiling)
        files = {f"op_host/{name}_def.cpp": host, f"op_kernel/{name}.cpp": _KERNEL + kernel, "op_kernel/data.h": _DATA}
        write(root / name, files)
    return root


def line_of(file, mark):
    return next(number for number, text in enumerate(file.read_text().splitlines(), 1) if text.endswith(f"@{mark}"))
