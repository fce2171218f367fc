// What host tiling tells the queue kernel. Lengths are in elements.
#ifndef SINH_QUEUE_TILING_DATA_H
#define SINH_QUEUE_TILING_DATA_H

#include <cstdint>

struct SinhQueueTilingData {
    uint64_t total;
    // Each core takes this many, and the last one what is left.
    uint64_t perCore;
    // A core works through its share in tiles of this length.
    uint32_t tile;
};

#endif  // SINH_QUEUE_TILING_DATA_H
