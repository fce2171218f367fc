// What host tiling tells the kernel.
#ifndef SINH_DAG_TILING_DATA_H
#define SINH_DAG_TILING_DATA_H

#include "atvoss/elewise/elewise_base_struct.h"

struct SinhDagTilingData {
    // How the elements are split over cores, and each core's share into tiles.
    Ops::Base::EleBaseTilingData split;
};

#endif  // SINH_DAG_TILING_DATA_H
