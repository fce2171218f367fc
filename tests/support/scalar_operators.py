"""Operators with related shapes. Their kernels are plain loops on one core, so that each takes a few lines."""

from dataclasses import dataclass

OP_CLASS = """namespace ops {
class TYPE : public OpDef {
public:
    explicit TYPE(const char* name) : OpDef(name) {
        DEFINITION
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(TYPE);
}
"""
_HOST = """#include "log/log.h"
#include "register/op_def_registry.h"
#include "register/op_impl_registry.h"
#include "../op_kernel/sizes.h"
#define REQUIRE(condition, text) OP_CHECK_IF(!(condition), OP_LOGE(context, text), return ge::GRAPH_FAILED)
static int64_t Last(const gert::Shape& shape) { return shape.GetDimNum() ? shape[shape.GetDimNum() - 1] : 1; }
OP_CLASS
static ge::graphStatus Infer(gert::InferShapeContext* context) {
    const gert::Shape &a = *context->GetInputShape(0), &b = *context->GetInputShape(1);
    gert::Shape& y = *context->GetOutputShape(0);
    y = a;
    INFER
    return ge::GRAPH_SUCCESS;
}
static ge::graphStatus Tile(gert::TilingContext* context) {
    const gert::Shape &a = context->GetInputShape(0)->GetStorageShape();
    const gert::Shape &b = context->GetInputShape(1)->GetStorageShape();
    Sizes& sizes = *context->GetTilingData<Sizes>();
    sizes = {a.GetShapeSize(), b.GetShapeSize(), Last(a), 0};
    uint64_t key = 1;
    TILE
    context->SetBlockDim(1);
    return context->SetTilingKey(key);
}
struct NoInfo {};
static ge::graphStatus Parse(gert::TilingParseContext*) { return ge::GRAPH_SUCCESS; }
IMPL_OP_OPTILING(TYPE).Tiling(Tile).TilingParse<NoInfo>(Parse);
IMPL_OP_INFERSHAPE(TYPE).InferShape(Infer);
""".replace("OP_CLASS\n", OP_CLASS)
_KERNEL = """#include "kernel_operator.h"
#include "sizes.h"
using namespace AscendC;
template <typename T> __aicore__ inline GlobalTensor<T> At(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}
extern "C" __global__ __aicore__ void NAME(PARAMETERS, GM_ADDR out, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(Sizes);
    GET_TILING_DATA(n, tiling);
    auto a = At<DTYPE_FIRST>(in0);
    auto b = At<DTYPE_SECOND>(in1);
    auto y = At<DTYPE_Y>(out);
    int key = 0;
    if (TILING_KEY_IS(1)) { key = 1; }KEYS
    BODY
    DataCacheCleanAndInvalid<DTYPE_Y, CacheLine::ENTIRE_DATA_CACHE>(y);
}
"""


