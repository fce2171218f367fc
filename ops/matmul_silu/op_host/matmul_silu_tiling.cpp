// Host tiling: how many blocks to start, each a cube core and its two vector cores, and the workspace between them.
#include <algorithm>

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

#include "../op_kernel/matmul_silu_tiling_data.h"

namespace optiling {

using namespace matmul_silu_op;

// A copy into L1 states the distance between rows in 16 bits.
constexpr int64_t kLongestRow = 65535;

static ge::graphStatus TileMatmulSilu(gert::TilingContext* context) {
    const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
    const gert::Shape& w = context->GetInputShape(1)->GetStorageShape();
    const gert::Shape& y = context->GetOutputShape(0)->GetStorageShape();
    // An aclnn call runs no shape inference.
    OP_CHECK_IF(x.GetDimNum() != 2 || w.GetDimNum() != 2 || x.GetDim(1) != w.GetDim(1) ||
                    y != gert::Shape({x.GetDim(0), w.GetDim(0)}),
                OP_LOGE(context, "x must be [M, K], w [N, K] and y [M, N]"), return ge::GRAPH_FAILED);
    OP_CHECK_IF(x.GetDim(1) < 1 || x.GetDim(1) > kLongestRow, OP_LOGE(context, "K must be from 1 to %ld", kLongestRow),
                return ge::GRAPH_FAILED);

    auto* data = context->GetTilingData<MatmulSiluTilingData>();
    OP_CHECK_NULL_WITH_CONTEXT(context, data);
    data->m = x.GetDim(0);
    data->n = w.GetDim(0);
    data->k = x.GetDim(1);
    data->tilesAcross = (data->n + kTile - 1) / kTile;
    data->tiles = (data->m + kTile - 1) / kTile * data->tilesAcross;

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const uint64_t blocks = std::clamp<uint64_t>(data->tiles, 1, platform.GetCoreNumAic());
    context->SetBlockDim(blocks);
    context->GetWorkspaceSizes(1)[0] =
        platform.GetLibApiWorkSpaceSize() + blocks * kSlots * kTile * kTile * sizeof(float);
    return context->SetTilingKey(0);
}

// Nothing is worked out ahead of the shapes, but CANN expects this step to exist.
struct MatmulSiluCompileInfo {};

static ge::graphStatus PrepareMatmulSilu(gert::TilingParseContext*) { return ge::GRAPH_SUCCESS; }

IMPL_OP_OPTILING(MatmulSilu).Tiling(TileMatmulSilu).TilingParse<MatmulSiluCompileInfo>(PrepareMatmulSilu);

}  // namespace optiling
