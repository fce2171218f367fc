// The kernel of ZerosLike: the smallest elementwise DAG, chosen by the width of an element.
#include "kernel_operator.h"
#include "atvoss/elewise/elewise_sch.h"

#include "arch35/zeros_like_dag.h"
#include "arch35/zeros_like_tiling_data.h"
#include "arch35/zeros_like_tiling_key.h"

// The template parameters are the tiling key's. The build defines DTYPE_X for each dtype variant.
template <uint64_t schMode, bool isEmpty>
__global__ __aicore__ void zeros_like(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(ZerosLikeTilingData);
    GET_TILING_DATA_WITH_STRUCT(ZerosLikeTilingData, tilingData, tiling);

    if constexpr (!isEmpty) {
        AscendC::TPipe pipe;
        Ops::Base::ElementwiseSch<schMode, zeros_like_op::Dag<sizeof(DTYPE_X)>::OpDag> scheduler(&tilingData.split,
                                                                                                 &pipe);
        // Init takes the DAG's inputs, of which this one has none, and then its outputs.
        scheduler.Init(y);
        scheduler.Process();
    }
}
