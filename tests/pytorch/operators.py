"""Operators with every kind of parameter, and what each does in PyTorch. Their kernels are plain loops on one core."""

import re

from tests.support.projects import write_scale
from tests.support.scalar_operators import OP_CLASS

_HOST = """#include "register/op_def_registry.h"
#include "register/op_impl_registry.h"
#include "../op_kernel/sizes.h"
OP_CLASS
static ge::graphStatus Infer(gert::InferShapeContext* context) {
    INFER
    return ge::GRAPH_SUCCESS;
}
static ge::graphStatus Tile(gert::TilingContext* context) {
    Sizes& n = *context->GetTilingData<Sizes>();
    n = {};
    n.first = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    TILE
    context->SetBlockDim(1);
    return context->SetTilingKey(0);
}
IMPL_OP_OPTILING(TYPE).Tiling(Tile);
IMPL_OP_INFERSHAPE(TYPE).InferShape(Infer);
""".replace("OP_CLASS\n", OP_CLASS)
_KERNEL = """#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "sizes.h"
using namespace AscendC;
template <typename T = float> __aicore__ inline GlobalTensor<T> At(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}
__aicore__ inline GlobalTensor<float> Member(GM_ADDR list, int index) {
    return At(ListTensorDesc((__gm__ void*)list).GetDataPtr<uint8_t>(index));
}
extern "C" __global__ __aicore__ void NAME(PARAMETERS, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(Sizes);
    GET_TILING_DATA(n, tiling);
    BODY
    auto any = At(workspace);
    DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(any);
}
"""
_SIZES = "#include <cstdint>\nstruct Sizes { int64_t first, count, sizes[4], has_bias; float gains[4], offset; };\n"


def tensor(side, name, presence="REQUIRED", *dtypes, more=""):
    dtypes = dtypes or ["FLOAT"]
    kinds, formats = ", ".join(f"ge::DT_{one}" for one in dtypes), ", ".join(["ge::FORMAT_ND"] * len(dtypes))
    return f'{side}("{name}").ParamType({presence}).DataType({{{kinds}}}).Format({{{formats}}}){more};'


def write_operator(root, name, definition, parameters="x", infer="", tile="", body=""):
    host = _HOST.replace("INFER\n", f"{infer}\n").replace("TILE\n", f"{tile}\n")
    host = host.replace("TYPE", name.title().replace("_", "")).replace("DEFINITION", "\n".join(definition))
    if not infer:
        host = re.sub(r"(?s)static ge::graphStatus Infer.*?}\n|IMPL_OP_INFERSHAPE.*", "", host)
    kernel = _KERNEL.replace("PARAMETERS", ", ".join(f"GM_ADDR {one}" for one in parameters.split()))
    files = {
        f"op_host/{name}.cpp": host,
        f"op_kernel/{name}.cpp": kernel.replace("NAME", name).replace("BODY", body),
        "op_kernel/sizes.h": _SIZES,
    }
    for path, text in files.items():
        (file := root / name / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)


def write_operators(root):
    """`scale` multiplies by an attribute, `positives` has no shape inference, and the others have twins below."""
    write_scale(root)
    write_operator(
        root,
        "blend",
        [
            tensor("Input", "xs", "DYNAMIC"),
            tensor("Input", "shift", more=".Scalar()"),
            tensor("Input", "steps", "REQUIRED", "INT64", more=".ValueDepend(REQUIRED)"),
            tensor("Input", "bias", "OPTIONAL"),
            tensor("Output", "ys", "DYNAMIC"),
            tensor("Output", "joined"),
            'Attr("gains").AttrType(OPTIONAL).ListFloat({1, 1, 1}); Attr("mode").AttrType(OPTIONAL).String("plus");',
            'Attr("offset").AttrType(REQUIRED).Int(); Attr("twice").AttrType(OPTIONAL).Bool(false);',
        ],
        "xs shift steps bias ys joined",
        """int64_t total = 0;
        for (size_t i = 0; const gert::Shape* x = context->GetDynamicInputShape(0, i); ++i) {
            if (x->GetDimNum() != 1) return ge::GRAPH_FAILED;
            *context->GetOutputShape(i) = *x;
            total += x->GetDim(0);
        }
        *context->GetOutputShape(context->GetComputeNodeOutputNum() - 1) = {total};""",
        """const gert::RuntimeAttrs& attrs = *context->GetAttrs();
        const float sign = (std::string(attrs.GetStr(1)) == "minus" ? -1 : 1) * (*attrs.GetBool(3) ? 2 : 1);
        for (; const gert::StorageShape* x = context->GetDynamicInputShape(0, n.count); ++n.count) {
            n.sizes[n.count] = x->GetStorageShape().GetShapeSize();
            n.gains[n.count] = sign * attrs.GetListFloat(0)->GetData()[n.count];
        }
        n.offset = *attrs.GetInt(2) + context->GetRequiredInputTensor(2)->GetData<int64_t>()[1];
        n.has_bias = context->GetOptionalInputShape(3) != nullptr;""",
        """const float added = At(shift).GetValue(0) + n.offset + (n.has_bias ? At(bias).GetValue(0) : 0);
        for (int64_t member = 0, at = 0; member < n.count; ++member) {
            for (int64_t i = 0; i < n.sizes[member]; ++i) {
                Member(ys, member).SetValue(i, Member(xs, member).GetValue(i) * n.gains[member]);
                At(joined).SetValue(at++, Member(xs, member).GetValue(i) + added);
            }
        }""",
    )
    write_operator(
        root,
        "descend",
        [*(tensor("Input", name) for name in ("var", "moment", "grad")), tensor("Output", "var")],
        "var moment grad updated",
        "*context->GetOutputShape(0) = *context->GetInputShape(0);",
        body="""for (int64_t i = 0; i < n.first; ++i) {
            At(moment).SetValue(i, At(moment).GetValue(i) / 2 + At(grad).GetValue(i));
            At(updated).SetValue(i, At(var).GetValue(i) - At(moment).GetValue(i));
        }""",
    )
    write_operator(
        root,
        "positives",
        [tensor("Input", "x"), tensor("Output", "y", more=".OutputShapeDependOnCompute()")],
        "x y shape",
        body="""uint64_t count = 0;
        for (int64_t i = 0; i < n.first; ++i) {
            if (At(x).GetValue(i) > 0) At(y).SetValue(count++, At(x).GetValue(i));
        }
        At<uint64_t>(shape).SetValue(0, 1);
        At<uint64_t>(shape).SetValue(1, count);""",
    )


def blend(xs, shift, steps, bias=None, gains=(1, 1, 1), mode="plus", *, offset, twice=False):
    import torch

    sign = (-1 if mode == "minus" else 1) * (2 if twice else 1)
    joined = torch.cat(list(xs)) + shift + offset + steps[1] + (0 if bias is None else bias)
    return [x * gain * sign for x, gain in zip(xs, gains, strict=False)], joined


def descend(var, moment, grad):
    var.sub_(moment.div_(2).add_(grad))
