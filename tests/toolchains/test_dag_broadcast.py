"""Broadcasting against NumPy, through one operator that runs our real tiling in front of our real scheduler."""

import numpy as np
import pytest

from ascbuild import Project, ShapeRejectedError

DAGS = r"""
#include "atvoss/broadcast/broadcast_base_struct.h"
#include "atvoss/util/dag.h"
#include "op_kernel/math_util.h"
using namespace Ops::Base;
using A = Bind<Vec::CopyInBrc<float>, Placeholder::In0<float>>;
using PlainB = Bind<Vec::CopyIn<int16_t>, Placeholder::In1<int16_t>>;
template <int kind>
using B = typename Elems<Bind<Vec::CopyInBrc<int16_t>, Placeholder::In1<int16_t>>, Bind<Vec::Brc<int16_t>, PlainB>,
                         PlainB>::template At<kind % 3>;
template <int kind>
using Total = Bind<Vec::Add<float>, Bind<Vec::Muls<float>, A, Placeholder::Var<float, 0>>,
                 Bind<Vec::Cast<float, int16_t, 0>, B<kind>>>;
template <int kind>
using Dag = DAGSch<Elems<Bind<Vec::CopyOut<float>, Placeholder::Out0<float>,
                              Bind<Vec::Adds<float>, Total<kind>, Placeholder::Var<float, 1>>>>>;

// The hand-written path has a chunked walk of its own.
struct Walk {
    int64_t shape[8], strides[8], inputStrides[8], rank, cut, chunk, chunks, tail, tiles, perCore, room, isDeep;
};

ASCENDC_TPL_ARGS_DECL(Blend, BRC_TEMP_SCH_MODE_KEY_DECL(mode),
                      ASCENDC_TPL_UINT_DECL(kind, 2, ASCENDC_TPL_UI_LIST, 0, 1, 2, ), );  // Lists may end with a comma.
ASCENDC_TPL_SEL(
    ASCENDC_TPL_ARGS_SEL(BRC_TEMP_SCH_MODE_KEY_SEL(mode), ASCENDC_TPL_UINT_SEL(kind, ASCENDC_TPL_UI_LIST, 0, 1, 2)),
    ASCENDC_TPL_ARGS_SEL(BRC_TEMP_SCH_CUSTOM_MODE_KEY_SEL(mode), ASCENDC_TPL_UINT_SEL(kind, ASCENDC_TPL_UI_LIST, 0)));
"""

KERNEL = r"""
#include "atvoss/broadcast/broadcast_sch.h"
#include "atvoss/util/broadcast_utils.h"
#include "blend_dag.h"
__aicore__ inline void spreadByHand(GM_ADDR a, GM_ADDR y, const Walk& walk) {
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
    pipe.InitBuffer(queue, 1, walk.room * sizeof(float));
    GlobalTensor<float> input, output;
    input.SetGlobalBuffer((__gm__ float*)a);
    output.SetGlobalBuffer((__gm__ float*)y);
    int64_t indices[BROADCAST_MAX_DIMS] = {};
    int64_t number = GetBlockIdx() * walk.perCore;
    BroadcastGetAxesIndices(indices, number, walk.shape, walk.cut, walk.tiles);
    for (int64_t end = Std::min(number + walk.perCore, walk.tiles); number < end; ++number) {
        const int64_t length = indices[walk.cut] == walk.chunks - 1 ? walk.tail : walk.chunk;
        auto tile = queue.AllocTensor<float>();
        if (walk.isDeep) {
            BroadcastNddmaWithLoop(input, tile, walk.shape, walk.strides, walk.inputStrides, indices, walk.cut,
                                   walk.rank, length, walk.chunk);
        } else {
            BroadcastNddmaWithoutLoop(input, tile, walk.shape, walk.strides, walk.inputStrides, indices, walk.cut,
                                      walk.rank, length, walk.chunk);
        }
        queue.EnQue(tile);
        tile = queue.DeQue<float>();
        Vec::CopyOut<float>(output[BroadcastGetGmOffset(indices, walk.strides, walk.cut, walk.chunk)], tile,
                            length * walk.strides[walk.cut]);
        queue.FreeTensor(tile);
        BroadcastUpdateAxesIndices(indices, walk.shape, walk.cut, walk.chunks);
    }
}

template <uint64_t mode, int kind>
__global__ __aicore__ void blend(GM_ADDR a, GM_ADDR b, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    if constexpr (mode == 999) {
        GET_TILING_DATA_WITH_STRUCT(Walk, walk, tiling);
        spreadByHand(a, y, walk);
    } else {
        BroadcastSch<mode, Dag<kind>> scheduler(tiling);
        scheduler.Process(a, b, y);
    }
}
"""

