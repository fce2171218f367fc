// The kernel of MatmulSilu, with the basic cube API. In each block the cube core leaves a tile of sums in the
// workspace, and its two vector cores take it from there. Two flags say when a slot is full and when it is free.
#include "kernel_operator.h"

#include "matmul_silu_cube.h"
#include "matmul_silu_vector.h"

namespace matmul_silu_op {

// The mode of a flag between a cube core and both of its vector cores.
constexpr uint8_t kWholeBlock = 2;
constexpr uint16_t kFull = 0;
constexpr uint16_t kFree = 1;

__aicore__ inline GlobalTensor<float> SlotOf(GM_ADDR workspace, uint64_t block, uint64_t turn) {
    GlobalTensor<float> slots;
    slots.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(workspace));
    return slots[(block * kSlots + turn % kSlots) * kTile * kTile];
}

template <typename T>
__aicore__ inline void OnCube(TPipe& pipe, GM_ADDR x, GM_ADDR w, GM_ADDR workspace, const MatmulSiluTilingData& shape) {
    Multiplier<T> multiplier(pipe, x, w, shape.k);
    const uint64_t block = GetBlockIdx();
    for (uint64_t index = block, turn = 0; index < shape.tiles; index += GetBlockNum(), ++turn) {
        const Tile tile(shape, index);
        multiplier.Multiply(tile);
        if (turn >= kSlots) {
            CrossCoreWaitFlag<kWholeBlock, PIPE_FIX>(kFree);
        }
        multiplier.CopyOut(SlotOf(workspace, block, turn), tile);
        CrossCoreSetFlag<kWholeBlock, PIPE_FIX>(kFull);
    }
}

template <typename T>
__aicore__ inline void OnVector(TPipe& pipe, GM_ADDR y, GM_ADDR workspace, const MatmulSiluTilingData& shape) {
    Activator<T> activator(pipe, y, shape.n);
    const uint64_t block = GetBlockIdx() / GetTaskRation();
    for (uint64_t index = block, turn = 0; index < shape.tiles; index += GetBlockNum(), ++turn) {
        const Tile tile(shape, index);
        CrossCoreWaitFlag<kWholeBlock, PIPE_MTE2>(kFull);
        if (activator.HasShareOf(tile)) {
            activator.CopyIn(SlotOf(workspace, block, turn), tile);
        }
        // A flag that nobody waits for would outlast the kernel.
        if (index + kSlots * GetBlockNum() < shape.tiles) {
            CrossCoreSetFlag<kWholeBlock, PIPE_MTE2>(kFree);
        }
        if (activator.HasShareOf(tile)) {
            activator.Activate(tile);
            activator.CopyOut(tile);
        }
    }
}

}  // namespace matmul_silu_op

// The build defines DTYPE_X for each dtype variant.
extern "C" __global__ __aicore__ void matmul_silu(GM_ADDR x, GM_ADDR w, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    REGISTER_TILING_DEFAULT(MatmulSiluTilingData);
    GET_TILING_DATA_WITH_STRUCT(MatmulSiluTilingData, shape, tiling);

    AscendC::TPipe pipe;
    if ASCEND_IS_AIC {
        matmul_silu_op::OnCube<DTYPE_X>(pipe, x, w, workspace, shape);
    }
    if ASCEND_IS_AIV {
        matmul_silu_op::OnVector<DTYPE_X>(pipe, y, workspace, shape);
    }
}
