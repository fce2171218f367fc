// What host tiling tells the kernel, and the sizes that both assume.
#pragma once

#include <cstdint>

struct MatmulSiluTilingData {
    uint64_t m;
    uint64_t n;
    uint64_t k;
    uint64_t tilesAcross;
    uint64_t tiles;
};

namespace matmul_silu_op {

// y is made in squares of this side.
constexpr uint32_t kTile = 128;
// A block's share of the workspace holds this many tiles of sums, so that the cube core can work ahead.
constexpr uint32_t kSlots = 2;

}  // namespace matmul_silu_op