DEFINITION = r"""
#include "register/op_def_registry.h"
namespace ops {
class Blend : public OpDef {
public:
    explicit Blend(const char* name) : OpDef(name) {
        Input("a").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("b").ParamType(REQUIRED).DataType({ge::DT_INT16}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Attr("kind").AttrType(REQUIRED).Int();
        AICore().AddConfig("ascend950");
    }
};
OP_ADD(Blend);
}
"""

TILING = r"""
#include "atvoss/broadcast/broadcast_tiling.h"
static_assert(std::is_same_v<decltype(Ops::Base::g_vec_1_shape), const gert::Shape>);
#include "../op_kernel/blend_dag.h"
static ge::graphStatus TileByHand(gert::TilingContext* context) {
    BroadcastTilingParams params;
    params.inShape = {context->GetInputShape(0)->GetStorageShape(), context->GetInputShape(1)->GetStorageShape()};
    params.outShape = EnsureNotScalar(context->GetOutputShape(0)->GetStorageShape());
    params.coreNum = 5;
    params.ubSize = 2048;
    params.computeMap = {{1, {32, 32, {1024}, {32}}}};
    BroadcastTilingData data;
    if (BroadcastTiling(params, data) != ge::GRAPH_SUCCESS || data.elemNum != 256) return ge::GRAPH_FAILED;
    // 600 elements fill three tiles of 256, or five of 128.
    BroadcastTilingParams eager = params;
    eager.inShape = {eager.outShape = gert::Shape{600}};
    eager.preferMultiCore = true;
    BroadcastTilingData spread;
    if (BroadcastTiling(eager, spread) != ge::GRAPH_SUCCESS || spread.blockNum != 5) return ge::GRAPH_FAILED;
    Walk& walk = *context->GetTilingData<Walk>();
    walk = {{}, {}, {}, data.shapeLen, data.ubSplitAxis, data.ubFormer, data.ubOuter, data.ubTail,
            (data.blockNum - 1) * data.blockFormer + data.blockTail, data.blockFormer, data.elemNum,
            data.innerKey == 1001100};
    std::copy(data.dims[2].begin(), data.dims[2].end(), walk.shape);
    std::copy(data.strides[2].begin(), data.strides[2].end(), walk.strides);
    std::copy(data.strides[0].begin(), data.strides[0].end(), walk.inputStrides);
    context->SetBlockDim(data.blockNum);
    context->SetTilingKey(GET_TPL_TILING_KEY(999, 0));
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Tile(gert::TilingContext* context) {
    const int64_t kind = *context->GetAttrs()->GetInt(0);
    if (context->GetInputDesc(0)->GetDataType() != ge::DT_FLOAT) return ge::GRAPH_FAILED;
    if (kind == 4) return TileByHand(context);
    BroadcastBaseTiling<Dag<0>> tiling(context);
    if (kind == 3) {
        const int64_t rows = context->GetInputShape(0)->GetStorageShape().GetDim(0);
        tiling.SetOpInputStorageShapes({{rows, 1}, context->GetInputShape(1)->GetStorageShape()});
    }
    tiling.SetScalar(1000.0f);
    // With so little UB, each core has several tiles.
    const auto status = tiling.DoTiling(GetUbSize(context) - CeilAlign(10000, 32));
    tiling.SetScalar(0.5f);
    context->SetTilingKey(GET_TPL_TILING_KEY(tiling.GetSchMode(), kind % 3));
    return status;
}
IMPL_OP_OPTILING(Blend).Tiling(Tile);
"""

