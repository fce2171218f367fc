// The kernel of Threshold, in the SIMT style: many threads run scalar code straight on global memory.
// There are no tiles, copies or queues.
#include "kernel_operator.h"
#include "simt_api/asc_simt.h"

#include "arch35/threshold_tiling_data.h"
#include "arch35/threshold_tiling_key.h"

namespace threshold_op {

// A grid-stride loop. Neighbouring threads take neighbouring elements, so their accesses merge, and each then jumps
// by the number of threads on all cores. Any count works, zero included.
template <typename T, uint32_t threadCount>
__simt_vf__ __aicore__ __launch_bounds__(threadCount) inline void MarkAbove(__gm__ T* y, __gm__ T* x, uint64_t count,
                                                                            float threshold) {
    const uint64_t first = blockIdx.x * blockDim.x + threadIdx.x;
    const uint64_t stride = gridDim.x * blockDim.x;
    for (uint64_t i = first; i < count; i += stride) {
        // Widen x rather than narrow the threshold: rounding that could move it past an element. NaN gives 0.
        const bool isAbove = static_cast<float>(x[i]) > threshold;
        y[i] = static_cast<T>(isAbove ? 1.0f : 0.0f);
    }
}

}  // namespace threshold_op

// The template parameter is the tiling key's. The build defines DTYPE_X for each dtype variant.
template <uint32_t threadCount>
__global__ __aicore__ void threshold(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(ThresholdTilingData);
    GET_TILING_DATA_WITH_STRUCT(ThresholdTilingData, tilingData, tiling);

    asc_vf_call<threshold_op::MarkAbove<DTYPE_X, threadCount>>(
        dim3(threadCount), (__gm__ DTYPE_X*)y, (__gm__ DTYPE_X*)x, tilingData.count, tilingData.threshold);
}
