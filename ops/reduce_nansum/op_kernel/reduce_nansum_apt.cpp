// The kernel of ReduceNansum. The scheduler walks the axes; the arithmetic is in arch35/reduce_nansum_dag.h.
#include "kernel_operator.h"
#include "atvoss/reduce/reduce_sch.h"

#include "arch35/reduce_nansum_dag.h"
#include "arch35/reduce_nansum_tiling_key.h"

using Ops::Base::ReduceOpTilingData;

// The template parameters are the tiling key's. `axes` is not read here: tiling has turned it into a shape and a key.
template <REDUCE_TPL_PARAM>
__global__ __aicore__ void reduce_nansum(GM_ADDR x, GM_ADDR axes, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    // Vector cores only. A key that shares one long sum between cores names a type of its own.
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(ReduceOpTilingData);
    GET_TILING_DATA_WITH_STRUCT(ReduceOpTilingData, tilingData, tiling);

    AscendC::TPipe pipe;
    Ops::Base::ReduceOpTmpl::ReduceSch<REDUCE_TPL_VALUE, reduce_nansum_op::Dag<DTYPE_X>::OpDag> scheduler(&tilingData);
    scheduler.Init(&pipe, x, y, AscendC::GetUserWorkspace(workspace));
    // With no argument, a sum over an empty axis is 0.
    scheduler.Process();
}
