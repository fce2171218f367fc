// Host tiling on ascend950. atvoss measures the DAG, and from that splits the elements over cores and into tiles.
#include "atvoss/elewise/elewise_tiling.h"
#include "log/log.h"
#include "register/op_impl_registry.h"

#include "../../op_kernel/arch35/sinh_dag.h"
#include "../../op_kernel/arch35/sinh_tiling_data.h"
#include "../../op_kernel/arch35/sinh_tiling_key.h"

namespace optiling {

static ge::graphStatus Split(gert::TilingContext* context, Ops::Base::EleBaseTilingData& split) {
    Ops::Base::ElewiseBaseTiling tiling(context);
    switch (context->GetInputDesc(0)->GetDataType()) {
        case ge::DT_FLOAT:
            return tiling.DoTiling<sinh_op::Dag<float>::OpDag>(split, sinh_op::kScratchBytes);
        case ge::DT_FLOAT16:
            return tiling.DoTiling<sinh_op::Dag<Ops::Base::half>::OpDag>(split, sinh_op::kScratchBytes);
        default:
            OP_LOGE(context, "x must be float32 or float16");
            return ge::GRAPH_FAILED;
    }
}

static ge::graphStatus TileSinh(gert::TilingContext* context) {
    auto* data = context->GetTilingData<SinhDagTilingData>();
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
struct SinhCompileInfo {};

static ge::graphStatus PrepareSinh(gert::TilingParseContext*) { return ge::GRAPH_SUCCESS; }

IMPL_OP_OPTILING(Sinh).Tiling(TileSinh).TilingParse<SinhCompileInfo>(PrepareSinh);

}  // namespace optiling
