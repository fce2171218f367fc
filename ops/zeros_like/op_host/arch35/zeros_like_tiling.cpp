// Host tiling on ascend950. atvoss measures the DAG, and from that splits the elements over cores and into tiles.
#include "atvoss/elewise/elewise_tiling.h"
#include "log/log.h"
#include "register/op_impl_registry.h"

#include "../../op_kernel/arch35/zeros_like_dag.h"
#include "../../op_kernel/arch35/zeros_like_tiling_data.h"
#include "../../op_kernel/arch35/zeros_like_tiling_key.h"

namespace optiling {

static ge::graphStatus Split(gert::TilingContext* context, Ops::Base::EleBaseTilingData& split) {
    Ops::Base::ElewiseBaseTiling tiling(context);
    switch (ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType())) {
        case sizeof(int8_t):
            return tiling.DoTiling<zeros_like_op::Dag<sizeof(int8_t)>::OpDag>(split);
        case sizeof(int16_t):
            return tiling.DoTiling<zeros_like_op::Dag<sizeof(int16_t)>::OpDag>(split);
        case sizeof(int32_t):
            return tiling.DoTiling<zeros_like_op::Dag<sizeof(int32_t)>::OpDag>(split);
        case sizeof(int64_t):
            return tiling.DoTiling<zeros_like_op::Dag<sizeof(int64_t)>::OpDag>(split);
        default:
            OP_LOGE(context, "the elements of x must be 1, 2, 4 or 8 bytes wide");
            return ge::GRAPH_FAILED;
    }
}

static ge::graphStatus TileZerosLike(gert::TilingContext* context) {
    auto* data = context->GetTilingData<ZerosLikeTilingData>();
    OP_CHECK_NULL_WITH_CONTEXT(context, data);
    *data = {};

    const bool isEmpty = context->GetInputShape(0)->GetStorageShape().GetShapeSize() == 0;
    if (!isEmpty && Split(context, data->split) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    context->SetTilingKey(GET_TPL_TILING_KEY(data->split.scheMode, static_cast<uint64_t>(isEmpty)));
    context->SetBlockDim(isEmpty ? 1 : data->split.blockNum);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

// Nothing is worked out ahead of the shapes, but CANN expects this step to exist.
struct ZerosLikeCompileInfo {};

static ge::graphStatus PrepareZerosLike(gert::TilingParseContext*) { return ge::GRAPH_SUCCESS; }

IMPL_OP_OPTILING(ZerosLike).Tiling(TileZerosLike).TilingParse<ZerosLikeCompileInfo>(PrepareZerosLike);

}  // namespace optiling