@dataclass(frozen=True)
class ScalarOperator:
    inputs: dict[str, str]
    """Each one's `ge::DataType` without its prefix. A name that ends in `?` is optional."""
    body: str
    """It sees the first two inputs as `a` and `b`, and `n.first` and `n.second` elements in them."""
    golden: str
    tile: str = ""
    infer: str = ""
    attrs: str = ""
    keys: tuple[int, ...] = ()

    def write(self, root, name):
        first, second = list(self.inputs)[:2]
        ports = [*(("Input", *item) for item in self.inputs.items()), ("Output", "y", self.inputs[first])]
        definition = " ".join(
            f'{side}("{port.rstrip("?")}").ParamType({"OPTIONAL" if "?" in port else "REQUIRED"})'
            f".DataType({{ge::DT_{dtype}}}).Format({{ge::FORMAT_ND}});"
            for side, port, dtype in ports
        )
        host = _HOST.replace("INFER\n", f"{self.infer}\n").replace("TILE\n", f"{self.tile}\n")
        host = host.replace("TYPE", name.title()).replace("DEFINITION", definition + self.attrs)
        kernel = _KERNEL.replace("NAME", name).replace("FIRST", first.upper()).replace("SECOND", second.upper())
        kernel = kernel.replace("PARAMETERS", ", ".join(f"GM_ADDR in{n}" for n in range(len(self.inputs))))
        branches = "".join(f" else if (TILING_KEY_IS({key})) {{ key = {key}; }}" for key in self.keys)
        files = {
            f"op_host/{name}.cpp": host,
            f"op_kernel/{name}.cpp": kernel.replace("KEYS", branches).replace("BODY", self.body),
            "op_kernel/sizes.h": "#include <cstdint>\nstruct Sizes { int64_t first, second, row, extra; };\n",
            "tests/assets/golden.py": f"import numpy as np\n{self.golden}\n",
        }
        for path, text in files.items():
            (file := root / name / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        return root / name


# x[..., H] * weights[H], where H is a multiple of 4 up to 512. Key 2 negates, and key 3 is for long tensors.
WEIGH = ScalarOperator(
    {"x": "FLOAT", "factors": "FLOAT", "addend?": "FLOAT"},
    """for (int64_t i = 0; i < n.first; ++i) {
        const float sum = a.GetValue(i) * b.GetValue(i % n.row) + (n.extra ? At<float>(in2).GetValue(0) : 0);
        y.SetValue(i, key == 2 ? -sum : sum);
    }""",
    "def golden(x, factors, addend, negate):\n"
    "    y = x.astype(float) * factors + (0 if addend is None else addend)\n"
    "    return -y if negate else y",
    """REQUIRE(b.GetDimNum() == 1 && b[0] == Last(a), "factors must be as long as a row");
    REQUIRE(Last(a) % 4 == 0 && Last(a) <= 512, "a row is a multiple of 4, up to 512");
    const gert::StorageShape* addend = context->GetOptionalInputShape(2);
    REQUIRE(!addend || addend->GetStorageShape().GetShapeSize() == 1, "addend must be one number");
    sizes.extra = addend != nullptr;
    key = *context->GetAttrs()->GetBool(0) ? 2 : sizes.first > 9000 && Last(a) == 4 ? 3 : 1;""",
    attrs='Attr("negate").AttrType(OPTIONAL).Bool(false);',
    keys=(2, 3, 4),
)
# Rows of table[V, H], by picks[N], whose name says nothing.
PICK = ScalarOperator(
    {"table": "FLOAT", "picks": "INT32"},
    "for (int64_t i = 0; i < n.second * n.row; ++i)\n"
    "    y.SetValue(i, a.GetValue(b.GetValue(i / n.row) * n.row + i % n.row));",
    "def golden(table, picks):\n    return table[picks]",
    infer='REQUIRE(a.GetDimNum() == 2 && b.GetDimNum() == 1 && a[0], "wrong ranks"); y.SetDim(0, b[0]);',
)
# The sums of the parts of x[N] that lie between neighbours of cuts[M + 1].
PARTS = ScalarOperator(
    {"x": "FLOAT", "cuts": "INT64"},
    """for (int64_t part = 0; part + 1 < n.second; ++part) {
        float sum = 0;
        for (int64_t i = b.GetValue(part); i != b.GetValue(part + 1); ++i) sum += a.GetValue(i);
        y.SetValue(part, sum);
    }""",
    "def golden(x, cuts):\n    return np.array([x[a:b].sum(dtype=float) for a, b in zip(cuts, cuts[1:])])",
    infer='REQUIRE(a.GetDimNum() == 1 && b.GetDimNum() == 1 && b[0] > 1, "wrong ranks"); y.SetDim(0, b[0] - 1);',
)
# Integer division, with host code that checks nothing.
DIVIDE = ScalarOperator(
    {"x": "INT32", "by": "INT32"},
    "for (int64_t i = 0; i < n.first; ++i) y.SetValue(i, a.GetValue(i) / b.GetValue(i));",
    "def golden(x, by):\n    return np.sign(x * by) * (abs(x) // abs(by))",
)


def scaled_by(name):
    """x times one number, with host code that checks nothing and a golden that would broadcast."""
    body = "for (int64_t i = 0; i < n.first; ++i) y.SetValue(i, a.GetValue(i) * b.GetValue(0));"
    return ScalarOperator({"x": "FLOAT", name: "FLOAT"}, body, f"def golden(x, {name}):\n    return x * {name}")


# x[N, C, L] + bias[C], negated in mode "minus". Nothing about its required attributes can be told from their names.
COHORTS = ScalarOperator(
    {"x": "FLOAT", "extra": "FLOAT"},
    "for (int64_t i = 0; i < n.first; ++i)\n"
    "    y.SetValue(i, (a.GetValue(i) + b.GetValue(i / n.row % n.second)) * n.extra);",
    "def golden(x, extra, cohorts, mode):\n    return (x + extra[:, None]) * {'plus': 1, 'minus': -1}[mode]",
    """const int64_t cohorts = *context->GetAttrs()->GetInt(0);
    const std::string mode = context->GetAttrs()->GetStr(1);
    REQUIRE(a.GetDimNum() == 3, "x must have three axes");
    REQUIRE(b.GetDimNum() == 1 && b[0] == a[1], "extra must have one number for each channel");
    REQUIRE(cohorts > 2 && a[1] % cohorts == 0, "cohorts must be over 2, and divide the channels");
    REQUIRE(mode == "plus" || mode == "minus", "unknown mode");
    sizes.extra = mode == "plus" ? 1 : -1;""",
    attrs='Attr("cohorts").AttrType(REQUIRED).Int(); Attr("mode").AttrType(REQUIRED).String();',
)
