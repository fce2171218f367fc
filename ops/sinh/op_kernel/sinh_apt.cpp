// The kernel of Sinh on ascend950, where a scheduler does what sinh.cpp does by hand for ascend910b.
#include "kernel_operator.h"
#include "atvoss/elewise/elewise_sch.h"

#include "arch35/sinh_dag.h"
#include "arch35/sinh_tiling_data.h"
#include "arch35/sinh_tiling_key.h"

// The template parameters are the tiling key's. The build defines DTYPE_X for each dtype variant.
template <uint64_t schMode, bool isEmpty>
__global__ __aicore__ void sinh(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(SinhDagTilingData);
    GET_TILING_DATA_WITH_STRUCT(SinhDagTilingData, tilingData, tiling);

    if constexpr (!isEmpty) {
        AscendC::TPipe pipe;
        Ops::Base::ElementwiseSch<schMode, sinh_op::Dag<DTYPE_X>::OpDag> scheduler(&tilingData.split, &pipe);
        scheduler.Init(x, y);
        scheduler.Process();
    }
}
