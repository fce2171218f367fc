// Host tiling: how many cores and threads to start. The kernel's loop covers the elements whatever is chosen here.
#include <algorithm>

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

#include "../../op_kernel/arch35/threshold_tiling_data.h"
#include "../../op_kernel/arch35/threshold_tiling_key.h"

namespace optiling {

// Less work than this does not pay for starting another core.
constexpr uint64_t kWorthACore = 4096;
constexpr uint32_t kClaimedUbBytes = 64 * 1024;

static ge::graphStatus TileThreshold(gert::TilingContext* context) {
    auto* data = context->GetTilingData<ThresholdTilingData>();
    OP_CHECK_NULL_WITH_CONTEXT(context, data);
    // Attributes are numbered in the order of the definition.
    const float* threshold = context->GetAttrs()->GetAttrPointer<float>(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, threshold);
    data->threshold = *threshold;
    data->count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const uint64_t threadCount = data->count < kWorthACore ? THRESHOLD_FEW_THREADS : THRESHOLD_MANY_THREADS;
    context->SetTilingKey(GET_TPL_TILING_KEY(threadCount));
    context->SetBlockDim(std::min<uint64_t>(data->count / kWorthACore + 1, platform.GetCoreNumAiv()));
    context->GetWorkspaceSizes(1)[0] = 0;
    // The UB that a SIMT kernel does not claim becomes its data cache, which must have some room.
    return context->SetLocalMemorySize(kClaimedUbBytes);
}

// Nothing is worked out ahead of the shapes, but CANN expects this step to exist.
struct ThresholdCompileInfo {};

static ge::graphStatus PrepareThreshold(gert::TilingParseContext*) { return ge::GRAPH_SUCCESS; }

IMPL_OP_OPTILING(Threshold).Tiling(TileThreshold).TilingParse<ThresholdCompileInfo>(PrepareThreshold);

}  // namespace optiling