KINDS = ["CopyInBrc", "Brc", "CopyIn", "outer", "by hand"]
SHAPES = [
    ((), ()),
    ((7, 1301), (7, 1301)),
    ((1,), (9001,)),
    ((3, 3001), ()),
    ((517, 1), (3,)),
    ((3,), (2999, 1)),
    ((5, 1, 1, 7, 1), (5, 1, 31, 7, 11)),
    ((2, 1) * 4, (1, 3) * 4),
    ((1, 2) * 4, (2, 1) * 4),
    ((4, 1, 301), (1, 3, 1)),
]


@pytest.fixture(scope="module")
def blend(tmp_path_factory, build_dir):
    root = tmp_path_factory.mktemp("broadcast")
    for path, text in {
        "op_kernel/blend_dag.h": DAGS,
        "op_kernel/blend.cpp": KERNEL,
        "op_host/blend_def.cpp": DEFINITION,
        "op_host/blend_tiling.cpp": TILING,
    }.items():
        (root / "blend" / path).parent.mkdir(parents=True, exist_ok=True)
        (root / "blend" / path).write_text(text)
    project = Project(root, build_dir=build_dir)

    def run(a, b, kind="CopyInBrc", shape=None):
        shape = np.broadcast_shapes(a.shape, b.shape) if shape is None else shape
        attrs = {"kind": KINDS.index(kind)}
        return project.run("blend", {"a": a, "b": b}, attrs, backend="cpu", output_shapes={"y": list(shape)})

    return run


def operands(left, right):
    random = np.random.default_rng(0)
    return random.integers(-999, 999, left).astype(np.float32), random.integers(0, 999, right).astype(np.int16)


def output(result):
    assert not result.findings
    return result.outputs["y"]


@pytest.mark.parametrize(("left", "right"), SHAPES)
def test_any_shapes(blend, left, right):
    a, b = operands(left, right)
    np.testing.assert_array_equal(output(blend(a, b)), a * 1000 + b + 0.5)


@pytest.mark.parametrize(("left", "right"), SHAPES)
def test_a_kernel_that_walks_the_tiles_itself(blend, left, right):
    a, b = operands(left, right)
    np.testing.assert_array_equal(output(blend(a, b, "by hand")), np.broadcast_arrays(a, b)[0])


@pytest.mark.parametrize(("kind", "right"), [("Brc", (70, 1)), ("CopyIn", (70, 90)), ("CopyIn", (1,))])
def test_other_ways_to_load(blend, kind, right):
    a, b = operands((70, 90), right)
    result = blend(a, b, kind)
    assert result.cores > 1
    np.testing.assert_array_equal(output(result), a * 1000 + b + 0.5)


def test_copy_in_does_not_broadcast(blend):
    (finding,) = blend(*operands((70, 90), (90,)), "CopyIn").findings
    assert finding.kind == "missing-broadcast"
    assert "input 1" in finding.message


def test_tiling_may_reshape_the_inputs(blend):
    a, b = operands((33,), (33,))
    np.testing.assert_array_equal(output(blend(a, b, "outer", (33, 33))), a[:, None] * 1000 + b + 0.5)


@pytest.mark.parametrize(
    ("left", "right", "reason"),
    [
        ((2, 3), (2,), "input 1 does not broadcast"),
        ((2, 3), (1, 2, 3), "input 1 does not broadcast"),
        ((0, 3), (3,), "no empty tensor"),
    ],
)
def test_shapes_that_are_rejected(blend, left, right, reason):
    with pytest.raises(ShapeRejectedError, match=reason):
        blend(*operands(left, right), shape=left)
