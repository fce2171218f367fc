// What host tiling tells the kernel. This is also how an attribute reaches it.
#ifndef THRESHOLD_TILING_DATA_H
#define THRESHOLD_TILING_DATA_H

#include <cstdint>

struct ThresholdTilingData {
    uint64_t count;
    float threshold;
};

#endif  // THRESHOLD_TILING_DATA_H
