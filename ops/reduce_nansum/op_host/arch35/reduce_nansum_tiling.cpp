// Host tiling. atvoss merges the axes, fills the tiling data, and sets the core count and the workspace size.
#include <numeric>

#include "atvoss/reduce/reduce_tiling.h"
#include "log/log.h"
#include "register/op_impl_registry.h"

#include "../../op_kernel/arch35/reduce_nansum_dag.h"
#include "../../op_kernel/arch35/reduce_nansum_tiling_key.h"

namespace optiling {

using namespace Ops::Base;

constexpr int32_t kInputX = 0;
constexpr int32_t kInputAxes = 1;
constexpr int32_t kOutputY = 0;
constexpr size_t kAttrNoopWithEmptyAxes = 1;

static ge::graphStatus TileReduceNansum(gert::TilingContext* context) {
    ReduceOpInputParam input;
    if (ReduceOpTmpl::GetInputParam(context, input, kInputX, kInputAxes, kOutputY) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    if (input.axes.empty() && !*context->GetAttrs()->GetAttrPointer<bool>(kAttrNoopWithEmptyAxes)) {
        input.axes.resize(input.shape.size());
        std::iota(input.axes.begin(), input.axes.end(), 0);
    }

    // Only the sizes in a DAG matter to tiling, so float16 stands for bfloat16 too.
    ReduceTilingKey parts;
    const ge::graphStatus status = input.inputDtype == ge::DT_FLOAT
                                       ? Tiling4ReduceOp<reduce_nansum_op::Dag<float>::OpDag>(context, input, parts)
                                       : Tiling4ReduceOp<reduce_nansum_op::Dag<half>::OpDag>(context, input, parts);
    if (status != ge::GRAPH_SUCCESS) {
        return status;
    }
    uint64_t key = 0;
    GEN_REDUCE_TILING_KEY(key, parts);
    context->SetTilingKey(key);
    return ge::GRAPH_SUCCESS;
}

// Nothing is worked out ahead of the shapes, but CANN expects this step to exist.
static ge::graphStatus PrepareReduceNansum(gert::TilingParseContext*) { return ge::GRAPH_SUCCESS; }

IMPL_OP_OPTILING(ReduceNansum).Tiling(TileReduceNansum).TilingParse<ReduceOpCompileInfo>(PrepareReduceNansum);

}  // namespace optiling
