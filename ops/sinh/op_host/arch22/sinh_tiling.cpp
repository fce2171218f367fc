// Host tiling on ascend910b: how many cores to start, and which elements each of them takes.
#include <algorithm>

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

#include "../../op_kernel/arch22/sinh_tiling_data.h"
#include "../../op_kernel/arch22/sinh_tiling_key.h"

namespace optiling {

// With this tile, the kernel's buffers take 88 KB of the 192 KB of UB in either dtype.
constexpr uint32_t kTile = 4096;
// Less work than this does not pay for starting another core.
constexpr uint64_t kWorthACore = 3 * kTile;
// Shares are multiples of this many elements, so that no two cores write to one 512-byte cache line.
constexpr uint64_t kShareStep = 256;

static uint64_t DivideUp(uint64_t value, uint64_t step) { return (value + step - 1) / step; }

static ge::graphStatus TileSinh(gert::TilingContext* context) {
    auto* data = context->GetTilingData<SinhQueueTilingData>();
    OP_CHECK_NULL_WITH_CONTEXT(context, data);
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());

    data->total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    // An empty tensor still needs one core, which finds nothing to do.
    const uint64_t work = std::max<uint64_t>(data->total, 1);
    const uint64_t cores = std::min<uint64_t>(DivideUp(work, kWorthACore), platform.GetCoreNumAiv());
    data->perCore = DivideUp(work, cores * kShareStep) * kShareStep;
    data->tile = kTile;

    const uint64_t bufferCount = data->perCore > kTile ? 2 : 1;
    context->SetTilingKey(GET_TPL_TILING_KEY(bufferCount));
    context->SetBlockDim(DivideUp(work, data->perCore));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

// Nothing is worked out ahead of the shapes, but CANN expects this step to exist.
struct SinhCompileInfo {};

static ge::graphStatus PrepareSinh(gert::TilingParseContext*) { return ge::GRAPH_SUCCESS; }

IMPL_OP_OPTILING(Sinh).Tiling(TileSinh).TilingParse<SinhCompileInfo>(PrepareSinh);

}  // namespace optiling
