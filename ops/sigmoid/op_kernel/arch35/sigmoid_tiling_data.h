// What host tiling tells the kernel.
#ifndef SIGMOID_TILING_DATA_H
#define SIGMOID_TILING_DATA_H

#include "atvoss/elewise/elewise_base_struct.h"

struct SigmoidTilingData {
    // How the elements are split over cores, and each core's share into tiles.
    Ops::Base::EleBaseTilingData split;
};

#endif  // SIGMOID_TILING_DATA_H
