// What host tiling tells the kernel.
#ifndef ZEROS_LIKE_TILING_DATA_H
#define ZEROS_LIKE_TILING_DATA_H

#include "atvoss/elewise/elewise_base_struct.h"

struct ZerosLikeTilingData {
    // How the elements are split over cores, and each core's share into tiles.
    Ops::Base::EleBaseTilingData split;
};

#endif  // ZEROS_LIKE_TILING_DATA_H
